"""The check that a saturated-linear network makes a controller's steps, in exact arithmetic.

Boxes cannot do this, since a register must be exact. A register holds a string of symbols as its
*code* v = (2 top + tail) / B, where B is the base, top is the first symbol, and tail is the code of
the rest. A code is in [0, 1). The register's threshold unit i is 1 if top >= i, and otherwise 0.

An *affine form* is a constant plus a multiple of each of some variables that range over [0, 1]. The
variables are each register's tail, and the threshold units of the left half of each tape, whose
top the controller cannot see. Given a row of the controller's table, each unit is such a form.

**Lemma.** Suppose that the network starts in the start state, and that for each row of the table,
when two ticks are run on these forms:

1. No sum takes values on both sides of a corner of the activation, 0 or 1, except that of a
   threshold unit on the second tick. No ending's unit is on after the first tick.
2. After the second tick the next state's unit is 1, each register's unit is the form of its next
   code v', and every other unit but the thresholds is 0.
3. On the second tick, the sum of a register's threshold unit i is the form B v' - 2i + 1.

Then after every second tick the network holds the controller's configuration, at any depth.

*Proof.* By induction on the steps. A configuration gives its row, and a value to each variable. By
1, each unit's activation is constant or the identity over all such values, so the units are the
forms at those values. By 2, the state and the codes are right. By 3, the sum of threshold i is
2 (top' - i) + 1 + tail'. That is at least 1 if top' >= i, and otherwise below 0. ∎

A head's position decides which of the word's unnamed symbols a cell holds. A run adds it up from
``W_move @ h`` in floats, tick by tick. So the units that ``W_move`` reads must be constants after
the first tick, which give the whole move, and must be 0 after the second.

Every product is computed in float64, and is refused unless that is exact.
"""

from collections.abc import Callable

import numpy as np

from hardwire.automata.controller import Controller
from hardwire.device_layout import KEEP
from hardwire.networks.matrix import Matrix
from hardwire.networks.rational import RationalNet, Register
from hardwire.proofs.checker.arithmetic import Rejected, grain
from hardwire.proofs.checker.controller import require_wiring
from hardwire.support.arrays import Floats


def check_rational(net: RationalNet, controller: Controller) -> None:
    """Return only if two ticks of ``net`` always make one step of ``controller``."""
    require_wiring(net, controller)
    wiring = net.wiring
    if not np.array_equal(net.h0, np.arange(net.units) == controller.start):
        raise Rejected("the network does not start in the start state, with empty registers")
    forms = _Forms(net, controller)
    thresholds, moving = forms.thresholds, net.w_move.columns
    if net.w_move.fill or np.isin(moving, thresholds).any():
        raise Rejected("W_move reads a threshold unit")
    tick = _exact_map(net.w_rec, net.bias)
    head_moves = _exact_map(net.w_move, np.zeros(len(wiring.devices)))
    endings = slice(len(wiring.states), len(wiring.names))
    for row in np.ndindex(len(wiring.states), *wiring.sizes):
        before, wanted = forms.of_step(row)
        middle = _saturated(tick(before))
        after = _saturated_except(tick(middle), thresholds)
        makes_the_step = np.array_equal(after, wanted) and not middle[endings].any()
        moves_the_heads = (
            not middle[moving, 1:].any()
            and np.array_equal(head_moves(middle), np.outer(controller.move[row], forms.one))
            and not after[moving].any()
        )
        if not (makes_the_step and moves_the_heads):
            raise Rejected(f"a step from state {wiring.states[row[0]]!r} is not the machine's")


