"""The search for the proof of a network with a stack, tapes or registers."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import prod

import numpy as np

from hardwire.automata.finite import DFA
from hardwire.automata.lowering import Lowered, lower_to_controller
from hardwire.automata.pushdown import DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.encodings.rational import safe_depth
from hardwire.encodings.self_correcting import phases, self_correcting_epsilon
from hardwire.encodings.stack import usual_epsilon
from hardwire.encodings.tape import tape_bound
from hardwire.networks.devices import DeviceNet, WiredNet
from hardwire.networks.rational import RationalNet
from hardwire.networks.stack import StackNet
from hardwire.networks.tape import TapeNet
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected
from hardwire.proofs.checker.continuous_stack import covered_length, sweep_blurred, sweep_coloured
from hardwire.proofs.checker.controller import Invariant, Ledger, sweep
from hardwire.proofs.checker.device_proofs import (
    Acceptor,
    BlurredProof,
    ColouredProof,
    DiscreteProof,
    RegisterProof,
    in_order,
    pushes_per_symbol,
)
from hardwire.proofs.search import Proposals
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints
from hardwire.support.budget import Budget

_ROUNDS = 40
_INFLATION = 1.1  # Lets the boxes overtake a limit that they would otherwise only approach.


def propose_for_tape(net: TapeNet, machine: Acceptor, fmt: Format, budget: Budget) -> Proposals:
    """The first guess is that every unit is within the builder's usual ε."""
    lowered, width = _lowered(net, machine), _width(net)
    reach = np.full(width, tape_bound(int(np.diff(net.w_rec.first).max())).usual_epsilon)
    feeds_nothing = np.setdiff1d(np.arange(len(net.wiring.names), width), net.w_rec.columns)
    yield DiscreteProof(lowered, _within(reach, free=feeds_nothing))
    yield DiscreteProof(lowered, _least(net, partial(sweep, net, lowered.controller, fmt=fmt))[0])


def propose_for_stack(net: StackNet, machine: Acceptor, fmt: Format, budget: Budget) -> Proposals:
    lowered, width, states = _lowered(net, machine), _width(net), len(net.wiring.names)
    controller = lowered.controller
    if net.has_continuous_stack and net.wiring != controller.wiring:
        table = phases(controller)
        usual = _within(np.full(width, self_correcting_epsilon(states)))
        yield ColouredProof(lowered, usual, table)
        least, _ = _least(net, partial(sweep_coloured, net, controller, table, fmt=fmt))
        yield ColouredProof(lowered, least, table)
    elif net.has_continuous_stack and pushes_per_symbol(lowered):
        yield _best_blur(net, lowered, fmt)
    else:
        yield DiscreteProof(lowered, _within(np.full(width, usual_epsilon(states))))
        yield DiscreteProof(lowered, _least(net, partial(sweep, net, controller, fmt=fmt))[0])


def propose_for_registers(
    net: RationalNet, machine: Acceptor, fmt: Format, budget: Budget
) -> Proposals:
    base = max(group[0].base for group in net.registers)
    depth = safe_depth(base, len(net.registers), fmt.precision)
    yield RegisterProof(_lowered(net, machine), depth)


def _lowered(net: WiredNet, machine: Acceptor) -> Lowered:
    # The work is the table's rows times the units. The lowering takes a while too, so ask first.
    rows = len(net.wiring.states) * prod(net.wiring.sizes)
    limits.INTERVALS.check(rows * net.units, "the proof", Rejected)
    if isinstance(machine, TuringMachine | DPDA | DFA):
        machine = in_order(machine, net)
    return lower_to_controller(machine)


def _best_blur(net: StackNet, lowered: Lowered, fmt: Format) -> BlurredProof:
    """A blur of ρ costs a factor e^(2cρ) in the shortfall, so 1/(2c) covers the most pushes.

    But once the activation's error is the shortfall, ρ may as well be the most that a keep allows.
    """
    action = net.w.weights()[net.w.columns == net.ports[1].forward]
    gain, found = max(float(np.abs(action).max(initial=0)), 3.0), []
    for blur in (0.5 / gain, 1 / gain):
        with suppress(Rejected):
            least, ledger = _least(
                net, partial(sweep_blurred, net, lowered.controller, blur, fmt=fmt)
            )
            length = covered_length(ledger, blur, pushes_per_symbol(lowered))
            found.append((length, BlurredProof(lowered, least, blur)))
    if not found:
        raise Rejected("at this gain and precision, a continuous stack covers no word at all")
    return max(found, key=lambda pair: pair[0])[1]


def _width(net: DeviceNet) -> int:
    return net.affine((0,) * len(net.ports))[0].width


def _within(reach: Floats, free: Ints | None = None) -> Invariant:
    """Each unit within ``reach`` of 0 or 1. A ``free`` unit may be anywhere."""
    below = reach / 64  # An activation's error is all that takes it past 0 or 1.
    if free is not None:
        reach[free], below[free] = 2, 1 + 2 / 64
    return Invariant(Box(-below, reach), Box(1 - reach, 1 + below))


def _least(net: DeviceNet, sweep: Callable[[Invariant], Ledger]) -> tuple[Invariant, Ledger]:
    """Boxes that start as points, and grow to hold their own images."""
    zeros, ones = np.zeros(_width(net)), np.ones(_width(net))
    invariant = Invariant(Box(zeros, zeros), Box(ones, ones))
    for _ in range(_ROUNDS):
        ledger = sweep(invariant)
        if ledger.closed():
            return invariant, ledger
        invariant = Invariant(*map(_grown, invariant, ledger.reached, (0.0, 1.0)))
    raise Rejected("no boxes were found that hold their own images")


def _grown(box: Box, reached: Box, ideal: float) -> Box:
    low, high = (ideal + _INFLATION * (end - ideal) for end in reached)
    return Box(
        np.where(reached.low < box.low, low, box.low),
        np.where(reached.high > box.high, high, box.high),
    )
