"""The search over sizes. A SAT solver proposes truth tables, and linear programs find weights.

Truth tables that have no weights come back as a conflict, which becomes one more clause. So the
search is exact for any alphabet and any number of labels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

import numpy as np

from hardwire.automata.graphs import in_order_of_reaching
from hardwire.automata.table import Table
from hardwire.encodings.fewest.clauses import (
    CASCADE,
    Formula,
    estimate,
    estimate_bytes,
    states_with_own_codes,
)
from hardwire.encodings.linear import Conflict, solve
from hardwire.networks.threshold import least_bits
from hardwire.support import extras, limits
from hardwire.support.arrays import Bools, Ints
from hardwire.support.budget import Budget, require_room
from hardwire.support.errors import HardwireError

# Work is counted in conflicts, not seconds, so that the same machine always gives the same net.
_CONFLICTS = 100_000  # For one size: 5 to 15 s. Then the next size is tried.
_BYTES_A_SECOND = 3e8  # Measured: how fast the formula's arrays are made and sorted.
_SLICE = 500  # Conflicts between looks at the clock.


@dataclass(frozen=True, slots=True, eq=False)
class ThresholdNet:
    """Each unit's ``weights`` on its features, and each label's ``scores`` on the bits and 1.

    On every reachable move, each sum is at least 1 in size, and so is the right label's lead.
    """

    start: Ints
    weights: list[Ints]
    scores: Ints


@dataclass(frozen=True, slots=True, eq=False)
class Fewest:
    """Fewer than ``at_least`` units cannot do. ``reason`` says why that is all that is known."""

    at_least: int
    net: ThresholdNet | None
    reason: str | None

    @property
    def units(self) -> int | None:
        return None if self.net is None else len(self.net.weights)


def fewest(table: Table, kind: str, budget: Budget) -> Fewest:
    """The smallest threshold net of ``kind``, with a linear readout, for a minimal machine."""
    at_least, reason = least_bits(len(states_with_own_codes(table))), None
    for units in count(at_least):
        try:
            answer = attempt(table, kind, units, budget)
        except HardwireError as error:  # The budget ran out, or there is no solver.
            return Fewest(at_least, None, str(error))
        if isinstance(answer, ThresholdNet):
            return Fewest(at_least, answer, reason if at_least < units else None)
        if answer == "impossible":
            at_least = units + 1
        else:
            reason = f"{units} units were still undecided after {_CONFLICTS:,} conflicts."
    raise AssertionError


def attempt(
    table: Table, kind: str, units: int, budget: Budget
) -> ThresholdNet | Literal["impossible", "undecided"]:
    """Decide one size."""
    extras.require("pysat", "the search for the fewest units")
    from pysat.solvers import Solver

    task = f"the search for a network of {units} units"
    require_room(limits.CLAUSES, estimate(table, kind, units), task)
    size = estimate_bytes(table, kind, units)
    require_room(limits.SEARCH_BYTES, size, task)
    budget.require_time(size / _BYTES_A_SECOND, task)
    formula = Formula(table, kind, units)
    with Solver(name="glucose4") as solver, budget.search(task, "conflicts") as spend:
        for clauses in formula.clauses():
            solver.append_formula(clauses)
            spend(0)
        while (model := _model(solver, spend)) is not None:
            if model is False:
                return "impossible"
            true = np.append(False, np.array(model) > 0)  # Variables are numbered from 1.
            answer = _weights(formula, true, budget)
            if isinstance(answer, ThresholdNet):
                return answer
            solver.append_formula(answer)
    return "undecided"


def _model(solver: Any, spend: Callable[[int], None]) -> list[int] | Literal[False] | None:
    """A satisfying assignment, False if there is none, or None if the conflicts are used up."""
    while (before := solver.accum_stats()["conflicts"]) < _CONFLICTS:
        solver.conf_budget(_SLICE)
        satisfiable = solver.solve_limited()
        if satisfiable is False:
            return False
        spend(solver.accum_stats()["conflicts"] - before)
        if satisfiable:
            return list(solver.get_model())
    return None


def _weights(formula: Formula, true: Bools, budget: Budget) -> ThresholdNet | list[list[int]]:
    """Weights for the reachable part of the truth tables, or clauses that rule those out.

    Moves after a transducer is stuck get weights too, so that no unit ever sits on its threshold.
    That excludes no network, because every threshold function has weights with a margin.
    """
    start = next(code for code, variable in formula.starts.items() if true[variable])
    successor = true[formula.after] @ (1 << np.arange(formula.units))
    codes = in_order_of_reaching(successor, start)
    index, letter = (part.ravel() for part in np.indices(successor[codes].shape))
    old, weights, clauses = codes[index], [], []
    for unit, (rows, truth) in enumerate(zip(formula.rows, formula.truth, strict=True)):
        seen = np.unique(formula.row(unit, old, letter, successor[old, letter]))
        signs = np.where(true[truth[seen]], 1, -1)
        answer = solve(signs[:, None] * rows[seen], budget)
        if not isinstance(answer, Conflict):
            weights.append(answer)
            continue
        # No unit that sees the same rows can have these entries either, or their opposites.
        tables_on_these_rows = [truth] if formula.kind == CASCADE else formula.truth
        for table in tables_on_these_rows:
            literals = (signs * table[seen])[answer.rows]
            clauses += [literals.tolist(), (-literals).tolist()]
    scores = _scores(formula, true, codes, budget)
    if isinstance(scores, list):
        return [*clauses, scores]
    if clauses:
        return clauses
    return ThresholdNet(formula.bits[start], weights, scores)


def _scores(formula: Formula, true: Bools, codes: Ints, budget: Budget) -> Ints | list[int]:
    """A readout that gives ``codes`` their labels, or a clause that rules those labels out."""
    labels = formula.says.shape[1]
    label = true[formula.says[codes]].argmax(axis=1)
    # There is one inequality for each code and each other label: its own must score higher.
    index, rival = np.nonzero(label[:, None] != np.arange(labels))
    one_hot = np.eye(labels, dtype=np.int64)
    own_less_rival = one_hot[label[index]] - one_hot[rival]
    points = np.column_stack([formula.bits[codes[index]], np.ones_like(index)])
    rows = own_less_rival[:, :, None] * points[:, None, :]
    answer = solve(rows.reshape(len(index), labels * (formula.units + 1)), budget)
    if isinstance(answer, Conflict):
        blamed = np.unique(index[answer.rows])
        return list((-formula.says[codes[blamed], label[blamed]]).tolist())
    return answer.reshape(labels, -1)
