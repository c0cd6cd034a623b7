"""Sharing a batch of words between the two kernels and the cores."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from weakref import WeakKeyDictionary

import numba
import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.simulation.kernels.batch import run_in_lanes
from hardwire.simulation.kernels.lanes import LANES
from hardwire.simulation.kernels.layouts import Layouts, arrange
from hardwire.simulation.kernels.word import run_singly
from hardwire.support.arrays import Array, Ints

_WORTH_A_THREAD = 3e6  # Cycles. Starting one takes a tenth of that.
_SHARES = 16  # For each thread.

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
    # Threads take small shares from one queue, so that a core that is held up delays nobody.
    shares = 1 if threads == 1 else _SHARES * threads
    cuts = np.arange(1, shares) * (len(teamed) // LANES) // shares * LANES
    jobs = [partial(run_singly, plan.word, alone[k::shares].copy()) for k in range(shares)]
    jobs += [partial(run_in_lanes, plan.batch, part) for part in np.split(teamed, cuts)]
    queue = iter([job for job in jobs if len(job.args[1])])

    def work() -> None:
        for job in queue:
            job(states, letters, begin, end, history)

    if threads == 1:
        return work()
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(work) for _ in range(1, threads)]
        work()
        for other in others:
            other.result()
    return None
