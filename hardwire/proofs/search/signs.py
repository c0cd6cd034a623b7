"""The search for an invariant of a network whose units latch: off, or on with either sign.

A plain run finds the patterns of signs that words reach, and each gets a box. All the boxes in
which a unit has one sign share one range for it. So a value that is held need not be carried from
box to box, and the ranges mostly settle in one pass over the moves.
"""

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.base import FiniteNet
from hardwire.networks.parameters import selector
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Format, Rejected
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.intervals import outwards
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.checker.proof import Automaton, Spend
from hardwire.proofs.search import Proposals
from hardwire.support import limits
from hardwire.support.arrays import Array, Ints
from hardwire.support.budget import Budget, require_room

_TASK = "the search for an invariant"
_OFF = 0.5  # The size below which a unit has no sign.
_OVERSHOOT = 0.01  # An end that moves goes this share further, so that the growing stops.
_PASSES = 4
_MOST_GROWTHS = 20  # In a row, for one batch of moves. A latch's errors do not feed themselves.


def propose(net: FiniteNet, machine: object, fmt: Format, budget: Budget) -> Proposals:
    dynamics = Dynamics(net, fmt, affine=False)
    with budget.search(_TASK, "moves") as spend:
        points, automaton = _explore(dynamics, spend)
        ranges, successor = _Ranges(dynamics, points), automaton.successor
        nodes = np.arange(len(points))
        # At first, one letter stands for all that lead from one box to another.
        moves = np.unique(nodes[:, None] * len(nodes) + successor, return_index=True)[1]
        for _ in range(_PASSES):
            _make_room(dynamics, ranges, successor, moves, spend)
            low, high = ranges.boxes(nodes)
            yield Invariant(low=low, high=high, successor=successor, label=automaton.label)
            spend(0)  # If the checker ran out of time, then that is the reason to give.
            moves = np.arange(successor.size)


def guess(net: FiniteNet, budget: Budget) -> Automaton:
    """The automaton alone, for a caller that has no machine yet."""
    with budget.search(_TASK, "moves") as spend, np.errstate(all="ignore"):
        return _explore(Dynamics(net, FORMATS[net.dtype], affine=False), spend)[1]


def _signs(net: FiniteNet, points: Array) -> Ints:
    switches = selector(net.switches)
    signs, values = np.zeros(points.shape, dtype=np.int8), points[:, switches].astype(np.float64)
    signs[:, switches] = np.where(abs(values) > _OFF, np.sign(values), 0)
    return signs


def _explore(dynamics: Dynamics, spend: Spend) -> tuple[Array, Automaton]:
    """The start and one point for each pattern, and the moves between them."""
    net, letters = dynamics.net, len(dynamics.net.alphabet)
    points, numbers = [evaluate.start(net)[0]], dict[bytes, int]()
    successors, labels = list[int](), list[int]()
    while len(labels) < len(points):
        sources = np.array(points[len(labels) : len(labels) + dynamics.batch])
        labels += evaluate.scores(net, sources).argmax(axis=1).tolist()
        for rows, read in dynamics.moves(len(sources)):
            spend(len(rows))
            reached = evaluate.step(net, sources[rows], read)
            for point, signs in zip(reached, _signs(net, reached), strict=True):
                successors.append(numbers.setdefault(signs.tobytes(), len(points)))
                if successors[-1] == len(points):
                    points.append(point.copy())
            require_room(limits.SEARCH_BYTES, len(points) * (32 * net.units + 8 * letters), _TASK)
    successor = np.array(successors, dtype=np.int32).reshape(len(points), letters)
    return np.array(points), Automaton(successor=successor, label=np.array(labels), start=0)


def _make_room(
    dynamics: Dynamics, ranges: "_Ranges", successor: Ints, moves: Ints, spend: Spend
) -> None:
    """Grow the ranges for the images of ``moves``. Each batch is a sample from all over them."""
    count = 1 + len(moves) // dynamics.batch
    for first in range(count):
        nodes, letters = np.divmod(moves[first::count], successor.shape[1])
        for _ in range(_MOST_GROWTHS):
            spend(len(nodes))
            image = dynamics.step(dynamics.region(ranges.boxes(nodes)), letters).box
            if not ranges.grow(successor[nodes, letters], image):
                break
        else:
            raise Rejected(f"the units' errors were still growing after {_MOST_GROWTHS} steps")


class _Ranges:
    """``low`` and ``high`` have a row for each sign, and a last one for the start."""

    def __init__(self, dynamics: Dynamics, points: Array) -> None:
        self.fmt, self.units = dynamics.fmt, np.arange(dynamics.net.units)
        self.row = _signs(dynamics.net, points) + 1
        self.row[0] = 3
        self.low, self.high = np.full((2, 4, len(self.units)), [[[np.inf]], [[-np.inf]]])
        self.low[3], self.high[3] = dynamics.start()
        values = points[1:].astype(np.float64)
        self.grow(np.arange(1, len(points)), Box(values, values))

    def boxes(self, nodes: Ints) -> Box:
        return Box(self.low[self.row[nodes], self.units], self.high[self.row[nodes], self.units])

    def grow(self, nodes: Ints, images: Box) -> bool:
        """Make each node's box hold its image, and say whether any had to grow."""
        has_grown = False
        for row in range(3):
            belongs = self.row[nodes] == row
            least = images.low.min(axis=0, where=belongs, initial=np.inf)
            most = images.high.max(axis=0, where=belongs, initial=-np.inf)
            below, above = least < self.low[row], most > self.high[row]
            # The ends are floats of the format, so that a value that is held stays between them.
            self.low[row, below] = self._beyond(least[below]).low
            self.high[row, above] = self._beyond(most[above]).high
            has_grown |= bool(below.any() or above.any())
        return has_grown

    def _beyond(self, ends: Array) -> Box:
        return outwards(Box(ends - _OVERSHOOT * abs(ends), ends + _OVERSHOOT * abs(ends)), self.fmt)
