"""What a sample needs from each class of machine: pools to draw from, and labels."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from random import Random

import numpy as np

from hardwire.automata.finite import DFA, FiniteMachine, lower
from hardwire.automata.graphs import dead_states
from hardwire.automata.pushdown import DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.data.sampling import turing
from hardwire.data.sampling.finite import counted_pools
from hardwire.data.sampling.pools import Letters, Pool
from hardwire.support.arrays import Bools
from hardwire.support.errors import HardwireError
from hardwire.words import decode


class Teacher(ABC):
    """Labels words, which are tuples of indices into ``alphabet``."""

    alphabet: tuple[str, ...]
    exact = True  # The pools hold every word, not just those that a search found.

    @abstractmethod
    def pools(self, mix: str, longest: int, wanted: int, random: Random) -> Sequence[Pool]:
        """A pool for each label (``balanced``), or just the ``accepted`` or ``rejected`` one."""

    @abstractmethod
    def label(self, word: Letters) -> bool | str | None: ...

    def outputs(self, word: Letters) -> list[bool | str | None]:
        return [self.label(word[:end]) for end in range(len(word) + 1)]

    def dead(self, word: Letters) -> list[bool]:
        raise HardwireError("whether a Turing machine's prefix is dead cannot be decided.")

    def actions(self, word: Letters) -> list[str]:
        raise HardwireError("push and pop labels need a pushdown automaton.")

    def spell(self, word: Letters) -> tuple[str, ...]:
        return decode(word, self.alphabet)


class FiniteTeacher(Teacher):
    """For a transducer, a word counts as accepted if it has an output."""

    def __init__(self, machine: FiniteMachine) -> None:
        self.table, self.alphabet = lower(machine), machine.alphabet
        self.labels = (False, True) if isinstance(machine, DFA) else self.table.labels
        good = [label not in (False, None) for label in self.labels]
        self.good: Bools = np.array(good)[self.table.output]

    def pools(self, mix: str, longest: int, wanted: int, random: Random) -> Sequence[Pool]:
        numbers = [k for k, label in enumerate(self.labels) if label is not None]
        if mix == "balanced":
            return counted_pools(self.table, [self.table.output == k for k in numbers], longest)
        return counted_pools(self.table, [self.good == (mix == "accepted")], longest)

    def label(self, word: Letters) -> bool | str | None:
        return self.labels[self.table.output.item(self._states(word)[-1])]

    def outputs(self, word: Letters) -> list[bool | str | None]:
        return [self.labels[k] for k in self.table.output[self._states(word)].tolist()]

    def dead(self, word: Letters) -> list[bool]:
        return list(self._dead[self._states(word)].tolist())

    @cached_property
    def _dead(self) -> Bools:
        return dead_states(self.table.delta, self.good)

    def _states(self, word: Letters) -> list[int]:
        return self.table.walk(np.array(word, dtype=int))


class StackTeacher(Teacher):
    def __init__(self, machine: DPDA) -> None:
        from hardwire.data.sampling import pushdown  # It loads flint.

        self.machine, self.alphabet = machine, machine.alphabet
        self._counting, self._walker = pushdown, pushdown.Walker(machine)

    def pools(self, mix: str, longest: int, wanted: int, random: Random) -> Sequence[Pool]:
        return _chosen(mix, self._counting.stack_pools(self.machine, longest))

    def label(self, word: Letters) -> bool | None:
        return self.machine.run(self.spell(word)).accept

    def dead(self, word: Letters) -> list[bool]:
        return self._dead(word)

    @cached_property
    def _dead(self) -> Callable[[Letters], list[bool]]:
        return self._counting.dead_prefixes(self.machine)

    def actions(self, word: Letters) -> list[str]:
        return list(self._walker.actions(word))


class TapeTeacher(Teacher):
    """A word on which the machine is still running after ``max_steps`` has no label."""

    exact = False

    def __init__(self, machine: TuringMachine, alphabet: tuple[str, ...], max_steps: int) -> None:
        if machine.accepting is None:
            raise HardwireError(
                "this Turing machine has no notion of acceptance, so its words have no labels. "
                "Give it accepting states."
            )
        self.alphabet = alphabet
        self._verdict = cache(
            lambda word: machine.run(self.spell(word), max_steps=max_steps).accept
        )

    def pools(self, mix: str, longest: int, wanted: int, random: Random) -> Sequence[Pool]:
        return _chosen(mix, turing.search(self.label, len(self.alphabet), longest, wanted, random))

    def label(self, word: Letters) -> bool | None:
        return self._verdict(word)


def input_symbols(machine: TuringMachine) -> tuple[str, ...]:
    """The tape symbols less the blank and the marks: those written, but not read at the start."""
    written = {
        move.write[0]
        for move in machine.moves
        if move.write[0] is not None and not move.read[0].matches(move.write[0])
    }
    consumed = {
        symbol
        for move in machine.moves
        for symbol in move.read[0].symbols
        if move.state == machine.start and move.write[0] not in (None, symbol)
    }
    symbols = tuple(symbol for symbol in machine.alphabet if symbol != machine.blank)
    return tuple(s for s in symbols if s not in written or s in consumed) or symbols


def _chosen(mix: str, both: Sequence[Pool]) -> Sequence[Pool]:
    if mix == "balanced":
        return both
    rejected, accepted = both
    return [accepted if mix == "accepted" else rejected]
