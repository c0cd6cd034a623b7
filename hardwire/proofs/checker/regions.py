"""The operations on regions: sets that remember how the units vary together.

A box forgets that, so a step that only turns the state makes it grow. A region is a box together
with an affine form, centre + ξ @ generators ± radius. One vector ξ is shared by all the values
of a step. It lies in the unit cube or, for ``ellipsoids``, in the unit ball. Only ``spread`` and
``linked`` depend on which.

Lemma. Fix a run of the network and a ξ. If each operand of an operation is in its box, and within
``radius`` of centre + ξ @ generators, then so is the result, for the same ξ.

Proof. The boxes are those of ``intervals``. For the forms, each operation is written as a linear
function of its operands plus a remainder that is bounded on their boxes:

- a sum is linear, and its remainder is its rounding error;
- xy = ȳx + x̄y - x̄ȳ + (x - x̄)(y - ȳ), with x̄ and ȳ the middles of the boxes;
- a blend is z̄·old + (1 - z̄)·new + d̄(z - z̄) + (z - z̄)(d - d̄), with d = old - new;
- an activation is a line plus the remainder that ``_line`` bounds, plus the contract's α.

A linear function maps centres and generators exactly, and radii by the sizes of its coefficients.
The radius then takes in the remainder, the rounding, a flush to zero and the checker's own error.
Last, the box is cut to the form's reach, which is sound because the value lies in both. ∎

Between steps, ``linked`` may rename the form. It gives each unit's radius an entry of ξ of its own,
and folds the smallest generators back into the radius. Every point still has some ξ.
"""

from collections.abc import Sequence
from functools import reduce
from typing import ClassVar, NamedTuple, Self

import numpy as np

from hardwire.networks.ops import Level, Ops, Places, Product, Weight
from hardwire.networks.parameters import selector
from hardwire.proofs.checker.arithmetic import NEGLIGIBLE, Box, logistic, own_error, rounding_error
from hardwire.proofs.checker.intervals import IntervalOps, blend_sizes, magnitude
from hardwire.proofs.checker.unbounded import UNBOUNDED
from hardwire.support.arrays import Array, Floats, Ints

# Covers the relative error of the checker's own sums, of up to 2^12 terms, and its underflow.
_UP = 1 + 2.0**-40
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
    def of(cls, box: Box, count: int = 0) -> Self:
        """A box, with ``count`` generators that are all zero."""
        centre, radius = _middle(box)
        return cls(*box, centre, radius, np.zeros((len(centre), count, centre.shape[1])))

    @property
    def box(self) -> Box:
        return Box(self.low, self.high)

    def for_batch(self, batch: int) -> Self:
        return type(self)(*(np.broadcast_to(part, (batch, *part.shape[1:])) for part in self))

    def take(self, rows: Array | slice) -> Self:
        return type(self)(*(part[rows] for part in self))

    def spread(self) -> Floats:
        """How far the form reaches from its centre, with room to round their sum."""
        reach = self._lengths() + self.radius
        return np.asarray(reach * _UP + abs(self.centre) * 2.0**-50 + NEGLIGIBLE)

    def _lengths(self) -> Floats:
        """The most that ξ @ generators can be."""
        return np.asarray(np.einsum("bgu->bu", abs(self.generators)))

    def cut(self) -> Self:
        """The same set, with its box cut to the form's reach."""
        spread = self.spread()
        low = np.fmax(self.low, self.centre - spread)
        return self._replace(low=low, high=np.fmin(self.high, self.centre + spread))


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


class _Form(NamedTuple):
    """A linear function of regions. ``extent`` bounds the sizes of its ``terms``, in total."""

    centre: Floats
    radius: Floats
    generators: Floats
    extent: Floats
    terms: int

    def plus(self, other: "_Form") -> "_Form":
        return _Form(
            self.centre + other.centre,
            self.radius + other.radius,
            self.generators + other.generators,
            self.extent + other.extent,
            self.terms + other.terms,
        )


