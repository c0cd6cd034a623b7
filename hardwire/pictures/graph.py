"""Any machine as states and labelled moves, worked out only for the states that are asked about."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hardwire.automata.finite import DFA, FiniteMachine, Mealy, Moore
from hardwire.automata.machine import Machine
from hardwire.automata.pushdown import BOTTOM, DPDA, StackMove
from hardwire.automata.stochastic import StochasticDFA, distributions
from hardwire.automata.turing import SHIFTS, Pattern, TapeMove, TuringMachine
from hardwire.pictures.wording import short
from hardwire.words import Word, decode, encode, encode_openly


class Move(NamedTuple):
    """``key`` tells the moves of one state apart. The label is ``read`` and then ``effect``."""

    source: int
    key: int
    target: int
    read: str
    effect: str = ""


class Graph(ABC):
    """States are numbered as in ``machine.states``. ``legend`` says how to read a label."""

    legend = ""
    merges = True  # Whether moves with one target and effect may share a label, as in "a, b / x".

    def __init__(self, machine: Machine) -> None:
        self.names, self.start = machine.states, machine.states.index(machine.start)

    @abstractmethod
    def moves(self, state: int) -> list[Move]:
        """The moves out of ``state``."""

    @abstractmethod
    def walk(self, word: Word) -> Iterator[Move]:
        """The moves that the machine makes on ``word``, which may never end."""

    @abstractmethod
    def accepts(self, state: int) -> bool:
        """Whether the state gets a double ring."""

    def remark(self, state: int) -> str:
        """What is written under the state's name."""
        return ""

    def is_dead(self, state: int) -> bool:
        """Whether a move into ``state`` means the same as no move."""
        return False


class FiniteGraph(Graph):
    def __init__(self, machine: DFA | Moore | Mealy) -> None:
        super().__init__(machine)
        self.machine = machine
        legends = {
            Moore: "A state's output is under its name.",
            Mealy: "Labels: input / output.",
            StochasticDFA: "Labels: symbols (the probability of each).",
        }
        self.legend = legends.get(type(machine), "")

    def _move(self, state: int, letter: int) -> Move:
        machine, effect = self.machine, ""
        if isinstance(machine, Mealy):
            effect = f" / {short(machine._labels[machine._output[state, letter]], 40)}"
        elif isinstance(machine, StochasticDFA):
            effect = f" ({distributions(machine)[state, letter]:.2g})"
        return Move(state, letter, machine.table.item(state, letter), self._reads[letter], effect)

    @cached_property
    def _reads(self) -> list[str]:
        return ["“,”" if symbol == "," else short(symbol) for symbol in self.machine.alphabet]

    def moves(self, state: int) -> list[Move]:
        letters = np.flatnonzero(self.machine.table[state] >= 0).tolist()
        return [self._move(state, letter) for letter in letters]

    def walk(self, word: Word) -> Iterator[Move]:
        letters, states = self.machine._walk(word)
        return map(self._move, states[:-1], letters)

    def accepts(self, state: int) -> bool:
        return isinstance(self.machine, DFA) and bool(self.machine._output[state])

    def remark(self, state: int) -> str:
        machine = self.machine
        if isinstance(machine, StochasticDFA) and self.accepts(state):
            return f"end {distributions(machine)[state, -1]:.2g}"
        return short(machine._labels[machine._output[state]]) if isinstance(machine, Moore) else ""

    def is_dead(self, state: int) -> bool:
        stays = (self.machine.table[state] == state).all()
        return isinstance(self.machine, DFA) and bool(stays) and not self.accepts(state)


class _ListedGraph(Graph):
    """A machine that is written as a list of moves."""

    def __init__(self, machine: DPDA | TuringMachine) -> None:
        super().__init__(machine)
        self.index = {name: number for number, name in enumerate(machine.states)}
        self.accepting = set(machine.accepting or ())

    def accepts(self, state: int) -> bool:
        return self.names[state] in self.accepting


