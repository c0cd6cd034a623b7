"""Finding the automaton of patterns that a network seems to follow. The checker confirms it.

A pattern's successor is the set of units whose sum is positive when every unit is at its ideal
value. Patterns are told apart by a hash: a collision can only make the check fail.
"""

import numpy as np

from hardwire.automata.graphs import reachable
from hardwire.networks.activations import off_value
from hardwire.networks.base import FiniteNet, Layer
from hardwire.networks.matrix import Matrix
from hardwire.proofs.checker.arithmetic import Format, Rejected
from hardwire.proofs.checker.cases import Rows
from hardwire.proofs.checker.patterns import Certificate, recurrent_rows
from hardwire.proofs.checker.proof import Automaton
from hardwire.proofs.search import Proposals
from hardwire.proofs.search.switches import require_plain_units
from hardwire.support.arrays import Bools, Floats, Ints, batches, boundaries, hashes, spans
from hardwire.support.budget import Budget

_CHUNK = 1 << 16
_DEEP = 48  # Levels after which the machine is taken for a chain. Random ones need about 30.
_SPARE_PATTERNS = 20_000  # Allowed besides four for each unit.
_SPARE_WORK = 20_000_000  # Allowed besides sixteen for each weight: about two seconds.


def propose(net: FiniteNet, machine: object, fmt: Format, budget: Budget) -> Proposals:
    require_plain_units(net, _threshold(net))
    yield find(net)


def guess(net: FiniteNet, budget: Budget) -> Automaton:
    """The automaton alone, for a caller that has no machine yet."""
    require_plain_units(net, _threshold(net))
    return find(net).automaton


def _threshold(net: FiniteNet) -> float:
    """The value of a unit whose sum is 0."""
    return 0.5 if net.activation == "sigmoid" else 0.0


def find(net: FiniteNet) -> Certificate:
    """The patterns that some word reaches, with their successors and labels."""
    rows, letters = recurrent_rows(net), len(net.alphabet)
    constant = _always_on(rows, net.units)
    memory = _Ideal(rows, net.h0.astype(np.float64), off_value(net.activation), constant)
    found = _Found(net.units)
    start = found.add(*memory.firing(*memory.at_start(), net.units), letters)
    moves, frontier = [], found.take()
    for depth in range(found.most):
        if not frontier.shape[0]:
            break
        for chunk in memory.chunks(frontier):
            move, unit = memory.firing(*memory.sums(frontier, chunk), net.units)
            moves.append(found.add(move, unit, len(chunk) * letters))
        if depth == _DEEP:
            found.add(*_single_units(constant), net.units)
        frontier = found.take()
    successor = np.concatenate([*moves, start]).reshape(found.count + 1, letters)
    patterns = found.all()
    if depth > _DEEP:
        live = reachable(successor, found.count)
        successor = (np.cumsum(live) - 1)[successor[live]]
        owner, place = spans(patterns.first, np.flatnonzero(live[:-1]))
        patterns = _sets(len(successor) - 1, net.units, owner, patterns.columns[place])
    hidden, label = _outputs(net, patterns, constant)
    return Certificate(patterns=patterns, successor=successor, label=label, hidden=hidden)


def _sets(count: int, width: int, owner: Ints, unit: Ints) -> Matrix:
    return Matrix.from_entries((count, width), owner, unit, 1, "float32")


def _always_on(rows: Rows, units: int) -> Bools:
    """Units that nothing feeds and every letter turns on. They may feed every other unit."""
    unfed = (np.diff(rows.matrix.first) == 0) & (rows.matrix.fill == 0)
    on = rows.bias.astype(np.float64) + rows.ranked[:, max(rows.letters.shape[1] - 1, 0)] > 0
    return np.asarray((unfed & on).reshape(-1, max(units, 1)).all(axis=0))[:units]


