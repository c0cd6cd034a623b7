"""As many digits as were asked for: runs at a rising precision, until ``bound`` proves one.

Where no bound can be had within the budget, two runs that agree give an estimate instead.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from math import ceil, inf, log, log2, log10
from random import Random
from threading import Lock
from typing import Any, NamedTuple

from flint import arb, ctx

from hardwire.simulation.ctrn import chebyshev, taylor
from hardwire.simulation.ctrn.bound.absolute import AbsoluteRule
from hardwire.simulation.ctrn.bound.defects import Audit, Offer, Polynomial
from hardwire.simulation.ctrn.bound.digits import (
    Rounded,
    enclose,
    exactly,
    rounded,
    with_exact_zeros,
)
from hardwire.simulation.ctrn.bound.growth import Rule, errors
from hardwire.simulation.ctrn.bound.signed import SignedRule
from hardwire.simulation.ctrn.problem import Problem, pose, waking_times
from hardwire.simulation.ctrn.signals import Signal
from hardwire.support import limits
from hardwire.support.progress import progress

SOLVERS: dict[str, Callable[[Problem, int, Offer], None]] = {
    "taylor": taylor.solve,
    "chebyshev": chebyshev.solve,
}

_FLINT = Lock()  # FLINT's precision is one setting for the whole process.
_MARGIN = 5  # Digits for the errors of the steps adding up, and for values well below 1.
_APART = 5  # Digits between one run and the next, which gives them other orders and steps.
_DEPTH = 100  # The digits that may be lost before we give up, or twice those asked for if more.
_SLACK_BITS = 4  # How much finer than the audit a solver aims, so that few steps are turned down.
# Measured: the Taylor method is the quicker up to about this many cells, if a delay is zero.
_CELLS = 1500
# Measured: keeping signs costs less than another run up to about the first number of neurons. Up
# to the second, it is tried if all else fails.
_FEW_NEURONS, _MANY_NEURONS = 8, 32


class Solution(NamedTuple):
    """y at each time. The ``digits`` are proved, unless there is no ``error_bound``.

    Values that were too small to resolve are given as 0. They lie below 10^-``vanished``.
    """

    rows: list[list[Any]]
    method: str
    digits: int
    error_bound: Any | None
    vanished: int | None


class _Run(NamedTuple):
    working: int  # The digits that it aimed for in each step.
    audit: Audit


def solve(signal: Signal, times: list[Fraction], digits: int, method: str | None) -> Solution:
    """y at the increasing ``times``."""
    with _FLINT:
        if not any(times):
            rows = [exactly(signal.net.history.fractions(), digits) for _ in times]
            start = rounded(rows, digits, _DEPTH)
            return Solution(start.rows, method or "taylor", start.digits, start.error_bound, None)
        problem = pose(signal, times)
        return _Search(problem, digits, method or _quicker_method(problem)).finish()


def _quicker_method(problem: Problem) -> str:
    delays = {edge.delay for edges in problem.edges for edge in edges}
    instant = 0 in delays or not delays
    return "taylor" if instant and problem.end // problem.grid <= _CELLS else "chebyshev"


class _Search:
    """A sensitive network, or a value near 0, loses digits. The precision rises by the loss."""

    def __init__(self, problem: Problem, digits: int, method: str) -> None:
        # A step costs about a thousand in float64, and is no longer than about the least k.
        steps = 1000 * int(problem.end / min(problem.k))
        limits.INTEGRATION_STEPS.check(steps, "integrating for so many time constants (k)")
        self.problem, self.digits, self.method = problem, digits, method
        allowance, extra = max(_DEPTH, 2 * digits), _faintest_push(problem)
        self.first = max(digits, 10) + _MARGIN + extra
        self.ceiling = self.first + allowance
        self.depth = allowance + extra

    def finish(self) -> Solution:
        coarse, working, sign = None, self.first, 1
        while True:
            fine = _Run(working, self._run(working, sign))
            proved, wanted = self._prove(fine)
            if proved is not None:
                return self._solution(proved, proved.error_bound)
            if wanted is None:  # No proof is in reach, so settle for two runs that agree.
                wanted = working + _APART
                if coarse is not None:
                    estimate = self._estimate(coarse, fine)
                    if estimate.digits == self.digits or coarse.working >= self.ceiling:
                        return self._solution(estimate, None)
                    wanted = self._enough(coarse.working, estimate)
            coarse, sign = fine, -sign
            working = max(min(wanted, self.ceiling), working + _APART)

    def _run(self, working: int, sign: int) -> Audit:
        problem, bits = self.problem, ceil(working * log2(10))
        audit = Audit(problem, bits, allowed=arb(2) ** -bits)
        finer = bits + _SLACK_BITS + problem.magnitude
        with progress(f"{working} digits", total=100, unit="%") as advance:
            done, whole = 0, problem.end * len(problem.k)

            def offer(begin: int, end: int, polynomials: dict[int, Polynomial]) -> bool:
                nonlocal done
                if not audit.offer(begin, end, polynomials):
                    return False
                before, done = done, done + (end - begin) * len(polynomials)
                advance(100 * done // whole - 100 * before // whole)
                return True

            SOLVERS[self.method](_nudged(problem, Fraction(sign, 2**finer)), finer, offer)
        return audit

    def _prove(self, run: _Run) -> tuple[Rounded | None, int | None]:
        """The proved digits, or else the precision that may prove them, if the budget has it."""
        wishes = []
        for rule in _rules(self.problem):
            balls = enclose(run.audit, rule)
            if balls is None:
                continue
            result = rounded(balls, self.digits, self.depth)
            if result.digits == self.digits:
                return result, None
            wishes.append(self._enough(run.working, result))
            if len(self.problem.k) > _FEW_NEURONS:
                break
        if run.working >= self.ceiling:
            return None, None
        return None, min(wishes) if wishes else self._forecast(run)

    def _forecast(self, run: _Run) -> int | None:
        """The precision that a run whose bound has exploded would need, if the budget has it.

        The bound is proportional to the kicks while it is small, so it is tried on those that a
        run at the ceiling would have.
        """
        shrink = arb(10) ** (run.working - self.ceiling)
        parts = [
            [part._replace(kick=part.kick * shrink) for part in row] for row in run.audit.parts
        ]
        for rule in _rules(self.problem):
            if bounds := errors(self.problem, parts, rule):
                worst = max(bound for row in bounds for bound in row)
                spare = -float(worst.log()) / log(10) - self.digits
                if spare > 0:
                    # This run has lost all its digits, so at least as many again are needed.
                    return max(self.ceiling - int(spare) + _MARGIN, 2 * run.working)
        return None

    def _enough(self, working: int, result: Rounded) -> int:
        """The precision that should give every digit, if ``working`` gave this result."""
        if result.digits == 0:  # There is no telling how many are missing.
            return 2 * working
        return working + self.digits - result.digits + _APART

    def _estimate(self, coarse: _Run, fine: _Run) -> Rounded:
        """The fine run, with the digits that it shares with the coarse."""
        with ctx.workprec(fine.audit.precision):
            # Two runs that both lose a value agree on 0, so they differ by at least their noise.
            noise = arb(10) ** -coarse.working
            columns = [
                [arb(b.mid(), noise.max(abs(a - b))) for a, b in zip(rough, exact, strict=True)]
                for rough, exact in zip(coarse.audit.values, fine.audit.values, strict=True)
            ]
        rows = [list(row) for row in zip(*columns, strict=True)]
        return rounded(with_exact_zeros(self.problem, rows), self.digits, self.depth)

    def _solution(self, result: Rounded, error_bound: Any | None) -> Solution:
        vanished = self.depth if result.vanished else None
        return Solution(result.rows, self.method, result.digits, error_bound, vanished)


def _rules(problem: Problem) -> Iterator[Rule]:
    """The rules that are worth trying, the cheaper first."""
    yield AbsoluteRule(problem)
    instant = any(edge.delay == 0 for edges in problem.edges for edge in edges)
    if instant and len(problem.k) <= _MANY_NEURONS:
        yield SignedRule(problem)


def _faintest_push(problem: Problem) -> int:
    """Digits to add from the start, since a tiny push may be all that moves the network."""
    pushes = [*problem.history, *(offset for row in problem.offsets for offset in row)]
    pushes += [edge.weight for edges in problem.edges for edge in edges]
    least = min((abs(push) for push in pushes if push), default=Fraction(1))
    zeros = ceil(log10(least.denominator) - log10(least.numerator))
    return zeros if zeros > _APART else 0


def _nudged(problem: Problem, size: Fraction) -> Problem:
    """The problem with each history and threshold moved by about ``size``, the run's own error.

    Rounding alone can make two runs err alike: both may round a slight asymmetry away, and stay
    on an unstable symmetric path. Successive runs are nudged opposite ways, so they part there.
    The audit has the true problem, and so it counts the nudge as a defect.
    """
    random = Random(0)
    moves = [
        size * random.choice((-1, 1)) * random.randrange(512, 1024) / 1024 if wake < inf else 0
        for wake in waking_times(problem)
    ]

    def moved(values: list[Fraction]) -> list[Fraction]:
        return [value + move for value, move in zip(values, moves, strict=True)]

    return replace(problem, history=moved(problem.history), offsets=[*map(moved, problem.offsets)])
