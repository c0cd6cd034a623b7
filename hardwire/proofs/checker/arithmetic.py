"""What a certificate assumes about floats: the rounding model and the activation contract.

The checker itself computes in IEEE float64, with +, -, *, /, √ and powers of two only. Every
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

    @property
    def is_wide(self) -> bool:
        """Whether it has 32 bits or more, so that the kernels run it."""
        return self.precision > 16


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
NEGLIGIBLE = 2.0**-1000  # More than a float64 operation of the checker can lose to underflow.


def assumptions(arithmetic: str, *activations: str) -> tuple[str, ...]:
    """The model, in sentences for a verdict."""
    if arithmetic == "exact":
        return ("real arithmetic on the stored weights, with no rounding",)
    fmt = FORMATS[arithmetic]
    near = f"is within {fmt.alpha:.3g} of the true value, and exactly"
    growing = f"is within {fmt.alpha:.3g}·(1 + v) of the true value v, and exactly"
    contract = {
        "sigmoid": f"the logistic {near} 0 from -{fmt.logistic_zero:g} down",
        "tanh": f"tanh {near} 0 at 0 and ±1 beyond ±{fmt.tanh_one:g}",
        "relu": "ReLU is exact",
        "exp": f"exp {growing} 1 at 0 and 0 from -{fmt.logistic_zero:g} down",
        "softplus": f"softplus {growing} 0 from -{fmt.logistic_zero:g} down",
        "norm": "the norm's divisor is computed in float32 or wider",
    }
    return (
        f"each sum and product rounds to nearest in {arithmetic} or wider, in any order, "
        "fused or not; subnormals may be flushed to zero",
        *(contract[activation] for activation in dict.fromkeys(activations)),
    )


def softmax_lead(labels: int, fmt: Format) -> float:
    """The lead that a softmax, or its logarithm, is assumed not to round away.

    The winner's share is at least 1 / labels, so its logarithm is at most ln(labels) in size. A
    lead of d multiplies the ratio of two shares by exp(d), which a few roundings, each of at most
    alpha / 4, cannot undo.
    """
    return 4 * fmt.alpha * max(1, (labels - 1).bit_length())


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


def _logistic_roughly(z: Floats) -> Box:
    """The same, but from ±40 on it is only known to be within exp(-40) < 2^-53 of its limit.

    Most sums in a compiled network are that large, and this spares them the series.
    """
    is_far, is_high = abs(z) >= 40, z > 0
    if not is_far.any():
        return logistic(z)
    low, high = np.where(is_high, 1 - 2.0**-53, 0.0), np.where(is_high, 1.0, 2.0**-53)
    low[~is_far], high[~is_far] = logistic(z[~is_far])
    return Box(low, high)


def enclose(activation: str, low: ArrayLike, high: ArrayLike, fmt: Format) -> Box:
    """Every value that a unit can be read as, when its computed sum lies in [low, high]."""
    ends = np.array([low, high], dtype=np.float64)
    if activation == "linear":
        return flushed(Box(*ends), fmt)
    if activation == "relu":
        return flushed(Box(*np.maximum(ends, 0.0)), fmt)
    error = fmt.alpha + 2.0**-50  # The extra covers the roundings below.
    if activation == "sigmoid":
        true, is_zero = _logistic_roughly(ends), ends[1] <= -fmt.logistic_zero
        least = np.where(is_zero, 0.0, true.low[0] - error)
        most = np.where(is_zero, 0.0, true.high[1] + error)
        return flushed(Box(least, most), fmt)
    if activation != "tanh":
        raise Rejected(f"the activation contract says nothing of {activation}")
    true = _logistic_roughly(2 * ends)  # tanh z = 2 σ(2z) - 1.
    saturated = (ends[0] >= fmt.tanh_one) | (ends[1] <= -fmt.tanh_one)
    is_sign = saturated | ((ends[0] == 0) & (ends[1] == 0))
    least = np.where(is_sign, np.sign(ends[0]), 2 * true.low[0] - 1 - error)
    most = np.where(is_sign, np.sign(ends[0]), 2 * true.high[1] - 1 + error)
    return flushed(Box(least, most), fmt)


def flushed(box: Box, fmt: Format) -> Box:
    """Hardware may read a subnormal number as 0."""
    low = np.where((box.low > 0) & (box.low < fmt.tiny), 0.0, box.low)
    return Box(low, np.where((box.high < 0) & (box.high > -fmt.tiny), 0.0, box.high))


def grains(values: Array) -> Floats:
    """For each entry, the largest power of two that divides it. For 0 that is infinite."""
    fraction, exponent = np.frexp(values.astype(np.float64))
    digits = np.ldexp(fraction, 53).astype(np.int64)
    lowest_bit = (digits & -digits).astype(np.float64)
    return np.where(digits == 0, np.inf, np.ldexp(lowest_bit, exponent - 53))


def grain(*arrays: Array) -> float:
    """The largest power of two that divides every entry."""
    distinct = [np.unique(array[array != 0].astype(np.float64)) for array in arrays]
    return float(grains(np.concatenate(distinct)).min(initial=2.0**1000))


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

    At most ``count`` of its terms are not zero, and their sizes total at most ``size``. ``slack``
    is the :func:`own_error` of ``exact`` and ``size``.

    Lemma 1. The error is at most g * size + 4 * count * tiny * (1 + g) * max(reach, 1), where
    g = (1 + u)^count - 1 and u is the rounding unit.

    Proof. Adding 0 is exact, so in any bracketing a term meets at most count - 1 additions that
    round, and one multiplication. Each scales it by a factor within 1 ± u. So the term changes by
    at most g times its size. A wider format or a fused operation only rounds less. Each term also
    has at most four chances to lose a number below ``tiny``: its weight, its product, a partial
    sum, and a sum of units that a kernel forms before it weights them. Such a loss is then
    multiplied by at most ``reach``, and by at most 1 + g in the later roundings. ∎

    Lemma 2. If every term is a multiple of ``step``, a power of two no less than ``tiny``, and
    neither the positive nor the negative terms total over 2^precision steps, there is no error.

    Proof. Every term and partial sum is a whole number of steps, and at most 2^precision of them.
    So it is a normal float or 0, and no operation rounds. The same holds for the checker's own
    sums, since their error is a whole number of steps and ``slack`` is less than one. ∎

    Both need that nothing overflows. No partial sum is larger than ``size`` plus the error.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        error = rounding_error(size, count, slack=slack, reach=reach, fmt=fmt)
        # The positive terms total (size + sum) / 2, and the negative ones (size - sum) / 2.
        one_sided = np.maximum(size + exact.high, size - exact.low) / 2
        step = np.asarray(step)
        limit = np.minimum(step * 2.0**fmt.precision, fmt.largest)
        lossless = (step >= fmt.tiny) & (slack < step) & (one_sided <= limit)
        if not (lossless | (size + error <= fmt.largest)).all():
            raise Rejected(f"a sum can overflow {fmt.name}, or has too many terms for it")
    error = np.where(lossless, 0.0, error)
    return Box(exact.low - error, exact.high + error)


def rounding_error(
    size: Floats, count: Floats | float, *, slack: Floats, reach: float, fmt: Format
) -> Floats:
    """The bound of lemma 1 in :func:`computed`, with the checker's own ``slack`` added."""
    x = np.asarray(count * fmt.unit)
    # g <= e^x - 1. Up to x = 1 the series' tail is at most (e - 2) x², and e^x < 2^(1.5 x).
    growth = x + 0.72 * x * x
    if (x > 1).any():
        beyond = np.ldexp(1.0, np.minimum(1.5 * x + 1, 2000).astype(np.int32))
        growth = np.where(x <= 1, growth, beyond)
    underflow = 4 * count * (fmt.tiny + NEGLIGIBLE) * (1 + growth) * max(reach, 1.0)
    return np.asarray((growth * (size + slack) + underflow + slack) * (1 + 2.0**-40))
