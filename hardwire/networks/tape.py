"""CTM, the connectionist Turing machine: a first-order network with a tape."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hardwire.networks.devices import Columns, DeviceNet
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Array, boundaries


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TapeNet(DeviceNet):
    """``h = σ(W_rec @ h + W_read @ r + bias)``, where r joins each device's one-hot symbol."""

    memory = "ctm"
    ticks = 2
    signed = False

    w_rec: Matrix
    w_read: Matrix

    def __post_init__(self) -> None:
        super().__post_init__()
        self.w_rec.validate("W_rec", (self.units, self.units), self.dtype)
        self.w_read.validate("W_read", (self.units, sum(self.wiring.sizes)), self.dtype)

    @classmethod
    def _stored_matrices(cls, arrays: Mapping[str, Array], dtype: str) -> dict[str, Any]:
        return {
            "w_rec": Matrix.from_dense(arrays["W_rec"], dtype),
            "w_read": Matrix.from_dense(arrays["W_read"], dtype),
        }

    @cached_property
    def reads(self) -> list[Array]:
        """For each device, what each symbol adds to the units: (symbols, units)."""
        rows = np.ascontiguousarray(self.w_read.dense("W_read").T)
        return np.split(rows, boundaries(np.array(self.wiring.sizes))[1:-1])

    def affine(self, shown: tuple[int, ...]) -> tuple[Matrix, list[Array]]:
        return self.w_rec, [
            *(rows[s] for rows, s in zip(self.reads, shown, strict=True)),
            self.bias,
        ]

    def affine_many(self, numbers: range) -> tuple[Matrix, list[Array]]:
        shown = np.unravel_index(np.asarray(numbers), self.wiring.sizes)
        reads = [rows[symbols] for rows, symbols in zip(self.reads, shown, strict=True)]
        return self.w_rec, [*reads, self.bias[None]]

    def columns(self) -> Columns:
        w = self.w_rec.sparse().tocoo()
        transposed = Matrix.from_entries(w.shape, w.col, w.row, w.data, self.dtype)
        return Columns(transposed, self.units, (0,) * len(self.reads), np.concatenate(self.reads))

    def arrays(self) -> dict[str, Array | Matrix]:
        return {"W_rec": self.w_rec, "W_read": self.w_read, "bias": self.bias, "h0": self.h0}
