"""A finite-state network fails where its run is not the machine's."""

from dataclasses import replace

import numpy as np

from hardwire.automata.finite import FiniteMachine
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.failures import Failure
from hardwire.results import Run, contrast
from hardwire.simulation.finite import run
from hardwire.words import encode

_LONGEST_EXACT = 5_000  # Symbols. An enclosure takes about a thousandth of a second for each.


def confirm(
    net: FiniteNet, machine: FiniteMachine, arithmetic: str, word: tuple[str, ...]
) -> Failure | None:
    """Nothing runs in exact arithmetic. A failure in float64 counts for it only if it is proved."""
    runnable = net.astype("float64" if arithmetic == "exact" else arithmetic)
    ours, theirs = run(runnable, word), machine.run(word)
    if ours == theirs:
        return None
    reason = contrast(ours, theirs, len(word))
    if arithmetic == "exact" and len(word) <= _LONGEST_EXACT and _fails_exactly(net, machine, word):
        return Failure("exact", reason, is_only_at_start=not word)
    is_only_at_start = not word or after_start(ours, len(word)) == after_start(theirs, len(word))
    return Failure(runnable.dtype, reason, is_only_at_start=is_only_at_start)


def after_start(outcome: Run, length: int) -> Run:
    """The run on a word of ``length`` symbols, without an output before the first of them."""
    if outcome.outputs is None:
        return outcome
    answered = length if outcome.stuck_at is None else outcome.stuck_at
    return replace(outcome, outputs=outcome.outputs[len(outcome.outputs) - answered :])


@np.errstate(over="ignore", invalid="ignore")
def _fails_exactly(net: FiniteNet, machine: FiniteMachine, word: tuple[str, ...]) -> bool:
    """Whether another label provably wins after ``word``, in real arithmetic."""
    goal, letters = Goal.of(net, machine), encode(word, net.alphabet)
    state = goal.table.walk(letters)[-1]
    try:
        dynamics = Dynamics(net, FORMATS["exact"])
        region = dynamics.region(dynamics.start())
        for letter in letters:
            region = dynamics.step(region, letter[None])
        said = dynamics.scores(region).centre.argmax(axis=1)
        is_clear = dynamics.leads(region, said)[0] > 0
    except Rejected:
        return False
    is_wrong = net.output_labels[said[0]] != goal.table.label(state)
    return bool(goal.judged[state] and is_clear and is_wrong)
