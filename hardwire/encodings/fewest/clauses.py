"""The question "do this many threshold units hold the machine?" as clauses.

There is a variable for each entry of each unit's truth table, for the label of each code, and for
the state that each code stands for. Several codes may stand for one state, so state splitting is
searched too. Of being a threshold function, the clauses say only what every one obeys: rows that
are on never add up to the same as rows that are off. So "unsatisfiable" is a true lower bound.

A run ends where a transducer gets stuck, so nothing is asked of the moves from a stuck state.
"""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from hardwire.automata.table import Table
from hardwire.networks.threshold import FIRST_ORDER, SHARED_BIAS, features
from hardwire.support.arrays import Ints, row_classes

CASCADE = "cascade"


def estimate(table: Table, kind: str, units: int) -> int:
    """About how many clauses :class:`Formula` has."""
    size, letters = table.delta.shape
    codes = 2**units
    partners = codes * (letters if kind in (FIRST_ORDER, CASCADE) else 1)
    return int(codes * (letters * (codes * (size + 1) + units * partners) + size**2))


def estimate_bytes(table: Table, kind: str, units: int) -> int:
    """About the most memory that :class:`Formula`'s arrays take. They are dense."""
    letters = len(table.alphabet)
    rows: int = 2**units * letters
    if kind in (FIRST_ORDER, CASCADE):
        width = units + letters
        return 8 * rows * width * (units + 4) + 2 * rows**2 * (width + 16)
    return 8 * rows * letters * (units + 1) * (units + 4)


def states_with_own_codes(table: Table) -> Ints:
    """States of a minimal machine no two of which can share a code.

    That is all of them, with one exception. A Mealy machine has no output at the start, and none
    when it is stuck. No run tells those two states apart, so the stuck one is left out.
    """
    if table.label(table.start) is None:
        return np.flatnonzero(~table.stuck())
    return np.arange(len(table.delta))


