"""Sharing a batch of words between the kernels and the cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from weakref import WeakKeyDictionary

import numba
import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.simulation.kernels.batch import run_in_lanes
from hardwire.simulation.kernels.general import TEAM, run_program
from hardwire.simulation.kernels.lanes import LANES
from hardwire.simulation.kernels.layouts import DENSE, QUIET, Layouts, arrange
from hardwire.simulation.kernels.quiet import run_quietly
from hardwire.simulation.kernels.recording import Program, record
from hardwire.simulation.kernels.word import run_singly
from hardwire.support.arrays import Array, Ints

_WORTH_A_THREAD = 3e6  # Cycles. Starting one takes a tenth of that.
_SHARES = 16  # For each thread.

_FEW_UNITS = 32  # Up to here, even a dense batch is quickest with a word to each lane.

_layouts: WeakKeyDictionary[FiniteNet, Layouts | None] = WeakKeyDictionary()
_programs: WeakKeyDictionary[FiniteNet, Program | None] = WeakKeyDictionary()


def loop_for(net: FiniteNet, words: int) -> Callable[..., None] | None:
    """What takes the place of ``reference.advance``, if any kernel can run ``net``."""
    if net not in _layouts:
        _layouts[net] = arrange(net) if net.dtype in ("float32", "float64") else None
    plan = _layouts[net]
    if plan is None or (plan.word.kind == DENSE and net.units > _FEW_UNITS and words > 1):
        if net not in _programs:
            _programs[net] = record(net)
        if (program := _programs[net]) is not None:
            return partial(advance_generally, program)
    return None if plan is None else partial(advance, plan)


def advance_generally(
    program: Program, states: Array, letters: Ints, begin: Ints, end: Ints, history: Array
) -> None:
    """Do what ``reference.advance`` does."""
    lengths = end - begin
    words = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    threads = _threads(float(lengths.sum()) * program.cost, -(-len(words) // TEAM))
    shares = 1 if threads == 1 else _SHARES * threads
    cuts = np.arange(1, shares) * (len(words) // TEAM) // shares * TEAM
    jobs = [partial(run_program, program, part) for part in np.split(words, cuts)]
    wide = program.row.dtype
    if states.dtype == wide:
        _run(jobs, threads, states, letters, begin, end, history)
        return
    wide_states, wide_history = states.astype(wide), history.astype(wide)
    _run(jobs, threads, wide_states, letters, begin, end, wide_history)
    states[...], history[...] = wide_states, wide_history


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
    threads = _threads(cycles, -(-len(teamed) // LANES) + len(alone))
    # Threads take small shares from one queue, so that a core that is held up delays nobody.
    shares = 1 if threads == 1 else _SHARES * threads
    cuts = np.arange(1, shares) * (len(teamed) // LANES) // shares * LANES
    run_alone = run_quietly if plan.word.kind == QUIET else run_singly
    jobs = [partial(run_alone, plan.word, alone[k::shares].copy()) for k in range(shares)]
    jobs += [partial(run_in_lanes, plan.batch, part) for part in np.split(teamed, cuts)]
    _run(jobs, threads, states, letters, begin, end, history)


def _threads(cycles: float, teams: int) -> int:
    wanted = min(int(cycles / _WORTH_A_THREAD), teams)
    return min(wanted, _allowed_threads()) if wanted > 1 else 1


def _allowed_threads() -> int:
    """Asking numba starts its own threads, which with OpenMP overrides torch's setting too."""
    try:
        numba.threading_layer()
    except ValueError:  # They have not started, so no call has changed their number.
        return int(numba.config.NUMBA_NUM_THREADS)
    return int(numba.get_num_threads())


def _run(jobs: list[partial[None]], threads: int, *arrays: Array) -> None:
    """Each job has its layout and its words, and is given the ``arrays``."""
    queue = iter([job for job in jobs if len(job.args[1])])

    def work() -> None:
        for job in queue:
            job(*arrays)

    if threads == 1:
        return work()
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(work) for _ in range(1, threads)]
        work()
        for other in others:
            other.result()
    return None
