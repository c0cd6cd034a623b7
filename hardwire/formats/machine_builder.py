"""A finite machine in the making: readers add moves one by one, then ask for the machine."""

from array import array
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hardwire.automata.finite import DFA, Mealy, Moore
from hardwire.automata.names import choose_alphabet
from hardwire.automata.nfa import LAMBDA, NFA, determinise
from hardwire.automata.tabulate import number_outputs
from hardwire.support import limits
from hardwire.support.arrays import Ints
from hardwire.support.errors import HardwireError, listing


class Numbering(dict[str, int]):
    """Gives each new name the next number."""

    def __missing__(self, name: str) -> int:
        self[name] = number = len(self)
        return number


class MachineBuilder:
    """States are kept in the order in which they are first named."""

    def __init__(self, states: Iterable[str] = ()) -> None:
        self.states = Numbering((name, q) for q, name in enumerate(dict.fromkeys(states)))
        self._symbols, self._outputs = Numbering(), Numbering()
        self._moves = array("i")

    def add(self, source: str, symbol: str, target: str, output: str = "", line: int = 0) -> None:
        """Add a move. The empty symbol makes a lambda move, and line 0 means an unknown place."""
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
        return determinise(
            NFA(states=states, alphabet=symbols, moves=moves[:, :3], starts=first, accepting=final)
        )

    def moore(
        self, starts: Sequence[str], outputs: Mapping[str, str], alphabet: Iterable[str] | None
    ) -> Moore:
        symbols, table, _ = self._tables("Moore", starts, alphabet)
        if silent := [state for state in self.states if state not in outputs]:
            raise HardwireError(f"the states {listing(silent)} have no output. Give each one.")
        labels, output = number_outputs([outputs[state] for state in self.states])
        return Moore._restore(
            states=tuple(self.states),
            alphabet=symbols,
            start=starts[0],
            table=table,
            _labels=labels,
            _output=output,
        )

    def mealy(self, starts: Sequence[str], alphabet: Iterable[str] | None) -> Mealy:
        symbols, table, said = self._tables("Mealy", starts, alphabet)
        return mealy_from_tables(self.states, symbols, starts[0], table, said, list(self._outputs))

    def _numbered(self, alphabet: Iterable[str] | None) -> tuple[tuple[str, ...], Ints]:
        """The alphabet, and a row (source, letter, target, output, line) for each move."""
        limits.STATES.check(len(self.states), "the machine")
        symbols = choose_alphabet(self._symbols, alphabet)
        column = {symbol: a for a, symbol in enumerate(symbols)}
        moves = np.array(self._moves).reshape(-1, 5)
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
        for move in moves[letter == LAMBDA][:1]:
            raise HardwireError(
                f"state {list(self.states)[move[0]]!r} has a lambda move, {self._describe(move)}. "
                f"A {kind} machine reads a symbol on every move: give it one, or remove it."
            )
        tables = np.full((2, len(self.states), len(symbols)), -1, dtype=np.int32)
        tables[:, source, letter] = moves[:, 2:4].T
        for move in moves[(moves[:, 2:4] != tables[:, source, letter].T).any(axis=1)][:1]:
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
