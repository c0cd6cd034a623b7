"""Exact counts of a finite machine's words, and draws by a stochastic one's probabilities."""

from collections.abc import Sequence
from random import Random

import numpy as np

from hardwire.automata.finite import lower
from hardwire.automata.graphs import dead_states
from hardwire.automata.stochastic import StochasticDFA, distributions
from hardwire.automata.table import Table
from hardwire.data.sampling.pools import Letters
from hardwire.support import limits
from hardwire.support.arrays import Array, Bools, Floats
from hardwire.support.errors import HardwireError

_NEGLIGIBLE = 1e-15  # With no longest length, lengths whose chances total less are left out.
_PATIENCE = 100_000  # The length by which that must happen.


class CountedWords:
    """The words that lead to ``targets``. ``counts[n][q]`` is how many of length n do so from q."""

    def __init__(self, table: Table, targets: Bools, longest: int) -> None:
        self.table = table
        bits = longest * (len(table.alphabet) - 1).bit_length()
        self.counts: list[Array] = [targets.astype(np.int64).astype(object if bits > 62 else int)]
        for _ in range(longest):
            self.counts.append(self.counts[-1][table.delta].sum(axis=1))

    def size(self, length: int) -> int:
        return int(self.counts[length][self.table.start])

    def words(self, length: int, ranks: Sequence[int]) -> list[Letters]:
        left = np.array(ranks, dtype=self.counts[0].dtype)
        states, rows = np.full(len(left), self.table.start), np.arange(len(left))
        letters = np.empty((len(left), length), dtype=np.int32)
        for position in range(length):
            below = self.counts[length - position - 1][self.table.delta[states]]
            ends = below.cumsum(axis=1)
            letters[:, position] = chosen = (ends <= left[:, None]).sum(axis=1)
            left = left - (ends[rows, chosen] - below[rows, chosen])
            states = self.table.delta[states, chosen]
        return list(map(tuple, letters.tolist()))


def counted_pools(table: Table, classes: Sequence[Bools], longest: int) -> list[CountedWords]:
    """A pool for each set of states."""
    words_each = 1 + longest * (len(table.alphabet) - 1).bit_length() // 128
    cost = len(classes) * table.delta.size * (longest + 1) * words_each
    limits.COUNTING.check(cost, f"counting the words of up to {longest:,} symbols")
    return [CountedWords(table, targets, longest) for targets in classes]


def generate(
    machine: StochasticDFA, count: int, shortest: int, longest: int | None, random: Random
) -> list[Letters]:
    """Independent draws by the machine's probabilities, given that the length is in range."""
    table, chances = lower(machine), distributions(machine)
    chances = np.pad(chances, ((0, len(table.delta) - len(chances)), (0, 0)))  # The dead state.
    endings, weights = _endings(table, chances, shortest, longest)
    generator = np.random.default_rng(random.getrandbits(128))
    left = generator.choice(len(weights), size=count, p=weights / weights.sum())
    limits.SAMPLE.check(int(left.sum()) + count, "the sample")
    states = np.full(count, table.start)
    words: list[list[int]] = [[] for _ in range(count)]
    for remaining in range(int(left.max(initial=0)), 0, -1):
        rows = np.flatnonzero(left >= remaining)
        here = states[rows]
        ends = (chances[here, :-1] * endings[remaining - 1][table.delta[here]]).cumsum(axis=1)
        letters = (ends < (1 - generator.random((len(rows), 1))) * ends[:, -1:]).sum(axis=1)
        states[rows] = table.delta[here, letters]
        for row, letter in zip(rows.tolist(), letters.tolist(), strict=True):
            words[row].append(letter)
    return list(map(tuple, words))


def _endings(
    table: Table, chances: Floats, shortest: int, longest: int | None
) -> tuple[list[Floats], Floats]:
    """Each state's chance of ending after exactly n symbols, and the weight of each length.

    Each level is scaled to a largest entry of 1, or long words would underflow.
    """
    endings, logs, scale = [chances[:, -1]], [], 0.0
    unfinished = (~dead_states(table.delta, endings[0] > 0)).astype(float)
    found = 0.0
    for length in range(_PATIENCE if longest is None else longest + 1):
        limits.COUNTING.check(length * table.delta.size, f"drawing words of {length:,} symbols")
        chance = endings[-1][table.start] if length >= shortest else 0.0
        logs.append(np.log(chance) + scale if chance else -np.inf)
        found += np.exp(logs[-1])
        unfinished = (chances[:, :-1] * unfinished[table.delta]).sum(axis=1)
        settled = length >= shortest and unfinished[table.start] <= _NEGLIGIBLE * found
        level = (chances[:, :-1] * endings[-1][table.delta]).sum(axis=1)
        if (longest is None and settled) or not level.any():
            break
        endings.append(level / level.max())
        scale += np.log(level.max())
    else:
        if longest is None:
            raise HardwireError("the machine's words are very long. Give a longest length.")
    if max(logs) == -np.inf:
        raise HardwireError("the machine generates no word of such a length. Widen the lengths.")
    return endings, np.exp(np.array(logs) - max(logs))
