"""The models that torch ships: perhaps an embedding, then recurrent cells in turn, then a head.

The arrays have torch's names and layouts. Each kind of cell states its equation in its own module.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, ClassVar, Generic, Protocol, Self

from hardwire.networks.base import Axes, FiniteNet, Given
from hardwire.networks.floats import require_weights
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, Places, Product, V, Weight, as_places
from hardwire.support.arrays import Array, frozen
from hardwire.support.errors import HardwireError, require_choice


@dataclass(slots=True)
class Gates(Generic[V, L]):
    """The terms that feed one cell's gates, which are numbered in torch's order.

    The cell's input is ``x``, or else the one-hot ``letters``.
    """

    ops: Ops[V, L]
    layer: int
    size: int
    x: V | None
    letters: L

    def from_input(self, gates: range) -> list[Product[V, L] | V]:
        weights, bias = self._weights("weight_ih", gates), self._weights("bias_ih", gates)
        if self.x is None:
            return [self.ops.column(weights, self.letters), self.ops.vector(bias)]
        return [Product(weights, self.x), self.ops.vector(bias)]

    def from_state(self, gates: range, h: V) -> list[Product[V, L] | V]:
        weights, bias = self._weights("weight_hh", gates), self._weights("bias_hh", gates)
        return [Product(weights, h), self.ops.vector(bias)]

    def total(self, gates: range, h: V) -> V:
        """The sums of gates that the input and the state feed alike."""
        return self.ops.sum(*self.from_input(gates), *self.from_state(gates, h))

    def _weights(self, name: str, gates: range) -> Weight:
        rows = range(gates.start * self.size, gates.stop * self.size)
        return Weight(f"{name}_l{self.layer}", rows)


class Update(Protocol):
    def __call__(self, ops: Ops[V, L], gates: Gates[V, L], state: Sequence[V]) -> Sequence[V]: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class CellType:
    """One of torch's recurrent layers.

    Attributes:
        module: Its class in ``torch.nn``, and ``options`` that class's further keywords.
        gates: The names of the blocks of rows in its weights.
        states: The names of the vectors that it carries. The first is its output.
        update: Its equation, from those vectors to their new values.
    """

    module: str
    options: tuple[tuple[str, str], ...] = ()
    gates: tuple[str, ...]
    states: tuple[str, ...] = ("h",)
    update: Update


@dataclass(frozen=True, kw_only=True, eq=False)
class Cell:
    """The weights of one layer. ``kind`` is a key of its network's ``cell_types``."""

    kind: str
    weight_ih: Array
    weight_hh: Matrix
    bias_ih: Array
    bias_hh: Array

    @property
    def size(self) -> int:
        return self.weight_hh.width

    def arrays(self, layer: int) -> dict[str, Array | Matrix]:
        names = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        return {f"{name}_l{layer}": getattr(self, name) for name in names}

    def validate(self, layer: int, gates: int, inputs: int, dtype: str) -> None:
        rows = gates * self.size
        require_weights(f"weight_ih_l{layer}", frozen(self.weight_ih), (rows, inputs), dtype)
        self.weight_hh.validate(f"weight_hh_l{layer}", (rows, self.size), dtype)
        require_weights(f"bias_ih_l{layer}", frozen(self.bias_ih), (rows,), dtype)
        require_weights(f"bias_hh_l{layer}", frozen(self.bias_hh), (rows,), dtype)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class StockNet(FiniteNet):
    """The units are each cell's vectors, end to end. The head reads the last cell's output.

    Attributes:
        embedding: (width, symbols). Without it the input is one-hot.
        assumed: What was taken for granted about the model that these weights were read from.
    """

    cell_types: ClassVar[Mapping[str, CellType]]

    cells: tuple[Cell, ...]
    embedding: Array | None = None
    assumed: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.cells:
            raise HardwireError("there is no recurrent layer.")
        inputs = len(self.alphabet)
        if self.embedding is not None:
            shape = len(self.embedding), inputs
            require_weights("embedding", frozen(self.embedding), shape, self.dtype)
            inputs = len(self.embedding)
        for layer, cell in enumerate(self.cells):
            require_choice("the kind of a cell", cell.kind, tuple(self.cell_types))
            cell.validate(layer, len(self.cell_types[cell.kind].gates), inputs, self.dtype)
            inputs = cell.size
        carried = self.slices[-1][-1].stop
        if carried != self.units:
            raise HardwireError(f"h0 has {self.units:,} units, but the layers carry {carried:,}.")
        super().__post_init__()

    @cached_property
    def slices(self) -> tuple[tuple[range, ...], ...]:
        """For each cell, where each of its vectors lies among the units."""
        slices, begin = [], 0
        for cell in self.cells:
            own = []
            for _ in self.cell_types[cell.kind].states:
                own.append(range(begin, begin + cell.size))
                begin += cell.size
            slices.append(tuple(own))
        return tuple(slices)

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        x = None if self.embedding is None else ops.column(Weight("embedding"), letters)
        parts: list[V] = []
        for layer, cell in enumerate(self.cells):
            old = [ops.take(h, places) for places in self.slices[layer]]
            gates = Gates(ops, layer, cell.size, x, letters)
            new = self.cell_types[cell.kind].update(ops, gates, old)
            parts += new
            x = new[0]
        return ops.join(*parts)

    @property
    def visible(self) -> range:
        return self.slices[-1][0]

    @property
    def switches(self) -> Places:
        return as_places([unit for own in self.slices for unit in own[0]])

    @property
    def caveats(self) -> tuple[str, ...]:
        return self.assumed

    def arrays(self) -> dict[str, Array | Matrix]:
        arrays: dict[str, Array | Matrix] = {}
        if self.embedding is not None:
            arrays["embedding"] = self.embedding
        for layer, cell in enumerate(self.cells):
            arrays |= cell.arrays(layer)
        return arrays | super().arrays()

    def axes(self) -> Axes:
        axes, inputs = super().axes(), "symbols"
        if self.embedding is not None:
            inputs = "embedded"
            axes.names[inputs] = [f"x{k}" for k in range(len(self.embedding))]
            axes.of_array["embedding"] = (inputs, "symbols")
        for layer, cell in enumerate(self.cells):
            gates, outputs = f"gates {layer}", f"outputs {layer}"
            names = [self.unit_names[unit] for unit in self.slices[layer][0]]
            axes.names[outputs] = names
            axes.names[gates] = [
                f"{gate} {name}" for gate in self.cell_types[cell.kind].gates for name in names
            ]
            for name, columns in zip(cell.arrays(layer), (inputs, outputs, "", ""), strict=True):
                axes.of_array[name] = (gates, columns)
            inputs = outputs
        axes.of_array["W_out" if self.hidden is None else "W_hidden"] = (
            "labels" if self.hidden is None else "hidden",
            inputs,
        )
        return axes

    def stock_obstacles(self) -> list[str]:
        obstacles = self._start_and_head_obstacles()
        if self.embedding is not None:
            obstacles.append("an embedding")
        if len({(cell.kind, cell.size) for cell in self.cells}) > 1:
            obstacles.append("layers of different kinds or sizes")
        return obstacles

    def as_stock(self) -> Self:
        return self

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        cells = []
        for layer in count():
            if layer and f"weight_hh_l{layer}" not in given.arrays:
                break
            weight_hh = given.matrix(f"weight_hh_l{layer}")
            cells.append(
                Cell(
                    kind=cls._kind_of(weight_hh, given.activation),
                    weight_ih=given.array(f"weight_ih_l{layer}", 2),
                    weight_hh=weight_hh,
                    bias_ih=given.array(f"bias_ih_l{layer}", 1),
                    bias_hh=given.array(f"bias_hh_l{layer}", 1),
                )
            )
        embedding = given.array("embedding", 2) if "embedding" in given.arrays else None
        return {"cells": tuple(cells), "embedding": embedding}

    @classmethod
    def _kind_of(cls, weight_hh: Matrix, activation: str) -> str:
        """The kind of cell whose weights have this shape. Plain cells go by their activation."""
        rows, size = weight_hh.shape
        fitting = [name for name, kind in cls.cell_types.items() if len(kind.gates) * size == rows]
        if len(fitting) > 1:
            require_choice("activation", activation, fitting)
            return activation
        # Where none fits, validation names the shape that the first kind needs.
        return fitting[0] if fitting else next(iter(cls.cell_types))
