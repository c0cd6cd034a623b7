"""What the linear recurrences share, and the one that has a whole matrix for each symbol."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from hardwire.networks.base import Axes, FiniteNet, Given, affine
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, V, Weight
from hardwire.support.arrays import Array
from hardwire.support.errors import HardwireError

NO_ACTIVATION = "linear"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LinearRecurrence(FiniteNet):
    """Units with no activation. A hidden layer of the output function is made of ReLUs."""

    activation_names = (NO_ACTIVATION,)
    has_parallel_forms = True

    activation: str = NO_ACTIVATION

    def scores(self, ops: Ops[V, L], h: V) -> V:
        if self.hidden is not None:
            h = ops.activate("relu", affine(ops, "hidden", h))
        return affine(ops, "out", h)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **names: Any) -> Self:
        return super().from_arrays(arrays, **names | {"activation": NO_ACTIVATION})


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LinearNet(LinearRecurrence):
    """``h = A[:, :, a] @ h`` on letter a.

    ``a`` stacks the slices: its row ``letter * units + target`` is ``A[target, :, letter]``.
    """

    memory = "linear"
    by_symbol = ("A",)

    a: Matrix

    def __post_init__(self) -> None:
        super().__post_init__()
        self.a.validate("A", (len(self.alphabet) * self.units, self.units), self.dtype)

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        return ops.recur_by_matrix(Weight("A"), h, letters)

    def arrays(self) -> dict[str, Array | Matrix]:
        return {"A": self.a, **super().arrays()}

    def axes(self) -> Axes:
        return Axes({"A": ("units", "units")}, {})

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        shape: tuple[int, ...] = getattr(given.arrays.get("A"), "shape", ())
        if len(shape) == 3 and shape[0] != shape[1]:
            raise HardwireError(f"A has shape {tuple(shape)}, but must be (units, units, symbols).")
        return {"a": given.matrices("A")}
