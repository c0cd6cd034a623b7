"""Networks whose equation sees a letter only through the weights that it looks up for it."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.networks.matrix import Matrix
from hardwire.support import limits
from hardwire.support.arrays import Array, Ints
from hardwire.support.sharing import Shared, share


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LookupNet(FiniteNet):
    """Two letters whose weights are the same bits give the same step from every state."""

    @property
    @abstractmethod
    def looked_up(self) -> str:
        """The one array of ``parameters()`` that has a column, or a matrix, for each letter."""

    @abstractmethod
    def on_letters(self, letters: Ints, alphabet: tuple[str, ...]) -> Self:
        """The network in which ``alphabet[k]`` has the weights of letter ``letters[k]``."""

    def shared(self) -> Shared[Self]:
        """The same network, with one letter for those whose stored weights are equal."""
        weights = self.parameters()[self.looked_up]
        if self.looked_up in self.by_symbol:
            assert isinstance(weights, Matrix)
            return share(self, _blocks(weights, len(self.alphabet)))
        dense = weights.dense() if isinstance(weights, Matrix) else weights
        return share(self, (column.tobytes() for column in dense.T))


def _blocks(stacked: Matrix, count: int) -> Iterator[Hashable]:
    """What is stored of each of ``count`` matrices. They all have the same fill."""
    height = stacked.shape[0] // count
    lengths = np.diff(stacked.first).reshape(count, height)
    ends = stacked.first[np.arange(count + 1) * height].tolist()
    for row_lengths, (begin, end) in zip(lengths, pairwise(ends), strict=True):
        columns, values = stacked.columns[begin:end], stacked.values[begin:end]
        yield row_lengths.tobytes(), columns.tobytes(), values.tobytes()


def columns_of(weights: Array, letters: Ints) -> Array:
    _require_room(len(weights) * len(letters))
    return weights.take(letters, axis=1)


def matrices_of(stacked: Matrix, height: int, letters: Ints) -> Matrix:
    firsts = letters.astype(np.int64) * height
    stored = int((stacked.first[firsts + height] - stacked.first[firsts]).sum())
    _require_room(max(stored, height * len(letters)))
    return stacked.take_rows((firsts[:, None] + np.arange(height)).ravel())


def _require_room(weights: int) -> None:
    limits.WEIGHTS.check(weights, "the network, with weights of its own for every symbol,")
