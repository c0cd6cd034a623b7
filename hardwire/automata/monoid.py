"""The maps that words induce on the states: their number, and whether one has a cycle.

A minimal machine is star-free when no word moves a state round a cycle (Schützenberger), and a
cascade can hold it when no word of even length does. Both questions are PSPACE-complete. The
monoid's subgroups are all 2-groups when every cycle's length is a power of 2 (Cauchy).
"""

import heapq
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from hardwire.automata.reduced import components, reduced
from hardwire.automata.table import Table
from hardwire.automata.witnesses import NODE_BYTES, Cycle, separating_word, word_to
from hardwire.support import limits
from hardwire.support.arrays import Bools, Ints, boundaries
from hardwire.support.budget import Budget, require_room
from hardwire.words import decode

_Spelling: TypeAlias = tuple["_Spelling", int] | None  # A word as its prefix and last letter.
_BATCH = 1 << 18  # Entries handled between looks at the clock: some tens of milliseconds.


def monoid_size(table: Table, budget: Budget) -> int:
    """The size of the syntactic monoid, identity included."""
    with budget.search("counting the monoid", "maps") as spend:
        levels = _maps(reduced(table)[0].delta, False, _Room(spend))
        return 1 + sum(len(maps) for _, maps, _ in levels)


def find_cycle(table: Table, budget: Budget, *, even: bool) -> Cycle | None:
    """A cycle whose loop is as short as can be, or None if there is none.

    With ``even``, only loops of even length count: these are the cycles forbidden to a cascade.
    A stuck state is never left, so it is on no cycle, and no run of the witness goes on from it.
    """
    table = reduced(table)[0]
    task = "the search for a forbidden cycle" if even else "the test for star-freeness"
    with budget.search(task, "maps") as spend:
        loop = _shortest_loop(table.delta, even, _cycling, _Room(spend))
    return None if loop is None else _witness(table, loop, budget)


def find_odd_cycle(table: Table, budget: Budget) -> Cycle | None:
    """A cycle whose period is odd, or None if there is none."""
    table = reduced(table)[0]
    with budget.search("the search for a cycle of odd period", "maps") as spend:
        loop = _shortest_loop(table.delta, False, _cycling_oddly, _Room(spend))
    if loop is None:
        return None
    # The loop is repeated before a suffix is chosen, or the suffix might show only a factor of 2.
    turn = _after(table, np.arange(len(table.delta)), loop)[None]
    while not (odd := _on_odd_cycles(turn)).any():
        loop, turn = loop + loop, np.take_along_axis(turn, turn, axis=1)
    return _witness(table, loop, budget, among=odd[0])


def _witness(table: Table, loop: list[int], budget: Budget, among: Bools | bool = True) -> Cycle:
    """The words around ``loop``, which moves one of the states ``among`` round a cycle."""
    turn = _after(table, np.arange(len(table.delta)), loop)
    (on_cycle,) = _cycling(turn[None])
    prefix, state = word_to(table, np.flatnonzero(on_cycle & among).tolist(), budget)
    orbit = [state]
    while (state := int(turn[state])) != orbit[0]:
        orbit.append(state)
    suffix = separating_word(table, pairwise(orbit), budget)
    # The outputs can repeat sooner than the states do, whatever the suffix.
    said = table.output[_after(table, np.array(orbit), suffix)]
    divisors = (r for r in range(2, len(said) + 1) if len(said) % r == 0)
    return Cycle(
        prefix=decode(prefix, table.alphabet),
        loop=decode(loop, table.alphabet),
        suffix=decode(suffix, table.alphabet),
        period=next(r for r in divisors if (said == np.roll(said, r)).all()),
    )


def _after(table: Table, states: Ints, letters: list[int]) -> Ints:
    for letter in letters:
        states = table.delta[states, letter]
    return states


class _Room:
    """The time and memory that several searches use together."""

    def __init__(self, spend: Callable[[int], None]) -> None:
        self.spend, self.held = spend, 0

    def add(self, maps: Ints) -> None:
        self.held += 2 * maps.nbytes + NODE_BYTES * len(maps)
        require_room(limits.SEARCH_BYTES, self.held, "the machine's monoid")
        self.spend(len(maps))


