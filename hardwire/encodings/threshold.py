"""From threshold units with integer weights to sigmoid or tanh units."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil, log, log2

import numpy as np

from hardwire.networks.base import Layer
from hardwire.networks.floats import rounded
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Array, Floats

# A sum of -1 then becomes -256: the logistic is exactly 0 there, with room for rounding.
_SATURATING = 256


def least_gain(fan_in: float) -> float:
    """The gain from which sigmoid units follow threshold units, in real arithmetic.

    Let every sum be at least 1 in size, and no unit's weights on units total over A = ``fan_in``
    in size. If every unit is within ε = 1/(2A) of its bit, a sum moves by at most ½. A gain of
    2 ln((1 - ε)/ε) = 2 ln(2A - 1) then puts the unit within ε again.
    """
    return 2 * log(2 * max(fan_in, 2) - 1)


def gains(fan_in: float) -> Iterator[float]:
    """Gains to try. They are powers of two, so that small integer weights stay exact."""
    gain = 2 ** ceil(log2(least_gain(fan_in)))
    yield from sorted({gain, 2 * gain, _SATURATING})


def row_totals(matrix: Matrix, values: Array) -> Floats:
    return np.asarray(np.bincount(matrix.rows, values, matrix.shape[0]), dtype=np.float64)


@dataclass(frozen=True, slots=True)
class Scale:
    """Rewrites a sum over bits as a sum over units of this activation, times ``gain``.

    A tanh unit holds 2b - 1 for the bit b, and tanh(z/2) = 2σ(z) - 1. So its sums are halved,
    a weight on it is halved again, and that half joins the bias.
    """

    activation: str
    gain: float
    dtype: str

    @property
    def _factor(self) -> float:
        return self.gain / 2 if self.activation == "tanh" else self.gain

    def on_inputs(self, weights: Array) -> Array:
        """Weights on values that are exactly 0 or 1, whatever the activation."""
        return rounded(self._factor * weights, self.dtype)

    def on_units(self, weights: Array) -> Array:
        return self.on_inputs(weights / 2 if self.activation == "tanh" else weights)

    def bias(self, bias: Array, total_on_units: Array) -> Array:
        return self.on_inputs(bias + total_on_units / 2 if self.activation == "tanh" else bias)

    def matrix(self, weights: Matrix) -> Matrix:
        values = self.on_units(weights.values)
        return Matrix.from_entries(weights.shape, weights.rows, weights.columns, values, self.dtype)

    def layer(self, layer: Layer) -> Layer:
        totals = row_totals(layer.weights, layer.weights.values)
        return Layer(weights=self.matrix(layer.weights), bias=self.bias(layer.bias, totals))

    def readout(self, layer: Layer) -> Layer:
        """Scores feed no activation, so they need no gain."""
        return replace(self, gain=4 if self.activation == "tanh" else 1).layer(layer)

    def state(self, bits: Array) -> Array:
        return rounded(2.0 * bits - 1 if self.activation == "tanh" else bits, self.dtype)
