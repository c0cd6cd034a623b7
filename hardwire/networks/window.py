"""WIT and CIIR, the memories that are shift registers. All their weights are in the output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from hardwire.networks.base import FiniteNet, Given
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, Product, V, Weight
from hardwire.support.arrays import Array, Ints
from hardwire.support.errors import HardwireError, require_whole


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class WindowNet(FiniteNet):
    """``h = W_in @ x + W_shift @ h + W_back @ y``, where y is the last output, one-hot.

    h is the last ``input_window`` symbols and then the ``output_window`` earlier outputs, each
    one-hot and the newest first. A place that is still blank is all zeros. The three matrices only
    copy, so the two lengths fix them, and a step is exact.
    """

    feedback: ClassVar[bool]  # Whether it may have a window on its output.

    input_window: int
    output_window: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        inputs = require_whole("input_window", self.input_window)
        outputs = require_whole("output_window", self.output_window)
        symbols, labels = len(self.alphabet), len(self.output_labels)
        if inputs > max(self.units, 1) or self.units != inputs * symbols + outputs * labels:
            raise HardwireError(
                f"{self.units} units are not a window of {inputs} inputs, each with {symbols} "
                f"symbols, and {outputs} outputs, each with {labels} labels."
            )
        if outputs and not self.feedback:
            raise HardwireError("a wit network has no window on its output. Use memory='ciir'.")
        if self.h0.any():
            raise HardwireError("h0 must be all zeros, because a window starts blank.")

    @property
    def input_units(self) -> int:
        return self.input_window * len(self.alphabet)

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        terms = [Product[V, L](Weight("W_shift"), h)]
        if self.feedback:
            terms.append(Product(Weight("W_back"), ops.winner(self.scores(ops, h))))
        return ops.sum(ops.column(Weight("W_in"), letters), *terms)

    def _copies(self) -> dict[str, Matrix]:
        symbols, labels, split = len(self.alphabet), len(self.output_labels), self.input_units

        def ones(width: int, rows: Ints, columns: Ints) -> Matrix:
            return Matrix.from_entries((self.units, width), rows, columns, 1, self.dtype)

        newest = np.arange(symbols if self.input_window else 0)
        older = np.r_[symbols:split, split + labels : self.units]
        copies = {
            "W_in": ones(symbols, newest, newest),
            "W_shift": ones(self.units, older, older - np.where(older < split, symbols, labels)),
        }
        if self.feedback:
            said = np.arange(labels if self.output_window else 0)
            copies["W_back"] = ones(labels, split + said, said)
        return copies

    def arrays(self) -> dict[str, Array | Matrix]:
        return {**self._copies(), **super().arrays()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **names: Any) -> Self:
        net, given = super().from_arrays(arrays, **names), Given(arrays, names["dtype"])
        for name, copy in net._copies().items():
            theirs = given.matrix(name) if name in arrays else copy
            if theirs.shape != copy.shape or (theirs.sparse() != copy.sparse()).nnz:
                raise HardwireError(
                    f"{name} is not that of a window of {net.input_window} inputs and "
                    f"{net.output_window} outputs. A window only copies; for other weights, use "
                    "memory='slfocc'."
                )
        return net

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        units, symbols = len(given.array("h0", 1)), given.matrix("W_in").shape[1]
        split, labels = units, 1
        if cls.feedback:
            back = given.matrix("W_back")
            split, labels = int(back.rows.min(initial=units)), back.shape[1]
        return {
            "input_window": split // max(symbols, 1),
            "output_window": (units - split) // max(labels, 1),
        }


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class InputWindowNet(WindowNet):
    """WIT, the window in time: the last few symbols."""

    memory = "wit"
    feedback = False


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FeedbackWindowNet(WindowNet):
    """CIIR, the connectionist infinite impulse response filter: symbols and outputs."""

    memory = "ciir"
    feedback = True


def window_names(
    alphabet: Sequence[str], labels: Sequence[str | None], inputs: int, outputs: int
) -> tuple[str, ...]:
    """The names of a window's units."""
    said = ["none" if label is None else label for label in labels]
    return (
        *(f"input {age + 1} back is {a}" for age in range(inputs) for a in alphabet),
        *(f"output {age + 1} back is {y}" for age in range(outputs) for y in said),
    )
