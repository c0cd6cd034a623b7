"""Each operation's box holds what every format and every order of evaluation gives."""

from fractions import Fraction

import numpy as np
import pytest

from hardwire.networks.floats import numpy_type
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Rejected
from hardwire.proofs.checker.intervals import IntervalOps
from hardwire.proofs.checker.regions import Region, RegionOps, linked

DTYPES = ["float64", "float32", "float16", "bfloat16"]
FORMULAS = {
    "add": [lambda x, y: x + y],
    "multiply": [lambda x, y: x * y],
    "blend": [lambda z, h, n: z * (h - n) + n, lambda z, h, n: z * h + (type(z)(1) - z) * n],
}


def operands(random, dtype, count):
    """Floats of all sizes, subnormal ones and exact cases among them: (count, 300)."""
    smallest = {"float64": -320, "float16": -8}.get(dtype, -42)
    values = random.normal(size=(count, 300))
    values[:, :100] *= 10.0 ** random.uniform(smallest, 0, (count, 100))
    special = random.choice([0.0, 1.0, -1.0], values.shape)
    return np.where(random.random(values.shape) < 0.2, special, values).astype(numpy_type(dtype))


def results(operation, values, fmt):
    """What the formulas give in the format, in exact arithmetic, and with flushed operands."""
    flushed = [type(x)(0) if abs(x) < fmt.tiny else x for x in values]
    for formula in FORMULAS[operation]:
        yield Fraction(float(formula(*values)))
        yield Fraction(float(formula(*flushed)))
        yield formula(*(Fraction(float(x)) for x in values))


def around(ops, points, random):
    """Boxes that hold the points at one end. Half of them are the points themselves."""
    stored = ops._stored(points[None])
    width = 10 ** random.uniform(-9, 0, len(points)) * (random.random(len(points)) < 0.5)
    upward = random.random(len(points)) < 0.5
    return Box(stored.low - width * ~upward, stored.high + width * upward)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("operation", FORMULAS)
def test_an_operation_holds_every_way_to_compute_it(operation, dtype):
    random, fmt = np.random.default_rng(0), FORMATS[dtype]
    ops, count = IntervalOps(None, fmt), 3 if operation == "blend" else 2
    points = operands(random, dtype, count)
    boxes = [around(ops, part, random) for part in points]
    with np.errstate(all="ignore"):
        low, high = getattr(ops, operation)(*boxes)
        for place, values in enumerate(points.T):
            for value in results(operation, list(values), fmt):
                assert Fraction(low[0, place]) <= value <= Fraction(high[0, place])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("operation", FORMULAS)
def test_a_form_holds_the_result_for_the_operands_own_place_in_it(operation, dtype):
    random, fmt = np.random.default_rng(1), FORMATS[dtype]
    intervals, count = IntervalOps(None, fmt), 3 if operation == "blend" else 2
    points = operands(random, dtype, count)[:, 100:]
    boxes = [around(intervals, part, random) for part in points]
    whole = linked(Region.of(Box(*(np.vstack(ends).T for ends in zip(*boxes, strict=True)))), count)
    ops = RegionOps(intervals, count)
    image = getattr(ops, operation)(*ops.split(whole, 1, count))
    for row, values in enumerate(points.T):
        offsets = [
            Fraction(float(x)) - Fraction(c) for x, c in zip(values, whole.centre[row], strict=True)
        ]
        radii = map(Fraction, whole.generators[row].diagonal())
        place = [d / r if r else 0 for d, r in zip(offsets, radii, strict=True)]
        slopes = map(Fraction, image.generators[row, :, 0])
        line = Fraction(image.centre[row, 0]) + sum(map(Fraction.__mul__, slopes, place))
        for value in results(operation, list(values), fmt):
            assert abs(value - line) <= Fraction(image.radius[row, 0])
            assert Fraction(image.low[row, 0]) <= value <= Fraction(image.high[row, 0])


def point(*values):
    return Box(np.array([values], dtype=float), np.array([values], dtype=float))


@pytest.mark.parametrize("dtype", FORMATS)
def test_holding_a_value_does_not_widen_its_box(dtype):
    ops, held = IntervalOps(None, FORMATS[dtype]), Box(np.array([[0.75]]), np.array([[1.5]]))
    assert ops.add(ops.multiply(point(1), held), point(0)) == held
    assert ops.blend(point(0), point(5), held) == held
    assert ops.activate("tanh", point(0)) == point(0)


def test_an_operation_that_can_overflow_is_rejected():
    ops, large = IntervalOps(None, FORMATS["float16"]), point(40_000)
    with pytest.raises(Rejected, match="overflow"):
        ops.add(large, large)
    with pytest.raises(Rejected, match="overflow"):
        ops.multiply(large, point(2))
    with pytest.raises(Rejected, match="overflow"):  # 0 times an infinite difference is a NaN.
        ops.blend(point(0), large, point(-40_000))
