"""The memories that take hints, each with its builder. One with no entry here is refused."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hardwire.automata.finite import FiniteMachine
from hardwire.automata.pushdown import DPDA
from hardwire.encodings.hints import finite, gated, linear, stack
from hardwire.encodings.hints.request import Hinted, Hinting
from hardwire.encodings.request import Built, Recipe
from hardwire.support.errors import HardwireError, require_choice


@dataclass(frozen=True, slots=True, kw_only=True)
class Hintable:
    """How one memory takes hints.

    Attributes:
        build: Wires a partial machine. That is a finite one, unless the memory ``has_stack``.
        activations: The values of ``activation`` that the builder honours.
        has_stack: Whether it takes a DPDA, or a DFA with symbols that push and pop.
        takes_free_half: Whether it can be Frasconi's pair of a wired and a free memory.
    """

    build: Callable[[Any, Hinting], Hinted]
    activations: tuple[str, ...] = ("sigmoid",)
    has_stack: bool = False
    takes_free_half: bool = False


# The default is the first that suits the request.
HINTABLE = {
    "slsocc": Hintable(build=finite.second_order, activations=("sigmoid", "tanh")),
    "slfocc": Hintable(
        build=finite.first_order, activations=("sigmoid", "tanh"), takes_free_half=True
    ),
    "cpa": Hintable(build=stack.third_order, has_stack=True),
    # A gated unit has both functions, so neither name is wrong.
    "lstm": Hintable(build=gated.lstm, activations=("sigmoid", "tanh")),
    "gru": Hintable(build=gated.gru, activations=("sigmoid", "tanh")),
    "linear": Hintable(build=linear.linear),
}

# The memories that a user may well ask for, and why each takes no hints.
_REFUSALS = {
    "lrsi": "no weight of a cascade stands for one move, so it takes no hints. For a wired memory "
    'beside a free cascade, give free_half="cascade".'
}


def choose_memory(machine: FiniteMachine | DPDA, memory: str | None, hinting: Hinting) -> str:
    """``memory`` if it takes hints, or the default if it is None."""
    if memory:
        if isinstance(memory, str) and memory in _REFUSALS:
            raise HardwireError(_REFUSALS[memory])
        require_choice("the memory of a hint", memory, tuple(HINTABLE))
        return memory
    if _needs_stack(machine, hinting):
        return next(name for name, entry in HINTABLE.items() if entry.has_stack)
    if hinting.free_half is not None:
        return next(name for name, entry in HINTABLE.items() if entry.takes_free_half)
    return next(iter(HINTABLE))


def build(machine: FiniteMachine | DPDA, memory: str, hinting: Hinting) -> Built:
    """The hinted network, with its fixed weights and its summary."""
    entry = HINTABLE[memory]
    if _needs_stack(machine, hinting) and not entry.has_stack:
        raise HardwireError(f"a {memory} network has no stack to push or pop. Use the memory cpa.")
    if hinting.free_half is not None:
        require_choice("free_half", hinting.free_half, ("dense", "cascade"))
        if not (entry.takes_free_half and hinting.spare_units):
            raise HardwireError(
                "a pair is two first-order memories. Give a finite machine, the memory slfocc, "
                "and the size of the free half as spare_units."
            )
    require_choice("activation", hinting.activation, entry.activations)
    hinted = entry.build(machine, hinting)
    masks = tuple((name, mask) for name, mask in hinted.fixed.items() if mask.any())
    facts = [f"hint strength {hinting.strength:g}, noise {hinting.noise:g}: {hinted.summary}"]
    if masks:
        facts.append(f"{sum(int(mask.sum()) for _, mask in masks):,} weights are fixed")
    return Built(hinted.net, Recipe(facts=tuple(facts), fixed=masks))


def _needs_stack(machine: FiniteMachine | DPDA, hinting: Hinting) -> bool:
    return isinstance(machine, DPDA) or bool(hinting.actions.any())
