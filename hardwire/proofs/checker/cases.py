"""One layer's sums on every pattern and letter, boiled down to a few distinct inequalities.

A *pattern* is a set of units that are on, held as a row of a 0/1 matrix. When each on-unit lies
in one interval and each off-unit in another, a row's sum depends only on the traits of its
weights from on-units, the traits of all its weights, its bias and the letter's weight. Those
numbers are a *case*. A row gets cases of its own only for the patterns that feed it or claim it,
and one more for all the others, so the work is linear in the stored weights.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hardwire.networks.matrix import Matrix
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected, computed, grain, own_error
from hardwire.proofs.checker.boxes import COUNT, NEGATIVE, POSITIVE, SIZE, magnifier, matrix_traits
from hardwire.support.arrays import Array, Floats, Ints, batches, boundaries, spans

# A table has a column for each case, and these rows.
_LIT, _ALL = slice(0, 4), slice(4, 8)  # The traits of the weights from on-units, and from all.
_BIAS, _LETTER_LOW, _LETTER_HIGH, DUE_ON = range(8, 12)
HEIGHT = 12
_CHUNK = 1 << 15  # Cases at a time: their table stays in the cache.


class Levels(NamedTuple):
    """The interval that holds every unit that is on, and the one for those that are off."""

    on: tuple[float, float]
    off: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Rows:
    """Row i sums ``matrix[i] @ h``, ``bias[i]`` and one of the weights ``letters[i]``."""

    matrix: Matrix
    bias: Array
    letters: Array

    @classmethod
    def without_letters(cls, matrix: Matrix, bias: Array) -> "Rows":
        return cls(matrix, bias, np.zeros((len(bias), 1), dtype=np.float32))

    @cached_property
    def ranked(self) -> Floats:
        """Each row's letter weights from the largest down, and then minus infinity."""
        falling = np.sort(self.letters.astype(np.float64), axis=1)[:, ::-1]
        return np.hstack([falling, np.full((len(falling), 1), -np.inf)])

    @cached_property
    def step(self) -> float:
        """What every weight is a multiple of. The rule for exact sums leaves a fill out."""
        return 0.0 if self.matrix.fill else grain(self.matrix.values, self.bias, self.letters)


