"""The question "do this many threshold units hold the machine?" as clauses.

There is a variable for each entry of each unit's truth table, for the label of each code, and for
the state that each code stands for. Several codes may stand for one state, so state splitting is
searched too. Of being a threshold function, the clauses say only what every one obeys: rows that
are on never add up to the same as rows that are off. So "unsatisfiable" is a true lower bound.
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
    (size, letters), codes = table.delta.shape, 1 << units
    partners = codes * (letters if kind in (FIRST_ORDER, CASCADE) else 1)
    return int(codes * (letters * (codes * (size + 1) + units * partners) + size**2))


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
        (size, letters), codes = table.delta.shape, 2**units
        self.bits = (np.arange(codes)[:, None] >> np.arange(units)) % 2
        self.rows: list[Ints] = []
        self.truth: list[Ints] = []
        for unit in range(units):
            seen = self.bits[: 2 << unit, : unit + 1] if kind == CASCADE else self.bits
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
        # Any unit can be complemented, so the start is 0, unless that would unshare a bias. Then
        # the units can still be put in order.
        tried = [2**k - 1 for k in range(units + 1)] if kind == SHARED_BIAS else [0]
        self.starts = {code: int(self.stands_for[code, table.start]) for code in tried}

    def _fresh(self, *shape: int) -> Ints:
        numbers = self._last + 1 + np.arange(np.prod(shape), dtype=np.int64).reshape(shape)
        self._last += numbers.size
        return numbers

    def row(self, unit: int, old: Ints, letter: Ints, new: Ints) -> Ints:
        """The row that ``unit`` sees on moves from the codes ``old`` to ``new``."""
        if self.kind == CASCADE:
            old = new % (1 << unit) + (old & (1 << unit))
        return old * len(self.table.alphabet) + letter

    def clauses(self) -> Iterator[list[list[int]]]:
        """All the clauses, in batches."""
        yield [list(self.starts.values())]
        yield from self._follow()
        yield from self._thresholds()
        yield from self._readout()
        if self.kind == CASCADE:
            yield from self._cascade()
        elif self.kind != SHARED_BIAS:  # Order the units by the first move that leaves the start.
            start = self.table.start
            for letter in np.flatnonzero(self.table.delta[start] != start)[:1]:
                on = self.after[0, letter].tolist()
                yield [[on[unit], -on[unit + 1]] for unit in range(self.units - 1)]

    def _follow(self) -> Iterator[list[list[int]]]:
        """A code stands for one state at most, and its successor for that state's."""
        signs, codes = 1 - 2 * self.bits, len(self.bits)
        for code, states in enumerate(self.stands_for):
            yield _at_most_one(states.tolist())
            yield _stack(-states, self.says[code, self.table.output])
            for after, targets in zip(self.after[code], self.table.delta.T, strict=True):
                leads = self._fresh(codes)
                yield np.column_stack([signs * after, leads]).tolist()
                yield _stack(-leads[:, None], -states, self.stands_for[:, targets])

    def _thresholds(self) -> Iterator[list[list[int]]]:
        """Among pairs of rows with one sum, not both a pair that is on and a pair that is off."""
        letters = len(self.table.alphabet)
        for rows, truth in zip(self.rows, self.truth, strict=True):
            parts = [np.arange(len(rows))]
            if self.kind not in (FIRST_ORDER, CASCADE):  # Each letter has weights of its own.
                parts = [parts[0][letter::letters] for letter in range(letters)]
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
    columns = np.stack(np.broadcast_arrays(*literals), axis=-1)
    return list(columns.reshape(-1, len(literals)).tolist())


def _at_most_one(variables: list[int]) -> list[list[int]]:
    return [[-one, -two] for one, two in combinations(variables, 2)]
