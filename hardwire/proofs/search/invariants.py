"""The search for the boxes that certify a stack or tape network. Nothing here is trusted."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from hardwire.encodings.self_correcting import self_correcting_epsilon
from hardwire.encodings.stack import usual_epsilon
from hardwire.encodings.tape import tape_bound
from hardwire.networks.devices import DeviceNet
from hardwire.networks.stack import StackNet
from hardwire.networks.tape import TapeNet
from hardwire.proofs.checker.arithmetic import Box, Rejected
from hardwire.proofs.checker.controller import Invariant, Ledger

_ROUNDS = 40
_INFLATION = 1.1  # Lets the boxes overtake a limit that they would otherwise only approach.


def find(net: DeviceNet, sweep: Callable[[Invariant], Ledger], guess: bool = True) -> Ledger:
    """A closed ledger.

    The ``guess`` is that every unit is within the builder's usual ε, which takes one sweep.
    Otherwise the boxes start as points, and grow to hold their own images.
    """
    width = net.affine((0,) * len(net.ports))[0].width
    if guess:
        with suppress(Rejected):
            if (ledger := sweep(_usual(net, width))).closed():
                return ledger
    invariant = Invariant(*(Box(*np.full((2, width), ideal)) for ideal in (0.0, 1.0)))
    for _ in range(_ROUNDS):
        if (ledger := sweep(invariant)).closed():
            return ledger
        invariant = Invariant(*map(_grown, invariant, ledger.reached, (0.0, 1.0)))
    raise Rejected("no boxes were found that hold their own images")


def _usual(net: DeviceNet, width: int) -> Invariant:
    states = len(net.wiring.names)
    if isinstance(net, TapeNet):
        reach = np.full(width, tape_bound(int(np.diff(net.w_rec.first).max())).usual_epsilon)
        reach[np.setdiff1d(np.arange(states, width), net.w_rec.columns)] = 2  # They feed nothing.
    elif isinstance(net, StackNet) and net.stack == "continuous":
        reach = np.full(width, self_correcting_epsilon(states))
    else:
        reach = np.full(width, usual_epsilon(states))
    below = reach / 64 + (reach == 2)  # An activation's error is all that takes it past 0 or 1.
    return Invariant(Box(-below, reach), Box(1 - reach, 1 + below))


def _grown(box: Box, reached: Box, ideal: float) -> Box:
    low, high = (ideal + _INFLATION * (end - ideal) for end in reached)
    return Box(
        np.where(reached.low < box.low, low, box.low),
        np.where(reached.high > box.high, high, box.high),
    )
