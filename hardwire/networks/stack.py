"""CPA, the connectionist pushdown automaton: a third-order network with a stack."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from hardwire.networks.activations import sigmoid
from hardwire.networks.base import Axes, Given, Stacked
from hardwire.networks.devices import Columns, DeviceNet
from hardwire.networks.floats import require_weights
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Array
from hardwire.support.errors import HardwireError, require_choice

LENGTH_BITS = 52  # The continuous stack holds lengths exactly, as multiples of 2^-52.


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class StackNet(DeviceNet):
    """``h[l] = σ(Σ W[l, j, i, k] h[j] x[i] r[k] + bias[l])``. Only state units j feed back.

    x is the input symbol, one-hot. r is the top of the stack: one-hot if ``stack`` is
    ``discrete``, and the mix of symbols in the top unit of depth if it is ``continuous``.

    Row ``(i * tops + k) * states + j`` of ``w`` is ``W[:, j, i, k]``, so that the number of rows
    is that of the controller's table.
    """

    memory = "cpa"
    ticks = 1
    signed = True

    w: Matrix
    stack: str = "discrete"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("stack", self.stack, ("discrete", "continuous"))
        if self.wiring.kind == "turing" or (self.w.fill and self.w.filled != self.units):
            raise HardwireError("a stack network needs a stack, and one fill for all its units.")
        self.w.validate("W", (prod(self.wiring.sizes) * self.states, self.units), self.dtype)

    @property
    def has_continuous_stack(self) -> bool:
        return self.stack == "continuous"

    @cached_property
    def states(self) -> int:
        return len(self.wiring.names)

    def axes(self) -> Axes:
        axes = super().axes()
        axes.names["states"] = self.unit_names[: self.states]
        axes.of_array["W"] = ("units", "states")
        return axes

    def stacked(self, name: str) -> Stacked | None:
        devices = self.wiring.devices
        shown = [[device.label(s) for s in range(len(device.symbols))] for device in devices]
        return Stacked(shown, is_transposed=True) if name == "W" else None

    @cached_property
    def _blocks(self) -> dict[tuple[int, int], Matrix]:
        return {}

    def _block(self, first: int, count: int) -> Matrix:
        """``count`` pairs (i, k) side by side, with targets as rows."""
        if (first, count) not in self._blocks:
            width = count * self.states
            part = self.w.row_range(first * self.states, first * self.states + width)
            entries = part.columns, part.rows, part.values
            block = Matrix.from_entries((self.units, width), *entries, self.dtype)
            self._blocks[first, count] = replace(block, fill=self.w.fill, filled=width)
        return self._blocks[first, count]

    def affine(self, shown: tuple[int, ...]) -> tuple[Matrix, list[Array]]:
        letter, top = shown
        return self._block(letter * len(self.wiring.devices[1].symbols) + top, 1), [self.bias]

    def affine_many(self, numbers: range) -> tuple[Matrix, list[Array]]:
        part = self.w.row_range(numbers.start * self.states, numbers.stop * self.states)
        pair, source = np.divmod(part.rows, self.states)
        shape, targets = (len(numbers) * self.units, self.states), pair * self.units + part.columns
        blocks = Matrix.from_entries(shape, targets, source, part.values, self.dtype)
        return replace(blocks, fill=self.w.fill, filled=self.states), [self.bias[None]]

    def columns(self) -> Columns:
        no_reads = np.zeros((0, self.units), dtype=self.bias.dtype)
        return Columns(self.w, self.states, (self.wiring.sizes[1], 1), no_reads)

    def blended_tick(self, h: Array, letter: int, read: Array) -> Array:
        """A tick on a continuous stack, whose top unit of depth is the mix ``read``."""
        products = np.outer(read.astype(h.dtype), h[: self.states]).reshape(1, -1)
        return sigmoid(self._block(letter * len(read), len(read)).apply(products)[0] + self.bias)

    def arrays(self) -> dict[str, Array | Matrix]:
        return {"W": self.w, "bias": self.bias, "h0": self.h0}

    def weights(self, sparse: bool = False) -> dict[str, Any]:
        """``W[target, source, letter, top]``. scipy gets nested lists, ``W[letter][top]``."""
        weights, (letters, tops) = super().weights(sparse), self.wiring.sizes
        if sparse:
            size = self.states
            parts = [weights["W"][at : at + size].T for at in range(0, self.w.shape[0], size)]
            return weights | {"W": [parts[i * tops : (i + 1) * tops] for i in range(letters)]}
        tensor = weights["W"].reshape(letters, tops, self.states, self.units)
        return weights | {"W": tensor.transpose(3, 2, 0, 1).copy()}

    def _matrices(self, given: Given) -> dict[str, Any]:
        tensor, shape = given.array("W", 4), (self.units, self.states, *self.wiring.sizes)
        require_weights("W", tensor, shape, self.dtype)
        return self._stored_matrices({"W": tensor}, self.dtype)

    @classmethod
    def _stored_matrices(cls, arrays: Mapping[str, Array], dtype: str) -> dict[str, Any]:
        tensor = arrays["W"]
        return {
            "w": Matrix.from_dense(tensor.transpose(2, 3, 1, 0).reshape(-1, len(tensor)), dtype)
        }
