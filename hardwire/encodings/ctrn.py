"""Any finite machine as a strobed continuous-time network.

A neuron stands for some of the moves into one state: those on one symbol, or else those from one
state, whichever takes fewer neurons. The second way keeps the weights linear in the symbols.

While the strobe of one of its symbols is on, a neuron fires if one of its predecessors fired a
symbol earlier: a neuron of a state that its moves leave. The delay brings that earlier pulse in
line with the strobe, and the strobe times every edge afresh, so timing errors never add up.
``proofs.checker.ctrn`` has the argument.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import exp, log
from typing import NamedTuple

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.graphs import reachable
from hardwire.automata.table import Table
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.base import Layer
from hardwire.networks.ctrn import GAIN, ContinuousNet, Reader
from hardwire.networks.floats import rounded
from hardwire.networks.matrix import Matrix
from hardwire.networks.reals import Reals
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints, boundaries

_K = 0.2  # The paper's least. A pulse then peaks at 0.918, and decays to 1/148 in a symbol.
_STROBE = Fraction(1, 2)
# A delayed pulse is highest throughout the strobe for the delay 1 - k ln(2 - exp(-strobe / k)),
# which is 0.870. The nearest eighth keeps the jump points on a coarse grid.
_DELAY = 7 / 8
_DELAY_ERROR = 0.03
_LEAK = 0.02  # What all the quiet neurons together may add to a sum, where a pulse adds 0.918.
_SUM_ERRORS = (0.01, 0.06, 0.13)  # Room for rounding, out of a half-gap of 0.15. Costs weight.


class _Neurons(NamedTuple):
    """The ``state`` that each neuron's moves enter, and the neuron ``of_move[state, symbol]``."""

    state: Ints
    of_move: Ints
    names: tuple[str, ...]


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    """Networks with more and more room for the rounding of their weights."""
    table = lower(machine)
    states, symbols = table.delta.shape
    by_symbol = _grouped(table, np.arange(symbols), [f" on {name}" for name in table.alphabet])
    by_source = _grouped(
        table, np.arange(states)[:, None], [f" from {name}" for name in table.names]
    )
    neurons = by_source if len(by_source.state) < len(by_symbol.state) else by_symbol
    for sum_error in _SUM_ERRORS:
        yield _wire(table, neurons, sum_error, request.dtype)


def _grouped(table: Table, tags: Ints, suffixes: list[str]) -> _Neurons:
    """A neuron for the moves that share a target and a tag, and one for a start that has none."""
    suffixes = [*suffixes, " at the start"]
    width = len(suffixes)
    keys = table.delta.astype(np.int64) * width + tags
    used = np.unique(keys[reachable(table.delta, table.start)])
    if table.start not in used // width:
        used = np.union1d(used, [table.start * width + width - 1])
    state, tag = np.divmod(used, width)
    pairs = zip(state.tolist(), tag.tolist(), strict=True)
    names = tuple(table.names[q] + suffixes[index] for q, index in pairs)
    return _Neurons(state, np.searchsorted(used, keys), names)


def _wire(table: Table, neurons: _Neurons, sum_error: float, dtype: str) -> Built:
    state, n, p = neurons.state, len(neurons.state), len(table.alphabet)
    limits.WEIGHTS.check(3 * n * p, "the continuous-time network")
    successor = neurons.of_move[state]
    # A neuron follows a predecessor on all of its symbols, so any one of them finds each link once.
    letter = np.zeros(n, dtype=np.int64)
    letter[successor] = np.arange(p)
    sources, letters = np.nonzero(letter[successor] == np.arange(p))
    targets = successor[sources, letters]
    fan_in = np.bincount(targets, minlength=n)

    epsilon = _LEAK / n
    peak, high, low, everything = _levels(epsilon, int(fan_in.max()))
    # With z = (y + 1) / 2 and S the sum of the delayed predecessors' z, neuron u is driven by
    # scale (S + strobe x - strobe - (high + low) / 2), and must saturate to within ε.
    scale = log(1 / epsilon - 1) / (GAIN * (high - low - 2 * sum_error))
    weight = float(_stored(np.array(scale / 2), dtype))
    strobe = everything - low
    v = np.zeros((n, p))
    v[successor, np.arange(p)] = 2 * weight * strobe
    theta = 2 * weight * ((high + low) / 2 + strobe - fan_in / 2)
    history = np.full(n, -1.0)
    history[np.argmax(state == table.start)] = 2 * peak - 1

    # A label's score is half the sum of z over its neurons, so a lead is at most 1/2.
    label = table.output[state]
    out = Layer(
        weights=Matrix.from_entries((len(table.labels), n), label, np.arange(n), 1 / 4, "float64"),
        bias=np.bincount(label, minlength=len(table.labels)) / 4,
    )
    net = ContinuousNet(
        alphabet=table.alphabet,
        output_labels=table.labels,
        unit_names=neurons.names,
        activation="tanh",
        dtype="float64",
        first=boundaries(fan_in),
        sources=sources[np.argsort(targets, kind="stable")],
        w=Reals(np.full(len(sources), weight)),
        tau=Reals(np.full(len(sources), _DELAY)),
        theta=Reals(theta),
        k=Reals(np.full(n, _K)),
        gain=Reals(np.array(GAIN)),
        history=Reals(history),
        v=Reals(v),
        reader=Reader(strobe=_STROBE, out=out),
    )
    timing = (
        f"strobe {float(_STROBE):g}, delay {_DELAY:g}, time constant {_K:g}, weight {weight:.3g}"
    )
    return Built(net.astype(dtype), Recipe(epsilon=epsilon, gain=GAIN, facts=(timing,)))


def _levels(epsilon: float, fan_in: int) -> tuple[float, float, float, float]:
    """A pulse's peak, and three bounds on the sum S of a neuron's delayed predecessors.

    They are the least S in a strobe after a predecessor fired, the greatest after none did, and
    the greatest at any time. Older pulses form a geometric series, and each neuron leaks ε.
    """
    strobe, latest, earliest = float(_STROBE), _DELAY + _DELAY_ERROR, _DELAY - _DELAY_ERROR
    peak = 1 - exp(-strobe / _K)
    train = peak / (1 - exp(-1 / _K))
    high = (1 - epsilon) * min(1 - exp((latest - 1) / _K), peak * exp((earliest - 1) / _K))
    low = fan_in * epsilon + train * exp((latest + strobe - 2) / _K)
    everything = fan_in * epsilon + peak + train * exp((latest - earliest + strobe - 1) / _K)
    return peak, high, low, everything


def _stored(values: Floats, dtype: str) -> Floats:
    return values if dtype == "exact" else rounded(values, dtype).astype(np.float64)
