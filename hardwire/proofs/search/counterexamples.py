"""Looking for a word on which a finite-state network really fails, by running it.

The runner reports such a word. Each search only chooses words, and yields between its steps.
"""

from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from hardwire.proofs.search.runs import HELD, Points, Runner, breadth_first, each_move, outskirts

_EXHAUSTIVE = 1 << 16  # Words, which on two letters is all of up to 15.
_LOOPS, _LONGEST_LOOP = 256, 8
_AFTERWARDS = 24  # Letters in which drift that the scores do not yet show may come to light.
_REMEMBERED = 1 << 23  # Words in one sweep.


def short_words(runner: Runner) -> Iterator[object]:
    """Every word up to some length, shortest first."""
    return breadth_first(runner, None, _room(runner))


def long_words(runner: Runner) -> Iterator[object]:
    """For ever: drifting words and repeated loops, ever longer, and then a finer grid."""
    yield from each_move(runner)
    for sweep in count() if runner.letters else ():
        runner.forget()
        width, length = 128 << sweep % 3, min(128 << sweep // 3, _REMEMBERED >> 11)
        yield from islice(outskirts(runner, runner.start(), width, sweep), length)
        runner.forget()
        yield from _pumped(runner, min(256 << 2 * sweep, _REMEMBERED // _LOOPS), sweep)
        runner.forget()
        yield from breadth_first(runner, 4 << sweep % 8, _room(runner))


def _room(runner: Runner) -> int:
    return min(_EXHAUSTIVE, HELD // max(2 * runner.net.units, 1) + runner.letters)


def _pumped(runner: Runner, length: int, seed: int) -> Iterator[Points]:
    """Short loops, repeated after varied prefixes."""
    random, size = np.random.default_rng(seed), min(_LOOPS, runner.most)
    prefixes = [runner.start()]
    for points in islice(outskirts(runner, prefixes[0], 16, seed), _AFTERWARDS):
        prefixes.append(points)
        yield points
    points = Points.join(prefixes)
    points = points.take(random.integers(len(points.states), size=size))
    loops = random.integers(runner.letters, size=(size, _LONGEST_LOOP))
    rows, periods = np.arange(size), np.minimum(random.geometric(0.35, size), _LONGEST_LOOP)
    for time in range(length):
        points = runner.step(points, loops[rows, time % periods])
        yield points
    yield from islice(outskirts(runner, points, size, seed), _AFTERWARDS)
