"""From a machine to the first of a builder's networks that is proved right."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace
from typing import NamedTuple, TypeGuard

from hardwire.automata.finite import FiniteMachine
from hardwire.automata.machine import Machine, has_room
from hardwire.automata.pushdown import DPDA
from hardwire.encodings.request import Obstructed, Recipe, Request
from hardwire.memories import MEMORIES, lookup
from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.floats import DTYPES
from hardwire.networks.lookup import LookupNet
from hardwire.proofs import attempts, verdicts
from hardwire.proofs.symbols import Stored, is_tabled, narrowed
from hardwire.results import Verdict
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.errors import HardwireError, NotCertified, require_choice
from hardwire.support.sharing import FEW_SYMBOLS

_COUNTING_SECONDS = 1.0  # The refusal stands without a witness, so it should not wait long for one.
_ALWAYS_HONOURED = ("memory", "dtype", "budget", "max_length")  # All lengths cover any max_length.


class Compiled(NamedTuple):
    net: Stored
    recipe: Recipe
    verdict: Verdict | None


def build(
    machine: Machine, request: Request, *, certify: bool = True, minimize: bool = False
) -> Compiled:
    """Unless ``certify``, the builder's first network, with no verdict."""
    _validate(request)
    _require_room(request.memory, machine)
    source, verdict = _minimal(machine) if minimize else machine, None
    try:
        for net, recipe in _candidates(source, request):
            if not certify:
                return Compiled(net, recipe, None)
            asked = narrowed(net, machine)
            outcome = attempts.direct(asked.net, asked.machine, asked.net.dtype, request.budget)
            verdict = asked.widen(outcome.verdict)
            if _suffices(verdict, request.max_length):
                return Compiled(net, recipe, verdict)
    except Obstructed as obstacle:
        assert isinstance(machine, FiniteMachine)
        raise verdicts.impossible(request.memory, machine, obstacle.witness) from None
    raise NotCertified(_failure(request, verdict))


def _candidates(machine: Machine, request: Request) -> Iterator[tuple[Stored, Recipe]]:
    """The builder's networks. It sees a large alphabet as one symbol of each class."""
    entry = lookup(request.memory)
    if _is_worth_sharing(machine, request):
        shared, asked = machine.shared(), request
        if "bounds" in entry.options and not request.fewest_units:
            asked = replace(request, bounds="tight")  # Each unit costs a weight for every symbol.
        with suppress(Obstructed):  # A witness must number the machine's own letters.
            for built in entry.part("build")(shared.narrow, asked):
                yield replace(shared, narrow=built.net), built.recipe
            return
    for built in entry.part("build")(machine, request):
        yield built.net, built.recipe


def _is_worth_sharing(machine: Machine, request: Request) -> TypeGuard[FiniteMachine]:
    wants_thesis = request.bounds == "thesis" or request.epsilon or request.gain
    return (
        len(machine.alphabet) > FEW_SYMBOLS
        and is_tabled(machine)
        and issubclass(lookup(request.memory).part("net"), LookupNet)
        and not wants_thesis
    )


def _require_room(memory: str, machine: Machine) -> None:
    """Refuse a machine of too strong a class, with words that show it to count if there are any."""
    if has_room(memory, machine):
        return
    if isinstance(machine, DPDA) and lookup(memory).is_finite_state:
        from hardwire.proofs.search.counting import find_counting

        with suppress(OutOfBudget):
            witness = find_counting(machine, Budget.of(_COUNTING_SECONDS))
            if witness is not None:
                raise verdicts.not_regular(memory, machine, witness)
    verdicts.require_room(memory, machine)


def _minimal(machine: Machine) -> Machine:
    if not isinstance(machine, FiniteMachine):
        raise HardwireError("only a finite machine can be minimised. Leave out minimize.")
    return machine.minimize()


def _suffices(verdict: Verdict, max_length: int | None) -> bool:
    if verdict.status == "bounded" and max_length is not None:
        return (verdict.max_length or 0) >= max_length
    return bool(verdict)


def _validate(request: Request) -> None:
    """Refuse a value that means nothing, and an option that the memory would ignore."""
    entry = lookup(request.memory)
    require_choice("dtype", request.dtype, tuple(dict.fromkeys([entry.dtype, *DTYPES])))
    require_choice("activation", request.activation, tuple(ACTIVATIONS))
    for name, values in (("bounds", ("thesis", "tight")), ("output_layers", (0, 1, 2))):
        if getattr(request, name) is not None:
            require_choice(name, getattr(request, name), values)
    for field in fields(request):
        honoured = field.name in (*_ALWAYS_HONOURED, *entry.options)
        if not honoured and getattr(request, field.name) != field.default:
            takers = [name for name, other in MEMORIES.items() if field.name in other.options]
            raise HardwireError(
                f"{field.name} does not apply to the memory {request.memory}. Leave it out, or "
                f"use {', '.join(takers)}."
            )


def _failure(request: Request, verdict: Verdict | None) -> str:
    remedies = _remedies(request, overflows=verdict is None)
    if verdict is None:
        cause = "its weights overflow"
    else:
        reason = verdict.reason if verdict.status == "unknown" else None
        cause = reason or str(verdict).replace("\n ", ";", 1).splitlines()[0]
        if "HARDWIRE_MAX_" in cause:  # It names its own remedy, and no other setting helps.
            remedies = []
        remedies.append("certify=False (--no-certify) for the network without a proof")
    return (
        f"no {request.memory} network for this machine was certified in {request.dtype}: "
        f"{cause.rstrip('.')}. Try {', or '.join(remedies or ['a lower gain'])}."
    )


def _remedies(request: Request, overflows: bool) -> list[str]:
    entry, remedies = lookup(request.memory), []
    if request.gain is not None:
        remedies.append("a lower gain" if overflows else "a higher gain")
    has_tight_bounds = "smallest_weights" in entry.options
    if has_tight_bounds and (request.bounds == "thesis" or request.epsilon or request.gain):
        remedies.append("tight bounds")
    if has_tight_bounds and request.activation == "tanh":
        # Off is -1 for tanh, so every unit adds to every sum. For ReLU it is exactly 0.
        remedies.append("ReLU units (activation='relu'), which a stock RNN can run too")
    elif request.activation != "sigmoid":
        remedies.append("sigmoid units")
    if entry.dtype == "exact":
        if request.dtype != "exact":
            remedies.append("the dtype exact")
    elif request.dtype != "float64":
        remedies.append("a wider dtype")
    return remedies
