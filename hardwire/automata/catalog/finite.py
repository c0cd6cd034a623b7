"""The catalogue's finite machines."""

from collections.abc import Callable
from functools import partial

import numpy as np

from hardwire.automata.finite import DFA, Mealy, Moore
from hardwire.support import limits
from hardwire.support.errors import require_share, require_whole

_BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"), ("<", ">"))

# The rows of δ over "0" and "1", and each state's output.
_TABLES = {
    "tomita1": ([[1, 0], [1, 1]], [1, 0]),
    "tomita2": ([[2, 1], [0, 2], [2, 2]], [1, 0, 0]),
    "tomita3": ([[0, 1], [2, 0], [3, 4], [2, 1], [4, 4]], [1, 1, 0, 1, 0]),
    "tomita4": ([[1, 0], [2, 0], [3, 0], [3, 3]], [1, 1, 1, 0]),
    "tomita5": ([[1, 2], [0, 3], [3, 0], [2, 1]], [1, 0, 0, 0]),
    "tomita6": ([[1, 2], [2, 0], [0, 1]], [1, 0, 0]),
    "tomita7": ([[0, 1], [2, 1], [2, 3], [4, 3], [4, 4]], [1, 1, 1, 1, 0]),
    "parity": ([[0, 1], [1, 0]], [1, 0]),
    "ends-in-11": ([[0, 1], [0, 2], [0, 2]], [0, 0, 1]),
    "theorem-4-4": ([[1, 1], [2, 3], [3, 0], [0, 2]], [1, 0, 0, 0]),
}


def modulo(n: int) -> DFA:
    """The number of 1s is a multiple of n."""
    states = _states(n, 2)
    return DFA.from_table(np.stack([states, (states + 1) % n], axis=1), states == 0)


def resettable_counter(n: int) -> DFA:
    """A 0 counts modulo n and a 1 resets, so every state leads to state 0."""
    states = _states(n, 2)
    return DFA.from_table(np.stack([(states + 1) % n, np.zeros_like(states)], axis=1), states == 0)


def brackets(kinds: int) -> list[tuple[str, str]]:
    """Opening and closing brackets. Past four kinds, they are ``(1``, ``)1`` and so on."""
    limits.SYMBOLS.check(2 * kinds, "the machine")
    if kinds > len(_BRACKETS):
        return [(f"({kind}", f"){kind}") for kind in range(1, kinds + 1)]
    return list(_BRACKETS[:kinds])


def bounded_dyck(kinds: int, depth: int) -> DFA:
    """Balanced brackets that nest no deeper than ``depth``. A state is the open brackets."""
    alphabet = [bracket for pair in brackets(kinds) for bracket in pair]
    count = depth + 1 if kinds == 1 else (kinds ** (min(depth, 64) + 1) - 1) // (kinds - 1)
    # Stacks are numbered like a heap: the children of s are kinds * s + 1 + kind.
    stacks = _states(count, 2 * kinds)
    columns = []
    for kind in range(kinds):
        child = kinds * stacks + 1 + kind
        closes = (stacks > 0) & ((stacks - 1) % kinds == kind)
        columns += [np.where(child < count, child, -1), np.where(closes, (stacks - 1) // kinds, -1)]
    return DFA.from_table(np.stack(columns, axis=1), stacks == 0, alphabet=alphabet)


def seeded(seed: int, density: float, **sizes: int) -> np.random.Generator:
    """The generator of a random machine, once its arguments are checked."""
    for name, size in sizes.items():
        require_whole(name, size, 1)
    require_share("density", density)
    return np.random.default_rng(require_whole("seed", seed))


def random_dfa(states: int, symbols: int = 2, *, seed: int = 0, density: float = 1.0) -> DFA:
    """A random DFA. Each move is there with probability ``density``.

    Every state is reachable. Targets are otherwise uniform, and half the states accept.
    """
    random = seeded(seed, density, states=states, symbols=symbols)
    later = _states(states, symbols)[1:]
    table = random.integers(states, size=(states, symbols))
    table[random.random(table.shape) >= density] = -1
    # Give each later state q a move into it from an earlier state, so that all are reachable.
    # Its slot in the table is the q-th of these, moved back if that lies in row q or beyond.
    slots = np.sort(random.choice(table.size, size=len(later), replace=False))
    table.ravel()[np.minimum(slots, later * symbols - 1)] = later
    return DFA.from_table(table, random.random(states) < 0.5)


def random_moore(
    states: int, symbols: int = 2, outputs: int = 2, *, seed: int = 0, density: float = 1.0
) -> Moore:
    """A random Moore machine, drawn like :func:`random_dfa`, with uniform outputs."""
    dfa = random_dfa(states, symbols, seed=seed, density=density)
    said = dict(zip(dfa.states, _outputs(outputs, states, seed), strict=True))
    return Moore(dfa.transitions, start=dfa.start, outputs=said, alphabet=dfa.alphabet)


def random_mealy(
    states: int, symbols: int = 2, outputs: int = 2, *, seed: int = 0, density: float = 1.0
) -> Mealy:
    """A random Mealy machine, drawn like :func:`random_dfa`, with uniform outputs."""
    dfa = random_dfa(states, symbols, seed=seed, density=density)
    said = iter(_outputs(outputs, states * symbols, seed))
    moves = {q: {a: (r, next(said)) for a, r in row.items()} for q, row in dfa.transitions.items()}
    return Mealy(moves, start=dfa.start, alphabet=dfa.alphabet)


def _outputs(outputs: int, count: int, seed: int) -> list[str]:
    require_whole("outputs", outputs, 1)
    return [f"y{k}" for k in np.random.default_rng([seed, 1]).integers(outputs, size=count)]


def _states(count: int, symbols: int) -> np.ndarray:
    limits.STATES.check(count, "the machine")
    limits.TRANSITIONS.check(int(count) * int(symbols), "the machine")
    return np.arange(count)


MACHINES: dict[str, Callable[..., DFA]] = {
    **{name: partial(DFA.from_table, *rows) for name, rows in _TABLES.items()},
    "modN": modulo,
    "resetN": resettable_counter,
    "dyckK-depthN": bounded_dyck,
}
