"""The catalogue's Turing machines."""

from collections.abc import Callable
from functools import partial
from itertools import product

from hardwire.automata.catalog.finite import seeded
from hardwire.automata.turing import TuringMachine
from hardwire.support import limits

# The binary machines that run longest from a blank tape: 6, 21, 107 and 47,176,870 moves.
_BEAVERS = {
    "bb2": "1RB 1LB 1LA 1RZ",
    "bb3": "1RB 1RZ 1LB 0RC 1LC 1LA",
    "bb4": "1RB 1LB 1LA 0LC 1RZ 1LD 1RD 0RA",
    "bb5": "1RB 1LC 1RC 1RB 1RD 0LE 1LA 1LD 1RZ 0LA",
}


def busy_beaver(table: str) -> TuringMachine:
    """From a write, a direction and a target for each of A0, A1, B0 and so on."""
    cells = zip(product("ABCDE", "01"), table.split(), strict=False)
    moves = [(*place, *action) for place, action in cells]
    states = [*sorted({move[0] for move in moves}), "Z"]
    return TuringMachine(moves, start="A", blank="0", halting=["Z"], states=states)


def anbncn() -> TuringMachine:
    """n each of a, b and c, in that order, for n from 0. Each sweep marks one of each."""
    moves = [
        ("mark a", "a", "A", "R", "mark b"),
        ("mark a", "B", "B", "R", "check"),
        ("mark a", "_", "_", "S", "accept"),
        ("mark b", "b", "B", "R", "mark c"),
        ("mark c", "c", "C", "L", "return"),
        ("return", "A", "A", "R", "mark a"),
        ("check", "_", "_", "S", "accept"),
    ]
    moves += _sweeps({"mark b": "aB", "mark c": "bC", "check": "BC"}, "R")
    moves += _sweeps({"return": "abBC"}, "L")
    return TuringMachine(moves, start="mark a", accepting=["accept"])


def binary_addition() -> TuringMachine:
    """Turns ``101+11`` into ``1000``. It has no notion of acceptance.

    It takes the last digit of the second number, and adds it to the last unmarked digit of the
    first, which it marks by writing o for 0 or i for 1.
    """
    moves = [
        ("to end", "_", "_", "L", "take"),
        ("take", "+", "_", "L", "unmark"),
        ("unmark", "o", "0", "L", "unmark"),
        ("unmark", "i", "1", "L", "unmark"),
        ("unmark", "_", "_", "R", "done"),
        ("add 0", "1", "i", "R", "to end"),
        ("add 1", "1", "o", "L", "carry"),
        ("carry", "1", "0", "L", "carry"),
    ]
    for digit in "01":
        moves += [("take", digit, "_", "L", f"hold {digit}")]
        moves += [(f"hold {digit}", "+", "+", "L", f"add {digit}")]
    for state, written in (("add 0", "o"), ("add 1", "i"), ("carry", "1")):
        moves += [(state, zero, written, "R", "to end") for zero in "0_"]
    moves += _sweeps({"to end": "01oi+"}, "R")
    passes = {"hold 0": "01", "hold 1": "01", "add 0": "oi", "add 1": "oi", "unmark": "01"}
    return TuringMachine(moves + _sweeps(passes, "L"), start="to end", halting=["done"])


def _sweeps(passes: dict[str, str], direction: str) -> list[tuple[str, str, str, str, str]]:
    """Moves by which each state passes over its symbols."""
    return [(q, s, s, direction, q) for q, symbols in passes.items() for s in symbols]


def random_turing(
    states: int, symbols: int = 2, *, tapes: int = 1, seed: int = 0, density: float = 0.95
) -> TuringMachine:
    """A random Turing machine with ``states`` working states and one that accepts.

    The blank is "0". Each move is there with probability ``density``, and is otherwise uniform.
    """
    random = seeded(seed, density, states=states, symbols=symbols, tapes=tapes)
    limits.TAPES.check(tapes, "the machine")
    limits.TRANSITIONS.check(int(states) * int(symbols) ** int(tapes), "the machine")
    names, letters = [*(f"q{q}" for q in range(states)), "accept"], [*map(str, range(symbols))]
    moves = [
        (
            state,
            read,
            [letters[s] for s in random.integers(symbols, size=tapes)],
            ["LRS"[k] for k in random.integers(3, size=tapes)],
            names[random.integers(states + 1)],
        )
        for state, read in product(names[:-1], product(letters, repeat=tapes))
        if random.random() < density
    ]
    return TuringMachine(
        moves,
        start="q0",
        blank="0",
        accepting="accept",
        tapes=tapes,
        alphabet=letters,
        states=names,
    )


MACHINES: dict[str, Callable[..., TuringMachine]] = {
    "anbncn": anbncn,
    "binary-addition": binary_addition,
    **{name: partial(busy_beaver, table) for name, table in _BEAVERS.items()},
}
