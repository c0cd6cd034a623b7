"""The check that a logistic network gives the same commands as a controller, for ever.

The certificate is an interval for each unit when it is off, and one for when it is on. The box
of a state has that state's unit on, and every other unit off. For each working state and each
combination of symbols shown, the box is pushed through the ticks of one step. Every tick but
the last must decode to "idle", which leaves the symbols as they are. The last must decode to the
controller's commands and next state, and must lie in that state's box. The start lies in the
start state's box. By induction, network and controller agree on every sequence of symbols, so
on every word and at any depth of memory.
"""

from math import inf, prod
from typing import NamedTuple

import numpy as np

from hardwire.automata.controller import Controller
from hardwire.device_layout import KEEP
from hardwire.networks.devices import POP_BELOW, PUSH_ABOVE, DeviceNet, WiredNet, levels
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected, flushed
from hardwire.proofs.checker.boxes import image
from hardwire.support.arrays import Bools, Floats, Ints, batches

_BATCH = 1 << 15  # Intervals at a time, to stay in the cache.


class Invariant(NamedTuple):
    """An interval for each unit that feeds back, when it is off and when it is on."""

    off: Box
    on: Box

    def boxes(self, states: Ints) -> Box:
        """The box of each of ``states``: its own unit is on, and every other unit is off."""
        is_on = states[:, None] == np.arange(len(self.off.low))
        low = np.where(is_on, self.on.low, self.off.low)
        high = np.where(is_on, self.on.high, self.off.high)
        return Box(low, high)


def _empty_box(width: int) -> Box:
    return Box(np.full(width, inf), np.full(width, -inf))


class Ledger:
    """What the images of an invariant's boxes have shown.

    Attributes:
        margin: The least distance from a unit that is decoded to the wrong side of a threshold.
        reached: The least invariant that holds the start, and every image in a working state.
        shortfall: The most by which a signed push or pop can fall short of length 1.
    """

    def __init__(self, net: DeviceNet, start: int, invariant: Invariant, fmt: Format) -> None:
        self.net, self.invariant = net, invariant
        self.margin, self.shortfall = inf, 0.0
        matrix, _ = net.affine((0,) * len(net.ports))
        self.width = matrix.width  # How many units feed back. They come first.
        if any(end.shape != (self.width,) for box in invariant for end in box):
            raise Rejected("the boxes do not fit the network")
        self.reached = Invariant(_empty_box(self.width), _empty_box(self.width))
        h0 = net.h0.astype(np.float64)[None]
        self.arrive(flushed(Box(h0, h0), fmt), np.array([start]))

    def idle(self, box: Box) -> None:
        """A tick in mid-step must not halt, and must leave every device alone."""
        endings = slice(len(self.net.wiring.states), len(self.net.wiring.names))
        self._require_positive(0.5 - box.high[:, endings])
        shape = (1, len(self.net.ports))
        self.command(box, write=np.full(shape, KEEP), move=np.full(shape, 0))

    def command(self, box: Box, write: Ints, move: Ints) -> None:
        """Each row of ``box`` must decode to its commands."""
        ideal = levels(self.net.ports, write, move)  # 1 for on, 0 for off, and 1/2 for "keep".
        first, count = len(self.net.wiring.names), ideal.shape[1]
        low, high = box.low[:, first : first + count], box.high[:, first : first + count]
        off_below, on_above = np.full(count, 0.5), np.full(count, 0.5)
        for port in self.net.ports:
            if port.signed:
                unit = port.forward - first
                off_below[unit], on_above[unit] = POP_BELOW, PUSH_ABOVE
                self._note_shortfall(ideal[:, unit], low[:, unit], high[:, unit])
        # A unit that is on has no ceiling, and one that is off no floor. A keep lies in between.
        is_on, is_off = ideal == 1, ideal == 0
        floor = np.where(is_on, on_above, np.where(is_off, -inf, off_below))
        ceiling = np.where(is_off, off_below, np.where(is_on, inf, on_above))
        self._require_positive(low - floor)
        self._require_positive(ceiling - high)

    def _note_shortfall(self, ideal: Floats, low: Floats, high: Floats) -> None:
        """The action unit u pushes the length 2u - 1, or pops the length 1 - 2u."""
        shortest_push = (2 * low - 1).min(where=ideal == 1, initial=1.0)
        shortest_pop = (1 - 2 * high).min(where=ideal == 0, initial=1.0)
        self.shortfall = max(self.shortfall, 1 - float(min(shortest_push, shortest_pop)))

    def arrive(self, box: Box, states: Ints) -> None:
        """Each row of ``box`` must decode to its state."""
        names = len(self.net.wiring.names)
        is_on = states[:, None] == np.arange(self.width)
        above, below = box.low[:, :names] - 0.5, 0.5 - box.high[:, :names]
        self._require_positive(np.where(is_on[:, :names], above, below))
        # No step follows an ending, so only what reaches a working state must lie in a box.
        working = states[:, None] < len(self.net.wiring.states)
        fed_back = Box(box.low[:, : self.width], box.high[:, : self.width])
        self.reached = Invariant(
            off=_widened(self.reached.off, fed_back, working & ~is_on),
            on=_widened(self.reached.on, fed_back, working & is_on),
        )

    def _require_positive(self, distances: Floats) -> None:
        least = float(distances.min(initial=inf))
        if not least > 0:  # Written so that a NaN fails too.
            raise Rejected("a state unit or a command unit can be read wrongly")
        self.margin = min(self.margin, least)

    def closed(self) -> bool:
        """Whether everything that was reached lies in the invariant, which finishes the proof."""
        invariant, reached = self.invariant, self.reached
        return _holds(invariant.off, reached.off) and _holds(invariant.on, reached.on)


