"""Any precision: Chebyshev collocation between jump points, for any delays.

On each step the tanh term f is interpolated at Chebyshev points, and the step is accepted if the
last coefficients are small. What is left, k y' = f - y, is linear, and is solved as a series in
s from -1 to 1. Each neuron has its own steps, which end at its own jump points. Neurons joined
by delays too short to step within share their steps, and are iterated to a fixed point.

FLINT does the arithmetic. Only the midpoints of its balls are used.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from heapq import heapify, heappop, heappush
from math import ceil
from typing import Any

from flint import arb, arb_mat, arb_poly, ctx, fmpq, fmpz_poly

from hardwire.simulation.ctrn.bound.defects import Offer
from hardwire.simulation.ctrn.jumps import jump_points
from hardwire.simulation.ctrn.problem import Problem
from hardwire.support.errors import HardwireError

# A fixed point takes some 30 sweeps, so it beats steps shorter than about k / 100.
_SHORT = Fraction(1, 100)


@dataclass(slots=True)
class _Track:
    """One neuron so far: step m is ``series[m]``, from ``edges[m]`` to ``edges[m + 1]``."""

    edges: list[int]
    series: list[Any]
    value: Any


def solve(problem: Problem, bits: int, offer: Offer) -> None:
    """Offer steps up to the problem's end, each with an error of about 2^-bits."""
    nodes = bits // 4 + 4
    # A jump in a derivative beyond the interpolant's degree is left to the step control.
    jumps = jump_points(problem, nodes)
    # Going from Chebyshev coefficients to powers loses up to log2(1 + √2) bits a degree.
    with ctx.workprec(bits + 40 + nodes * 13 // 10):
        _Collocation(problem, bits, nodes, offer).run(jumps)


class _Collocation:
    def __init__(self, problem: Problem, bits: int, nodes: int, offer: Offer) -> None:
        self.problem, self.bits, self.nodes, self.offer = problem, bits, nodes, offer
        self.tolerance = arb(2) ** -bits
        self.short = min(problem.k) * _SHORT
        self.weights = [[_ball(edge.weight) for edge in edges] for edges in problem.edges]
        self.tracks = [
            _Track([-problem.reach - 1, 0], [arb_poly([value])], value)
            for value in map(_ball, problem.history)
        ]

    def run(self, jumps: list[set[int]]) -> None:
        problem, groups = self.problem, self._groups()
        stops = [sorted({problem.end}.union(*(jumps[i] for i in group))) for group in groups]
        # A quick source could rise and die away between the nodes of a slow neuron's step.
        longest = [
            min(
                [int(problem.k[i]) * 2 for i in group]
                + [int(problem.k[e.source]) * 2 for i in group for e in problem.edges[i]]
                + [e.delay for i in group for e in problem.edges[i] if e.delay >= self.short]
            )
            for group in groups
        ]
        # The group that lags furthest goes next, so all that it reads is known.
        waiting = [(0, index, size) for index, size in enumerate(longest)]
        heapify(waiting)
        while waiting:
            t, index, size = heappop(waiting)
            if not size:
                raise HardwireError("the network changes too fast. Lower its gain or weights.")
            gap = stops[index][bisect_right(stops[index], t)] - t
            h = ceil(Fraction(gap, ceil(Fraction(gap, size))))  # Equal steps to the next stop.
            spare = self._step(groups[index], t, h)
            # The error goes as h to the number of nodes.
            growth = 0.85 * 2 ** min(max(spare / self.nodes, -2), 1.5)
            fitting = h * round(256 * growth) // 256
            if spare >= 0:
                t += h
                if fitting >= h:  # A step cut short by a stop says little about the next.
                    fitting = max(fitting, size)
            if t < problem.end:
                heappush(waiting, (t, index, min(fitting, longest[index])))

    def _groups(self) -> list[list[int]]:
        """The sets of neurons that short delays join."""
        group_of = [[i] for i in range(len(self.tracks))]
        for i, edges in enumerate(self.problem.edges):
            for edge in edges:
                mine, theirs = group_of[i], group_of[edge.source]
                if edge.delay < self.short and mine is not theirs:
                    mine += theirs
                    for j in theirs:
                        group_of[j] = mine
        return [sorted(group) for i, group in enumerate(group_of) if group[0] == i]

    def _step(self, group: list[int], t: int, h: int) -> float:
        """Try a step. Returns the bits of accuracy to spare, and keeps the step unless negative."""
        spare = self._fit(group, t, h)
        # The nodes can miss a narrow pulse. Whoever takes the step looks between them.
        if spare >= 0 and not self.offer(t, t + h, {i: self.tracks[i].series[-1] for i in group}):
            spare = -self.nodes
        for track in (self.tracks[i] for i in group):
            if spare < 0:
                del track.edges[-1], track.series[-1]
            else:
                track.value = track.series[-1](1).mid()
                unreachable = bisect_right(track.edges, t - self.problem.reach) - 1
                del track.edges[:unreachable], track.series[:unreachable]
        return spare

    def _fit(self, group: list[int], t: int, h: int) -> float:
        """Add a step to the group's tracks. Returns the bits of accuracy to spare."""
        problem, tracks = self.problem, self.tracks
        offsets, _ = problem.stage(t)
        settled, unsettled = {}, {}
        for i in group:
            links = list(zip(problem.edges[i], self.weights[i], strict=True))
            unsettled[i] = [link for link in links if link[0].delay < h]
            known = [link for link in links if link[0].delay >= h]
            settled[i] = self._add([_ball(offsets[i])] * self.nodes, known, t, h)
        for i in group:
            tracks[i].edges.append(t + h)
            tracks[i].series.append(arb_poly([tracks[i].value]))
        spare, last_change = dict[int, float](), -self.bits - 8.0
        for sweep in range(self.bits):
            change = float(self.bits)
            for i in group:
                if sweep == 0 or unsettled[i]:
                    sums = self._add(settled[i], unsettled[i], t, h)
                    series, spare[i] = self._collocate(sums, _ball(h / problem.k[i]), tracks[i])
                    if any(unsettled.values()):
                        moved = (series - tracks[i].series[-1]).coeffs()
                        change = min(change, self._spare(sum(map(abs, moved), arb(0))))
                    tracks[i].series[-1] = series
            result = min(spare.values())
            # Stop when settled, or when further sweeps cannot mend the interpolation.
            if change >= 0 or (sweep > 1 and change > result + 8):
                break
            if sweep > 2 and change < last_change + 1:
                result = -self.nodes
                break
            last_change = change
        return result if change >= 0 else min(result, -1)

    def _add(self, sums: list[Any], links: list[Any], t: int, h: int) -> list[Any]:
        """``sums`` plus the weighted, delayed sources at each node of a step."""
        points, _, _ = _basis(self.nodes, ctx.prec)
        for (source, _, delay), weight in links:
            track, begin, terms = self.tracks[source], t - delay, list[Any]()
            index = bisect_right(track.edges, begin) - 1
            while len(terms) < self.nodes:
                left, right = track.edges[index : index + 2]
                stop = self.nodes
                if right < begin + h:
                    stop = bisect_left(points, arb(2 * (right - begin) - h) / h)
                at = points[len(terms) : stop]
                if (left, right) != (begin, begin + h):
                    scale = arb(h) / (right - left)
                    shift = arb(2 * begin + h - left - right) / (right - left)
                    at = [point * scale + shift for point in at]
                terms += (track.series[index] * weight).evaluate(at, "iter")
                index += 1
            sums = [total + term for total, term in zip(sums, terms, strict=True)]
        return sums

    def _collocate(self, sums: list[Any], share: Any, track: _Track) -> tuple[Any, float]:
        """A step's series from tanh's argument at the nodes, and its bits to spare."""
        _, to_powers, to_tail = _basis(self.nodes, ctx.prec)
        f = arb_mat(self.nodes, 1, [total.mid().tanh() for total in sums])
        spare = self._spare(share * sum(map(abs, (to_tail * f).entries())))
        # One solution that is 0 at s = 0, plus the decay that makes it right at s = -1.
        powers, rate, small = (to_powers * f).mid().entries(), share / 2, self.tolerance / 1024
        forced, decay = [arb(0)], [arb(1)]
        for r in range(1, 4 * self.bits):
            factor = rate / r
            forced.append(factor * (powers[r - 1] - forced[-1] if r <= self.nodes else -forced[-1]))
            decay.append(-factor * decay[-1])
            if r > self.nodes and abs(forced[-1]) + abs(decay[-1]) < small:
                break
        particular, homogeneous = arb_poly(forced), arb_poly(decay)
        amount = ((track.value - particular(-1)) / homogeneous(-1)).mid()
        return particular + homogeneous * amount, spare

    def _spare(self, error: Any) -> float:
        """How many bits below the tolerance ``error`` is."""
        mantissa, exponent = error.mid().man_exp()
        return float(-self.bits - exponent - mantissa.bit_length() if mantissa else self.bits)


@lru_cache(maxsize=8)
def _basis(nodes: int, precision: int) -> tuple[list[Any], Any, Any]:
    """The extreme points of T, and the maps from values there to powers and to the last two T."""
    last = nodes - 1
    cosines = [arb.cos_pi_fmpq(fmpq(m, last)).mid() for m in range(2 * last)]
    halved = [2 if m in (0, last) else 1 for m in range(nodes)]
    rows = [
        [
            cosines[r * (last - m) % (2 * last)] * 2 / (last * halved[r] * halved[m])
            for m in range(nodes)
        ]
        for r in range(nodes)
    ]
    polynomials = [fmpz_poly.chebyshev_t(r) for r in range(nodes)]
    powers = arb_mat([[polynomial[r] for polynomial in polynomials] for r in range(nodes)])
    return cosines[last::-1], (powers * arb_mat(rows)).mid(), arb_mat(rows[-2:])


def _ball(value: Fraction) -> Any:
    return (arb(value.numerator) / value.denominator).mid()
