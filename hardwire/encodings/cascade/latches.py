"""A machine as a row of latches, each of which the letter and the earlier latches set or reset."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hardwire.automata.reduced import components
from hardwire.automata.table import Table
from hardwire.encodings.cascade.toggles import halving_moves
from hardwire.support import limits
from hardwire.support.arrays import Bools, Ints
from hardwire.support.budget import Budget, require_room

_HOLD, _TOGGLE = -1, -2  # Any other action on a register is the value to write.
_TASK = "building the cascade"


@dataclass(frozen=True, slots=True, eq=False)
class Latches:
    """The reachable configurations, with the start first.

    On each move, the letter and the old values of the earlier latches decide whether a latch is
    set, is reset or holds. If ``clocked``, latch 0 is instead the parity of the position.
    Latches that were asked for with ``toggles`` may also be flipped.

    Attributes:
        bits: The latches' values, (configurations, latches).
        delta: The next configuration, (configurations, letters).
        output: Each configuration's label.
    """

    bits: Bools
    delta: Ints
    output: Ints
    clocked: bool


def thermometer(table: Table) -> Latches | None:
    """Latches for a machine that never returns to a state that it has left, else None.

    Put the states in an order in which every move goes forward, and let latch i say that state i
    has been passed. It is set only from states up to i, which the earlier latches tell apart.
    """
    size, rows = len(table.delta), table.delta.tolist()
    if components(table.delta).max() < size - 1:
        return None
    require_room(limits.SEARCH_BYTES, size * table.delta.size, _TASK)
    waiting = np.bincount(table.delta[table.delta != np.arange(size)[:, None]], minlength=size)
    order, ready = [], [table.start]
    while ready:
        order.append(state := ready.pop())
        for target in rows[state]:
            waiting[target] -= 1
            if waiting[target] == 0:
                ready.append(target)
    delta = np.argsort(order)[table.delta[order]]
    return Latches(np.tri(size, size - 1, -1, dtype=bool), delta, table.output[order], False)


def holonomy(
    table: Table, budget: Budget, *, clocked: bool, most: int | None = None, toggles: bool = False
) -> Latches | None:
    """Latches for a minimal machine, or None if it has a cycle (if ``clocked``, an even one).

    This is the holonomy decomposition, on reachable configurations only. A configuration leaves
    a set of states possible. Each round adds a register that narrows the largest sets, and copies
    no other configuration, so the rounds end. They stop when every set has a single output.
    A caller that has other latches at hand can ask for None beyond ``most`` configurations.

    With ``toggles``, a round that meets a cycle adds a bit that halves the cycle's group. Then None
    means that some cycle's length is no power of 2.
    """
    columns, outputs = table.delta.T.tolist(), table.output.tolist()

    # Few enough sets that they and their images, at up to 128 bytes a state, fit the limit.
    @lru_cache(maxsize=limits.SEARCH_BYTES.value // (128 * (table.delta.size + len(outputs))) + 1)
    def images(states: frozenset[int]) -> list[frozenset[int]]:
        return [frozenset(column[state] for state in states) for column in columns]

    start = frozenset([table.start])
    bits = np.array([[False], [True]]) if clocked else np.zeros((1, 0), dtype=bool)
    delta: Ints = np.repeat(np.arange(len(bits))[::-1, None], len(columns), axis=1)
    writes, first = np.zeros_like(delta), 0
    with budget.search(_TASK, "configurations") as spend:
        while True:
            kept, delta, possible = _extend(delta, writes, first, start, images, spend)
            if most is not None and len(kept) > most:
                return None
            require_room(limits.CONFIGURATIONS, len(kept), _TASK)
            places = np.arange(int(kept[:, 1].max()).bit_length())
            bits = np.hstack([bits[kept[:, 0]], (kept[:, 1:] >> places) % 2 == 1])
            said = [{outputs[state] for state in states} for states in possible]
            if all(len(labels) == 1 for labels in said):
                return Latches(bits, delta, np.array([min(labels) for labels in said]), clocked)
            register = _register(delta, possible, images, columns, table.start, toggles)
            if register is None:
                return None
            writes, first = register


_Images = Callable[[frozenset[int]], list[frozenset[int]]]


def _extend(
    delta: Ints,
    writes: Ints,
    first: int,
    start: frozenset[int],
    images: _Images,
    spend: Callable[[int], None],
) -> tuple[Ints, Ints, list[frozenset[int]]]:
    """Add a register: the reachable (configuration, value) pairs, their moves and their states."""
    targets, written = delta.tolist(), writes.tolist()
    pairs, number, possible = [(0, first)], {(0, first): 0}, [start]
    moves = []
    for old, value in pairs:  # It grows as pairs are reached.
        row = []
        for target, write in zip(targets[old], written[old], strict=True):
            if write == _TOGGLE:
                write = 1 - value
            pair = target, value if write == _HOLD else write
            if pair not in number:
                number[pair] = len(pairs)
                pairs.append(pair)
                possible.append(frozenset())
            row.append(number[pair])
        moves.append(row)
    grown = {0: None}
    while grown:
        sources, grown = grown, {}
        for source in sources:
            for target, image in zip(moves[source], images(possible[source]), strict=True):
                if not image <= possible[target]:
                    possible[target] |= image
                    grown[target] = None
            spend(1)
    return np.array(pairs), np.array(moves, dtype=np.int64), possible


def _register(
    delta: Ints,
    possible: list[frozenset[int]],
    images: _Images,
    columns: list[list[int]],
    start: int,
    toggles: bool,
) -> tuple[Ints, int] | None:
    """What each move writes to the next register, and its first value.

    Along moves that keep the largest sets whole, each state can keep a name, unless a loop
    permutes the states. Any other move into such a component brings only some of the names. The
    register records which, and holds for as long as the run stays on whole moves inside.
    """
    most = max(map(len, possible))
    largest = [c for c, states in enumerate(possible) if len(states) == most]
    whole = np.zeros(delta.shape, dtype=bool)
    whole[largest] = [[len(image) == most for image in images(possible[c])] for c in largest]
    component = components(np.where(whole, delta, -1))
    inside = whole & (component[delta] == component[:, None])
    entered = set(component[delta[whole & ~inside]].tolist())
    names: dict[int, dict[int, int]] = {}
    for root in largest:
        if component[root] in entered or root in names:
            continue
        names[root], order = {state: state for state in possible[root]}, [root]
        for source in order:
            for letter in np.flatnonzero(inside[source]).tolist():
                target = int(delta[source, letter])
                carried = {columns[letter][state]: name for state, name in names[source].items()}
                if target not in names:
                    order.append(target)
                if names.setdefault(target, carried) != carried:
                    return _toggle(root, possible, delta, inside, columns) if toggles else None
    entries = np.argwhere(np.isin(delta, list(names)) & ~inside).tolist()
    arrivals = [(int(delta[c, a]), images(possible[c])[a]) for c, a in entries]
    if 0 in names:  # The start is one more way in.
        arrivals.append((0, frozenset([start])))
    brought = [(int(component[c]), frozenset(map(names[c].get, part))) for c, part in arrivals]
    values = list(_tiles(brought))
    writes = np.where(inside & np.isin(delta, list(names)), _HOLD, 0)
    for (source, letter), value in zip(entries, values, strict=False):
        writes[source, letter] = value
    return writes, values[-1] if 0 in names else 0


def _toggle(
    root: int, possible: list[frozenset[int]], delta: Ints, inside: Bools, columns: list[list[int]]
) -> tuple[Ints, int] | None:
    """A bit that halves the group of the component of ``root``. Any other move clears it."""
    flips = halving_moves(root, possible[root], np.where(inside, delta, -1), columns)
    if flips is None:
        return None
    writes = np.zeros_like(delta)
    for move, does_flip in flips.items():
        writes[move] = _TOGGLE if does_flip else _HOLD
    return writes, 0


def _tiles(brought: list[tuple[int, frozenset[int | None]]]) -> Iterator[int]:
    """For each subset of a component's names, the number of a maximal one that contains it."""
    tiles: dict[int, list[frozenset[int | None]]] = {}
    number = {}
    for component, subset in sorted(dict.fromkeys(brought), key=lambda item: -len(item[1])):
        known = tiles.setdefault(component, [])
        place = next((k for k, tile in enumerate(known) if subset <= tile), len(known))
        if place == len(known):
            known.append(subset)
        number[component, subset] = place
    return map(number.__getitem__, brought)
