"""A network with a stack, tapes or registers fails where its run differs or breaks down."""

from hardwire.automata.machine import Machine
from hardwire.memories import lookup
from hardwire.networks.devices import WiredNet
from hardwire.proofs.failures import Failure
from hardwire.results import Run
from hardwire.support.errors import NetworkFault

MOVES = 300  # For each run of a Turing machine.


def can_run(net: WiredNet, arithmetic: str) -> bool:
    """Registers are meant to run exactly, and the others run only in floats."""
    return (arithmetic == "exact") == (lookup(net.memory).dtype == "exact")


def confirm(
    net: WiredNet, machine: Machine, arithmetic: str, word: tuple[str, ...]
) -> Failure | None:
    """Any other error, such as a size limit, shows nothing about the weights and is raised."""
    if not can_run(net, arithmetic):
        return None
    wanted = machine.run(word, max_steps=MOVES)
    try:
        found = lookup(net.memory).part("simulate").run(net.astype(arithmetic), word, MOVES)
    except NetworkFault as fault:
        return Failure(arithmetic, str(fault))
    reason = _difference(found, wanted)
    if reason is None:
        return None
    if found.halts is False and wanted.halts is False:
        return Failure(arithmetic, f"after {MOVES} moves, {reason}", is_unfinished=True)
    return Failure(arithmetic, reason)


def _difference(found: Run, wanted: Run) -> str | None:
    """State names and the stack are the machine's own affair, so they refute nothing."""
    for name in ("accept", "halts", "steps", "tapes", "heads"):
        ours, theirs = getattr(found, name), getattr(wanted, name)
        if ours == theirs:
            continue
        if name == "tapes":
            return "the network leaves other symbols on the tape than the machine"
        return f"the network gives {name}={ours}, and the machine {theirs}"
    return None
