"""Which memories can hold a machine."""

from collections.abc import Mapping, Sequence

from hardwire.analysis import survey
from hardwire.analysis.findings import Analysis
from hardwire.api.machines import as_machine
from hardwire.automata.finite import FiniteMachine
from hardwire.memories import canonical, lookup
from hardwire.support.budget import Budget
from hardwire.support.errors import HardwireError, require_positive

DEFAULT_SECONDS = 12.0


def analyze(
    machine: object,
    memory: str | None = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    encoding: Mapping[str, str | Sequence[int]] | None = None,
    all_certificates: bool = False,
) -> Analysis:
    """For each memory: possible with so many units, impossible with a witness, or unknown.

    Args:
        machine: One of hardwire's machines, or one from automata-lib or AALpy.
        memory: Ask about this memory alone, which then gets more of the time.
        seconds: The time for all the searches together. What does not fit is answered unknown.
        encoding: A binary code for each state, such as ``{"even": "0", "odd": "1"}``, to ask about
            instead of all the shortest codes.
        all_certificates: List the Farkas certificate of every refuted encoding, not the first 24.
    """
    seconds, names = require_positive("seconds", seconds), survey.NAMES
    if memory is not None:
        lookup(memory).require("analyze")
        names = (canonical(memory),)
    source = as_machine(machine)
    if isinstance(source, FiniteMachine):
        return survey.of_finite(source, names, encoding, all_certificates, seconds)
    if encoding is not None:
        raise HardwireError("only a finite machine has a binary encoding. Leave out encoding.")
    return survey.of_infinite(source, names, Budget.of(seconds))
