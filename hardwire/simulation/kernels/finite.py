"""Sharing a batch of words between the two kernels and the cores."""

from concurrent.futures import ThreadPoolExecutor
from weakref import WeakKeyDictionary

import numba
import numpy as np

from hardwire.arrays import Array, Ints
from hardwire.networks.base import FiniteNet
from hardwire.simulation.kernels.batch import run_in_lanes
from hardwire.simulation.kernels.lanes import LANES
from hardwire.simulation.kernels.layouts import Layouts, arrange
from hardwire.simulation.kernels.word import run_singly

_WORTH_A_THREAD = 3e6  # Cycles. Starting one takes a tenth of that.

_layouts: WeakKeyDictionary[FiniteNet, Layouts | None] = WeakKeyDictionary()


def layouts(net: FiniteNet) -> Layouts | None:
    if net not in _layouts:
        _layouts[net] = arrange(net)
    return _layouts[net]


def advance(
    plan: Layouts, states: Array, letters: Ints, begin: Ints, end: Ints, history: Array
) -> None:
    """Do what ``reference.advance`` does."""
    lengths = end - begin
    words = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    # Each team of 16 words goes to the kernel that will finish it sooner.
    firsts = np.arange(0, len(words), LANES)
    together = lengths[words[firsts]] * plan.batch_cost
    singly = np.add.reduceat(lengths[words], firsts) * plan.word_cost
    in_lanes = np.repeat(together < singly, LANES)[: len(words)]
    teamed, alone = words[in_lanes], words[~in_lanes]
    cycles = np.minimum(together, singly).sum()
    threads = min(int(cycles / _WORTH_A_THREAD), -(-len(teamed) // LANES) + len(alone))
    threads = min(threads, numba.get_num_threads()) if threads > 1 else 1

    def work(thread: int) -> None:
        if len(mine := teamed[np.arange(len(teamed)) // LANES % threads == thread]):
            run_in_lanes(plan.batch, mine, states, letters, begin, end, history)
        if len(mine := alone[threads - 1 - thread :: threads].copy()):
            run_singly(plan.word, mine, states, letters, begin, end, history)

    if threads == 1:
        return work(0)
    with ThreadPoolExecutor(threads - 1) as pool:
        others = pool.map(work, range(1, threads))
        work(0)
        list(others)
    return None
