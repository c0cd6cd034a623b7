"""The search for an invariant of an LSTM whose gates are all open or shut, as a compiled one's are.

Each output is then 0 or about tanh 1. A plain run finds their patterns far sooner than intervals
do, and one step on intervals shows how wide "about" is. Any other goes on to the general search.
"""

from dataclasses import replace

import numpy as np

from hardwire.networks.lstm import LSTMNet
from hardwire.proofs.checker.arithmetic import Format
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.search import Proposals, graph, points
from hardwire.support.arrays import Array
from hardwire.support.budget import Budget

_ON, _NEAR = np.tanh(1), 2.0**-7


def propose(net: LSTMNet, machine: object, fmt: Format, budget: Budget) -> Proposals:
    if len(net.cells) == 1 and (invariant := _find(net, fmt, budget)):
        yield invariant
    yield from graph.propose(net, machine, fmt, budget)


def _find(net: LSTMNet, fmt: Format, budget: Budget) -> Invariant | None:
    size = net.cells[0].size

    def snap(values: Array) -> Array | None:
        """The cells are taken to be forgotten, so only the outputs tell points apart."""
        outputs = values[:, :size].astype(np.float64)
        if not ((outputs == 0) | (abs(outputs - _ON) < _NEAR)).all():
            return None
        values[:, size:] = 0
        return values

    found = points.find(net, budget, snap)
    if found is None or len(found.low) == 1:
        return None
    dynamics = Dynamics(net, fmt, affine=False)
    letter = found.successor[0].argmax()
    unit = found.low[found.successor[0, letter]].argmax()
    (low,), (high,) = dynamics.step(dynamics.region(dynamics.start()), letter[None]).box
    is_on = found.low != 0
    least, most = is_on * low[unit], is_on * high[unit]
    most[:, size:] = high[size + unit]
    return replace(found, low=least, high=most) if np.isfinite(most).all() else None
