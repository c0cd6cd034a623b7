"""Bounds how far a piecewise polynomial p is from satisfying the equation.

Up to time 0, p is the history. Each later piece holds from just after its beginning to its end,
and p may jump where two meet. Let a_i be tanh's argument computed from p, and u_i = k_i p_i' + p_i.
The *defect* is u_i - tanh a_i. A piece is cut into *parts* wherever the input switches or a delayed
source passes from one piece to the next. On a part, u and a are polynomials in x from -1 to 1.

Lemma. Let ρ(x) = u(x) - tanh a(0) - ∫₀ˣ a' (1 - u²), which is a polynomial, and let
L ≥ |a'| (|u| + 1) throughout. Then the mean of |u - tanh a| is at most exp(L) √(mean of ρ²).

Proof. Put d = u - tanh a. Since (tanh a)' = a' (1 - tanh² a), d = ρ - ∫₀ˣ a' (u + tanh a) d. So
D(x) = ∫₀ˣ |d| has D' ≤ |ρ| + L D, and Grönwall's inequality gives D(1) ≤ exp(L) ∫₀¹ |ρ|. The same
holds from 0 to -1. The mean of |ρ| is at most the root of the mean of ρ². ∎

Deep in saturation L is large, and 1 - |tanh a| ≤ 2 exp(-2 |a|) serves in its place.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from flint import arb, arb_poly, ctx

from hardwire.simulation.ctrn.problem import Problem

Ball = Any  # An arb. FLINT's types are not checked.
Polynomial = Any  # An arb_poly.
Offer = Callable[[int, int, dict[int, Polynomial]], bool]  # A solver's view of ``Audit.offer``.

ZERO = arb(0)
_EVERY_X = arb(0, 1)  # A polynomial's value at this ball holds all its values from -1 to 1.
# These steer the effort, and the bound holds for any values. A part is halved if a moves by more
# than _WIDE, or if its bound is too large and a moves by more than _NARROW.
_WIDE, _NARROW = 4, 0.25
_GUARD = 40  # Bits for the audit's own rounding. Too few would only turn down good steps.
_END = attrgetter("end")


class Part(NamedTuple):
    """A stretch of one neuron's time, from the end of the part before it to ``end``.

    ``kick`` bounds ∫ |defect| dt / k over it, plus any jump of p at its beginning. On it,
    ``least`` ≤ |a| ≤ ``most``.
    """

    end: int
    kick: Ball
    least: Ball
    most: Ball


class _Piece(NamedTuple):
    begin: int
    end: int
    polynomial: Polynomial  # In x, which is -1 at ``begin`` and 1 at ``end``.

    def between(self, begin: int, end: int) -> Polynomial:
        """The same function, with x from -1 to 1 on this stretch of the piece."""
        if not self.begin <= begin < end <= self.end:
            raise ValueError("a step reads a time at which its source is not known")
        if (begin, end) == (self.begin, self.end):
            return self.polynomial
        length = arb(self.end - self.begin)
        middle = (begin + end - self.begin - self.end) / length
        return self.polynomial(arb_poly([middle, (end - begin) / length]))

    def at(self, time: int) -> Ball:
        return self.polynomial(arb(2 * time - self.begin - self.end) / (self.end - self.begin))


class Audit:
    """Takes p a step at a time, and keeps each neuron's ``parts`` and its ``values`` at the times.

    It turns down a step whose defect would add more than ``allowed`` to the error, so that the
    solver can try a shorter one. Its own arithmetic resolves kicks of 2^-``bits``. Only the pieces
    that a delay can still reach are kept.
    """

    def __init__(self, problem: Problem, bits: int, allowed: Ball) -> None:
        self.problem = problem
        self.parts: list[list[Part]] = [[] for _ in problem.k]
        self.values: list[list[Ball]] = [[] for _ in problem.k]
        self._allowed = allowed
        self.precision = bits + _GUARD + 2 * problem.magnitude
        self._negligible = arb(2) ** -(bits + 12 + problem.magnitude)
        with ctx.workprec(self.precision):
            self._weights = [[ball(edge.weight) for edge in edges] for edges in problem.edges]
            self._pieces = [
                [_Piece(-problem.end, 0, arb_poly([ball(value)]))] for value in problem.history
            ]
            for i in range(len(problem.k)):
                self._sample(i)

    def offer(self, begin: int, end: int, polynomials: dict[int, Polynomial]) -> bool:
        """Extend p for these neurons from ``begin`` to ``end``, unless the step is turned down."""
        follows = all(self._pieces[i][-1].end == begin for i in polynomials)
        if not (follows and begin < end <= self.problem.end):
            raise ValueError("a step does not follow the one before it")
        for i, polynomial in polynomials.items():
            self._pieces[i].append(_Piece(begin, end, polynomial))
        with ctx.workprec(self.precision):
            found = {}
            for i in polynomials:
                parts = self._measure(i)
                if parts is None:
                    for j in polynomials:
                        self._pieces[j].pop()
                    return False
                found[i] = parts
            for i, parts in found.items():
                self.parts[i] += parts
                self._sample(i)
                pieces = self._pieces[i]
                del pieces[: bisect_right(pieces, begin - self.problem.reach, key=_END)]
        return True

    def _measure(self, i: int) -> list[Part] | None:
        """The parts of neuron i's newest piece, or None if its defect is too large."""
        before, piece = self._pieces[i][-2:]
        p, k, length = piece.polynomial, self.problem.k[i], piece.end - piece.begin
        jump = abs(p(-1) - before.polynomial(1))
        u = piece._replace(polynomial=p.derivative() * ball(2 * k / length) + p)
        allowed = self._allowed * ball(k / length)
        parts, waiting = [], list(pairwise(self._cuts(i, piece)))[::-1]
        while waiting:
            begin, end = waiting.pop()
            a = self._argument(i, begin, end)
            values = a(_EVERY_X)
            defect = self._mean_defect(u.between(begin, end), a, values)
            if defect <= allowed:
                kick = jump + defect * ball((end - begin) / k)
                parts.append(Part(end, kick.upper(), values.abs_lower(), values.abs_upper()))
                jump = ZERO
            elif values.rad() > _NARROW and end - begin > 1:
                middle = (begin + end) // 2
                waiting += [(middle, end), (begin, middle)]
            else:
                return None
        return parts

    def _cuts(self, i: int, piece: _Piece) -> list[int]:
        """A piece's ends, and the times between them at which a changes its formula."""
        switches = self.problem.switches
        cuts = {piece.begin, piece.end}
        cuts.update(switches[bisect_left(switches, piece.begin) : bisect_left(switches, piece.end)])
        for source, _, delay in self.problem.edges[i]:
            pieces = self._pieces[source]
            first = bisect_left(pieces, piece.begin - delay, key=_END)
            last = bisect_left(pieces, piece.end - delay, key=_END)
            cuts.update(earlier.end + delay for earlier in pieces[first:last])
        return sorted(cuts)

    def _argument(self, i: int, begin: int, end: int) -> Polynomial:
        """a_i on a part."""
        offsets, _ = self.problem.stage(begin)
        a = arb_poly([ball(offsets[i])])
        for (source, _, delay), weight in zip(self.problem.edges[i], self._weights[i], strict=True):
            pieces = self._pieces[source]
            index = min(bisect_right(pieces, begin - delay, key=_END), len(pieces) - 1)
            a += pieces[index].between(begin - delay, end - delay) * weight
        return a

    def _mean_defect(self, u: Polynomial, a: Polynomial, values: Ball) -> Ball:
        """A bound on the mean of |u - tanh a|, where a stays within the ball ``values``."""
        gap = 2 * (-2 * values.abs_lower()).exp()
        if gap < self._negligible:
            return self._mean_size(u - 1 if values > 0 else u + 1) + gap
        if not values.rad() < _WIDE:
            return arb("inf")
        # The slope of tanh is at most 1, so a's tail moves it by no more than the tail's size.
        u, u_tail = self._trimmed(u)
        a, a_tail = self._trimmed(a)
        slope = a.derivative()
        rho = u - a(0).tanh() - (slope * (1 - u * u)).integral()
        lipschitz = slope(_EVERY_X).abs_upper() * (u(_EVERY_X).abs_upper() + 1)
        return lipschitz.exp() * self._mean_size(rho) + u_tail + a_tail

    def _mean_size(self, polynomial: Polynomial) -> Ball:
        """A bound on the mean of |polynomial| from -1 to 1."""
        head, tail = self._trimmed(polynomial)
        area = (head * head).integral()
        return ((area(1) - area(-1)) / 2).abs_upper().sqrt() + tail

    def _trimmed(self, polynomial: Polynomial) -> tuple[Polynomial, Ball]:
        """The polynomial without its negligible last terms, and a bound on their sum."""
        length = len(polynomial)
        while length and abs(polynomial[length - 1]) < self._negligible:
            length -= 1
        return polynomial.truncate(length), polynomial.right_shift(length)(_EVERY_X).abs_upper()

    def _sample(self, i: int) -> None:
        """Note p_i at the times that its newest piece reaches."""
        piece, values, times = self._pieces[i][-1], self.values[i], self.problem.times
        due = times[len(values) : bisect_right(times, piece.end)]
        values += [piece.at(time) for time in due]


def ball(value: Fraction) -> Ball:
    return arb(value.numerator) / value.denominator
