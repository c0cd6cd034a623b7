"""Any finite machine in a one-layer LSTM that runs from the zero state.

The units are those of ``ranks``. The input gate opens if the source's rank is at least the letter's
least, and the output gate if it is at most the letter's most. The forget gate is shut and the cell
gate is 1. So h is exactly 0, or about tanh 1, and a sum has at most two terms that are not zero.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.reduced import reduced
from hardwire.encodings.ranks import rank_sources
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.base import Layer
from hardwire.networks.floats import rounded
from hardwire.networks.lstm import LSTMNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.stock import Cell
from hardwire.support.arrays import Floats, Ints

_ON = float(np.tanh(1))
_SHUT = -1024.0  # The logistic is exactly 0 from -128 down, and in float64 from -750.
_SATURATED = 32.0  # tanh is exactly 1 from 20 up.


class _Scale(NamedTuple):
    """Where the ranks lie on a gate's axis, counted from the start's.

    A unit that is on has a relative error, so each gap is ``ratio`` times the one before. Half of
    the ``first`` shuts a gate. Beyond ``ranks`` of them a sum could overflow.
    """

    first: float
    ratio: float
    ranks: int

    def place(self, offsets: Ints) -> Floats:
        distance = self.first * (self.ratio ** np.abs(offsets) - 1) / (self.ratio - 1)
        return np.asarray(np.sign(offsets) * distance)

    def just_above(self, offsets: Ints) -> Floats:
        return (self.place(offsets) + self.place(offsets + 1)) / 2


_SCALES = {
    "float64": _Scale(2048, 1.0001, 100_000),
    "float32": _Scale(320, 1.0001, 100_000),
    "float16": _Scale(320, 1.03, 44),
    "bfloat16": _Scale(384, 1.5, 180),
}


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    table, dtype, scale = lower(machine), request.dtype, _SCALES[request.dtype]
    small, classes = reduced(table)
    ranking = rank_sources(small, scale.ranks)
    size, offsets = ranking.size, ranking.offsets()
    # The gates are in torch's order: input, forget, cell, output.
    weight_ih = np.zeros((4, size, len(small.alphabet)))
    weight_ih[0] = -scale.just_above(ranking.least - 1 - ranking.start_rank)
    weight_ih[3] = scale.just_above(ranking.most - ranking.start_rank)
    rising = scale.place(offsets.data) / _ON
    cell = Cell(
        kind="lstm",
        weight_ih=rounded(np.vstack(list(weight_ih)), dtype).take(classes, axis=1),
        weight_hh=Matrix.from_entries(
            (4 * size, size),
            np.append(offsets.row, 3 * size + offsets.row),
            np.tile(offsets.col, 2),
            np.append(rising, -rising),
            dtype,
        ),
        bias_ih=rounded(np.zeros(4 * size), dtype),
        bias_hh=rounded(np.repeat([0, _SHUT, _SATURATED, 0], size), dtype),
    )
    weights, bias = ranking.head()
    net = LSTMNet(
        alphabet=table.alphabet,
        output_labels=small.labels,
        unit_names=(*ranking.names, *(f"cell {name}" for name in ranking.names)),
        activation="tanh",
        dtype=dtype,
        h0=rounded(np.zeros(2 * size), dtype),
        cells=(cell,),
        out=Layer(weights=Matrix.from_dense(weights / _ON, dtype), bias=rounded(bias, dtype)),
    )
    yield Built(net, Recipe())
