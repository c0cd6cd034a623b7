"""DFAs, Moore machines and Mealy machines, complete or partial."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from hardwire.automata.completion import mealy_table, moore_table
from hardwire.automata.equivalence import compare
from hardwire.automata.minimize import merge_partial
from hardwire.automata.multigraph import MultiGraph, empty_graph, mark
from hardwire.automata.names import choose_alphabet, require_distinct
from hardwire.automata.rows import state_names
from hardwire.automata.table import Table
from hardwire.automata.tabulate import (
    number_outputs,
    require_mapping,
    require_rows,
    require_size,
    tabulate,
)
from hardwire.results import ACCEPTOR_LABELS, Run, run_from_outputs
from hardwire.support.arrays import Ints, frozen, row_classes
from hardwire.support.display import Displayable
from hardwire.support.errors import HardwireError, listing
from hardwire.support.sharing import FEW_SYMBOLS, Shared, share, side_by_side
from hardwire.words import Word, decode, encode


@dataclass(frozen=True, init=False, eq=False, repr=False)
class FiniteMachine(Displayable, ABC):
    """What the three kinds share.

    Attributes:
        states: The state names, in the order that they were given.
        alphabet: The input symbols, sorted unless an order was given.
        start: The name of the start state.
        table: ``table[q, a]`` is the index of the next state, or -1 for a missing move.
    """

    states: tuple[str, ...]
    alphabet: tuple[str, ...]
    start: str
    table: Ints
    _labels: tuple[str, ...]
    _output: Ints  # Indices into _labels: one per state, or for a Mealy machine one per move.

    @classmethod
    def _restore(cls, **parts: Any) -> Self:
        """A machine from its fields, validated."""
        machine = cls.__new__(cls)
        machine._assemble(**parts)
        return machine

    def _assemble(
        self,
        states: tuple[str, ...],
        alphabet: tuple[str, ...],
        start: str,
        table: Ints,
        _labels: tuple[str, ...],
        _output: Ints,
    ) -> None:
        require_size(len(states), len(alphabet))
        require_distinct(states, "state")
        require_distinct(alphabet, "symbol")
        require_distinct(_labels, "output")
        if start not in states:
            raise HardwireError(f"the start state {start!r} is not among {listing(states)}.")
        shape = (len(states), len(alphabet))
        per_move = isinstance(self, Mealy)
        if table.shape != shape or _output.shape != (shape if per_move else shape[:1]):
            raise HardwireError(f"the tables do not fit {shape[0]} states and {shape[1]} symbols.")
        if table.size and (table.min() < -1 or table.max() >= len(states)):
            q, a = np.argwhere((table < -1) | (table >= len(states)))[0]
            raise HardwireError(
                f"state {states[q]!r} on {alphabet[a]!r} goes to {table[q, a]}, which is not in "
                f"0..{len(states) - 1}. Use -1 for a missing move."
            )
        said = _output[table >= 0] if per_move else _output
        if ((said < 0) | (said >= len(_labels))).any():
            raise HardwireError("an output is not among the machine's labels.")
        if isinstance(self, DFA) and _labels != ACCEPTOR_LABELS:
            raise HardwireError(f"a DFA's labels are {listing(ACCEPTOR_LABELS)}.")
        vars(self).update(states=states, alphabet=alphabet, start=start, _labels=_labels)
        vars(self).update(
            table=frozen(table.astype(np.int32)), _output=frozen(_output.astype(np.int32))
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        # numpy makes a copy writable, and a changed table would outlive its certificate.
        for name, value in state.items():
            vars(self)[name] = frozen(value) if isinstance(value, np.ndarray) else value

    @property
    def transitions(self) -> dict[str, dict[str, Any]]:
        """The moves, as the constructor takes them."""
        return {
            state: {a: self.states[r] for a, r in zip(self.alphabet, row, strict=True) if r >= 0}
            for state, row in zip(self.states, self.table.tolist(), strict=True)
        }

    def on_letters(self, letters: Ints, alphabet: tuple[str, ...]) -> Self:
        """The machine in which ``alphabet[k]`` has the moves of letter ``letters[k]``."""
        require_size(len(self.states), len(letters))
        per_move = self._output.ndim == 2
        return self._restore(
            states=self.states,
            alphabet=alphabet,
            start=self.start,
            table=self.table.take(letters, axis=1),
            _labels=self._labels,
            _output=self._output.take(letters, axis=1) if per_move else self._output,
        )

    def shared(self) -> Shared[Self]:
        """The same machine, with one letter for those whose moves are equal."""
        per_move = self._output.ndim == 2
        columns = np.vstack([self.table, self._output]) if per_move else self.table
        return share(self, (column.tobytes() for column in columns.T))

    @abstractmethod
    def run(self, word: Word, *, max_steps: int | None = None) -> Run:
        """The reference run, straight from the table. It always finishes, whatever max_steps."""

    def minimize(self) -> Self:
        """The machine with the fewest states that behaves alike. A partial one stays partial."""
        if isinstance(self, DFA):
            colours = np.append(self._output, 0)  # A missing move rejects.
        else:
            rows = self._output.reshape(len(self.states), -1 if self._output.size else 0)
            colours = np.append(row_classes(rows)[1], -1)  # Being stuck is unlike any output.
        kept, table, start = merge_partial(self.table, colours, self.states.index(self.start))
        states = tuple(self.states[state] for state in kept.tolist())
        return self._restore(
            states=states,
            alphabet=self.alphabet,
            start=states[start],
            table=table,
            _labels=self._labels,
            _output=self._output[kept],
        )

    def counterexample(self, other: "FiniteMachine") -> tuple[str, ...] | None:
        """A shortest word on which the two machines differ, or None if they are equivalent."""
        if type(other) is not type(self):
            raise HardwireError(
                f"a {type(self).__name__} can be compared only with another, "
                f"not with a {type(other).__name__}."
            )
        left, right = self._beside(other)
        return compare(lower(left), lower(right)).word

    def _beside(self, other: Self) -> tuple[Self, Self]:
        """Both, less the symbols of a large alphabet that only repeat another."""
        if len(self.alphabet) <= FEW_SYMBOLS or type(self) not in (DFA, Moore, Mealy):
            return self, other
        return side_by_side(self.shared(), other.shared())

    @abstractmethod
    def to_networkx(self) -> MultiGraph:
        """A ``MultiDiGraph`` with an edge for each move, from which ``read`` gives it back.

        A node has ``start``, and ``accepting`` or a Moore machine's ``output``. An edge has its
        symbol as both key and ``label``, and a Mealy machine's ``output``.
        """

    def _graph(self, kind: str) -> MultiGraph:
        graph = empty_graph(self, kind, int((self.table >= 0).sum()))
        for q, a in np.argwhere(self.table >= 0).tolist():
            symbol = self.alphabet[a]
            graph.add_edge(self.states[q], self.states[self.table[q, a]], symbol, label=symbol)
        return graph

    def _walk(self, word: Word) -> tuple[list[int], list[int]]:
        """The letters of ``word``, and the states visited until it ends or a move is missing."""
        letters, states = encode(word, self.alphabet).tolist(), [self.states.index(self.start)]
        for letter in letters:
            target = self.table.item(states[-1], letter)
            if target < 0:
                break
            states.append(target)
        return letters, states

    @cached_property
    def _lowered(self) -> Table:
        acceptor = isinstance(self, DFA)
        partial = Table(
            alphabet=self.alphabet,
            labels=self._labels if acceptor else (*self._labels, None),
            names=self.states,
            delta=self.table,
            output=self._output,
            start=self.states.index(self.start),
        )
        if isinstance(self, Mealy):
            return mealy_table(partial)
        return moore_table(partial, "reject" if acceptor else None)

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        if self.alphabet != other.alphabet:
            return False
        left, right = self._beside(other)
        pairs = ((getattr(left, f.name), getattr(right, f.name)) for f in fields(self))
        return all(np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b for a, b in pairs)

    def __hash__(self) -> int:
        moves = self.table.tobytes() if len(self.alphabet) <= FEW_SYMBOLS else len(self.states)
        return hash((self.alphabet, self.start, moves))

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} with {len(self.states):,} states "
            f"over {listing(self.alphabet)}>"
        )

    def _scene(self) -> dict[str, object]:
        return {"machine": self}


class DFA(FiniteMachine):
    """A deterministic finite automaton. A missing move rejects.

    >>> even = DFA({"e": {"1": "o"}, "o": {"1": "e"}}, start="e", accepting=["e"])
    >>> even.run("11").accept
    True
    """

    _classes: "Shared[DFA] | None" = None

    def __init__(
        self,
        transitions: Mapping[str, Mapping[str, str]],
        *,
        start: str,
        accepting: Iterable[str],
        alphabet: Iterable[str] | None = None,
    ) -> None:
        index, symbols, table = tabulate(transitions, alphabet, start)
        output = np.zeros(len(index), dtype=np.int32)
        for state in state_names(accepting, "accepting"):
            if state not in index:
                raise HardwireError(
                    f"the accepting state {state!r} is not among {listing(list(index))}. "
                    "Correct the name, or list the state with no moves."
                )
            output[index[state]] = 1
        self._assemble(tuple(index), symbols, start, table, ACCEPTOR_LABELS, output)

    @classmethod
    def from_table(
        cls, table: ArrayLike, accepting: ArrayLike, *, alphabet: Iterable[str] | None = None
    ) -> "DFA":
        """A DFA from an int array (states, symbols) and a bool array (states,). It starts in 0.

        States and symbols are named "0", "1" and so on, unless ``alphabet`` names the columns.
        """
        try:
            moves, flags = np.asarray(table), np.asarray(accepting)
        except ValueError:
            raise HardwireError("the rows of the table differ in length.") from None
        if moves.ndim != 2 or (moves.size and moves.dtype.kind not in "iu") or not len(moves):
            raise HardwireError("the table must be a 2-D array of integers, with a row per state.")
        if flags.shape != moves.shape[:1] or not np.isin(flags, (0, 1)).all():
            raise HardwireError(f"accepting must be {len(moves)} booleans, one for each state.")
        require_size(*moves.shape)
        columns = map(str, range(moves.shape[1])) if alphabet is None else alphabet
        return cls._restore(
            states=tuple(map(str, range(len(moves)))),
            alphabet=choose_alphabet((), columns),
            start="0",
            table=moves,
            _labels=ACCEPTOR_LABELS,
            _output=flags,
        )

    @classmethod
    def _of_classes(cls, shared: Shared["DFA"]) -> "DFA":
        """The DFA that ``shared`` stands for. Its table is written out only if it is asked for."""
        narrow, machine = shared.narrow, cls.__new__(cls)
        require_size(0, len(shared.alphabet))
        require_distinct(shared.alphabet, "symbol")
        kept = {name: getattr(narrow, name) for name in ("states", "start", "_labels", "_output")}
        vars(machine).update(kept, alphabet=shared.alphabet, _classes=shared)
        return machine

    @cached_property
    def table(self) -> Ints:
        """For each state and symbol, the index of the next state, or -1."""
        assert self._classes is not None  # Any other DFA was given its table.
        return self._classes.widened().table

    def shared(self) -> Shared[Any]:
        return super().shared() if self._classes is None else self._classes

    def minimize(self) -> Self:
        if self._classes is None:
            return super().minimize()
        least = replace(self._classes, narrow=self._classes.narrow.minimize())
        return cast(Self, self._of_classes(least))

    @property
    def accepting(self) -> tuple[str, ...]:
        """The names of the accepting states."""
        return tuple(self.states[state] for state in np.flatnonzero(self._output).tolist())

    def run(self, word: Word, *, max_steps: int | None = None) -> Run:
        """Whether the DFA accepts ``word``."""
        if self._classes is not None:
            classes = self._classes.class_of[encode(word, self.alphabet)]
            return self._classes.narrow.run(decode(classes, self._classes.narrow.alphabet))
        letters, states = self._walk(word)
        return Run(accept=len(states) > len(letters) and bool(self._output[states[-1]]))

    def to_networkx(self) -> MultiGraph:
        graph = self._graph("dfa")
        mark(graph, "accepting", self.accepting)
        return graph


class Moore(FiniteMachine):
    """A machine with an output for each state. A missing move leaves it stuck."""

    def __init__(
        self,
        transitions: Mapping[str, Mapping[str, str]],
        *,
        start: str,
        outputs: Mapping[str, str],
        alphabet: Iterable[str] | None = None,
    ) -> None:
        require_mapping(outputs, "outputs must map each state to its output")
        index, symbols, table = tabulate(transitions, alphabet, start, also=outputs)
        if silent := [state for state in index if state not in outputs]:
            raise HardwireError(f"the states {listing(silent)} have no output. Give each one.")
        labels, output = number_outputs([outputs[state] for state in index])
        self._assemble(tuple(index), symbols, start, table, labels, output)

    @property
    def outputs(self) -> dict[str, str]:
        """Each state's output."""
        return {q: self._labels[k] for q, k in zip(self.states, self._output.tolist(), strict=True)}

    def run(self, word: Word, *, max_steps: int | None = None) -> Run:
        """The start state's output, then one for each symbol."""
        letters, states = self._walk(word)
        said = [self._labels[k] for k in self._output[states].tolist()]
        return _transduced(said, len(letters))

    def to_networkx(self) -> MultiGraph:
        graph = self._graph("moore")
        graph.add_nodes_from((state, {"output": output}) for state, output in self.outputs.items())
        return graph


