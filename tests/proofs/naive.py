"""The pattern certificate once more: one row at a time, in exact fractions, with no short cuts."""

from fractions import Fraction
from functools import cache

import mpmath
import numpy as np

ONE = (Fraction(1), Fraction(1))


def exact(array):
    return np.vectorize(Fraction, otypes=[object])(np.asarray(array).astype(np.float64))


def members(patterns):
    return [set(patterns.columns[patterns.rows == j].tolist()) for j in range(patterns.shape[0])]


def boxes(source, levels):
    """An interval for each unit: in each pattern, or at the one point."""
    if isinstance(source, np.ndarray):
        return [[(x, x) for x in exact(source)]]
    on, off = map(tuple, exact(levels))
    return [[on if i in lit else off for i in range(source.width)] for lit in members(source)]


def grain(value):
    return Fraction(value.numerator & -value.numerator, value.denominator)


def lossless(terms, fmt):
    if not all(low == high for weight, (low, high) in terms if weight):
        return False
    factors = [factor for weight, (low, _) in terms if weight * low for factor in (weight, low)]
    if any(grain(factor) < fmt.tiny for factor in factors):
        return False
    values = [weight * low for weight, (low, _) in terms if weight * low]
    step = min(map(grain, values), default=1)
    totals = [sum(max(sign * v, 0) for v in values) for sign in (1, -1)]
    return step >= fmt.tiny and max(totals) <= min(step * 2**fmt.precision, fmt.largest)


def corners(terms, noise):
    return [
        [w * x for w in {weight - noise, weight + noise} for x in ends] for weight, ends in terms
    ]


def rounding(terms, noise, fmt):
    """The error in a sum of (weight, interval) terms, by the formula of docs/certificates.md."""
    if not noise and lossless(terms, fmt):
        return 0
    sizes = [max(map(abs, values)) for values in corners(terms, noise) if any(values)]
    growth = (1 + Fraction(fmt.unit)) ** len(sizes) - 1
    error = growth * sum(sizes) + 4 * len(sizes) * Fraction(fmt.tiny) * (1 + growth)
    assert sum(sizes) + error <= fmt.largest
    return error


def row_sum(matrix, row, constants, box, noise, fmt):
    """Covers the dense row, and the row that adds its fill and its stored values apart."""
    added, noise = [(Fraction(float(constant)), ONE) for constant in constants], Fraction(noise)
    dense = [*zip(exact(matrix.dense()[row]), box, strict=True), *added]
    error = rounding(dense, noise, fmt)
    if matrix.fill:
        part = slice(*matrix.first[row : row + 2])
        stored = zip(exact(matrix.values[part]), matrix.columns[part], strict=True)
        filled = [(Fraction(matrix.fill), ends) for ends in box[: matrix.filled]]
        error = max(error, rounding([*filled, *((w, box[i]) for w, i in stored), *added], 0, fmt))
    values = corners(dense, noise)
    return sum(map(min, values)) - error, sum(map(max, values)) + error


def layer_sums(layer, box, noise, fmt):
    return [row_sum(layer.weights, i, [b], box, noise, fmt) for i, b in enumerate(layer.bias)]


def lead(scores, label):
    rivals = [high for other, (_, high) in enumerate(scores) if other != label]
    return scores[label][0] - max(rivals) if rivals else np.inf


@cache
def logistic(z):
    with mpmath.workdps(40):
        z = max(min(z, 800), -800)
        return Fraction(str(1 / (1 + mpmath.exp(-mpmath.mpf(z.numerator) / z.denominator))))


def activated(activation, low, high, fmt):
    alpha = Fraction(fmt.alpha)
    if activation == "relu":
        return max(low, 0), max(high, 0)
    if activation == "sigmoid":
        if high <= -fmt.logistic_zero:
            return 0, 0
        return logistic(low) - alpha, logistic(high) + alpha
    if low >= fmt.tanh_one or high <= -fmt.tanh_one:
        return (1, 1) if low > 0 else (-1, -1)
    return 2 * logistic(2 * low) - 1 - alpha, 2 * logistic(2 * high) - 1 + alpha


def confirm(net, certificate, invariant, noise, fmt):
    """Assert that the invariant holds, and that each label leads by the stated margin."""
    inside = boxes(certificate.patterns, invariant.levels)
    for state, box in enumerate([*inside, *boxes(net.h0, None)]):
        for letter, successor in enumerate(certificate.successor[state]):
            for unit, (least, most) in enumerate(inside[successor]):
                if net.memory == "slsocc":
                    row = net.w, letter * net.units + unit, [net.bias[unit]]
                else:
                    row = net.w_rec, unit, [net.bias[unit], net.w_in[unit, letter]]
                low, high = activated(net.activation, *row_sum(*row, box, noise, fmt), fmt)
                assert least <= low <= high <= most
        if net.hidden is not None:
            sums = layer_sums(net.hidden, box, noise, fmt)
            box = [activated(net.activation, *ends, fmt) for ends in sums]
        scores = layer_sums(net.out, box, noise, fmt)
        assert lead(scores, certificate.label[state]) >= invariant.margin > 0
