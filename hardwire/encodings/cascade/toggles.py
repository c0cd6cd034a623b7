"""One bit that halves a 2-group of permutations.

Every move inside a component permutes the names of its states. A 2-group that moves a name splits
that name's orbit into two blocks, which each permutation keeps or swaps. A bit that flips with each
swap leaves only the permutations that keep them, which are half of the group.
"""

from collections.abc import Iterable
from typing import TypeAlias

from hardwire.support.arrays import Ints

_Move: TypeAlias = tuple[int, int]  # A configuration and a letter.
_Permutation: TypeAlias = dict[int, int]


def halving_moves(
    root: int, states: Iterable[int], inside: Ints, columns: list[list[int]]
) -> dict[_Move, bool] | None:
    """For each move of the component, whether it flips the bit. None means that it is no 2-group.

    ``inside`` gives the targets of the moves that stay in a component, and -1 for the others.
    ``states`` are those that ``root`` leaves possible, and some loop must permute them.
    """
    permutations = _permutations(root, states, inside, columns)
    distinct = {tuple(sorted(each.items())): each for each in permutations.values()}
    block = _coarsest_blocks(list(distinct.values()))
    if len(set(block.values())) != 2:
        return None
    name = next(iter(block))
    return {move: block[each[name]] != block[name] for move, each in permutations.items()}


def _permutations(
    root: int, states: Iterable[int], inside: Ints, columns: list[list[int]]
) -> dict[_Move, _Permutation]:
    """The states keep their names along a spanning tree, and each other move permutes the names."""
    names, order, permutations = {root: {state: state for state in states}}, [root], {}
    for source in order:
        for letter, target in enumerate(inside[source].tolist()):
            if target < 0:
                continue
            carried = {columns[letter][state]: name for state, name in names[source].items()}
            if target not in names:
                names[target] = carried
                order.append(target)
            permutations[source, letter] = {name: names[target][s] for s, name in carried.items()}
    return permutations


def _coarsest_blocks(generators: list[_Permutation]) -> dict[int, int]:
    """Each name's block, for an orbit that moves. Merging two blocks would merge them all."""
    orbit = [next(name for each in generators for name in each if each[name] != name)]
    block = {orbit[0]: orbit[0]}
    for name in orbit:  # It grows as names are reached.
        for each in generators:
            if each[name] not in block:
                block[each[name]] = each[name]
                orbit.append(each[name])
    for other in orbit[1:]:
        coarser = _merged(block, orbit[0], other, generators)
        if len(set(coarser.values())) > 1:
            block = coarser
    return block


def _merged(
    block: dict[int, int], first: int, second: int, generators: list[_Permutation]
) -> dict[int, int]:
    """The finest blocks that the generators respect, once two names are put together."""
    waiting = [(first, second)]
    while waiting:
        one, other = waiting.pop()
        kept, lost = block[one], block[other]
        if kept != lost:
            block = {name: kept if number == lost else number for name, number in block.items()}
            waiting += [(each[one], each[other]) for each in generators]
    return block
