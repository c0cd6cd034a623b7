"""Whether threshold units can follow a machine when each state has one binary code.

Unit u must be on (its sum positive) after a move exactly when the target's code has bit u. Each
move is thus one linear inequality on u's weights. Suppose that some moves' rows, times positive
multipliers, have the same total on the moves where u must be on as on those where it must be off.
The weights times that total would be both positive and not, so there are none (Farkas' lemma).

A rational certificate is given here times its denominator, and everything is checked in integers.
In a table of moves, -1 is a move that no run takes, after which a unit may be on or off.
"""

from dataclasses import dataclass
from math import perm

import numpy as np

from hardwire.networks.threshold import features
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.support.arrays import Bools, Ints, row_classes

_BATCH = 1 << 20  # Entries in the totals of the encodings that are checked together.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Refutations:
    """For each encoding, a ``unit`` and a row of moves with their multipliers, padded with 0s.

    Attributes:
        codes: The encodings, (encodings, states, bits).
        unit: The bit that no weights compute, (encodings,).
        states: Each move's source state, (encodings, moves).
        letters: Each move's letter, likewise.
        multipliers: Each move's multiplier, likewise.
    """

    codes: Bools
    unit: Ints
    states: Ints
    letters: Ints
    multipliers: Ints


def check_refutations(delta: Ints, kind: str, off: int, proof: Refutations) -> None:
    """Return only if no weights follow ``delta`` in any of the encodings. A 0 bit is ``off``."""
    size, symbols = delta.shape
    count, _, bits = proof.codes.shape
    multipliers = proof.multipliers
    _check_codes(proof.codes, size)
    moves_fit = proof.states.shape == proof.letters.shape == multipliers.shape
    one_row_each = multipliers.ndim == 2 and proof.unit.shape == multipliers.shape[:1] == (count,)
    if not (moves_fit and one_row_each):
        raise Rejected("the certificate does not fit the machine")
    if not _small_integers(multipliers, off) or (multipliers < 0).any():
        raise Rejected("the multipliers must be non-negative integers whose sums cannot overflow")
    for index, end in ((proof.unit, bits), (proof.states, size), (proof.letters, symbols)):
        if ((index < 0) | (index >= end)).any():
            raise Rejected("the certificate names a unit, state or letter that does not exist")
    if ((delta[proof.states, proof.letters] < 0) & (multipliers > 0)).any():
        raise Rejected("the certificate uses a move that no run takes")
    step = 1 + _BATCH // (1 + symbols * (bits + 1))
    for begin in range(0, count, step):
        rows = np.arange(begin, min(begin + step, count))
        # The total over the moves that must turn the unit on, less that over the others.
        difference = np.zeros((len(rows), 1), dtype=np.int64)
        some_on = np.zeros(len(rows), dtype=bool)
        for state, letter, times in zip(
            proof.states[rows].T, proof.letters[rows].T, multipliers[rows].T, strict=True
        ):
            due_on = proof.codes[rows, delta[state, letter], proof.unit[rows]]
            seen = features(kind, np.where(proof.codes[rows, state], 1, off), letter, symbols)
            difference = difference + np.where(due_on, times, -times)[:, None] * seen
            some_on |= due_on & (times > 0)
        wrong = rows[difference.any(axis=1) | ~some_on]
        if len(wrong):
            raise Rejected(f"the moves given for encoding {wrong[0]} do not contradict each other")


def check_complete(codes: Bools) -> None:
    """Return only if ``codes`` are all the ways to give states distinct codes that long."""
    count, size, bits = codes.shape
    _check_codes(codes, size)
    distinct = len(row_classes(codes.reshape(count, size * bits))[0])
    if not 0 < count == distinct == perm(2**bits, size):
        raise Rejected("an encoding is missing")


def check_weights(delta: Ints, kind: str, off: int, codes: Bools, weights: Ints) -> None:
    """Return only if ``weights``, a row for each unit, take each code to its successor's."""
    _check_codes(codes[None], len(delta))
    if not _small_integers(weights, off):
        raise Rejected("the weights must be integers whose sums cannot overflow")
    states, letters = np.nonzero(delta >= 0)
    seen = features(kind, np.where(codes[states], 1, off), letters, delta.shape[1])
    if not np.array_equal(seen @ weights.T > 0, codes[delta[states, letters]]):
        raise Rejected("the weights take a code to the wrong successor")


def _check_codes(codes: Bools, size: int) -> None:
    if codes.dtype != bool or codes.shape[1] != size:
        raise Rejected("an encoding must give each state a row of bits")
    numbers = row_classes(codes.reshape(-1, codes.shape[2]))[1].reshape(-1, size)
    if (np.diff(np.sort(numbers, axis=1), axis=1) == 0).any():
        raise Rejected("an encoding gives two states one code")


def _small_integers(rows: Ints, off: int) -> bool:
    """Whether these are integers, so small that no row, times features, can overflow."""
    if rows.dtype.kind != "i":
        return False
    # In Python's integers, because numpy's abs overflows on the least 64-bit integer.
    largest = max(int(rows.max(initial=0)), -int(rows.min(initial=0)))
    return largest * max(abs(off), 1) * int(rows.shape[1]) < 1 << 62
