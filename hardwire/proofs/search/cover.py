"""Covering the points that words reach with boxes, which can be refined."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hardwire.proofs.checker.arithmetic import Box
from hardwire.proofs.search.runs import HELD, Points
from hardwire.support.arrays import Array, Bools, Floats, Ints, row_classes

_PADDING = 0.05  # What a new box has on each side of its points.
_INFLATION = 0.1  # And this share of their spread.
_TRIES = 3  # Boxes near an image in which it is looked for.


@dataclass(frozen=True, eq=False)
class Atlas:
    """Boxes with their states, and a way to find the one that holds an image."""

    boxes: Box
    states: Ints

    def take(self, chosen: Ints) -> Box:
        return Box(self.boxes.low[chosen], self.boxes.high[chosen])

    @cached_property
    def _metric(self) -> Floats:
        """The squared distance from each box's centre, in units of its size, as a linear form."""
        low, high = self.boxes
        centre, weight = (low + high) / 2, 4 / (high - low) ** 2
        return np.column_stack([weight, -2 * centre * weight, (centre**2 * weight).sum(axis=1)])

    @cached_property
    def _by_state(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.states, kind="stable")
        return order, self.states[order]

    def holds(self, chosen: Ints, images: Box, states: Ints) -> Bools:
        low, high = self.boxes
        inside = ((low[chosen] <= images.low) & (images.high <= high[chosen])).all(axis=1)
        return np.asarray(inside & (self.states[chosen] == states))

    def nearest(self, images: Box, states: Ints) -> Ints:
        """For each image, a box of its state that holds it, or else one that is near."""
        centre, radius = (images.low + images.high) / 2, (images.high - images.low) / 2
        terms = np.column_stack([centre**2 + radius**2, centre, np.ones(len(centre))])
        (order, ranked), near = self._by_state, np.zeros((_TRIES, len(states)), dtype=np.int64)
        begin, end = np.searchsorted(ranked, [states, states + 1])
        near[:] = order[np.minimum(begin, len(order) - 1)]
        for state in np.unique(states[end - begin > 1]):
            rows = np.flatnonzero(states == state)
            own = order[begin[rows[0]] : end[rows[0]]]
            for part in np.array_split(rows, 1 + len(rows) * len(own) // HELD):
                distance = terms[part] @ self._metric[own].T
                for choice in near:
                    best = distance.argmin(axis=1)
                    choice[part], distance[np.arange(len(part)), best] = own[best], np.inf
        held = np.array([self.holds(choice, images, states) for choice in near])
        return np.asarray(near[held.argmax(axis=0), np.arange(len(states))])


class Cover:
    """Points in cells. A cell has one state, and its box is its points' hull, padded."""

    def __init__(self, points: Points, marks: Array, bounds: Box, least: float) -> None:
        """Begin with a cell for the first point, which is the start, and for each state and mark.

        ``marks`` has a row for each point. No step leaves ``bounds``, and no box has less padding
        than ``least``.
        """
        start = points.values[0].astype(np.float64)
        self.bounds = Box(np.minimum(bounds.low, start), np.maximum(bounds.high, start))
        self.points, self.least = points, least
        first, cell = row_classes(np.column_stack([points.states, marks])[1:])
        self.states, self.cell = points.states[np.append(0, first + 1)], np.append(0, cell + 1)
        self.padding = np.full(len(self.states), _PADDING)
        self._fit()

    def _fit(self) -> None:
        self.order = np.argsort(self.cell, kind="stable")
        self.first = np.searchsorted(self.cell[self.order], np.arange(len(self.states) + 1))
        values, first = self.points.values[self.order].astype(np.float64), self.first[:-1]
        self.hull = Box(np.minimum.reduceat(values, first), np.maximum.reduceat(values, first))
        padding = _INFLATION * (self.hull.high - self.hull.low) + self.padding[:, None]
        self.atlas = Atlas(self.padded(self.hull, padding), self.states)

    def padded(self, box: Box, padding: Floats | float) -> Box:
        low, high = box.low - padding - self.least, box.high + padding + self.least
        return Box(np.maximum(low, self.bounds.low), np.minimum(high, self.bounds.high))

    def members(self, cells: Ints, random: np.random.Generator) -> Points:
        """One point of each of ``cells``."""
        chosen = random.integers(self.first[cells], self.first[cells + 1])
        return self.points.take(self.order[chosen])

    def outside(self, points: Points) -> Bools:
        """Whether each point seems to be in no box of its state."""
        box = _box(points)
        return ~self.atlas.holds(self.atlas.nearest(box, points.states), box, points.states)

    def add(self, points: Points) -> Ints:
        """Put each point in the nearest cell, or in the first of its state. Say in which."""
        cells = self.atlas.nearest(_box(points), points.states)
        new = self.states[cells] != points.states
        states, number = np.unique(points.states[new], return_inverse=True)
        cells[new] = len(self.states) + number
        self.points, self.cell = Points.join([self.points, points]), np.append(self.cell, cells)
        self._extend(states, np.full(len(states), _PADDING))
        return cells

    def refine(self, cells: Ints, influence: Floats) -> Ints:
        """Halve each of ``cells``, or its padding if that matters more. Return the new cells.

        ``influence``, (cells, units), is how much a box's width in each unit matters.
        """
        low, high = (end[cells] for end in self.hull)
        boxes, count = self.atlas.boxes, len(self.states)
        harm = influence * (high - low) / (boxes.high - boxes.low)[cells]
        chosen = np.arange(len(cells)), harm.argmax(axis=1)
        unit, cut = chosen[1], ((low + high) / 2)[chosen]
        wide = (2 * harm.sum(axis=1) > influence.sum(axis=1)) & (cut < high[chosen])
        self.padding[cells[~wide]] /= 2
        place = np.full(count, -1)
        place[cells[wide]] = np.arange(wide.sum())
        rows = np.flatnonzero(place[self.cell] >= 0)
        split = place[self.cell[rows]]
        beyond = self.points.values[rows, unit[wide][split]].astype(np.float64) > cut[wide][split]
        self.cell[rows[beyond]] = count + split[beyond]
        self._extend(self.states[cells[wide]], self.padding[cells[wide]])
        return np.arange(count, len(self.states))

    def _extend(self, states: Ints, padding: Floats) -> None:
        self.states, self.padding = np.append(self.states, states), np.append(self.padding, padding)
        self._fit()


def _box(points: Points) -> Box:
    values = points.values.astype(np.float64)
    return Box(values, values)
