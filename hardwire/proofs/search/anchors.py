"""A graph of points that words reach, in which points with a like future are one node.

Nothing here is trusted. Every function yields between its steps, so that its caller keeps the time.
"""

from collections.abc import Generator
from itertools import product
from typing import NamedTuple

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.parameters import selector
from hardwire.proofs.checker.proof import NO_CLAIM
from hardwire.proofs.search.runs import Points, Runner
from hardwire.support.arrays import Array, Floats, Ints

_LOOPS, _HORIZON = 9, 18  # A signature follows this many loops for this many letters,
_FEATURES = 48  # and is projected at random to this many numbers.
_COARSEST = 4.0  # The reach in the first graph.


class Graph(NamedTuple):
    """Node 0 is the start. A point joins a node whose signature is within the point's ``reach``."""

    points: Points
    signatures: Floats
    reach: Floats
    successor: Ints

    def reach_at(self, mark: Floats, state: int) -> float:
        return float(self.reach[_nearest(self.signatures, self.points.states, mark, state)[0]])


class Anchors:
    def __init__(self, runner: Runner) -> None:
        random, self.runner = np.random.default_rng(0), runner
        self.shown = selector(runner.net.switches)
        if runner.letters**2 <= _LOOPS:
            self.loops = np.array(list(product(range(runner.letters), repeat=2)))
        else:
            self.loops = random.integers(runner.letters, size=(_LOOPS, 2))
            self.loops[:4] = random.permutation(runner.letters)[:4, None]
        size = len(runner.net.switches) * (1 + 2 * len(self.loops))
        self.projection = random.normal(size=(size, _FEATURES)) / np.sqrt(3 * _FEATURES)

    def build(self, coarser: Graph | None, most: int) -> Generator[None, None, Graph | None]:
        """Breadth first. A point has the reach of the nearest node of ``coarser``.

        None means that there would be over ``most`` nodes.
        """
        runner = self.runner
        runner.forget()
        levels = [runner.start()]
        states, reach = np.full(most, -1), np.full(most, _COARSEST)
        signatures, successor = (
            np.zeros((most, _FEATURES)),
            np.full((most, runner.letters), NO_CLAIM),
        )
        begin, count, size = 0, 1, max(runner.most // (_HORIZON * len(self.loops)), 1)
        while len(moves := runner.moves(frontier := levels[-1])):
            fresh = []
            for first in range(0, len(moves), size):
                part = moves[first : first + size]
                points = runner.follow(frontier, part)
                marks = self._signatures(points.values)
                is_new = np.zeros(len(part), dtype=bool)
                for row, (mark, state) in enumerate(zip(marks, points.states, strict=True)):
                    own = _COARSEST if coarser is None else coarser.reach_at(mark, state)
                    node, distance = _nearest(signatures[:count], states[:count], mark, state)
                    if not distance < own:
                        if count == most:
                            return None
                        signatures[count], states[count], reach[count] = mark, state, own
                        node, count, is_new[row] = count, count + 1, True
                    successor.flat[begin * runner.letters + part[row]] = node
                fresh.append(points.take(is_new))
                yield
            begin += len(frontier.states)
            levels.append(Points.join(fresh))
        return Graph(Points.join(levels), signatures[:count], reach[:count], successor[:count])

    def _signatures(self, values: Array) -> Floats:
        """The units now, after two letters, and summed along each loop of two letters.

        The sums of a point and of its successor differ by all the drift that is still to come. So a
        slow loop is unrolled into many nodes, where one node would have to stretch along it.
        """
        later, tapes = values.repeat(len(self.loops), axis=0), np.tile(self.loops, (len(values), 1))
        history = []
        for time in range(_HORIZON):
            later = evaluate.step(self.runner.net, later, tapes[:, time % 2])
            history.append(later[:, self.shown].astype(np.float64).reshape(len(values), -1))
        weight = len(self.loops) ** -0.5
        parts = values[:, self.shown], weight * history[1], weight * np.sum(history, axis=0)
        return np.asarray(np.hstack(parts) @ self.projection)


def _nearest(signatures: Floats, states: Ints, mark: Floats, state: int) -> tuple[int, float]:
    """The nearest node of that state, and how far it is. No point joins the start."""
    nodes = 1 + np.flatnonzero(states[1:] == state)
    if not len(nodes):
        return 0, np.inf
    offsets = signatures[nodes] - mark
    squares = np.einsum("nf,nf->n", offsets, offsets)
    return int(nodes[squares.argmin()]), float(np.sqrt(squares.min()))
