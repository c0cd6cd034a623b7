"""The search for an invariant of any network whose units are plainly on or off.

It needs no machine. Each pattern of the network's ``switches`` gets a box, and the boxes grow until
they hold their own images.
"""

import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.networks.parameters import selector
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Format, Rejected
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.checker.proof import Automaton, Spend
from hardwire.proofs.search import Proposals
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints, row_classes
from hardwire.support.budget import Budget, require_room

_TASK = "the search for an invariant"
_UNCLEAR = (0.3, 0.7)  # Sizes at which a unit is neither on nor off. An LSTM's on is tanh 1 = 0.76.
_PATIENT = 3  # Times that a box grows just enough, so that exact values stay exact.
_OVERSHOOT = 0.05  # After that, this share of its width, so that the growing stops.
_MOST_GROWTHS = 200
_SPARE_BOXES = 20_000  # Allowed besides four for each unit. A trained network has ever more.


def propose(net: FiniteNet, machine: object, fmt: Format, budget: Budget) -> Proposals:
    with budget.search(_TASK, "moves") as spend:
        invariant = find(Dynamics(net, fmt, affine=False), spend)
    yield invariant


def guess(net: FiniteNet, budget: Budget) -> Automaton:
    """The automaton alone, for a caller that has no machine yet."""
    with budget.search(_TASK, "moves") as spend, np.errstate(all="ignore"):
        found = find(Dynamics(net, FORMATS[net.dtype], affine=False), spend)
    return Automaton(successor=found.successor, label=found.label, start=0)


def find(dynamics: Dynamics, spend: Spend) -> Invariant:
    boxes = _Boxes(dynamics.net, dynamics.start())
    changed: Ints = np.zeros(1, dtype=np.int64)
    while len(changed):
        grown: list[Ints] = [changed[:0]]
        for rows, letters in dynamics.moves(len(changed)):
            spend(len(rows))
            sources = changed[rows]
            image = dynamics.step(dynamics.region(boxes.take(sources)), letters).box
            targets = boxes.numbers_of(image)
            boxes.successor[sources, letters] = targets
            grown.append(boxes.grow(targets, image))
        changed = np.unique(np.concatenate(grown))
        boxes.note_growth(changed)
    low, high = boxes.take(np.arange(boxes.count))
    labels = [
        dynamics.scores(dynamics.region(Box(low[part], high[part]))).centre.argmax(axis=1)
        for part in np.array_split(np.arange(boxes.count), 1 + boxes.count // dynamics.batch)
    ]
    successor = boxes.successor[: boxes.count].copy()
    return Invariant(low=low, high=high, successor=successor, label=np.concatenate(labels))


class _Boxes:
    """Box 0 is the start's own. The arrays have room for more than ``count``."""

    def __init__(self, net: FiniteNet, start: Box) -> None:
        self.switches, self.most = selector(net.switches), 4 * net.units + _SPARE_BOXES
        self.numbers: dict[bytes, int] = {}
        self.low, self.high = start.low.copy(), start.high.copy()
        self.successor = np.zeros((1, len(net.alphabet)), dtype=np.int32)
        self.growths = np.zeros(1, dtype=np.int64)

    @property
    def count(self) -> int:
        return len(self.numbers) + 1

    def take(self, numbers: Ints) -> Box:
        return Box(self.low[numbers], self.high[numbers])

    def numbers_of(self, images: Box) -> Ints:
        """The box for each image's pattern. A new pattern gets an empty one."""
        low, high = images.low[:, self.switches], images.high[:, self.switches]
        middle = (low + high) / 2
        if ((_UNCLEAR[0] < abs(middle)) & (abs(middle) < _UNCLEAR[1])).any():
            raise Rejected("the units are not plainly on or off")
        patterns = np.packbits(np.hstack([middle > 0.5, middle < -0.5]), axis=1)
        first, classes = row_classes(patterns)
        numbers = [self.numbers.setdefault(patterns[row].tobytes(), self.count) for row in first]
        if self.count > self.most:
            raise Rejected(f"the units have more than {self.most:,} patterns")
        if self.count > len(self.low):
            self._make_room(max(self.count, len(self.low) * 3 // 2))
        return np.array(numbers, dtype=np.int64)[classes]

    def _make_room(self, count: int) -> None:
        each = 16 * self.low.shape[1] + 4 * self.successor.shape[1]
        require_room(limits.SEARCH_BYTES, count * each, _TASK)
        more = ((0, count - len(self.low)), (0, 0))
        self.low = np.pad(self.low, more, constant_values=np.inf)
        self.high = np.pad(self.high, more, constant_values=-np.inf)
        self.successor, self.growths = np.pad(self.successor, more), np.pad(self.growths, more[0])

    def grow(self, numbers: Ints, images: Box) -> Ints:
        """Make each box hold its image, and give the boxes that grew."""
        old = self.take(numbers)
        outside = ((images.low < old.low) | (images.high > old.high)).any(axis=1)
        for number, low, high in zip(
            numbers[outside], images.low[outside], images.high[outside], strict=True
        ):
            self._grow(number, low, high)
        return numbers[outside]

    def _grow(self, number: int, low: Floats, high: Floats) -> None:
        least, most = self.low[number], self.high[number]
        beyond = 0.0
        if self.growths[number] > _PATIENT:
            beyond = _OVERSHOOT * (np.maximum(most, high) - np.minimum(least, low))
        self.low[number] = np.where(low < least, low - beyond, least)
        self.high[number] = np.where(high > most, high + beyond, most)

    def note_growth(self, numbers: Ints) -> None:
        self.growths[numbers] += 1
        if self.growths.max() > _MOST_GROWTHS:
            raise Rejected(f"the units' errors were still growing after {_MOST_GROWTHS} steps")
