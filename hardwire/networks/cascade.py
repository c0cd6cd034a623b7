"""LRSI, the locally recurrent memory: a cascade of units that each have only a self-loop."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.base import FiniteNet, Given
from hardwire.networks.floats import require_weights
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Array, Ints, frozen, spans
from hardwire.support.errors import HardwireError


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CascadeNet(FiniteNet):
    """For i in order, ``h[i] = f(W_in[i] @ x + W_lower[i] @ h + w_self[i] * h[i] + bias[i])``.

    So a unit sees the units below it at this step, and only itself at the step before.
    """

    memory = "lrsi"

    w_in: Array
    w_lower: Matrix
    w_self: Array
    bias: Array

    def __post_init__(self) -> None:
        super().__post_init__()
        require_weights("W_in", frozen(self.w_in), (self.units, len(self.alphabet)), self.dtype)
        self.w_lower.validate("W_lower", (self.units, self.units), self.dtype)
        require_weights("w_self", frozen(self.w_self), (self.units,), self.dtype)
        require_weights("bias", frozen(self.bias), (self.units,), self.dtype)
        if self.w_lower.fill or (self.w_lower.columns >= self.w_lower.rows).any():
            raise HardwireError(
                "W_lower has a weight on or above its diagonal. A unit of a cascade sees only "
                "the units before it, and its weight on itself belongs in w_self."
            )

    @cached_property
    def _levels(self) -> list[tuple[Ints, Ints, Matrix]]:
        """Units that can be updated together, the lower units that they read, and the weights."""
        lower, depth = self.w_lower, np.zeros(self.units, dtype=np.int64)
        for unit in range(self.units):
            sources = lower.columns[lower.first[unit] : lower.first[unit + 1]]
            depth[unit] = 1 + depth[sources].max(initial=-1)
        levels: list[tuple[Ints, Ints, Matrix]] = []
        order = np.argsort(depth, kind="stable")
        for units in np.split(order, np.flatnonzero(np.diff(depth[order])) + 1):
            rows, entries = spans(lower.first, units)
            sources, columns = np.unique(lower.columns[entries], return_inverse=True)
            shape, values = (len(units), len(sources)), lower.values[entries]
            weights = Matrix.from_entries(shape, rows, columns, values, self.dtype)
            levels.append((units, sources, weights))
        return levels

    def step(self, states: Array, letters: Ints) -> Array:
        # A row for each unit, so that a level gathers whole rows. Sums become values in place.
        values = (self.w_in.T[letters] + self.w_self * states + self.bias).T.copy()
        activation = ACTIVATIONS[self.activation]
        for units, sources, weights in self._levels:
            values[units] = activation(values[units] + weights.apply(values[sources].T).T)
        return np.asarray(values.T)

    def arrays(self) -> dict[str, Array | Matrix]:
        own = {"W_in": self.w_in, "w_self": self.w_self, "bias": self.bias}
        return {**own, "W_lower": self.w_lower, **super().arrays()}

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        return {
            "w_in": given.array("W_in", 2),
            "w_lower": given.matrix("W_lower"),
            "w_self": given.array("w_self", 1),
            "bias": given.array("bias", 1),
        }