class RegionOps(Ops[Region, Ints]):
    """The operations on regions that have ``count`` generators."""

    kind: ClassVar[type[Region]] = Region

    def __init__(self, intervals: IntervalOps, count: int) -> None:
        self.intervals, self.count, self.fmt = intervals, count, intervals.fmt

    def number(self, value: float) -> Region:
        return self.kind.of(self.intervals.number(value), self.count)

    def vector(self, weights: Weight) -> Region:
        return self.kind.of(self.intervals.vector(weights), self.count)

    def column(self, weights: Weight, letters: Ints) -> Region:
        return self.kind.of(self.intervals.column(weights, letters), self.count)

    def sum(self, *terms: Product[Region, Ints] | Region) -> Region:
        on_boxes: list[Product[Box, Ints] | Box] = []
        forms = []
        for term in terms:
            if isinstance(term, Product):
                on_boxes.append(Product(term.weights, term.x.box, term.letters))
                forms.append(self._product(term))
            else:
                on_boxes.append(term.box)
                forms.append(_scaled(np.ones((1, 1)), term))
        found = self.intervals.terms(on_boxes)
        rounding = self._rounding(found.size, found.number, found.reach)
        return self._region(self.intervals.total(found), forms, 0.0, rounding)

    def _product(self, product: Product[Region, Ints]) -> _Form:
        letters = product.letters
        if letters is None:
            return _mapped(self.intervals.weights(product.weights, None).dense, product.x)
        x, present = product.x.for_batch(len(letters)), np.unique(letters).tolist()
        rows = [np.flatnonzero(letters == letter) for letter in present]
        parts = [
            _mapped(self.intervals.weights(product.weights, letter).dense, x.take(chosen))
            for letter, chosen in zip(present, rows, strict=True)
        ]
        order = np.argsort(np.concatenate(rows))
        centre, radius, generators, extent = (
            np.concatenate([part[field] for part in parts])[order] for field in range(4)
        )
        return _Form(centre, radius, generators, extent, parts[0].terms)

    def add(self, left: Region, right: Region) -> Region:
        box, one = self.intervals.add(left.box, right.box), np.ones((1, 1))
        forms = [_scaled(one, left), _scaled(one, right)]
        return self._region(box, forms, 0.0, self._rounding(magnitude(box), 2.0, 1.0))

    def multiply(self, left: Region, right: Region) -> Region:
        box = self.intervals.multiply(left.box, right.box)
        (x, x_radius), (y, y_radius) = _middle(left.box), _middle(right.box)
        remainder = x_radius * y_radius + self._rounding(magnitude(box), 2.0, 1.0)
        return self._region(box, [_scaled(y, left), _scaled(x, right)], -x * y, remainder)

    def blend(self, share: Region, old: Region, new: Region) -> Region:
        box = self.intervals.blend(share.box, old.box, new.box)
        size, reach = blend_sizes(share.box, old.box, new.box)
        (z, z_radius), (d, d_radius) = (
            _middle(share.box),
            _middle(Box(old.low - new.high, old.high - new.low)),
        )
        # The rounding of the ends of d, and of 1 - z, is within the own error of the sizes.
        remainder = z_radius * d_radius + self._rounding(size, 3.0, reach)
        forms = [_scaled(z, old), _scaled(1 - z, new), _scaled(d, share)]
        return self._region(box, forms, -d * z, remainder)

    def activate(self, activation: str, x: Region) -> Region:
        box = self.intervals.activate(activation, x.box)
        if activation in UNBOUNDED:
            return self.kind.of(box, self.count)
        slope, (least, most) = _line(activation, x.low, x.high)
        # Values and derivatives in _line err by under 2^-34, and the latter meet distances of at
        # most twice the size of the sum.
        own = 2.0**-32 * (1 + magnitude(x.box))
        remainder = (most - least) / 2 + self.fmt.alpha + own
        return self._region(box, [_scaled(slope, x)], (most + least) / 2, remainder)

    def normalize(self, x: Region, epsilon: float) -> Region:
        return self.kind.of(self.intervals.normalize(x.box, epsilon), self.count)

    def floored(self, x: Region, floors: Region) -> Region:
        return self.kind.of(self.intervals.floored(x.box, floors.box), self.count)

    def winner(self, scores: Region) -> Region:
        return self.kind.of(self.intervals.winner(scores.box), self.count)

    def take(self, x: Region, places: Places) -> Region:
        chosen = selector(places)
        return self.kind(*(part[..., chosen] for part in x))

    def join(self, *parts: Region) -> Region:
        (batch,) = np.broadcast_shapes(*(part.low.shape[:1] for part in parts))
        fields = zip(*(part.for_batch(batch) for part in parts), strict=True)
        return self.kind(*(np.concatenate(field, axis=-1) for field in fields))

    def levels(self, name: str) -> Sequence[Level]:
        return self.intervals.levels(name)

    def _rounding(self, size: Floats, count: Floats | float, reach: float) -> Floats:
        slack = own_error(np.asarray(count), size)
        return rounding_error(size, count, slack=slack, reach=reach, fmt=self.fmt)

    def _region(
        self, box: Box, forms: Sequence[_Form], constant: Floats | float, remainder: Floats
    ) -> Region:
        """The points of ``box`` within ``remainder`` of the sum of ``forms`` and ``constant``."""
        centre, radius, generators, extent, terms = reduce(_Form.plus, forms)
        own = own_error(np.asarray(terms, dtype=np.float64), extent + np.abs(constant))
        radius = (radius + remainder + self.fmt.tiny + own) * _UP + NEGLIGIBLE
        shape = box.low.shape
        return self.kind(
            *box,
            centre=np.broadcast_to(centre + constant, shape),
            radius=np.broadcast_to(radius, shape),
            generators=np.broadcast_to(generators, (shape[0], self.count, shape[1])),
        ).cut()


def _middle(box: Box) -> tuple[Floats, Floats]:
    """A point near the middle of each interval, and a bound on its distance from both ends."""
    centre = (box.low + box.high) / 2
    return centre, np.maximum(box.high - centre, centre - box.low) * _UP


def _scaled(factor: Floats, x: Region) -> _Form:
    return _Form(
        factor * x.centre,
        abs(factor) * x.radius,
        factor[:, None] * x.generators,
        abs(factor) * (abs(x.centre) + x.spread()),
        terms=1,
    )


def _mapped(matrix: Floats, x: Region) -> _Form:
    """``matrix @ x``."""
    batch, count, width = x.generators.shape
    sizes = abs(matrix.T)
    generators = x.generators.reshape(batch * count, width) @ matrix.T
    return _Form(
        x.centre @ matrix.T,
        x.radius @ sizes,
        generators.reshape(batch, count, len(matrix)),
        (abs(x.centre) + x.spread()) @ sizes,
        terms=width,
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
        slope = np.clip(high / np.maximum(width, NEGLIGIBLE), 0, 1)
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
