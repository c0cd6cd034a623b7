"""A pushdown automaton that counts, against the memories that are finite."""

from contextlib import suppress

from hardwire.api.machines import require_room
from hardwire.automata.machine import Machine
from hardwire.automata.pushdown import DPDA
from hardwire.proofs.search.counting import find_counting
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.errors import Impossible

_SECONDS = 1.0  # The refusal stands without a witness, so it should not wait long for one.


def require_room_or_witness(memory: str, machine: Machine) -> None:
    """Refuse as ``require_room`` does, adding the words that show a stack to be needed."""
    try:
        require_room(memory, machine)
    except Impossible as refusal:
        # A continuous-time network is not finite, so counting proves nothing about it.
        if isinstance(machine, DPDA) and memory != "ctrn":
            with suppress(OutOfBudget):
                if witness := find_counting(machine, Budget.of(_SECONDS)):
                    reason = f"{refusal} It needs the stack: {witness.explain(machine.alphabet)}."
                    raise Impossible(reason, witness) from None
        raise
