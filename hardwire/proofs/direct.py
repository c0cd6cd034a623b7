"""The quick proof of any memory, on weights that may have come from anywhere."""

from hardwire.automata.finite import FiniteMachine
from hardwire.automata.machine import Machine
from hardwire.memories import lookup
from hardwire.networks.base import FiniteNet, Net
from hardwire.proofs.search.guesses import blurred
from hardwire.results import Verdict
from hardwire.support.budget import Budget

_EXPONENTIAL = ("lrsi", "wit", "ciir")  # Their direct proof is a search too, and takes a budget.


def direct_proof(
    net: Net, machine: Machine, arithmetic: str, budget: Budget | None = None
) -> Verdict:
    """The proof that a compiled network has."""
    if blurred(net):
        reason = "the units are not plainly on or off"
        return Verdict(status="unknown", arithmetic=arithmetic, reason=reason)
    entry, limit = lookup(net.memory), [budget] if net.memory in _EXPONENTIAL else []
    verdict: Verdict = entry.part("prove")(net, machine, arithmetic, *limit)
    word = verdict.counterexample
    if word and isinstance(net, FiniteNet) and isinstance(machine, FiniteMachine):
        expected = machine.run(word)
        if expected.stuck_at is not None and entry.part("simulate").run(net, word) == expected:
            reason = f"on {list(word)}, the network gives an output again after it was stuck"
            return Verdict(status="unknown", arithmetic=arithmetic, reason=reason)
    return verdict
