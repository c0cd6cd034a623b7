"""Float64: adaptive collocation of order 8, compiled.

On each step the tanh term f is sampled at 8 Chebyshev points and replaced by its interpolant.
What is left, k y' = f - y, is linear, and is solved as a series. The last two Chebyshev
coefficients of f estimate the error. A delay shorter than the step makes it a fixed-point
problem, which is iterated. Each step's series is kept for as long as a delay can reach it.

Samples can miss a narrow pulse, in two ways. tanh's argument may be smooth, but so steep that it
dips out of saturation between two nodes. Or a source may have turned sharply between two nodes,
and sources may cancel everywhere else. A sharp turn ends a step, so each source is compared with
its own interpolant wherever one of its earlier steps ends.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numba import njit
from numpy.polynomial import chebyshev

from hardwire.networks.ctrn import ContinuousNet
from hardwire.simulation.ctrn.signals import Signal
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints
from hardwire.support.compiled import fused_kernel
from hardwire.support.errors import HardwireError

_NODES = 8
# With steps no longer than k, each further term is at most 1/2 over its index times the last.
_TERMS = 16
_POINTS = -np.cos(np.pi * np.arange(_NODES) / (_NODES - 1))
_SHARES = (_POINTS + 1) / 2
_HALF_RECIPROCALS = 0.5 / np.arange(1, _TERMS)
_TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(_POINTS, _NODES - 1))
_TO_POWERS = np.linalg.solve(
    np.vander(_POINTS, increasing=True), chebyshev.chebvander(_POINTS, _NODES - 1)
).round()
# Lagrange's formula weighs the value at node m by 1 / Π (x_m - x_j), over the other nodes j.
_LAGRANGE = 1 / (np.subtract.outer(_POINTS, _POINTS) + np.eye(_NODES)).prod(axis=1)
_ROUNDING = 2e-15  # Of a source's interpolant, as a share of its size or of 1.
_SWEEPS = 24  # A fixed point that takes more is cheaper with a shorter step.
_LAGS = 256  # More jump points for each switch than this are left to the step control.
_BLOCK = 1 << 18  # Values in one block of results, and connection-steps in one call.

# The places in the two arrays that hold an integration's state between calls of the kernel.
_NOW, _STEP = range(2)
_OLDEST, _NEWEST, _TRIED = range(3)


def blocks(signal: Signal, times: Floats, tolerance: float) -> Iterator[Floats]:
    """y at the increasing ``times``, a block of rows at a time."""
    net = signal.net
    parameters, lags, least_k = _prepare(net)
    fewest = int(min(float(times[-1]) / least_k, 1e300))
    limits.INTEGRATION_STEPS.check(fewest, "integrating for so many time constants (k)")
    drive = (*signal.floats, lags, np.zeros(len(lags), dtype=np.int64))
    # Step 0 is the history. Step s lies in slot s mod the ring's size, which is a power of two.
    spans, series = np.empty((128, 2)), np.empty((128, net.units, _TERMS))
    spans[0], series[0], series[0, :, 0] = (-1.0, 1.0), 0.0, net.history.nearest
    clock, counts = np.array([0.0, np.inf]), np.zeros(3, dtype=np.int64)
    state = (clock, counts, np.zeros(len(net.sources), dtype=np.int64), net.history.nearest.copy())
    height = _BLOCK // net.units + 1
    budget = _BLOCK // (net.units + len(net.sources)) + 1
    for begin in range(0, len(times), height):
        wanted = times[begin : begin + height].copy()
        values, done = np.empty((len(wanted), net.units)), 0
        while True:
            done += _advance(
                *parameters, *drive, *state, spans, series,
                wanted[done:], values[done:], tolerance, budget,
            )  # fmt: skip
            if done == len(wanted):
                break
            if not clock[_STEP] > 0:
                raise HardwireError(
                    f"near time {clock[_NOW]:.6g} the network changes too fast for float64. "
                    "Lower the gain or the weights."
                )
            limits.INTEGRATION_STEPS.check(int(counts[_TRIED]), "integrating this network")
            if counts[_NEWEST] - counts[_OLDEST] + 1 == len(spans):
                limits.DENSE.check(2 * series.size, "the history within the longest delay")
                spans, series = np.concatenate([spans, spans]), np.concatenate([series, series])
        yield values


@lru_cache(maxsize=4)
def _prepare(net: ContinuousNet) -> tuple[tuple[object, ...], Floats, float]:
    """The kernel's parameters, how long after a switch a low derivative jumps, and the least k.

    Each hop along a connection makes a jump one order smoother. Beyond two hops the step
    control finds the jumps at less cost than stepping to each.
    """
    tau, targets = net.tau.nearest, net.targets
    lags = np.unique(np.append(tau, 0.0))
    if len(lags) > _LAGS:
        lags = lags[:1]
    else:
        arrives, leaves = np.zeros((2, len(lags), net.units), dtype=np.float32)
        which = np.searchsorted(lags, tau)
        arrives[which, targets] = leaves[which, net.sources] = 1
        longer = np.union1d(lags, np.add.outer(lags, lags)[arrives @ leaves.T > 0])
        lags = longer if len(longer) <= _LAGS else lags
    indices = (net.first.astype(np.int64), net.sources.astype(np.int64))
    k = net.k.nearest
    return (*indices, net.w.nearest, tau, k, float(net.gain.nearest)), lags, float(k.min())


@njit(inline="always")  # type: ignore[untyped-decorator]
def tanh(x: float) -> float:
    """Three times as quick as the library's, which is kept where this would cancel digits."""
    return math.tanh(x) if abs(x) < 0.1 else 1 - 2 / (math.exp(2 * x) + 1)


