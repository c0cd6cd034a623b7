"""From the kicks of the defects to bounds on the error e = y - p, a step of time after another.

Subtract the equation that p satisfies from y's. By the mean value theorem,

    k_i e_i' = -e_i + s_i(t) Σ_j w_ij e_j(t - τ_ij) - defect_i(t),

where s_i is the slope of tanh somewhere between a_i and the exact argument. Those two differ by at
most the *spread* Σ_j |w_ij| B_ij, if B_ij bounds |e_j| on the step shifted back by τ_ij. Where p
jumps, e jumps the opposite way. Up to time 0 there is no error. A ``Rule`` takes all this for one
step, and bounds |e| on it.

A delay that is shorter than the step needs a bound on the step itself. So one is guessed.

Lemma. If the rule, given the guess, returns bounds that are all strictly below it, they hold.

Proof. Suppose that some |e_j| reaches its guess within the step, and take the first time at which
one does. The guess holds before that time. So the rule's bounds hold up to it, and across any jump
at it. They are strictly below the guess, which is a contradiction. ∎
"""

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

from flint import arb, ctx

from hardwire.simulation.ctrn.bound.defects import ZERO, Ball, Part, ball
from hardwire.simulation.ctrn.problem import Problem

# These steer the effort, and the bound holds for any values.
_PRECISION = 53
_STEPS_PER_K = 4  # In the least time constant. A longer step acts as if the delays were shorter.
_GUESSES = 3  # Before the step is halved. More would allow long steps with loose bounds.
_ROOM = 1.05  # A guess over the bound that the last guess gave.
_FLOOR = arb(2) ** -(10**6)  # A guess must be strictly above an error of 0.
_PATIENCE = 256  # Steps to try for each part and each longest step, before giving up.
_END = attrgetter("end")


class Stretch(NamedTuple):
    """A part, as far as it lies within a step. ``share`` is that length over the neuron's k.

    Where in a part the defect lies is not known, so each of its stretches gets the whole kick.
    """

    share: Ball
    part: Part

    def steepest(self, spread: Ball) -> Ball:
        """tanh's slope falls as |a| rises, so s is at most this."""
        return (self.part.least - spread).lower().max(ZERO).sech() ** 2

    def flattest(self, spread: Ball) -> Ball:
        """And s is at least this."""
        return (self.part.most + spread).upper().sech() ** 2


class Drive(NamedTuple):
    """What acts on one neuron's error in a step."""

    stretches: list[Stretch]
    spread: Ball
    delayed: Ball  # The share of the spread that comes through delays other than 0.


class Rule(Protocol):
    """A way to carry the error across a step. A state is a set that holds e at one time."""

    start: Any  # The state that holds 0.

    def step(self, state: Any, drives: list[Drive]) -> tuple[Any, list[Ball]] | None:
        """The state at the end, and each neuron's greatest |e|. None asks for a shorter step."""


def errors(problem: Problem, parts: list[list[Part]], rule: Rule) -> list[list[Ball]] | None:
    """A bound on |e| for each time and neuron. None if it passes 1, or takes too many steps."""
    if not all(row and row[-1].end == problem.end for row in parts):
        raise ValueError("the run is not complete")
    longest = max(int(min(problem.k) / _STEPS_PER_K), 1)
    with ctx.workprec(_PRECISION):
        past, state, length = _Past(problem, parts), rule.start, longest
        for _ in range(_PATIENCE * (sum(map(len, parts)) + problem.end // longest)):
            begin = past.grid[-1]
            end = min(begin + length, problem.end)
            result = past.settle(rule, state, begin, end)
            if result is None:
                if length == 1:
                    return None
                length //= 2
                continue
            state, peaks = result
            if not all(peak < 1 for peak in peaks):
                return None
            past.grid.append(end)
            past.peaks.append(peaks)
            if end == problem.end:
                return [past.peaks[bisect_left(past.grid, time) - 1] for time in problem.times]
            length = min(length + length // 4 + 1, longest)
    return None


class _Past:
    """``peaks[m][j]`` bounds |e_j| from just after ``grid[m]`` to ``grid[m + 1]``."""

    def __init__(self, problem: Problem, parts: list[list[Part]]) -> None:
        self.parts = parts
        self.k = [ball(constant) for constant in problem.k]
        self.edges = [
            [(edge.source, abs(ball(edge.weight)), edge.delay) for edge in edges]
            for edges in problem.edges
        ]
        self.grid = [-problem.end, 0]  # No delay is longer than the run.
        self.peaks = [[ZERO for _ in parts]]

    def settle(self, rule: Rule, state: Any, begin: int, end: int) -> tuple[Any, list[Ball]] | None:
        """The rule's result for a step, once it confirms its guess."""
        neurons = range(len(self.parts))
        stretches = [self._stretches(i, begin, end) for i in neurons]
        reads_itself = any(delay < end - begin for edges in self.edges for *_, delay in edges)
        peaks = self.peaks[-1]
        for _ in range(_GUESSES):
            guess = [(peak * _ROOM + _FLOOR).upper() for peak in peaks]
            drives = [Drive(stretches[i], *self._spreads(i, begin, end, guess)) for i in neurons]
            result = rule.step(state, drives)
            if result is None or not reads_itself:
                return result
            _, peaks = result
            if all(peak < limit for peak, limit in zip(peaks, guess, strict=True)):
                return result
        return None

    def _stretches(self, i: int, begin: int, end: int) -> list[Stretch]:
        parts, stretches = self.parts[i], []
        first, last = bisect_right(parts, begin, key=_END), bisect_left(parts, end, key=_END)
        for part in parts[first : last + 1]:
            stop = min(part.end, end)
            stretches.append(Stretch((stop - begin) / self.k[i], part))
            begin = stop
        return stretches

    def _spreads(self, i: int, begin: int, end: int, guess: list[Ball]) -> tuple[Ball, Ball]:
        """Neuron i's spread in a step, and the delayed share of it."""
        instant, delayed = ZERO, ZERO
        for source, weight, delay in self.edges[i]:
            if delay == 0:
                instant += weight * guess[source]
                continue
            first = bisect_right(self.grid, begin - delay) - 1
            last = bisect_left(self.grid, end - delay)
            peak = guess[source] if delay < end - begin else ZERO
            for peaks in self.peaks[first:last]:
                peak = peak.max(peaks[source])
            delayed += weight * peak
        return instant + delayed, delayed
