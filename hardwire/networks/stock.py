"""The models that torch ships: perhaps an embedding, then recurrent cells in turn, then a head.

The arrays have torch's names and layouts. Each kind of cell states its equation in its own module.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, ClassVar, Generic, Protocol, Self

import numpy as np

from hardwire.networks.base import Axes, Given, Layer, affine
from hardwire.networks.floats import require_weights, rounded
from hardwire.networks.head import Head
from hardwire.networks.lookup import LookupNet, columns_of
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, Places, Product, V, Weight, as_places
from hardwire.support.arrays import Array, Ints, frozen
from hardwire.support.errors import HardwireError, listing, require_choice


@dataclass(slots=True)
class Gates(Generic[V, L]):
    """The terms that feed one cell's gates, which are numbered in torch's order.

    ``read`` gives the product of some weights with the cell's input.
    """

    ops: Ops[V, L]
    layer: int
    size: int
    read: Callable[[Weight], Product[V, L] | V]

    def from_input(self, gates: range) -> list[Product[V, L] | V]:
        weights, bias = self._weights("weight_ih", gates), self._weights("bias_ih", gates)
        return [self.read(weights), self.ops.vector(bias)]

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

    @classmethod
    def of(cls, kind: str, given: Given, layer: int) -> Self:
        return cls(
            kind=kind,
            weight_hh=given.matrix(f"weight_hh_l{layer}"),
            weight_ih=given.array(f"weight_ih_l{layer}", 2),
            bias_ih=given.array(f"bias_ih_l{layer}", 1),
            bias_hh=given.array(f"bias_hh_l{layer}", 1),
        )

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


@dataclass(frozen=True, kw_only=True, eq=False)
class Token:
    """An input row that is no symbol of a word.

    Attributes:
        roles: Some of ``bos``, ``eos`` and ``pad``. The first names its array.
        vector: Its row of the embedding, or without one its column of the first ``weight_ih``.
    """

    name: str
    roles: tuple[str, ...]
    vector: Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Tie:
    """Weights that a model holds once, under two of its ``keys``.

    Attributes:
        entries: (2, weights). Their places in each of the two arrays, when it is flattened.
    """

    keys: tuple[str, str]
    entries: Ints

    def among(self, arrays: Mapping[str, Array]) -> Array:
        """What ``arrays`` have at those places, (2, weights)."""
        pairs = zip(self.keys, self.entries, strict=True)
        return np.stack([arrays[key].ravel()[entries] for key, entries in pairs])


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where the arrays lie in the model that they were read from. No proof relies on it.

    Attributes:
        rows: The model's input rows: the symbols and the tokens, in its order.
        keys: The name of each array that the model has, with its key there.
        others: Its buffers of whole numbers, by key.
    """

    rows: tuple[str, ...]
    keys: tuple[tuple[str, str], ...]
    tied: tuple[Tie, ...] = ()
    others: tuple[tuple[str, Array], ...] = ()


