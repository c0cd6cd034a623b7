"""The operations on boxes. This is where each operation's rounding is stated.

A box holds every value that its quantity can be read as: in the format, in any wider one, and with
a subnormal number flushed to 0. Each operation keeps that true, or raises ``Rejected`` where a
value could overflow. So no infinity or NaN can occur in a run that a proof covers.
"""

from collections.abc import Sequence

import numpy as np

from hardwire.networks.ops import Level, Ops, Places, Product, Weight
from hardwire.networks.parameters import Parameters, selector
from hardwire.proofs.checker.arithmetic import (
    Box,
    Format,
    Rejected,
    computed,
    enclose,
    flushed,
    own_error,
)
from hardwire.proofs.checker.boxes import Terms, Weights
from hardwire.proofs.checker.scans import Scans
from hardwire.proofs.checker.unbounded import UNBOUNDED, enclose_unbounded, norm_scale
from hardwire.support.arrays import Array, Bools, Floats, Ints


class IntervalOps(Ops[Box, Ints]):
    """``activations`` collects those that were used, since a verdict names their contracts."""

    def __init__(self, parameters: Parameters, fmt: Format) -> None:
        self.parameters, self.fmt = parameters, fmt
        self.activations: dict[str, None] = {}
        self.scans = Scans()
        self._weights: dict[tuple[Weight, int | None], Weights] = {}

    def number(self, value: float) -> Box:
        return self._stored(np.full((1, 1), value))

    def vector(self, weights: Weight) -> Box:
        return self._stored(self.parameters.vector(weights))

    def column(self, weights: Weight, letters: Ints) -> Box:
        return self._stored(self.parameters.table(weights)[letters])

    def _stored(self, values: Array) -> Box:
        point = values.astype(np.float64)
        return flushed(Box(point, point), self.fmt)

    def sum(self, *terms: Product[Box, Ints] | Box) -> Box:
        return self.total(self.terms(terms))

    def total(self, terms: Terms) -> Box:
        return flushed(terms.total(self.fmt), self.fmt)

    def terms(self, terms: Sequence[Product[Box, Ints] | Box]) -> Terms:
        """What is known of the terms of a sum, before it is rounded."""
        found = Terms.none()
        for term in terms:
            if isinstance(term, Product):
                found = found.plus(self._product(term))
        for term in terms:
            if not isinstance(term, Product):
                found = found.plus_value(term)
        return found

    def _product(self, product: Product[Box, Ints]) -> Terms:
        letters = product.letters
        if letters is None:
            return self.weights(product.weights, None).terms(product.x, self.fmt)
        low, high = for_batch(product.x, len(letters))
        height = self.parameters.of_letter(product.weights, 0).shape[0]
        arrays, reach = np.empty((5, len(letters), height)), 1.0
        for letter in np.unique(letters).tolist():
            rows = letters == letter
            part = self.weights(product.weights, letter).terms(Box(low[rows], high[rows]), self.fmt)
            for whole, values in zip(arrays, part[:5], strict=True):
                whole[rows] = values
            reach = max(reach, part.reach)
        least, most, size, number, step = arrays
        return Terms(least, most, size, number, step, reach)

    def weights(self, weights: Weight, letter: int | None) -> Weights:
        if (weights, letter) not in self._weights:
            if letter is None:
                matrix = self.parameters.matrix(weights)
            else:
                matrix = self.parameters.of_letter(weights, letter)
            self._weights[weights, letter] = Weights(matrix)
        return self._weights[weights, letter]

    def add(self, left: Box, right: Box) -> Box:
        low, high = _sum_down(left.low, right.low), -_sum_down(-left.high, -right.high)
        return outwards(Box(low, high), self.fmt)

    def multiply(self, left: Box, right: Box) -> Box:
        corners = [_product(one, other) for one in left for other in right]
        low = np.minimum.reduce([corner.low for corner in corners])
        high = np.maximum.reduce([corner.high for corner in corners])
        return outwards(Box(low, high), self.fmt)

    def blend(self, share: Box, old: Box, new: Box) -> Box:
        """The exact value is linear in each operand, so its extremes are at their ends.

        Both ways to compute it are sums of the terms z·old, z·new and new, or of multiples of
        them, and each term meets at most three roundings. With z = 0 both give ``new`` exactly.
        """
        lows, highs = [], []
        for z in share:
            kept, taken = (z * old.low, z * old.high), ((1 - z) * new.low, (1 - z) * new.high)
            lows.append(np.minimum(*kept) + np.minimum(*taken))
            highs.append(np.maximum(*kept) + np.maximum(*taken))
        size, reach = blend_sizes(share, old, new)
        if not 4 * reach <= self.fmt.largest:
            raise Rejected(f"a difference can overflow {self.fmt.name}")
        low, high = computed(
            Box(np.minimum(*lows), np.maximum(*highs)),
            size,
            np.full((1, 1), 3.0),
            slack=own_error(np.full((1, 1), 3.0), size),
            step=0.0,
            reach=reach,
            fmt=self.fmt,
        )
        is_new = (share.low == 0) & (share.high == 0)
        blended = Box(np.where(is_new, new.low, low), np.where(is_new, new.high, high))
        return flushed(blended, self.fmt)

    def recur(self, a: Box, h: Box, b: Box) -> Box:
        self.scans.note_diagonal(a, h, b)
        return super().recur(a, h, b)

    def recur_by_matrix(self, weights: Weight, h: Box, letters: Ints) -> Box:
        present = np.unique(letters).tolist()
        self.scans.note_matrices([self.parameters.of_letter(weights, a) for a in present], h)
        return super().recur_by_matrix(weights, h, letters)

    def activate(self, activation: str, x: Box) -> Box:
        self.activations[activation] = None
        if activation in UNBOUNDED:
            return enclose_unbounded(activation, x, self.fmt)
        return enclose(activation, x.low, x.high, self.fmt)

    def normalize(self, x: Box, epsilon: float) -> Box:
        self.activations["norm"] = None
        return self.multiply(x, norm_scale(x, epsilon, self.fmt))

    def floored(self, x: Box, floors: Box) -> Box:
        low, high = (end.max(axis=1, keepdims=True) for end in floors)
        return Box(np.maximum(x.low, low), np.maximum(x.high, high))

    def winner(self, scores: Box) -> Box:
        raise Rejected("an invariant of boxes does not cover a network that is fed its own output")

    def take(self, x: Box, places: Places) -> Box:
        chosen = selector(places)
        return Box(x.low[:, chosen], x.high[:, chosen])

    def join(self, *parts: Box) -> Box:
        (batch,) = np.broadcast_shapes(*(part.low.shape[:1] for part in parts))
        lows, highs = zip(*(for_batch(part, batch) for part in parts), strict=True)
        return Box(np.hstack(lows), np.hstack(highs))

    def levels(self, name: str) -> Sequence[Level]:
        return self.parameters.levels(name)


