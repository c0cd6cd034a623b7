"""A group's word problem as permutations of a few points, such as S₅'s 120 states on five."""

import numpy as np

from hardwire.automata.reduced import components
from hardwire.automata.table import Table
from hardwire.support import limits
from hardwire.support.arrays import Ints

# One pair of S₅'s elements in 13 generates an S₄, so this many all miss with a chance of 10⁻⁷.
_TRIES = 200


def small_action(table: Table) -> Ints | None:
    """A distinct permutation for each state, (states, points), with fewer points than states.

    The symbols of ``table``, a minimal machine, must permute its states. The start is the identity,
    and a symbol acts on every state's permutation by following it with one permutation of its own.
    The points are the cosets of the largest suitable subgroup that some seeded tries generate.
    None means that no such action was found.
    """
    size = len(table.delta)
    if 8 * size * size > limits.SEARCH_BYTES.value:
        return None
    times, best = _multiplication(table), None
    fewest = size
    for pair in np.random.default_rng(0).integers(size, size=(_TRIES, 2)):
        coset = components(times[:, pair])
        members = np.unique(coset, return_index=True)[1]
        if len(members) < fewest:
            action = coset[times[:, members]]
            if _is_faithful(table, action):
                best, fewest = action, len(members)
    return best


def _multiplication(table: Table) -> Ints:
    """Row q is where a word that leads from the start to q takes each state."""
    size = len(table.delta)
    times = np.empty((size, size), dtype=np.int64)
    times[table.start] = np.arange(size)
    order, seen = [table.start], {table.start}
    for state in order:  # It grows as states are reached.
        for letter, target in enumerate(table.delta[state].tolist()):
            if target not in seen:
                seen.add(target)
                order.append(target)
                times[target] = table.delta[times[state], letter]
    return times


def _is_faithful(table: Table, action: Ints) -> bool:
    is_permutation = (np.sort(action, axis=1) == np.arange(action.shape[1])).all()
    return (
        is_permutation
        and len(np.unique(action, axis=0)) == len(action)
        and all(
            np.array_equal(action[targets], action[targets[table.start]][action])
            for targets in table.delta.T
        )
    )
