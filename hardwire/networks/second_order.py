"""The second-order memory, which the thesis calls SLSOCC."""

from dataclasses import dataclass, replace
from typing import Any, Self

from hardwire.networks.base import Given
from hardwire.networks.floats import require_weights
from hardwire.networks.lookup import LookupNet, matrices_of
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, Product, V, Weight
from hardwire.support.arrays import Array, Ints, frozen
from hardwire.support.errors import HardwireError

_W, _BIAS = Weight("W"), Weight("bias")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SecondOrderNet(LookupNet):
    """``h = f(W[:, :, a] @ h + bias)`` on letter a.

    ``w`` stacks the slices: its row ``a * units + target`` is ``W[target, :, a]``.
    """

    memory = "slsocc"
    by_symbol = ("W",)

    w: Matrix
    bias: Array

    def __post_init__(self) -> None:
        super().__post_init__()
        self.w.validate("W", (len(self.alphabet) * self.units, self.units), self.dtype)
        require_weights("bias", frozen(self.bias), (self.units,), self.dtype)

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        return ops.activate(self.activation, ops.sum(Product(_W, h, letters), ops.vector(_BIAS)))

    @property
    def looked_up(self) -> str:
        return "W"

    def on_letters(self, letters: Ints, alphabet: tuple[str, ...]) -> Self:
        return replace(self, alphabet=alphabet, w=matrices_of(self.w, self.units, letters))

    def arrays(self) -> dict[str, Array | Matrix]:
        return {"W": self.w, "bias": self.bias, **super().arrays()}

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        bias = given.array("bias", 1)
        shape: tuple[int, ...] = getattr(given.arrays.get("W"), "shape", ())
        if len(shape) == 3 and shape[0] != shape[1]:
            raise HardwireError(f"W has shape {tuple(shape)}, but must be (units, units, symbols).")
        return {"w": given.matrices("W"), "bias": bias}
