"""The checker's own arithmetic, and the contract that it assumes of each back end."""

from fractions import Fraction
from functools import reduce

import mpmath
import numpy as np
import pytest

from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.floats import DTYPES, numpy_type
from hardwire.networks.matrix import Matrix
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Rejected, enclose, grain, logistic
from hardwire.proofs.checker.boxes import sums


def arguments(dtype):
    """Every finite 16-bit value, or a spread of wider ones."""
    if numpy_type(dtype).itemsize == 2:
        values = np.arange(1 << 16, dtype=np.uint16).view(numpy_type(dtype))
        with np.errstate(invalid="ignore"):
            return values[np.isfinite(values)]
    random, count = np.random.default_rng(0), 1 << 16
    spread = random.choice([-1, 1], count) * 10 ** random.uniform(-38, 38, count)
    return np.concatenate([random.uniform(-25, 25, count), np.arange(-1024, 1024), spread]).astype(
        dtype
    )


def assert_within_contract(activation, z, values):
    fmt, wide, got = FORMATS[z.dtype.name], z.astype(np.longdouble), values.astype(np.longdouble)
    true = np.tanh(wide) if activation == "tanh" else (1 + np.tanh(wide / 2)) / 2
    assert abs(got - true).max() <= fmt.alpha
    if activation == "tanh":
        assert (got == np.sign(wide))[abs(wide) >= fmt.tanh_one].all()
    else:
        assert not got[wide <= -fmt.logistic_zero].any()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_numpy_keeps_the_activation_contract(activation, dtype):
    z = arguments(dtype)
    values = ACTIVATIONS[activation](z)
    assert values.dtype == z.dtype
    assert_within_contract(activation, z, values)


@pytest.mark.xdist_group("kernels")
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_the_kernels_keep_the_activation_contract(activation, dtype):
    from hardwire.simulation.kernels import lanes

    z = arguments(dtype)
    values = np.full_like(z, np.nan)
    lanes.activate_all(lanes.ACTIVATION_CODES[activation], z, values)
    assert_within_contract(activation, z, values)


def test_a_logistic_that_is_only_clamped_breaks_the_contract():
    z = arguments("float32")
    with pytest.raises(AssertionError):
        assert_within_contract("sigmoid", z, ACTIVATIONS["sigmoid"](z.clip(-60, 60)))


def test_the_logistic_enclosure_holds_the_true_value_and_is_narrow():
    random = np.random.default_rng(0)
    z = np.concatenate([random.normal(size=500) * scale for scale in (1e-9, 1, 30, 400)])
    box = logistic(z)
    with mpmath.workdps(60):
        for point, low, high in zip(z.tolist(), *(end.tolist() for end in box), strict=True):
            assert low <= 1 / (1 + mpmath.exp(-point)) <= high
    assert (box.high - box.low).max() < 1e-10


def test_only_a_wholly_saturated_interval_is_a_point():
    single = FORMATS["float32"]
    assert enclose("sigmoid", -500, -128, single) == (0, 0)
    assert enclose("tanh", 20, 99, single) == (1, 1)
    assert enclose("sigmoid", -500, -127, single).low < 0
    assert enclose("tanh", 19, 99, single).high > 1


def test_grain_is_the_largest_common_power_of_two():
    assert [grain(np.array(row)) for row in ([12, 40, 0], [0.75, 2], [-64.0])] == [4, 0.25, 64]


def shuffled_total(terms, random):
    """Add in a random tree, rounding each sum to the terms' own format."""
    terms = list(terms)
    while len(terms) > 1:
        terms.append(
            terms.pop(random.integers(len(terms))) + terms.pop(random.integers(len(terms)))
        )
    return terms[0]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("binary", [False, True])
def test_a_sum_in_any_order_stays_in_its_enclosure(dtype, binary):
    random, kind = np.random.default_rng(0), numpy_type(dtype)
    for width in [1, 2, 3, 5, 9, 40] * 15:
        scale = 10.0 ** random.integers(-6, 3)
        weights = random.integers(-200, 300, width + 1) * (1 if binary else scale / 137)
        units = random.integers(2, size=width) if binary else random.uniform(-1, 1, width)
        weights, units = weights.astype(kind), units.astype(kind)
        point = units.astype(float)[None]
        matrix = Matrix.from_dense(weights[None, 1:], dtype)
        low, high = sums(matrix, [weights[:1]], Box(point, point), FORMATS[dtype])
        terms = [weights[0], *(weights[1:] * units)]
        exact = sum(
            Fraction(float(w)) * Fraction(u) for w, u in zip(weights, [1, *point[0]], strict=True)
        )
        totals = [reduce(np.add, terms), *(shuffled_total(terms, random) for _ in range(8)), exact]
        assert all(low.item() <= float(total) <= high.item() for total in totals)


def test_units_that_are_added_before_they_are_weighted_are_allowed_for():
    single = FORMATS["float32"]
    huge, minute = np.full((1, 2), 2.0**127), np.array([[1.5, -1]]) * single.tiny
    with pytest.raises(Rejected, match="overflow"):
        sums(Matrix.from_dense([[2.0**-120] * 2], "float32"), [], Box(huge, huge), single)
    low, high = sums(
        Matrix.from_dense([[2.0**127] * 2], "float32"), [], Box(minute, minute), single
    )
    assert low <= 0 < 1 <= high


def test_a_subnormal_weight_may_be_read_as_zero_though_its_product_is_normal():
    large = np.full((1, 1), 1024.0)
    matrix = Matrix.from_dense([[2.0**-20]], "float16")
    low, high = sums(matrix, [], Box(large, large), FORMATS["float16"])
    assert low <= 0 < 2.0**-10 <= high


def test_a_sum_that_can_overflow_is_rejected():
    matrix, ones = Matrix.from_dense([[60000, 60000, -60000]], "float16"), np.ones((1, 3))
    with pytest.raises(Rejected, match="overflow"):
        sums(matrix, [], Box(ones, ones), FORMATS["float16"])


@pytest.mark.parametrize("z", [19.9, 20, 39.9, 40, 41, 599, 1e300])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_sum_far_out_is_enclosed_without_the_series(z, sign):
    with mpmath.workdps(60):
        tanh, sigmoid = mpmath.tanh(sign * z), (1 + mpmath.tanh(sign * z / 2)) / 2
        for activation, true in (("tanh", tanh), ("sigmoid", sigmoid)):
            low, high = map(float, enclose(activation, sign * z, sign * z, FORMATS["exact"]))
            assert low <= true <= high < low + 2.0**-34
