"""Weighted sums of boxes, as floats compute them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hardwire.networks.matrix import Matrix
from hardwire.proofs.checker.arithmetic import (
    Box,
    Format,
    Rejected,
    computed,
    enclose,
    flushed,
    grains,
    own_error,
)
from hardwire.support.arrays import Floats

POSITIVE, NEGATIVE, SIZE, COUNT = range(4)
_SMALL = 1 << 16  # Entries up to which a dense product is the quicker, or spares loading scipy.


def traits(weights: Floats) -> Floats:
    """What a bound needs of each weight: its positive and negative parts, its size, and 1."""
    return np.array([np.maximum(weights, 0), np.minimum(weights, 0), abs(weights), weights != 0])


def matrix_traits(matrix: Matrix) -> tuple[Floats, Floats]:
    """The traits of the fill, (4,), and what each stored value adds to them, (4, stored).

    The signs are those of the whole weight. Sizes and counts are those of fill and stored value
    apart, because a kernel may form ``fill * sum(h)`` and add the stored values' terms to it.
    """
    if 0 < abs(matrix.fill) < 1:
        raise Rejected("with a fill below 1, the sum of the units could overflow unnoticed")
    fill, stored = traits(np.array(float(matrix.fill))), traits(matrix.values.astype(np.float64))
    if matrix.fill:
        stored[:SIZE] = traits(matrix.weights())[:SIZE]
        stored[:SIZE] -= fill[:SIZE, None] * (matrix.columns < matrix.filled)
    return fill, stored


def magnifier(unit: float, total: float, fill: float, weight: float, fmt: Format) -> float:
    """The most that can multiply an underflow, from the sizes of the largest unit and weights.

    A kernel may add up units before it weights them: those of the fill and, in the wide formats,
    those with equal weights. Their ``total`` must not overflow, with room to spare for rounding.
    """
    if fmt.is_wide and not total <= fmt.largest * 2.0**-20:
        raise Rejected(f"the sum of the units can overflow {fmt.name}")
    reach = max(unit, 1.0) * max(fill, 1.0)
    return max(reach, weight) if fmt.is_wide else reach


class Terms(NamedTuple):
    """What :func:`computed` needs to know of the terms of each of some sums, (batch, rows).

    ``low`` and ``high`` bound their exact total. ``step`` divides them all, or else is 0.
    """

    low: Floats
    high: Floats
    size: Floats
    number: Floats
    step: Floats
    reach: float

    @classmethod
    def none(cls) -> "Terms":
        zero = np.zeros((1, 1))
        return cls(zero, zero, zero, zero, zero + np.inf, 1.0)

    def plus(self, other: "Terms") -> "Terms":
        return Terms(
            self.low + other.low,
            self.high + other.high,
            self.size + other.size,
            self.number + other.number,
            np.minimum(self.step, other.step),
            max(self.reach, other.reach),
        )

    def plus_value(self, value: Box) -> "Terms":
        """One more term in each sum."""
        size, step = np.maximum(-value.low, value.high), self.step
        if step.any():  # Otherwise no sum can be exact, and the grains are not worth finding.
            step = np.where(value.low == value.high, grains(value.low), 0.0)
        return self.plus(Terms(value.low, value.high, size, 1.0 * (size != 0), step, 1.0))

    def total(self, fmt: Format) -> Box:
        return computed(
            Box(self.low, self.high),
            self.size,
            self.number,
            slack=own_error(self.number, self.size),
            step=self.step,
            reach=self.reach,
            fmt=fmt,
        )


class Weights:
    """A matrix, made ready for products with boxes."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix, self.rows = matrix, matrix.rows
        self.fill, self.stored = matrix_traits(matrix)
        self.is_dense = matrix.shape[0] * matrix.width <= max(_SMALL, 8 * len(self.rows))
        self._by_trait: dict[int, Any] = {}

    def terms(self, box: Box, fmt: Format) -> Terms:
        """The terms of ``matrix @ h``, for every h in each box, (batch, width)."""
        low, high = flushed(box, fmt)
        magnitude = np.maximum(-low, high)
        if not (np.isfinite(magnitude).all() and (low <= high).all()):
            raise Rejected("a box is empty or unbounded")
        rising, falling = self._times(POSITIVE, low, high), self._times(NEGATIVE, high, low)
        (size,) = self._times(SIZE, magnitude)
        count, uncertain = self._times(COUNT, magnitude != 0, low != high)
        step = np.zeros((1, 1))
        if not self.matrix.fill and not uncertain.all():
            step = np.where(uncertain == 0, self._step(np.where(low == high, low, 0.0), fmt), 0.0)
        # A unit multiplies an underflow only where its weight is subnormal, and is read as 0.
        sizes = self.stored[SIZE]
        has_subnormal = ((sizes > 0) & (sizes < fmt.tiny)).any()
        unit = float(magnitude.max(initial=0)) if has_subnormal else 1.0
        total = magnitude.sum(axis=1).max(initial=0)
        reach = magnifier(unit, total, self.fill[SIZE], sizes.max(initial=0), fmt)
        return Terms(rising[0] + falling[0], rising[1] + falling[1], size, count, step, reach)

    def _step(self, points: Floats, fmt: Format) -> Floats:
        """A power of two that divides each row's products with ``points``, or else 0.

        Neither factor may have a grain below ``tiny``. Such a weight could be read as 0, and so
        could a sum of such units, which a kernel may form before it weights them.
        """
        of_weights = np.where(self._row_grains >= fmt.tiny, self._row_grains, 0.0)
        is_other = (points != 0) & (abs(points) != 1)
        if not is_other.any():
            return of_weights[None]
        finest = grains(points).min(axis=1, keepdims=True)
        (others,) = self._times(COUNT, is_other)
        of_units = np.where(others > 0, finest, 1.0)
        return np.where(of_units >= fmt.tiny, of_units * of_weights, 0.0)

    @cached_property
    def dense(self) -> Floats:
        return self.matrix.dense().astype(np.float64)

    @cached_property
    def _row_grains(self) -> Floats:
        finest = np.full(self.matrix.shape[0], np.inf)
        np.minimum.at(finest, self.rows, grains(self.matrix.values))
        return finest

    def _times(self, trait: int, *batches: ArrayLike) -> list[Floats]:
        """The product of each batch of vectors with the matrix of one trait of the weights."""
        matrix, x = self.matrix, np.concatenate(batches, dtype=np.float64)
        if self.is_dense:
            result = x @ self._matrix_of(trait).T
        elif len(x) <= 3:
            terms = x[:, matrix.columns] * self.stored[trait]
            result = np.array([np.bincount(self.rows, part, matrix.shape[0]) for part in terms])
        else:
            result = (self._matrix_of(trait) @ x.T).T
        if matrix.fill:
            result = result + self.fill[trait] * x[:, : matrix.filled].sum(axis=1, keepdims=True)
        return np.split(result, len(batches))

    def _matrix_of(self, trait: int) -> Any:
        if trait not in self._by_trait:
            matrix, values = self.matrix, self.stored[trait]
            if self.is_dense:
                made = np.zeros(matrix.shape)
                made[self.rows, matrix.columns] = values
            else:
                from scipy.sparse import csr_matrix

                made = csr_matrix((values, matrix.columns, matrix.first), shape=matrix.shape)
            self._by_trait[trait] = made
        return self._by_trait[trait]


@np.errstate(over="ignore", invalid="ignore")  # An infinity or a NaN is rejected in the end.
def sums(matrix: Matrix, biases: Sequence[ArrayLike], box: Box, fmt: Format) -> Box:
    """Enclose ``matrix @ h`` plus each bias, for every h in each box, (batch, width).

    Each bias is a term of its own, and broadcasts against (batch, rows).
    """
    terms = Weights(matrix).terms(Box(*np.array(box, dtype=np.float64)), fmt)
    for bias in biases:
        point = np.asarray(bias).astype(np.float64)
        terms = terms.plus_value(Box(point, point))
    return terms.total(fmt)


def image(
    matrix: Matrix, biases: Sequence[ArrayLike], box: Box, fmt: Format, activation: str
) -> Box:
    """Enclose the units that the :func:`sums` feed."""
    return enclose(activation, *sums(matrix, biases, box, fmt), fmt)