@njit(inline="always")  # type: ignore[untyped-decorator]
def _evaluate(series: Floats, slot: int, neuron: int, s: float) -> float:
    """Horner's rule on the even and the odd powers, which a processor can overlap."""
    even, odd = 0.0, 0.0
    for r in range(_TERMS - 2, -1, -2):
        even = even * (s * s) + series[slot, neuron, r]
        odd = odd * (s * s) + series[slot, neuron, r + 1]
    return even + s * odd


@njit(inline="always")  # type: ignore[untyped-decorator]
def _interpolate(samples: Floats, s: float) -> float:
    """The polynomial through ``samples`` at the nodes, by Lagrange's formula without divisions."""
    value, product = 0.0, 1.0
    for m in range(_NODES):
        value = value * (s - _POINTS[m]) + _LAGRANGE[m] * samples[m] * product
        product *= s - _POINTS[m]
    return value


@njit(inline="always")  # type: ignore[untyped-decorator]
def _hidden_change(depth: float, unseen: float) -> float:
    """How far tanh may move if its argument, ``depth`` or more from 0, is off by ``unseen``.

    The probes need not lie at the worst place, so the slope is taken twice as far in.
    """
    slope = min(4 * math.exp(2 * (2 * unseen - depth)), 1.0)
    return min(slope * unseen, 2.0)


