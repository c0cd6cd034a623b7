"""Breadth-first searches over transition tables, in which -1 is a missing move.

Wide frontiers advance as arrays. Narrow ones advance in plain Python, because a chain of a
million states would otherwise pay numpy's overhead a million times.
"""

from collections.abc import Iterator

import numpy as np

from hardwire.support.arrays import Bools, Ints, boundaries, spans

_WIDE = 64  # Transitions in a frontier from which arrays beat the loop.


def reachable(delta: Ints, start: int) -> Bools:
    """Which states some word leads to."""
    seen = np.zeros(len(delta) + 1, dtype=bool)
    seen[[start, -1]] = True  # The extra last entry is for a missing move, which is not followed.
    frontier = [start]
    while frontier:
        if len(frontier) * delta.shape[1] >= _WIDE:
            targets = delta[frontier].ravel()
            frontier = np.unique(targets[~seen[targets]]).tolist()
            seen[frontier] = True
            continue
        sources, frontier = frontier, []
        for source in sources:
            for target in delta[source].tolist():
                if not seen[target]:
                    seen[target] = True
                    frontier.append(target)
    return seen[:-1]


def in_order_of_reaching(moves: Ints, start: int) -> Ints:
    """The reachable states, in the order of the first words that lead to them."""
    order, seen = [start], {start, -1}
    for state in order:  # It grows as states are reached.
        fresh = [target for target in dict.fromkeys(moves[state].tolist()) if target not in seen]
        seen.update(fresh)
        order += fresh
    return np.array(order)


def dead_states(delta: Ints, good: Bools) -> Bools:
    """The states of a complete table from which no word leads to a ``good`` one."""
    # The moves into state q come from the states sources[first[q]:first[q + 1]].
    sources = np.argsort(delta, axis=None) // max(delta.shape[1], 1)
    first = boundaries(np.bincount(delta.ravel(), minlength=len(delta)))
    dead, frontier = ~good, np.flatnonzero(good)
    while len(frontier):
        before = sources[spans(first, frontier)[1]]
        frontier = np.unique(before[dead[before]])
        dead[frontier] = False
    return dead


def pair_levels(left: Ints, right: Ints, start: tuple[int, int]) -> Iterator[list[int]]:
    """The pairs that two complete tables reach together, by the length of the shortest word.

    The pair (l, r) is the number ``l * len(right) + r``.
    """
    width = len(right)
    level = [start[0] * width + start[1]]
    # Nearly every left state is paired with only one right state. So its first partner is kept in
    # an array, and only its other pairs in a set.
    partner = np.full(len(left), -1, dtype=np.int64)
    partner[start[0]] = start[1]
    others: set[int] = set()
    while level:
        yield level
        sources, level = level, []
        if len(sources) * left.shape[1] >= _WIDE:
            ones, twos = np.divmod(sources, width)
            ones, twos = left[ones].ravel().astype(np.int64), right[twos].ravel()
            unmet = partner[ones] < 0
            partner[ones[unmet]] = twos[unmet]
            fresh = np.unique(ones[unmet])
            level = (fresh * width + partner[fresh]).tolist()
            moves = np.unique((ones * width + twos)[partner[ones] != twos]).tolist()
        else:
            moves = [
                one * width + two
                for pair in sources
                for one, two in zip(
                    left[pair // width].tolist(), right[pair % width].tolist(), strict=True
                )
            ]
        for pair in moves:
            one, two = divmod(pair, width)
            if partner[one] < 0:
                partner[one] = two
                level.append(pair)
            elif partner[one] != two and pair not in others:
                others.add(pair)
                level.append(pair)
