"""What is known of a machine, as a network to start training from."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from hardwire.api.machines import as_machine
from hardwire.api.network import Network
from hardwire.automata.finite import FiniteMachine
from hardwire.automata.machine import Machine
from hardwire.automata.pushdown import DPDA
from hardwire.automata.rows import symbols_of
from hardwire.encodings.hints.memories import build, choose_memory
from hardwire.encodings.hints.request import Hinting
from hardwire.memories import unaliased
from hardwire.networks.floats import dtype_name
from hardwire.proofs.verdicts import require_room
from hardwire.storage.bundle import wrap
from hardwire.support.arrays import Ints
from hardwire.support.errors import (
    HardwireError,
    listing,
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
        memory: ``slsocc`` (the default), ``slfocc``, ``lstm``, ``gru``, ``linear``, or ``cpa``
            (the default with a stack).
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
        activation: ``sigmoid``, or for ``slsocc`` and ``slfocc`` also ``tanh``.
        dtype: The format of the weights.
        output_labels: All of a transducer's outputs, if its known part does not give them all.
    """
    source = as_machine(machine)
    if not isinstance(source, FiniteMachine | DPDA):
        raise HardwireError(
            "hints are for finite and pushdown automata. To train from a Turing machine, compile "
            "it and call export.to_torch."
        )
    if not source.alphabet:
        raise HardwireError(
            "the machine has no symbols, so nothing can be learned. Give alphabet=."
        )
    hinting = Hinting(
        strength=require_number("strength", strength),
        certainty=_certainties(certainty),
        fixed=_fixed_rules(fixed),
        spare_units=require_whole("spare_units", spare_units),
        noise=require_number("noise", noise),
        seed=require_whole("seed", seed),
        free_half=free_half,
        actions=_actions(source, push, pop),
        activation=activation,
        dtype=dtype_name(dtype),
        output_labels=None if output_labels is None else _labels(output_labels),
    )
    memory = choose_memory(source, unaliased(memory), hinting)
    require_room(memory, source)
    built = build(source, memory, hinting)
    network: Network = wrap(built.net, None, built.recipe)
    return network


def _labels(labels: Any) -> tuple[str, ...]:
    listed = labels if isinstance(labels, Iterable) else [labels]
    return symbols_of([label for label in listed if label is not None], "output_labels")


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
    actions = dict.fromkeys(pushed, 1) | dict.fromkeys(popped, -1)
    return np.array([actions.get(symbol, 0) for symbol in machine.alphabet])
