"""A gate and several steps of the delta rule for each symbol, as in DeltaProduct."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hardwire.networks.base import Axes, Given
from hardwire.networks.floats import require_weights, rounded
from hardwire.networks.linear import LinearRecurrence
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, Product, V, Weight
from hardwire.support.arrays import Array, frozen


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DeltaNet(LinearRecurrence):
    """``h = gate * h``, and then ``h = h + 2 * (v - k @ h) * k`` for each key k and value v.

    Each array has a column for each symbol. A column of ``keys`` holds its keys end to end. A key
    of length 1 makes a reflection, and a key of zeros does nothing.
    """

    memory = "delta"

    gate: Array
    keys: Array
    values: Array

    def __post_init__(self) -> None:
        super().__post_init__()
        steps, symbols = len(np.atleast_1d(self.values)), len(self.alphabet)
        require_weights("gate", frozen(self.gate), (1, symbols), self.dtype)
        require_weights("V", frozen(self.values), (steps, symbols), self.dtype)
        require_weights("K", frozen(self.keys), (steps * self.units, symbols), self.dtype)

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        h = ops.multiply(ops.column(Weight("gate"), letters), h)
        for step in range(len(self.values)):
            rows = range(step * self.units, (step + 1) * self.units)
            key = ops.column(Weight("K", rows), letters)
            value = ops.column(Weight("V", range(step, step + 1)), letters)
            recalled = ops.sum(Product(Weight("ones"), ops.multiply(key, h)))
            error = ops.add(value, ops.multiply(ops.number(-1), recalled))
            h = ops.add(h, ops.multiply(ops.multiply(ops.number(2), error), key))
        return h

    def arrays(self) -> dict[str, Array | Matrix]:
        return {"gate": self.gate, "K": self.keys, "V": self.values, **super().arrays()}

    def parameters(self) -> dict[str, Array | Matrix]:
        return self.arrays() | {"ones": rounded(np.ones((1, self.units)), self.dtype)}

    def axes(self) -> Axes:
        steps = [f"step {step}" for step in range(len(self.values))]
        entries = [f"{step}, {unit}" for step in steps for unit in self.unit_names]
        return Axes(
            {"gate": ("gate", "symbols"), "K": ("keys", "symbols"), "V": ("steps", "symbols")},
            {"gate": ["gate"], "keys": entries, "steps": steps},
        )

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        return {
            "gate": given.array("gate", 2),
            "keys": given.array("K", 2),
            "values": given.array("V", 2),
        }
