"""A finite machine in the making: readers add moves one by one, then ask for the machine."""

from array import array
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hardwire.automata.finite import DFA, Mealy, Moore
from hardwire.automata.names import choose_alphabet
from hardwire.automata.nfa import LAMBDA, NFA, determinise
from hardwire.automata.tabulate import number_outputs
from hardwire.formats.letter_classes import Finite, LetterClasses, by_class, count_by_class
from hardwire.support import limits
from hardwire.support.arrays import Ints
from hardwire.support.errors import HardwireError, listing


class Numbering(dict[str, int]):
    """Gives each new name the next number."""

    def __missing__(self, name: str) -> int:
        self[name] = number = len(self)
        return number


class MachineBuilder:
    """States are kept in the order in which they are first named.

    Each label is a symbol, unless ``classes`` is set to say which symbols it stands for.
    """

    def __init__(self, states: Iterable[str] = ()) -> None:
        self.states = Numbering((name, q) for q, name in enumerate(dict.fromkeys(states)))
        self.labels: dict[str, int] = {}  # The line where each first stands.
        self.classes: LetterClasses | None = None
        self._symbols, self._outputs = Numbering(), Numbering()
        self._moves = array("i")

    def declare(self, labels: Iterable[str], line: int) -> None:
        """Put labels in the alphabet, even if no move has them."""
        for label in labels:
            self.labels.setdefault(label, line)
            self._symbols.setdefault(label, len(self._symbols))

    def add(self, source: str, symbol: str, target: str, output: str = "", line: int = 0) -> None:
        """Add a move. The empty symbol makes a lambda move, and line 0 means an unknown place."""
        if symbol and symbol not in self._symbols:
            self.declare([symbol], line)
        letter = self._symbols[symbol] if symbol else LAMBDA
        states = self.states
        self._moves.extend((states[source], letter, states[target], self._outputs[output], line))

    def acceptor(
        self, starts: Iterable[str], accepting: Iterable[str], alphabet: Iterable[str] | None
    ) -> DFA:
        """The DFA, determinised if need be."""
        first = [self.states[state] for state in starts]
        final = [self.states[state] for state in accepting]
        symbols, moves = self._numbered(alphabet)
        states = list(self.states)
        nfa = NFA(
            states=states, alphabet=symbols, moves=moves[:, :3], starts=first, accepting=final
        )
        return self._widened(determinise(nfa))

    def moore(
        self, starts: Sequence[str], outputs: Mapping[str, str], alphabet: Iterable[str] | None
    ) -> Moore:
        symbols, table, _ = self._tables("Moore", starts, alphabet)
        if silent := [state for state in self.states if state not in outputs]:
            raise HardwireError(f"the states {listing(silent)} have no output. Give each one.")
        labels, output = number_outputs([outputs[state] for state in self.states])
        machine = Moore._restore(
            states=tuple(self.states),
            alphabet=symbols,
            start=starts[0],
            table=table,
            _labels=labels,
            _output=output,
        )
        return self._widened(machine)

    def mealy(self, starts: Sequence[str], alphabet: Iterable[str] | None) -> Mealy:
        symbols, table, said = self._tables("Mealy", starts, alphabet)
        outputs = list(self._outputs)
        return self._widened(
            mealy_from_tables(self.states, symbols, starts[0], table, said, outputs)
        )

    def _widened(self, machine: Finite) -> Finite:
        return machine if self.classes is None else self.classes.widen(machine)

    def _numbered(self, alphabet: Iterable[str] | None) -> tuple[tuple[str, ...], Ints]:
        """The alphabet, and a row (source, letter, target, output, line) for each move."""
        limits.STATES.check(len(self.states), "the machine")
        moves = np.array(self._moves).reshape(-1, 5)
        if self.classes is not None:
            silent, reading = moves[moves[:, 1] == LAMBDA], moves[moves[:, 1] != LAMBDA]
            matches = self.classes.matches
            limits.SUBSET_STEPS.check(count_by_class(reading, matches), "the machine with guards")
            return self.classes.examples, np.concatenate([silent, by_class(reading, matches)])
        symbols = choose_alphabet(self._symbols, alphabet)
        column = {symbol: a for a, symbol in enumerate(symbols)}
        moves[:, 1] = np.array([*map(column.__getitem__, self._symbols), LAMBDA])[moves[:, 1]]
        return symbols, moves

    def _tables(
        self, kind: str, starts: Sequence[str], alphabet: Iterable[str] | None
    ) -> tuple[tuple[str, ...], Ints, Ints]:
        """The alphabet, next states and outputs of a transducer, which must be deterministic."""
        if len({self.states[state] for state in starts}) > 1:
            raise HardwireError(
                f"the {kind} machine is nondeterministic: it has the start states "
                f"{listing(starts)}. Keep one."
            )
        symbols, moves = self._numbered(alphabet)
        limits.TRANSITIONS.check(len(self.states) * len(symbols), "the machine")
        source, letter = moves[:, 0], moves[:, 1]
        if (letter == LAMBDA).any():
            move = moves[letter == LAMBDA][0]
            raise HardwireError(
                f"state {list(self.states)[move[0]]!r} has a lambda move, {self._describe(move)}. "
                f"A {kind} machine reads a symbol on every move: give it one, or remove it."
            )
        tables = np.full((2, len(self.states), len(symbols)), -1, dtype=np.int32)
        tables[:, source, letter] = moves[:, 2:4].T
        overwritten = (moves[:, 2:4] != tables[:, source, letter].T).any(axis=1)
        if overwritten.any():
            move = moves[overwritten][0]
            rivals = moves[(source == move[0]) & (letter == move[1])]
            other = rivals[(rivals[:, 2:4] != move[2:4]).any(axis=1)][0]
            raise HardwireError(
                f"the {kind} machine is nondeterministic: state {list(self.states)[move[0]]!r} "
                f"has two moves on the input {symbols[move[1]]!r}, {self._describe(move)} and "
                f"{self._describe(other)}. Keep one."
            )
        return symbols, tables[0], tables[1]

    def _describe(self, move: Ints) -> str:
        output, line = list(self._outputs)[move[3]], move[4]
        return (
            f"to {list(self.states)[move[2]]!r}"
            + (f" with the output {output!r}" if output else "")
            + (f" (line {line})" if line else "")
        )


def mealy_from_tables(
    states: Iterable[str],
    alphabet: tuple[str, ...],
    start: str,
    table: Ints,
    said: Ints,
    outputs: Sequence[str],
) -> Mealy:
    """``said[q, a]`` is an index into ``outputs`` wherever ``table[q, a]`` is a state."""
    present = table >= 0
    used = np.flatnonzero(np.bincount(said[present], minlength=1))
    renumbered = np.full(len(outputs) + 1, -1, dtype=np.int32)
    labels, renumbered[used] = number_outputs([outputs[k] for k in used.tolist()])
    return Mealy._restore(
        states=tuple(states),
        alphabet=alphabet,
        start=start,
        table=table,
        _labels=labels,
        _output=renumbered[np.where(present, said, -1)],
    )
