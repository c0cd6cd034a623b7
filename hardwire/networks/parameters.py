"""A network's stored weights in the shapes that the operations ask for, each made once."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import Level, Places, Weight, as_places
from hardwire.support.arrays import Array, Ints, frozen


def selector(places: Places | None) -> slice | Ints:
    """``places`` as an index of numpy's. None is all of them."""
    if places is None:
        return slice(None)
    if isinstance(places, range) and places.step == 1:
        return slice(places.start, places.stop)
    return np.array(places, dtype=np.int64)


class Parameters:
    """What the interpreters of one network read. No value is changed on the way."""

    def __init__(self, arrays: Mapping[str, Array | Matrix], symbols: int, dtype: str) -> None:
        self.arrays, self.symbols, self.dtype = arrays, symbols, dtype
        self.sparse_weights = sum(len(a.values) for a in arrays.values() if isinstance(a, Matrix))
        self.vector: Callable[[Weight], Array] = cache(self._vector)
        self.table: Callable[[Weight], Array] = cache(self._table)
        self.matrix: Callable[[Weight], Matrix] = cache(self._matrix)
        self.of_letter: Callable[[Weight, int], Matrix] = cache(self._of_letter)
        self.levels: Callable[[str], tuple[Level, ...]] = cache(self._levels)

    def _dense(self, name: str) -> Array:
        stored = self.arrays[name]
        return stored.dense(name) if isinstance(stored, Matrix) else stored

    def _vector(self, weights: Weight) -> Array:
        """(1, width), as a batch that is the same for every word."""
        return frozen(self._dense(weights.name)[None, selector(weights.rows)])

    def _table(self, weights: Weight) -> Array:
        """(symbols, width): each letter's column as a row."""
        return frozen(self._dense(weights.name)[selector(weights.rows)].T)

    def _matrix(self, weights: Weight) -> Matrix:
        stored = self.arrays[weights.name]
        whole = stored if isinstance(stored, Matrix) else Matrix.from_dense(stored, self.dtype)
        return _part(whole, weights)

    def _of_letter(self, weights: Weight, letter: int) -> Matrix:
        """One letter's matrix, from those of all letters stacked one above another."""
        stacked = self.matrix(Weight(weights.name))
        height = stacked.shape[0] // self.symbols
        return _part(stacked.row_range(letter * height, (letter + 1) * height), weights)

    def of_every_letter(self, weights: Weight) -> Matrix:
        """The matrices of all letters, stacked one above another."""
        stacked = self.matrix(Weight(weights.name, None, weights.columns))
        if weights.rows is None:
            return stacked
        firsts = np.arange(self.symbols)[:, None] * (stacked.shape[0] // self.symbols)
        return stacked.take_rows((firsts + np.array(weights.rows, dtype=np.int64)).ravel())

    def _levels(self, name: str) -> tuple[Level, ...]:
        """A unit's level is one above the highest that it reads."""
        lower = self.matrix(Weight(name))
        depth = np.zeros(lower.shape[0], dtype=np.int64)
        for unit in range(len(depth)):
            sources = lower.columns[lower.first[unit] : lower.first[unit + 1]]
            depth[unit] = 1 + depth[sources].max(initial=-1)
        order = np.argsort(depth, kind="stable")
        return tuple(
            Level(
                as_places(units.tolist()),
                as_places(np.unique(lower.take_rows(units).columns).tolist()),
            )
            for units in np.split(order, np.flatnonzero(np.diff(depth[order])) + 1)
        )


def _part(matrix: Matrix, weights: Weight) -> Matrix:
    if weights.rows is not None:
        matrix = matrix.take_rows(np.array(weights.rows, dtype=np.int64))
    if weights.columns is not None:
        matrix = matrix.take_columns(np.array(weights.columns, dtype=np.int64))
    return matrix
