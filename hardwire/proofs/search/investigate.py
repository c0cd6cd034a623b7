"""The slower search on a finite-state network that the quick proof did not settle."""

import time

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.networks.base import FiniteNet
from hardwire.proofs.search.counterexamples import pumped, shortest
from hardwire.results import Verdict
from hardwire.simulation.finite import run


def investigate(net: FiniteNet, machine: FiniteMachine, arithmetic: str, seconds: float) -> Verdict:
    """Refute ``net`` with a word on which it really fails, or answer unknown."""
    table, began = lower(machine).in_order(net.alphabet), time.monotonic()
    runner = net.astype("float64") if arithmetic == "exact" else net
    letters, least = shortest(runner, table, began + seconds / 2)
    if letters is None:
        letters = pumped(runner, table, began + seconds)
    if letters is not None:
        word = tuple(net.alphabet[letter] for letter in letters.tolist())
        if run(runner, word) != machine.run(word):
            details = () if least else ("a shorter counterexample may exist",)
            return Verdict(
                status="refuted", arithmetic=runner.dtype, counterexample=word, details=details
            )
    return Verdict(
        status="unknown", arithmetic=arithmetic, reason=f"no counterexample in {seconds:g} s"
    )
