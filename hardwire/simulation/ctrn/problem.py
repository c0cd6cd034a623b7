"""One run in exact numbers. The error bound is about this statement of it, so it is trusted."""

from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import ceil, gcd, inf, lcm
from typing import NamedTuple

from hardwire.simulation.ctrn.signals import Signal


class Edge(NamedTuple):
    source: int
    weight: Fraction
    delay: int


@dataclass(frozen=True, kw_only=True)
class Problem:
    """``k y' = -y + tanh(Σ weight · y(t - delay) + offset)``, with the gain multiplied in.

    Time is counted in ticks so short that every delay, switch and step is a whole number of
    them. ``grid`` ticks divide all delays and switches, and ``offsets[m]`` holds from
    ``switches[m]`` on. The last switch lies beyond the last of the sample ``times``, and a
    delay that would too is cut to that length.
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

    @cached_property
    def reach(self) -> int:
        """The longest delay."""
        return max((edge.delay for edges in self.edges for edge in edges), default=0)

    @cached_property
    def magnitude(self) -> int:
        """The bits that a neuron's weighted sum can need before the binary point."""
        totals = [sum(abs(edge.weight) for edge in edges) for edges in self.edges]
        # No |y| is ever above both 1 and its history.
        largest = max(1, ceil(max(self.history)), ceil(-min(self.history)))
        return (max(1, ceil(max(totals))) * largest).bit_length()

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
    # A steep gain calls for short steps, so there are 2^64 ticks or more in the least k.
    fineness = 2 ** (64 + int(1 / min(k)).bit_length())
    ticks = lcm(*(x.denominator for x in (*marks, *times))) * fineness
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
    """For each neuron, a time up to which it is exactly 0, because nothing has reached it yet.

    While its history, its offset and all its delayed sources are 0, a neuron obeys k y' = -y from
    0. Solutions are unique, so a loop of such neurons stays at 0 too.
    """
    wakes = [inf for _ in problem.history]
    for i, value in enumerate(problem.history):
        if value:
            wakes[i] = -problem.end
        else:
            stages = zip(problem.switches[:-1], problem.offsets, strict=True)
            wakes[i] = next((time for time, offsets in stages if offsets[i]), inf)
    changed = True
    while changed:
        changed = False
        for i, edges in enumerate(problem.edges):
            for source, _, delay in edges:
                if wakes[source] < inf and (time := max(wakes[source] + delay, 0)) < wakes[i]:
                    wakes[i], changed = time, True
    return wakes
