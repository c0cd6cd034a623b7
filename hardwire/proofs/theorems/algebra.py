"""Deriving the bounds on the tolerance ε and the gain c with sympy."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import sympy

from hardwire.encodings.bounds import Bound
from hardwire.proofs.theorems.claims import require

EPSILON, GAIN = sympy.symbols("ε c", positive=True)
# The library's biases and margins take symbols. Its bounds on ε and c are computed in floats, so
# those can only be compared with the derived formulas, at some sizes.
SIZES = (2, 3, 16, 2048)
COMPARED = f"The library's own bounds equal these at the sizes {', '.join(map(str, SIZES))}."


def logistic(z: Any) -> Any:
    return 1 / (1 + sympy.exp(-z))


def size(name: str) -> Any:
    return sympy.Symbol(name, positive=True, integer=True)


def same(left: Any, right: Any) -> bool:
    return bool(sympy.cancel(left - right) == 0)


def require_margin(margin: Any, *, on: Sequence[Any], off: Sequence[Any]) -> None:
    """The worst sums, over c, for a unit that must be on or off lie just ``margin`` from zero."""
    clearances = [*on, *(-total for total in off)]
    for clearance in clearances:
        require(same(clearance, margin), f"a worst case clears zero by {clearance}, not {margin}")


@cache
def _gain_for_a_margin() -> tuple[Any, Any]:
    """The c at which a sum of -c × margin gives exactly ε. The logistic's symmetry gives 1 - ε."""
    margin = sympy.Symbol("μ", positive=True)
    (gain,) = sympy.solve(logistic(-GAIN * margin) - EPSILON, GAIN)
    return gain, margin


def derive_bounds(margin: Any, count: Any, bound: Callable[[int], Bound]) -> str:
    """Solve for ε and c, and require the library's ``bound`` to be those formulas at ``SIZES``."""
    require(sympy.diff(margin, EPSILON).is_negative, f"the margin {margin} does not fall with ε")
    (limit,) = sympy.solve(margin, EPSILON)
    general, symbol = _gain_for_a_margin()
    gain = general.subs(symbol, margin)
    for value in SIZES:
        used, largest = bound(value), limit.subs(count, value)
        epsilon = largest / 3  # Any ε within the limit would do.
        least = gain.subs({count: value, EPSILON: epsilon})
        require(
            math.isclose(used.limit, largest)
            and math.isclose(used.least_gain(float(epsilon)), least),
            f"at {count} = {value}, the library's bounds are not ε < {limit} and c ≥ {gain}",
        )
    return f"ε < {limit} and c ≥ {gain}"
