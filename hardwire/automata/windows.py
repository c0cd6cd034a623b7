"""Whether recent symbols, or recent symbols and outputs, decide a machine's output.

A machine of the first kind is *definite*, and one of the second has *finite memory*. Both are
read off the graph of pairs of states that a letter keeps apart; for finite memory, only pairs
with equal outputs count. A cycle in it is a witness, and otherwise its longest path is the window.

A run ends where a transducer gets stuck, so a path ends at a pair that has a stuck state. No window
need remember that a run got stuck.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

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
# Work is counted in array entries, not seconds, so that the same machine always gives the same
# window. Each of these allowances takes about one second.
_MERGING = 4e6
_SHRINKING = 1e9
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
        text = f"the last {counted(self.inputs, 'symbol')}"
        if self.outputs:
            text += f" and {counted(self.outputs, 'output')}"
        return text


def window_units(window: Window, table: Table) -> int:
    return window.inputs * len(table.alphabet) + window.outputs * len(table.labels)


def least_window(table: Table, budget: Budget, *, feedback: bool) -> Window | Lookalikes:
    """The window with the fewest units that decides the output, or a witness that none does."""
    small = reduced(table)[0]
    # Only states of one colour can look alike. With feedback, the colour is the output.
    colours = small.output if feedback else np.zeros_like(small.output)
    colour, stuck = colours.tolist(), small.stuck().tolist()

    def moves(pair: Pair) -> Iterator[tuple[int, Pair]]:
        if stuck[pair[0]] or stuck[pair[1]]:
            return
        for letter, (one, two) in pair_moves(small, pair):
            if colour[one] == colour[two]:
                yield letter, (one, two)

    if pair := _resting_pair(small, colour):
        return _witness(small, pair, moves, feedback, budget)
    rounds = _merging_rounds(small.delta, budget)
    if rounds is not None:
        # Merging follows runs past their end, so with a stuck state a shorter window may do.
        if feedback or any(stuck):
            return _cheapest(table, small, Window(rounds), budget, feedback=feedback)
        return Window(rounds)
    groups = [np.flatnonzero(colours == value).tolist() for value in np.unique(colours)]
    longest = _longest_path(groups, moves, budget)
    if isinstance(longest, tuple):
        return _witness(small, longest, moves, feedback, budget)
    if not feedback:
        return Window(longest)
    # One more step is needed to see the path end in unequal outputs.
    return _cheapest(table, small, Window(longest + 1, longest + 1), budget, feedback=True)


def _resting_pair(table: Table, colour: list[int]) -> Pair | None:
    """Two states that one letter leaves in place. Most machines have this simplest witness."""
    rests = table.delta == np.arange(len(table.delta))[:, None]
    rests[table.stuck()] = False
    first_to_rest: dict[tuple[int, int], int] = {}
    for state, letter in np.argwhere(rests).tolist():
        other = first_to_rest.setdefault((letter, colour[state]), state)
        if other != state:
            return other, state
    return None


def _merging_rounds(delta: Ints, budget: Budget) -> int | None:
    """The window of a definite machine, without listing its pairs; None if this does not show one.

    After k rounds of merging states whose rows are equal, two states are one exactly when every
    word of k letters takes them to the same state.
    """
    rounds, work_left = 0, _MERGING + 4 * delta.size
    with budget.search("the search for a window", "rounds") as spend:
        while len(delta) > 1:
            first, classes = row_classes(delta)
            spend(1)
            if len(first) == len(delta) or work_left < 0:
                return None
            rounds += 1
            work_left -= delta.size
            delta = classes[delta[first]]
    return rounds


def _longest_path(groups: list[list[int]], moves: _Moves, budget: Budget) -> int | Pair:
    """The number of pairs on a longest path, or a pair on a cycle, by depth-first search."""
    height: dict[Pair, int] = {}
    with budget.search("the search for a window", "pairs of states") as spend:
        for root in (pair for group in groups for pair in combinations(group, 2)):
            if root in height:
                continue
            path = [(root, [target for _, target in moves(root)])]
            while path:
                pair, targets = path[-1]
                height[pair] = _OPEN
                for target in targets:
                    if height.get(target) == _OPEN:
                        return target
                fresh = next((target for target in targets if target not in height), None)
                if fresh is None:
                    path.pop()
                    height[pair] = 1 + max((height[target] for target in targets), default=0)
                    spend(1)
                else:
                    path.append((fresh, [target for _, target in moves(fresh)]))
                    spend(0)
                require_room(limits.SEARCH_BYTES, len(height) * NODE_BYTES, "the window")
    return max(height.values(), default=0)


def _witness(table: Table, pair: Pair, moves: _Moves, feedback: bool, budget: Budget) -> Lookalikes:
    """The words that lead to ``pair``, round its cycle, and on to different outputs."""
    # The search starts from a stand-in for the pair. From the pair itself, the loop would be empty.
    stand_in = (-1, -1)
    loop, _ = shortest_path(
        [stand_in],
        lambda node: moves(pair if node == stand_in else node),
        lambda node: node == pair,
        budget,
    )
    left, _ = word_to(table, [pair[0]], budget)
    right, _ = word_to(table, [pair[1]], budget)
    return Lookalikes(
        left=decode(left, table.alphabet),
        right=decode(right, table.alphabet),
        loop=decode(loop, table.alphabet),
        suffix=decode(separating_word(table, [pair], budget), table.alphabet),
        same_outputs=feedback,
    )


def _cheapest(
    table: Table, small: Table, best: Window, budget: Budget, *, feedback: bool
) -> Window:
    """The window with the fewest units, and then the fewest outputs. ``best`` suffices.

    A window's *clashes* are the pairs of states from which two runs can look alike in it, yet end
    in different outputs. It suffices if there are none. Each window is a square one, with as many
    outputs as symbols, that is then lengthened on one side. Two runs that both begin at the start
    clash however far that side is lengthened.
    """
    steps_left = _SHRINKING // (2 * max(len(small.alphabet), 1) * (len(small.delta) ** 2 + _CALL))
    ways_to_lengthen = [Window(1, 0), Window(0, 1)] if feedback else [Window(1, 0)]

    def cheaper(window: Window) -> bool:
        cost = window_units(window, table), window.outputs
        return cost < (window_units(best, table), best.outputs)

    with suppress(OutOfBudget), budget.search("shrinking the window", "steps") as spend:
        require_room(limits.SEARCH_BYTES, 8 * len(small.delta) ** 2, "the least window")
        agree = small.output[:, None] == small.output
        side, square_clashes = 0, ~agree
        while cheaper(Window(side, side)):
            for more in ways_to_lengthen:
                clashes, window = square_clashes, Window(side, side)
                while cheaper(window) and not clashes[small.start, small.start]:
                    if not clashes.any():
                        best = window
                        break
                    spend(1)
                    steps_left -= 1
                    if steps_left < 0:
                        return replace(best, least=False)
                    clashes = _earlier(small, clashes, same_letter=more.inputs > 0)
                    if more.outputs:
                        clashes &= agree
                    window = Window(window.inputs + more.inputs, window.outputs + more.outputs)
            if not feedback:
                break
            side += 1
            square_clashes = _earlier(small, square_clashes, same_letter=True) & agree
            spend(1)
        return best
    return replace(best, least=False)


def _earlier(table: Table, pairs: Bools, *, same_letter: bool) -> Bools:
    """The pairs of states, neither stuck, from which one move each leads to one of ``pairs``."""
    result = np.zeros_like(pairs)
    if same_letter:
        for column in table.delta.T:
            result |= pairs[column].take(column, axis=1)
    else:
        first_moved_back = np.zeros_like(pairs)
        for column in table.delta.T:
            first_moved_back |= pairs[column]
        for column in table.delta.T:
            result |= first_moved_back.take(column, axis=1)
    stuck = table.stuck()
    result[stuck, :] = False
    result[:, stuck] = False
    return result
