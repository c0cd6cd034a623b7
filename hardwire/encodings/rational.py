"""Any controller as a saturated-linear network with no external memory.

The method is Siegelmann and Sontag's. With a register's threshold units T, the top symbol is
ΣT, a pop is B v - 2 ΣT and a push of s is (2 s + v) / B, all affine in the units. A rule's gate
G, its state plus ([top = s] - 1) for each test, is 1 if it applies and otherwise 0 or less.

Odd ticks light the rule's unit, sat(G), and for each register sat(new value + G - 1). Even ticks
add those up over the rules, to give the next state, the registers and their thresholds.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from hardwire.automata.controller import Rule, rules
from hardwire.automata.lowering import lower_to_controller
from hardwire.device_layout import KEEP
from hardwire.encodings.devices import Acceptor, shared_fields
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.floats import fits
from hardwire.networks.matrix import Matrix
from hardwire.networks.rational import RationalNet, Register, layout
from hardwire.support import limits
from hardwire.support.errors import HardwireError

Affine: TypeAlias = dict[int, float]  # A weight for each unit, and the constant under _ONE.
_ONE = -1


def safe_depth(base: int, devices: int, precision: int) -> int:
    """The depth of register up to which floats with ``precision`` bits are sure to be exact.

    Every partial sum of the live rule is a multiple of 2 / base^depth, and at most devices + 3.
    """
    depth = 0
    while (devices + 3) * base ** (depth + 1) <= 2 ** (precision + 1):
        depth += 1
    return depth


def build(machine: Acceptor, request: Request) -> Iterator[Built]:
    controller = lower_to_controller(machine).controller
    wiring, table = controller.wiring, list(rules(controller))
    registers, names = layout(wiring)
    every = [register for group in registers for register in group]
    limits.WEIGHTS.check(len(table) * 4 * sum(r.symbols + 8 for r in every), "the network")
    rows: list[Affine] = [{} for _ in names]
    for ending in range(len(wiring.states), len(wiring.names)):
        rows[ending][ending] = 1
    for register in every:
        for level, unit in enumerate(register.thresholds, 1):
            rows[unit][_ONE] = 1 - 2 * level
    moves: list[Affine] = [{} for _ in registers]
    for rule in table:
        gate, title = _gate(rule, registers), rule.name(wiring)
        rows[rule.target][len(rows)] = 1
        for device, shift in enumerate(rule.move.tolist()):
            moves[device][len(rows)] = shift
        rows.append(gate)
        names.append(title)
        for device, group in enumerate(registers):
            values = _after(group, int(rule.write[device]), int(rule.move[device]))
            for register, value in zip(group, values, strict=True):
                rows[register.unit][len(rows)] = 1
                for unit in register.thresholds:
                    rows[unit][len(rows)] = register.base
                rows.append(_sum((1, value), (1, gate), (-1, {_ONE: 1})))
                names.append(f"{title}: new {names[register.unit]}")
    largest = max(register.base for register in every)
    if request.dtype != "exact" and not fits(largest, request.dtype):
        raise HardwireError(f"the weight {largest} is too large for {request.dtype}. Use exact.")
    net = RationalNet(
        **shared_fields(machine, controller, names, "float64"),
        activation="saturated-linear",
        dtype="exact",
        bias=np.array([row.pop(_ONE, 0) for row in rows], dtype=np.float64),
        w_rec=_matrix(rows, len(names)),
        w_move=_matrix(moves, len(names)),
    )
    facts = (f"{len(every)} registers, in base {largest} or less",)
    yield Built(net.astype(request.dtype), Recipe(facts=facts))


def _gate(rule: Rule, registers: list[list[Register]]) -> Affine:
    """[top = s] is T_s - T_(s+1), where T_0 is 1 and the T beyond the last is 0."""
    terms: list[tuple[float, Affine]] = [(1, {rule.state: 1, _ONE: -len(rule.tests)})]
    for device, symbol in rule.tests.items():
        at_least = [_ONE, *registers[device][0].thresholds]
        terms.append((1, {at_least[symbol]: 1}))
        if symbol + 1 < len(at_least):
            terms.append((-1, {at_least[symbol + 1]: 1}))
    return _sum(*terms)


def _after(group: list[Register], write: int, move: int) -> list[Affine]:
    """A device's registers after a command."""
    base = group[0].base
    values: list[Affine] = [{register.unit: 1} for register in group]
    tops: list[Affine] = [dict.fromkeys(register.thresholds, 1) for register in group]
    popped = [_sum((base, value), (-2, top)) for value, top in zip(values, tops, strict=True)]
    written: Affine = tops[0] if write == KEEP else {_ONE: write}

    def push(symbol: Affine, rest: Affine) -> Affine:
        return _sum((2 / base, symbol), (1 / base, rest))

    if len(group) == 1:  # An input advances, and a stack pops, by dropping the top.
        if write != KEEP:
            return [push(written, values[0])]
        return popped if move else values
    if move > 0:
        return [popped[0], push(written, values[1])]
    here = push(written, popped[0])
    return [push(tops[1], here), popped[1]] if move else [here, values[1]]


def _sum(*terms: tuple[float, Affine]) -> Affine:
    total: Affine = defaultdict(float)
    for factor, affine in terms:
        for unit, weight in affine.items():
            total[unit] += factor * weight
    return dict(total)


def _matrix(rows: list[Affine], width: int) -> Matrix:
    return Matrix.from_entries(
        (len(rows), width),
        np.repeat(np.arange(len(rows)), [len(row) for row in rows]),
        [unit for row in rows for unit in row],
        [weight for row in rows for weight in row.values()],
        "float64",
    )
