"""What a certificate assumes about floats: the rounding model and the activation contract.

The checker itself computes in IEEE float64, with +, -, *, / and powers of two only. Every
result is padded by a bound on that computation's own error.
"""

from dataclasses import dataclass
from math import factorial, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hardwire.support.arrays import Array, Floats


class Rejected(Exception):
    """The proof does not go through. The claim may still be true."""


class Box(NamedTuple):
    """Every value from ``low`` to ``high``, entry by entry."""

    low: Floats
    high: Floats


@dataclass(frozen=True, slots=True)
class Format:
    """A float format, and what its activations are allowed to do."""

    name: str
    precision: int  # Significant bits.
    unit: float  # The largest relative error of one rounding.
    tiny: float  # The smallest normal number.
    largest: float
    alpha: float  # The largest absolute error of the logistic and of tanh.
    logistic_zero: float  # The logistic is exactly 0 from minus this down.
    tanh_one: float  # tanh is exactly ±1 from this size up.


FORMATS = {
    entry.name: entry
    for entry in (
        Format("float64", 53, 2.0**-53, 2.0**-1022, 2.0**1000, 2.0**-49, 750, 20),
        Format("float32", 24, 2.0**-24, 2.0**-126, 2.0**128 - 2.0**104, 2.0**-20, 128, 20),
        Format("float16", 11, 2.0**-11, 2.0**-14, 65504.0, 2.0**-9, 128, 20),
        Format("bfloat16", 8, 2.0**-8, 2.0**-126, 2.0**128 - 2.0**120, 2.0**-6, 128, 20),
        Format("exact", 53, 0.0, 0.0, 2.0**1000, 0.0, inf, inf),
    )
}

_LOG_2 = 0.6931471805599453
_TAYLOR = [1 / factorial(power) for power in range(13, -1, -1)]
_EXP_ERROR = 2.0**-38
_NEGLIGIBLE = 2.0**-1000  # More than a float64 operation of the checker can lose to underflow.


def assumptions(arithmetic: str, activation: str) -> tuple[str, ...]:
    """The model, in sentences for a verdict."""
    if arithmetic == "exact":
        return ("real arithmetic on the stored weights, with no rounding",)
    fmt = FORMATS[arithmetic]
    near = f"is within {fmt.alpha:.3g} of the true value, and exactly"
    contract = {
        "sigmoid": f"the logistic {near} 0 from -{fmt.logistic_zero:g} down",
        "tanh": f"tanh {near} ±1 beyond ±{fmt.tanh_one:g}",
        "relu": "ReLU is exact",
    }
    return (
        f"each sum and product rounds to nearest in {arithmetic} or wider, in any order, "
        "fused or not; subnormals may be flushed to zero",
        contract[activation],
    )


def logistic(z: Floats) -> Box:
    """An enclosure of the true 1 / (1 + exp(-z)).

    Write -|z| = k ln 2 + r. With |z| <= 600, the computed r is off by under 2^-42, and
    |r| < 0.35. The Taylor remainder is under 2^-56 and the other roundings under 2^-47, all
    relative, so 2^-38 covers them. Beyond 600 the monotone function is bounded by its limit.
    """
    x = -np.minimum(np.abs(z), 600.0)
    k = np.rint(x / _LOG_2)
    r, series = x - k * _LOG_2, 0.0 * x
    for coefficient in _TAYLOR:
        series = series * r + coefficient
    small = np.ldexp(series, k.astype(np.int32))
    value = np.where(z < 0, small, 1.0) / (1 + small)
    low = np.where(z < -600, 0.0, value * (1 - _EXP_ERROR))
    return Box(low, np.minimum(value * (1 + _EXP_ERROR), 1.0))


