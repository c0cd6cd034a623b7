"""Stacks of diagonal linear recurrences, whose factors lie in [0, 1] or in [-1, 1]."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hardwire.networks.base import Axes, Given
from hardwire.networks.floats import require_weights
from hardwire.networks.linear import LinearRecurrence
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, Product, V, Weight
from hardwire.support.arrays import Array, frozen
from hardwire.support.errors import HardwireError


@dataclass(frozen=True, kw_only=True, eq=False)
class DiagonalLayer:
    """Gates that read the letter and the layers below, and what each does to this layer's units."""

    w_in: Matrix
    w_below: Matrix | None
    c: Array
    a: Matrix
    b: Matrix

    @property
    def units(self) -> int:
        return self.a.shape[0]

    def validate(self, number: int, symbols: int, below: int, dtype: str) -> None:
        gates = self.w_in.shape[0]
        if not gates or not self.units:
            raise HardwireError(f"layer {number} is empty. A layer needs a gate and a unit.")
        self.w_in.validate(f"W_in{number}", (gates, symbols), dtype)
        if (self.w_below is None) != (number == 0):
            raise HardwireError("each layer needs a W_below, except the first.")
        if self.w_below is not None:
            self.w_below.validate(f"W_below{number}", (gates, below), dtype)
        require_weights(f"c{number}", frozen(self.c), (gates,), dtype)
        self.a.validate(f"A{number}", (self.units, gates), dtype)
        self.b.validate(f"B{number}", (self.units, gates), dtype)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DiagonalNet(LinearRecurrence):
    """Each layer sets ``h = relu(1 - relu(A @ g)) * h + B @ g``.

    Its gates are ``g = relu(W_in[:, letter] + W_below @ below + c)``, where ``below`` is the units
    of the layers below it before this step.
    """

    memory = "diagonal"

    layers: tuple[DiagonalLayer, ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        below = 0
        for number, layer in enumerate(self.layers):
            layer.validate(number, len(self.alphabet), below, self.dtype)
            below += layer.units
        if below != self.units or not self.layers:
            raise HardwireError(
                f"the layers have {below:,} units, and h0 has {self.units:,}. Give each unit "
                "one row in the A of one layer."
            )

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        updated, below = [], 0
        for number, layer in enumerate(self.layers):
            terms: list[Product[V, L] | V] = [
                ops.column(Weight(f"W_in{number}"), letters),
                ops.vector(Weight(f"c{number}")),
            ]
            if below:
                terms.append(Product(Weight(f"W_below{number}"), ops.take(h, range(below))))
            gates = ops.activate("relu", ops.sum(*terms))
            a = self.factor(ops, ops.sum(Product(Weight(f"A{number}"), gates)))
            b = ops.sum(Product(Weight(f"B{number}"), gates))
            updated.append(ops.recur(a, ops.take(h, range(below, below + layer.units)), b))
            below += layer.units
        return ops.join(*updated)

    def factor(self, ops: Ops[V, L], forgetting: V) -> V:
        """``relu(1 - relu(forgetting))``, which stays in [0, 1] however it is rounded."""
        lost = ops.multiply(ops.number(-1), ops.activate("relu", forgetting))
        return ops.activate("relu", ops.add(ops.number(1), lost))

    def arrays(self) -> dict[str, Array | Matrix]:
        arrays: dict[str, Array | Matrix] = {}
        for number, layer in enumerate(self.layers):
            parts = {"W_in": layer.w_in, "W_below": layer.w_below, "c": layer.c}
            parts |= {"A": layer.a, "B": layer.b}
            arrays |= {f"{name}{number}": part for name, part in parts.items() if part is not None}
        return arrays | super().arrays()

    def axes(self) -> Axes:
        of_array: dict[str, tuple[str, str]] = {}
        names: dict[str, Sequence[str]] = {}
        below = 0
        for number, layer in enumerate(self.layers):
            gates, own, lower = (f"{name} layer {number}" for name in ("gates of", "in", "below"))
            names[gates] = [f"gate {gate}" for gate in range(len(layer.c))]
            names[own] = self.unit_names[below : below + layer.units]
            names[lower] = self.unit_names[:below]
            of_array |= {f"W_in{number}": (gates, "symbols"), f"W_below{number}": (gates, lower)}
            of_array |= {f"c{number}": (gates, "")}
            of_array |= {f"A{number}": (own, gates), f"B{number}": (own, gates)}
            below += layer.units
        return Axes(of_array, names)

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        layers: list[DiagonalLayer] = []
        while not layers or f"A{len(layers)}" in given.arrays:
            number = len(layers)
            layers.append(
                DiagonalLayer(
                    w_in=given.matrix(f"W_in{number}"),
                    w_below=given.matrix(f"W_below{number}") if number else None,
                    c=given.array(f"c{number}", 1),
                    a=given.matrix(f"A{number}"),
                    b=given.matrix(f"B{number}"),
                )
            )
        return {"layers": tuple(layers)}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SignedDiagonalNet(DiagonalNet):
    """The same, with the factor stretched to [-1, 1]."""

    memory = "signed-diagonal"

    def factor(self, ops: Ops[V, L], forgetting: V) -> V:
        return ops.add(ops.multiply(ops.number(2), super().factor(ops, forgetting)), ops.number(-1))
