"""The search for an invariant of boxes. Nothing here is trusted.

The boxes are drawn around points that words really reach. Each is followed until all its images
have landed in boxes, with one of its points beside it. Where that fails and the point is outside
every box too, the cover was too small, and takes the point in. Otherwise the box was too large,
and is cut. Now and then a copy of the boxes is just widened until it holds its own images, which
is much quicker when it works.

Every function here yields between its steps, so that its caller keeps the time.
"""

from collections.abc import Generator, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.activations import off_value
from hardwire.proofs.checker.arithmetic import Box, Rejected, enclose
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.checker.proof import NO_CLAIM
from hardwire.proofs.checker.regions import Region
from hardwire.proofs.search.cover import Atlas, Cover
from hardwire.proofs.search.runs import Points, Runner, each_move, outskirts
from hardwire.support import limits
from hardwire.support.arrays import Array, Bools, Floats, Ints, row_classes

# These were chosen on networks like those of benchmarks/trained.py, but from other seeds.
_WIDTH, _LENGTH = 128, 48  # The sweep that gives the first points.
_ADRIFT, _DEEPEST = 16, 24  # A box fails with more images under way, or after more letters.
_WIDENINGS, _OVERSHOOT, _SLACK = 24, 0.02, 1e-3
_PROBES, _PROBE_LENGTH, _PROBED_UNITS = 6, 3, 64
_PLAIN = 0.25  # The share of its range within which a unit counts as on, or as off.
_FINEST = 1e-7  # Padding at which cutting no longer helps.


def find(runner: Runner, dynamics: Dynamics) -> Generator[None, None, Invariant]:
    """Boxes that seem to be an invariant. The search may go on for ever, or raise Rejected."""
    net, found = runner.net, [runner.start()]
    if not (net.units and runner.letters):
        raise Rejected("with no unit or no symbol, there is no other proof")
    sweep = islice(outskirts(runner, found[0], _WIDTH, 0), _LENGTH)
    for points in chain(each_move(runner), sweep):
        found.append(points)
        yield
    bounds = enclose(net.activation, -1e300, 1e300, dynamics.fmt)
    points = Points.join(found)
    cover = Cover(points, _switches(runner, points), bounds, 2 * dynamics.fmt.alpha + 1e-8)
    search = _Search(runner, dynamics, cover)
    atlas = yield from search.refined()
    return (yield from search.written_out(atlas))


def _switches(runner: Runner, points: Points) -> Array:
    """The pattern of the units that are always plainly on or off, unless those are too many.

    A wired network with some free units then needs no cutting to tell its patterns apart.
    """
    off, values = off_value(runner.net.activation), points.values.astype(np.float64)
    level = (values - off) / (1 - off)
    plain = (np.minimum(abs(level), abs(level - 1))[1:] < _PLAIN).all(axis=0)
    first, pattern = row_classes(np.packbits(level[:, plain] > 0.5, axis=1))
    return pattern * (len(first) <= 1 + runner.table.delta.size)


class _Adrift(NamedTuple):
    """Images that are in no box, the move that made each, and the box that it is ``near``."""

    region: Region
    states: Ints
    near: Ints
    rows: Ints
    letters: Ints


