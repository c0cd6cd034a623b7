"""Choosing between the reference loop and a compiled kernel, and running long jobs in slices."""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.simulation import reference
from hardwire.support.arrays import Array, Ints

_KERNELS = "hardwire.simulation.kernels.finite"
_SLICE = 1 << 31  # Weights used between two looks at the progress bar and at Ctrl-C.
# Measured costs of the reference loop, in seconds.
_STEP, _UNIT, _WEIGHT = 1e-5, 4e-9, 5e-10
# Loading numba takes about a second. Small jobs stay on numpy until they have cost this much.
_PATIENCE = 0.25

_spent = 0.0


def advance(
    net: FiniteNet,
    states: Array,
    letters: Ints,
    first: Ints,
    report: Callable[[int], object],
    history: Array | None = None,
) -> None:
    """Run each row b of ``states``, in place, through ``letters[first[b]:first[b + 1]]``.

    Row t of ``history``, if that is given, gets the state after ``letters[t]``.
    """
    begin, end = first[:-1].astype(np.int64), first[1:].astype(np.int64)
    if not (begin < end).any():
        return
    weights = net.stored.sparse_weights
    loop = _choose(net, weights, end - begin)
    letters = np.require(letters, np.int32, ["C", "W"])
    record = states[:0] if history is None else history
    while running := int(np.count_nonzero(begin < end)):
        stop = np.minimum(end, begin + max(_SLICE // (running * (net.units + weights) + 64), 32))
        loop(states, letters, begin, stop, record)
        report(int((stop - begin).sum()))
        begin = stop


def _choose(net: FiniteNet, weights: int, lengths: Ints) -> Callable[..., None]:
    global _spent
    _spent += lengths.max() * _STEP + int(lengths.sum()) * (net.units * _UNIT + weights * _WEIGHT)
    if net.units and (_spent > _PATIENCE or _KERNELS in sys.modules):
        from hardwire.simulation.kernels import finite

        if (loop := finite.loop_for(net, len(lengths))) is not None:
            return loop
    return partial(reference.advance, net)