class Feed:
    """A layer with what feeds it: some patterns, or one exact point."""

    def __init__(self, layer: Rows, source: Matrix | Array) -> None:
        self.layer, matrix = layer, layer.matrix
        self.rows, height = matrix.rows, matrix.shape[0]
        fill, self.stored = matrix_traits(matrix)
        self.heaviest = float(fill[SIZE]), float(self.stored[SIZE].max(initial=0))
        self.is_point, self.reach, self.whole = not isinstance(source, Matrix), 1.0, True

        def by_row(values: Iterable[Floats]) -> Floats:
            return np.array([np.bincount(self.rows, part, height) for part in values], dtype=float)

        if isinstance(source, Matrix):
            self.patterns, count = source, source.shape[0]
            # Units that are on in every pattern are summed once, into each row's baseline.
            common = (np.bincount(source.columns, minlength=source.width) == count)[matrix.columns]
            lit = np.bincount(source.rows[source.columns < matrix.filled], minlength=count)
            if matrix.fill and (lit != lit[:1]).any():
                raise Rejected("the patterns differ in how many units feed the fill")
            self.all = by_row(self.stored) + fill[:, None] * matrix.filled
            self.baseline = (
                by_row(part * common for part in self.stored) + fill[:, None] * lit[:1].sum()
            )
            self.most_on = float(np.diff(source.first).max(initial=0))
        else:
            # The point's terms are taken as weights from a unit that is exactly 1.
            h = source.astype(np.float64)
            self.patterns = Matrix.from_entries((1, len(h)), [], [], [], "float32")
            common = np.ones(len(matrix.columns), dtype=bool)
            factors = np.array([h, h, abs(h), h != 0])
            self.all = self.baseline = (
                by_row(
                    part * factor[matrix.columns]
                    for part, factor in zip(self.stored, factors, strict=True)
                )
                + (fill * factors[:, : matrix.filled].sum(axis=1))[:, None]
            )
            self.most_on = float(np.maximum(abs(h), h != 0).sum())
            self.reach, self.whole = abs(h).max(initial=1), bool(np.isin(h, (-1, 0, 1)).all())
        if self.patterns.width != matrix.width:
            raise Rejected("the patterns do not fit the layer")
        entries = np.flatnonzero(~common)
        self.outgoing = entries[np.argsort(matrix.columns[entries])]
        self.first = boundaries(np.bincount(matrix.columns[entries], minlength=matrix.width))

    def cases(self, targets: Matrix, successor: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        """The cases of the claim that letter a turns pattern j into ``targets[successor[j, a]]``.

        Yields the pattern and the row of each case, and their table. The last batch is for the
        rows that some pattern neither feeds nor claims, and has -1 for the pattern.
        """
        patterns, (height, choices) = self.patterns, self.layer.letters.shape
        count, letters = successor.shape
        in_range = ((successor >= 0) & (successor < targets.shape[0])).all()
        if (
            not in_range
            or count != patterns.shape[0]
            or letters * targets.width != height * choices
        ):
            raise Rejected("the successors do not fit the layer")
        seen = np.zeros(height, dtype=np.int64)
        costs = np.bincount(patterns.rows, np.diff(self.first)[patterns.columns], count).astype(int)
        for chunk in batches(costs + np.diff(targets.first)[successor].sum(axis=1) + 1, _CHUNK):
            owner, place = spans(patterns.first, chunk)
            unit, entry = spans(self.first, patterns.columns[place])
            entry = self.outgoing[entry]
            move, place = spans(targets.first, successor[chunk].ravel())
            letter, due = np.divmod(move % letters * targets.width + targets.columns[place], height)
            keys = [owner[unit] * height + self.rows[entry], move // letters * height + due]
            if count * height <= _CHUNK:  # So few that every case is listed, which is tighter.
                keys.append(np.arange(len(chunk) * height))
            unique, number = np.unique(np.concatenate(keys), return_inverse=True)
            fed, claimed, _ = np.split(number, [len(entry), len(entry) + len(due)])
            pattern, row = np.divmod(unique, height)
            np.add.at(seen, row, 1)
            # If m letters are claimed, and each outweighs the (m+1)-th heaviest, they are the m
            # heaviest. So two cases cover all letters: those m, and the rest.
            firing = np.bincount(claimed, minlength=len(row))
            weight = self.layer.letters[due, letter].astype(np.float64)
            if (weight <= self.layer.ranked[due, firing[claimed]]).any():
                raise Rejected("a unit is claimed on for a letter, but off for one no weaker")
            lit = [np.bincount(fed, part[entry], len(row)) for part in self.stored]
            yield self._table(chunk[pattern], row, self.baseline[:, row] + lit, firing)
        for row in np.array_split(np.flatnonzero(seen < count), height // _CHUNK + 1):
            yield self._table(np.full(len(row), -1), row, self.baseline[:, row], 0 * row)

    def _table(
        self, pattern: Ints, row: Ints, lit: Floats, firing: Ints
    ) -> tuple[Ints, Ints, Floats]:
        ranked, choices = self.layer.ranked, self.layer.letters.shape[1]
        on, off = np.flatnonzero(firing > 0), np.flatnonzero(firing < choices)
        chosen = np.concatenate([on, off])
        row, due_on = row[chosen], np.arange(len(chosen)) < len(on)
        table = np.empty((HEIGHT, len(chosen)))
        table[_LIT], table[_ALL] = lit[:, chosen], self.all[:, row]
        table[_BIAS], table[DUE_ON] = self.layer.bias[row], due_on
        table[_LETTER_LOW] = ranked[row, np.where(due_on, firing[chosen], choices) - 1]
        table[_LETTER_HIGH] = ranked[row, np.where(due_on, 0, firing[chosen])]
        return pattern[chosen], row, table

    def sums(self, table: Floats, levels: Levels, noise: float, fmt: Format) -> Box:
        """Enclose each case's computed sum, even if every weight moves by up to ``noise``."""
        on, off = Levels((1, 1), (0, 0)) if self.is_point else levels
        on_size, off_size = max(-on[0], on[1]), max(-off[0], off[1])
        lit, dark, bias = table[_LIT], table[_ALL] - table[_LIT], table[_BIAS]
        low = bias + table[_LETTER_LOW] + _least(lit, on) + _least(dark, off)
        high = bias + table[_LETTER_HIGH] + _most(lit, on) + _most(dark, off)
        letter_size = np.maximum(-table[_LETTER_LOW], table[_LETTER_HIGH])
        width = self.patterns.width
        total = self.most_on * on_size + width * off_size
        drift = noise * (2 + total)
        constant = abs(bias) + letter_size + drift
        count = lit[COUNT] + (bias != 0) + (letter_size != 0)
        if off_size:
            count = count + dark[COUNT]
        if noise:
            count = np.maximum(count, 2 + (width if off_size else self.most_on))
        whole = self.whole and not noise and on == (1, 1) and off in ((0, 0), (-1, -1))
        return computed(
            Box(low - drift, high + drift),
            constant + lit[SIZE] * on_size + dark[SIZE] * off_size,
            count,
            slack=own_error(
                table[_ALL][COUNT], constant + table[_ALL][SIZE] * max(on_size, off_size)
            ),
            step=self.layer.step if whole else 0.0,
            reach=magnifier(max(on_size, off_size, self.reach), total, *self.heaviest, fmt),
            fmt=fmt,
        )


def _least(traits: Floats, level: tuple[float, float]) -> Floats:
    """The least total of weights with these traits, on units anywhere in ``level``."""
    return np.asarray(traits[POSITIVE] * level[0] + traits[NEGATIVE] * level[1])


def _most(traits: Floats, level: tuple[float, float]) -> Floats:
    return np.asarray(traits[POSITIVE] * level[1] + traits[NEGATIVE] * level[0])


def distinct(tables: Iterable[Floats]) -> Floats:
    """The tables side by side, with fewer repeats. A column goes only if an equal one stays."""

    def thinned(table: Floats) -> Floats:
        digest = np.sqrt(np.arange(2.5, len(table) + 2)) @ table
        digests, number = np.unique(digest, return_inverse=True)
        kept = np.zeros(len(digests), dtype=np.int64)
        kept[number] = np.arange(len(number))
        keep = (table != table[:, kept[number]]).any(axis=0)
        keep[kept] = True
        return table[:, keep]

    return thinned(np.hstack([thinned(table) for table in tables]))
