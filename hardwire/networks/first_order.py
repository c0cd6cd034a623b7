"""SLFOCC, the single-layer first-order (Elman) memory."""

from dataclasses import dataclass
from typing import Any

from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.base import FiniteNet, Given
from hardwire.networks.floats import require_weights
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Array, Ints, frozen


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FirstOrderNet(FiniteNet):
    """``h = f(W_in @ x + W_rec @ h + bias)``, with x one-hot."""

    memory = "slfocc"

    w_in: Array
    w_rec: Matrix
    bias: Array

    def __post_init__(self) -> None:
        super().__post_init__()
        require_weights("W_in", frozen(self.w_in), (self.units, len(self.alphabet)), self.dtype)
        self.w_rec.validate("W_rec", (self.units, self.units), self.dtype)
        require_weights("bias", frozen(self.bias), (self.units,), self.dtype)

    def step(self, states: Array, letters: Ints) -> Array:
        sums = self.w_in.T[letters] + self.w_rec.apply(states) + self.bias
        return ACTIVATIONS[self.activation](sums)

    def arrays(self) -> dict[str, Array | Matrix]:
        return {"W_in": self.w_in, "W_rec": self.w_rec, "bias": self.bias, **super().arrays()}

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        return {
            "w_in": given.array("W_in", 2),
            "w_rec": given.matrix("W_rec"),
            "bias": given.array("bias", 1),
        }
