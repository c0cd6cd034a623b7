"""Checks that a strobed continuous-time network follows a table of its own neurons, for ever.

Put z = (y + 1) / 2. Then k z' = -z + drive, where drive = logistic(2 · gain · sum), and z stays
in [0, 1]. A word names a neuron u_m for each prefix: u_0 is ``start``, and u_m is the successor of
u_(m-1) on symbol m, whose strobe lasts from m - D to m. The claim is that the drive is at least
1 - ε for u_m during strobe m, and at most ε in every other case.

While the claim holds, the equation is linear in the drive. So z_u is at most ε plus one pulse
for each m with u_m = u, and z of u_m is at least 1 - ε times its pulse. At time m + s, pulse m
is 0 up to s = -D, then min(1 - exp(-(s + D) / k), P exp(-s / k)), with P = 1 - exp(-D / k). The
start neuron's history, which is constant up to time 0 and then decays, serves as pulse 0.

Call a connection from a neuron to one of its successors *main*. Any other adds between 0 and
twice its weight, whatever its delay. A neuron's *own* symbols are those on which it is a
successor, and it must succeed each of its predecessors on all of them. So in an own strobe, u is
u_m exactly if u_(m-1) is a predecessor. Main delays lie in [D, 1), so the claim extends by D at a
time, if for each neuron u:

1. In an own strobe, when u_(m-1) is a predecessor, u sees pulse m - 1 at an s from
   1 - D - delay to 1 - delay, and that alone lifts the drive to 1 - ε.
2. In an own strobe otherwise, pulse m has not reached u, and all pulses up to m - 2, with the
   leaks, leave the drive below ε.
3. At any other time, all pulses together do so too.

At time m, then, z is pulse m's peak on u_m, plus leaks and older pulses, which bounds the scores.
This is about the exact solution of the equation. No integrator is involved.
"""

from dataclasses import dataclass
from math import inf, nextafter
from typing import Any, NamedTuple

import numpy as np
from mpmath.ctx_iv import MPIntervalContext

from hardwire.networks.ctrn import ContinuousNet, Reader
from hardwire.proofs.checker.arithmetic import Rejected, own_error
from hardwire.support.arrays import Bools, Floats, Ints

_INTERVALS = MPIntervalContext()  # Our own, so that no caller's precision matters.
_TINY = 2.0**-900  # More than underflow can lose in any sum here.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class NeuronTable:
    """An untrusted reading of a network: ``successor[u, a]``, and each neuron's label."""

    start: int
    successor: Ints
    output: Ints
    epsilon: float


class Proof(NamedTuple):
    """The right score leads by ``margin``, and every neuron's sum could move by ``room``."""

    margin: float
    room: float


class _Pulses(NamedTuple):
    """Bounds on z beyond the leak ε. ``seen`` and ``least_peak`` are lower bounds."""

    seen: float  # Pulse m - 1, through a main delay during strobe m.
    stale: float  # All earlier pulses, likewise.
    everything: float  # All pulses, through the main delays at any time.
    least_peak: float
    peak: float
    past: float  # All pulses before m, at time m.
    saturation: float  # The sum that makes the drive 1 - ε.


def check(net: ContinuousNet, neurons: NeuronTable, delay_error: float = 0.0) -> Proof:
    """Return only if the output is ``output[u_m]`` at every time m, on every word.

    That holds even with each delay moved by up to ``delay_error``.
    """
    n, p, successor = net.units, len(net.alphabet), neurons.successor
    if net.reader is None:
        raise Rejected("the network reads no words")
    if not (
        successor.shape == (n, p)
        and neurons.output.shape == (n,)
        and ((successor >= 0) & (successor < n)).all()
        and ((neurons.output >= 0) & (neurons.output < len(net.output_labels))).all()
        and 0 <= neurons.start < n
        and 2.0**-60 < neurons.epsilon < 0.5
        and delay_error >= 0
    ):
        raise Rejected("the table of neurons does not fit the network")
    own, main = _wiring(net, successor)
    pulses = _pulses(net, net.reader, neurons, net.tau.nearest[main], delay_error)
    with np.errstate(over="ignore", invalid="ignore"):
        room = _room(net, own, main, neurons.epsilon, pulses)
        return Proof(_margin(net, net.reader, neurons, pulses), room)


