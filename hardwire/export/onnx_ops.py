"""The equations as nodes of an ONNX graph.

Only plain operators are used. onnxruntime's fused GRU does not keep the activation contract, so a
certificate would not cover it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hardwire.export.onnx_graph import Graph
from hardwire.networks.ops import Level, Ops, Places, Product, Weight
from hardwire.networks.parameters import Parameters


class Value(NamedTuple):
    """A node's output: (batch, width), or else (1, width) for the whole batch."""

    name: str
    width: int
    is_batched: bool


_EMPTY = Value(
    "", 0, is_batched=False
)  # Runtimes mishandle an axis of length 0, so it has no node.


class OnnxOps(Ops[Value, str]):
    """``batch`` names a tensor that holds the size of the batch. Letters are int64, (batch,)."""

    def __init__(self, graph: Graph, parameters: Parameters, batch: str) -> None:
        self.graph, self.parameters, self.batch = graph, parameters, batch

    def number(self, value: float) -> Value:
        return Value(self.graph.weights([[value]], "number"), 1, is_batched=False)

    def vector(self, weights: Weight) -> Value:
        values = self.parameters.vector(weights)
        if not values.size:
            return _EMPTY
        return Value(self.graph.weights(values, weights.name), values.shape[1], is_batched=False)

    def column(self, weights: Weight, letters: str) -> Value:
        table = self.parameters.table(weights)
        name = self.graph.op("Gather", self.graph.weights(table, weights.name), letters)
        return Value(name, table.shape[1], is_batched=True)

    def sum(self, *terms: Product[Value, str] | Value) -> Value:
        values = [self._product(term) if isinstance(term, Product) else term for term in terms]
        total, *others = [value for value in values if value.width] or [_EMPTY]
        for value in others:
            total = self.add(total, value)
        return total

    def _product(self, product: Product[Value, str]) -> Value:
        graph, weights, x = self.graph, product.weights, product.x
        if product.letters is None:
            matrix = self.parameters.matrix(weights)
            if 0 in matrix.shape:
                return _EMPTY
            return Value(graph.product(matrix, x.name, weights.name), matrix.shape[0], x.is_batched)
        stacked, symbols = self.parameters.of_every_letter(weights), self.parameters.symbols
        height = stacked.shape[0] // symbols
        products = graph.product(stacked, self.for_batch(x).name, weights.name)
        every = graph.op("Reshape", products, graph.indices([-1, symbols, height]))
        chosen = graph.op("Unsqueeze", product.letters, graph.indices([1]))
        return Value(graph.op("GatherND", every, chosen, batch_dims=1), height, is_batched=True)

    def add(self, left: Value, right: Value) -> Value:
        return self._entrywise("Add", left, right)

    def multiply(self, left: Value, right: Value) -> Value:
        return self._entrywise("Mul", left, right)

    def blend(self, share: Value, old: Value, new: Value) -> Value:
        return self.add(self.multiply(share, self._entrywise("Sub", old, new)), new)

    def _entrywise(self, operator: str, left: Value, right: Value) -> Value:
        name = self.graph.op(operator, left.name, right.name)
        return Value(name, max(left.width, right.width), left.is_batched or right.is_batched)

    def activate(self, activation: str, x: Value) -> Value:
        return x._replace(name=self.graph.activate(activation, x.name)) if x.width else x

    def normalize(self, x: Value, epsilon: float) -> Value:
        return x._replace(name=self.graph.normalize(x.name, epsilon))

    def floored(self, x: Value, floors: Value) -> Value:
        highest = self.graph.op("ReduceMax", floors.name, axes=[1])
        return self._entrywise("Max", x, Value(highest, 1, floors.is_batched))

    def softmax(self, kind: str, scores: Value) -> Value:
        operator = "Softmax" if kind == "softmax" else "LogSoftmax"
        return scores._replace(name=self.graph.op(operator, scores.name, axis=1))

    def winner(self, scores: Value) -> Value:
        graph = self.graph
        best = graph.op("ArgMax", graph.narrowed(scores.name), axis=1, keepdims=1)
        is_best = graph.op("Equal", best, graph.indices([range(scores.width)]))
        return scores._replace(name=graph.op("Cast", is_best, to=graph.value_type))

    def take(self, x: Value, places: Places) -> Value:
        if not places:
            return _EMPTY
        if places == range(x.width):
            return x
        return Value(self.graph.columns(x.name, places), len(places), x.is_batched)

    def join(self, *parts: Value) -> Value:
        present = [self.for_batch(part) for part in parts if part.width]
        if len(present) < 2:
            return present[0] if present else _EMPTY
        name = self.graph.op("Concat", *(part.name for part in present), axis=1)
        return Value(name, sum(part.width for part in present), is_batched=True)

    def levels(self, name: str) -> Sequence[Level]:
        return self.parameters.levels(name)

    def for_batch(self, value: Value) -> Value:
        """``value`` with a row for each word."""
        if value.is_batched:
            return value
        shape = self.graph.op("Concat", self.batch, self.graph.indices([value.width]), axis=0)
        return Value(self.graph.op("Expand", value.name, shape), value.width, is_batched=True)
