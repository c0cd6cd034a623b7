"""From a user's mappings of moves and outputs to arrays of numbers."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hardwire.automata.names import choose_alphabet, require_strings
from hardwire.support import limits
from hardwire.support.arrays import Ints
from hardwire.support.errors import HardwireError


def require_size(states: int, symbols: int) -> None:
    limits.STATES.check(states, "the machine")
    limits.SYMBOLS.check(symbols, "the machine")
    limits.TRANSITIONS.check(states * symbols, "the machine")


def require_mapping(value: object, rule: str) -> None:
    if not isinstance(value, Mapping):
        raise HardwireError(f"{rule}, but a {type(value).__name__} was given.")


def require_rows(transitions: Mapping[str, object]) -> None:
    require_mapping(transitions, "transitions must map each state to its moves")
    for state, row in transitions.items():
        if not isinstance(row, dict):
            require_mapping(row, f"the moves of state {state!r} must map symbols to targets")


def tabulate(
    transitions: Mapping[str, Mapping[str, str]],
    alphabet: Iterable[str] | None,
    start: str,
    also: Iterable[str] = (),
) -> tuple[dict[str, int], tuple[str, ...], Ints]:
    """Number the states and symbols. A state that is only ever a target has no moves."""
    require_rows(transitions)
    targets = [target for row in transitions.values() for target in row.values()]
    named = [*transitions, *targets, *also]
    require_strings([*named, start], "state")
    index = {state: q for q, state in enumerate(dict.fromkeys(named or [start]))}
    read = [symbol for row in transitions.values() for symbol in row]
    symbols = choose_alphabet(read, alphabet)
    require_size(len(index), len(symbols))
    column = {symbol: a for a, symbol in enumerate(symbols)}
    table = np.full((len(index), len(symbols)), -1, dtype=np.int32)
    lengths = np.array([len(row) for row in transitions.values()], dtype=int)
    sources = np.repeat(np.arange(len(lengths)), lengths)
    table[sources, [column[symbol] for symbol in read]] = [index[target] for target in targets]
    return index, symbols, table


def number_outputs(outputs: Sequence[str]) -> tuple[tuple[str, ...], Ints]:
    """The distinct outputs in order, and the index of each of ``outputs`` among them."""
    require_strings(outputs, "output")
    index = {label: k for k, label in enumerate(sorted(set(outputs)))}
    return tuple(index), np.array([index[label] for label in outputs], dtype=np.int32)