class _Forms:
    """A form is a vector: its constant, and then its multiple of each variable."""

    def __init__(self, net: RationalNet, controller: Controller) -> None:
        self.net, self.controller = net, controller
        registers = [register for device in net.registers for register in device]
        left_halves = [register for device in net.registers for register in device[1:]]
        self.thresholds = [unit for register in registers for unit in register.thresholds]
        self.unseen = [unit for register in left_halves for unit in register.thresholds]
        basis = np.eye(1 + len(registers) + len(self.unseen))
        self.one = basis[0]
        self.tails = dict(zip(registers, basis[1 : 1 + len(registers)], strict=True))
        self.unseen_forms = basis[1 + len(registers) :]

    def of_step(self, row: tuple[int, ...]) -> tuple[Floats, Floats]:
        """The units before the step of this row, and what conditions 2 and 3 want after it."""
        state, *shown = row
        before = np.zeros((self.net.units, len(self.one)))
        wanted = np.zeros(before.shape)
        before[state] = self.one
        before[self.unseen] = self.unseen_forms
        wanted[self.controller.target[row]] = self.one
        for device, registers in enumerate(self.net.registers):
            before[registers[0].thresholds[: shown[device]]] = self.one
            tops = [before[register.thresholds].sum(axis=0) for register in registers]
            for register, top in zip(registers, tops, strict=True):
                before[register.unit] = _code(register, top, self.tails[register])
            for register, code in zip(registers, self._next_codes(row, device, tops), strict=True):
                wanted[register.unit] = code
                for level, unit in enumerate(register.thresholds, 1):
                    wanted[unit] = register.base * code - (2 * level - 1) * self.one
        return before, wanted

    def _next_codes(self, row: tuple[int, ...], device: int, tops: list[Floats]) -> list[Floats]:
        """The codes of a device's registers, once it has obeyed the commands of this row."""
        kind, registers = self.net.wiring.devices[device].kind, self.net.registers[device]
        write, move = self.controller.write[row][device], self.controller.move[row][device]
        first = registers[0]
        written = tops[0] if write == KEEP else write * self.one
        if kind != "tape":
            code = _code(first, tops[0], self.tails[first])
            if move == 0:
                return [code]
            if kind == "stack" and move > 0:
                return [_code(first, written, code)]
            return [self.tails[first]]  # A pop, or an advance of the input.
        right, left = registers
        from_the_head = _code(right, written, self.tails[right])
        behind = _code(left, tops[1], self.tails[left])
        if move > 0:
            return [self.tails[right], _code(left, written, behind)]
        if move < 0:
            return [_code(right, tops[1], from_the_head), self.tails[left]]
        return [from_the_head, behind]


def _code(register: Register, top: Floats, tail: Floats) -> Floats:
    return (2 * top + tail) / register.base


def _exact_map(matrix: Matrix, bias: Floats) -> Callable[[Floats], Floats]:
    """``matrix @ forms + bias``, where column 0 of the forms is their constant."""
    columns, bias = matrix.astype("float64").sparse().tocsc(), bias.astype(np.float64)
    weight_grain, bias_grain = grain(columns.data), grain(bias)

    def apply(forms: Floats) -> Floats:
        sizes = np.abs(forms) @ np.ones(forms.shape[1])
        live = np.flatnonzero(sizes)
        weights, forms = columns[:, live], forms[live]
        # Every term and every partial sum, here or in `_saturated`, is a multiple of `step`. It is
        # therefore a float if it is at most 2^53 steps. 2^51 leaves room for the error of `size`,
        # and a step of 2^-500 or more rules out underflow.
        step = min(weight_grain * grain(forms), bias_grain, 1.0)
        size = abs(weights) @ sizes[live] + np.abs(bias)
        if not (step >= 2.0**-500 and size.max() <= step * 2.0**51):
            raise Rejected("the weights have too many digits to be followed exactly")
        result = np.asarray(weights @ forms)
        result[:, 0] += bias
        return result

    return apply


def _saturated_except(sums: Floats, units: list[int]) -> Floats:
    """The activations, but for ``units``, which keep their sums."""
    others = np.ones(len(sums), dtype=bool)
    others[units] = False
    result = sums.copy()
    result[others] = _saturated(sums[others])
    return result


def _saturated(forms: Floats) -> Floats:
    """clip(forms, 0, 1), where that is affine."""
    constants, multiples = forms[:, 0], forms[:, 1:]
    each = np.ones(multiples.shape[1])  # A product with this is quicker than numpy's sum.
    low = constants + np.minimum(multiples, 0) @ each
    high = constants + np.maximum(multiples, 0) @ each
    linear = (low >= 0) & (high <= 1)
    if not (linear | (high <= 0) | (low >= 1)).all():
        raise Rejected("a unit's sum straddles a corner of the activation")
    result = np.zeros(forms.shape)
    result[linear] = forms[linear]
    result[low >= 1, 0] = 1
    return result