def _times(x: V) -> Callable[[Weight], Product[V, Any]]:
    return lambda weights: Product(weights, x)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class StockNet(LookupNet):
    """The units are each cell's vectors, end to end. The head reads the last cell's output.

    A word is read between the tokens ``bos`` and ``eos``, where there are any. If ``out`` has one
    row for two labels, it scores the second, and the first has the logit 0.

    Attributes:
        embedding: (width, symbols). Without it the input is one-hot.
        assumed: What was taken for granted about the model that these weights were read from.
    """

    cell_types: ClassVar[Mapping[str, CellType]]

    cells: tuple[Cell, ...]
    embedding: Array | None = None
    tokens: tuple[Token, ...] = ()
    head: Head | None = None
    assumed: tuple[str, ...] = ()
    origin: Origin | None = None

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
        width = len(self.cells[0].weight_ih if self.embedding is None else self.embedding)
        roles = [role for token in self.tokens for role in token.roles]
        if len({"bos", "eos", "pad"}.intersection(roles)) != len(roles):
            raise HardwireError(f"the tokens' roles cannot be {listing(roles)}.")
        for token in self.tokens:
            require_weights(token.roles[0], frozen(token.vector), (width,), self.dtype)
        super().__post_init__()

    def _validate_head(self, width: int) -> None:
        if self.head is None and not self.has_one_logit:
            super()._validate_head(width)
            return
        if self.hidden is not None:
            raise HardwireError(f"W_out has shape {self.out.weights.shape}, which does not fit.")
        if self.has_one_logit and self.ends_in_softmax:
            raise HardwireError("the softmax of one logit is always the same.")
        if self.head is not None:
            width = self.head.validate(width, self.dtype)
        rows = 1 if self.has_one_logit else len(self.output_labels)
        self.out.validate("out", (rows, width), self.dtype)

    @property
    def counted_units(self) -> int:
        return sum(cell.size for cell in self.cells)

    @property
    def has_one_logit(self) -> bool:
        return self.out.weights.shape[0] == 1 and len(self.output_labels) == 2

    @property
    def ends_in_softmax(self) -> bool:
        return self.head is not None and self.head.ends_in_softmax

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

    def start(self, ops: Ops[V, L]) -> V:
        return self._after_token(ops, super().start(ops), "bos")

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        if self.embedding is None:
            return self._advance(ops, h, lambda weights: ops.column(weights, letters))
        return self._advance(ops, h, _times(ops.column(Weight("embedding"), letters)))

    def scores(self, ops: Ops[V, L], h: V) -> V:
        if self.head is None:
            return self._logits(ops, h)
        return self.head.finish(ops, self._logits(ops, h))

    def logits(self, ops: Ops[V, L], h: V) -> V:
        if self.head is None or not self.head.after:
            return self.scores(ops, h)
        return self._logits(ops, h)

    def _logits(self, ops: Ops[V, L], h: V) -> V:
        h = self._after_token(ops, h, "eos")
        if self.head is None:
            logits = super().scores(ops, h)
        else:
            logits = affine(ops, "out", self.head.features(ops, ops.take(h, self.visible)))
        return ops.join(ops.number(0), logits) if self.has_one_logit else logits

    def _after_token(self, ops: Ops[V, L], h: V, role: str) -> V:
        """The units after the token that has ``role``, if there is one."""
        name = next((token.roles[0] for token in self.tokens if role in token.roles), None)
        if name is None:
            return h
        if self.embedding is None:
            return self._advance(ops, h, lambda weights: ops.vector(Weight(name, weights.rows)))
        return self._advance(ops, h, _times(ops.vector(Weight(name))))

    def _advance(self, ops: Ops[V, L], h: V, read: Callable[[Weight], Product[V, L] | V]) -> V:
        parts: list[V] = []
        for layer, cell in enumerate(self.cells):
            old = [ops.take(h, places) for places in self.slices[layer]]
            gates = Gates(ops, layer, cell.size, read)
            new = self.cell_types[cell.kind].update(ops, gates, old)
            parts += new
            read = _times(new[0])
        return ops.join(*parts)

    @property
    def looked_up(self) -> str:
        return "weight_ih_l0" if self.embedding is None else "embedding"

    def on_letters(self, letters: Ints, alphabet: tuple[str, ...]) -> Self:
        if self.embedding is not None:
            return replace(self, alphabet=alphabet, embedding=columns_of(self.embedding, letters))
        first, *others = self.cells
        first = replace(first, weight_ih=columns_of(first.weight_ih, letters))
        return replace(self, alphabet=alphabet, cells=(first, *others))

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
        arrays |= {token.roles[0]: token.vector for token in self.tokens}
        for layer, cell in enumerate(self.cells):
            arrays |= cell.arrays(layer)
        for name, linear in (self.head or Head()).named_layers():
            arrays |= {f"W_{name}": linear.weights, f"b_{name}": linear.bias}
        return arrays | super().arrays()

    @property
    def absent(self) -> tuple[str, ...]:
        """The arrays that the model has no key for: ``h0``, and any bias that it does without."""
        if self.origin is None:
            return ("h0",)
        present = [*dict(self.origin.keys), *(token.roles[0] for token in self.tokens)]
        return tuple(name for name in self.arrays() if name not in present)

    def with_arrays(self, arrays: Mapping[str, Any], dtype: str) -> Self:
        if self.origin is None:
            return super().with_arrays(arrays, dtype)
        if set(arrays) != set(self.arrays()):
            raise HardwireError(f"this network's arrays are {listing(list(self.arrays()), 40)}.")
        given, head = Given(arrays, dtype), self.head
        if head is not None:
            head = replace(head, layers=tuple(given.layer(name) for name, _ in head.named_layers()))
        return replace(
            self,
            dtype=dtype,
            h0=given.array("h0", 1),
            embedding=None if self.embedding is None else given.array("embedding", 2),
            tokens=tuple(replace(t, vector=given.array(t.roles[0], 1)) for t in self.tokens),
            cells=tuple(Cell.of(cell.kind, given, k) for k, cell in enumerate(self.cells)),
            head=head,
            out=given.layer("out"),
        )

    def axes(self) -> Axes:
        owners: dict[str, Sequence[int]] = {}
        axes, inputs = super().axes()._replace(owners=owners), "symbols"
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
            owners[outputs] = self.slices[layer][0]
            owners[gates] = list(owners[outputs]) * len(self.cell_types[cell.kind].gates)
            for name, columns in zip(cell.arrays(layer), (inputs, outputs, "", ""), strict=True):
                axes.of_array[name] = (gates, columns)
            inputs = outputs
        for token in self.tokens:
            axes.of_array[token.roles[0]] = "gates 0" if self.embedding is None else "embedded", ""
        for name, linear in (self.head or Head()).named_layers():
            axes.names[name] = [f"y{k}" for k in range(len(linear.bias))]
            axes.of_array.update({f"W_{name}": (name, inputs), f"b_{name}": (name, "")})
            inputs = name
        if self.hidden is not None:
            axes.of_array["W_hidden"] = ("hidden", inputs)
        elif self.has_one_logit:
            axes.names["logit"] = [str(self.output_labels[1])]
            axes.of_array.update({"W_out": ("logit", inputs), "b_out": ("logit", "")})
        else:
            axes.of_array["W_out"] = ("labels", inputs)
        return axes

    def stock_obstacles(self) -> list[str]:
        obstacles = self._start_and_head_obstacles()
        if self.embedding is not None:
            obstacles.append("an embedding")
        if any(token.roles != ("pad",) for token in self.tokens):
            obstacles.append("a start or end token")
        if self.head is not None:
            obstacles.append("a head of several steps")
        if len({(cell.kind, cell.size) for cell in self.cells}) > 1:
            obstacles.append("layers of different kinds or sizes")
        return obstacles

    def description(self) -> dict[str, Any]:
        head = self.head or Head()
        return {
            "cells": [cell.kind for cell in self.cells],
            "tokens": {role: token.roles[0] for token in self.tokens for role in token.roles},
            "before_out": head.before,
            "after_out": head.after,
        }

    def without_embedding(self) -> Self:
        """The same function in real arithmetic, on one-hot input. It has no tokens."""
        if self.embedding is None:
            return self
        first, *others = self.cells
        table = first.weight_ih.astype(np.float64) @ self.embedding.astype(np.float64)
        cells = (replace(first, weight_ih=rounded(table, self.dtype)), *others)
        return replace(self, cells=cells, embedding=None, tokens=(), origin=None)

    def as_imported(self) -> Self | None:
        return None if self.origin is None else self

    def as_stock(self) -> Self:
        return self

    def with_every_logit(self) -> Self:
        """The same arithmetic, with a row of zeros in ``out`` for a logit that is left out."""
        if not self.has_one_logit:
            return self
        row, bias = self.out.weights.dense("W_out"), self.out.bias
        weights = Matrix.from_dense(np.vstack([np.zeros_like(row), row]), self.dtype)
        return replace(
            self, out=Layer(weights=weights, bias=np.hstack([np.zeros_like(bias), bias]))
        )

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        cells = []
        for layer in count():
            if layer and f"weight_hh_l{layer}" not in given.arrays:
                break
            cell = Cell.of("", given, layer)
            cells.append(replace(cell, kind=cls._kind_of(cell.weight_hh, given.activation)))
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
