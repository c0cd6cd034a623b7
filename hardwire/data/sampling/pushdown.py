"""Exact counts of a pushdown automaton's words, and what its stack does along one.

A deterministic run is cut where it first uncovers each cell of the stack. For a control and a top
symbol, ``accepts`` counts the words accepted before that cell is gone, and ``exits[r]`` those
that remove it and arrive in control r. Each count is a polynomial, whose coefficient n is for
words of length n, and the equations between them are solved by iterating up from zero.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from flint import fmpz_poly

from hardwire.automata.pushdown import BOTTOM, DPDA
from hardwire.data.sampling.pools import Letters
from hardwire.support import limits
from hardwire.support.progress import progress


class Control(NamedTuple):
    """A state, refined so that every step reads at most one letter and sees one stack symbol."""

    state: str
    held: tuple[str, ...] = ()  # Taken off the stack, to see what lies under them.
    begun: tuple[str, ...] = ()  # The part of a longer label that has been read.
    counted: bool = False  # The input so far was accepted already, earlier among lambda moves.


class Step(NamedTuple):
    letter: int | None
    control: Control
    push: tuple[str, ...]  # Replaces the top.


@dataclass(slots=True, eq=False)
class Cell:
    """A stack, with the counts of the accepted continuations from it, by control."""

    top: str
    below: "Cell | None"
    height: int
    ways: dict[Control, Any] = field(default_factory=dict)


Configuration = tuple[Control, Cell]


class Walker:
    """Runs a DPDA one letter at a time."""

    def __init__(self, dpda: DPDA) -> None:
        self.dpda = dpda
        self.steps: Callable[[Control, str], tuple[bool, list[Step]]] = cache(self._steps)

    def start(self) -> Configuration:
        return Control(self.dpda.start), _pushed(None, (*self.dpda.initial_stack, BOTTOM))

    def _steps(self, control: Control, top: str) -> tuple[bool, list[Step]]:
        """Whether the input so far is accepted here for the first time, and the next steps."""
        state, held, begun, counted = control
        accepts = not (held or begun or counted) and self.dpda._qualifies(state, top == BOTTOM)
        window, moves = (*held, top), self.dpda._moves_from[state]
        if any(len(m.sees) > len(window) and m.sees[: len(window)] == window for m in moves):
            return accepts, [Step(None, Control(state, window, (), counted or accepts), ())]
        steps = []
        for move in moves:
            if window[: len(move.sees)] == move.sees and move.read[: len(begun)] == begun:
                read = move.read[: len(begun) + 1]
                letter = self.dpda.alphabet.index(read[-1]) if read else None
                if read != move.read:
                    steps.append(Step(letter, Control(state, held, read), (top,)))
                else:
                    after = Control(move.target, counted=not read and (counted or accepts))
                    steps.append(Step(letter, after, move.push + window[len(move.pop or ()) :]))
        return accepts, list(dict.fromkeys(steps))

    def settle(self, configuration: Configuration) -> Configuration | None:
        """Where the lambda moves end, or None if they never do."""
        control, cell = configuration
        heights: dict[tuple[Control, str], int] = {}
        while (steps := self.steps(control, cell.top)[1]) and steps[0].letter is None:
            if (control, cell.top) in heights:
                return None
            heights[control, cell.top] = cell.height
            control, cell = steps[0].control, _pushed(cell.below, steps[0].push)
            while heights and next(reversed(heights.values())) > cell.height:
                heights.popitem()
        return control, cell

    def children(self, configuration: Configuration | None) -> dict[int | None, Configuration]:
        """The configuration just after each letter that can be read."""
        if not (settled := configuration and self.settle(configuration)):
            return {}
        control, cell = settled
        steps = self.steps(control, cell.top)[1]
        return {step.letter: (step.control, _pushed(cell.below, step.push)) for step in steps}

    def path(self, word: Letters) -> Iterator[Configuration | None]:
        """The configuration after each prefix, or None once the machine is stuck."""
        here: Configuration | None = self.start()
        yield here
        for letter in word:
            yield (here := self.children(here).get(letter))

    def actions(self, word: Letters) -> Iterator[str]:
        """Whether each symbol, with the lambda moves after it, raises or lowers the stack."""
        heights: list[int] = []
        for here in self.path(word):
            settled = here and (self.settle(here) or here)
            heights.append(settled[1].height + len(settled[0].held) if settled else heights[-1])
        for before, after in pairwise(heights):
            if after > before:
                yield "push"
            elif after < before:
                yield "pop"
            else:
                yield "keep"


class Summaries:
    """The solved equations. ``letter`` weighs one letter, and ``times`` multiplies two counts."""

    def __init__(self, walker: Walker, letter: Any, times: Callable[[Any, Any], Any]) -> None:
        self.walker, self.letter, self.times = walker, letter, times
        self.zero, self.one = letter * 0, letter**0
        self.table: dict[tuple[Control, str], tuple[Any, dict[Control, Any]]] = {}
        control = Control(walker.dpda.start)
        with progress("counting words", unit="rounds") as advance:
            while True:
                before = dict(self.table)
                self._through(control, (*walker.dpda.initial_stack, BOTTOM))
                for key in reversed(list(self.table)):
                    self.table[key] = self._summary(*key)
                if self.table == before:
                    break
                advance(1)

    def _summary(self, control: Control, top: str) -> tuple[Any, dict[Control, Any]]:
        first, steps = self.walker.steps(control, top)
        accepts = self.one if first else self.zero
        exits: dict[Control, Any] = {}
        for step in steps:
            weight = self.one if step.letter is None else self.letter
            inside, beyond = self._through(step.control, step.push)
            accepts = accepts + self.times(weight, inside)
            for target, count in beyond.items():
                exits[target] = exits.get(target, self.zero) + self.times(weight, count)
        return accepts, {target: count for target, count in exits.items() if count}

    def _through(self, control: Control, symbols: Sequence[str]) -> tuple[Any, dict[Control, Any]]:
        """The summary of several cells, from those of each."""
        accepts, arrivals = self.zero, {control: self.one}
        for symbol in symbols:
            entries, arrivals = arrivals, {}
            for entry, count in entries.items():
                inside, exits = self.table.setdefault((entry, symbol), (self.zero, {}))
                accepts = accepts + self.times(count, inside)
                for target, more in exits.items():
                    arrivals[target] = arrivals.get(target, self.zero) + self.times(count, more)
        return accepts, arrivals

    def ways(self, configuration: Configuration | None) -> Any:
        """The count of the accepted continuations."""
        if configuration is None:
            return self.zero
        waiting = [configuration]
        while waiting:
            control, cell = waiting[-1]
            accepts, exits = self.table.get((control, cell.top), (self.zero, {}))
            below = cell.below or cell  # The bottom has no exits.
            if missing := [(target, below) for target in exits if target not in below.ways]:
                waiting += missing
                continue
            onward = (self.times(count, below.ways[target]) for target, count in exits.items())
            cell.ways[control] = sum(onward, accepts)
            waiting.pop()
        return configuration[1].ways[configuration[0]]


@dataclass(frozen=True, slots=True)
class StackWords:
    """The pool of the accepted words, or of the rejected ones."""

    summaries: Summaries
    accepted: bool

    def size(self, length: int) -> int:
        return self._count(self.summaries.walker.start(), length)

    def _count(self, configuration: Configuration | None, length: int) -> int:
        count = int(self.summaries.ways(configuration)[length])
        symbols = len(self.summaries.walker.dpda.alphabet)
        return count if self.accepted else int(symbols**length - count)

    def words(self, length: int, ranks: Sequence[int]) -> list[Letters]:
        """Depth first, so that words share the work on a common prefix."""
        walker, found = self.summaries.walker, {}
        waiting: list[tuple[Letters, Configuration | None, int, list[int]]] = []
        waiting += [((), walker.start(), 0, list(set(ranks)))] if ranks else []
        while waiting:
            prefix, here, first, wanted = waiting.pop()
            if len(prefix) == length:
                found[first] = prefix
                continue
            children = walker.children(here)
            for letter in range(len(walker.dpda.alphabet)):
                end = first + self._count(children.get(letter), length - len(prefix) - 1)
                if inside := [rank for rank in wanted if first <= rank < end]:
                    waiting.append(((*prefix, letter), children.get(letter), first, inside))
                first = end
        return [found[rank] for rank in ranks]


def stack_pools(dpda: DPDA, longest: int) -> tuple[StackWords, StackWords]:
    """The rejected words and the accepted ones."""
    # Up to `longest` rounds, each with a product of two such polynomials for every move.
    cost = len(dpda.moves) * longest**2 * (1 + longest // 64)
    limits.COUNTING.check(cost, f"counting the words of up to {longest:,} symbols")
    summaries = Summaries(Walker(dpda), fmpz_poly([0, 1]), lambda a, b: a.mul_low(b, longest + 1))
    return StackWords(summaries, False), StackWords(summaries, True)


def dead_prefixes(dpda: DPDA) -> Callable[[Letters], list[bool]]:
    """For each prefix of a word, whether no continuation at all is accepted."""
    walker = Walker(dpda)
    summaries = Summaries(walker, 1, lambda a, b: int(bool(a and b)))
    return lambda word: [not summaries.ways(here) for here in walker.path(word)]


def _pushed(below: Cell | None, symbols: Sequence[str]) -> Cell:
    for symbol in reversed(symbols):
        below = Cell(symbol, below, below.height + 1 if below else 0)
    assert below is not None  # No step removes the bottom.
    return below
