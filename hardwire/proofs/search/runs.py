"""Running many words at once through a network and a machine, sharing their prefixes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hardwire.arrays import Array, Floats, Ints, hashes
from hardwire.automata.table import Table
from hardwire.networks.base import FiniteNet
from hardwire.networks.matrix import Matrix

HELD = 1 << 21  # Activations in one step of a search.
_STEP_WORK = 1 << 28  # Products in one step, so that the clock is read several times a second.


class Points(NamedTuple):
    """Where some words lead: the network's ``values``, (count, units), and the machine's states."""

    values: Array
    states: Ints

    def take(self, rows: Array | slice) -> "Points":
        return Points(self.values[rows], self.states[rows])


@dataclass(frozen=True, slots=True, eq=False)
class Pair:
    """A network beside a machine. ``most`` points may take a step together."""

    net: FiniteNet
    table: Table
    wanted: Ints
    most: int

    @classmethod
    def of(cls, net: FiniteNet, table: Table) -> "Pair":
        parts = net.arrays().values()
        weights = sum(len(part.values) for part in parts if isinstance(part, Matrix))
        width = max(net.units, *net.out.weights.shape)
        most = max(min(HELD // width, _STEP_WORK // max(weights, 1)), 1)
        table = table.in_order(net.alphabet)
        return cls(net, table, table.output_among(net.output_labels), most)

    @property
    def letters(self) -> int:
        return len(self.net.alphabet)

    def start(self) -> Points:
        return Points(self.net.h0[None], np.array([self.table.start]))

    def step(self, points: Points, letters: Ints) -> Points:
        return Points(
            self.net.step(points.values, letters), self.table.delta[points.states, letters]
        )

    def follow(self, points: Points, moves: Ints) -> Points:
        """Make the moves numbered ``point * letters + letter``."""
        rows, letters = np.divmod(moves, self.letters)
        return self.step(points.take(rows), letters)

    def wrong(self, points: Points) -> Ints:
        """The points at which the network's label is not the machine's."""
        said = self.net.scores(points.values).argmax(axis=1)
        return np.flatnonzero(said != self.wanted[points.states])


def keys(values: Array, states: Ints) -> Array:
    """A hash of each row of ``values`` with its state."""
    bits = (values.astype(np.float64) + 0.0).view(np.uint64)
    salts = hashes(np.arange(values.shape[1], dtype=np.int64))
    return np.asarray(hashes(bits + salts).sum(axis=1) + hashes(states.astype(np.int64)))


def outskirts(pair: Pair, width: int, seed: int) -> Iterator[tuple[Points, Ints]]:
    """For each length from 1 on, about ``width`` varied points, and the moves that led to them.

    Of the points in one cell of a grid, only that farthest from its state's mean goes on. So drift
    adds up, whatever mixture of letters causes it. The grid follows the points' spread.
    """
    random, points, cell = np.random.default_rng(seed), pair.start(), np.full(len(pair.wanted), 0.1)
    most = min(4 * width + pair.letters, pair.most)
    while True:
        moves = np.arange(len(points.states) * pair.letters)
        if len(moves) > most:
            moves = random.choice(moves, most, replace=False)
        points = pair.follow(points, moves)
        values = np.nan_to_num(points.values.astype(np.float64))
        order = np.argsort(-_remoteness(values, points.states), kind="stable")
        cells = keys(np.floor(values / cell[points.states, None] + random.random(values.shape[1])), points.states)
        kept = order[np.sort(np.unique(cells[order], return_index=True)[1])]
        met, counts = np.unique(points.states[kept], return_counts=True)
        cell[met] = np.clip(cell[met] * np.where(counts * len(met) > width, 1.25, 0.8), 1e-4, 1e9)
        yield points, moves, kept
        points = points.take(kept)


def _remoteness(values: Floats, states: Ints) -> Floats:
    order = np.argsort(states, kind="stable")
    _, first, group, counts = np.unique(
        states[order], return_index=True, return_inverse=True, return_counts=True
    )
    offsets = np.empty_like(values)
    offsets[order] = (
        values[order] - (np.add.reduceat(values[order], first) / counts[:, None])[group]
    )
    return np.asarray(np.einsum("pu,pu->p", offsets, offsets))
