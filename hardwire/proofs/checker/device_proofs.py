"""The proofs of networks with a stack, tapes or registers.

Each has two halves: a controller is the machine, and the network follows that controller. The
arguments are in ``lowering``, ``controller``, ``continuous_stack`` and ``rational``.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from hardwire.automata.controller import Controller
from hardwire.automata.finite import DFA
from hardwire.automata.lowering import Lowered
from hardwire.automata.pushdown import DPDA, without_stack
from hardwire.automata.turing import TuringMachine
from hardwire.networks.devices import DeviceNet, WiredNet
from hardwire.networks.rational import RationalNet
from hardwire.networks.stack import StackNet
from hardwire.networks.tape import TapeNet
from hardwire.proofs.checker.arithmetic import Format, Rejected, assumptions
from hardwire.proofs.checker.continuous_stack import covered_length, sweep_blurred, sweep_coloured
from hardwire.proofs.checker.controller import Invariant, Ledger, sweep
from hardwire.proofs.checker.lowering import check_pushdown, check_turing
from hardwire.proofs.checker.proof import Proof, Proved, Spend
from hardwire.proofs.checker.rational import check_rational
from hardwire.support.errors import HardwireError, listing

Acceptor: TypeAlias = DFA | DPDA | TuringMachine

_EXACT_STACK = "the stack holds its lengths exactly, as hardwire's own does"


@dataclass(frozen=True, eq=False)
class DiscreteProof(Proof):
    """For devices that show exactly one symbol."""

    covers = (StackNet, TapeNet)

    lowered: Lowered
    invariant: Invariant

    def confirm(self, net: DeviceNet, machine: Acceptor, fmt: Format, spend: Spend) -> Proved:
        controller = checked_controller(net, machine, self.lowered)
        # A continuous stack that is never pushed always shows just its bottom.
        if net.has_continuous_stack and pushes_per_symbol(self.lowered):
            raise Rejected("a continuous stack can show a mixture of symbols")
        return _proved(sweep(net, controller, self.invariant, fmt), fmt)


@dataclass(frozen=True, eq=False)
class BlurredProof(Proof):
    """For a continuous stack, on words so short that at most ``blur`` of a read is wrong."""

    covers = (StackNet,)

    lowered: Lowered
    invariant: Invariant
    blur: float

    def confirm(self, net: StackNet, machine: Acceptor, fmt: Format, spend: Spend) -> Proved:
        controller = checked_controller(net, machine, self.lowered)
        pushes = pushes_per_symbol(self.lowered)
        if not (net.has_continuous_stack and pushes):
            raise Rejected("this kind of proof is for a continuous stack that is used")
        ledger = sweep_blurred(net, controller, self.blur, self.invariant, fmt)
        proved = _proved(ledger, fmt, _EXACT_STACK)
        length = covered_length(ledger, self.blur, pushes)
        if length < 0:
            raise Rejected("at this gain and precision, a continuous stack covers no word at all")
        return replace(proved, max_length=length)


@dataclass(frozen=True, eq=False)
class ColouredProof(Proof):
    """For a continuous stack that the network corrects after each move."""

    covers = (StackNet,)

    lowered: Lowered
    invariant: Invariant
    phases: Sequence[tuple[int, int, int, int]]

    def confirm(self, net: StackNet, machine: Acceptor, fmt: Format, spend: Spend) -> Proved:
        controller = checked_controller(net, machine, self.lowered)
        if not net.has_continuous_stack:
            raise Rejected("this kind of proof is for a continuous stack")
        ledger = sweep_coloured(net, controller, self.phases, self.invariant, fmt)
        return _proved(ledger, fmt, _EXACT_STACK)


@dataclass(frozen=True, eq=False)
class RegisterProof(Proof):
    """Only exact arithmetic can be certified. A float has room for about ``depth`` symbols."""

    covers = (RationalNet,)

    lowered: Lowered
    depth: int

    def confirm(self, net: RationalNet, machine: Acceptor, fmt: Format, spend: Spend) -> Proved:
        check_rational(net, checked_controller(net, machine, self.lowered))
        if fmt.name != "exact":
            raise Rejected(
                f"the weights are right in exact arithmetic, but a register in {fmt.name} has room "
                f"for only about {self.depth} symbols. A run that would lose digits stops with an "
                "error"
            )
        return Proved(
            follows=None,
            assumptions=assumptions(fmt.name),
            details=("invariant: the registers hold the exact code of the machine's memory",),
        )


def _proved(ledger: Ledger, fmt: Format, *assumed: str) -> Proved:
    if not ledger.closed():
        raise Rejected("the boxes do not hold their own images")
    states = len(ledger.net.wiring.states)
    return Proved(
        follows=None,
        margin=ledger.margin,
        assumptions=(*assumptions(fmt.name, "sigmoid"), *assumed),
        details=(f"invariant: a box for each working state, {states:,} in all",),
    )


def pushes_per_symbol(lowered: Lowered) -> int:
    if lowered.summaries is None:
        raise Rejected("the controller comes with no evidence")
    return lowered.summaries.per_symbol()[1]


def checked_controller(net: WiredNet, machine: Acceptor, lowered: Lowered) -> Controller:
    """The controller, once it is shown to be ``machine``, in the network's alphabet."""
    machine = in_order(machine, net)
    controller, uncut, summaries = lowered.controller, lowered.uncut, lowered.summaries
    if isinstance(machine, TuringMachine):
        check_turing(machine, controller)
    elif uncut is None or summaries is None:
        raise Rejected("the controller comes with no evidence")
    elif controller.wiring.kind != ("finite" if isinstance(machine, DFA) else "pushdown"):
        raise Rejected("the controller is of another class than the machine")
    else:
        pushdown = without_stack(machine) if isinstance(machine, DFA) else machine
        check_pushdown(pushdown, controller, uncut, lowered.stands_for, summaries)
    return controller


def in_order(machine: Acceptor, net: WiredNet) -> Acceptor:
    alphabet = net.alphabet
    if isinstance(machine, TuringMachine) != (net.wiring.kind == "turing"):
        raise HardwireError(
            f"this network runs a {net.wiring.kind} machine, so it cannot be compared with "
            f"{machine!r}. Only two Turing machines, or two that are not, give like runs."
        )
    if machine.alphabet == alphabet:
        return machine
    if set(machine.alphabet) != set(alphabet):
        raise HardwireError(
            f"the alphabets differ: {listing(alphabet)} against the machine's "
            f"{listing(machine.alphabet)}. "
            "Give both the same symbols, with alphabet= or --alphabet."
        )
    if isinstance(machine, DFA):
        moves, start = machine.transitions, machine.start
        return DFA(moves, start=start, accepting=machine.accepting, alphabet=alphabet)
    return replace(machine, alphabet=alphabet)
