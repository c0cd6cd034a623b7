"""The search for a proof up to a length. Nothing here is trusted.

The words of each length have nodes of their own. While they are few, each is an image. Beyond
that, the images that are close together share a box. If a label fails, more nodes are allowed.
"""

from collections.abc import Generator
from itertools import count

import numpy as np

from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.arithmetic import Box, Rejected
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.checker.proof import NO_CLAIM
from hardwire.proofs.checker.regions import Region
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints

_SLACK = 2.0**-30  # The checker batches the images otherwise, and so may round otherwise.


def find(goal: Goal, dynamics: Dynamics) -> Generator[None, None, Invariant]:
    """An invariant for the words of up to ``goal.longest`` symbols."""
    for power in count(1):
        if found := (yield from _layered(goal, dynamics, 4**power)):
            return found
    raise AssertionError


def _layered(goal: Goal, dynamics: Dynamics, width: int) -> Generator[None, None, Invariant | None]:
    table, live = goal.table, goal.live()
    wanted = np.where(goal.judged, table.output_among(dynamics.net.output_labels), NO_CLAIM)
    boxes, states = [dynamics.start()], np.array([table.start])
    region = dynamics.region(boxes[0])
    # The nodes are numbered as they come, and at the end the boxes are put first.
    owners, is_box, successors, total = [states], [np.ones(1, dtype=bool)], [], 1
    for length in count():
        if not (dynamics.leads(region, wanted[states]) > 0)[goal.judged[states]].all():
            return None
        successors.append(np.full(table.delta[states].shape, NO_CLAIM))
        rows, letters = np.nonzero(live[table.delta[states]])
        if length == goal.longest or not len(rows):
            break
        if (
            8 * (len(rows) * dynamics.size + 2 * total * dynamics.net.units)
            > limits.SEARCH_BYTES.value
        ):
            raise Rejected(f"the boxes have outgrown {limits.SEARCH_BYTES.variable}")
        images = []
        for part in np.array_split(np.arange(len(rows)), -(-len(rows) // dynamics.batch)):
            images.append(dynamics.step(region.take(rows[part]), letters[part]))
            yield
        region = Region(*map(np.concatenate, zip(*images, strict=True)))
        states = table.delta[states[rows], letters]
        nodes: Ints = np.arange(len(rows))
        is_merged = len(rows) > width
        if is_merged:
            nodes = _clusters((region.low + region.high) / 2, states, width // 4)
            boxes.append(_hulls(region.box, nodes))
            region = dynamics.region(boxes[-1])
            states = states[np.unique(nodes, return_index=True)[1]]
        successors[-1][rows, letters] = total + nodes
        owners.append(states)
        is_box.append(np.full(len(states), is_merged))
        total += len(states)
    order = np.argsort(~np.concatenate(is_box), kind="stable")
    number = np.append(np.argsort(order), NO_CLAIM)
    low, high = map(np.vstack, zip(*boxes, strict=True))
    return Invariant(
        low=low,
        high=high,
        successor=number[np.vstack(successors)[order]],
        label=wanted[np.concatenate(owners)[order]],
        affine=bool(dynamics.generators),
    )


def _clusters(points: Floats, states: Ints, most: int) -> Ints:
    """Number the groups of one state, after halving the widest until there are about ``most``."""
    groups = np.unique(states, return_inverse=True)[1]
    while (total := groups.max() + 1) < most:
        low, high = _hulls(Box(points, points), groups)
        unit, spread = (high - low).argmax(axis=1), (high - low).max(axis=1)
        cut = ((low + high) / 2)[np.arange(total), unit]
        cut[spread < spread.max() / 2] = np.inf
        beyond = points[np.arange(len(points)), unit[groups]] > cut[groups]
        groups = np.unique(2 * groups + beyond, return_inverse=True)[1]
        if groups.max() < total:
            break
    return groups


def _hulls(images: Box, groups: Ints) -> Box:
    order = np.argsort(groups, kind="stable")
    first = np.unique(groups[order], return_index=True)[1]
    low = np.minimum.reduceat(images.low[order], first)
    high = np.maximum.reduceat(images.high[order], first)
    return Box(low - _SLACK * (1 + abs(low)), high + _SLACK * (1 + abs(high)))
