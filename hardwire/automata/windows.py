"""Whether recent symbols, or recent symbols and outputs, decide a machine's output.

A machine of the first kind is *definite*, and one of the second has *finite memory*. Both are
read off the graph of pairs of states that a letter keeps apart; for finite memory, only pairs
with equal outputs count. A cycle in it is a witness, and otherwise its longest path is the window.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from hardwire import limits
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.automata.witnesses import (
    NODE_BYTES,
    Lookalikes,
    Pair,
    pair_moves,
    separating_word,
    shortest_path,
    symbols,
    word_to,
)
from hardwire.budget import Budget, require_room

_Moves = Callable[[Pair], Iterator[tuple[int, Pair]]]
_OPEN = -1  # The height of a pair that is on the search's current path.


@dataclass(frozen=True, slots=True)
class Window:
    """The last ``inputs`` symbols and the ``outputs`` outputs before the present one."""

    inputs: int
    outputs: int = 0

    def units(self, table: Table) -> int:
        return self.inputs * len(table.alphabet) + self.outputs * len(table.labels)


def least_window(table: Table, budget: Budget, *, feedback: bool) -> Window | Lookalikes:
    """The window with the fewest units that decides the output, or a witness that none does."""
    small = reduced(table)[0]
    colours = small.output if feedback else np.zeros_like(small.output)
    colour = colours.tolist()

    def moves(pair: Pair) -> Iterator[tuple[int, Pair]]:
        return (
            move for move in pair_moves(small, pair) if colour[move[1][0]] == colour[move[1][1]]
        )

    groups = [np.flatnonzero(colours == value).tolist() for value in np.unique(colours)]
    longest = _resting_pair(small, colour) or _longest_path(groups, moves, budget)
    if isinstance(longest, tuple):
        return _witness(small, longest, moves, feedback, budget)
    if not feedback or len(colour) == 1:
        return Window(longest)
    # One more step is needed to see the path end in unequal outputs.
    return _cheapest(table, small, Window(longest + 1, longest + 1), budget)


def _resting_pair(table: Table, colour: list[int]) -> Pair | None:
    """Two states that one letter leaves in place. Most machines have this simplest witness."""
    met: dict[Pair, int] = {}
    for state, letter in np.argwhere(table.delta == np.arange(len(colour))[:, None]).tolist():
        if (other := met.setdefault((letter, colour[state]), state)) != state:
            return other, state
    return None


def _longest_path(groups: list[list[int]], moves: _Moves, budget: Budget) -> int | Pair:
    """The number of pairs on a longest path, or a pair on a cycle, by depth-first search."""
    height: dict[Pair, int] = {}
    with budget.search("the search for a window", "pairs of states") as spend:
        for root in (pair for group in groups for pair in combinations(group, 2)):
            path = [] if root in height else [(root, [target for _, target in moves(root)])]
            while path:
                pair, targets = path[-1]
                height[pair] = _OPEN
                for target in targets:
                    if height.get(target) == _OPEN:
                        return target
                if fresh := next((target for target in targets if target not in height), None):
                    path.append((fresh, [target for _, target in moves(fresh)]))
                else:
                    height[path.pop()[0]] = 1 + max(map(height.__getitem__, targets), default=0)
                spend(fresh is None)
                require_room(limits.SEARCH_BYTES, len(height) * NODE_BYTES, "the window")
    return max(height.values(), default=0)


def _witness(table: Table, pair: Pair, moves: _Moves, feedback: bool, budget: Budget) -> Lookalikes:
    before = (-1, -1)  # Stands for the pair at the outset, so that the path cannot be empty.
    loop, _ = shortest_path(
        [before], lambda node: moves(pair if node == before else node), pair.__eq__, budget
    )
    return Lookalikes(
        left=symbols(table, word_to(table, pair[:1], budget)[0]),
        right=symbols(table, word_to(table, pair[1:], budget)[0]),
        loop=symbols(table, loop),
        suffix=symbols(table, separating_word(table, [pair], budget)),
        same_outputs=feedback,
    )


def _cheapest(table: Table, small: Table, best: Window, budget: Budget) -> Window:
    """Walk the staircase between the windows that suffice and those that do not."""
    require_room(limits.SEARCH_BYTES, 20 * len(small.delta) ** 2, "the least window")
    window = Window(best.units(table) // len(table.alphabet))
    with budget.search("the search for the least window", "steps") as spend:
        while window.inputs >= 0 and Window(0, window.outputs).units(table) < best.units(table):
            cheaper = window.units(table) < best.units(table)
            if cheaper and not _suffices(small, window, spend):
                window = Window(window.inputs, window.outputs + 1)
                continue
            best = window if cheaper else best
            window = Window(window.inputs - 1, window.outputs)
    return best


def _suffices(table: Table, window: Window, spend: Callable[[int], None]) -> bool:
    """Follow every pair of runs that look alike in ``window``. They must end in equal outputs."""
    agree = table.output[:, None] == table.output
    alike = np.ones_like(agree)
    for age in range(max(window.inputs, window.outputs), 0, -1):
        alike[table.start, table.start] = True  # Two words shorter than the window begin here.
        ones, twos = np.nonzero(alike & agree if age <= window.outputs else alike)
        alike = np.zeros_like(agree)
        for column in table.delta.T:
            for other in [column] if age <= window.inputs else table.delta.T:
                alike[column[ones], other[twos]] = True
                spend(1)
    return not (alike & ~agree).any()
