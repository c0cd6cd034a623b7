"""Deterministic Turing machines, with any number of two-way tapes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from hardwire.automata.multigraph import MultiGraph, empty_graph, mark
from hardwire.automata.names import choose_alphabet, require_strings
from hardwire.automata.rows import by_state, choose_states, five_parts, some_states, symbols_of
from hardwire.results import Run, run_from_tapes, step_limit
from hardwire.support import limits
from hardwire.support.display import Displayable
from hardwire.support.errors import HardwireError, listing, require_whole
from hardwire.words import Word, encode_openly

SHIFTS = {"L": -1, "S": 0, "R": 1}


@dataclass(frozen=True, slots=True)
class Pattern:
    """What a head must see: one of ``symbols``, or if ``negated`` anything but those."""

    symbols: tuple[str, ...]
    negated: bool = False

    def matches(self, symbol: str | None) -> bool:
        """None stands for a symbol that the machine never names."""
        return (symbol in self.symbols) != self.negated

    def overlaps(self, other: "Pattern") -> bool:
        return any(
            self.matches(s) and other.matches(s) for s in (*self.symbols, *other.symbols, None)
        )

    def __str__(self) -> str:
        listed = " or ".join(map(repr, self.symbols))
        if not self.negated:
            return listed
        return f"anything but {listed}" if listed else "anything"


@dataclass(frozen=True, slots=True)
class TapeMove:
    """One move, with a read, a write (None keeps the cell) and L, R or S for each tape."""

    state: str
    read: tuple[Pattern, ...]
    write: tuple[str | None, ...]
    move: tuple[str, ...]
    target: str

    def __str__(self) -> str:
        read = " and ".join(map(str, self.read))
        write = " and ".join("nothing" if s is None else repr(s) for s in self.write)
        return f"(read {read}, write {write}, move {' and '.join(self.move)}, to {self.target!r})"


@dataclass(frozen=True, init=False, repr=False)
class TuringMachine(Displayable):
    """A deterministic Turing machine. The word starts on tape 0, under the head.

    Each move is ``(state, read, write, move, target)``, and ``move`` is "L", "R" or "S". With
    several tapes, the middle three are lists with an item for each tape. A ``write`` of None
    keeps the cell. A ``read`` of None matches anything, and ``TuringMachine.any_but("x")``
    anything else. A machine with such a wildcard takes words with any symbols.

    Entering a state in ``accepting``, ``rejecting`` or ``halting`` stops the machine at once, with
    the verdict True, False or None. Finding no move stops it too, and is not a step. That
    rejects, unless ``accepting`` is None: the machine then has no notion of acceptance.

    ``alphabet`` holds the tape symbols, ``blank`` among them.

    >>> flip = TuringMachine([("q", "0", "1", "R", "q"), ("q", "1", "0", "R", "q")], start="q")
    >>> flip.run("011").tape
    ('1', '0', '0')
    """

    moves: tuple[TapeMove, ...]
    start: str
    blank: str
    accepting: tuple[str, ...] | None
    rejecting: tuple[str, ...]
    halting: tuple[str, ...]
    tapes: int
    alphabet: tuple[str, ...]
    states: tuple[str, ...]

    def __init__(
        self,
        moves: Iterable[TapeMove | Sequence[Any]],
        *,
        start: str,
        blank: str = "_",
        accepting: Iterable[str] | None = None,
        rejecting: Iterable[str] = (),
        halting: Iterable[str] = (),
        tapes: int | None = None,
        alphabet: Iterable[str] | None = None,
        states: Iterable[str] | None = None,
    ) -> None:
        rows = five_parts(moves, TapeMove, "(state, read, write, move, target)")
        parsed = tuple(dict.fromkeys(_move(*row) for row in rows))
        if tapes is None:
            tapes = len(parsed[0].read) if parsed else 1
        tapes = require_whole("tapes", tapes, 1)
        limits.TAPES.check(tapes, "the machine")
        used = [*symbols_of([blank], "the blank")]
        for move in parsed:
            if not len(move.read) == len(move.write) == len(move.move) == tapes:
                raise HardwireError(
                    f"in state {move.state!r}, the move {move} does not fit {tapes} tape(s). "
                    "Give a read, a write and a direction for each tape."
                )
            used += [symbol for pattern in move.read for symbol in pattern.symbols]
            used += [symbol for symbol in move.write if symbol is not None]
        if alphabet is not None:
            alphabet = choose_alphabet((), alphabet)
            alphabet = alphabet if blank in alphabet else (*alphabet, blank)
        named = choose_states([q for m in parsed for q in (m.state, m.target)], start, states)
        vars(self).update(
            moves=parsed,
            start=start,
            blank=blank,
            accepting=None if accepting is None else some_states(accepting, named, "accepting"),
            rejecting=some_states(rejecting, named, "rejecting"),
            halting=some_states(halting, named, "halting"),
            tapes=tapes,
            alphabet=choose_alphabet(used, alphabet),
            states=named,
        )
        stopping = [*(self.accepting or ()), *self.rejecting, *self.halting]
        if len(self._verdicts) < len(stopping):
            twice = next(state for state in stopping if stopping.count(state) > 1)
            raise HardwireError(
                f"state {twice!r} is in two of accepting, rejecting and halting. Keep it in one."
            )
        for group in self._moves_from.values():
            _require_deterministic(group)

    @staticmethod
    def any_but(*symbols: str) -> Pattern:
        """A read that matches every symbol but these."""
        return Pattern(symbols, negated=True)

    @cached_property
    def _verdicts(self) -> dict[str, bool | None]:
        """The verdict of each state that stops the machine on entry."""
        groups = ((self.accepting or (), True), (self.rejecting, False), (self.halting, None))
        return {state: verdict for states, verdict in groups for state in states}

    @property
    def _stuck_verdict(self) -> bool | None:
        """The verdict on finding no move."""
        return None if self.accepting is None else False

    @cached_property
    def _has_wildcards(self) -> bool:
        """Whether a word may hold symbols outside ``alphabet``."""
        return any(pattern.negated for move in self.moves for pattern in move.read)

    @cached_property
    def _moves_from(self) -> dict[str, tuple[TapeMove, ...]]:
        """The moves out of each state."""
        return by_state(self.moves, self.states)

    def _move_on(self, state: str, seen: Sequence[str | None]) -> TapeMove | None:
        """The move of ``state`` when the heads see these symbols, if it has one."""
        for move in self._moves_from[state]:
            if all(map(Pattern.matches, move.read, seen)):
                return move
        return None

    def run(self, word: Word, *, max_steps: int | None = None) -> Run:
        """The reference run, for at most ``max_steps`` moves (a million if not given)."""
        budget, move_on = step_limit(max_steps), cache(self._move_on)
        symbols, _ = encode_openly(word, self.alphabet, self._has_wildcards)
        tapes: list[dict[int, str]] = [
            dict(enumerate(symbols)),
            *({} for _ in range(1, self.tapes)),
        ]
        state, heads, steps, numbers = self.start, [0] * self.tapes, 0, range(self.tapes)
        while state not in self._verdicts:
            move = move_on(state, tuple([tapes[t].get(heads[t], self.blank) for t in numbers]))
            if move is None:
                halts, accept = True, self._stuck_verdict
                break
            if steps == budget:
                halts, accept = False, None
                break
            for t in numbers:
                if (written := move.write[t]) is not None:
                    tapes[t][heads[t]] = written
                heads[t] += SHIFTS[move.move[t]]
            state, steps = move.target, steps + 1
        else:
            halts, accept = True, self._verdicts[state]
        spans = [range(min(tape, default=0), max(tape, default=0) + 1) for tape in tapes]
        cells = [[tapes[t].get(i, self.blank) for i in spans[t]] for t in numbers]
        offsets = [heads[t] - spans[t].start for t in numbers]
        outcome = Run(accept=accept, halts=halts, steps=steps, state=state)
        return run_from_tapes(outcome, cells, offsets, self.blank)

    def to_networkx(self) -> MultiGraph:
        """A ``MultiDiGraph`` with an edge for each move, from which ``read`` gives it back.

        A node has ``start``, ``rejecting``, ``halting`` and, unless that is None, ``accepting``.
        An edge has ``read``, ``write`` and ``move`` as the constructor takes them, and the move's
        number as its key.
        """
        graph = empty_graph(self, "tm", len(self.moves), blank=self.blank, tapes=self.tapes)
        if self.accepting is not None:
            mark(graph, "accepting", self.accepting)
        mark(graph, "rejecting", self.rejecting)
        mark(graph, "halting", self.halting)
        for key, move in enumerate(self.moves):
            read = tuple(map(_as_given, move.read))
            parts: dict[str, Any] = {"read": read, "write": move.write, "move": move.move}
            if self.tapes == 1:
                parts = {name: items[0] for name, items in parts.items()}
            graph.add_edge(move.state, move.target, key, **parts)
        return graph

    def __repr__(self) -> str:
        tapes = f" and {self.tapes} tapes" if self.tapes > 1 else ""
        return (
            f"<TuringMachine with {len(self.states):,} states{tapes} over {listing(self.alphabet)}>"
        )

    def _scene(self) -> dict[str, object]:
        return {"machine": self}


def _move(state: str, read: Any, write: Any, move: Any, target: str) -> TapeMove:
    require_strings([state, target], "state")
    place = f"a move of state {state!r}"
    reads, writes, shifts = (
        tuple(part) if isinstance(part, tuple | list) else (part,) for part in (read, write, move)
    )
    symbols_of([symbol for symbol in writes if symbol is not None], f"the write in {place}")
    for shift in shifts:
        if not isinstance(shift, str) or shift.upper() not in SHIFTS:
            raise HardwireError(f"{place} has the direction {shift!r}. Give 'L', 'R' or 'S'.")
    patterns = tuple(_pattern(item, f"the read in {place}") for item in reads)
    return TapeMove(state, patterns, writes, tuple(shift.upper() for shift in shifts), target)


def _pattern(read: Any, role: str) -> Pattern:
    if isinstance(read, Pattern):
        return Pattern(tuple(sorted(set(symbols_of(read.symbols, role)))), bool(read.negated))
    return Pattern((), negated=True) if read is None else Pattern(symbols_of([read], role))


def _as_given(pattern: Pattern) -> Pattern | str | None:
    """The simplest read that means ``pattern``."""
    if pattern.negated:
        return pattern if pattern.symbols else None
    return pattern.symbols[0] if len(pattern.symbols) == 1 else pattern


def _require_deterministic(moves: Sequence[TapeMove]) -> None:
    """Moves that read one named symbol on tape 0 need comparing only with their like."""
    earlier: dict[str | None, list[TapeMove]] = defaultdict(list)
    for number, move in enumerate(moves):
        first = move.read[0]
        key = first.symbols[0] if len(first.symbols) == 1 and not first.negated else None
        for other in moves[:number] if key is None else earlier[key] + earlier[None]:
            if all(map(Pattern.overlaps, move.read, other.read)):
                raise HardwireError(
                    f"the Turing machine is nondeterministic: in state {move.state!r}, the moves "
                    f"{other} and {move} can both apply. Only a deterministic one can be "
                    "compiled, so make them differ in what they read."
                )
        earlier[key].append(move)
