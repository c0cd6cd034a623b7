"""Stochastic automata: DFAs that generate their words at random (thesis, section 6.4)."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hardwire.automata.equivalence import compare
from hardwire.automata.finite import DFA, FiniteMachine, Moore, lower
from hardwire.automata.multigraph import MultiGraph
from hardwire.automata.names import require_strings
from hardwire.automata.table import Table
from hardwire.results import ACCEPTOR_LABELS
from hardwire.support import limits
from hardwire.support.arrays import Bools, Floats, Ints, frozen, row_classes
from hardwire.support.errors import HardwireError, listing
from hardwire.words import Word

Chance: TypeAlias = float | str | Fraction

# Thirds typed to six places, or stored as float32, miss 1 by up to this much.
_SLACK = Fraction(1, 10**6)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class StochasticDFA(DFA):
    """A DFA in which each state has a probability for each move, and for ending the word.

    ``probabilities[state]`` maps symbols, and None for the end, to numbers that sum to 1. They
    are kept exactly, so ``0.1`` and ``"1/3"`` mean what they say. A state with no moves may be
    left out. As a DFA, the machine accepts the words that have a positive probability.

    >>> coin = StochasticDFA({"q": {"a": "q"}}, start="q", probabilities={"q": {"a": .9, None: .1}})
    >>> coin.probability("aa")
    Fraction(81, 1000)
    """

    _chances: tuple[Fraction, ...]  # The distinct probabilities, increasing.
    _chance_of: Ints  # Indices into _chances, (states, symbols + 1). The last column is the end.

    def __init__(
        self,
        transitions: Mapping[str, Mapping[str, str]],
        *,
        start: str,
        probabilities: Mapping[str, Mapping[str | None, Chance]],
        alphabet: Iterable[str] | None = None,
    ) -> None:
        shape = DFA(transitions, start=start, accepting=(), alphabet=alphabet)
        if not isinstance(probabilities, Mapping):
            raise HardwireError("probabilities must be {state: {symbol or None: probability}}.")
        moves = shape.transitions
        if strangers := [state for state in probabilities if state not in moves]:
            raise HardwireError(
                f"probabilities has the states {listing(strangers)}, which transitions lacks."
            )
        rows = [_row(state, moves[state], probabilities.get(state)) for state in shape.states]
        vars(self).update(vars(self._from_rows(shape, rows)))

    @classmethod
    def _from_rows(cls, shape: FiniteMachine, rows: Sequence[Mapping[Any, Fraction]]) -> Self:
        """The states and moves of ``shape``, less the moves that have no probability."""
        chances = sorted({Fraction(0)}.union(*(row.values() for row in rows)))
        index = {chance: number for number, chance in enumerate(chances)}
        column = {symbol: a for a, symbol in enumerate((*shape.alphabet, None))}
        chance_of = np.zeros((len(rows), len(column)), dtype=np.int32)
        for state, row in enumerate(rows):
            for symbol, chance in row.items():
                chance_of[state, column[symbol]] = index[chance]
        return cls._restore(
            states=shape.states,
            alphabet=shape.alphabet,
            start=shape.start,
            table=np.where(chance_of[:, :-1] > 0, shape.table, -1),
            _labels=ACCEPTOR_LABELS,
            _output=chance_of[:, -1] > 0,
            _chances=tuple(chances),
            _chance_of=chance_of,
        )

    @classmethod
    def _restore(cls, **parts: Any) -> Self:
        chances, chance_of = parts.pop("_chances"), parts.pop("_chance_of")
        machine = super()._restore(**parts)
        possible = np.column_stack([machine.table >= 0, machine._output > 0])
        sound = (
            chances[:1] == (0,)
            and list(chances) == sorted(set(chances))
            and chance_of.dtype.kind == "i"
            and np.array_equal(np.sign(chance_of), possible)
            and chance_of.max() < len(chances)
            and all(
                sum(chances[k] for k in row[row > 0].tolist()) == 1
                for row in chance_of[row_classes(chance_of)[0]]
            )
        )
        if not sound:
            raise HardwireError("the probabilities do not fit the moves, or do not sum to 1.")
        vars(machine).update(_chances=chances, _chance_of=frozen(chance_of.astype(np.int32)))
        return machine

    @classmethod
    def from_table(
        cls, table: ArrayLike, accepting: ArrayLike, *, alphabet: Iterable[str] | None = None
    ) -> "StochasticDFA":
        """As ``DFA.from_table``. A state's moves, and its end if it accepts, are equally likely."""
        shape = DFA.from_table(table, accepting, alphabet=alphabet)
        rows = []
        for (state, moves), ends in zip(shape.transitions.items(), shape._output, strict=True):
            choices = [*moves, None] if ends else [*moves]
            if not choices:
                raise HardwireError(f"state {state!r} can neither move nor end. Make it accept.")
            rows.append(dict.fromkeys(choices, Fraction(1, len(choices))))
        return cls._from_rows(shape, rows)

    @classmethod
    def from_words(cls, words: Iterable[Word], *, alphabet: Iterable[str] | None = None) -> Self:
        """The prefix-tree estimate, which gives each word its frequency among ``words``."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            raise HardwireError("words must be a list of words, such as a sample's .words.")
        children: list[dict[str, int]] = [{}]
        counts: list[Counter[str | None]] = [Counter()]
        for word in words:
            if not isinstance(word, Sequence):
                raise HardwireError(f"{word!r} is not a word. Give a string, or a list of symbols.")
            require_strings(word, "symbol")
            node = 0
            for symbol in word:
                counts[node][symbol] += 1
                node = children[node].setdefault(symbol, len(children))
                if node == len(children):
                    children.append({})
                    counts.append(Counter())
            counts[node][None] += 1
            limits.STATES.check(len(children), "the prefix tree")
        if not counts[0]:
            raise HardwireError("there are no words to estimate from. Give at least one.")
        moves = {f"q{q}": {a: f"q{r}" for a, r in row.items()} for q, row in enumerate(children)}
        rows = [{a: Fraction(n, row.total()) for a, n in row.items()} for row in counts]
        return cls._from_rows(DFA(moves, start="q0", accepting=(), alphabet=alphabet), rows)

    @property
    def probabilities(self) -> dict[str, dict[str | None, Fraction]]:
        """The probabilities, as the constructor takes them."""
        return {state: self._next(q) for q, state in enumerate(self.states)}

    def probability(self, word: Word) -> Fraction:
        """The exact probability that the machine generates ``word`` and then ends."""
        letters, states = self._walk(word)
        if len(states) <= len(letters):
            return Fraction(0)
        used = Counter(self._chance_of[states, [*letters, -1]].tolist())
        return prod((self._chances[k] ** times for k, times in used.items()), start=Fraction(1))

    def predict(self, prefix: Word) -> dict[str | None, Fraction]:
        """What may follow ``prefix``, with None for the end. Empty if no word begins so."""
        letters, states = self._walk(prefix)
        return self._next(states[-1]) if len(states) > len(letters) else {}

    def minimize(self) -> Self:
        """The machine with the fewest states that makes the same predictions.

        The thesis merges states whose links and probabilities agree, from the leaves of a prefix
        tree upward. Refining a partition gives the same on a tree, and also merges loops.
        """
        classes = row_classes(self._chance_of)[1].tolist()
        outputs = dict(zip(self.states, map(str, classes), strict=True))
        least = Moore(self.transitions, start=self.start, outputs=outputs, alphabet=self.alphabet)
        least, probabilities = least.minimize(), self.probabilities
        return self._from_rows(least, [probabilities[state] for state in least.states])

    def counterexample(self, other: FiniteMachine) -> tuple[str, ...] | None:
        """A shortest prefix with two different predictions. Against a plain DFA, a word."""
        if isinstance(other, StochasticDFA):
            return compare(predictions(self), predictions(other)).word
        if isinstance(other, DFA):
            return compare(lower(self), lower(other)).word
        return super().counterexample(other)

    def to_networkx(self) -> MultiGraph:
        """As a DFA's, with a ``probability`` on each edge, and that of ``ending`` on each node."""
        graph = super().to_networkx()
        graph.graph["kind"] = "stochastic"
        probabilities = self.probabilities
        for state, node in graph.nodes.items():
            node["ending"] = probabilities[state].get(None, Fraction(0))
        for state, _, edge in graph.edges(data=True):
            edge["probability"] = probabilities[state][edge["label"]]
        return graph

    def _next(self, state: int) -> dict[str | None, Fraction]:
        row, symbols = self._chance_of[state], (*self.alphabet, None)
        return {symbols[a]: self._chances[row[a]] for a in np.flatnonzero(row).tolist()}

    @cached_property
    def _distributions(self) -> Floats:
        return frozen(np.array([float(chance) for chance in self._chances])[self._chance_of])


