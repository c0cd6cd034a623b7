"""The reference loop for a finite-state memory: one numpy step for each symbol."""

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.base import FiniteNet
from hardwire.support.arrays import Array, Ints


def advance(
    net: FiniteNet, states: Array, letters: Ints, begin: Ints, end: Ints, history: Array
) -> None:
    """Run each row b of ``states``, in place, through ``letters[begin[b]:end[b]]``.

    Unless ``history`` is empty, its row t gets the state after ``letters[t]``.
    """
    order = np.argsort(begin - end, kind="stable")  # The longest first.
    lengths, places, live = (end - begin)[order].tolist(), begin[order].copy(), states[order]
    with np.errstate(over="ignore", invalid="ignore"):
        for time in range(max(lengths, default=0)):
            count = len(live)
            while lengths[count - 1] <= time:
                count -= 1
            if count < len(live):
                states[order[count : len(live)]] = live[count:]
                live, places = live[:count], places[:count]
            live = evaluate.step(net, live, letters[places])
            if len(history):
                history[places] = live
            places += 1
    states[order[: len(live)]] = live
