"""Whether a proof about a linear recurrence, step by step, covers its parallel scans too.

A scan composes the steps in some bracketing, as (a₂a₁, a₂b₁ + b₂) or as a product of matrices, and
then applies the result to the start. Each family of steps below is closed under composition, and
neither composing nor applying them rounds:

- *Latches* have a = 0, or else a = 1 and b = 0. Two of them compose to one of the two.
- *Toggles* are the four maps of {0, 1} to itself: (0, 0), (0, 1), (1, 0) and (-1, 1).
- *Selections* are matrices with at most one entry in a column that is not 0, and that entry is 1.
  They act on such a column, so each sum has at most one term.

So if all of a proof's steps are in one family, a scan gives a layer just the values that a run step
by step does from the same a and b. By induction on the layers, the proof covers the scan.

Nothing follows for a scan that divides, subtracts running sums or takes logarithms.
"""

from collections.abc import Iterable

import numpy as np

from hardwire.networks.matrix import Matrix
from hardwire.proofs.checker.arithmetic import Box
from hardwire.support.arrays import Bools

_LATCHES, _TOGGLES, _SELECTIONS = "latches", "toggles", "selections"


def coverage(covers_scans: bool) -> str:
    """The sentence for a verdict."""
    if covers_scans:
        return "covers evaluation step by step or by any parallel scan, not in chunks or log space"
    return "covers evaluation step by step, not by a parallel scan, in chunks or in log space"


class Scans:
    """The families that hold every step noted so far."""

    def __init__(self) -> None:
        self._families = {_LATCHES, _TOGGLES, _SELECTIONS}
        self._has_steps = False

    @property
    def never_round(self) -> bool:
        return self._has_steps and bool(self._families)

    def note_diagonal(self, a: Box, h: Box, b: Box) -> None:
        writes, holds = _equals(a, 0), _equals(a, 1) & _equals(b, 0)
        toggles = (writes & _is_bit(b)) | holds | (_equals(a, -1) & _equals(b, 1))
        families = set()
        if (writes | holds).all():
            families.add(_LATCHES)
        if (toggles & _is_bit(h)).all():
            families.add(_TOGGLES)
        self._note(families)

    def note_matrices(self, matrices: Iterable[Matrix], h: Box) -> None:
        is_column = _is_bit(h).all() and (h.high.sum(axis=1) <= 1).all()
        self._note({_SELECTIONS} if is_column and all(map(_selects, matrices)) else set())

    def _note(self, families: set[str]) -> None:
        self._families &= families
        self._has_steps = True


def _selects(matrix: Matrix) -> bool:
    in_column = np.bincount(matrix.columns)
    return bool(not matrix.fill and (matrix.values == 1).all() and (in_column <= 1).all())


def _equals(box: Box, value: float) -> Bools:
    return np.asarray((box.low == value) & (box.high == value))


def _is_bit(box: Box) -> Bools:
    return _equals(box, 0) | _equals(box, 1)