def _wiring(net: ContinuousNet, successor: Ints) -> tuple[Bools, Bools]:
    """``own[u, a]``, and whether each connection is main. All main ones must be there."""
    n, p = successor.shape
    own = np.zeros((n, p), dtype=bool)
    own[successor, np.arange(p)] = True
    if not p:
        return own, np.zeros(len(net.sources), dtype=bool)
    # Each successor must follow on its first own symbol, so ``once`` marks it once in a row. Then
    # their own symbols add up to p only if each follows on all of them.
    first, counts = own.argmax(axis=1), own.sum(axis=1)
    on_first = np.take_along_axis(successor, first[successor], axis=1) == successor
    once = first[successor] == np.arange(p)
    whole = on_first.all(axis=1) & (counts[successor].sum(axis=1, where=once) == p)
    _require(net, whole, "feeds a neuron on only some of that neuron's symbols")
    targets = net.targets
    main = (successor[net.sources, first[targets]] == targets) & (net.w.nearest > 0)
    present = np.bincount(net.sources[main], minlength=n)
    _require(net, present == once.sum(axis=1), "lacks a connection onward")
    return own, main


def _pulses(
    net: ContinuousNet, reader: Reader, neurons: NeuronTable, delays: Floats, delay_error: float
) -> _Pulses:
    """The bounds, in interval arithmetic over every main delay and every time constant."""
    iv = _INTERVALS
    epsilon, k, gain = iv.mpf(neurons.epsilon), _hull(net.k.nearest), _hull(net.gain.nearest)
    strobe = iv.mpf(reader.strobe.numerator) / reader.strobe.denominator
    if not len(delays):  # There are no symbols, so any sound delay will do.
        delays = np.array([float(1 + reader.strobe) / 2])
    delay = _hull(delays) + iv.mpf([-delay_error, delay_error])
    earliest, latest = delay.a, delay.b
    if not (earliest >= strobe.b and latest < 1 and k.a > 0 and gain.a > 0):
        raise Rejected("a delay is shorter than the strobe, or is not shorter than a symbol")

    history = net.history.nearest
    others = np.append(np.delete(history, neurons.start), -1.0)
    first, rest = (_hull(history[neurons.start]) + 1) / 2, (_hull(others) + 1) / 2
    # Rounding to nearest keeps order, so only an inexact value can hide just below -1.
    inside = (np.abs(history) <= 1).all() and all(abs(x) <= 1 for x in net.history.exact)
    if not (inside and rest.b <= epsilon):
        raise Rejected("the history is not near -1 on every neuron but one, or leaves [-1, 1]")

    full = 1 - iv.exp(-strobe / k)
    least_peak = max(min(_down((1 - epsilon) * full), _down(first)), 0.0)
    peak = max(_up(full), _up(first))
    train = peak / (1 - iv.exp(-1 / k))  # A peak, and one a symbol earlier, and so on.
    if not _down(train) > 0:
        raise Rejected("a time constant is far too long")
    return _Pulses(
        seen=min(
            _down((1 - epsilon) * (1 - iv.exp((latest - 1) / k))),
            _down(least_peak * iv.exp((earliest - 1) / k)),
        ),
        stale=_up(train * iv.exp((latest + strobe - 2) / k)),
        # After the newest pulse that can have begun to arrive, the next is this far past its peak.
        everything=_up(peak + train * iv.exp((latest - earliest + strobe - 1) / k)),
        least_peak=least_peak,
        peak=peak,
        past=_up(train * iv.exp(-1 / k)),
        saturation=_up(iv.log(1 / epsilon - 1) / (2 * gain)),
    )