class StackGraph(_ListedGraph):
    def __init__(self, machine: DPDA) -> None:
        super().__init__(machine)
        self.machine = machine
        tests_empty = any(move.pop is None for move in machine.moves)
        signs = "λ is nothing, ⊥ an empty stack" if tests_empty else "λ is nothing"
        start = f"as {_joined(machine.initial_stack)}" if machine.initial_stack else "empty"
        self.merges = False
        self.legend = (
            f"Labels: read, pop → push; {signs}. "
            f"The stack starts {start}. "
            f"Accepts by {machine.accept_by.replace('_', ' ')}."
        )

    def _move(self, key: int, move: StackMove) -> Move:
        pop = "⊥" if move.pop is None else _joined(move.pop)
        ends = self.index[move.state], key, self.index[move.target]
        return Move(*ends, _joined(move.read), f", {pop} → {_joined(move.push)}")

    def moves(self, state: int) -> list[Move]:
        return [
            self._move(*pair) for pair in enumerate(self.machine._moves_from[self.names[state]])
        ]

    def walk(self, word: Word) -> Iterator[Move]:
        machine = self.machine
        text = decode(encode(word, machine.alphabet).tolist(), machine.alphabet)
        state, position, stack = machine.start, 0, [BOTTOM, *reversed(machine.initial_stack)]
        while position < len(text) or not machine._qualifies(state, len(stack) == 1):
            for key, move in enumerate(machine._moves_from[state]):
                top = tuple(stack[: -len(move.sees) - 1 : -1])
                if text[position : position + len(move.read)] == move.read and top == move.sees:
                    yield self._move(key, move)
                    break
            else:
                return
            stack[len(stack) - len(move.pop or ()) :] = reversed(move.push)
            state, position = move.target, position + len(move.read)


class TapeGraph(_ListedGraph):
    def __init__(self, machine: TuringMachine) -> None:
        super().__init__(machine)
        self.machine, self.merges = machine, machine.tapes == 1
        each = ", for each tape" if machine.tapes > 1 else ""
        self.legend = (
            f"Labels: read → write, move{each}. "
            f"A write that changes nothing is left out. The blank is {short(machine.blank)}."
        )

    def _move(self, key: int, move: TapeMove) -> Move:
        parts = [
            (_pattern(read), f" → {_written(read, write)}{shift}")
            for read, write, shift in zip(move.read, move.write, move.move, strict=True)
        ]
        label = parts[0] if self.merges else ("  |  ".join(map("".join, parts)), "")
        return Move(self.index[move.state], key, self.index[move.target], *label)

    def moves(self, state: int) -> list[Move]:
        return [
            self._move(*pair) for pair in enumerate(self.machine._moves_from[self.names[state]])
        ]

    def walk(self, word: Word) -> Iterator[Move]:
        machine = self.machine
        symbols, _ = encode_openly(word, machine.alphabet, machine._has_wildcards)
        cells = {(0, place): symbol for place, symbol in enumerate(symbols)}
        state, heads = machine.start, [0] * machine.tapes
        while state not in machine._verdicts:
            seen = [cells.get(place, machine.blank) for place in enumerate(heads)]
            if (move := machine._move_on(state, seen)) is None:
                return
            yield self._move(machine._moves_from[state].index(move), move)
            for tape, (write, shift) in enumerate(zip(move.write, move.move, strict=True)):
                cells[tape, heads[tape]] = write or seen[tape]
                heads[tape] += SHIFTS[shift]
            state = move.target

    def remark(self, state: int) -> str:
        verdict = self.machine._verdicts.get(self.names[state], True)
        if verdict is None:
            return "halts"
        return "" if verdict else "rejects"


def graph_of(machine: Machine) -> Graph:
    if isinstance(machine, FiniteMachine):
        return FiniteGraph(machine)
    return StackGraph(machine) if isinstance(machine, DPDA) else TapeGraph(machine)


def _joined(symbols: Sequence[str]) -> str:
    glue = " " if any(len(symbol) > 1 for symbol in symbols) else ""
    return short(glue.join(symbols)) if symbols else "λ"


def _written(read: Pattern, write: str | None) -> str:
    return "" if write is None or read == Pattern((write,)) else f"{short(write)}, "


def _pattern(read: Pattern) -> str:
    listed = short(" or ".join(map(short, read.symbols)))
    if not read.negated:
        return listed
    return f"any but {listed}" if listed else "any"
