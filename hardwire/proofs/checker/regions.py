"""Sets of activations that remember how the units vary together, and their images.

A box forgets that, so a step that only turns the state makes it grow. A region is a box together
with an affine form, and holds the points that are in both. A weighted sum maps a form exactly. An
activation is a straight line plus a bounded remainder. Rounding is one more bounded remainder.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hardwire.networks.matrix import Matrix
from hardwire.proofs.checker.arithmetic import Box, Format, computed, enclose, logistic, own_error
from hardwire.proofs.checker.boxes import sums
from hardwire.support.arrays import Array, Floats

# Covers the relative error of the checker's own sums, of up to 2^12 terms, and its underflow.
_UP, _NEGLIGIBLE = 1 + 2.0**-40, 2.0**-1000
MOST_GENERATORS = 64


class Region(NamedTuple):
    """The points from ``low`` to ``high`` that are within ``radius`` of centre + ξ @ generators.

    ξ is any vector with entries in [-1, 1]. ``generators`` is (batch, count, units), and the
    other arrays are (batch, units).
    """

    low: Floats
    high: Floats
    centre: Floats
    radius: Floats
    generators: Floats

    @classmethod
    def of(cls, box: Box) -> "Region":
        centre = (box.low + box.high) / 2
        radius = np.maximum(box.high - centre, centre - box.low) * _UP
        return cls(*box, centre, radius, np.zeros((len(centre), 0, centre.shape[1])))

    def take(self, rows: Array | slice) -> "Region":
        return Region(*(part[rows] for part in self))

    def spread(self) -> Floats:
        """How far the form reaches from its centre, with room to round their sum."""
        reach = np.einsum("bgu->bu", abs(self.generators)) + self.radius
        return np.asarray(reach * _UP + abs(self.centre) * 2.0**-50 + _NEGLIGIBLE)


def linked(region: Region, most: int) -> Region:
    """Turn each unit's radius into a generator, and all but the ``most`` largest into radius."""
    batch, count, units = region.generators.shape
    generators = np.zeros((batch, count + units, units))
    generators[:, :count] = region.generators
    generators[:, count + np.arange(units), np.arange(units)] = region.radius
    if count + units <= most:
        return region._replace(radius=0 * region.radius, generators=generators)
    order = np.argsort(-np.einsum("bgu->bg", abs(generators)), axis=1)
    rows = np.arange(batch)[:, None]
    radius = np.einsum("bgu->bu", abs(generators[rows, order[:, most:]])) * _UP
    return region._replace(radius=radius, generators=generators[rows, order[:, :most]])


def weighted(region: Region, matrix: Matrix, biases: Sequence[Array], fmt: Format) -> Region:
    """Enclose ``matrix @ h`` plus each bias, as floats compute it."""
    box = sums(matrix, biases, Box(region.low, region.high), fmt)
    batch, count, units = region.generators.shape
    if not count:
        return Region.of(box)
    if matrix.fill:  # Its kernel has more terms than are counted below.
        return Region.of(box)._replace(generators=np.zeros((batch, count, matrix.shape[0])))
    weights = matrix.dense().astype(np.float64).T
    constants = np.array(np.broadcast_arrays(*biases), dtype=np.float64)
    magnitude, constant = np.maximum(-region.low, region.high), abs(constants).sum(axis=0)
    size = magnitude @ abs(weights) + constant
    terms = np.count_nonzero(weights, axis=0) + np.count_nonzero(constants, axis=0) + 0 * size
    slack, reach = own_error(terms, size), float(magnitude.max(initial=1))
    rounding = computed(
        Box(0 * size, 0 * size), size, terms, slack=slack, step=0, reach=reach, fmt=fmt
    )
    extent = (abs(region.centre) + region.spread()) @ abs(weights) + constant
    # A subnormal unit may be read as 0, which is a change of less than ``tiny``.
    radius = (region.radius + fmt.tiny) @ abs(weights) + rounding.high + own_error(terms, extent)
    flat = region.generators.reshape(batch * count, units)
    image = Region(
        *box,
        centre=region.centre @ weights + constants.sum(axis=0),
        radius=radius * _UP + _NEGLIGIBLE,
        generators=(flat @ weights).reshape(batch, count, -1),
    )
    spread = image.spread()
    low, high = np.fmax(box.low, image.centre - spread), np.fmin(box.high, image.centre + spread)
    return image._replace(low=low, high=high)


def activated(region: Region, activation: str, fmt: Format) -> Region:
    """Enclose the units that are fed the sums in ``region``."""
    box = enclose(activation, region.low, region.high, fmt)
    if not region.generators.shape[1]:
        return Region.of(box)
    slope, (least, most) = _line(activation, region.low, region.high)
    # Values and derivatives in _line err by under 2^-34, and the latter meet distances of at most
    # twice the form's extent. The slope is at most 1, so the other roundings are far smaller.
    own = 2.0**-32 * (1 + abs(region.centre) + region.spread())
    return Region(
        *box,
        centre=slope * region.centre + (most + least) / 2,
        radius=slope * region.radius + (most - least) / 2 + fmt.alpha + own,
        generators=slope[:, None] * region.generators,
    )


def _line(activation: str, low: Floats, high: Floats) -> tuple[Floats, Box]:
    """A slope, and bounds on g(z) = f(z) - slope * z from ``low`` to ``high``.

    Any slope will do, and the chord's is the best. For ReLU, g is straight on each side of 0. For
    the others it is convex below 0 and concave above. So its greatest value is at an end, or above
    0 and under the tangent at any point there. Its least value is the mirror image.
    """
    width = high - low
    if activation == "relu":
        points = np.array([low, high, np.clip(0, low, high)])
        slope = np.clip(high / np.maximum(width, _NEGLIGIBLE), 0, 1)
        g = np.maximum(points, 0) - slope * points
        return slope, Box(g.min(axis=0), g.max(axis=0))
    k = 2 if activation == "tanh" else 1  # f(z) = k σ(kz) - (k - 1)
    ends = logistic(k * np.array([low, high])).low
    chord = k * (ends[1] - ends[0]) / np.maximum(width, 1e-6)
    slope = np.clip(np.where(width > 1e-6, chord, k * k * ends[0] * (1 - ends[0])), 0, k * k / 4)
    level = abs(2 / k * np.arctanh(np.sqrt(np.minimum(1 - 4 * slope / k**2, 1 - 1e-15))))
    touch = np.clip([-level, level], low, high)
    inner = logistic(k * touch).low
    g = k * np.concatenate([ends, inner]) - (k - 1) - slope * np.array([low, high, *touch])
    tangents = g[2:] + (k * k * inner * (1 - inner) - slope) * np.array([low - touch, high - touch])
    least, most = tangents[:, 0].min(axis=0), tangents[:, 1].max(axis=0)
    return slope, Box(np.minimum(g[:2].min(axis=0), least), np.maximum(g[:2].max(axis=0), most))
