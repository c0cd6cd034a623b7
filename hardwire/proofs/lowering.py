"""A machine's controller, once the checker has agreed that it is that machine."""

from dataclasses import replace
from math import prod

from hardwire.automata.finite import DFA
from hardwire.automata.lowering import Lowered, lower_to_controller
from hardwire.automata.pushdown import DPDA, without_stack
from hardwire.automata.turing import TuringMachine
from hardwire.encodings.devices import Acceptor
from hardwire.networks.devices import WiredNet
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.lowering import check_pushdown, check_turing
from hardwire.support import limits
from hardwire.support.errors import HardwireError, listing


def checked_controller(net: WiredNet, machine: Acceptor) -> Lowered:
    """Lower ``machine``, with its symbols in the network's order."""
    # The work is the table's rows times the units. The lowering takes a while too, so ask first.
    rows = len(net.wiring.states) * prod(net.wiring.sizes)
    limits.INTERVALS.check(rows * net.units, "the proof", Rejected)
    if isinstance(machine, TuringMachine | DPDA | DFA):
        machine = _in_order(machine, net)
    lowered = lower_to_controller(machine)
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
    return lowered


def _in_order(machine: Acceptor, net: WiredNet) -> Acceptor:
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
