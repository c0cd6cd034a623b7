"""The cascade of units that each have only a self-loop, which the thesis calls LRSI."""

from dataclasses import dataclass, replace
from typing import Any, Self

from hardwire.networks.base import Given
from hardwire.networks.floats import require_weights
from hardwire.networks.lookup import LookupNet, columns_of
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Level, Ops, Product, V, Weight
from hardwire.support.arrays import Array, Ints, frozen
from hardwire.support.errors import HardwireError


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CascadeNet(LookupNet):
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

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        def update(level: Level, sources: V) -> V:
            units = level.units
            sums = ops.sum(
                ops.column(Weight("W_in", units), letters),
                ops.multiply(ops.vector(Weight("w_self", units)), ops.take(h, units)),
                ops.vector(Weight("bias", units)),
                Product(Weight("W_lower", units, level.sources), sources),
            )
            return ops.activate(self.activation, sums)

        return ops.by_levels("W_lower", h, update)

    @property
    def looked_up(self) -> str:
        return "W_in"

    def on_letters(self, letters: Ints, alphabet: tuple[str, ...]) -> Self:
        return replace(self, alphabet=alphabet, w_in=columns_of(self.w_in, letters))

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
