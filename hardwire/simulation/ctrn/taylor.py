"""Any precision: the Taylor method of steps, for delays on a grid or none.

A step never straddles a switch, and each delayed stretch that it reads lies within one earlier
step. By induction the solution is analytic on every step. With y = Σ c_r s^r for s in [0, 1],
a the series of tanh's argument, f = tanh a and g = 1 - f²:

    r f_r = Σ_{m=1..r} m a_m g_{r-m}        (r + 1) c_{r+1} = (h / k) (f_r - c_r)

Numbers are integers scaled by a power of two, which is several times faster than mpmath's floats.
"""

from bisect import bisect_right
from fractions import Fraction
from operator import mul

from flint import arb, arb_poly, ctx
from mpmath import libmp

from hardwire.simulation.ctrn.bound.defects import Offer, Polynomial
from hardwire.simulation.ctrn.jumps import require_few
from hardwire.simulation.ctrn.problem import Problem
from hardwire.support.errors import HardwireError

_GUARD = 40  # Bits for the rounding of thousands of steps, and for the factor exp(2 · _SWING).
_SWING = 4  # How far tanh's argument may move in a step, unless it stays deep in saturation.

Series = list[int]


def solve(problem: Problem, bits: int, offer: Offer) -> None:
    """Offer steps up to the problem's end, each with an error of about 2^-bits."""
    require_few(problem, problem.end // problem.grid)
    point = bits + _GUARD
    weights = [[_fixed(edge.weight, point) for edge in edges] for edges in problem.edges]
    delays = sorted({edge.delay for edges in problem.edges for edge in edges} - {0})
    y = [_fixed(value, point) for value in problem.history]
    # Steps are the grid's cells, halved as often as need be, so that their ends keep coinciding.
    t, size, reach = 0, problem.grid, problem.reach
    while size > min(problem.k):
        size //= 2
    longest = size
    starts, steps = [-reach - 1], [[[value] for value in y]]
    while t < problem.end:
        offsets, switch = problem.stage(t)
        h = min(size - t % size, switch - t, problem.end - t)
        edges_of_steps, read = [*starts, t], {}
        for delay in delays:
            read[delay] = index = bisect_right(starts, t - delay) - 1
            h = min(h, edges_of_steps[index + 1] + delay - t)
        series, inputs = [[value] for value in y], list[list[tuple[int, Series]]]()
        for edges, row in zip(problem.edges, weights, strict=True):
            inputs.append([])
            for (source, _, delay), weight in zip(edges, row, strict=True):
                past = series[source]
                if delay:
                    begin, end = edges_of_steps[read[delay] : read[delay] + 2]
                    past = _window(steps[read[delay]][source], t - delay - begin, h, end - begin)
                inputs[-1].append((weight, past))
        rates = [_fixed(h / k, point) for k in problem.k]
        converged = _expand(series, inputs, [_fixed(x, point) for x in offsets], rates, point)
        if not (converged and offer(t, t + h, _centred(series, point))):
            while size >= h:
                if size % 2:
                    raise HardwireError("the network changes too fast. Lower its gain or weights.")
                size //= 2
            continue
        starts.append(t)
        steps.append(series)
        t, y = t + h, [sum(c) for c in series]
        unreachable = bisect_right(starts, t - reach) - 1
        del starts[:unreachable], steps[:unreachable]
        # Each term gains this many bits on the last, and a doubled step would gain one fewer.
        if bits / max(map(len, series)) > 1 + bits / _order(bits) * 1.1 and size < longest:
            size *= 2


def _order(bits: int) -> int:
    """The most terms in a step. Work per unit of time is least near 2.9 bits a term."""
    return bits // 2 + 12


def _expand(
    series: list[Series],
    inputs: list[list[tuple[int, Series]]],
    offsets: list[int],
    rates: list[int],
    point: int,
) -> bool:
    """Extend each series until it has converged. False if the step is too long for that."""
    n, small, bits = len(series), 1 << _GUARD, point - _GUARD
    known = max((len(past) for row in inputs for _, past in row), default=1)
    slopes: list[Series] = [[] for _ in range(n)]  # m a_m, from m = 1.
    f: list[Series] = [[] for _ in range(n)]
    g: list[Series] = [[] for _ in range(n)]
    room, quiet = [0] * n, 0
    for r in range(max(_order(bits), known + 3)):
        quiet += 1
        for i in range(n):
            a = sum(weight * past[r] for weight, past in inputs[i] if r < len(past)) >> point
            if r == 0:
                a += offsets[i]
                # 1 - tanh a < 2 exp(-2a), which is below the last bit from 0.35 · point on.
                depth = abs(a) - (point * 7 // 20 << point)
                room[i] = max(_SWING << point, depth)
                term = libmp.to_fixed(libmp.mpf_tanh(libmp.from_man_exp(a, -point), point), point)
                # There g must be exactly 0, or the series would magnify its last bit.
                f[i].append(int(term) if depth < 0 else (1 if a > 0 else -1) << point)
                g[i].append((1 << point) - (f[i][0] ** 2 >> point))
            else:
                room[i] -= abs(a)
                if room[i] < 0:
                    return False
                slopes[i].append(r * a)
                f[i].append((sum(map(mul, slopes[i], reversed(g[i]))) >> point) // r)
                square = 2 * sum(map(mul, f[i][: (r + 1) // 2], reversed(f[i])))
                g[i].append(-(square + (0 if r % 2 else f[i][r // 2] ** 2) >> point))
            series[i].append((rates[i] * (f[i][r] - series[i][r]) >> point) // (r + 1))
            if abs(series[i][-1]) > small:
                quiet = 0
        # A late term of a source can wake a series that has gone quiet.
        if quiet >= 3 and r >= known:
            for c in series:
                while len(c) > 1 and abs(c[-1]) < small >> 8:
                    c.pop()
            return True
    return False


def _window(series: Series, begin: int, length: int, whole: int) -> Series:
    """The series of the part of a step that is ``length`` long and starts at ``begin``."""
    if length == whole or len(series) == 1:
        return series
    c = list(series)
    if begin:
        share = Fraction(begin, whole)
        top, bottom = share.numerator, share.denominator
        for low in range(len(c) - 1):
            for r in range(len(c) - 2, low - 1, -1):
                c[r] += c[r + 1] * top // bottom
    top, bottom = Fraction(length, whole).as_integer_ratio()
    c = [term * top**r // bottom**r for r, term in enumerate(c)]
    while len(c) > 1 and abs(c[-1]) < 1 << _GUARD - 8:
        c.pop()
    return c


def _centred(series: list[Series], point: int) -> dict[int, Polynomial]:
    """Each neuron's series as a polynomial in x = 2 s - 1."""
    with ctx.workprec(point + _GUARD):
        s, unit = arb_poly([0.5, 0.5]), arb(2) ** -point
        return {i: arb_poly(terms)(s) * unit for i, terms in enumerate(series)}


def _fixed(value: Fraction, point: int) -> int:
    return (value.numerator << point) // value.denominator
