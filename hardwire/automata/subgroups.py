"""The maximal subgroups of a machine's monoid, found without listing the monoid.

Each belongs to a word that acts like its own square. It is made of the permutations that words
induce on the set of states which that word can end in. Such sets are far fewer than maps.
"""

from collections.abc import Callable, Iterator

import numpy as np

from hardwire.automata.reduced import components
from hardwire.automata.witnesses import NODE_BYTES
from hardwire.support import limits
from hardwire.support.arrays import Ints, row_classes
from hardwire.support.budget import require_room

TASK = "finding the machine's groups"


def maximal_subgroups(delta: Ints, spend: Callable[[int], None]) -> Iterator[Ints]:
    """Generators, one permutation a row, of each that is not trivial. Like ones may be left out."""
    images, moves = _images(delta, spend)
    component = components(moves)
    inside = np.where(component[moves] == component[:, None], moves, -1)
    for root in np.unique(component, return_index=True)[1].tolist():
        if len(images[root]) > 1 and (inside[root] >= 0).any():
            generators = _loops(delta, images[root], root, inside, spend)
            if len(generators) and _has_idempotent(root, moves, inside, spend):
                yield generators


def _images(delta: Ints, spend: Callable[[int], None]) -> tuple[list[Ints], Ints]:
    """The sets of states that words can end in, with the set of all first, and their moves."""
    images = [np.arange(len(delta), dtype=delta.dtype)]
    number, moves, held = {images[0].tobytes(): 0}, [], 0
    for states in images:  # It grows as sets are reached.
        for targets in delta[states].T:
            image = np.unique(targets)
            moves.append(number.setdefault(image.tobytes(), len(images)))
            if moves[-1] == len(images):
                images.append(image)
                held += 2 * (image.nbytes + NODE_BYTES)
            spend(1)
        require_room(limits.SEARCH_BYTES, held + 32 * len(moves), TASK)
    return images, np.array(moves, dtype=np.int64).reshape(len(images), delta.shape[1])


def _loops(
    delta: Ints, states: Ints, root: int, inside: Ints, spend: Callable[[int], None]
) -> Ints:
    """Schreier's generators: carry the states along a spanning tree, and compare other moves."""
    carried, order = {root: states}, [root]
    found = [np.arange(len(states))]
    for source in order:
        for letter in np.flatnonzero(inside[source] >= 0).tolist():
            target, arrived = int(inside[source, letter]), delta[carried[source], letter]
            if target not in carried:
                carried[target] = arrived
                order.append(target)
            elif not np.array_equal(arrived, carried[target]):
                places = np.argsort(carried[target])
                found.append(places[np.searchsorted(carried[target], arrived, sorter=places)])
            spend(1)
        require_room(limits.SEARCH_BYTES, 24 * len(found) * len(states), TASK)
    permutations = np.array(found)
    return permutations[np.sort(row_classes(permutations)[0])[1:]]


def _has_idempotent(root: int, moves: Ints, inside: Ints, spend: Callable[[int], None]) -> bool:
    """Whether a word keeps the set ``root`` in its component, and takes every state into it."""
    pairs, seen = [(0, root)], {(0, root)}
    for everything, part in pairs:  # It grows as pairs are reached.
        if everything == part:
            return True
        for pair in zip(moves[everything].tolist(), inside[part].tolist(), strict=True):
            if pair[1] >= 0 and pair not in seen:
                seen.add(pair)
                pairs.append(pair)
        spend(moves.shape[1])
        require_room(limits.SEARCH_BYTES, NODE_BYTES * len(pairs), TASK)
    return False
