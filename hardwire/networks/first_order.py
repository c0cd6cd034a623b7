"""The first-order (Elman) memory, which the thesis calls SLFOCC."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hardwire.networks.base import Given
from hardwire.networks.floats import require_weights
from hardwire.networks.lookup import LookupNet, columns_of
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, Product, V, Weight
from hardwire.support.arrays import Array, Ints, frozen

if TYPE_CHECKING:
    from hardwire.networks.stock import StockNet

_W_IN, _W_REC, _BIAS = Weight("W_in"), Weight("W_rec"), Weight("bias")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FirstOrderNet(LookupNet):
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

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        sums = ops.sum(ops.column(_W_IN, letters), Product(_W_REC, h), ops.vector(_BIAS))
        return ops.activate(self.activation, sums)

    @property
    def looked_up(self) -> str:
        return "W_in"

    def on_letters(self, letters: Ints, alphabet: tuple[str, ...]) -> Self:
        return replace(self, alphabet=alphabet, w_in=columns_of(self.w_in, letters))

    def arrays(self) -> dict[str, Array | Matrix]:
        return {"W_in": self.w_in, "W_rec": self.w_rec, "bias": self.bias, **super().arrays()}

    def stock_obstacles(self) -> list[str]:
        obstacles = ["sigmoid units"] if self.activation == "sigmoid" else []
        return obstacles + self._start_and_head_obstacles()

    def as_stock(self) -> "StockNet":
        from hardwire.networks.rnn import RNNNet
        from hardwire.networks.stock import Cell

        cell = Cell(
            kind=self.activation,
            weight_ih=self.w_in,
            weight_hh=self.w_rec,
            bias_ih=np.zeros_like(self.bias),
            bias_hh=self.bias,
        )
        return RNNNet(**self.shared_fields(), cells=(cell,))

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        return {
            "w_in": given.array("W_in", 2),
            "w_rec": given.matrix("W_rec"),
            "bias": given.array("bias", 1),
        }