def enclose(activation: str, low: ArrayLike, high: ArrayLike, fmt: Format) -> Box:
    """Every value that a unit can be read as, when its computed sum lies in [low, high]."""
    ends = np.array([low, high], dtype=np.float64)
    if activation == "relu":
        return flushed(Box(*np.maximum(ends, 0.0)), fmt)
    error = fmt.alpha + 2.0**-50  # The extra covers the roundings below.
    if activation == "sigmoid":
        true, live = logistic(ends), ends[1] > -fmt.logistic_zero
        return flushed(Box(live * (true.low[0] - error), live * (true.high[1] + error)), fmt)
    true = logistic(2 * ends)
    saturated = (ends[0] >= fmt.tanh_one) | (ends[1] <= -fmt.tanh_one)
    least = np.where(saturated, np.sign(ends[0]), 2 * true.low[0] - 1 - error)
    most = np.where(saturated, np.sign(ends[0]), 2 * true.high[1] - 1 + error)
    return flushed(Box(least, most), fmt)


def flushed(box: Box, fmt: Format) -> Box:
    """Hardware may read a subnormal number as 0."""
    low = np.where((box.low > 0) & (box.low < fmt.tiny), 0.0, box.low)
    return Box(low, np.where((box.high < 0) & (box.high > -fmt.tiny), 0.0, box.high))


def grain(*arrays: Array) -> float:
    """The largest power of two that divides every entry."""
    finest = 1000
    for array in arrays:
        fraction, exponent = np.frexp(np.unique(array[array != 0].astype(np.float64)))
        digits = np.ldexp(fraction, 53).astype(np.int64)
        lowest_bit = np.frexp((digits & -digits).astype(np.float64))[1] - 1
        finest = int((exponent - 53 + lowest_bit).min(initial=finest))
    return float(np.ldexp(1.0, finest))


def own_error(terms: Floats, scale: Floats) -> Floats:
    """A bound on the checker's error in sums of ``terms`` numbers whose sizes total ``scale``.

    One such sum errs by about terms * scale / 2^53, and a bound combines fewer than 32 of them.
    """
    return (terms + 16) * scale * 2.0**-48


def computed(
    exact: Box,
    size: Floats,
    count: Floats,
    *,
    slack: Floats,
    step: ArrayLike,
    reach: float,
    fmt: Format,
) -> Box:
    """Enclose a sum as floats compute it, in any order, from bounds on the ``exact`` sum.

    At most ``count`` terms are non-zero, and their sizes total at most ``size``. A term meets at
    most ``count`` roundings, so the error is at most g * size, with g = (1 + u)^count - 1.
    Underflow adds up to ``tiny`` for each operation and each subnormal weight, magnified by no
    more than ``reach``. ``slack`` is the :func:`own_error` of ``exact`` and ``size``.

    If every term is a multiple of ``step``, a power of two, and neither the positive nor the
    negative terms total over 2^precision steps, every partial sum is a float: there is no error.
    A slack below one step shows that the checker's own sums were exact too.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        x = count * fmt.unit
        # g <= e^x - 1, and e - 2 < 0.72 bounds the series' tail up to x = 1.
        beyond = np.ldexp(1.0, np.minimum(1.5 * x + 1, 2000).astype(np.int32))
        growth = np.where(x <= 1, x + 0.72 * x * x, beyond)
        underflow = 4 * count * (fmt.tiny + _NEGLIGIBLE) * (1 + growth) * max(reach, 1.0)
        error = (growth * (size + slack) + underflow + slack) * (1 + 2.0**-40)
        one_sided = np.maximum(size + exact.high, size - exact.low) / 2
        step = np.asarray(step)
        limit = np.minimum(step * 2.0**fmt.precision, fmt.largest)
        lossless = (step >= fmt.tiny) & (slack < step) & (one_sided <= limit)
        if not (lossless | (size + error <= fmt.largest)).all():
            raise Rejected(f"a sum can overflow {fmt.name}, or has too many terms for it")
    error = np.where(lossless, 0.0, error)
    return Box(exact.low - error, exact.high + error)
