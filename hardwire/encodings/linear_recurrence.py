"""Any finite machine as a linear recurrence with one unit for each state of the minimal machine.

The units are one-hot, and column q of a letter's matrix is one-hot at q's successor. So a sum has
at most one term that is not zero, and no format is too narrow for it.
"""

from collections.abc import Iterator

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.minimize import minimal
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.base import Layer
from hardwire.networks.floats import rounded
from hardwire.networks.linear import LinearNet
from hardwire.networks.matrix import Matrix


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    table, dtype = minimal(lower(machine)), request.dtype
    (size, symbols), labels = table.delta.shape, len(table.labels)
    states = np.arange(size)
    rows = table.delta + size * np.arange(symbols)
    net = LinearNet(
        alphabet=table.alphabet,
        output_labels=table.labels,
        unit_names=tuple(table.names),
        dtype=dtype,
        h0=rounded(states == table.start, dtype),
        a=Matrix.from_entries(
            (symbols * size, size), rows.ravel(), states.repeat(symbols), 1, dtype
        ),
        out=Layer(
            weights=Matrix.from_entries((labels, size), table.output, states, 1, dtype),
            bias=rounded(np.zeros(labels), dtype),
        ),
    )
    yield Built(net, Recipe())
