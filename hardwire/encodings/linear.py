"""Integer solutions of linear inequalities, or integer proofs that there are none."""

from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm

import numpy as np
from scipy.optimize import linprog

from hardwire.support.arrays import Array, Bools, Ints
from hardwire.support.budget import Budget, OutOfBudget

# A vertex's coordinates are ratios of small determinants. This is far above those, and far below
# the square root of the solver's precision, so the nearest such fraction is the true value.
_DENOMINATOR = 100_000
_LARGEST = 1 << 40


@dataclass(frozen=True, slots=True, eq=False)
class Conflict:
    """These ``rows``, times these positive ``multipliers``, add up to zero. One row is strict."""

    rows: Ints
    multipliers: Ints


def solve(matrix: Ints, budget: Budget, strict: Bools | None = None) -> Ints | Conflict:
    """Small integers w with ``matrix @ w`` positive in the ``strict`` rows and nowhere negative.

    All rows are strict by default. By Farkas' lemma, there is either such a w or a conflict. A
    float solver proposes one, and it is returned only if it holds in integers.
    """
    least = np.ones(len(matrix), dtype=np.int64) if strict is None else strict.astype(np.int64)
    width = matrix.shape[1]
    if not least.any():
        return np.zeros(width, dtype=np.int64)
    how = {"method": "highs-ds", "options": {"time_limit": max(budget.left, 0.05)}}
    balance = np.vstack([matrix.T, least])
    found = linprog(np.ones(len(matrix)), A_eq=balance, b_eq=np.arange(width + 1) == width, **how)
    if found.status == 0:
        y = _integers(found.x)
        if (y >= 0).all() and y @ least > 0 and not (y @ matrix).any():
            return Conflict(np.flatnonzero(y), y[y > 0])
    found = linprog(np.ones(2 * width), A_ub=np.hstack([-matrix, matrix]), b_ub=-least, **how)
    if found.status == 0:
        w = _integers(found.x[:width] - found.x[width:])
        if (matrix @ w >= least).all():
            return w
    raise OutOfBudget(
        f"a linear program of {len(matrix):,} rows had no exact answer within "
        f"{budget.seconds:.3g} s. For more time, {budget.remedy}."
    )


def _integers(values: Array) -> Ints:
    """The least integer multiple of ``values``, or zeros if it is too large to be believed."""
    ratios = [Fraction(value).limit_denominator(_DENOMINATOR) for value in values[values != 0]]
    scale = lcm(*(ratio.denominator for ratio in ratios))
    scaled = [int(ratio * scale) for ratio in ratios]
    common, result = gcd(*scaled) or 1, np.zeros(len(values), dtype=np.int64)
    if all(abs(item) < _LARGEST * common for item in scaled):
        result[values != 0] = [item // common for item in scaled]
    return result
