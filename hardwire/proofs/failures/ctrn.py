"""A continuous-time network fails where it is wrong by far more than two integrations differ."""

import numpy as np

from hardwire.automata.finite import FiniteMachine
from hardwire.networks.ctrn import ContinuousNet
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.failures import Failure
from hardwire.simulation import ctrn as simulation
from hardwire.support.arrays import Bools, Floats, Ints
from hardwire.words import encode


def confirm(
    net: ContinuousNet, machine: FiniteMachine, arithmetic: str, word: tuple[str, ...]
) -> Failure | None:
    _, clearly = wrong_prefixes(net, Goal.of(net, machine), encode(word, net.alphabet))
    return Failure("float64") if clearly[-1] else None


def wrong_prefixes(net: ContinuousNet, goal: Goal, letters: Ints) -> tuple[Bools, Bools]:
    """For each prefix, whether a run gives the wrong label, and whether that is beyond doubt."""
    states = goal.table.walk(letters)
    wanted = goal.table.output_among(net.output_labels)[states]
    out = simulation.reader_of(net).out

    def scores(tolerance: float) -> Floats:
        return np.concatenate([out.apply(y) for y in simulation.states(net, letters, tolerance)])

    rough = scores(simulation.TOLERANCE)
    wrong = goal.judged[states] & (rough.argmax(axis=1) != wanted)
    if not wrong.any():
        return wrong, wrong
    fine = scores(1e-12)
    shortfall = fine.max(axis=1) - fine[np.arange(len(wanted)), wanted]
    clear = (wanted < 0) | (shortfall > 100 * abs(fine - rough).max(axis=1))
    return wrong, wrong & clear
