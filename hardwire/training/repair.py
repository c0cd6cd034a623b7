"""Putting fine-tuned networks to the checker, until one is certified."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from hardwire.automata.finite import DFA, Mealy, Moore
from hardwire.encodings.request import Recipe
from hardwire.networks.base import FiniteNet
from hardwire.proofs.attempts import Outcome, by_recent_letters, direct
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.invariant import Invariant
from hardwire.storage.bundle import wrap
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.errors import HardwireError, NotCertified
from hardwire.training.boxes import candidates
from hardwire.training.threads import one_thread

_Finite: TypeAlias = DFA | Moore | Mealy

_AS_IT_IS = 0.1  # The share of the time for a proof of the network as it is.


def repaired(
    net: FiniteNet, machine: _Finite, known: Invariant | None, seed: int, budget: Budget
) -> Any:
    """``net`` itself if it has a quick proof, or else the nearest candidate that has one."""
    outcome = direct(net, machine, net.dtype, budget.share(_AS_IT_IS), known)
    if not outcome.verdict:
        outcome = by_recent_letters(net, machine, net.dtype, budget.share(_AS_IT_IS))
    if outcome.verdict:
        return _result(net, machine, outcome, 0.0)
    best: tuple[float, FiniteNet, Outcome] | None = None
    try:
        with one_thread(), suppress(OutOfBudget), budget.search("repairing", "steps") as spend:
            for candidate, outcome in _certified(net, machine, seed, budget, spend):
                moved = distance(net, candidate)
                if best is None or moved < best[0]:
                    best = moved, candidate, outcome
    except Rejected as refusal:
        raise HardwireError(f"cannot repair this network: {refusal}.") from None
    if best is not None:
        moved, candidate, outcome = best
        return _result(candidate, machine, outcome, moved)
    raise NotCertified(
        f"no repair was certified in {budget.seconds:.3g} s. For more time, {budget.remedy}. "
        "A wider network is easier to repair, and compile gives one that is right from the start."
    )


def _certified(
    net: FiniteNet, machine: _Finite, seed: int, budget: Budget, spend: Callable[[int], None]
) -> Iterator[tuple[FiniteNet, Outcome]]:
    """The first candidate that is proved, and then those proved on the way back from it."""
    for candidate, nearer in candidates(net, Goal.of(net, machine), seed, spend):
        outcome = by_recent_letters(candidate, machine, net.dtype, budget)
        if outcome.verdict:
            yield candidate, outcome
            for other in nearer:
                outcome = by_recent_letters(other, machine, net.dtype, budget)
                if outcome.verdict:
                    yield other, outcome
            return


def distance(original: FiniteNet, changed: FiniteNet) -> float:
    """The norm of the change in all the weights, as a share of the norm of the weights."""
    old, new = _flat(original), _flat(changed)
    return float(np.linalg.norm(new - old) / np.linalg.norm(old))


def _flat(net: FiniteNet) -> Any:
    arrays = net.applied_weights().values()
    return np.concatenate([array.astype(np.float64).ravel() for array in arrays])


def _result(net: FiniteNet, machine: _Finite, outcome: Outcome, moved: float) -> Any:
    fact = f"repaired: the weights moved by {moved:.0%} of their norm"
    if not moved:
        fact = "it needed no repair: the weights are unchanged"
    recipe = Recipe(facts=(fact,), moved=moved)
    return wrap(net, machine, recipe, outcome.verdict, outcome.worth_keeping)
