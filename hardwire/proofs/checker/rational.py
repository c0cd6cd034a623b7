"""The check that a saturated-linear network makes a controller's steps, in exact arithmetic.

Boxes cannot do this, since a register must be exact. So each unit is an affine form in some
variables that range over [0, 1]: what lies under each register's top digit, and the threshold
units of the registers whose top the controller cannot see. For each row of the table, two ticks
are run on these forms. No sum may straddle a corner of the activation, so the result is affine
too, and it must be the code of the controller's next configuration.

The threshold units are the exception. After the second tick, the sum of threshold i must be the
form B v - 2i + 1, for the new value v of its register. As v is a valid code (2 top + tail) / B
with tail in [0, 1], that saturates to 1 if top >= i and otherwise to 0. By induction the network
holds the controller's configuration after every step, at any depth.

A head's position decides which of the word's unnamed symbols a cell holds. A run finds it in
floats, tick by tick, so ``W_move`` may read only constants, and must give the whole move at once.

Every product is computed in float64, and is refused unless that is exact.
"""

from collections.abc import Callable

import numpy as np

from hardwire.automata.controller import Controller
from hardwire.device_layout import KEEP
from hardwire.networks.matrix import Matrix
from hardwire.networks.rational import RationalNet
from hardwire.proofs.checker.arithmetic import Rejected, grain
from hardwire.proofs.checker.controller import require_wiring
from hardwire.support.arrays import Floats


def check_rational(net: RationalNet, controller: Controller) -> None:
    """Return only if two ticks of ``net`` always make one step of ``controller``."""
    require_wiring(net, controller)
    wiring, every = net.wiring, [register for group in net.registers for register in group]
    if not np.array_equal(net.h0, np.arange(net.units) == controller.start):
        raise Rejected("the network does not start in the start state, with empty registers")
    thresholds = [unit for register in every for unit in register.thresholds]
    if net.w_move.fill or np.isin(net.w_move.columns, thresholds).any():
        raise Rejected("W_move reads a threshold unit")
    unseen = [unit for group in net.registers for left in group[1:] for unit in left.thresholds]
    one, *variables = np.eye(1 + len(every) + len(unseen))
    tick = _exact_map(net.w_rec, net.bias)
    shifts, counted = _exact_map(net.w_move, np.zeros(len(wiring.sizes))), net.w_move.columns
    tail = dict(zip(every, variables, strict=False))
    for row in np.ndindex(len(wiring.states), *wiring.sizes):
        before, wanted = np.zeros((2, net.units, len(one)))
        before[row[0]], before[unseen] = one, np.reshape(variables[len(every) :], (-1, len(one)))
        wanted[controller.target[row]] = one
        for device, group in enumerate(net.registers):
            before[group[0].thresholds[: row[1 + device]], 0] = 1
            tops = [before[register.thresholds].sum(axis=0) for register in group]
            write, move = controller.write[row][device], controller.move[row][device]
            written, base = tops[0] if write == KEEP else write * one, group[0].base
            tails, kind = [tail[register] for register in group], wiring.devices[device].kind
            values = [(2 * top + rest) / base for top, rest in zip(tops, tails, strict=True)]
            if kind == "tape":
                here = (2 * written + tails[0]) / base
                right = [tails[0], (2 * written + values[1]) / base]
                new = {-1: [(2 * tops[1] + here) / base, tails[1]], 0: [here, values[1]], 1: right}
            else:
                pushed = [(2 * written + values[0]) / base]
                new = {-1: tails, 0: values, 1: pushed if kind == "stack" else tails}
            for register, value, after in zip(group, values, new[move], strict=True):
                before[register.unit], wanted[register.unit] = value, after
                for level, unit in enumerate(register.thresholds, 1):
                    wanted[unit] = base * after - (2 * level - 1) * one
        middle = _saturated(tick(before))
        after = tick(middle)
        sums, after[thresholds] = after[thresholds], 0
        after = _saturated(after)
        after[thresholds] = sums
        if not (
            np.array_equal(after, wanted)
            and np.array_equal(shifts(middle), np.outer(controller.move[row], one))
            and not (middle[counted, 1:].any() or after[counted].any())
            and not middle[len(wiring.states) : len(wiring.names)].any()
        ):
            raise Rejected(f"a step from state {wiring.states[row[0]]!r} is not the machine's")


def _exact_map(matrix: Matrix, bias: Floats) -> Callable[[Floats], Floats]:
    """``matrix @ forms + bias``, where column 0 of the forms is their constant."""
    columns, bias = matrix.astype("float64").sparse().tocsc(), bias.astype(np.float64)
    weight_grain, bias_grain = grain(columns.data), grain(bias)

    def apply(forms: Floats) -> Floats:
        sizes = np.abs(forms) @ np.ones(forms.shape[1])
        live = np.flatnonzero(sizes)
        weights, forms = columns[:, live], forms[live]
        # Every term, and every partial sum here or along a form, is a float if it is a multiple
        # of `step` and at most 2^53 steps. The 2^51 leaves room for this estimate's own error.
        step = min(weight_grain * grain(forms), bias_grain, 1.0)
        size = abs(weights) @ sizes[live] + np.abs(bias)
        if not (step >= 2.0**-500 and size.max() <= step * 2.0**51):
            raise Rejected("the weights have too many digits to be followed exactly")
        result = np.asarray(weights @ forms)
        result[:, 0] += bias
        return result

    return apply


def _saturated(forms: Floats) -> Floats:
    """clip(forms, 0, 1), where that is affine."""
    varying = (np.arange(forms.shape[1]) > 0).astype(np.float64)
    low = forms[:, 0] + np.minimum(forms, 0) @ varying
    high = forms[:, 0] + np.maximum(forms, 0) @ varying
    linear = (low >= 0) & (high <= 1)
    if not (linear | (high <= 0) | (low >= 1)).all():
        raise Rejected("a unit's sum straddles a corner of the activation")
    result = np.zeros(forms.shape)
    result[linear] = forms[linear]
    result[low >= 1, 0] = 1
    return result
