"""The proof of a window network, whose argument is in ``window``."""

from dataclasses import dataclass

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.networks.window import FeedbackWindowNet, InputWindowNet, WindowNet
from hardwire.proofs.checker.arithmetic import Format, assumptions
from hardwire.proofs.checker.proof import Proof, Proved, Spend
from hardwire.proofs.checker.window import check
from hardwire.support.arrays import Bools


@dataclass(frozen=True, eq=False)
class WindowProof(Proof):
    """``live`` marks the states of the machine that some word reaches."""

    covers = (InputWindowNet, FeedbackWindowNet)
    title = "the proof of the window"

    live: Bools

    def confirm(self, net: WindowNet, machine: FiniteMachine, fmt: Format, spend: Spend) -> Proved:
        cases, margin = check(net, lower(machine).in_order(net.alphabet), self.live, fmt, spend)
        return Proved(
            follows=None,
            margin=margin,
            assumptions=assumptions(fmt.name, net.activation),
            details=(
                f"every window that the machine can produce is in one of {cases:,} proved cases",
            ),
        )