def _room(net: ContinuousNet, own: Bools, main: Bools, epsilon: float, pulses: _Pulses) -> float:
    """The least slack in conditions 1 to 3. In z, a sum is ``rest + Σ 2 w z + v x``."""
    n, targets, w, v = net.units, net.targets, net.w.nearest, net.v.nearest
    rest = -net.theta.nearest - np.bincount(targets, w, n)
    weakest, strongest = np.full(n, inf), np.zeros(n)
    np.minimum.at(weakest, targets[main], 2 * w[main])
    np.maximum.at(strongest, targets[main], 2 * w[main])
    least = rest + np.bincount(targets, 2 * np.minimum(w, 0), n)
    most = rest + np.bincount(targets, 2 * np.maximum(w, 0) * np.where(main, epsilon, 1), n)
    least_own = v.min(axis=1, where=own, initial=inf)
    most_own = v.max(axis=1, where=own, initial=-inf)
    other = v.max(axis=1, where=~own, initial=0)

    # This covers our roundings, and the half ulp between a parameter and its nearest float.
    size = abs(net.theta.nearest) + 3 * np.bincount(targets, abs(w), n) + other
    size = size + abs(v).max(axis=1, where=own, initial=0)
    size = size + strongest * (1 + pulses.stale + pulses.everything) + pulses.saturation
    needed = pulses.saturation + own_error(np.diff(net.first).astype(np.float64), size) + _TINY
    fires = np.where(own.any(axis=1), least + least_own + weakest * pulses.seen, inf) - needed
    waits = -(most + most_own + strongest * pulses.stale) - needed
    rests = -(most + other + strongest * pulses.everything) - needed
    _require(net, fires > 0, "may fail to fire in its turn")
    _require(net, waits > 0, "may fire on its symbol out of turn")
    _require(net, rests > 0, "may fire without its symbol")
    return float(min(fires.min(), waits.min(), rests.min()))


def _margin(net: ContinuousNet, reader: Reader, neurons: NeuronTable, pulses: _Pulses) -> float:
    """The least lead of the right label's score, whichever neuron is u_m."""
    matrix, bias, output = reader.out.weights, reader.out.bias, neurons.output
    labels, rows, columns, w = len(bias), matrix.rows, matrix.columns, matrix.values
    if matrix.fill:
        raise Rejected("the readout is not stored as plain sparse rows")

    def background(part: Floats) -> Floats:
        """The most that leaks and older pulses add through these weights, which are positive."""
        strongest = np.zeros(labels)
        np.maximum.at(strongest, rows, 2 * part)
        return np.bincount(rows, 2 * part, labels) * neurons.epsilon + strongest * pulses.past

    size = abs(bias) + np.bincount(rows, abs(w), labels) * (4 + 2 * pulses.past)
    error = own_error(np.diff(matrix.first).astype(np.float64), size) + _TINY
    rest = bias - np.bincount(rows, w, labels)
    least = rest - background(np.maximum(-w, 0)) - error
    most = rest + background(np.maximum(w, 0)) + error

    right = rows == output[columns]
    lead = least[output]
    lead[columns[right]] += np.minimum(2 * w * pulses.least_peak, 2 * w * pulses.peak)[right]
    best = int(np.argmax(most))
    rival = np.where(output == best, np.delete(most, best).max(initial=-inf), most[best])
    np.maximum.at(rival, columns[~right], (most[rows] + 2 * w * pulses.peak)[~right])
    _require(net, (lead > rival) & np.isfinite(error).all(), "may be read as the wrong output")
    return nextafter(float((lead - rival).min()), 0)


def _require(net: ContinuousNet, holds: Any, fault: str) -> None:
    if not holds.all():
        raise Rejected(f"neuron {net.unit_names[int(np.argmin(holds))]!r} {fault}")


def _hull(nearest: Any) -> Any:
    """An interval around every number whose nearest float is among these."""
    return _INTERVALS.mpf([nextafter(nearest.min(), -inf), nextafter(nearest.max(), inf)])


def _down(interval: Any) -> float:
    return nextafter(float(interval.a), -inf)


def _up(interval: Any) -> float:
    return nextafter(float(interval.b), inf)
