"""Running many words at once through a network and a machine, sharing their prefixes."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.agreement import Goal
from hardwire.support.arrays import Array, Floats, Ints, hashes

HELD = 1 << 21  # Activations in one step of a search.
_STEP_WORK = 1 << 28  # Products in one step, so that the clock is read several times a second.


class Points(NamedTuple):
    """Where some words lead: the network's ``values``, (count, units), and the machine's states.

    ``words`` has the runner's number for each word.
    """

    values: Array
    states: Ints
    words: Ints

    def take(self, rows: Array | slice) -> "Points":
        return Points(*(part[rows] for part in self))

    @classmethod
    def join(cls, parts: Iterable["Points"]) -> "Points":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Runner:
    """A network beside what it must say.

    Each word on which their labels differ goes to ``report``, which may raise. At most ``most``
    points should take a step together.
    """

    def __init__(self, net: FiniteNet, goal: Goal, report: Callable[[list[int]], None]) -> None:
        self.net, self.table, self.judged, self.report = net, goal.table, goal.judged, report
        self.letters, self.wanted = len(net.alphabet), self.table.output_among(net.output_labels)
        self.live = goal.live()
        weights = net.stored.sparse_weights
        width = max(net.units, *net.out.weights.shape)
        self.most = max(min(HELD // width, _STEP_WORK // max(weights, 1)), 1)
        self.forget()

    def forget(self) -> None:
        """Drop the words so far, which makes their points useless."""
        self._moves, self.count = [np.zeros(1, dtype=np.int64)], 1

    def start(self) -> Points:
        values = evaluate.start(self.net)
        return self._inspected(Points(values, np.array([self.table.start]), np.zeros(1, dtype=int)))

    def step(self, points: Points, letters: Ints) -> Points:
        """One step of each point on its own letter."""
        self._moves.append(points.words * self.letters + letters)
        self.count += len(letters)
        reached = Points(
            evaluate.step(self.net, points.values, letters),
            self.table.delta[points.states, letters],
            np.arange(self.count - len(letters), self.count),
        )
        return self._inspected(reached)

    def follow(self, points: Points, moves: Ints) -> Points:
        """Make the moves numbered ``point * letters + letter``."""
        rows, letters = np.divmod(moves, self.letters)
        return self.step(points.take(rows), letters)

    def moves(self, points: Points) -> Ints:
        """The moves from ``points`` after which a word may still count."""
        return np.flatnonzero(self.live[self.table.delta[points.states]])

    def margins(self, points: Points) -> Floats:
        """How far the right label leads at each point, before any final sigmoid or softmax."""
        return margins(evaluate.logits(self.net, points.values), self.wanted[points.states])

    def _inspected(self, points: Points) -> Points:
        scores = evaluate.scores(self.net, points.values)
        wrong = self.judged[points.states] & (scores.argmax(axis=1) != self.wanted[points.states])
        if wrong.any():
            failed = points.take(wrong)
            number = failed.words[self.margins(failed).argmin()]
            moves, word = np.concatenate(self._moves), []
            while number:
                number, letter = divmod(int(moves[number]), self.letters)
                word.append(letter)
            self.report(word[::-1])
        return points


def margins(scores: Array, wanted: Ints) -> Floats:
    """How far each row's ``wanted`` score is above the others. A label of -1 has no score."""
    is_wanted, wide = wanted[:, None] == np.arange(scores.shape[1]), scores.astype(np.float64)
    own, rival = np.where(is_wanted, wide, -np.inf), np.where(is_wanted, -np.inf, wide)
    return np.asarray(own.max(axis=1) - rival.max(axis=1))


def breadth_first(runner: Runner, fineness: float | None, most: int) -> Iterator[Points]:
    """The points of all words, shortest first, until a level takes the total past ``most``.

    Of the points with one state in one cell of a grid, only the first goes on. The grid has
    ``fineness`` cells to a unit's length, and None tells all different points apart.
    """
    points, seen, total = runner.start(), set[int](), 0
    while True:
        cells = points.values if fineness is None else np.rint(points.values * fineness)
        keys, first = np.unique(_keys(cells, points.states), return_index=True)
        fresh = [key not in seen for key in keys.tolist()]
        seen.update(keys.tolist())
        points = points.take(np.sort(first[fresh]))
        moves = runner.moves(points)
        total += len(moves)
        if not len(moves) or total > most:
            return
        level = []
        for begin in range(0, len(moves), runner.most):
            level.append(runner.follow(points, moves[begin : begin + runner.most]))
            yield level[-1]
        points = Points.join(level)


def each_move(runner: Runner) -> Iterator[Points]:
    """A point after each of the machine's moves, as far as memory allows."""
    return breadth_first(runner, 0, 4 * HELD // max(runner.net.units, 1))


def outskirts(runner: Runner, points: Points, width: int, seed: int) -> Iterator[Points]:
    """For each further letter after ``points``, about ``width`` varied points.

    Of the points in one cell of a grid, only that farthest from its state's mean goes on. So drift
    adds up, whatever mixture of letters causes it. The grid follows the points' spread.
    """
    random, cell = np.random.default_rng(seed), np.full(len(runner.wanted), 0.1)
    most = min(4 * width + runner.letters, runner.most)
    while len(moves := runner.moves(points)):
        if len(moves) > most:
            moves = random.choice(moves, most, replace=False)
        points = runner.follow(points, moves)
        values = np.nan_to_num(points.values.astype(np.float64))
        order = np.argsort(-_remoteness(values, points.states), kind="stable")
        cells = np.floor(values / cell[points.states, None] + random.random(values.shape[1]))
        first = np.unique(_keys(cells, points.states)[order], return_index=True)[1]
        points = points.take(order[np.sort(first)])
        met, counts = np.unique(points.states, return_counts=True)
        cell[met] = np.clip(cell[met] * np.where(counts * len(met) > width, 1.25, 0.8), 1e-4, 1e9)
        yield points


def _keys(values: Array, states: Ints) -> Array:
    """A hash of each row of ``values`` with its state."""
    bits = (values.astype(np.float64) + 0.0).view(np.uint64)
    salts = hashes(np.arange(values.shape[1], dtype=np.int64))
    return np.asarray(hashes(bits + salts).sum(axis=1) + hashes(states.astype(np.int64)))


def _remoteness(values: Floats, states: Ints) -> Floats:
    order = np.argsort(states, kind="stable")
    _, first, group, counts = np.unique(
        states[order], return_index=True, return_inverse=True, return_counts=True
    )
    means, offsets = np.add.reduceat(values[order], first) / counts[:, None], np.empty_like(values)
    offsets[order] = values[order] - means[group]
    return np.asarray(np.einsum("pu,pu->p", offsets, offsets))
