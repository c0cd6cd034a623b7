"""Any network's step as a list of vector instructions, for the general kernel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.networks.floats import accumulator, numpy_type
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import Level, Ops, Places, Product, Weight
from hardwire.networks.parameters import Parameters
from hardwire.simulation.kernels.lanes import ACTIVATION_CODES, LANES, aligned
from hardwire.support.arrays import Array, Ints

COLUMN, DENSE, SPARSE, ADD, SUBTRACT, MULTIPLY, ACTIVATE, COPY = range(8)

_SPARSE_COST = 16  # A sparse weight takes about as long as this many dense ones.
_MOST_STORED = 1 << 26  # Beyond this many weights, a copy is not worth its memory.
_ROUNDINGS = {  # The bits that float32 has to spare, the least normal number, and the largest.
    "float16": (13, 2.0**-14, 65504.0),
    "bfloat16": (16, 0.0, np.inf),
}


class Program(NamedTuple):
    """Each word has a row of numbers that begins as ``row``. Its first ``units`` are the state.

    A line of ``code`` is an instruction, the place of its result, its width, the place of its first
    operand, and two more arguments. ``stored`` and ``indices`` hold the weights.
    """

    code: Ints
    row: Array
    stored: Array
    indices: Ints
    units: int
    spare_bits: int
    tiny: float
    largest: float
    cost: int  # Roughly, the cycles for one step.


class _Span(NamedTuple):
    place: int
    width: int


class _Unsupported(Exception):
    """The equation has an operation that the kernel lacks."""


def record(net: FiniteNet) -> Program | None:
    """None if the reference loop has to run this network."""
    recorder = _Recorder(net.stored)
    state = recorder.reserve(net.units)
    try:
        recorder.emit(COPY, state, net.step(recorder, state, object()).place)
    except _Unsupported:
        return None
    return recorder.program(net.units)


class _Recorder(Ops[_Span, object]):
    """A result has whole vectors to itself, since the kernel writes past its width."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters, self.type = parameters, accumulator(numpy_type(parameters.dtype))
        self.code: list[tuple[int, ...]] = []
        self.constants: list[tuple[_Span, Array]] = []
        self.stored: list[Array] = []
        self.indices: list[Ints] = [np.zeros(0, dtype=np.int64)]
        self.size = self.cost = 0

    def program(self, units: int) -> Program:
        like = np.empty(0, dtype=self.type)
        row, stored = aligned(self.size, like), aligned(sum(map(len, self.stored)), like)
        for span, values in self.constants:
            row[span.place : span.place + span.width] = values
        np.concatenate([*self.stored, stored[-LANES:]], out=stored)
        return Program(
            np.array(self.code, dtype=np.int64),
            row,
            stored,
            np.concatenate(self.indices).astype(np.uint32),
            units,
            *_ROUNDINGS.get(self.parameters.dtype, (0, 0.0, np.inf)),
            self.cost,
        )

    def reserve(self, width: int) -> _Span:
        span = _Span(self.size, width)
        self.size += _whole_vectors(width)
        return span

    def emit(
        self, instruction: int, out: _Span, first: int, second: int = 0, third: int = 0
    ) -> _Span:
        self.code.append((instruction, out.place, out.width, first, second, third))
        self.cost += 10 + out.width // (1 if instruction == ACTIVATE else 8)
        return out

    def _keep(self, values: Array) -> int:
        place = sum(map(len, self.stored))
        if place + values.size > _MOST_STORED:
            raise _Unsupported
        self.stored.append(np.pad(values.astype(self.type).ravel(), (0, -values.size % LANES)))
        return place

    def vector(self, weights: Weight) -> _Span:
        (values,) = self.parameters.vector(weights)
        self.constants.append((self.reserve(len(values)), values))
        return self.constants[-1][0]

    def column(self, weights: Weight, letters: object) -> _Span:
        table = self.parameters.table(weights)
        return self.emit(COLUMN, self.reserve(table.shape[1]), self._keep(table))

    def sum(self, *terms: Product[_Span, object] | _Span) -> _Span:
        total, *others = [self._product(t) if isinstance(t, Product) else t for t in terms]
        for value in others:
            total = self.add(total, value)
        return total

    def _product(self, product: Product[_Span, object]) -> _Span:
        matrix: Matrix = self.parameters.matrix(product.weights)
        height, width = matrix.shape
        if product.letters is not None or matrix.fill:
            raise _Unsupported
        out, x = self.reserve(height), product.x.place
        if _SPARSE_COST * (len(matrix.values) + height) < height * width:
            self.cost += 2 * len(matrix.values)
            first = sum(map(len, self.indices))
            self.indices += [matrix.first, matrix.columns]
            return self.emit(SPARSE, out, x, first, self._keep(matrix.values))
        if height * width > _MOST_STORED:
            raise _Unsupported
        self.cost += height * width // LANES
        # For each vector of targets, the weights from every source.
        padded = np.pad(matrix.dense().astype(self.type), ((0, -height % LANES), (0, 0)))
        tiles = padded.reshape(len(padded) // LANES, LANES, width).swapaxes(1, 2)
        return self.emit(DENSE, out, x, width, self._keep(tiles))

    def _pair(self, instruction: int, left: _Span, right: _Span) -> _Span:
        if left.width != right.width:
            raise _Unsupported
        return self.emit(instruction, self.reserve(left.width), left.place, right.place)

    def add(self, left: _Span, right: _Span) -> _Span:
        return self._pair(ADD, left, right)

    def multiply(self, left: _Span, right: _Span) -> _Span:
        return self._pair(MULTIPLY, left, right)

    def blend(self, share: _Span, old: _Span, new: _Span) -> _Span:
        return self.add(self.multiply(share, self._pair(SUBTRACT, old, new)), new)

    def activate(self, activation: str, x: _Span) -> _Span:
        if activation not in ACTIVATION_CODES:
            raise _Unsupported
        return self.emit(ACTIVATE, self.reserve(x.width), x.place, ACTIVATION_CODES[activation])

    def take(self, x: _Span, places: Places) -> _Span:
        if not isinstance(places, range) or places.step != 1:
            raise _Unsupported
        return _Span(x.place + places.start, len(places))

    def join(self, *parts: _Span) -> _Span:
        if len(parts) == 1:
            return parts[0]
        width = sum(part.width for part in parts)
        place = self.reserve(width + LANES).place
        joined = _Span(place, width)
        for part in parts:  # In order, so that each writes over what the last one spilt.
            self.emit(COPY, _Span(place, part.width), part.place)
            place += part.width
        return joined

    def number(self, value: float) -> _Span:
        raise _Unsupported

    def normalize(self, x: _Span, epsilon: float) -> _Span:
        raise _Unsupported

    def floored(self, x: _Span, floors: _Span) -> _Span:
        raise _Unsupported

    def winner(self, scores: _Span) -> _Span:
        raise _Unsupported

    def levels(self, name: str) -> Sequence[Level]:
        raise _Unsupported


def _whole_vectors(width: int) -> int:
    return -(-width // LANES) * LANES
