"""Whether recent symbols, or recent symbols and outputs, decide a machine's output.

A machine of the first kind is *definite*, and one of the second has *finite memory*. Both are
read off the graph of pairs of states that a letter keeps apart; for finite memory, only pairs
with equal outputs count. A cycle in it is a witness, and otherwise its longest path is the window.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, count

import numpy as np

from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.automata.witnesses import (
    NODE_BYTES,
    Lookalikes,
    Pair,
    pair_moves,
    separating_word,
    shortest_path,
    word_to,
)
from hardwire.support import limits
from hardwire.support.arrays import Bools, Ints, row_classes
from hardwire.support.budget import Budget, OutOfBudget, require_room
from hardwire.support.text import counted
from hardwire.words import decode

_Moves = Callable[[Pair], Iterator[tuple[int, Pair]]]
_OPEN = -1  # The height of a pair that is on the search's current path.
# Work is counted in entries, not seconds, so that the same machine always gives the same window.
_MERGING, _SHRINKING = 4e6, 1e9  # About one second each.
_CALL = 3000  # What one call to numpy costs, in entries.


@dataclass(frozen=True, slots=True)
class Window:
    """The last ``inputs`` symbols and the ``outputs`` outputs before the present one.

    ``least`` is False if the machine was too large to show that no window has fewer units.
    """

    inputs: int
    outputs: int = 0
    least: bool = True

    def __str__(self) -> str:
        outputs = f" and {counted(self.outputs, 'output')}" * bool(self.outputs)
        return f"the last {counted(self.inputs, 'symbol')}{outputs}"


def window_units(window: Window, table: Table) -> int:
    return window.inputs * len(table.alphabet) + window.outputs * len(table.labels)


def least_window(table: Table, budget: Budget, *, feedback: bool) -> Window | Lookalikes:
    """The window with the fewest units that decides the output, or a witness that none does."""
    small = reduced(table)[0]
    colours = small.output if feedback else np.zeros_like(small.output)
    colour = colours.tolist()

    def moves(pair: Pair) -> Iterator[tuple[int, Pair]]:
        return (
            move for move in pair_moves(small, pair) if colour[move[1][0]] == colour[move[1][1]]
        )

    if pair := _resting_pair(small, colour):
        return _witness(small, pair, moves, feedback, budget)
    if (rounds := _merging_rounds(small.delta, budget)) is not None:
        window = Window(rounds)
    else:
        groups = [np.flatnonzero(colours == value).tolist() for value in np.unique(colours)]
        longest = _longest_path(groups, moves, budget)
        if isinstance(longest, tuple):
            return _witness(small, longest, moves, feedback, budget)
        # With feedback, one more step is needed to see the path end in unequal outputs.
        window = Window(longest + 1, longest + 1) if feedback else Window(longest)
    return _cheapest(table, small, window, budget) if feedback and window.inputs else window


def _resting_pair(table: Table, colour: list[int]) -> Pair | None:
    """Two states that one letter leaves in place. Most machines have this simplest witness."""
    met: dict[Pair, int] = {}
    for state, letter in np.argwhere(table.delta == np.arange(len(colour))[:, None]).tolist():
        if (other := met.setdefault((letter, colour[state]), state)) != state:
            return other, state
    return None


def _merging_rounds(delta: Ints, budget: Budget) -> int | None:
    """The window of a definite machine, without listing its pairs; None if this does not show one.

    After k rounds of merging states whose rows are equal, two states are one exactly when every
    word of k letters takes them to the same state.
    """
    rounds, work = 0, _MERGING + 4 * delta.size
    with budget.search("the search for a window", "rounds") as spend:
        while len(delta) > 1:
            first, classes = row_classes(delta)
            spend(1)
            if len(first) == len(delta) or work < 0:
                return None
            rounds, work, delta = rounds + 1, work - delta.size, classes[delta[first]]
    return rounds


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
        left=decode(word_to(table, pair[:1], budget)[0], table.alphabet),
        right=decode(word_to(table, pair[1:], budget)[0], table.alphabet),
        loop=decode(loop, table.alphabet),
        suffix=decode(separating_word(table, [pair], budget), table.alphabet),
        same_outputs=feedback,
    )


def _cheapest(table: Table, small: Table, best: Window, budget: Budget) -> Window:
    """The window with the fewest units, and then the fewest outputs. ``best`` suffices.

    A window's *clashes* are the pairs of states from which two runs can look alike in it, yet end
    in different outputs. It suffices if there are none. Each window is a square one, lengthened on
    one side. Two runs that both begin at the start clash however far that side is lengthened.
    """
    steps = _SHRINKING // (2 * len(small.alphabet) * (len(small.delta) ** 2 + _CALL))

    def cheaper(window: Window) -> bool:
        this, least = ((window_units(w, table), w.outputs) for w in (window, best))
        return this < least

    with suppress(OutOfBudget), budget.search("shrinking the window", "steps") as spend:
        require_room(limits.SEARCH_BYTES, 8 * len(small.delta) ** 2, "the least window")
        agree = small.output[:, None] == small.output
        square = ~agree
        for side in count():
            if not cheaper(Window(side, side)):
                return best
            for inputs, outputs in ((1, 0), (0, 1)):
                clashes, window = square, Window(side, side)
                while cheaper(window) and not clashes[small.start, small.start]:
                    if not clashes.any():
                        best = window
                        break
                    spend(1)
                    if (steps := steps - 1) < 0:
                        return replace(best, least=False)
                    clashes = _earlier(small, clashes, same_letter=bool(inputs))
                    clashes = clashes & agree if outputs else clashes
                    window = Window(window.inputs + inputs, window.outputs + outputs)
            square = _earlier(small, square, same_letter=True) & agree
            spend(1)
    return replace(best, least=False)


def _earlier(table: Table, pairs: Bools, *, same_letter: bool) -> Bools:
    """The pairs of states from which one move each leads to one of ``pairs``."""
    result = np.zeros_like(pairs)
    if same_letter:
        for column in table.delta.T:
            result |= pairs[column].take(column, axis=1)
        return result
    half = np.zeros_like(pairs)
    for column in table.delta.T:
        half |= pairs[column]
    for column in table.delta.T:
        result |= half.take(column, axis=1)
    return result
