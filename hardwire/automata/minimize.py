"""Merging the states that no word tells apart."""

import numpy as np

from hardwire.automata.completion import completed
from hardwire.automata.graphs import reachable
from hardwire.automata.table import Table
from hardwire.support.arrays import Ints, boundaries, row_classes

_FEW_LETTERS = 4  # So few columns are refined faster than they are compared.


def _distinct_columns(delta: Ints) -> tuple[Ints, Ints]:
    """One column for each group of letters that act alike, and the group of each letter."""
    if delta.shape[1] <= _FEW_LETTERS:
        return delta, np.arange(delta.shape[1])
    first, groups = row_classes(delta.T)
    return delta.take(first, axis=1), groups


def _widened(table: Ints, groups: Ints) -> Ints:
    return table.astype(np.int32).take(groups, axis=1)


def equivalent_states(delta: Ints, colours: Ints) -> Ints:
    """Number the classes of the coarsest partition that respects ``colours`` and ``delta``.

    Moore's refinement works on whole arrays and settles most machines in a few rounds. Chains
    need as many rounds as they have states, so Hopcroft's algorithm finishes those.
    """
    blocks = np.unique(colours, return_inverse=True)[1]
    for _ in range(len(delta).bit_length()):
        before = blocks.max()
        for column in delta.T:
            blocks = np.unique(blocks * len(delta) + blocks[column], return_inverse=True)[1]
        if blocks.max() == before:
            return blocks
    return _hopcroft(delta, blocks)


def _hopcroft(delta: Ints, initial: Ints) -> Ints:
    """O(p n log n): when a block splits, only the smaller part need be looked at again."""
    size = len(delta)
    incoming = [
        (np.argsort(column).tolist(), boundaries(np.bincount(column, minlength=size)).tolist())
        for column in delta.T
    ]
    block_of: list[int] = initial.tolist()
    blocks: list[set[int]] = [set() for _ in range(max(block_of) + 1)]
    for state, block in enumerate(block_of):
        blocks[block].add(state)
    waiting = list(range(len(blocks)))
    while waiting:
        splitter = list(blocks[waiting.pop()])
        for sources, first in incoming:
            touched: dict[int, list[int]] = {}
            for target in splitter:
                for source in sources[first[target] : first[target + 1]]:
                    touched.setdefault(block_of[source], []).append(source)
            for block, inside in touched.items():
                if len(inside) == len(blocks[block]):
                    continue
                part = set(inside)
                if 2 * len(part) > len(blocks[block]):
                    part, blocks[block] = blocks[block] - part, part
                else:
                    blocks[block] -= part
                for state in part:
                    block_of[state] = len(blocks)
                waiting.append(len(blocks))
                blocks.append(part)
    return np.array(block_of)


def merge(delta: Ints, colours: Ints, start: int) -> tuple[Ints, Ints]:
    """The first reachable state of each class, in order, and every state's new number."""
    live = np.flatnonzero(reachable(delta, start))
    number = np.full(len(delta), -1)
    number[live] = np.arange(len(live))
    classes = equivalent_states(number[delta[live]], colours[live])
    first = np.unique(classes, return_index=True)[1]
    rank = np.argsort(np.argsort(first))  # Classes are numbered by their first states.
    number[live] = rank[classes]
    return live[np.sort(first)], number


def merge_partial(moves: Ints, colours: Ints, start: int) -> tuple[Ints, Ints, int]:
    """The states that are kept, their moves and the start. A missing move is -1.

    The last of ``colours`` is that of a missing move. States that act like one are dropped.
    """
    moves, groups = _distinct_columns(moves)
    delta, dead = completed(moves), len(moves)
    kept, number = merge(delta, colours[: len(delta)], start)
    table = number[delta[kept]]
    if len(delta) > dead and number[dead] >= 0:
        sink = number[dead]
        if sink == number[start]:  # Every word gets stuck, but a machine needs a state.
            table[:] = -1
        else:
            without_sink = np.insert(np.arange(len(kept) - 1), sink, -1)  # Each new number.
            table = without_sink[np.delete(table, sink, axis=0)]
            return np.delete(kept, sink), _widened(table, groups), int(without_sink[number[start]])
    return kept, _widened(table, groups), int(number[start])


def minimal(table: Table) -> Table:
    """The smallest complete machine that behaves like ``table``."""
    delta, groups = _distinct_columns(table.delta)
    kept, number = merge(delta, table.output, table.start)
    return Table(
        alphabet=table.alphabet,
        labels=table.labels,
        names=tuple(table.names[state] for state in kept.tolist()),
        delta=number[delta[kept]].take(groups, axis=1),
        output=table.output[kept],
        start=int(number[table.start]),
    )
