"""The image of boxes of activations under one layer, as floats compute it."""

from collections.abc import Sequence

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
    grain,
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
    wide = fmt.precision > 16
    if wide and not total <= fmt.largest * 2.0**-20:
        raise Rejected(f"the sum of the units can overflow {fmt.name}")
    return max(max(unit, 1.0) * max(fill, 1.0), weight * wide)


def sums(matrix: Matrix, biases: Sequence[ArrayLike], box: Box, fmt: Format) -> Box:
    """Enclose ``matrix @ h`` plus each bias, for every h in each box, (batch, width).

    Each bias is a term of its own, and broadcasts against (batch, rows).
    """
    low, high = flushed(Box(*np.array(box, dtype=np.float64)), fmt)
    magnitude = np.maximum(-low, high)
    if not (np.isfinite(magnitude).all() and (low <= high).all()):
        raise Rejected("a box is empty or unbounded")
    fill, stored = matrix_traits(matrix)
    rows = matrix.rows

    def product(trait: int, *vectors: ArrayLike) -> list[Floats]:
        x = np.concatenate(vectors, dtype=np.float64)
        if matrix.shape[0] * matrix.width <= max(_SMALL, 8 * len(rows)):
            dense = np.zeros(matrix.shape)
            dense[rows, matrix.columns] = stored[trait]
            result = x @ dense.T
        elif len(x) <= 3:
            terms = x[:, matrix.columns] * stored[trait]
            result = np.array([np.bincount(rows, part, matrix.shape[0]) for part in terms])
        else:
            from scipy.sparse import csr_matrix

            sparse = csr_matrix((stored[trait], matrix.columns, matrix.first), shape=matrix.shape)
            result = (sparse @ x.T).T
        if matrix.fill:
            result = result + fill[trait] * x[:, : matrix.filled].sum(axis=1, keepdims=True)
        return np.split(result, len(vectors))

    with np.errstate(over="ignore", invalid="ignore"):
        rising, falling = product(POSITIVE, low, high), product(NEGATIVE, high, low)
        least, most = rising[0] + falling[0], rising[1] + falling[1]
        (size,) = product(SIZE, magnitude)
        blurred = (low != high) | ((magnitude != 0) & (magnitude != 1))
        count, inexact = product(COUNT, magnitude != 0, blurred)
        constants = [np.asarray(bias).astype(np.float64) for bias in biases]
        for bias in constants:
            least, most, size, count = (
                least + bias,
                most + bias,
                size + abs(bias),
                count + (bias != 0),
            )
        step = 0.0
        if not matrix.fill and not inexact.all():
            step = grain(matrix.values, *constants)
        unit, total = float(magnitude.max(initial=0)), magnitude.sum(axis=1).max(initial=0)
        return computed(
            Box(least, most),
            size,
            count,
            slack=own_error(count, size),
            step=np.where(inexact == 0, step, 0.0),
            reach=magnifier(unit, total, fill[SIZE], stored[SIZE].max(initial=0), fmt),
            fmt=fmt,
        )


def image(
    matrix: Matrix, biases: Sequence[ArrayLike], box: Box, fmt: Format, activation: str
) -> Box:
    """Enclose the units that the :func:`sums` feed."""
    return enclose(activation, *sums(matrix, biases, box, fmt), fmt)
