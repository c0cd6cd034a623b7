"""A function fails where its answer is not the machine's, each time that it is asked."""

from hardwire.automata.machine import Machine
from hardwire.networks.function import FunctionNet
from hardwire.proofs.failures import Failure
from hardwire.results import Run, contrast
from hardwire.simulation.function import run
from hardwire.support.errors import HardwireError, listing

_ASKED = 3


def confirm(
    net: FunctionNet, machine: Machine, arithmetic: str, word: tuple[str, ...]
) -> Failure | None:
    answers = {run(net, word).accept for _ in range(_ASKED)}
    if len(answers) > 1:
        raise HardwireError(
            f"the function both accepted and rejected {listing(word)}. Make it give one answer for "
            "each word: a torch model needs model.eval()."
        )
    ours, theirs = Run(accept=answers.pop()), machine.run(word)
    if ours.accept == theirs.accept:
        return None
    return Failure(arithmetic, contrast(ours, theirs, len(word)))
