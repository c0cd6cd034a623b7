"""Putting the searches' proposals to the verdict module, until one of them settles the question.

Nothing here is trusted. A search is a generator ``(net, machine, fmt, budget)`` of proofs and
counterexamples, which raises ``Rejected`` to say why it gives up. The slower searches also take
the ``domain``.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from hardwire.automata.machine import Machine
from hardwire.memories import lookup, resolve
from hardwire.networks.base import Net
from hardwire.proofs import verdicts
from hardwire.proofs.checker.arithmetic import FORMATS, Format, Rejected
from hardwire.proofs.checker.domain import ALL_WORDS, Domain
from hardwire.proofs.checker.proof import Proof
from hardwire.proofs.search import GaveUp, Proposals
from hardwire.results import Verdict
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.errors import HardwireError

if TYPE_CHECKING:
    from hardwire.proofs.checker.invariant import Invariant

Search: TypeAlias = Callable[[Any, Any, Format, Budget], Proposals]

DEFAULT_SECONDS = 8.0

_DIRECT_SHARE = 0.75


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    """A verdict, and the proof behind it if it has one.

    ``was_searched`` means that the direct proof would not find that proof again.
    """

    verdict: Verdict
    proof: Proof | None = None
    was_searched: bool = False

    @property
    def worth_keeping(self) -> "Invariant | None":
        """The invariant that a network should keep, so that it needs no second search."""
        from hardwire.proofs.checker.invariant import Invariant

        is_whole = self.verdict and self.verdict.domain is None
        if is_whole and self.was_searched and isinstance(self.proof, Invariant):
            return self.proof
        return None


def direct(
    net: Net,
    machine: Machine,
    arithmetic: str,
    budget: Budget | None = None,
    known: "Invariant | None" = None,
    domain: Domain = ALL_WORDS,
) -> Outcome:
    """The proof that a compiled network has, after the invariant that is ``known``, if any."""
    budget, entry = budget or Budget.default(), lookup(net.memory)
    if known is not None:
        outcome = judged(net, machine, arithmetic, known, budget, domain)
        if outcome.verdict.status != "unknown":
            return replace(outcome, was_searched=True)
    search = entry.search("propose", net)
    return _attempt(search, net, machine, arithmetic, budget, budget, domain)


def investigate(
    net: Net, machine: Machine, arithmetic: str, seconds: float, domain: Domain = ALL_WORDS
) -> Outcome:
    """The slower searches, for a counterexample or a proof."""
    search = partial(lookup(net.memory).part("investigate"), domain=domain)
    # A proof that is found at the last moment gets as long again to be checked.
    outcome = _attempt(
        search, net, machine, arithmetic, Budget.of(seconds), Budget.of(2 * seconds), domain
    )
    return replace(outcome, was_searched=True)


def by_recent_letters(
    net: Net, machine: Machine, arithmetic: str, budget: Budget, domain: Domain = ALL_WORDS
) -> Outcome:
    """The proof that a repaired network has."""
    search = partial(resolve("proofs.search.recent:propose"), domain=domain)
    outcome = _attempt(search, net, machine, arithmetic, budget, budget, domain)
    return replace(outcome, was_searched=True)


def decide(
    net: Net,
    machine: Machine,
    arithmetic: str,
    seconds: float | None,
    known: "Invariant | None" = None,
    domain: Domain = ALL_WORDS,
) -> Outcome:
    """The direct proof, and then the slower searches, on ``net`` rounded to ``arithmetic``.

    Without ``seconds``, the direct proof may take as long as it may in ``compile``.
    """
    verdicts.require_comparable(net, machine)
    budget = Budget.of(DEFAULT_SECONDS if seconds is None else seconds)
    if arithmetic != "exact":
        try:
            net = net.astype(arithmetic)
        except HardwireError as error:
            return Outcome(verdicts.unknown(arithmetic, f"the weights do not fit: {error}"))
    first = direct(
        net, machine, arithmetic, budget.share(_DIRECT_SHARE) if seconds else None, known, domain
    )
    if first.verdict.status != "unknown" or not budget.seconds:
        return first
    left = max(budget.left, (1 - _DIRECT_SHARE) * budget.seconds)
    second = investigate(net, machine, arithmetic, left, domain)
    if second.verdict.status != "unknown":
        return second
    reasons = dict.fromkeys(filter(None, (first.verdict.reason, second.verdict.reason)))
    return Outcome(
        replace(first.verdict, reason="; ".join(reasons), details=second.verdict.details)
    )


def _attempt(
    search: Search,
    net: Net,
    machine: Machine,
    arithmetic: str,
    budget: Budget,
    checking: Budget,
    domain: Domain,
) -> Outcome:
    """If no proposal holds, the reason is the search's own, or else the first proposal's."""
    verdicts.require_comparable(net, machine)
    first = None
    try:
        proposals = search(net, machine, FORMATS[arithmetic], budget)
        with np.errstate(all="ignore"), closing(proposals):
            for proposal in proposals:
                if isinstance(proposal, Proof):
                    outcome = judged(net, machine, arithmetic, proposal, checking, domain)
                else:
                    outcome = Outcome(verdicts.refute(net, machine, arithmetic, proposal, domain))
                if outcome.verdict.status != "unknown":
                    return outcome
                first = first or outcome
    except (Rejected, OutOfBudget) as refusal:
        details = refusal.details if isinstance(refusal, GaveUp) else ()
        return Outcome(verdicts.unknown(arithmetic, refusal, details))
    return first or Outcome(verdicts.unknown(arithmetic, ""))


def judged(
    net: Net, machine: Machine, arithmetic: str, proof: Proof, budget: Budget, domain: Domain
) -> Outcome:
    try:
        with budget.search(proof.title, "cases") as spend:
            return Outcome(verdicts.judge(net, machine, arithmetic, proof, spend, domain), proof)
    except OutOfBudget as error:
        return Outcome(verdicts.unknown(arithmetic, error))
