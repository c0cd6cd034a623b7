"""Array types, and the few index tricks that several packages share."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]

_A = TypeVar("_A", bound=Array)


def frozen(array: _A) -> _A:
    """``array``, made read-only, so that what was certified cannot change afterwards."""
    array.setflags(write=False)
    return array


def boundaries(lengths: Ints) -> Ints:
    """Where consecutive runs of these lengths begin, and where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def spans(first: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Join the ranges ``first[c]:first[c + 1]`` for each ``c`` in ``chosen``.

    Returns each item's place in ``chosen``, and the item.

    >>> [part.tolist() for part in spans(np.array([0, 2, 5]), np.array([1, 0]))]
    [[0, 0, 0, 1, 1], [2, 3, 4, 0, 1]]
    """
    lengths = first[chosen + 1] - first[chosen]
    owner = np.repeat(np.arange(len(chosen)), lengths)
    return owner, np.arange(len(owner)) + (first[chosen] - boundaries(lengths)[:-1])[owner]


def batches(costs: Ints, budget: int) -> Iterator[Ints]:
    """The indices of ``costs`` in consecutive batches that each cost about ``budget``."""
    cuts = np.flatnonzero(np.diff(np.cumsum(costs) // budget)) + 1
    for begin, end in pairwise([0, *cuts.tolist(), len(costs)]):
        if end > begin:
            yield np.arange(begin, end)


def hashes(values: Array) -> NDArray[np.uint64]:
    """A well-mixed 64-bit hash of each 64-bit value (the SplitMix64 finaliser)."""
    mixed = values.view(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(mixed ^ (mixed >> np.uint64(31)))


def row_classes(rows: Array) -> tuple[Ints, Ints]:
    """Group equal rows of a 2-D array: the first row of each class, and each row's class."""
    if rows.shape[1] == 0:
        rows = np.zeros((len(rows), 1))
    packed = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, first, classes = np.unique(packed, return_index=True, return_inverse=True)
    return first, classes
