"""A network's equation as data."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import Level, Ops, Places, Product, Weight
from hardwire.networks.parameters import Parameters
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.support.arrays import Array

Operation = dict[str, Any]


def programs(net: FiniteNet) -> dict[str, list[Operation]]:
    start, step, scores = (Recorder(net.stored) for _ in range(3))
    return {
        "start": start.ending_in(net.start(start)),
        "step": step.ending_in(net.step(step, step.units(), _LETTER)),
        "scores": scores.ending_in(net.scores(scores, scores.units())),
    }


_LETTER = object()  # A program is run on one letter at a time, which no operation need name.


class Recorder(Ops[int, object]):
    """A value is the place of the operation that gives it."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.operations: list[Operation] = []

    def _record(self, op: str, **fields: Any) -> int:
        self.operations.append({"op": op, **fields})
        return len(self.operations) - 1

    def ending_in(self, result: int) -> list[Operation]:
        return self.operations[: result + 1]

    def units(self) -> int:
        return self._record("units")

    def number(self, value: float) -> int:
        return self._record("constant", values=[float(value)])

    def vector(self, weights: Weight) -> int:
        values = _floats(self.parameters.vector(weights)[0])
        return self._record("constant", name=_name(weights), values=values)

    def column(self, weights: Weight, letters: object) -> int:
        columns = _floats(self.parameters.table(weights))
        return self._record("column", name=_name(weights), by_letter=columns)

    def sum(self, *terms: Product[int, object] | int) -> int:
        products = [self._product(term) for term in terms if isinstance(term, Product)]
        values = [term for term in terms if not isinstance(term, Product)]
        return self._record("sum", products=products, values=values)

    def _product(self, product: Product[int, object]) -> Operation:
        weights, stored = product.weights, self.parameters
        named = {"name": _name(weights), "x": product.x}
        if product.letters is None:
            return named | {"matrix": _matrix(stored.matrix(weights))}
        matrices = [_matrix(stored.of_letter(weights, letter)) for letter in range(stored.symbols)]
        return named | {"by_letter": matrices}

    def add(self, left: int, right: int) -> int:
        return self._record("add", left=left, right=right)

    def multiply(self, left: int, right: int) -> int:
        return self._record("multiply", left=left, right=right)

    def blend(self, share: int, old: int, new: int) -> int:
        return self._record("blend", share=share, old=old, new=new)

    def activate(self, activation: str, x: int) -> int:
        return x if activation == "linear" else self._record(activation, x=x)

    def normalize(self, x: int, epsilon: float) -> int:
        return self._record("normalize", x=x, epsilon=epsilon)

    def floored(self, x: int, floors: int) -> int:
        return self._record("floored", x=x, floors=floors)

    def winner(self, scores: int) -> int:
        raise Rejected("a proof file does not cover a network that is fed its own output")

    def take(self, x: int, places: Places) -> int:
        return self._record("take", x=x, places=[int(place) for place in places])

    def join(self, *parts: int) -> int:
        return self._record("join", parts=list(parts))

    def levels(self, name: str) -> Sequence[Level]:
        return self.parameters.levels(name)


def _floats(array: Array) -> Any:
    return array.astype(np.float64).tolist()


def _name(weights: Weight) -> str:
    """Such as ``weight_hh_l0[0:8]``."""
    rows = weights.rows
    if rows is None:
        return weights.name
    if isinstance(rows, range):
        return f"{weights.name}[{rows.start}:{rows.stop}]"
    return f"{weights.name}[{list(rows)}]"


def _matrix(matrix: Matrix) -> Operation:
    if matrix.fill and matrix.filled < matrix.width:  # The file's fill spans whole rows.
        matrix = Matrix.from_dense(matrix.dense(), matrix.values.dtype.name)
    entries = list(zip(matrix.columns.tolist(), matrix.weights().tolist(), strict=True))
    ends = matrix.first.tolist()
    rows = [entries[begin:end] for begin, end in pairwise(ends)]
    return {"width": matrix.width, "fill": float(matrix.fill), "rows": rows}
