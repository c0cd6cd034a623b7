"""Choosing between the reference loop and a compiled kernel, and running long jobs in slices."""

from collections.abc import Callable

import numpy as np

from hardwire.arrays import Array, Ints
from hardwire.networks.base import FiniteNet
from hardwire.simulation import reference

_SLICE = 1 << 27  # Unit updates between two looks at the progress bar and at Ctrl-C.


def advance(
    net: FiniteNet,
    states: Array,
    letters: Ints,
    first: Ints,
    report: Callable[[int], object],
    history: Array | None = None,
) -> None:
    """Run each row b of ``states``, in place, through ``letters[first[b]:first[b + 1]]``."""
    begin, end = first[:-1], first[1:]
    record = states[:0] if history is None else history
    stride = max(_SLICE // max(states.size, 256), 1)
    while (begin < end).any():
        stop = np.minimum(end, begin + stride)
        reference.advance(net, states, letters, begin, stop, record)
        report(int((stop - begin).sum()))
        begin = stop
