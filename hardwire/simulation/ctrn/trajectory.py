"""A network's values at chosen times, by whichever integrator suits the request."""

import warnings
from fractions import Fraction
from typing import Any

import numpy as np

from hardwire.networks.reals import Reals, rational
from hardwire.simulation.ctrn.signals import Signal
from hardwire.support import limits
from hardwire.support.arrays import Array, Floats
from hardwire.support.display import Drawable
from hardwire.support.errors import HardwireError, HardwireWarning, require_choice, require_whole

FLOAT_METHODS = ("adaptive", "rk4")
PRECISE_METHODS = ("taylor", "chebyshev")
TOLERANCE = 1e-12
STEP = 0.1
_FINEST = 1e-15  # Below this, rounding swamps the error estimate.


class Trajectory(np.ndarray[Any, Any], Drawable):
    """An array with a row for each time and a column for each neuron, and how it was made.

    A slice of it, or a result computed from it, is a plain array.

    Attributes:
        times: The times, as float64.
        unit_names: A name for each column.
        method: The integrator that was used.
        digits: The significant digits that hold in every value other than 0, or None for float64.
            They are proved if there is an ``error_bound``. Otherwise two runs agree on them.
        error_bound: No value is further than this from the exact solution. It is an mpmath
            number, or None if no bound was proved, as in float64.
    """

    times: Floats
    unit_names: tuple[str, ...]
    method: str
    digits: int | None
    error_bound: Any = None

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, Trajectory) and source.shape == self.shape:
            vars(self).update(vars(source))
            if self.dtype != source.dtype:
                self.digits = self.error_bound = None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __reduce__(self) -> Any:
        return _trajectory, (np.asarray(self), vars(self))

    def _scene(self) -> dict[str, object]:
        # A view of another shape, such as a transpose, has lost its times.
        return {"trajectory": self} if "times" in vars(self) else {}


def _trajectory(values: Array, facts: dict[str, Any]) -> Trajectory:
    result = values.view(Trajectory)
    vars(result).update(facts)
    return result


def integrate(
    signal: Signal,
    times: Any,
    *,
    digits: int | None = None,
    method: str | None = None,
    tolerance: float | None = None,
    step: float | None = None,
) -> Trajectory:
    """y at ``times``, which may come in any order."""
    _require_options(digits, method, tolerance, step)
    net, when = signal.net, _times(times)
    limits.DENSE.check(when.shape[0] * net.units, "the trajectory")
    facts: dict[str, Any] = {"times": when.nearest, "unit_names": net.unit_names}
    if digits is not None:
        values, accuracy = _precisely(signal, when.fractions(), int(digits), method)
        return _trajectory(values, facts | accuracy)
    method, values = method or "adaptive", np.empty((when.shape[0], net.units))
    order, filled = when.nearest.argsort(), 0
    if len(order):
        for block in _blocks(signal, when.nearest[order], method, tolerance, step):
            values[order[filled : filled + len(block)]] = block
            filled += len(block)
    return _trajectory(values, facts | {"method": method, "digits": None})


def _blocks(signal: Signal, times: Floats, method: str, tolerance: Any, step: Any) -> Any:
    if method == "rk4":
        from hardwire.simulation.ctrn import runge_kutta

        return runge_kutta.blocks(signal, times, _positive("step", step, STEP))
    from hardwire.simulation.ctrn import adaptive

    allowed = _positive("tolerance", tolerance, TOLERANCE)
    if not _FINEST <= allowed < 1:
        raise HardwireError(
            f"tolerance is {allowed:g}. Give from {_FINEST:g} to below 1, or ask for digits."
        )
    return adaptive.blocks(signal, times, allowed)


def _precisely(
    signal: Signal, times: list[Fraction], digits: int, method: str | None
) -> tuple[Array, dict[str, Any]]:
    from hardwire.simulation.ctrn import precise

    distinct = sorted(set(times))
    solution = precise.solve(signal, distinct, digits, method)
    if solution.vanished:
        warnings.warn(
            f"some values are smaller than 1e-{solution.vanished}, and are given as 0. To resolve "
            "smaller ones, ask for more digits.",
            HardwireWarning,
            stacklevel=4,
        )
    if solution.digits < digits:
        warnings.warn(
            f"only {solution.digits} of the {digits} digits were confirmed, and none is proved, "
            "because the network magnifies small errors. Integrate for a shorter time, or ask for "
            "more digits.",
            HardwireWarning,
            stacklevel=4,
        )
    rows = dict(zip(distinct, solution.rows, strict=True))
    values = np.empty((len(times), signal.net.units), dtype=object)
    for row, time in zip(values, times, strict=True):
        row[:] = rows[time]
    accuracy = {"digits": solution.digits, "error_bound": solution.error_bound}
    return values, accuracy | {"method": solution.method}


def _times(times: Any) -> Reals:
    when = Reals.of("times", times)
    if len(when.shape) != 1:
        raise HardwireError("times must be a flat list of numbers, such as [0, 0.5, 1].")
    when.require("times", when.nearest >= 0, "time starts at 0")
    return when


def _positive(name: str, given: Any, default: float) -> float:
    if given is None:
        return default
    value = given if type(given) is float and 0 < given < 1e300 else float(rational(name, given))
    if value <= 0:
        raise HardwireError(f"{name} is {value:g}, but must be positive.")
    return value


def _require_options(digits: Any, method: str | None, tolerance: Any, step: Any) -> None:
    if method is not None:
        require_choice("method", method, FLOAT_METHODS + PRECISE_METHODS)
    if digits is None and method in PRECISE_METHODS:
        raise HardwireError(f"the method {method!r} is for high precision. Give digits too.")
    if digits is not None:
        limits.DIGITS.check(require_whole("digits", digits, 1), "the integration")
        if method in FLOAT_METHODS or tolerance is not None:
            raise HardwireError(
                "digits cannot be combined with a tolerance or with the float64 methods "
                "'adaptive' and 'rk4'. Leave one out."
            )
    if (step is not None and method != "rk4") or (tolerance is not None and method == "rk4"):
        raise HardwireError("step is for the method 'rk4' alone, and tolerance for 'adaptive'.")
