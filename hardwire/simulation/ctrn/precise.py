"""As many digits as were asked for, confirmed by a second run."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, inf, log2, log10
from random import Random
from typing import NamedTuple

from hardwire.simulation.ctrn.problem import Problem, waking_times
from hardwire.support import limits
from hardwire.support.progress import progress

Rows = list[list[Fraction]]
Solver = Callable[[Problem, int, Callable[[float], object]], Rows]

_MARGIN = 3  # Digits for the errors of the steps adding up.
_APART = 5  # Digits between one run and the next, which gives them other orders and steps.
_DEPTH = 100  # The digits that may be lost before we give up, or twice those asked for if more.
# Measured: the Taylor method is the quicker up to about this many cells, if a delay is zero.
_CELLS = 1500


class Solution(NamedTuple):
    """y at each time, and the significant ``digits`` on which the last two runs agree.

    Values that were too small to resolve are given as 0. They lie below 10^-``vanished``.
    """

    rows: Rows
    digits: int
    vanished: int | None


def choose(problem: Problem) -> str:
    """The method that is likely to be quicker."""
    delays = {edge.delay for edges in problem.edges for edge in edges}
    instant = 0 in delays or not delays
    return "taylor" if instant and problem.end // problem.grid <= _CELLS else "chebyshev"


def solve(problem: Problem, digits: int, method: str) -> Solution:
    """A sensitive network, or a value near 0, loses digits. The precision rises by the loss."""
    # A step costs about a thousand in float64, and is no longer than about the least k.
    steps = 1000 * int(problem.end / min(problem.k))
    limits.INTEGRATION_STEPS.check(steps, "integrating for so many time constants (k)")
    solver, wakes = _solver(method), waking_times(problem)
    # A tiny push off an equilibrium may be all that moves the network, so start with room for it.
    pushes = [*problem.history, *(offset for row in problem.offsets for offset in row)]
    pushes += [edge.weight for edges in problem.edges for edge in edges]
    faint = ceil(-min((_log10(abs(push)) for push in pushes if push), default=0))
    extra = faint if faint > _APART else 0
    working, depth = max(digits, 10) + _MARGIN + extra, max(_DEPTH, 2 * digits)
    ceiling, sign = working + depth, 1

    def run(precision: int) -> Rows:
        nonlocal sign
        sign = -sign
        nudged = _nudged(problem, Fraction(sign, 10**precision), wakes)
        with progress(f"{precision} digits", total=100, unit="%") as advance:
            done = 0.0

            def report(share: float) -> None:
                nonlocal done
                advance(int(done + 100 * share) - int(done))
                done += 100 * share

            return solver(nudged, ceil(precision * log2(10)) + 3, report)

    coarse, gap = run(working), _APART
    while True:
        fine = run(working + gap)
        found = _compare(problem, wakes, coarse, fine, digits, working, depth + extra)
        if found.digits == digits or working >= ceiling:
            return found
        # The coarse run lacked digits. The fine one has them if its gap covered the loss.
        lost, working = digits - found.digits, working + gap
        wanted = working if found.digits < 2 else _APART if lost < gap else lost - gap + 2 * _APART
        coarse, gap = fine, max(min(wanted, ceiling - working), _APART)


def _nudged(problem: Problem, size: Fraction, wakes: list[float]) -> Problem:
    """The problem with each history and threshold moved by about ``size``, the run's own error.

    Rounding alone can make two runs err alike: both may round a slight asymmetry away, and stay
    on an unstable symmetric path. Successive runs are nudged opposite ways, so they part there.
    """
    random = Random(0)
    moves = [
        size * random.choice((-1, 1)) * random.randrange(512, 1024) / 1024 if wake < inf else 0
        for wake in wakes
    ]

    def moved(values: list[Fraction]) -> list[Fraction]:
        return [value + move for value, move in zip(values, moves, strict=True)]

    return replace(problem, history=moved(problem.history), offsets=[*map(moved, problem.offsets)])


def _compare(
    problem: Problem, wakes: list[float], coarse: Rows, fine: Rows,
    digits: int, working: int, depth: int,
) -> Solution:  # fmt: skip
    """The fine run, with the digits, up to ``digits``, that every value shares with the coarse."""
    # Two runs that both lose a value agree on 0, so a difference counts as at least the noise.
    noise, least = Fraction(1, 10**working), Fraction(1, 10**depth)
    rows, reached, vanished = [list(row) for row in fine], digits, None
    for time, rough, row in zip(problem.times, coarse, rows, strict=True):
        for i, value in enumerate(row):
            error = 2 * max(abs(rough[i] - value), noise)
            shared = floor(_log10(abs(value) / error)) if abs(value) > error else 0
            if time <= wakes[i]:
                row[i] = Fraction(0)
            elif shared < digits and abs(value) + error < least:
                row[i], vanished = Fraction(0), depth
            else:
                reached = min(reached, shared)
    return Solution(rows, reached, vanished)


def _solver(method: str) -> Solver:
    if method == "taylor":
        from hardwire.simulation.ctrn import taylor

        return taylor.solve
    from hardwire.simulation.ctrn import chebyshev

    return chebyshev.solve


def _log10(value: Fraction) -> float:
    return log10(value.numerator) - log10(value.denominator)
