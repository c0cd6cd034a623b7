"""The check that a logistic network gives the same commands as a controller, for ever.

The certificate is an interval for each unit when it is off, and one for when it is on. The box
of a state has that state's unit on, and every other unit off. For each working state and each
combination of symbols shown, the box is pushed through the ticks of one step. Every tick but
the last must decode to "idle", which leaves the symbols as they are. The last must decode to the
controller's commands and next state, and must lie in that state's box. The start lies in the
start state's box. By induction, network and controller agree on every sequence of symbols, so
on every word and at any depth of memory.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from hardwire.automata.controller import Controller
from hardwire.device_layout import KEEP
from hardwire.networks.devices import POP_BELOW, PUSH_ABOVE, DeviceNet, WiredNet, levels
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected, flushed
from hardwire.proofs.checker.boxes import image
from hardwire.support.arrays import Floats, Ints, batches

_BATCH = 1 << 15  # Intervals at a time, to stay in the cache.


class Invariant(NamedTuple):
    """An interval for each unit that feeds back, when it is off and when it is on."""

    off: Box
    on: Box

    def boxes(self, states: Ints) -> Box:
        live = states[:, None] == np.arange(len(self.off.low))
        return Box(*(np.where(live, on, off) for on, off in zip(self.on, self.off, strict=True)))


class Ledger:
    """What the images of an invariant's boxes have shown.

    Attributes:
        margin: The least distance from a unit that is decoded to the wrong side of a threshold.
        reached: The least invariant that holds the start, and every image in a working state.
        shortfall: The most by which a signed push or pop can fall short of length 1.
    """

    def __init__(self, net: DeviceNet, start: int, invariant: Invariant, fmt: Format) -> None:
        self.net, self.invariant, self.margin, self.shortfall = net, invariant, inf, 0.0
        self.width = net.affine((0,) * len(net.ports))[0].width
        if any(end.shape != (self.width,) for box in invariant for end in box):
            raise Rejected("the boxes do not fit the network")
        self.reached = Invariant(*(Box(*np.outer([inf, -inf], [1] * self.width)) for _ in "01"))
        h0 = net.h0.astype(np.float64)[None]
        self.arrive(flushed(Box(h0, h0), fmt), np.array([start]))

    def idle(self, box: Box) -> None:
        """A tick in mid-step must not halt, and must leave every device alone."""
        endings = slice(len(self.net.wiring.states), len(self.net.wiring.names))
        self._at_least(0.5 - box.high[:, endings])
        nothing = np.zeros((1, len(self.net.ports)), dtype=int)
        self.command(box, nothing + KEEP, nothing)

    def command(self, box: Box, write: Ints, move: Ints) -> None:
        """Each row of ``box`` must decode to its commands."""
        ideal, first = levels(self.net.ports, write, move), len(self.net.wiring.names)
        low, high = (end[:, first : first + ideal.shape[1]] for end in box)
        lower, upper = np.full((2, ideal.shape[1]), 0.5)
        for unit in (port.forward - first for port in self.net.ports if port.signed):
            lower[unit], upper[unit] = POP_BELOW, PUSH_ABOVE
            strength = np.where(ideal[:, unit] == 1, 2 * low[:, unit] - 1, 1 - 2 * high[:, unit])
            weakest = strength.min(where=ideal[:, unit] != 0.5, initial=1.0)
            self.shortfall = max(self.shortfall, 1 - float(weakest))
        self._at_least(low - np.where(ideal == 1, upper, np.where(ideal == 0, -inf, lower)))
        self._at_least(np.where(ideal == 0, lower, np.where(ideal == 1, inf, upper)) - high)

    def arrive(self, box: Box, states: Ints) -> None:
        """Each row of ``box`` must decode to its state."""
        names = len(self.net.wiring.names)
        live = states[:, None] == np.arange(self.width)
        sides = np.where(live[:, :names], box.low[:, :names] - 0.5, 0.5 - box.high[:, :names])
        self._at_least(sides)
        working = states[:, None] < len(self.net.wiring.states)
        low, high = (end[:, : self.width] for end in box)
        for hull, chosen in zip(self.reached, (~live & working, live & working), strict=True):
            np.minimum(hull.low, low.min(axis=0, where=chosen, initial=inf), out=hull.low)
            np.maximum(hull.high, high.max(axis=0, where=chosen, initial=-inf), out=hull.high)

    def _at_least(self, distances: Floats) -> None:
        least = float(distances.min(initial=inf))
        if not least > 0:
            raise Rejected("a state unit or a command unit can be read wrongly")
        self.margin = min(self.margin, least)

    def closed(self) -> bool:
        """Whether everything that was reached lies in the invariant, which finishes the proof."""
        pairs = zip(self.invariant, self.reached, strict=True)
        return all(((box.low <= it.low) & (it.high <= box.high)).all() for box, it in pairs)


def sweep(net: DeviceNet, controller: Controller, invariant: Invariant, fmt: Format) -> Ledger:
    """Push every box through every step, on devices that show one symbol each."""
    require_wiring(net, controller)
    ledger = Ledger(net, controller.start, invariant, fmt)
    for states in batches(np.full(len(net.wiring.states), net.units), _BATCH):
        first = invariant.boxes(states)
        for shown in np.ndindex(*net.wiring.sizes):
            box, (matrix, biases) = first, net.affine(shown)
            for tick in range(net.ticks):
                if tick:
                    ledger.idle(box)
                box = image(matrix, biases, box, fmt, net.activation)
            rows = (states, *shown)
            ledger.command(box, controller.write[rows], controller.move[rows])
            ledger.arrive(box, controller.target[rows])
    return ledger


def require_wiring(net: WiredNet, controller: Controller) -> None:
    if net.wiring != controller.wiring:
        raise Rejected("the network's states, devices or symbols are not those of this machine")