def _shortest_loop(
    delta: Ints, even: bool, cycling: Callable[[Ints], Bools], room: _Room
) -> list[int] | None:
    """The letters of a shortest word under which some state is ``cycling``, if there is one.

    A cycle stays in one strongly connected component, and each has far fewer maps than the whole
    machine. So each is searched apart. They take turns, so that the first loop found is a shortest.
    """
    searches = [_maps(part, even, room) for part in _parts(delta)]
    for length, maps, spellings in heapq.merge(*searches, key=lambda batch: batch[0]):
        if even and length % 2:
            continue
        has_cycle = cycling(maps).any(axis=1)
        if has_cycle.any():
            return _letters(spellings[has_cycle.argmax()])
    return None


def _letters(spelling: _Spelling) -> list[int]:
    letters = []
    while spelling is not None:
        spelling, letter = spelling
        letters.append(letter)
    return letters[::-1]


def _parts(delta: Ints) -> list[Ints]:
    """The distinct components of two or more states, each as a table of its own.

    A move that leaves the component goes to one more state, the last, which is never left.
    """
    component = components(delta)
    order, sizes = np.argsort(component, kind="stable"), np.bincount(component)
    first = boundaries(sizes)
    place = np.argsort(order) - first[component]  # Each state's number within its component.
    parts = {}
    for number in np.flatnonzero(sizes > 1).tolist():
        members = order[first[number] : first[number + 1]]
        targets, outside = delta[members], len(members)
        inner = np.where(component[targets] == number, place[targets], outside)
        part = np.vstack([inner, np.full(delta.shape[1], outside)])
        parts[part.tobytes()] = part
    return list(parts.values())


def _maps(delta: Ints, by_parity: bool, room: _Room) -> Iterator[tuple[int, Ints, list[_Spelling]]]:
    """Each map but the identity, once, in batches: the length of a shortest word, maps, words.

    With ``by_parity``, a map comes once for words of even length and once for odd.
    """
    size, letters = delta.shape
    moves = delta.T.astype(np.min_scalar_type(size))
    identity = np.arange(size, dtype=moves.dtype)
    seen_at_even = {identity.tobytes()}
    seen_at_odd = set() if by_parity else seen_at_even
    level: list[tuple[Ints, list[_Spelling]]] = [(identity[None], [None])]
    length, step = 0, max(_BATCH // (size * max(letters, 1)), 1)
    while level:
        sources = np.concatenate([maps for maps, _ in level])
        words = [word for _, spellings in level for word in spellings]
        length, level = length + 1, []
        seen = seen_at_odd if length % 2 else seen_at_even
        for begin in range(0, len(sources), step):
            maps = moves[:, sources[begin : begin + step]].transpose(1, 0, 2).reshape(-1, size)
            fresh = []
            for number, row in enumerate(maps):
                if (key := row.tobytes()) not in seen:
                    seen.add(key)
                    fresh.append(number)
            maps = maps[fresh]
            room.add(maps)
            if fresh:
                spellings: list[_Spelling] = [
                    (words[begin + number // letters], number % letters) for number in fresh
                ]
                level.append((maps, spellings))
                yield length, maps, spellings


def _cycling(maps: Ints) -> Bools:
    """For each map, the states on its cycles of length above 1.

    Applied as many times as there are states, or more, a map reaches just the states on its cycles.
    """
    recurrent = np.zeros(maps.shape, dtype=bool)
    np.put_along_axis(recurrent, _high_power(maps), True, axis=1)
    return np.asarray(recurrent & (maps != np.arange(maps.shape[1])))


def _cycling_oddly(maps: Ints) -> Bools:
    """For each map, the states on its cycles whose length has an odd factor."""
    return _cycling(_high_power(maps))


def _on_odd_cycles(maps: Ints) -> Bools:
    """For each map, the states on its cycles of odd length above 1.

    A cycle of the square is a whole cycle of the map just when that one's length is odd.
    """
    squares = np.take_along_axis(maps, maps, axis=1)
    cycle_of = np.array([components(square[:, None]) for square in squares])
    return np.asarray(_cycling(maps) & (np.take_along_axis(cycle_of, maps, axis=1) == cycle_of))


def _high_power(maps: Ints) -> Ints:
    """Each map, applied a number of times that is a power of 2 above the number of states."""
    for _ in range(maps.shape[1].bit_length()):
        maps = np.take_along_axis(maps, maps, axis=1)
    return maps
