"""Looking for a word on which a finite-state network really fails, by running it.

The runner reports such a word. Each search only chooses words, and yields between its steps.
"""

from collections.abc import Generator, Iterator
from itertools import count, islice, product

import numpy as np

from hardwire.proofs.search.runs import HELD, Points, Runner, breadth_first, each_move, outskirts
from hardwire.support.arrays import Ints

_EXHAUSTIVE = 1 << 16  # Words, which on two letters is all of up to 15.
_LOOPS, _LONGEST_LOOP = 256, 8
_AFTERWARDS = 24  # Letters in which drift that the scores do not yet show may come to light.
_REMEMBERED = 1 << 23  # Words in one sweep.
_PUMPS, _ENDINGS = 1024, 32  # Loops that run side by side, and words tried after each.
_ROUND = 60  # Letters after which every loop of up to 6 is back where it began.
_SETTLED = 1e-5  # A run that moves less than this in a round is dropped.
_BEAM, _TURN = 192, 50  # Points in the beam, and letters after which it takes new directions.
_DISTINCT = 1e-3  # Margins that are closer than this are taken for those of one point.


def short_words(runner: Runner) -> Iterator[object]:
    """Every word up to some length, shortest first."""
    return breadth_first(runner, None, _room(runner))


def likely_words(runner: Runner) -> Iterator[object]:
    """The few words on which most wrong networks fail."""
    yield from _pumped(runner, 2 * _ROUND)
    yield from islice(_beam(runner, 0), _TURN)
    yield from _pumped(runner, 8 * _ROUND)


def long_words(runner: Runner) -> Iterator[object]:
    """For ever: drifting words and repeated loops, ever longer, and then a finer grid."""
    for sweep in count() if runner.letters else ():
        runner.forget()
        width, length = 128 << sweep % 3, min(128 << sweep // 3, _REMEMBERED >> 11)
        yield from islice(outskirts(runner, runner.start(), width, sweep), length)
        if sweep == 1:
            yield from _pumped(runner, 64 * _ROUND)
        yield from islice(_beam(runner, 1 + sweep), 3 * length)
        yield from _random_loops(runner, min(256 << 2 * sweep, _REMEMBERED // _LOOPS), sweep)
        runner.forget()
        yield from breadth_first(runner, 4 << sweep % 8, _room(runner))


def loops(letters: int) -> Iterator[tuple[int, ...]]:
    """The words of up to 6 letters that are no power or rotation of another, shortest first."""
    for length in range(1, 7):
        for word in product(range(letters), repeat=length):
            if all(word < word[cut:] + word[:cut] for cut in range(1, length)):
                yield word


def _room(runner: Runner) -> int:
    return min(_EXHAUSTIVE, HELD // max(2 * runner.net.units, 1) + runner.letters)


def _pumped(runner: Runner, length: int) -> Iterator[object]:
    """u vᵏ w: u reaches each state, v is each short loop, and w is tried as the length doubles."""
    runner.forget()
    found = [runner.start()]
    for points in each_move(runner):
        found.append(points)
        yield None
    prefixes = Points.join(found)
    # The start is often unlike the other points of its state, so it does not stand for them.
    prefixes = prefixes.take(np.append(0, 1 + np.unique(prefixes.states[1:], return_index=True)[1]))
    chosen = list(islice(loops(runner.letters), max(_PUMPS // len(prefixes.states), 1)))
    tapes = np.array([np.resize(loop, _ROUND) for loop in chosen])
    pairs = np.arange(len(chosen) * len(prefixes.states))[: 4 * _PUMPS]
    size = min(runner.most, _PUMPS)
    for begin in range(0, len(pairs), size):
        loop, prefix = np.divmod(pairs[begin : begin + size], len(prefixes.states))
        yield from _pump(runner, prefixes.take(prefix), tapes[loop], length)


def _pump(runner: Runner, points: Points, tapes: Ints, length: int) -> Iterator[object]:
    before = points
    for time in range(1, length + 1):
        points = runner.step(points, tapes[:, (time - 1) % _ROUND])
        yield None
        if time % (_ROUND // 2) == 0 and (time // (_ROUND // 2)).bit_count() == 1:
            yield from _endings(runner, points)
        if time % _ROUND == 0:
            moved = abs(points.values - before.values).max(axis=1, initial=0) > _SETTLED
            kept = (moved | (points.states != before.states)) & runner.live[points.states]
            if not kept.any():
                return
            before = points = points.take(kept)
            tapes = tapes[kept]


def _endings(runner: Runner, points: Points) -> Iterator[object]:
    """Each of the shortest words after each point."""
    for length in range(1, 5):
        if length > 1 and runner.letters**length > _ENDINGS:
            return
        if not len(moves := runner.moves(points)[: _ENDINGS * _PUMPS]):
            return
        points = yield from _followed(runner, points, moves)


def _followed(runner: Runner, points: Points, moves: Ints) -> Generator[None, None, Points]:
    parts = []
    for begin in range(0, len(moves), runner.most):
        parts.append(runner.follow(points, moves[begin : begin + runner.most]))
        yield
    return Points.join(parts)


def _beam(runner: Runner, seed: int) -> Iterator[object]:
    """In each state, keep the least margins, and the extremes of some units and directions."""
    runner.forget()
    random, points, units = np.random.default_rng(seed), runner.start(), runner.net.units
    width = max(min(_BEAM, 4 * runner.most // max(runner.letters, 1)), 2)
    share = max(width // len(runner.wanted), 2)
    while units:
        directions = random.normal(size=(units, share))
        directions[:, ::3] *= np.arange(units)[:, None] == random.integers(units, size=share)[::3]
        for _ in range(_TURN):
            if not len(moves := runner.moves(points)):
                return
            if len(moves) > 4 * runner.most:
                moves = random.choice(moves, 4 * runner.most, replace=False)
            points = yield from _followed(runner, points, moves)
            margins, heights = runner.margins(points), points.values @ directions
            order = np.lexsort((margins, points.states))
            groups = np.split(order, 1 + np.flatnonzero(np.diff(points.states[order])))
            kept = []
            for group in random.permutation(len(groups))[:width]:
                rows = groups[group]
                distinct = rows[np.append(True, np.diff(margins[rows]) > _DISTINCT)]
                kept += [distinct[: share // 2], rows[heights[rows].argmax(axis=0)]]
            points = points.take(np.unique(np.concatenate(kept)))


def _random_loops(runner: Runner, length: int, seed: int) -> Iterator[Points]:
    """Loops of any kind, repeated after varied prefixes."""
    runner.forget()
    random, size = np.random.default_rng(seed), min(_LOOPS, runner.most)
    prefixes = [runner.start()]
    for points in islice(outskirts(runner, prefixes[0], 16, seed), _AFTERWARDS):
        prefixes.append(points)
        yield points
    points = Points.join(prefixes)
    points = points.take(random.integers(len(points.states), size=size))
    tapes = random.integers(runner.letters, size=(size, _LONGEST_LOOP))
    rows, periods = np.arange(size), np.minimum(random.geometric(0.35, size), _LONGEST_LOOP)
    for time in range(length):
        points = runner.step(points, tapes[rows, time % periods])
        yield points
    yield from islice(outskirts(runner, points, size, seed), _AFTERWARDS)
