"""What the tight constructions share: one kind of gate, and a readout with a default label.

A gate turns on when one of its F sources is on: weight G from each, and bias -θ. If on-units are
within 1/G of 1 and off-units within 1/(GF) of 0, the logistic keeps them so whenever
θ >= 1 + ln(GF) and G - θ >= 1 + ln G. So weights grow like the logarithm of the fan-in.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hardwire.automata.graphs import reachable
from hardwire.automata.table import Table
from hardwire.encodings.connections import Connections, connections
from hardwire.encodings.request import Recipe, Request
from hardwire.support.arrays import Bools, Ints

# (32, 16) holds a fan-in of 100,000 in float32. At (256, 192) the logistic of an off-unit is
# exactly 0, so fan-in no longer matters. At (128, 64) tanh is exactly ±1. ReLU needs no gain.
_USUAL = {"sigmoid": [(32, 16), (256, 192)], "tanh": [(128, 64)], "relu": [(1, 0)]}
_LEAKY_UNITS = 200_000  # The readout adds up the leaks of about half the units.
_SEARCHED = [*range(2, 33), *range(36, 257, 4)]


@dataclass(frozen=True, slots=True)
class Gate:
    """The gate (G, θ). tanh(z/2) = 2σ(z) - 1 gives its form for units that are -1 when off."""

    activation: str
    gain: int
    threshold: int

    @property
    def scale(self) -> float:
        return 0.5 if self.activation == "tanh" else 1.0

    @property
    def veto(self) -> float:
        """A weight that keeps the gate off although a source is on."""
        return -self.gain * self.scale

    @property
    def drive(self) -> float:
        """A sum that turns a unit on."""
        return (self.gain - self.threshold) * self.scale

    def any_of(self, shape: tuple[int, int], rows: Ints, columns: Ints) -> Connections:
        weight, bias = self.gain * self.scale**2, np.full(shape[0], -self.threshold * self.scale)
        if self.activation == "tanh":
            bias += weight * np.bincount(rows, minlength=shape[0])
        return connections(shape[1], rows, columns, weight, bias)

    @property
    def recipe(self) -> Recipe:
        fact = f"weight G = {self.gain} from each source, and threshold θ = {self.threshold}"
        halved = " (before the change of scale for tanh)" if self.activation == "tanh" else ""
        return Recipe(bounds="tight", facts=(fact + halved,))


def gates(request: Request, units: int = 0) -> Iterator[Gate]:
    """The gates to try, the smallest first. A huge network goes straight to the safest."""
    if request.smallest_weights and request.activation != "relu":
        for gain in _SEARCHED:
            # A higher threshold only helps the off-units, so try the highest that on-units bear.
            highest = _highest_threshold(gain)
            spare = (0, 1) if gain <= 32 else (gain // 16, gain // 8)
            for threshold in (highest - less for less in spare):
                if threshold > 0:
                    yield Gate(request.activation, gain, threshold)
    usual = _USUAL[request.activation]
    if units > _LEAKY_UNITS:
        usual = [usual[-1]]
    for gain, threshold in usual:
        yield Gate(request.activation, gain, threshold)


def _highest_threshold(gain: int) -> int:
    """h = σ(Gh - θ) has an upper fixed point up to the θ at which the curve's slope there is 1."""
    if gain <= 4:
        return gain // 2
    level = (1 + math.sqrt(1 - 4 / gain)) / 2
    return math.floor(gain * level - math.log(level / (1 - level)))


def default_label(table: Table) -> int:
    """The label that wins when no unit speaks: reject, or a transducer's None."""
    return len(table.labels) - 1 if table.labels[-1] is None else 0


def needs_units(table: Table) -> Bools:
    """The states that words reach. All-off stands for a sink with the default label."""
    needed, sinks = reachable(table.delta, table.start), table.sinks()
    needed[sinks[table.output[sinks] == default_label(table)]] = False
    return needed


def readout(table: Table, gate: Gate, label_of: Ints) -> Connections:
    """A label scores the number of its units that are on, and the default scores one half.

    ``label_of`` gives each unit's label, or -1.
    """
    default, count = default_label(table), len(table.labels)
    speaking = np.flatnonzero((label_of >= 0) & (label_of != default))
    bias = np.zeros(count)
    bias[default] = 0.5
    if gate.activation == "tanh":
        bias = 2 * bias + np.bincount(label_of[speaking], minlength=count)
    return connections(len(label_of), label_of[speaking], speaking, 1, bias)


def output_layers(table: Table, gate: Gate, state_of: Ints, layers: int) -> list[Connections]:
    """The readout of units that stand for ``state_of``. Two layers have a hidden unit a state."""
    if layers == 1:
        return [readout(table, gate, table.output[state_of])]
    states, rows = np.unique(state_of, return_inverse=True)
    hidden = gate.any_of((len(states), len(state_of)), rows, np.arange(len(state_of)))
    return [hidden, readout(table, gate, table.output[states])]
