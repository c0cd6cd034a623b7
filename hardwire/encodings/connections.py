"""Layers on their way to a network: lists of connections, in float64."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from hardwire.networks.base import Layer
from hardwire.networks.floats import fits, rounded
from hardwire.networks.matrix import Matrix
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints, boundaries, spans


@dataclass(frozen=True, slots=True, eq=False)
class Connections:
    """``values[k]`` leads from unit ``columns[k]`` to row ``rows[k]``."""

    width: int
    rows: Ints
    columns: Ints
    values: Floats
    bias: Floats

    def matrix(self, dtype: str) -> Matrix:
        shape = len(self.bias), self.width
        return Matrix.from_entries(shape, self.rows, self.columns, self.values, dtype)

    def layer(self, dtype: str) -> Layer:
        return Layer(weights=self.matrix(dtype), bias=rounded(self.bias, dtype))

    def fits(self, dtype: str) -> bool:
        """Whether every weight is finite in ``dtype``."""
        return fits(self.values, dtype) and fits(self.bias, dtype)

    def with_column(self, weights: Floats) -> "Connections":
        """The same, with one more source unit, which has these weights."""
        return Connections(
            self.width + 1,
            np.append(self.rows, np.arange(len(weights))),
            np.append(self.columns, np.full(len(weights), self.width)),
            np.append(self.values, weights),
            self.bias,
        )

    def from_zero(self, start: Floats) -> "Connections":
        """The same sums when all-zero stands for ``start``, given one more unit.

        That unit is 0 at the start and 1 ever after. The bias takes on W @ start, and the unit
        takes it away again.
        """
        terms = self.values * start[self.columns]
        at_start = np.asarray(np.bincount(self.rows, terms, len(self.bias)), dtype=np.float64)
        return replace(self, bias=self.bias + at_start).with_column(-at_start)


def connections(
    width: int, rows: Ints, columns: Ints, values: ArrayLike, bias: ArrayLike
) -> Connections:
    """Connections that may share one value."""
    weights = np.broadcast_to(np.asarray(values, dtype=np.float64), rows.shape)
    return Connections(width, rows, columns, weights, np.asarray(bias, dtype=np.float64))


def from_every_unit(state_of: Ints, states: int, sources: Ints) -> tuple[Ints, Ints]:
    """Each unit of each state in ``sources``: its place in ``sources``, and the unit."""
    sizes = np.bincount(state_of, minlength=states)
    limits.WEIGHTS.check(int(sizes[sources].sum()), "the network")
    which, place = spans(boundaries(sizes), sources)
    return which, np.argsort(state_of, kind="stable")[place]
