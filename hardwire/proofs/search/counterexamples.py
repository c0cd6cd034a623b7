"""Looking for a word on which a finite-state network really fails, by running it."""

import time
from itertools import product

import numpy as np

from hardwire.arrays import Array, Ints, row_classes
from hardwire.automata.table import Table
from hardwire.networks.base import FiniteNet
from hardwire.simulation.finite import prefix_labels

_HELD = 1 << 22  # Activations in one step of the search.
_GRID = 64  # Cells for each unit of activation, once exact states are too many.
_EXACT_STATES = 50_000


def shortest(net: FiniteNet, table: Table, deadline: float) -> tuple[Ints | None, bool]:
    """Run every word, shortest first, until one fails. Also say whether none shorter can.

    Words that lead to the same activations and the same state are followed once. When those are
    too many, activations that are close count as the same, and a shorter failure may be missed.
    """
    wanted, letters = table.output_among(net.output_labels), len(net.alphabet)
    values, states = net.h0[None], np.array([table.start])
    trail: list[Ints] = []  # For each level, each survivor's parent * letters + letter.
    seen: set[bytes] = set()
    exhaustive, most = True, max(_HELD // max(net.units * letters, 1), 1)
    with np.errstate(over="ignore", invalid="ignore"):
        while len(states) and time.monotonic() < deadline:
            wrong = np.flatnonzero(net.scores(values).argmax(axis=1) != wanted[states])
            if len(wrong):
                return _spelled(trail, int(wrong[0]), letters), exhaustive
            exhaustive = exhaustive and len(seen) < _EXACT_STATES
            fresh = _unseen(values if exhaustive else np.rint(values * _GRID), states, seen)
            exhaustive = exhaustive and len(fresh) <= most
            trail.append((fresh[:most, None] * letters + np.arange(letters)).ravel())
            parent, letter = np.divmod(trail[-1], max(letters, 1))
            values, states = net.step(values[parent], letter), table.delta[states[parent], letter]
    return None, False


def _unseen(values: Array, states: Ints, seen: set[bytes]) -> Ints:
    from hashlib import blake2b

    keys = np.column_stack([values.astype(np.float64) + 0.0, states])
    first = np.sort(row_classes(keys)[0]).tolist()
    digests = {row: blake2b(keys[row], digest_size=12).digest() for row in first}
    fresh = [row for row, digest in digests.items() if digest not in seen]
    seen.update(digests.values())
    return np.array(fresh, dtype=np.int64)


def _spelled(trail: list[Ints], place: int, letters: int) -> Ints:
    word = []
    for level in reversed(trail):
        place, letter = divmod(int(level[place]), letters)
        word.append(letter)
    return np.array(word[::-1], dtype=np.int32)


def pumped(net: FiniteNet, table: Table, deadline: float) -> Ints | None:
    """Try random words and short loops repeated, ever longer: slow drift shows only there."""
    random, letters, length = np.random.default_rng(0), len(net.alphabet), 64
    while letters and time.monotonic() < deadline:
        count = int(np.clip(_HELD * 4 // (length * max(net.units, 1)), 2, 256))
        words = random.integers(letters, size=(count, length), dtype=np.int32)
        for word, (prefix, loop) in zip(words[1::2], product(range(16), range(1, 9)), strict=False):
            word[prefix:-4] = np.resize(word[prefix : prefix + loop], length - prefix - 4)
        if (failing := first_failure(net, table, words)) is not None:
            return failing
        length = min(2 * length, 4096)
    return None


def first_failure(net: FiniteNet, table: Table, words: Ints) -> Ints | None:
    """The shortest non-empty prefix of ``words``, (batch, length), that the network gets wrong."""
    first = np.arange(len(words) + 1) * words.shape[1]
    said = prefix_labels(net, words.ravel(), first).reshape(words.shape)
    wanted, states = table.output_among(net.output_labels), np.full(len(words), table.start)
    for position in range(words.shape[1]):
        states = table.delta[states, words[:, position]]
        for row in np.flatnonzero(wanted[states] != said[:, position])[:1]:
            return np.asarray(words[row, : position + 1])
    return None
