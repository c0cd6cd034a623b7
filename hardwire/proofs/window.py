"""The verdict on a window network."""

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.graphs import reachable
from hardwire.networks.window import WindowNet
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected, assumptions
from hardwire.proofs.checker.window import check
from hardwire.results import Verdict
from hardwire.support.budget import Budget, OutOfBudget


def prove(
    net: WindowNet, machine: FiniteMachine, arithmetic: str, budget: Budget | None = None
) -> Verdict:
    """Certify ``net``, or say why not."""
    table = lower(machine).in_order(net.alphabet)
    live = reachable(table.delta, table.start)
    try:
        with (budget or Budget.default()).search("the proof of the window", "cases") as spend:
            cases, margin = check(net, table, live, FORMATS[arithmetic], spend)
    except (Rejected, OutOfBudget) as refusal:
        return Verdict(status="unknown", arithmetic=arithmetic, reason=str(refusal))
    return Verdict(
        status="certified",
        arithmetic=arithmetic,
        margin=margin,
        assumptions=assumptions(arithmetic, net.activation),
        details=(f"every window that the machine can produce is in one of {cases:,} proved cases",),
    )
