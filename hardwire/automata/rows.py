"""Checks on machines that are written as a list of moves."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from hardwire.automata.names import require_distinct, require_strings
from hardwire.support import limits
from hardwire.support.errors import HardwireError, listing


def five_parts(moves: Iterable[Any], parsed: type[Any], form: str) -> list[Sequence[Any]]:
    """The parts of each move, which is a row like ``form`` or is already ``parsed``."""
    if not isinstance(moves, Iterable) or isinstance(moves, str | Mapping):
        raise HardwireError(f"moves must be a list of {form}, not a {type(moves).__name__}.")
    names = [field.name for field in fields(parsed)]
    rows = [[getattr(m, name) for name in names] if isinstance(m, parsed) else m for m in moves]
    limits.TRANSITIONS.check(len(rows), "the machine")
    for row in rows:
        if not isinstance(row, tuple | list) or len(row) != 5:
            raise HardwireError(f"{row!r} is not a move. Give {form}.")
    return list(rows)


def symbols_of(word: Iterable[str], role: str) -> tuple[str, ...]:
    """A string's characters, or a list's symbols."""
    if not isinstance(word, str | tuple | list):
        raise HardwireError(f"{role} is {word!r}. Give a string, or a list of symbols.")
    require_strings(word, "symbol")
    if "" in tuple(word):
        raise HardwireError(f"{role} holds an empty symbol. Leave it out.")
    return tuple(word)


def choose_states(used: list[str], start: str, given: Iterable[str] | None) -> tuple[str, ...]:
    """``given``, which must hold every state that is ``used``; or else those, as first met."""
    require_strings([*used, start], "state")
    met = tuple(dict.fromkeys(used or [start]))
    states = met if given is None else state_names(given, "states")
    limits.STATES.check(len(states), "the machine")
    require_distinct(states, "state")
    some_states(start, states, "start")
    some_states(met, states, "used")
    return states


def by_state(moves: Iterable[Any], states: Iterable[str]) -> dict[str, tuple[Any, ...]]:
    """The moves out of each state."""
    groups: dict[str, list[Any]] = {state: [] for state in states}
    for move in moves:
        groups[move.state].append(move)
    return {state: tuple(group) for state, group in groups.items()}


def some_states(chosen: Iterable[str], states: tuple[str, ...], role: str) -> tuple[str, ...]:
    """``chosen``, in the order of ``states``, which must hold them all."""
    wanted = set(state_names(chosen, role))
    if unknown := wanted.difference(states):
        raise HardwireError(
            f"the {role} state {min(unknown)!r} is not among {listing(states)}. "
            "Correct the name, or list it under states."
        )
    return tuple(state for state in states if state in wanted)


def state_names(given: Iterable[str], role: str) -> tuple[str, ...]:
    """One name or several. A mapping is refused, or ``{"q": False}`` would list q."""
    if not isinstance(given, Iterable) or isinstance(given, Mapping):
        raise HardwireError(f"{role} is {given!r:.60}. Give a list of state names.")
    names = (given,) if isinstance(given, str) else tuple(given)
    require_strings(names, "state")
    return tuple(sorted(names)) if isinstance(given, set | frozenset) else names
