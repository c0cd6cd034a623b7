"""The complete Moore machine that every finite machine is lowered to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hardwire.support.arrays import Bools, Ints
from hardwire.support.sharing import letters_in


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Table:
    """States 0..n-1. ``delta[q, a]`` is the next state and ``labels[output[q]]`` the output."""

    alphabet: tuple[str, ...]
    labels: tuple[str | None, ...]
    names: tuple[str, ...]
    delta: Ints
    output: Ints
    start: int

    def walk(self, letters: Ints) -> list[int]:
        """The state after each prefix of a word of letter indices, the empty one first."""
        states, step = [self.start], self.delta.item
        for letter in letters.tolist():
            states.append(step(states[-1], letter))
        return states

    def label(self, state: int) -> str | None:
        return self.labels[int(self.output[state])]

    def in_order(self, alphabet: Sequence[str]) -> "Table":
        """The same machine with its letters numbered as in ``alphabet``."""
        if tuple(alphabet) == self.alphabet:
            return self
        delta = self.delta[:, letters_in(self.alphabet, tuple(alphabet))]
        return replace(self, alphabet=tuple(alphabet), delta=delta)

    def output_among(self, labels: Sequence[str | None]) -> Ints:
        """Each state's output as an index into other ``labels``, or -1 if it is not there."""
        index = {label: number for number, label in enumerate(labels)}
        return np.array([index.get(label, -1) for label in self.labels])[self.output]

    def stuck(self) -> Bools:
        """The states in which a transducer's run has ended, so that their moves are never seen.

        They are those with no output, but for the start: a Mealy machine begins without one.
        """
        ended = np.array([label is None for label in self.labels])[self.output]
        ended[self.start] = False
        return np.asarray(ended)

    def sinks(self) -> Ints:
        """The states that no letter leaves."""
        return np.flatnonzero((self.delta == np.arange(len(self.delta))[:, None]).all(axis=1))
