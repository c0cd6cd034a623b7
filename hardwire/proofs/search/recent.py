"""The search for an invariant with a box for each state of the machine and its last few letters.

It serves a network that soon forgets everything but the state, as a repaired one does.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from hardwire.automata.finite import FiniteMachine
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected
from hardwire.proofs.checker.domain import Domain
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.checker.proof import NO_CLAIM
from hardwire.proofs.search import Proposals
from hardwire.support import limits
from hardwire.support.arrays import Ints
from hardwire.support.budget import Budget, require_room

_TASK = "the search for an invariant"
_DEEPEST = 3  # Letters that a box remembers.
_MOST_MOVES = 8192  # Beyond this many, the boxes remember fewer letters.
_ROUNDS = 150
_OVERSHOOT = 1e-3  # A box grows by this share more than it must, so that the growing stops.


class Graph(NamedTuple):
    """Each node's state of the machine, and its successors. No move enters node 0, the start."""

    state: Ints
    successor: Ints


def graph(goal: Goal, depth: int) -> Graph:
    """The pairs of a state and the last ``depth`` letters that words reach."""
    delta = goal.table.delta.tolist()
    keys: list[tuple[int, tuple[int, ...]]] = [(goal.table.start, ())]
    numbers: dict[tuple[int, tuple[int, ...]], int] = {}
    rows = []
    for state, recent in keys:
        row = []
        for letter, target in enumerate(delta[state]):
            key = target, (*recent, letter)[-depth:] if depth else ()
            if key not in numbers:
                numbers[key] = len(keys)
                keys.append(key)
            row.append(numbers[key])
        rows.append(row)
    return Graph(np.array([state for state, _ in keys]), np.array(rows, dtype=np.int64))


def finest_graph(goal: Goal, deepest: int = _DEEPEST) -> Graph:
    """The graph that remembers most letters while it stays small."""
    found = graph(goal, 0)
    for depth in range(1, deepest + 1):
        # One letter more gives each move a node, at most.
        if found.successor.size * len(goal.table.alphabet) > _MOST_MOVES:
            break
        found = graph(goal, depth)
    return found


def labels_of(goal: Goal, nodes: Graph, output_labels: tuple[str | None, ...]) -> Ints:
    """What the network must say in each node."""
    labels = goal.table.output_among(output_labels)
    if (labels[goal.judged] < 0).any():
        raise Rejected("the machine has an output that the network lacks")
    return np.where(goal.judged, labels, NO_CLAIM)[nodes.state]


def propose(
    net: FiniteNet, machine: FiniteMachine, fmt: Format, budget: Budget, domain: Domain
) -> Proposals:
    search = find(Dynamics(net, fmt, affine=False), Goal.of(net, machine, domain))
    with budget.search(_TASK, "steps") as spend:
        try:
            while True:
                next(search)
                spend(1)
        except StopIteration as end:
            invariant: Invariant = end.value
    yield invariant


def find(dynamics: Dynamics, goal: Goal) -> Generator[None, None, Invariant]:
    """Grow the boxes until they hold their images, yielding between steps."""
    nodes = finest_graph(goal)
    label = labels_of(goal, nodes, dynamics.net.output_labels)
    require_room(limits.SEARCH_BYTES, 32 * len(label) * dynamics.net.units, _TASK)
    low = np.full((len(label), dynamics.net.units), np.inf)
    high = -low
    low[:1], high[:1] = dynamics.start()
    changed: Ints = np.zeros(1, dtype=np.int64)
    for _ in range(_ROUNDS):
        _require_leads(dynamics, Box(low[changed], high[changed]), label[changed])
        least, most = low.copy(), high.copy()
        for rows, letters in dynamics.moves(len(changed)):
            sources = changed[rows]
            image = dynamics.step(dynamics.region(Box(low[sources], high[sources])), letters).box
            np.minimum.at(least, nodes.successor[sources, letters], image.low)
            np.maximum.at(most, nodes.successor[sources, letters], image.high)
            yield
        down, up = least < low, most > high
        changed = np.flatnonzero((down | up).any(axis=1))
        if not len(changed):
            return Invariant(low=low, high=high, successor=nodes.successor, label=label)
        low[down] = least[down] - _OVERSHOOT * (1 + abs(least[down]))
        high[up] = most[up] + _OVERSHOOT * (1 + abs(most[up]))
    raise Rejected(f"the boxes were still growing after {_ROUNDS} steps")


def _require_leads(dynamics: Dynamics, boxes: Box, label: Ints) -> None:
    """Boxes only grow, so the search ends as soon as one holds a wrong label."""
    claimed = np.flatnonzero(label != NO_CLAIM)
    for begin in range(0, len(claimed), dynamics.batch):
        part = claimed[begin : begin + dynamics.batch]
        region = dynamics.region(Box(boxes.low[part], boxes.high[part]))
        if not (dynamics.leads(region, label[part]) > 0).all():
            raise Rejected("a box for each state and its last letters is too coarse")