class Formula:
    """The variables, as arrays of their numbers. Bit i of a code is unit i.

    Attributes:
        bits: Each code's bits, (codes, units).
        rows: For each unit, what it can see, (rows, features).
        truth: For each unit, the variable of each row.
        after: Whether a unit is on after a move, (codes, letters, units).
        stands_for: Whether a code stands for a state, (codes, states).
        says: Whether a code has a label, (codes, labels).
        starts: Whether a code is the start, for the codes that need be tried.
    """

    def __init__(self, table: Table, kind: str, units: int) -> None:
        self.table, self.kind, self.units, self._last = table, kind, units, 0
        size, letters = table.delta.shape
        codes = 2**units
        self.bits = (np.arange(codes)[:, None] >> np.arange(units)) % 2
        self.rows: list[Ints] = []
        self.truth: list[Ints] = []
        for unit in range(units):
            # A unit of a cascade sees itself and the units below it.
            seen = self.bits[: 2 ** (unit + 1), : unit + 1] if kind == CASCADE else self.bits
            code, letter = (index.ravel() for index in np.indices((len(seen), letters)))
            rows = features(FIRST_ORDER if kind == CASCADE else kind, seen[code], letter, letters)
            first, classes = row_classes(rows)
            self.rows.append(rows)
            self.truth.append(self._fresh(len(first))[classes])
        if kind == CASCADE:
            self.after = self._fresh(codes, letters, units)
        else:
            self.after = np.stack(self.truth, axis=1).reshape(codes, letters, units)
        self.stands_for = self._fresh(codes, size)
        self.says = self._fresh(codes, len(table.labels))
        # Any unit can be replaced by its complement, so the start code may be taken to be 0. But a
        # complement gives each letter another bias. So with a shared bias the units are only put
        # in order, with those that start on first.
        tried = [2**k - 1 for k in range(units + 1)] if kind == SHARED_BIAS else [0]
        self.starts = {code: int(self.stands_for[code, table.start]) for code in tried}

    def _fresh(self, *shape: int) -> Ints:
        numbers = self._last + 1 + np.arange(np.prod(shape), dtype=np.int64).reshape(shape)
        self._last += numbers.size
        return numbers

    def row(self, unit: int, old: Ints, letter: Ints, new: Ints) -> Ints:
        """The row that ``unit`` sees on moves from the codes ``old`` to ``new``."""
        seen = old
        if self.kind == CASCADE:  # The new bits of the units below it, and its own old bit.
            own_bit = 1 << unit
            seen = new % own_bit + (old & own_bit)
        return seen * len(self.table.alphabet) + letter

    def clauses(self) -> Iterator[list[list[int]]]:
        """All the clauses, in batches."""
        yield [list(self.starts.values())]
        yield from self._follow()
        yield from self._thresholds()
        yield from self._readout()
        if self.kind == CASCADE:
            yield from self._cascade()
        elif self.kind != SHARED_BIAS:
            yield self._units_in_order()

    def _units_in_order(self) -> list[list[int]]:
        """Of the units' many orders, only those in which one move turns on the lowest units."""
        start = self.table.start
        leaving = np.flatnonzero(self.table.delta[start] != start)
        if not len(leaving):
            return []
        on = self.after[0, leaving[0]].tolist()
        return [[on[unit], -on[unit + 1]] for unit in range(self.units - 1)]

    def _follow(self) -> Iterator[list[list[int]]]:
        """A code has the label of its state, and its successor stands for that state's."""
        signs, codes = 1 - 2 * self.bits, len(self.bits)
        apart, goes_on = states_with_own_codes(self.table), ~self.table.stuck()
        for code, states in enumerate(self.stands_for):
            yield _at_most_one(states[apart].tolist())
            yield _stack(-states, self.says[code, self.table.output])
            for after, targets in zip(self.after[code], self.table.delta[goes_on].T, strict=True):
                leads_to = self._fresh(codes)  # Whether this letter leads from code to each code.
                yield np.column_stack([signs * after, leads_to]).tolist()
                yield _stack(-leads_to[:, None], -states[goes_on], self.stands_for[:, targets])

    def _thresholds(self) -> Iterator[list[list[int]]]:
        """If two pairs of rows have the same sum, a unit is not on for one and off for the other.

        Each sum has a variable, its side. A pair that is on sets it, and one that is off clears it.
        """
        letters = len(self.table.alphabet)
        for rows, truth in zip(self.rows, self.truth, strict=True):
            if self.kind in (FIRST_ORDER, CASCADE):
                parts = [np.arange(len(rows))]
            else:  # Each letter has weights of its own.
                parts = [np.arange(letter, len(rows), letters) for letter in range(letters)]
            for part in parts:
                ones, twos, group = _equal_sums(rows[part])
                one, two = truth[part[ones]], truth[part[twos]]
                side = self._fresh(int(group.max(initial=0)) + 1)[group]
                yield _stack(-one, -two, side) + _stack(one, two, -side)

    def _readout(self) -> Iterator[list[list[int]]]:
        """Likewise for the labels: the region in which one has the highest score is convex."""
        ones, twos, group = _equal_sums(self.bits)
        sides = self._fresh(int(group.max(initial=0)) + 1, len(self.table.labels))
        yield _stack(-self.says[ones], -self.says[twos], sides[group])
        yield self.says.tolist()
        for labels in np.vstack([self.says, sides]).tolist():
            yield _at_most_one(labels)

    def _cascade(self) -> Iterator[list[list[int]]]:
        """A unit's new value is its table's entry for the lower units' new values."""
        old, letter = (index.ravel() for index in np.indices(self.after.shape[:2]))
        for unit, sign in product(range(self.units), (1, -1)):
            for lower in range(1 << unit):
                unless = (1 - 2 * self.bits[lower, :unit]) * self.after[old, letter, :unit]
                entry = self.truth[unit][self.row(unit, old, letter, np.array(lower))]
                own = self.after[old, letter, unit]
                yield np.column_stack([unless, sign * entry, -sign * own]).tolist()


def _equal_sums(rows: Ints) -> tuple[Ints, Ints, Ints]:
    """The pairs of rows whose sum another pair shares, and a number for each sum."""
    ones, twos = np.triu_indices(len(rows), 1)
    small = rows[:, rows.any(axis=0)].astype(np.int8)
    group = row_classes(small[ones] + small[twos])[1]
    shared = np.bincount(group)[group] > 1
    return ones[shared], twos[shared], np.unique(group[shared], return_inverse=True)[1]


def _stack(*literals: Ints) -> list[list[int]]:
    """A clause for each entry of the arrays, broadcast together, with one literal from each."""
    columns = np.stack(np.broadcast_arrays(*literals), axis=-1)
    return list(columns.reshape(-1, len(literals)).tolist())


def _at_most_one(variables: list[int]) -> list[list[int]]:
    return [[-one, -two] for one, two in combinations(variables, 2)]