def require_stochastic(machine: object) -> StochasticDFA:
    if not isinstance(machine, StochasticDFA):
        raise HardwireError(
            f"a predictor needs probabilities, which a {type(machine).__name__} lacks. "
            "Give a StochasticDFA, such as reber."
        )
    return machine


def support(machine: StochasticDFA) -> Bools:
    """Where :func:`distributions` is positive, even if too small for a float."""
    return machine._chance_of > 0


def distributions(machine: StochasticDFA) -> Floats:
    """Each state's probabilities to the nearest float, (states, symbols + 1), the end last."""
    return machine._distributions


def predictions(machine: StochasticDFA) -> Table:
    """The predictor automaton: a Moore machine whose labels spell the distributions."""
    first, classes = row_classes(machine._chance_of)
    labels = [repr(sorted(machine._next(state).items(), key=repr)) for state in first.tolist()]
    table = lower(machine)
    output = np.append(classes, len(labels))[: len(table.delta)]
    return replace(table, labels=(*labels, None), output=output)


def _row(state: str, moves: Mapping[str, str], given: object) -> dict[str | None, Fraction]:
    """One state's probabilities, checked, and scaled to sum to exactly 1."""
    if given is None and not moves:
        return {None: Fraction(1)}
    if not isinstance(given, Mapping):
        raise HardwireError(
            f"state {state!r} needs probabilities. Give {{symbol or None: probability}} for it."
        )
    for symbol in [*moves, *given]:
        if symbol is not None and (symbol in moves) != (symbol in given):
            has, lacks = ("move", "probability") if symbol in moves else ("probability", "move")
            raise HardwireError(f"state {state!r} has a {has} for {symbol!r}, but no {lacks}.")
    row = {symbol: _chance(value, state, symbol) for symbol, value in given.items()}
    total = sum(row.values(), Fraction(0))
    if abs(total - 1) > _SLACK:
        raise HardwireError(
            f"the probabilities of state {state!r} sum to {float(total):.7g}. Make them sum to 1; "
            "the key None holds the probability of ending there."
        )
    return {symbol: chance / total for symbol, chance in row.items()}


def _chance(value: object, state: str, symbol: str | None) -> Fraction:
    try:
        text = str(value)  # For a float, this is the decimal that was typed.
        if "e" in text.lower():  # Fraction would write out 1e999999999 in full.
            text = repr(float(text))
        chance = Fraction(text)
    except (ValueError, ZeroDivisionError):
        chance = Fraction(-1)
    if not 0 <= chance <= 1:
        raise HardwireError(
            f"state {state!r} gives {symbol!r} the probability {value!r}. "
            "Give a number from 0 to 1."
        )
    return chance