def for_batch(box: Box, batch: int) -> Box:
    """``box`` with a row for each of the batch, if it has only one for all."""
    shape = batch, box.low.shape[1]
    return Box(np.broadcast_to(box.low, shape), np.broadcast_to(box.high, shape))


def magnitude(box: Box) -> Floats:
    return np.asarray(np.maximum(-box.low, box.high))


def blend_sizes(share: Box, old: Box, new: Box) -> tuple[Floats, float]:
    """The total size of a blend's three terms, and the largest size of an operand."""
    sizes = magnitude(share), magnitude(old), magnitude(new)
    reach = float(np.max([size.max(initial=0) for size in sizes]))
    return sizes[0] * (sizes[1] + sizes[2]) + sizes[2], reach


def outwards(exact: Box, fmt: Format) -> Box:
    """Enclose one rounded operation, by moving the ends of its exact range out to floats.

    Rounding is monotone and leaves a float of the format alone. So the result stays between those
    floats, whether it is rounded once, twice or not at all. A result that is a float stays a point.
    """
    if not (magnitude(exact) <= fmt.largest).all():
        raise Rejected(f"a value can overflow {fmt.name}")
    if not fmt.unit:
        return exact
    return Box(_float_below(exact.low, fmt), -_float_below(-exact.high, fmt))


def _float_below(x: Floats, fmt: Format) -> Floats:
    """The greatest number up to ``x`` that is 0 or a normal float."""
    exponent = np.frexp(x)[1]
    spacing = np.where(abs(x) < fmt.tiny, fmt.tiny, np.ldexp(1.0, exponent - fmt.precision))
    below = np.floor(x / spacing) * spacing
    return np.where(below > x, -fmt.tiny, below)  # The quotient of a tiny x may underflow to 0.


def _sum_down(left: Floats, right: Floats) -> Floats:
    """The greatest float64 up to the exact sum. Knuth's two-sum gives the error exactly."""
    total = left + right
    right_part = total - left
    error = (left - (total - right_part)) + (right - right_part)
    return np.where(error < 0, np.nextafter(total, -np.inf), total)


def _product(left: Floats, right: Floats) -> Box:
    """Enclose the exact product. float64 holds that of two float32s, or that by 0 or ±1."""
    product = left * right
    is_exact = (_is_float32(left) & _is_float32(right)) | _is_sign(left) | _is_sign(right)
    if is_exact.all():
        return Box(product, product)
    return Box(
        np.where(is_exact, product, np.nextafter(product, -np.inf)),
        np.where(is_exact, product, np.nextafter(product, np.inf)),
    )


def _is_float32(x: Floats) -> Bools:
    return np.asarray(x.astype(np.float32) == x)


def _is_sign(x: Floats) -> Bools:
    return np.asarray(x == np.sign(x))