@fused_kernel
def _advance(
    first: Ints, sources: Ints, w: Floats, tau: Floats, k: Floats, gain: float,
    switches: Floats, rows: Ints, offsets: Floats, lags: Floats, passed: Ints,
    clock: Floats, counts: Ints, reading: Ints, y: Floats, spans: Floats, series: Floats,
    times: Floats, values: Floats, tolerance: float, budget: int,
) -> int:  # fmt: skip
    """Fill ``values`` until done, the budget is spent or the ring is full. Returns the rows filled.

    ``spans`` holds each step's start and length, and ``series`` its powers of s in [-1, 1].
    Connection e last read step ``reading[e]``. ``passed[l]`` switches lie ``lags[l]`` or more back.
    """
    n, ring, done = len(y), len(spans) - 1, 0
    shortest, longest, least_k = np.inf, 0.0, np.inf
    for e in range(len(tau)):
        shortest, longest = min(shortest, tau[e]), max(longest, tau[e])
    for i in range(n):
        least_k = min(least_k, k[i])
    f = np.zeros((n, _NODES))
    total, chebyshevs, decay = np.empty(_NODES), np.empty(_NODES), np.empty(_TERMS)
    samples, powers, jump, row = np.empty(_NODES), np.zeros(_TERMS), 0.0, 0
    for _ in range(budget):
        t, newest = clock[_NOW], counts[_NEWEST]
        slot = newest & ring
        while done < len(times) and times[done] <= t:
            s = 2 * (times[done] - spans[slot, 0]) / spans[slot, 1] - 1
            for i in range(n):
                values[done, i] = _evaluate(series, slot, i, s)
            done += 1
        while counts[_OLDEST] < newest and spans[(counts[_OLDEST] + 1) & ring, 0] < t - longest:
            counts[_OLDEST] += 1
        if done == len(times) or newest - counts[_OLDEST] == ring:
            break

        close = 4e-16 * t
        if t >= jump:
            jump = np.inf
            for lag in range(len(lags)):
                while switches[passed[lag]] + lags[lag] <= t + (close if lag else 0.0):
                    passed[lag] += 1
                jump = min(jump, switches[passed[lag]] + lags[lag])
            row = rows[passed[0] - 1]
        stop, proposed = jump, min(clock[_STEP], least_k)
        if stop > t + 1.1 * proposed:
            stop = t + min(proposed, (stop - t) / 2)
        h = stop - t
        if not h > 0:
            clock[_STEP] = 0.0
            break
        counts[_TRIED] += 1
        slot = (newest + 1) & ring
        spans[slot, 0], spans[slot, 1] = t, h
        for i in range(n):
            for r in range(_TERMS):
                series[slot, i, r] = 0.0
            series[slot, i, 0] = y[i]

        error = 0.0
        for sweep in range(_SWEEPS):
            error, change = 0.0, 0.0
            for i in range(n):
                for m in range(_NODES):
                    total[m] = offsets[row, i]
                unseen = 0.0
                for e in range(first[i], first[i + 1]):
                    step, source, weight = max(reading[e], counts[_OLDEST]) - 1, sources[e], w[e]
                    at, lead, scale, place = 0, 0.0, 0.0, 2.0
                    for m in range(_NODES):
                        ahead = h * _SHARES[m]
                        if m:
                            place = (lead + ahead) * scale - 1
                        while place > 1 and step <= newest:
                            step += 1
                            at = step & ring
                            lead, scale = t - spans[at, 0] - tau[e], 2 / spans[at, 1]
                            place = (lead + ahead) * scale - 1
                        if m == 0:
                            reading[e] = step
                        samples[m] = _evaluate(series, at, source, place)
                        total[m] += weight * samples[m]
                    worst = 0.0
                    for earlier in range(reading[e], step):
                        at = (earlier + 1) & ring
                        s = 2 * (spans[at, 0] - t + tau[e]) / h - 1
                        if 1 - abs(s) > tolerance:
                            actual = _evaluate(series, at, source, -1.0)
                            gap = abs(actual - _interpolate(samples, s))
                            worst = max(worst, gap - _ROUNDING * max(abs(actual), 1.0))
                    unseen += gain * abs(weight) * worst
                share, tail, last, nearest = h / k[i], 0.0, 0.0, np.inf
                for m in range(_NODES):
                    value = tanh(gain * total[m])
                    change = max(change, share * abs(value - f[i, m]))
                    f[i, m] = value
                    # A sum that moves this fast may dip out of saturation between two nodes.
                    if m and gain * (abs(total[m] - last) - min(abs(total[m]), abs(last))) > 4:
                        tail = min(share, 1e3 * tolerance)
                    last, nearest = total[m], min(nearest, abs(total[m]))
                if share * unseen > tolerance:
                    tail = max(tail, share * _hidden_change(gain * nearest, unseen))
                for r in range(_NODES):
                    value = 0.0 if r else f[i, 0]
                    for m in range(1, _NODES):
                        value += _TO_CHEBYSHEV[r, m] * (f[i, m] - f[i, 0])
                    chebyshevs[r] = value
                for r in range(_NODES):
                    value = 0.0
                    for m in range(_NODES):
                        value += _TO_POWERS[r, m] * chebyshevs[m]
                    powers[r] = value
                tail += share * (abs(chebyshevs[-1]) + abs(chebyshevs[-2]))
                error = max(error, tail) if tail == tail else np.inf
                # One solution that is 0 at s = 0, plus the decay that makes it y at s = -1.
                c, d, left, decay_left, sign = 0.0, 1.0, 0.0, 1.0, 1.0
                series[slot, i, 0], decay[0] = c, d
                for r in range(1, _TERMS):
                    rate, sign = share * _HALF_RECIPROCALS[r - 1], -sign
                    c, d = rate * powers[r - 1] - rate * c, -rate * d
                    series[slot, i, r], decay[r] = c, d
                    left, decay_left = left + sign * c, decay_left + sign * d
                amount = (y[i] - left) / decay_left
                for r in range(_TERMS):
                    series[slot, i, r] += amount * decay[r]
            if h <= shortest or (sweep and change <= max(tolerance / 4, 1e-15)):
                break
            if sweep > 1 and error > 100 * tolerance + change:
                break
            if sweep == _SWEEPS - 1:
                error = max(error, 1e3 * tolerance)

        growth = min(max(0.8 * (tolerance / (error + 1e-300)) ** (1 / 7), 0.2), 3.0)
        clock[_STEP] = h * growth
        if error <= tolerance:
            clock[_NOW], counts[_NEWEST] = stop, newest + 1
            if growth >= 1:  # A step cut short by a jump point says little about the next.
                clock[_STEP] = max(h * growth, proposed)
            for i in range(n):
                y[i] = _evaluate(series, slot, i, 1.0)
        elif h <= 4 * close:
            clock[_STEP] = 0.0
            break
    return done