class Mealy(FiniteMachine):
    """A machine with an output for each move, given as ``{state: {symbol: (target, output)}}``."""

    def __init__(
        self,
        transitions: Mapping[str, Mapping[str, tuple[str, str]]],
        *,
        start: str,
        alphabet: Iterable[str] | None = None,
    ) -> None:
        require_rows(transitions)
        for state, row in transitions.items():
            for symbol, move in row.items():
                if not isinstance(move, tuple | list) or len(move) != 2:
                    raise HardwireError(
                        f"state {state!r} on {symbol!r} has {move!r}. Give (target, output)."
                    )
        targets = {q: {a: move[0] for a, move in row.items()} for q, row in transitions.items()}
        index, symbols, table = tabulate(targets, alphabet, start)
        states, moves = tuple(index), np.argwhere(table >= 0).tolist()
        output = np.full(table.shape, -1)
        labels, output[table >= 0] = number_outputs(
            [transitions[states[q]][symbols[a]][1] for q, a in moves]
        )
        self._assemble(states, symbols, start, table, labels, output)

    @property
    def transitions(self) -> dict[str, dict[str, Any]]:
        """The moves, as the constructor takes them."""
        column = {symbol: a for a, symbol in enumerate(self.alphabet)}
        return {
            state: {a: (r, self._labels[self._output[q, column[a]]]) for a, r in row.items()}
            for q, (state, row) in enumerate(super().transitions.items())
        }

    def run(self, word: Word, *, max_steps: int | None = None) -> Run:
        """One output for each symbol."""
        letters, states = self._walk(word)
        said = [self._labels[k] for k in self._output[states[:-1], letters[: len(states) - 1]]]
        return _transduced([None, *said], len(letters))  # The start has no output.

    def to_networkx(self) -> MultiGraph:
        graph = self._graph("mealy")
        for state, row in self.transitions.items():
            for symbol, (target, output) in row.items():
                graph.add_edge(state, target, symbol, output=output)
        return graph


def _transduced(said: Sequence[str | None], length: int) -> Run:
    """The run of a word with an output for each prefix reached. None marks where it got stuck."""
    return run_from_outputs(list(said) if len(said) > length else [*said, None])


def lower(machine: FiniteMachine) -> Table:
    """``machine`` as a complete Moore machine. A partial one gains a dead state."""
    return machine._lowered
