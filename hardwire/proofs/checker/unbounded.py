"""The contracts of exp, softplus and the norm, whose errors grow with their values."""

import numpy as np

from hardwire.proofs.checker.arithmetic import (
    FORMATS,
    Box,
    Format,
    Rejected,
    flushed,
    logistic,
)
from hardwire.support.arrays import Floats

_OWN = 2.0**-40  # Covers the relative error of a few dozen of the checker's own operations.
_WIDEST_NORM = 1 << 16


def _exp(z: Floats) -> Box:
    """An enclosure of the true exp z, which is σ(z) / σ(-z). Beyond 600 it has no upper end."""
    above, below = logistic(z), logistic(-z)
    with np.errstate(divide="ignore"):
        return Box(above.low / below.high * (1 - _OWN), above.high / below.low * (1 + _OWN))


def _softplus(z: Floats) -> Box:
    """An enclosure of the true log(1 + exp z), which is max(z, 0) + log(1 + exp -|z|)."""
    small, straight = _exp(-abs(z)), np.maximum(z, 0)
    low, high = straight + _log_one_plus(small.low), straight + _log_one_plus(small.high)
    return Box(low * (1 - _OWN), high * (1 + _OWN))


def _log_one_plus(t: Floats) -> Floats:
    """2 atanh y, with y = t / (2 + t). For y up to 0.34, the series' tail is under 2^-49 of it."""
    y, series = t / (2 + t), 0.0 * t
    for power in range(31, 0, -2):
        series = series * y * y + 1 / power
    return 2 * y * series


UNBOUNDED = {"exp": _exp, "softplus": _softplus}


def enclose_unbounded(activation: str, x: Box, fmt: Format) -> Box:
    """Every value that exp or softplus can be read as. Both rise, and so does v ± α(1 + v)."""
    true = UNBOUNDED[activation]
    least, most = true(x.low).low, true(x.high).high
    error = fmt.alpha + _OWN
    with np.errstate(over="ignore", invalid="ignore"):
        least, most = least - error * (1 + least), most + error * (1 + most)
    if not (most <= fmt.largest).all():
        raise Rejected(f"{activation} can overflow {fmt.name}")
    is_zero = x.high <= -fmt.logistic_zero
    least, most = np.where(is_zero, 0.0, least), np.where(is_zero, 0.0, most)
    if activation == "exp":
        is_one = (x.low == 0) & (x.high == 0)
        least, most = np.where(is_one, 1.0, least), np.where(is_one, 1.0, most)
    return flushed(Box(least, most), fmt)


def norm_scale(x: Box, epsilon: float, fmt: Format) -> Box:
    """Every value of the computed 1 / sqrt(mean(x²) + epsilon), (batch, 1).

    The contract allows a relative error of n + 32 rounding units of float32, or of float64 in that
    format. A sum of n squares, the mean and the addition of epsilon cost at most n + 4 of them,
    which the root halves, and that leaves 16 and more for the root itself. Within the limits below
    nothing overflows, and what underflows is lost beside epsilon.
    """
    width, sizes = x.low.shape[1], np.maximum(-x.low, x.high)
    if not (1 <= width <= _WIDEST_NORM and 2.0**-60 <= epsilon <= 1 and (sizes <= 2.0**50).all()):
        raise Rejected("a norm's width, epsilon or entries are outside its contract")
    unit = fmt.unit if fmt.is_wide else FORMATS["float32"].unit
    # IEEE's square root is correctly rounded, so the checker's own steps err like those above.
    error = (width + 32) * (unit + 2.0**-52)
    nearest = np.maximum(np.maximum(x.low, -x.high), 0)
    least = (nearest * nearest).sum(axis=1, keepdims=True) / width + epsilon
    most = (sizes * sizes).sum(axis=1, keepdims=True) / width + epsilon
    return Box((1 - error) / np.sqrt(most), (1 + error) / np.sqrt(least))
