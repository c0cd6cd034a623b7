"""The verdict on a logistic network with a stack or tapes."""

from contextlib import suppress
from functools import partial

import numpy as np

from hardwire.automata.lowering import Lowered
from hardwire.encodings.devices import Acceptor
from hardwire.encodings.self_correcting import phases
from hardwire.networks.devices import DeviceNet
from hardwire.networks.stack import StackNet
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected, assumptions
from hardwire.proofs.checker.continuous_stack import covered_length, sweep_blurred, sweep_coloured
from hardwire.proofs.checker.controller import Ledger, sweep
from hardwire.proofs.lowering import checked_controller
from hardwire.proofs.search.invariants import find
from hardwire.results import Verdict

_EXACT_STACK = "the stack holds its lengths exactly, as hardwire's own does"


def prove(net: DeviceNet, machine: Acceptor, arithmetic: str) -> Verdict:
    """Check that the controller is ``machine``, and that ``net`` follows the controller."""
    try:
        lowered = checked_controller(net, machine)
        if isinstance(net, StackNet) and net.stack == "continuous":
            return _prove_continuous(net, lowered, arithmetic)
        ledger = find(net, partial(sweep, net, lowered.controller, fmt=FORMATS[arithmetic]))
        return _verdict(ledger, arithmetic)
    except Rejected as refusal:
        return Verdict(status="unknown", arithmetic=arithmetic, reason=str(refusal))


def _prove_continuous(net: StackNet, lowered: Lowered, arithmetic: str) -> Verdict:
    controller, fmt = lowered.controller, FORMATS[arithmetic]
    if net.wiring != controller.wiring:
        coloured = partial(sweep_coloured, net, controller, phases(controller), fmt=fmt)
        return _verdict(find(net, coloured), arithmetic, _EXACT_STACK)
    assert lowered.summaries is not None
    pushes = lowered.summaries.per_symbol()[1]
    if not pushes:  # The stack stays empty, so it always shows just its bottom.
        return _verdict(find(net, partial(sweep, net, controller, fmt=fmt)), arithmetic)
    # A blur of ρ costs a factor e^(2cρ) in the shortfall, so 1/(2c) covers the most pushes. But
    # once the activation's error is the shortfall, ρ may as well be the most that a keep allows.
    action = net.w.weights()[net.w.columns == net.ports[1].forward]
    gain, found = max(float(np.abs(action).max(initial=0)), 3.0), []
    for blur in (0.5 / gain, 1 / gain):
        with suppress(Rejected):
            ledger = find(net, partial(sweep_blurred, net, controller, blur, fmt=fmt), guess=False)
            found.append((covered_length(ledger, blur, pushes), ledger))
    length, best = max(found, key=lambda pair: pair[0], default=(-1, None))
    if best is None or length < 0:
        raise Rejected("at this gain and precision, a continuous stack covers no word at all")
    return _verdict(best, arithmetic, _EXACT_STACK, max_length=length)


def _verdict(
    ledger: Ledger, arithmetic: str, *extra: str, max_length: int | None = None
) -> Verdict:
    if not ledger.closed():
        raise Rejected("the boxes do not hold their own images")
    wiring = ledger.net.wiring
    return Verdict(
        status="certified" if max_length is None else "bounded",
        arithmetic=arithmetic,
        max_length=max_length,
        margin=ledger.margin,
        assumptions=(*assumptions(arithmetic, "sigmoid"), *extra),
        details=(f"invariant: a box for each working state, {len(wiring.states):,} in all",),
    )
