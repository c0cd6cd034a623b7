"""As many digits as were asked for, confirmed by a second run."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil, floor, log2, log10

from hardwire import limits
from hardwire.progress import progress
from hardwire.simulation.ctrn.problem import Problem

Rows = list[list[Fraction]]
Solver = Callable[[Problem, int, Callable[[float], object]], Rows]

_MARGIN = 3  # Digits for the errors of the steps adding up.
_APART = 5  # Digits between one run and the next, which gives them other orders and steps.
_RUNS = 5
# Measured: the Taylor method is the quicker up to about this many cells, if a delay is zero.
_CELLS = 1500


def choose(problem: Problem) -> str:
    """The method that is likely to be quicker."""
    delays = {edge.delay for edges in problem.edges for edge in edges}
    instant = 0 in delays or not delays
    return "taylor" if instant and problem.end // problem.grid <= _CELLS else "chebyshev"


def solve(problem: Problem, digits: int, method: str) -> tuple[Rows, int]:
    """y at each time, and the digits, up to ``digits``, on which the last two runs agree.

    A sensitive network, or a value near 0, loses digits. Then the precision rises by the loss.
    """
    # A step costs about a thousand in float64, and is no longer than about the least k.
    steps = 1000 * int(problem.end / min(problem.k))
    limits.INTEGRATION_STEPS.check(steps, "integrating for so many time constants (k)")
    solver = _solver(method)
    # A tiny push off an equilibrium may be all that moves the network, so both runs must see it.
    pushes = [*problem.history, *(offset for row in problem.offsets for offset in row)]
    pushes += [edge.weight for edges in problem.edges for edge in edges]
    faintest = min((_log10(abs(push)) for push in pushes if push), default=0)
    working = max(digits, 10) + _MARGIN + (ceil(-faintest) if faintest < -_APART else 0)

    def run(precision: int) -> Rows:
        with progress(f"{precision} digits", total=100, unit="%") as advance:
            done = 0.0

            def report(share: float) -> None:
                nonlocal done
                advance(int(done + 100 * share) - int(done))
                done += 100 * share

            return solver(problem, ceil(precision * log2(10)), report)

    coarse, gap = run(working), _APART
    for _ in range(_RUNS - 1):
        fine = run(working + gap)
        reached = _agreement(coarse, fine, digits, working)
        if reached >= digits:
            break
        # The coarse run lacked digits. The fine one has them if its gap covered the loss.
        lost, working = digits - reached, working + gap
        coarse, gap = fine, _APART if lost < gap else lost - gap + 2 * _APART
        if reached <= 0:
            gap = working
    return fine, max(min(reached, digits), 0)


def _agreement(coarse: Rows, fine: Rows, digits: int, working: int) -> int:
    """The significant digits that all values share. One below 10^-digits counts as that large.

    Two runs that both lose a value below their precision agree on 0, so a difference counts as
    no less than the coarse run's precision.
    """
    least, noise = Fraction(1, 10**digits), Fraction(1, 10**working)
    worst = max(
        max(abs(rough - value), noise) / max(abs(value), least)
        for rows in zip(coarse, fine, strict=True)
        for rough, value in zip(*rows, strict=True)
    )
    return floor(-_log10(2 * worst))


def _solver(method: str) -> Solver:
    if method == "taylor":
        from hardwire.simulation.ctrn import taylor

        return taylor.solve
    from hardwire.simulation.ctrn import chebyshev

    return chebyshev.solve


def _log10(value: Fraction) -> float:
    return log10(value.numerator) - log10(value.denominator)
