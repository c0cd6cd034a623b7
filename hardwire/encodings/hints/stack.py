"""Hints for the network with a stack (thesis, section 5.6.2, after Das, Giles and Sun).

The first unit is always on. Its weights are the sums when no rule speaks, for each letter and top
of the stack. A rule adds what takes those to ±H. The input advances on every tick but those of a
known lambda move, and the network halts only at the end of the word, so a missing move does not
reject.
"""

import warnings
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from hardwire.automata.controller import Controller
from hardwire.automata.finite import DFA, FiniteMachine
from hardwire.automata.lowering import ACCEPT, REJECT, lower_to_controller
from hardwire.automata.pushdown import DPDA
from hardwire.automata.rows import symbols_of
from hardwire.device_layout import KEEP, NAMELESS, Device, DeviceLayout
from hardwire.encodings.hints.finite import HintedArrays
from hardwire.encodings.hints.knowledge import knowledge
from hardwire.encodings.hints.request import SURE, Hinted, Hinting, require_size
from hardwire.networks.devices import layout
from hardwire.networks.stack import StackNet
from hardwire.results import ACCEPTOR_LABELS
from hardwire.support.arrays import Bools, Floats, Ints
from hardwire.support.errors import HardwireError, HardwireWarning, listing

_FIRM = 4.0  # σ(-4) is 0.018, so dozens of states that are off do not add up to a half.
# REJECT's sum at the end of a word. It halts the run, which accepts if ACCEPT's is more.
_BAR = 1.0


@dataclass(frozen=True, slots=True, eq=False)
class Rules:
    """A controller, with the certainty of each row and whether it is fixed.

    ``actions`` has, for each letter, +1 if it pushes itself in every state, -1 if it pops, or 0.
    It is None if the rows say what happens to the stack.
    """

    table: Controller
    certainty: Floats
    fixed: Bools
    actions: Ints | None = None


def third_order(machine: FiniteMachine | DPDA, hinting: Hinting) -> Hinted:
    """A DPDA's known moves, or a DFA's beside the symbols that are known to push and pop."""
    if hinting.output_labels is not None:
        raise HardwireError("a stack network only rejects or accepts. Leave out output_labels.")
    if isinstance(machine, DPDA):
        rules = _from_moves(machine, hinting)
    elif isinstance(machine, DFA):
        rules = _from_actions(machine, hinting)
    else:
        raise HardwireError("a stack network gives one verdict, so it takes a DFA or a DPDA.")
    hinted, wiring = _weights(rules, hinting)
    net = StackNet.assembled(
        hinting.shaken(hinted.arrays, hinted.fixed),
        alphabet=machine.alphabet,
        output_labels=ACCEPTOR_LABELS,
        unit_names=hinted.unit_names,
        activation="sigmoid",
        dtype=hinting.dtype,
        wiring=wiring,
    )
    wired, rows = np.count_nonzero(rules.certainty), rules.certainty.size
    return Hinted(net, hinted.fixed, f"{wired:,} of {rows:,} controller rows are wired")


def _from_moves(machine: DPDA, hinting: Hinting) -> Rules:
    """A rule is named (state, read, pop) for a move, and by the state alone for its verdict."""
    lowered = lower_to_controller(machine)
    table, (reader, stack) = lowered.controller, lowered.controller.wiring.devices
    if lost := [
        q for q in machine.states if machine._moves_from[q] and q not in lowered.stands_for
    ]:
        warnings.warn(
            f"no known move leads to {listing(lost)}, so the moves from there were not wired.",
            HardwireWarning,
            stacklevel=5,
        )
    ends = table.target >= len(table.target)
    known = ~ends | (np.arange(len(reader.symbols)) == 0)[:, None]

    def rows(state: str, read: tuple[str, ...], sees: tuple[str, ...]) -> Bools:
        letters = [read[:1] in ((), (symbol,)) for symbol in reader.symbols]
        tops = [sees[:1] in ((), (symbol,)) for symbol in stack.symbols]
        states = [name == state for name in lowered.stands_for]
        return np.logical_and.outer(states, np.logical_and.outer(letters, tops))

    def find(rule: Any) -> Bools:
        match rule:
            case str(state) if state in machine.states:
                return rows(state, (), ()) & ends
            case (str(state), read, pop) if state in machine.states:
                popped = None if pop is None else symbols_of(pop, "the pop of a rule")
                for move in machine._moves_from[state]:
                    if (move.read, move.pop) == (symbols_of(read, "the read of a rule"), popped):
                        return rows(state, move.read, move.sees) & ~ends
        raise HardwireError(
            f"the machine has no rule {rule!r:.80}. Name one of its moves as (state, read, pop), "
            f"or a state for its verdict. Its states are {listing(machine.states)}."
        )

    return Rules(table, *hinting.weigh(known, find))


