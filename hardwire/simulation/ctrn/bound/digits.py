"""From balls round the exact values to the numbers that a user gets, and what holds of them."""

from fractions import Fraction
from math import ceil, log2
from typing import Any, NamedTuple

from flint import arb, ctx
from mpmath import libmp, mp

from hardwire.simulation.ctrn.bound.defects import ZERO, Audit, Ball, ball
from hardwire.simulation.ctrn.bound.growth import Rule, errors
from hardwire.simulation.ctrn.problem import Problem, waking_times

_SPARE_BITS = 16  # Kept beyond the digits that were asked for, so that rounding costs none.


class Rounded(NamedTuple):
    """``rows`` of mpmath numbers, each within ``error_bound`` of every point of its ball.

    A value other than 0 is also right to within 10^-``digits`` / 2 of its own size, if ``digits``
    is not 0. A 0 is exact, unless ``vanished`` says that a value was too small to resolve.
    """

    rows: list[list[Any]]
    digits: int
    error_bound: Any
    vanished: bool


def enclose(audit: Audit, rule: Rule) -> list[list[Ball]] | None:
    """For each time and neuron, a ball that holds the exact y. None if the rule finds no bound."""
    bounds = errors(audit.problem, audit.parts, rule)
    if bounds is None:
        return None
    with ctx.workprec(audit.precision):
        rows = [
            [value + arb(0, error) for value, error in zip(values, row, strict=True)]
            for values, row in zip(zip(*audit.values, strict=True), bounds, strict=True)
        ]
    return with_exact_zeros(audit.problem, rows)


def with_exact_zeros(problem: Problem, rows: list[list[Ball]]) -> list[list[Ball]]:
    """The rows, with 0 for each neuron that nothing has reached yet."""
    wakes = waking_times(problem)
    return [
        [ZERO if time <= wake else value for value, wake in zip(row, wakes, strict=True)]
        for time, row in zip(problem.times, rows, strict=True)
    ]


def exactly(values: list[Fraction], digits: int) -> list[Ball]:
    """Fractions as balls that are fine enough for ``digits``."""
    with ctx.workprec(2 * _bits(digits)):
        return [ball(value) for value in values]


def rounded(balls: list[list[Ball]], digits: int, depth: int) -> Rounded:
    """Up to ``digits`` digits. A value that lacks them, and is below 10^-``depth``, becomes 0."""
    rows: list[list[Any]] = []
    bits, reached, worst, vanished = _bits(digits), digits, ZERO, False
    with ctx.workprec(bits):
        tiny = arb(10) ** -depth
        for row in balls:
            rows.append([])
            for exact in row:
                value = _to_mpmath(exact.mid(), bits)
                right = _right_digits(arb(value), exact, digits)
                if right < digits and abs(exact) < tiny:
                    value, vanished = mp.zero, True
                else:
                    reached = min(reached, right)
                # The error is that of the very number that is handed over.
                worst = worst.max((exact - arb(value)).abs_upper())
                rows[-1].append(value)
        return Rounded(
            rows, reached, _to_mpmath(worst.upper(), bits, libmp.round_ceiling), vanished
        )


def _right_digits(value: Ball, exact: Ball, most: int) -> int:
    """The greatest d up to ``most`` for which 2 · error · 10^d ≤ |value| is sure, or else 0."""
    error = (exact - value).abs_upper()
    for right in range(most, 0, -1):
        if 2 * error * 10**right <= abs(value):
            return right
    return 0


def _bits(digits: int) -> int:
    return ceil(digits * log2(10)) + _SPARE_BITS


def _to_mpmath(point: Ball, bits: int, rounding: str = libmp.round_nearest) -> Any:
    """A ball of radius 0, rounded to ``bits``. ``mpf()`` would use mpmath's global precision."""
    mantissa, exponent = point.man_exp()
    return mp.make_mpf(libmp.from_man_exp(int(mantissa), int(exponent), bits, rounding))