def _single_units(constant: Bools) -> tuple[Ints, Ints]:
    """A guess at all the patterns of a one-hot code, so that a chain is not walked step by step."""
    others, shared = np.flatnonzero(~constant), np.flatnonzero(constant)[:8]
    owner = np.concatenate([others, np.repeat(np.arange(len(constant)), len(shared))])
    return owner, np.concatenate([others, np.tile(shared, len(constant))])


def _outputs(net: FiniteNet, patterns: Matrix, constant: Bools) -> tuple[Matrix | None, Ints]:
    """The hidden pattern and the label of each pattern, and then of the start."""
    off, start, count = off_value(net.activation), net.h0.astype(np.float64), patterns.shape[0]

    def ideal(layer: Layer, point: Floats, always: Bools) -> _Ideal:
        return _Ideal(Rows.without_letters(layer.weights, layer.bias), point, off, always)

    hidden = None
    if net.hidden is not None:
        layer, width = ideal(net.hidden, start, constant), len(net.hidden.bias)
        parts = [layer.sums(patterns, chunk, chunk[0]) for chunk in layer.chunks(patterns)]
        pattern, row, total = layer.at_start()
        parts.append((pattern + count, row, total))
        owner, unit = np.hstack([np.array(layer.firing(*part, width)) for part in parts])
        hidden = patterns = _sets(count + 1, width, owner, unit)
        constant = np.bincount(unit, minlength=width) == count + 1
        start = np.full(width, off)
    scores, label = ideal(net.out, start, constant), np.zeros(count + 1, dtype=np.int64)
    label[count] = scores.at_start()[2].argmax()
    # Of the labels that a pattern does not feed, only those with the highest bias can win.
    scores.restless = np.argsort(-scores.base)[: max(_CHUNK // (count + 1), 2)]
    for chunk in scores.chunks(patterns):
        pattern, row, total = scores.sums(patterns, chunk)
        best = np.maximum.reduceat(total, np.searchsorted(pattern, np.arange(len(chunk))))
        wins = total == best[pattern]
        label[chunk[pattern[wins]]] = row[wins]
    return hidden, label


class _Ideal:
    """A layer's sums when every unit is exactly on or off."""

    def __init__(self, layer: Rows, start: Floats, off: float, constant: Bools) -> None:
        self.layer, self.start, matrix = layer, start, layer.matrix
        self.rows, self.height = matrix.rows, matrix.shape[0]
        self.values, self.swing = matrix.values.astype(np.float64), 1 - off
        self.base = self._at(np.where(constant, 1.0, off))
        self.restless = np.flatnonzero(self.base + layer.ranked[:, 0] > 0)
        entries = np.flatnonzero(~constant[matrix.columns])
        self.outgoing = entries[np.argsort(matrix.columns[entries])]
        self.first = boundaries(np.bincount(matrix.columns[entries], minlength=matrix.width))
        self.allowance = _SPARE_WORK + 16 * (len(self.values) + layer.letters.size)
        self.order = np.argsort(-layer.letters.astype(np.float64), axis=1)

    def _at(self, point: Floats) -> Floats:
        """The fill sees the same total in every pattern as at the start, or the check fails."""
        matrix = self.layer.matrix
        stored = np.bincount(self.rows, self.values * point[matrix.columns], self.height)
        filled = matrix.fill * self.start[: matrix.filled].sum()
        return np.asarray(stored + filled + self.layer.bias.astype(np.float64))

    def at_start(self) -> tuple[Ints, Ints, Floats]:
        return np.zeros(self.height, dtype=np.int64), np.arange(self.height), self._at(self.start)

    def chunks(self, patterns: Matrix) -> list[Ints]:
        fed = np.bincount(patterns.rows, np.diff(self.first)[patterns.columns], patterns.shape[0])
        costs = fed.astype(np.int64) + len(self.restless) + self.layer.letters.shape[1]
        self._spend(int(costs.sum()))
        return list(batches(costs, _CHUNK))

    def _spend(self, work: int) -> None:
        self.allowance -= work
        if self.allowance < 0:
            raise Rejected("the units do not settle into a small set of on and off patterns")

    def sums(self, patterns: Matrix, chunk: Ints, offset: int = 0) -> tuple[Ints, Ints, Floats]:
        """Place in ``chunk``, row and sum, wherever the row is fed or can be on without that."""
        owner, place = spans(patterns.first, chunk)
        unit, entry = spans(self.first, patterns.columns[place])
        entry = self.outgoing[entry]
        unfed = np.arange(len(chunk))[:, None] * self.height + self.restless
        keys = np.append(owner[unit] * self.height + self.rows[entry], unfed)
        unique, number = np.unique(keys, return_inverse=True)
        pattern, row = np.divmod(unique, self.height)
        added = np.bincount(number[: len(entry)], self.values[entry], len(row))
        return pattern + offset, row, self.base[row] + self.swing * added

    def firing(self, pattern: Ints, row: Ints, total: Floats, units: int) -> tuple[Ints, Ints]:
        """Each move, numbered ``pattern * letters + letter``, with each unit that it turns on."""
        choices = self.layer.letters.shape[1]
        count = np.zeros(len(row), dtype=np.int64)
        for bit in reversed(range(choices.bit_length())):  # Bisect each row's ranked letters.
            last = np.minimum(count + (1 << bit) - 1, choices)
            count += (total + self.layer.ranked[row, last] > 0) << bit
        self._spend(int(count.sum()))
        which = np.repeat(np.arange(len(row)), count)
        letter = self.order[row[which], np.arange(len(which)) - boundaries(count)[which]]
        flat = (pattern[which] * choices + letter) * self.height + row[which]
        return np.divmod(flat, max(units, 1))


class _Found:
    """The patterns met so far, numbered in the order of meeting."""

    def __init__(self, units: int) -> None:
        self.units, self.most = units, _SPARE_PATTERNS + 4 * units
        self.salt = hashes(np.arange(units, dtype=np.int64))
        self.count = self.taken = 0
        # A pattern's key and number, in sorted runs that are merged as they grow.
        self.runs: list[tuple[Ints, Ints]] = []
        self.members: list[Ints] = [np.zeros((2, 0), dtype=np.int64)]
        self.finished: list[Ints] = []

    def add(self, move: Ints, unit: Ints, moves: int) -> Ints:
        """Number the pattern that each of ``moves`` moves turns on."""
        digest = np.zeros(moves, dtype=np.uint64)
        np.add.at(digest, move, self.salt[unit])
        keys, which = np.unique(digest, return_inverse=True)
        number = np.full(len(keys), -1)
        for known, numbers in self.runs:
            place = np.minimum(np.searchsorted(known, keys), len(known) - 1)
            hit = known[place] == keys
            number[hit] = numbers[place[hit]]
        fresh = number < 0
        if fresh.any():
            number[fresh] = self.count + np.arange(fresh.sum())
            self.count += int(fresh.sum())
            if self.count > self.most:
                raise Rejected(f"the units form over {self.most:,} on and off patterns")
            example = np.zeros(len(keys), dtype=np.int64)
            example[which] = np.arange(moves)
            kept = fresh[which[move]] & (example[which[move]] == move)
            self.members.append(np.array([number[which[move[kept]]], unit[kept]]))
            self._remember(keys[fresh], number[fresh])
        return number[which]

    def _remember(self, keys: Ints, numbers: Ints) -> None:
        while self.runs and len(self.runs[-1][0]) <= 4 * len(keys):
            older, theirs = self.runs.pop()
            place = np.searchsorted(older, keys)
            keys, numbers = np.insert(older, place, keys), np.insert(theirs, place, numbers)
        self.runs.append((keys, numbers))

    def take(self) -> Matrix:
        """The patterns met since the last call."""
        members, self.members = np.hstack(self.members), self.members[:1]
        self.finished.append(members)
        first, self.taken = self.taken, self.count
        return _sets(self.count - first, self.units, members[0] - first, members[1])

    def all(self) -> Matrix:
        owner, unit = np.hstack(self.finished)
        return _sets(self.count, self.units, owner, unit)
