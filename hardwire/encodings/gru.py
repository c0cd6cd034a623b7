"""Any finite machine in a one-layer GRU that runs from the zero state.

A unit stands for a target state and the set of sources that some letters take there. Its reset
gate r opens just on those letters from those sources. The update gate is shut, and h = tanh(32 r),
so a unit is exactly 0 or exactly 1. With no unit on, the machine is in its start state.

At most one unit is on, so a sum has at most two terms, and no format is too narrow for them.
"""

from collections.abc import Iterator

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.base import Layer
from hardwire.networks.floats import rounded
from hardwire.networks.gru import GRUNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.stock import Cell
from hardwire.support import limits

_SHUT = 256.0  # The logistic is exactly 0 from -128 down.
_SATURATED = 32.0  # tanh is exactly 1 from 20 up, and an open gate is at least 63/64.


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    table, dtype = lower(machine), request.dtype
    small, classes = reduced(table)
    found = _units(small)
    size, symbols = max(len(found), 1), len(table.alphabet)  # torch needs at least one unit.
    limits.WEIGHTS.check(3 * size * symbols, "the network")
    state_of = np.full(size, small.start)
    state_of[: len(found)] = [target for target, _ in found]
    weight_ih = np.zeros((3 * size, len(small.alphabet)))
    weight_ih[:size] = -_SHUT
    rows, columns, values = [], [], []
    for unit, ((_, sources), letters) in enumerate(found.items()):
        # The gate's sum is 2 * _SHUT * ([source fits] + [letter fits] - 3/2). The start state has
        # no unit, so what it gives goes into the bias, and every other state gives the difference.
        at_start = small.start in sources
        differing = np.flatnonzero(np.isin(state_of, sources) != at_start)
        rows += [unit] * len(differing)
        columns += differing.tolist()
        values += [-2 * _SHUT if at_start else 2 * _SHUT] * len(differing)
        limits.WEIGHTS.check(len(rows), "the network")
        weight_ih[unit] = -_SHUT if at_start else -3 * _SHUT
        weight_ih[unit, letters] += 2 * _SHUT
    cell = Cell(
        kind="gru",
        weight_ih=rounded(weight_ih[:, classes], dtype),
        weight_hh=Matrix.from_entries((3 * size, size), rows, columns, values, dtype),
        bias_ih=rounded(np.zeros(3 * size), dtype),
        bias_hh=rounded(np.repeat([0, -_SHUT, _SATURATED], size), dtype),
    )
    says = np.arange(len(small.labels))[:, None] == small.output
    at_start_says = says[:, small.start].astype(np.float64)
    net = GRUNet(
        alphabet=table.alphabet,
        output_labels=small.labels,
        unit_names=tuple(f"{small.names[state]}#{unit}" for unit, state in enumerate(state_of)),
        activation="tanh",
        dtype=dtype,
        h0=rounded(np.zeros(size), dtype),
        cells=(cell,),
        out=Layer(
            weights=Matrix.from_dense(says[:, state_of] - at_start_says[:, None], dtype),
            bias=rounded(at_start_says, dtype),
        ),
    )
    yield Built(net, Recipe())


def _units(table: Table) -> dict[tuple[int, tuple[int, ...]], list[int]]:
    """For each target but the start, each set of sources that a letter takes there: its letters."""
    units: dict[tuple[int, tuple[int, ...]], list[int]] = {}
    for letter, column in enumerate(table.delta.T.tolist()):
        sources: dict[int, list[int]] = {}
        for source, target in enumerate(column):
            sources.setdefault(target, []).append(source)
        sources.pop(table.start, None)
        for target, members in sources.items():
            units.setdefault((target, tuple(members)), []).append(letter)
    return units
