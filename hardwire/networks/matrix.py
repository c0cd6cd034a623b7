"""A weight matrix stored by structure."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hardwire.networks.floats import accumulator, require_weights, rounded
from hardwire.networks.frozen import Frozen
from hardwire.support import limits
from hardwire.support.arrays import Array, Ints, boundaries, frozen, spans
from hardwire.support.errors import HardwireError

_ALWAYS_DENSE = 1 << 14  # Entries below which one dense product beats scipy's call overhead.


@dataclass(frozen=True, kw_only=True, eq=False)
class Matrix(Frozen):
    """``fill`` in the first ``filled`` columns, plus sparse rows (CSR) that are added to it.

    Row i adds ``values[first[i]:first[i + 1]]`` in the increasing ``columns`` beside them. Each
    such sum is exact in the format, so the dense matrix is the same network.
    """

    width: int
    first: Ints
    columns: Ints
    values: Array
    fill: float = 0.0
    filled: int = 0

    def __post_init__(self) -> None:
        first, columns = self.first, self.columns
        sound = (
            type(self.width) is type(self.filled) is int
            and first.ndim == columns.ndim == 1
            and first.dtype.kind == columns.dtype.kind == "i"
            and min(first.itemsize, columns.itemsize) >= 4  # Narrower ones wrap in the kernels.
            and columns.shape == self.values.shape
            and first[:1].tolist() == [0]
            and first[-1] == len(columns)
            and (first[1:] >= first[:-1]).all()
            and ((columns >= 0) & (columns < self.width)).all()
            and (np.diff(self.rows * self.width + columns) > 0).all()
            and 0 <= self.filled <= self.width
        )
        if not sound:
            raise HardwireError("the indices of a sparse matrix are out of order or out of range.")
        for array in (first, columns, self.values):
            frozen(array)

    @classmethod
    def from_entries(
        cls,
        shape: tuple[int, int],
        rows: ArrayLike,
        columns: ArrayLike,
        values: ArrayLike,
        dtype: str,
    ) -> "Matrix":
        """From coordinates in any order, each given once. Zeros are dropped."""
        keys = np.asarray(rows, dtype=np.int64) * shape[1] + np.asarray(columns, dtype=np.int64)
        stored = np.broadcast_to(rounded(values, dtype), keys.shape)
        order = np.argsort(keys, kind="stable")
        order = order[(stored != 0)[order]]
        row_of, column_of = np.divmod(keys[order], max(shape[1], 1))
        return cls(
            width=int(shape[1]),
            first=boundaries(np.bincount(row_of, minlength=shape[0])),
            columns=column_of.astype(np.int32),
            values=stored[order],
        )

    @classmethod
    def from_dense(cls, array: ArrayLike, dtype: str) -> "Matrix":
        """From a 2-D array."""
        dense = rounded(array, dtype)
        rows, columns = np.nonzero(dense)
        height, width = dense.shape
        return cls.from_entries((height, width), rows, columns, dense[rows, columns], dtype)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.first) - 1, self.width

    @property
    def rows(self) -> Ints:
        """The row of each stored value."""
        return np.repeat(np.arange(len(self.first) - 1), np.diff(self.first))

    def weights(self) -> Array:
        """The weight at each stored place, in float64: the stored value plus any fill."""
        values = self.values.astype(np.float64)
        return np.where(self.columns < self.filled, values + self.fill, values)

    def largest(self) -> float:
        """The largest size of a weight."""
        return float(np.abs(self.weights()).max(initial=abs(self.fill)))

    def validate(self, name: str, shape: tuple[int, int], dtype: str) -> None:
        """Refuse, by name, a matrix that is not a finite one of this shape and format."""
        if self.shape != shape:
            raise HardwireError(f"{name} has shape {self.shape}, but this network needs {shape}.")
        require_weights(name, self.values, self.columns.shape, dtype)
        if self.fill:
            added = self.values[self.columns < self.filled].astype(np.float64)
            totals = np.append(added + self.fill, self.fill)
            require_weights(name, rounded(totals, dtype), totals.shape, dtype)
            # Subtracting back both ways shows that the float64 sum itself was exact.
            lost = (totals[:-1] - added != self.fill) | (totals[:-1] - self.fill != added)
            if lost.any() or (rounded(totals, dtype).astype(np.float64) != totals).any():
                raise HardwireError(f"{name}: fill plus exception is not exact in {dtype}.")

    def astype(self, dtype: str) -> "Matrix":
        """Each weight rounded to ``dtype``."""
        fill = float(rounded(self.fill, dtype))
        weights = rounded(self.weights(), dtype).astype(np.float64)
        with np.errstate(invalid="ignore"):
            added = np.where(self.columns < self.filled, weights - fill, weights)
            values = rounded(added, dtype)
            lost = values.astype(np.float64) + fill * (self.columns < self.filled) != weights
        if self.fill and lost.any():  # The format cannot hold some weight's distance from the fill.
            return Matrix.from_dense(self.dense(), dtype)
        return replace(self, values=values, fill=fill)

    def dense(self, name: str = "a matrix") -> Array:
        limits.DENSE.check(self.shape[0] * self.width, f"{name}, of shape {self.shape},")
        array = np.zeros(self.shape, dtype=self.values.dtype)
        array[:, : self.filled] = self.fill
        array[self.rows, self.columns] = self.weights()
        return array

    def sparse(self, name: str = "a matrix") -> Any:
        """A scipy CSR matrix. scipy has no 16-bit floats, so those are widened to float32."""
        from scipy.sparse import csr_matrix

        if self.fill:
            return csr_matrix(self.dense(name).astype(accumulator(self.values.dtype)))
        return csr_matrix(self._stored, copy=True)

    @cached_property
    def _stored(self) -> Any:
        from scipy.sparse import csr_matrix

        values = self.values.astype(accumulator(self.values.dtype))
        return csr_matrix((values, self.columns.copy(), self.first.copy()), shape=self.shape)

    @cached_property
    def _transposed(self) -> Array | None:
        size = self.shape[0] * self.width
        if size > max(_ALWAYS_DENSE, 4 * len(self.values)):
            return None
        return self.dense().astype(accumulator(self.values.dtype)).T

    def apply(self, states: Array) -> Array:
        """The product with each row of ``states``, (batch, width), in the matrix's format."""
        wide = states.astype(accumulator(self.values.dtype), copy=False)
        if self._transposed is not None:
            sums = wide @ self._transposed
        else:
            sums = (self._stored @ wide.T).T
            if self.fill:
                sums = sums + self.fill * wide[:, : self.filled].sum(axis=1, keepdims=True)
        return np.asarray(sums, dtype=self.values.dtype)

    def take_rows(self, rows: Ints) -> "Matrix":
        entries = spans(self.first, rows)[1]
        first = boundaries(np.diff(self.first)[rows])
        return replace(
            self, first=first, columns=self.columns[entries], values=self.values[entries]
        )

    def take_columns(self, columns: Ints) -> "Matrix":
        """The ``columns``, which must be distinct."""
        dtype = self.values.dtype.name
        if self.fill:
            return Matrix.from_dense(self.dense()[:, columns], dtype)
        place = np.full(self.width, -1)
        place[columns] = np.arange(len(columns))
        kept = place[self.columns] >= 0
        shape = self.shape[0], len(columns)
        rows, values = self.rows[kept], self.values[kept]
        return Matrix.from_entries(shape, rows, place[self.columns[kept]], values, dtype)

    def row_range(self, begin: int, end: int) -> "Matrix":
        """The rows ``begin:end``."""
        part = slice(self.first[begin], self.first[end])
        first = self.first[begin : end + 1] - self.first[begin]
        return replace(self, first=first, columns=self.columns[part], values=self.values[part])
