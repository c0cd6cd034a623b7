"""Small pushdown automata that several tests share."""

import random
from itertools import product

import hardwire as hw
from hardwire.automata.pushdown import ACCEPT_BY

# The thesis's own class: it starts on the bare bottom, and pushes only what it reads.
BRACKETS = hw.DPDA(
    [
        ("live", "(", "", "live", "("),
        ("live", ")", "(", "live", ""),
        ("live", ")", None, "dead", ""),
        ("dead", "(", "", "dead", ""),
        ("dead", ")", "", "dead", ""),
    ],
    start="live",
    accepting="live",
    accept_by="final_state_and_empty_stack",
    initial_stack="",
)
LAMBDA_LOOP = hw.DPDA(
    [("0", "", "Z", "1", "ZZ"), ("1", "", "Z", "0", "Z")], start="0", accepting="1", alphabet="a"
)


def words(alphabet, longest):
    return [word for length in range(longest + 1) for word in product(alphabet, repeat=length)]


def wordy_dpda(seed):
    """A random DPDA whose moves read, pop and push strings. A move that clashes is left out."""
    draw, moves = random.Random(seed), []

    def string(symbols, lengths):
        return "".join(draw.choices(symbols, k=draw.choice(lengths)))

    options = {
        "start": "p",
        "states": ["p", "q", "r"],
        "accepting": draw.sample("pqr", 1),
        "accept_by": draw.choice(ACCEPT_BY),
        "initial_stack": string("XY", range(4)),
        "alphabet": "ab",
    }
    for _ in range(25):
        pop = None if draw.random() < 0.15 else string("XY", [0, 1, 1, 2, 2, 3])
        read, push = string("ab", [0, 1, 1, 2, 3]), string("XY", range(4))
        move = (draw.choice("pqr"), read, pop, draw.choice("pqr"), push)
        try:
            hw.DPDA([*moves, move], **options)
            moves.append(move)
        except hw.HardwireError:
            pass
    return hw.DPDA(moves, **options)