def _from_actions(machine: DFA, hinting: Hinting) -> Rules:
    """A DFA beside a stack of its own symbols. It accepts only if the stack ends empty."""
    known, symbols = knowledge(machine, hinting), (NAMELESS, *machine.alphabet)
    wiring = DeviceLayout(
        kind="pushdown",
        devices=(Device("input", symbols), Device("stack", symbols)),
        states=machine.states,
        endings=(ACCEPT, REJECT),
        steps_per_symbol=1,
    )
    states, actions = len(machine.states), np.append(0, hinting.actions)
    table = Controller.idle(wiring, known.start, target=states + 1)
    table.target[:, 1:], table.move[:, 1:, :, 0] = known.answers[:, :-1, None], 1
    accepts = known.answers[:, -1] == ACCEPTOR_LABELS.index("accept")
    table.target[accepts, 0, 0] = states  # The ending ACCEPT. The other states end in REJECT.
    # The end of the word is letter 0, and its rule is the state's output.
    columns = np.roll(np.arange(len(symbols)), 1)[:, None].repeat(len(symbols), axis=1)
    certainty, fixed = known.certainty[:, columns], known.fixed[:, columns]
    certainty[:, actions < 0, 0], fixed[:, actions < 0, 0] = 0, False  # There is nothing to pop.
    return Rules(table, certainty, fixed, actions)


def _weights(rules: Rules, hinting: Hinting) -> tuple[HintedArrays, DeviceLayout]:
    """``W[target, source, letter, top]``, and the wiring that names its units."""
    table, strength = rules.table, hinting.strength
    least = (len(table.wiring.names) + hinting.spare_units) ** 2 * prod(table.wiring.sizes)
    require_size(least)
    spare = [f"spare {k}" for k in range(hinting.spare_units)]
    names = ("always on", *table.wiring.states, *spare)
    wiring = replace(table.wiring, kind="pushdown", states=names, endings=(ACCEPT, REJECT))
    (reader, stack), unit_names = layout(wiring, signed=True)
    shape = (len(unit_names), len(wiring.names), *wiring.sizes)
    require_size(prod(shape))
    given, accept, reject = len(table.target), len(names), len(names) + 1
    working, ruled, writes = slice(1, accept), slice(1, 1 + given), slice(stack.write, None)

    def signs(count: int, chosen: Ints) -> Floats:
        return np.where(np.equal.outer(np.arange(count), chosen), strength, -strength)

    w, fixed = np.zeros(shape), np.zeros(shape, dtype=bool)
    prior = w[:, 0]  # A view: the weights from the unit that is always on.
    prior[working], prior[reader.forward] = hinting.prior(accept - 1), SURE
    prior[accept : reject + 1], prior[accept : reject + 1, 0] = -SURE, _BAR
    if rules.actions is not None:
        prior[stack.forward] = strength * rules.actions[:, None]
        prior[writes] = signs(stack.writes, np.arange(stack.writes + 1) - 1)[..., None]
        prior[accept, 0, 1:] -= strength
        fixed[stack.forward, :, rules.actions != 0] = hinting.fixed is True
        fixed[writes, :, rules.actions > 0] = hinting.fixed is True
    ends = table.target >= given
    # The rows that are known to be lambda moves.
    waits = ~ends & (table.move[..., 0] == 0) & (rules.certainty > 0)
    # A state with a lambda move is on only when a rule says so, or the run could stay there.
    waiting, firm = 1 + np.flatnonzero(waits.any(axis=(1, 2))), max(strength, _FIRM)
    prior[waiting] = -firm
    ideal = prior[:, None].repeat(given, axis=1)
    ideal[working] = signs(accept - 1, np.where(ends, -1, table.target))
    ideal[waiting] = np.where(np.equal.outer(waiting - 1, table.target) & ~ends, firm, -firm)
    ideal[accept, :, 0] = _BAR + np.where(table.target[:, 0] == given, strength, -strength)
    if rules.actions is None:
        pushed = table.write[..., 1]
        ideal[stack.forward] = strength * table.move[..., 1]
        ideal[writes] = np.where(pushed == KEEP, 0, signs(stack.writes, pushed - stack.symbol))
    w[:, ruled] = rules.certainty * (ideal - prior[:, None])
    fixed[:, ruled] |= rules.fixed
    fixed[:, 0] |= rules.fixed.any(axis=0)
    # No gradient tells when to advance or to halt, so that is wired at any strength. A lambda move
    # holds back both once its state is over half on.
    w[reader.forward, ruled] = -2 * SURE * waits
    w[reject, ruled, 0] = -2 * _BAR * waits[:, 0]
    w[accept, ruled, 0] -= 2 * _BAR * waits[:, 0]
    fixed[[0, reject, reader.forward]] = fixed[accept, :, 1:] = fixed[:, accept:] = True
    h0, bias = np.zeros((2, len(unit_names)))
    h0[[0, 1 + table.start]] = 1
    bias[0] = SURE
    masks = {"W": fixed, "bias": np.ones(len(bias), dtype=bool)}
    return HintedArrays(tuple(unit_names), {"W": w, "bias": bias, "h0": h0}, masks), wiring
