"""SLSOCC, the single-layer second-order memory."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.base import FiniteNet, Given
from hardwire.networks.floats import require_weights
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Array, Ints, frozen
from hardwire.support.errors import HardwireError


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SecondOrderNet(FiniteNet):
    """``h = f(W[:, :, a] @ h + bias)`` on letter a.

    ``w`` stacks the slices: its row ``a * units + target`` is ``W[target, :, a]``.
    """

    memory = "slsocc"

    w: Matrix
    bias: Array

    def __post_init__(self) -> None:
        super().__post_init__()
        self.w.validate("W", (len(self.alphabet) * self.units, self.units), self.dtype)
        require_weights("bias", frozen(self.bias), (self.units,), self.dtype)

    @cached_property
    def slices(self) -> tuple[Matrix, ...]:
        """``W[:, :, a]`` for each letter a."""
        size = self.units
        return tuple(self.w.row_range(a * size, (a + 1) * size) for a in range(len(self.alphabet)))

    def step(self, states: Array, letters: Ints) -> Array:
        sums = np.empty_like(states)
        for letter in set(letters.tolist()):
            chosen = letters == letter
            sums[chosen] = self.slices[letter].apply(states[chosen])
        return ACTIVATIONS[self.activation](sums + self.bias)

    def arrays(self) -> dict[str, Array | Matrix]:
        return {"W": self.w, "bias": self.bias, **super().arrays()}

    def weights(self, sparse: bool = False) -> dict[str, Any]:
        """``W[target, source, symbol]``. scipy has no third axis, so it gets a list by symbol."""
        weights, size = super().weights(sparse), self.units
        stacked, letters = weights["W"], len(self.alphabet)
        if sparse:
            return weights | {"W": [stacked[a * size : (a + 1) * size] for a in range(letters)]}
        return weights | {"W": stacked.reshape(letters, size, size).transpose(1, 2, 0).copy()}

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        bias, slices = given.array("bias", 1), given.arrays.get("W")
        if isinstance(slices, list) and slices and all(hasattr(s, "tocoo") for s in slices):
            from scipy.sparse import vstack

            if any(part.shape != slices[0].shape for part in slices):
                raise HardwireError("the matrices in W differ in shape.")
            return {"w": Given({"W": vstack(slices)}, given.dtype).matrix("W"), "bias": bias}
        tensor = given.array("W", 3)
        targets, sources, letters = tensor.shape
        if targets != sources:
            raise HardwireError(f"W has shape {tensor.shape}, but must be (units, units, symbols).")
        stacked = tensor.transpose(2, 0, 1).reshape(letters * targets, sources)
        return {"w": Matrix.from_dense(stacked, given.dtype), "bias": bias}