def _widened(hull: Box, rows: Box, chosen: Bools) -> Box:
    """The least box that holds ``hull``, and the ``chosen`` entries of every row."""
    low = rows.low.min(axis=0, where=chosen, initial=inf)
    high = rows.high.max(axis=0, where=chosen, initial=-inf)
    return Box(np.minimum(hull.low, low), np.maximum(hull.high, high))


def _holds(outer: Box, inner: Box) -> bool:
    return bool(((outer.low <= inner.low) & (inner.high <= outer.high)).all())


def sweep(net: DeviceNet, controller: Controller, invariant: Invariant, fmt: Format) -> Ledger:
    """Push every box through every step, on devices that show one symbol each."""
    require_wiring(net, controller)
    ledger = Ledger(net, controller.start, invariant, fmt)
    combinations, devices = range(prod(net.wiring.sizes)), len(net.ports)
    target = controller.target.reshape(-1, len(combinations))
    write, move = (
        part.reshape(*target.shape, devices) for part in (controller.write, controller.move)
    )
    for states in batches(np.full(len(net.wiring.states), net.units), _BATCH):
        before, size = invariant.boxes(states), max(_BATCH // (len(states) * net.units), 1)
        for first in combinations[::size]:
            box = _after_step(net, before, combinations[first : first + size], ledger, fmt)
            rows = (states, slice(first, first + size))
            ledger.command(box, write[rows].reshape(-1, devices), move[rows].reshape(-1, devices))
            ledger.arrive(box, target[rows].ravel())
    return ledger


def _after_step(net: DeviceNet, before: Box, shown: range, ledger: Ledger, fmt: Format) -> Box:
    """The units after a step, with a row for each box and, within that, each of ``shown``."""
    matrix, given = net.affine_many(shown)
    # A shared matrix takes each box once for each combination. Stacked ones take it once.
    copies = len(shown) * net.units // matrix.shape[0]
    box = Box(*(np.repeat(end, copies, axis=0) for end in before))
    biases = []
    for bias in given:
        for_one_box = np.broadcast_to(bias, (len(shown), net.units)).reshape(copies, -1)
        biases.append(for_one_box if copies == 1 else np.tile(for_one_box, (len(before.low), 1)))
    for tick in range(net.ticks):
        if tick > 0:
            ledger.idle(box)
        units = image(matrix, biases, box, fmt, net.activation)
        box = Box(*(end.reshape(-1, net.units) for end in units))
    return box


def require_wiring(net: WiredNet, controller: Controller) -> None:
    if net.wiring != controller.wiring:
        raise Rejected("the network's states, devices or symbols are not those of this machine")
