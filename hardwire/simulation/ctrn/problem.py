"""One run in exact numbers, and the times at which its derivatives jump."""

from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import gcd, inf, lcm
from typing import NamedTuple

from hardwire.simulation.ctrn.signals import Signal
from hardwire.support import limits
from hardwire.support.errors import HardwireError

# Jump points that each switch of the input may bring without counting towards the limit: a
# long word makes a long run, which is no explosion.
_PER_SWITCH = 16


class Edge(NamedTuple):
    source: int
    weight: Fraction
    delay: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    """``k y' = -y + tanh(Σ weight · y(t - delay) + offset)``, with the gain multiplied in.

    Time is counted in ticks so short that every delay, switch and step is a whole number of
    them. ``grid`` ticks divide all delays and switches, and ``offsets[m]`` holds from
    ``switches[m]`` on. The last switch lies beyond the last of the sample ``times``.
    """

    edges: list[list[Edge]]
    k: list[Fraction]
    history: list[Fraction]
    switches: list[int]
    offsets: list[list[Fraction]]
    times: list[int]
    grid: int

    @property
    def end(self) -> int:
        return self.times[-1]

    def stage(self, time: int) -> tuple[list[Fraction], int]:
        """The offsets from ``time`` on, and when they next change."""
        index = bisect_right(self.switches, time)
        return self.offsets[index - 1], self.switches[index]


def pose(signal: Signal, times: list[Fraction]) -> Problem:
    """The run up to the last of the increasing ``times``, which is positive."""
    net = signal.net
    gain, k = net.gain.fractions(), net.k.fractions()
    stages = signal.exact_offsets(times[-1])
    delays = net.tau.fractions()
    # A delay that outlasts the run reads only the history, so it adds no jump and no grid.
    marks = [*stages, *(delay for delay in delays if delay < times[-1])]
    # The power of two leaves room to cut any stretch of time as finely as a gain can call for.
    ticks = lcm(*(x.denominator for x in (*marks, *times))) << 64 + int(1 / min(k)).bit_length()
    end = int(times[-1] * ticks)
    edges = [
        Edge(source, gain * weight, min(int(delay * ticks), end))
        for source, weight, delay in zip(
            net.sources.tolist(), net.w.fractions(), delays, strict=True
        )
    ]
    return Problem(
        edges=[edges[begin:stop] for begin, stop in pairwise(net.first.tolist())],
        k=[constant * ticks for constant in k],
        history=net.history.fractions(),
        switches=[*(int(time * ticks) for time in stages), 2 * end],
        offsets=[[gain * offset for offset in row] for row in stages.values()],
        times=[int(time * ticks) for time in times],
        grid=gcd(*(int(mark * ticks) for mark in marks)) or end,
    )


def waking_times(problem: Problem) -> list[float]:
    """For each neuron, a time up to which it is exactly 0, because nothing has reached it yet."""
    stages = list(zip(problem.switches, problem.offsets, strict=False))
    wakes = [
        -problem.end if value else next((time for time, row in stages if row[i]), inf)
        for i, value in enumerate(problem.history)
    ]
    changed = True
    while changed:
        changed = False
        for i, edges in enumerate(problem.edges):
            for source, _, delay in edges:
                if wakes[source] < inf and (time := max(wakes[source] + delay, 0)) < wakes[i]:
                    wakes[i], changed = time, True
    return wakes


def jump_points(problem: Problem, depth: int) -> list[set[int]]:
    """For each neuron, the times at which one of its first ``depth`` derivatives can jump.

    The first derivative jumps at time 0 and where the neuron's offset switches. A connection
    passes each jump on after its delay, to the next derivative up.
    """
    n = len(problem.k)
    listeners: list[list[tuple[int, int]]] = [[] for _ in range(n)]
    for target, edges in enumerate(problem.edges):
        for edge in edges:
            listeners[edge.source].append((target, edge.delay))
    fresh = [{0} for _ in range(n)]
    for time, (old, new) in zip(problem.switches[1:-1], pairwise(problem.offsets), strict=True):
        for i in range(n):
            if old[i] != new[i]:
                fresh[i].add(time)
    jumps, distinct = [set(times) for times in fresh], set[int]()
    for _ in range(depth):
        latest, fresh = fresh, [set() for _ in range(n)]
        for source, times in enumerate(latest):
            for target, delay in listeners[source]:
                later = {time + delay for time in times if time + delay < problem.end}
                fresh[target] |= later - jumps[target]
                jumps[target] |= later
                distinct |= later
                require_few(problem, len(distinct))
    return jumps


def require_few(problem: Problem, count: int) -> None:
    """Refuse a run that must stop at ``count`` jump points, if that is too many."""
    limit = limits.JUMP_POINTS
    if count - _PER_SWITCH * (len(problem.switches) - 2) > limit.value:
        raise HardwireError(
            f"the delays (tau) add up to more than {limit.value:,} {limit.noun}, and high "
            "precision must stop at each. Round the delays to a grid, with round_delays('0.01') "
            "or --round-delays 0.01, which changes the network. Or integrate in float64, or for a "
            f"shorter time, or raise the limit with the environment variable {limit.variable}."
        )
