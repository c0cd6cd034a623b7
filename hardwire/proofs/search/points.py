"""The search for an invariant of a network whose units are always whole numbers.

Its boxes are the points that words reach, which a plain run finds far sooner than intervals do.
Any other network goes on to the general search.
"""

from collections.abc import Callable

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.arithmetic import FORMATS, Format
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.checker.proof import Automaton
from hardwire.proofs.search import Proposals, graph
from hardwire.support import limits
from hardwire.support.arrays import Array
from hardwire.support.budget import Budget, require_room

_TASK = "the search for an invariant"
_LARGEST = 127  # A unit beyond this is taken to be growing without end.


def propose(net: FiniteNet, machine: object, fmt: Format, budget: Budget) -> Proposals:
    if invariant := find(net, budget):
        yield invariant
    yield from graph.propose(net, machine, fmt, budget)


def guess(net: FiniteNet, budget: Budget) -> Automaton:
    """The automaton alone, for a caller that has no machine yet."""
    if invariant := find(net, budget):
        return Automaton(successor=invariant.successor, label=invariant.label, start=0)
    return graph.guess(net, budget)


def _as_whole(values: Array) -> Array | None:
    wide = values.astype(np.float64)
    return values if ((abs(wide) <= _LARGEST) & (wide == np.rint(wide))).all() else None


@np.errstate(all="ignore")
def find(
    net: FiniteNet, budget: Budget, snap: Callable[[Array], Array | None] = _as_whole
) -> Invariant | None:
    """None if the points are too many to be states, or ``snap`` has none for some units.

    Points must differ in their ceilings.
    """
    dynamics = Dynamics(net, FORMATS[net.dtype], affine=False)
    most = 4 * net.units + limits.CONFIGURATIONS.value
    numbers: dict[bytes, int] = {}
    points: list[Array] = []

    def number_of(point: Array) -> int:
        number = numbers.setdefault(np.ceil(point).astype(np.int8).tobytes(), len(points))
        if number == len(points):
            points.append(point.copy())
        return number

    number_of(evaluate.start(net)[0])
    successors, labels = list[int](), list[int]()
    with budget.search(_TASK, "moves") as spend:
        while len(labels) < len(points):
            sources = np.array(points[len(labels) : len(labels) + dynamics.batch])
            labels += evaluate.scores(net, sources).argmax(axis=1).tolist()
            for rows, letters in dynamics.moves(len(sources)):
                spend(len(rows))
                reached = snap(evaluate.step(net, sources[rows], letters))
                if len(points) > most or reached is None:
                    return None
                successors += map(number_of, reached)
                require_room(limits.SEARCH_BYTES, 16 * len(points) * net.units, _TASK)
    boxes = np.array(points, dtype=np.float64)
    successor = np.array(successors, dtype=np.int32).reshape(len(points), len(net.alphabet))
    return Invariant(low=boxes, high=boxes, successor=successor, label=np.array(labels))
