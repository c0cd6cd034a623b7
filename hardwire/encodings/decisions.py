"""Gates for a row of latches, of which at most one fires for each latch.

A linear recurrence adds up what its gates write, so they must not overlap. They are the leaves of a
decision tree over the earlier latches. Configurations that no word reaches are free.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np
from scipy.special import xlogy

from hardwire.support.arrays import Bools, Floats, Ints, row_classes

Conditions: TypeAlias = tuple[tuple[int, bool], ...]  # Latches, each with the value it must have.


class Action(IntEnum):
    """What a move does to a latch. Where several would do, the first is chosen."""

    HOLD = 0
    CLEAR = 1
    SET = 2
    TOGGLE = 3


@dataclass(frozen=True, slots=True)
class Rule:
    """On any of ``letters``, and under ``conditions``, do ``action``."""

    conditions: Conditions
    letters: tuple[int, ...]
    action: Action


def latch_rules(
    bits: Bools, delta: Ints, latch: int, toggles: bool, spend: Callable[[int], None]
) -> list[Rule]:
    """Rules that read only the earlier latches. Where none applies, the latch holds."""
    old, new = bits[:, latch, None], bits[delta, latch]
    fits = np.stack([old == new, ~new, new, (old != new) & toggles], axis=2)
    # Reading no more latches than it must keeps the stack shallow.
    count = bisect_left(range(latch), True, key=lambda count: _decides(bits[:, :count], fits))
    earlier, rules = bits[:, :count], []
    waiting: list[tuple[Conditions, Ints, Ints]] = [
        ((), np.arange(len(bits)), np.arange(delta.shape[1]))
    ]
    while waiting:
        spend(1)
        conditions, rows, letters = waiting.pop()
        here = fits[np.ix_(rows, letters)]
        fits_all = here.all(axis=0)
        is_settled, actions = fits_all.any(axis=1), fits_all.argmax(axis=1)
        for action in (Action.CLEAR, Action.SET, Action.TOGGLE):
            if chosen := letters[is_settled & (actions == action)].tolist():
                rules.append(Rule(_fewest(earlier, conditions), tuple(chosen), action))
        if not is_settled.all():
            for condition, part in _split(earlier, rows, here[:, ~is_settled]):
                waiting.append(((*conditions, condition), part, letters[~is_settled]))
    return rules


def _decides(bits: Bools, fits: Bools) -> bool:
    """Whether, on each letter, one action suits all the configurations that ``bits`` confuse."""
    first, classes = row_classes(np.packbits(bits, axis=1))
    fits_all = np.ones((len(first), *fits.shape[1:]), dtype=bool)
    np.logical_and.at(fits_all, classes, fits)
    return bool(fits_all.any(axis=2).all())


def label_rules(
    bits: Bools, output: Ints, spend: Callable[[int], None]
) -> list[tuple[Conditions, int]]:
    """Conditions with a label each. Every configuration meets just one of them."""
    waiting: list[tuple[Conditions, Ints]] = [((), np.arange(len(bits)))]
    rules = []
    while waiting:
        spend(1)
        conditions, rows = waiting.pop()
        labels = np.unique(output[rows])
        if len(labels) == 1:
            rules.append((_fewest(bits, conditions), int(labels[0])))
            continue
        for condition, part in _split(bits, rows, output[rows, None, None] == labels):
            waiting.append(((*conditions, condition), part))
    return rules


def _split(bits: Bools, rows: Ints, fits: Bools) -> Iterator[tuple[tuple[int, bool], Ints]]:
    """Divide ``rows`` by the latch that leaves the two parts the least mixed.

    ``fits`` says which answers suit each row for each question, (rows, questions, answers). A part
    costs the entropy of being suited by a question's best answer.
    """
    values = bits[rows].astype(np.float64)
    ones = values.sum(axis=0)
    suited = fits.reshape(len(rows), -1).astype(np.float64)
    among_ones = (values.T @ suited).reshape(len(ones), *fits.shape[1:])
    among_zeros = fits.sum(axis=0) - among_ones
    cost = _mixing(among_ones, ones) + _mixing(among_zeros, len(rows) - ones)
    divides = (ones > 0) & (ones < len(rows))
    assert divides.any(), "the earlier latches and the letter decide what a latch does"
    latch = int(np.where(divides, cost, np.inf).argmin())
    for value in (False, True):
        yield (latch, value), rows[bits[rows, latch] == value]


def _mixing(suited: Floats, size: Floats) -> Floats:
    """For each latch, the bits needed to name the rows that each question's best answer fails."""
    right, size = suited.max(axis=2), size[:, None]
    wrong = size - right
    entropy = xlogy(size, size) - xlogy(right, right) - xlogy(wrong, wrong)
    # Where the best answer suits under half, entropy alone would count more failures as fewer.
    return np.asarray(np.where(wrong > right, 2 * wrong * np.log(2), entropy).sum(axis=1))


def _fewest(bits: Bools, conditions: Conditions) -> Conditions:
    """Drop each condition that the others imply, the latest latch first."""
    kept = sorted(conditions)
    failures = np.zeros(len(bits), dtype=np.int64)
    for latch, value in kept:
        failures += bits[:, latch] != value
    for latch, value in kept[::-1]:
        fails = bits[:, latch] != value
        if not (fails & (failures == 1)).any():
            kept.remove((latch, value))
            failures -= fails
    return tuple(kept)
