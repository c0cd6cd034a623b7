"""The tasks on which today's sequence models are tested for tracking a state.

FLaRe's are the regular languages of Butoi, Khalighinejad, Svete, Valvoda, Cotterell and DuSell,
"Training Neural Networks as Recognizers of Formal Languages", 2025, with that benchmark's symbols.
"""

import operator
from collections.abc import Callable
from functools import partial
from itertools import combinations, permutations

from hardwire.automata.catalog.finite import bounded_dyck
from hardwire.automata.finite import DFA, FiniteMachine, Moore

_MODULUS = 5
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def _products(degree: int, only_even: bool) -> dict[str, dict[str, str]]:
    """Each element times each, the identity first. ``231`` takes 1 to 2, 2 to 3 and 3 to 1."""
    digits = "123456789"[:degree]
    elements = ["".join(images) for images in permutations(digits)]
    if only_even:
        elements = [element for element in elements if _inversions(element) % 2 == 0]
    return {
        first: {then: first.translate(str.maketrans(digits, then)) for then in elements}
        for first in elements
    }


def _inversions(element: str) -> int:
    return sum(earlier > later for earlier, later in combinations(element, 2))


def word_problem(degree: int, only_even: bool) -> DFA:
    """The words of permutations whose product, from left to right, is the identity."""
    moves = _products(degree, only_even)
    return DFA(moves, start=min(moves), accepting=[min(moves)])


def running_product(degree: int, only_even: bool) -> Moore:
    """The same, with the product so far as the output."""
    moves = _products(degree, only_even)
    return Moore(moves, start=min(moves), outputs={element: element for element in moves})


def flip_flop() -> DFA:
    """0 and 1 write a bit, and i is ignored. It accepts while the bit is 1."""
    return DFA.from_table([[0, 1, 0], [0, 1, 1]], [0, 1], alphabet="01i")


def cycle_navigation() -> DFA:
    """Steps left, right or nowhere around a cycle of five places, and then the place reached."""
    moves = {
        str(place): {
            "<": str((place - 1) % _MODULUS),
            ">": str((place + 1) % _MODULUS),
            "=": str(place),
            str(place): "done",
        }
        for place in range(_MODULUS)
    }
    return DFA(moves, start="0", accepting=["done"])


def modular_arithmetic() -> DFA:
    """True equations modulo 5, such as ``1+2*3=4``, worked from left to right."""
    values = range(_MODULUS)
    moves = {"start": {str(value): str(value) for value in values}}
    for left in values:
        moves[str(left)] = {sign: f"{left}{sign}" for sign in (*_OPERATORS, "=")}
        moves[f"{left}="] = {str(left): "done"}
        for sign, apply in _OPERATORS.items():
            results = {str(right): str(apply(left, right) % _MODULUS) for right in values}
            moves[f"{left}{sign}"] = results
    return DFA(moves, start="start", accepting=["done"])


def _flare_dyck() -> DFA:
    machine = bounded_dyck(2, 3)
    accepting = [state in machine.accepting for state in machine.states]
    return DFA.from_table(machine.table, accepting, alphabet=["(0", ")0", "(1", ")1"])


_GROUPS = {"s3": (3, False), "s4": (4, False), "a5": (5, True), "s5": (5, False)}

# The rows of δ over "0" and "1", and each state's output.
_TABLES = {
    "flare-even-pairs": ([[1, 2], [1, 3], [4, 2], [1, 3], [4, 2]], [1, 1, 1, 0, 0]),
    "flare-repeat-01": ([[1, -1], [-1, 0]], [1, 0]),
    "flare-parity": ([[0, 1], [1, 0]], [0, 1]),
    "flare-first": ([[-1, 1], [1, 1]], [0, 1]),
}

MACHINES: dict[str, Callable[..., FiniteMachine]] = {
    **{name: partial(word_problem, *group) for name, group in _GROUPS.items()},
    **{f"{name}-product": partial(running_product, *group) for name, group in _GROUPS.items()},
    "flip-flop": flip_flop,
    "flipflop": flip_flop,
    **{name: partial(DFA.from_table, *rows) for name, rows in _TABLES.items()},
    "flare-cycle-navigation": cycle_navigation,
    "flare-modular-arithmetic": modular_arithmetic,
    "flare-dyck-2-3": _flare_dyck,
}