class _Search:
    def __init__(self, runner: Runner, dynamics: Dynamics, cover: Cover) -> None:
        self.runner, self.dynamics, self.cover = runner, dynamics, cover
        self.random = np.random.default_rng(0)

    def refined(self) -> Generator[None, None, Atlas]:
        cover, widened_at = self.cover, 0
        todo = np.arange(len(cover.states))
        while True:
            if 2 * len(cover.states) >= 3 * widened_at:
                widened_at = len(cover.states)
                if atlas := (yield from self._widened()):
                    return atlas
            outcomes = []
            for cells in _batches(todo, self.dynamics.batch):
                outcomes.append((yield from self._followed(cells)))
            failures, cuts, strays = zip(*outcomes, strict=True)
            failed, coarse = np.concatenate(failures), np.concatenate(cuts)
            if not len(failed):
                if len(todo) == len(cover.states):
                    return cover.atlas
                todo = np.arange(len(cover.states))  # The earlier ones landed in other boxes.
                continue
            grown = cover.add(Points.join(strays))
            twins = cover.refine(coarse, (yield from self._influence(coarse)))
            if cover.padding.min() < _FINEST:
                raise Rejected("around some point that a word reaches, even a tiny box fails")
            if 32 * cover.points.values.size > limits.SEARCH_BYTES.value:
                raise Rejected(f"the boxes have outgrown {limits.SEARCH_BYTES.variable}")
            todo = np.unique(np.concatenate([failed, grown, twins]))

    def _adrift(self, atlas: Atlas, region: Region, states: Ints) -> Iterator[_Adrift]:
        """One step of each region on each letter, a batch at a time."""
        for rows, letters in self.dynamics.moves(len(states)):
            image = self.dynamics.step(region.take(rows), letters)
            box, reached = (
                Box(image.low, image.high),
                self.runner.table.delta[states[rows], letters],
            )
            near = atlas.nearest(box, reached)
            out = ~atlas.holds(near, box, reached) & self.runner.live[reached]
            yield _Adrift(image.take(out), reached[out], near[out], rows[out], letters[out])

    def _wrong(self, region: Region, states: Ints) -> Bools:
        leads = self.dynamics.leads(region, self.runner.wanted[states])
        return np.asarray(self.runner.judged[states] & ~(leads > 0))

    def written_out(self, atlas: Atlas) -> Generator[None, None, Invariant]:
        """The graph of the start, the boxes of ``atlas``, and the images between them."""
        start, table = self.dynamics.start(), self.runner.table
        boxes = Box(*map(np.vstack, zip(start, atlas.boxes, strict=True)))
        states, moves = [np.append(table.start, atlas.states)], []
        count = len(states[0])
        waiting = [
            (0, nodes, states[0][nodes], self.dynamics.region(Box(*(end[nodes] for end in boxes))))
            for nodes in _batches(np.arange(count), self.dynamics.batch)
        ]
        while waiting:
            depth, nodes, owners, region = waiting.pop()
            if depth > 2 * _DEEPEST:
                raise Rejected(f"an image is in no box after {depth} letters")
            for rows, letters in self.dynamics.moves(len(nodes)):
                image = self.dynamics.step(region.take(rows), letters)
                reached = table.delta[owners[rows], letters]
                near = atlas.nearest(image.box, reached)
                live = self.runner.live[reached]
                adrift = live & ~atlas.holds(near, image.box, reached)
                targets = np.where(live, near + 1, NO_CLAIM)
                targets[adrift] = count + np.arange(adrift.sum())
                count += int(adrift.sum())
                moves.append((nodes[rows], letters, targets))
                if adrift.any():
                    states.append(reached[adrift])
                    waiting.append((depth + 1, targets[adrift], states[-1], image.take(adrift)))
                yield
        successor = np.empty((count, self.runner.letters), dtype=np.int32)
        for sources, letters, targets in moves:
            successor[sources, letters] = targets
        owner = np.concatenate(states)
        return Invariant(
            low=boxes.low,
            high=boxes.high,
            successor=successor,
            label=np.where(self.runner.judged[owner], self.runner.wanted[owner], NO_CLAIM),
        )

    def _followed(self, cells: Ints) -> Generator[None, None, tuple[Ints, Ints, Points]]:
        """Those of ``cells`` that fail, those of them to cut, and the points to take in."""
        cover, count = self.cover, len(cells)
        region, root = self.dynamics.region(cover.atlas.take(cells)), np.arange(count)
        runs = cover.members(cells, self.random)
        wrong, crowded = self._wrong(region, runs.states), np.zeros(count, dtype=bool)
        most = max(_ADRIFT, min(2 * self.runner.letters, _ADRIFT * self.dynamics.batch // count))
        strays, excused = [runs.take(slice(0))], np.zeros(count, dtype=bool)
        for depth in range(1, _DEEPEST + 1):
            live = ~(wrong | crowded)[root]
            region, runs, root = region.take(live), runs.take(live), root[live]
            regions, points, roots, under_way = [], [], [], np.zeros(count, dtype=int)
            for part in self._adrift(cover.atlas, region, runs.states):
                yield
                if not len(part.rows):
                    continue
                owner = root[part.rows]
                reached = self.runner.step(runs.take(part.rows), part.letters)
                wrong[owner[self._wrong(part.region, part.states)]] = True
                under_way += np.bincount(owner, minlength=count)
                crowded |= under_way > (most if depth < _DEEPEST else 0)
                over = (wrong | crowded)[owner]
                if over.any():
                    outside = np.flatnonzero(over)[cover.outside(reached.take(over))]
                    strays.append(reached.take(outside))
                    excused[owner[outside]] = True
                regions.append(part.region.take(~over))
                points.append(reached.take(~over))
                roots.append(owner[~over])
            if not roots:
                break
            region = Region(*map(np.concatenate, zip(*regions, strict=True)))
            runs, root = Points.join(points), np.concatenate(roots)
        return cells[wrong | crowded], cells[wrong | (crowded & ~excused)], Points.join(strays)

    def _influence(self, cells: Ints) -> Generator[None, None, Floats]:
        """How far apart the two faces of each box, in each unit, are after a few random letters."""
        net, (low, high) = self.runner.net, self.cover.atlas.take(cells)
        if net.units > _PROBED_UNITS:  # The cost below is cubic.
            return high - low
        total, diagonal = np.full(low.shape, 1e-9), np.eye(net.units, dtype=bool)
        for rows in _batches(np.arange(len(cells)), 1 + self.runner.most // (8 * net.units)):
            faces = np.array([low[rows], high[rows]])[:, :, None]
            for _ in range(_PROBES):
                inner = faces[0] + (faces[1] - faces[0]) * self.random.random(faces[0].shape)
                values = np.where(diagonal, faces, inner).astype(net.h0.dtype)
                for word in self.random.integers(
                    self.runner.letters, size=(_PROBE_LENGTH, len(rows))
                ):
                    letters = np.tile(np.repeat(word, net.units), 2)
                    values = evaluate.step(net, values.reshape(-1, net.units), letters).reshape(
                        values.shape
                    )
                    total[rows] += abs(values[0] - values[1]).astype(np.float64).sum(axis=2)
                yield
        return total

    def _widened(self) -> Generator[None, None, Atlas | None]:
        """The cells' hulls, grown until they hold their images, unless a label fails first."""
        atlas = Atlas(self.cover.padded(self.cover.hull, _SLACK), self.cover.states)
        todo = np.arange(len(atlas.states))
        # An image that misses gets a second letter to land in, if the letters are few.
        depth = 2 if self.runner.letters <= 4 else 1
        for _ in range(_WIDENINGS):
            wider = Box(atlas.boxes.low.copy(), atlas.boxes.high.copy())
            for cells in _batches(todo, self.dynamics.batch):
                region = self.dynamics.region(atlas.take(cells))
                for sound in self._widen(atlas, wider, region, atlas.states[cells], depth):
                    if not sound:
                        return None
                    yield
            changed = np.flatnonzero(np.not_equal(wider, atlas.boxes).any(axis=(0, 2)))
            if not len(changed) and len(todo) == len(atlas.states):
                return atlas
            todo = changed if len(changed) else np.arange(len(atlas.states))
            atlas = Atlas(wider, atlas.states)
        return None

    def _widen(
        self, atlas: Atlas, wider: Box, region: Region, states: Ints, depth: int
    ) -> Iterator[bool]:
        """Make ``wider`` hold what is adrift after ``depth`` letters. Yield whether all is well."""
        yield not self._wrong(region, states).any()
        for image, reached, near, *_ in self._adrift(atlas, region, states):
            if depth > 1 and len(near):
                yield from self._widen(atlas, wider, image, reached, depth - 1)
                continue
            yield bool((atlas.states[near] == reached).all())
            padding = _OVERSHOOT * (image.high - image.low) + _SLACK
            low, high = self.cover.padded(Box(image.low, image.high), padding)
            np.minimum.at(wider.low, near, np.where(image.low < wider.low[near], low, np.inf))
            np.maximum.at(wider.high, near, np.where(image.high > wider.high[near], high, -np.inf))


def _batches(items: Ints, size: int) -> Iterator[Ints]:
    return (items[begin : begin + size] for begin in range(0, len(items), size))
