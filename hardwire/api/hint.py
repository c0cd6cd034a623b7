"""What is known of a machine, as a network to start training from."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from hardwire.api.machines import as_machine, require_room
from hardwire.api.network import Network
from hardwire.automata.finite import DFA, FiniteMachine
from hardwire.automata.machine import Machine
from hardwire.automata.pushdown import DPDA
from hardwire.automata.rows import symbols_of
from hardwire.encodings.hints import finite, stack
from hardwire.encodings.hints.finite import HintedArrays
from hardwire.encodings.hints.knowledge import knowledge
from hardwire.encodings.hints.request import Hinting
from hardwire.encodings.request import Recipe
from hardwire.memories import lookup
from hardwire.networks.base import Net
from hardwire.networks.floats import dtype_name, rounded
from hardwire.networks.stack import StackNet, stack_weights
from hardwire.results import ACCEPTOR_LABELS
from hardwire.storage.bundle import wrap
from hardwire.support.arrays import Ints
from hardwire.support.errors import (
    HardwireError,
    listing,
    require_choice,
    require_number,
    require_share,
    require_whole,
)


def hint(
    machine: object,
    memory: str | None = None,
    *,
    strength: float = 4.0,
    certainty: Mapping[Any, float] | None = None,
    fixed: bool | Collection[Any] = False,
    spare_units: int = 0,
    noise: float = 0.1,
    seed: int = 0,
    free_half: str | None = None,
    push: Iterable[str] = (),
    pop: Iterable[str] = (),
    activation: str = "sigmoid",
    dtype: str = "float32",
    output_labels: Iterable[str] | None = None,
) -> Network:
    """Wire what is known of a machine, weakly enough to train. Nothing is certified.

    A missing move is unknown: it does not reject. A *rule* is a move, named ``(state, symbol)``
    or for a DPDA ``(state, read, pop)``, or else a state's output, named by the state.

    Args:
        machine: A DFA, a Moore or Mealy machine, or a DPDA, usually with moves missing.
        memory: ``slsocc`` (the default), ``slfocc`` or ``cpa`` (the default with a stack).
        strength: The size of the sums that a rule gives. At 0, only the noise is left.
        certainty: A number from 0 to 1 for any rule, by which its weights are multiplied.
        fixed: The rules that training must not change, or True for all.
        spare_units: How many units to add that stand for no known state.
        noise: The standard deviation of the noise on each weight that is not fixed.
        seed: The same seed gives the same noise.
        free_half: ``dense`` or ``cascade``, for Frasconi's pair. The machine is then wired into a
            fixed ``slfocc`` memory, and the spare units are a second memory, of this shape.
        push: With a DFA, the input symbols that are known to push themselves onto a stack.
        pop: Likewise, those that pop.
        activation: ``sigmoid``, or for a finite-state memory ``tanh``.
        dtype: The format of the weights.
        output_labels: All of a transducer's outputs, if its known part does not give them all.
    """
    source = as_machine(machine)
    if not isinstance(source, FiniteMachine | DPDA):
        raise HardwireError(
            "hints are for finite and pushdown automata. To train from a Turing machine, compile "
            "it and call export.to_torch."
        )
    hinting = Hinting(
        strength=require_number("strength", strength),
        certainty=_certainties(certainty),
        fixed=_fixed_rules(fixed),
        spare_units=require_whole("spare_units", spare_units),
        noise=require_number("noise", noise),
        seed=require_whole("seed", seed),
    )
    if not source.alphabet:
        raise HardwireError(
            "the machine has no symbols, so nothing can be learned. Give alphabet=."
        )
    actions, dtype = _actions(source, push, pop), dtype_name(dtype)
    stacked = isinstance(source, DPDA) or bool(actions.any())
    memory = memory or ("cpa" if stacked else "slsocc" if free_half is None else "slfocc")
    _require_memory(source, memory, stacked, free_half, hinting.spare_units)
    require_choice("activation", activation, ("sigmoid", "tanh")[: 1 if memory == "cpa" else 2])
    if memory == "cpa":
        if output_labels is not None:
            raise HardwireError("a stack network only rejects or accepts. Leave out output_labels.")
        net, hinted, fact = _with_stack(source, hinting, actions, dtype)
    else:
        assert isinstance(source, FiniteMachine)
        net, hinted, fact = _finite(
            source, memory, hinting, free_half, activation, dtype, output_labels
        )
    masks = tuple((name, mask) for name, mask in hinted.fixed.items() if mask.any())
    facts = [f"hint strength {hinting.strength:g}, noise {hinting.noise:g}: {fact}"]
    facts += [f"{sum(int(mask.sum()) for _, mask in masks):,} weights are fixed"] * bool(masks)
    network: Network = wrap(net, None, Recipe(facts=tuple(facts), fixed=masks))
    return network


def _finite(
    machine: FiniteMachine,
    memory: str,
    hinting: Hinting,
    free_half: str | None,
    activation: str,
    dtype: str,
    labels: Any,
) -> tuple[Net, HintedArrays, str]:
    if labels is not None:
        listed = labels if isinstance(labels, Iterable) else [labels]
        labels = symbols_of([label for label in listed if label is not None], "output_labels")
    known = knowledge(machine, hinting, labels)
    if free_half is not None:
        hinted = finite.pair(known, hinting, free_half == "cascade")
    else:
        hinted = (finite.second_order if memory == "slsocc" else finite.first_order)(known, hinting)
    hinted = replace(hinted, arrays=hinting.shaken(hinted.arrays, hinted.fixed))
    if activation == "tanh":
        hinted = finite.with_tanh(hinted)
    names = {"alphabet": known.alphabet, "output_labels": known.labels}
    kind = lookup(memory).part("net")
    net = kind.from_arrays(
        hinted.arrays, **names, unit_names=hinted.unit_names, activation=activation, dtype=dtype
    )
    return net, hinted, known.summary


def _with_stack(
    machine: Machine, hinting: Hinting, actions: Ints, dtype: str
) -> tuple[Net, HintedArrays, str]:
    if isinstance(machine, DPDA):
        rules = stack.from_moves(machine, hinting)
    elif isinstance(machine, DFA):
        rules = stack.from_actions(machine, hinting, actions)
    else:
        raise HardwireError("a stack network gives one verdict, so it takes a DFA or a DPDA.")
    hinted, wiring = stack.third_order(rules, hinting)
    arrays = hinting.shaken(hinted.arrays, hinted.fixed)
    net = StackNet(
        alphabet=machine.alphabet,
        output_labels=ACCEPTOR_LABELS,
        unit_names=hinted.unit_names,
        activation="sigmoid",
        dtype=dtype,
        wiring=wiring,
        h0=rounded(arrays["h0"], dtype),
        bias=rounded(arrays["bias"], dtype),
        w=stack_weights(arrays["W"], dtype),
    )
    rows = rules.certainty
    return net, hinted, f"{np.count_nonzero(rows):,} of {rows.size:,} controller rows are wired"


def _require_memory(
    machine: Machine, memory: str, stacked: bool, free_half: str | None, spare_units: int
) -> None:
    if memory == "lrsi":
        raise HardwireError(
            "no weight of a cascade stands for one move, so it takes no hints. For a wired memory "
            'beside a free cascade, give free_half="cascade".'
        )
    require_choice("the memory of a hint", memory, ("slsocc", "slfocc", "cpa"))
    require_room(memory, machine)
    if stacked and memory != "cpa":
        raise HardwireError(f"a {memory} network has no stack to push or pop. Use the memory cpa.")
    if free_half is not None:
        require_choice("free_half", free_half, ("dense", "cascade"))
        if memory != "slfocc" or not spare_units:
            raise HardwireError(
                "a pair is two first-order memories. Give a finite machine, the memory slfocc, "
                "and the size of the free half as spare_units."
            )


def _certainties(certainty: object) -> dict[Any, float]:
    if not isinstance(certainty, Mapping | None):
        raise HardwireError('certainty must map rules to numbers, as in {("q0", "a"): 0.5}.')
    for rule, value in (certainty or {}).items():
        require_share(f"the certainty of {rule!r:.80}", value)
    return dict(certainty or {})


def _fixed_rules(fixed: object) -> bool | list[Any]:
    if isinstance(fixed, bool | np.bool_):
        return bool(fixed)
    # A tuple of strings could be one move, or the outputs of several states.
    lone = isinstance(fixed, tuple) and any(isinstance(part, str) for part in fixed)
    if lone or isinstance(fixed, str | Mapping) or not isinstance(fixed, Iterable):
        raise HardwireError('fixed must be True, or a list of rules, as in [("q0", "a"), "q1"].')
    return list(fixed)


def _actions(machine: Machine, push: Iterable[str], pop: Iterable[str]) -> Ints:
    """For each symbol, +1 if it pushes, -1 if it pops, and otherwise 0."""
    pushed, popped = (
        set(symbols_of(list(given) if isinstance(given, Iterable) else given, name))
        for name, given in (("push", push), ("pop", pop))
    )
    if (pushed or popped) and isinstance(machine, DPDA):
        raise HardwireError(
            "a DPDA's own moves say what it pushes and pops. Leave out push and pop."
        )
    if strange := sorted((pushed | popped).difference(machine.alphabet)):
        raise HardwireError(
            f"push and pop name {listing(strange)}, which the alphabet "
            f"{listing(machine.alphabet)} lacks. Give lists of its symbols."
        )
    if both := sorted(pushed & popped):
        raise HardwireError(f"{listing(both)} cannot both push and pop. Name each symbol once.")
    return np.array([(a in pushed) - (a in popped) for a in machine.alphabet])
