"""Chen and Wermter's integrator: classical Runge–Kutta with a fixed step.

Delayed values are interpolated linearly between steps, so the order is 4 without delays and 2
with them. A delay that ends inside the current step reads towards the stage's own estimate.
"""

from collections.abc import Iterator
from math import ceil, floor

import numpy as np

from hardwire.simulation.ctrn.adaptive import tanh
from hardwire.simulation.ctrn.signals import Signal
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints
from hardwire.support.compiled import fused_kernel
from hardwire.support.errors import HardwireError

WORK_ROWS = 4
_BLOCK = 1024  # Steps in one call.
_STABLE = 2.78  # The method is stable on y' = -y/k for steps up to 2.785 k.


def blocks(signal: Signal, times: Floats, step: float) -> Iterator[Floats]:
    """y at the increasing ``times``. The input is read at the middle of each step."""
    net = signal.net
    if step > _STABLE * net.k.nearest.min():
        raise HardwireError(
            f"a step of {step:g} is unstable with a time constant of {net.k.nearest.min():g}. "
            f"Give a step below {_STABLE * net.k.nearest.min():.3g}."
        )
    places = times / step
    limits.INTEGRATION_STEPS.check(int(min(places[-1], 1e300)), f"a step of {step:g}")
    steps = floor(places[-1]) + 1
    lags = np.minimum(net.tau.nearest / step, steps + 1)
    size = 1 << (ceil(lags.max(initial=0)) + min(steps, _BLOCK) + 2).bit_length()
    limits.DENSE.check(size * net.units, "the history within the longest delay")
    ring, work = np.tile(net.history.nearest, (size, 1)), np.empty((WORK_ROWS, net.units))
    switches, rows, offsets = signal.floats
    indices = (net.first.astype(np.int64), net.sources.astype(np.int64))
    parameters = (*indices, net.w.nearest.copy(), lags, step / net.k.nearest)
    for begin in range(0, steps, _BLOCK):
        end = min(begin + _BLOCK, steps)
        row = rows[np.searchsorted(switches, (np.arange(begin, end) + 0.5) * step, "right") - 1]
        advance(*parameters, float(net.gain.nearest), offsets, row, begin, ring, work)
        here = places[slice(*np.searchsorted(places, [begin, end]))]
        before = here.astype(np.int64)
        left, right = ring[before % size], ring[(before + 1) % size]
        yield left + (here - before)[:, None] * (right - left)


@fused_kernel
def advance(
    first: Ints, sources: Ints, w: Floats, lags: Floats, rates: Floats, gain: float,
    offsets: Floats, rows: Ints, begin: int, ring: Floats, work: Floats,
) -> None:  # fmt: skip
    """Take a step for each of ``rows``, from step ``begin``.

    ``lags`` are the delays in steps, and ``rates`` the step over each k. y after s steps is row
    s of ``ring``, modulo its size, which is a power of two. Row 0 begins as the history.
    """
    n, mask = len(rates), len(ring) - 1
    # The rows of work: the stage's estimate of y, the tanh term, the stage's slope, their sum.
    for index in range(len(rows)):
        step, row = begin + index, rows[index]
        now = step & mask
        for i in range(n):
            work[0, i], work[3, i] = ring[now, i], 0.0
        for stage in range(4):
            ahead = ((stage + 1) // 2) / 2
            # These stages repeat the time of the last, so only a short delay changes the term.
            repeat = stage == 2 or (stage == 0 and index > 0 and row == rows[index - 1])
            for i in range(n):
                stale = not repeat
                for e in range(first[i], first[i + 1]):
                    stale |= lags[e] < (0.5 if stage else 1.0)
                if stale:
                    total = offsets[row, i]
                    for e in range(first[i], first[i + 1]):
                        j, place = sources[e], ahead - lags[e]
                        if place > 0:
                            left, right, share = ring[now, j], work[0, j], place / ahead
                        else:
                            place = max(step + place, 0.0)
                            before = int(place)
                            share = place - before
                            # On a step, the next row may be unwritten, and 0 times NaN is NaN.
                            after = before + (share > 0)
                            left, right = ring[before & mask, j], ring[after & mask, j]
                        total += w[e] * (left + share * (right - left))
                    work[1, i] = tanh(gain * total)
                work[2, i] = rates[i] * (work[1, i] - work[0, i])
            for i in range(n):
                work[0, i] = ring[now, i] + (0.5 if stage < 2 else 1.0) * work[2, i]
                work[3, i] += (2.0 if 0 < stage < 3 else 1.0) * work[2, i]
        for i in range(n):
            ring[(step + 1) & mask, i] = ring[now, i] + work[3, i] / 6
