"""The catalogue's pushdown automata."""

from collections.abc import Callable
from itertools import product
from typing import Any

from hardwire.automata.catalog.finite import brackets, seeded
from hardwire.automata.pushdown import ACCEPT_BY, DPDA
from hardwire.support import limits
from hardwire.support.errors import require_share


def anbn() -> DPDA:
    """n letters a and then n letters b, for n from 0."""
    moves = [("a", "a", "", "a", "A"), ("a", "b", "A", "b", ""), ("b", "b", "A", "b", "")]
    return DPDA(moves, start="a", initial_stack="", accept_by="empty_stack")


def dyck(kinds: int) -> DPDA:
    """Balanced brackets."""
    pairs = brackets(kinds)
    moves: list[tuple[Any, ...]] = [("q", [opening], [], "q", [opening]) for opening, _ in pairs]
    moves += [("q", [closing], [opening], "q", []) for opening, closing in pairs]
    alphabet = [bracket for pair in pairs for bracket in pair]
    return DPDA(moves, start="q", initial_stack="", accept_by="empty_stack", alphabet=alphabet)


def marked_palindromes() -> DPDA:
    """A word of a and b, then c, then that word backwards."""
    moves = [("store", letter, "", "store", letter) for letter in "ab"]
    moves += [("store", "c", "", "match", ""), ("match", "", "Z", "done", "Z")]
    moves += [("match", letter, letter, "match", "") for letter in "ab"]
    return DPDA(moves, start="store", accepting=["done"])


def random_dpda(
    states: int,
    symbols: int = 2,
    stack_symbols: int = 2,
    *,
    seed: int = 0,
    density: float = 0.9,
    lambdas: float = 0.25,
    accept_by: str | None = None,
) -> DPDA:
    """A random DPDA. Each move pops one symbol and pushes up to three.

    A state and top have a lambda move with probability ``lambdas``, so lambda loops occur.
    Otherwise each move is there with probability ``density``. Half the states accept, and
    ``accept_by`` is drawn unless given.
    """
    random = seeded(seed, density, states=states, symbols=symbols, stack_symbols=stack_symbols)
    require_share("lambdas", lambdas)
    limits.TRANSITIONS.check(int(states) * int(symbols) * int(stack_symbols), "the machine")
    names, letters = [f"q{q}" for q in range(states)], [str(a) for a in range(symbols)]
    tops = [chr(ord("Z") - k) if stack_symbols <= 26 else f"Z{k}" for k in range(stack_symbols)]
    moves: list[tuple[Any, ...]] = []
    for state, top in product(names, tops):
        reads = [[a] for a in letters if random.random() < density]
        if random.random() < lambdas:
            reads = [[]]
        for read in reads:
            push = [tops[k] for k in random.integers(stack_symbols, size=random.integers(4))]
            moves.append((state, read, [top], names[random.integers(states)], push))
    return DPDA(
        moves,
        start=names[0],
        accepting=[state for state in names if random.random() < 0.5],
        accept_by=accept_by or ACCEPT_BY[random.integers(len(ACCEPT_BY))],
        initial_stack=tops[:1],
        alphabet=letters,
        states=names,
    )


MACHINES: dict[str, Callable[..., DPDA]] = {
    "anbn": anbn,
    "dyckK": dyck,
    "marked-palindromes": marked_palindromes,
}
