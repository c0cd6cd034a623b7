"""An alphabet in classes of symbols that no label tells apart."""

from dataclasses import dataclass
from typing import Self, TypeVar, cast

import numpy as np

from hardwire.automata.finite import DFA, FiniteMachine
from hardwire.support.arrays import Bools, Ints, row_classes, spans
from hardwire.support.sharing import FEW_SYMBOLS, Shared

Finite = TypeVar("Finite", bound=FiniteMachine)


@dataclass(frozen=True, slots=True, eq=False)
class LetterClasses:
    """A machine is built with one letter for each class, and then widened to the alphabet.

    Attributes:
        matches: ``matches[label, k]`` says whether the label stands for the symbols of class k.
        class_of: The class of each symbol of ``alphabet``.
    """

    alphabet: tuple[str, ...]
    matches: Bools
    class_of: Ints

    @classmethod
    def of(cls, alphabet: tuple[str, ...], matches: Bools, column: Ints | None = None) -> Self:
        """From ``matches[label, column[symbol]]``. By default each symbol has its own column."""
        first, classes = row_classes(matches.T)
        return cls(alphabet, matches[:, first], classes if column is None else classes[column])

    @property
    def examples(self) -> tuple[str, ...]:
        """The first symbol of each class."""
        first = np.unique(self.class_of, return_index=True)[1]
        return tuple(self.alphabet[letter] for letter in first.tolist())

    def widen(self, machine: Finite) -> Finite:
        """``machine``, whose letters are the classes, over the whole alphabet."""
        named = machine.on_letters(np.arange(len(machine.alphabet)), self.examples)
        shared = Shared(named, self.alphabet, self.class_of)
        if isinstance(machine, DFA) and len(self.alphabet) > FEW_SYMBOLS:
            return cast(Finite, DFA._of_classes(cast(Shared[DFA], shared)))
        return shared.widened()


def count_by_class(moves: Ints, matches: Bools) -> int:
    """The number of rows that :func:`by_class` would make."""
    return int(matches.sum(axis=1)[moves[:, 1]].sum())


def by_class(moves: Ints, matches: Bools) -> Ints:
    """Each move, whose second column is a label, once for each class that the label matches."""
    labels, classes = np.nonzero(matches)
    owner, item = spans(np.searchsorted(labels, np.arange(len(matches) + 1)), moves[:, 1])
    copies = moves[owner]
    copies[:, 1] = classes[item]
    return copies
