"""The catalogue's tasks, each against its definition."""

import re
from functools import reduce
from itertools import pairwise, product

import numpy as np
import pytest
from sympy.combinatorics import Permutation

import hardwire as hw


def permutation(symbol):
    return Permutation([int(digit) - 1 for digit in symbol])


@pytest.mark.parametrize(("name", "order"), [("s3", 6), ("s4", 24), ("a5", 60), ("s5", 120)])
def test_a_word_problem_multiplies_as_sympy_does(name, order):
    problem, tracker = hw.catalog.get(name), hw.catalog.get(f"{name}-product")
    assert len(problem.alphabet) == len(problem.minimize().states) == order
    assert all(permutation(a).is_even for a in problem.alphabet) == (name == "a5")
    for word in np.random.default_rng(0).choice(problem.alphabet, (30, 5)).tolist():
        total = reduce(Permutation.__mul__, map(permutation, word))
        assert permutation(tracker.run(word).outputs[-1]) == total
        assert problem.run(word).accept == total.is_Identity
        inverse = "".join(str(image + 1) for image in (~total).array_form)
        assert problem.run([*word, inverse]).accept


def is_true_equation(text):
    if not re.fullmatch(r"\d([-+*]\d)*=\d", text):
        return False
    value = int(text[0])
    for sign, digit in re.findall(r"([-+*])(\d)", text):
        value = {"+": value + int(digit), "-": value - int(digit), "*": value * int(digit)}[sign]
    return value % 5 == int(text[-1])


def names_its_place(text):
    return re.fullmatch(r"[<>=]*\d", text) and (text.count(">") - text.count("<")) % 5 == int(
        text[-1]
    )


def is_balanced_to_depth_3(text):
    depths = np.cumsum([0] + [1 if sign == "(" else -1 for sign in text[::2]])
    for _ in text:
        text = text.replace("(0)0", "").replace("(1)1", "")
    return not text and depths.max() <= 3


DEFINITIONS = {
    "flip-flop": (7, lambda text: text.rstrip("i").endswith("1")),
    "flare-even-pairs": (9, lambda text: sum(a != b for a, b in pairwise(text)) % 2 == 0),
    "flare-repeat-01": (9, lambda text: re.fullmatch("(01)*", text)),
    "flare-parity": (9, lambda text: text.count("1") % 2 == 1),
    "flare-first": (9, lambda text: text.startswith("1")),
    "flare-cycle-navigation": (4, names_its_place),
    "flare-modular-arithmetic": (5, is_true_equation),
    "flare-dyck-2-3": (6, is_balanced_to_depth_3),
}


@pytest.mark.parametrize("name", DEFINITIONS)
def test_a_language_is_what_its_definition_says(name):
    machine, (longest, holds) = hw.catalog.get(name), DEFINITIONS[name]
    for length in range(longest + 1):
        for word in product(machine.alphabet, repeat=length):
            assert machine.run(word).accept == bool(holds("".join(word))), word


def test_flares_dyck_stops_at_depth_3():
    assert not hw.catalog.get("flare-dyck-2-3").run(4 * ["(0"] + 4 * [")0"]).accept


def test_bounded_dyck_has_the_brackets_and_the_words_of_the_unbounded():
    bounded, unbounded = hw.catalog.get("dyck6-depth2"), hw.catalog.get("dyck6")
    assert bounded.alphabet == unbounded.alphabet and len(bounded.states) == 1 + 6 + 36
    for word in product(["(1", ")1", "(6", ")6"], repeat=4):
        assert bounded.run(word).accept == unbounded.run(word).accept
    assert not bounded.run(3 * ["(6"] + 3 * [")6"]).accept


@pytest.mark.parametrize("name", ["dyck999999999999-depth1", "dyck200-depth999999999999"])
def test_too_large_a_bounded_dyck_is_refused(name):
    with pytest.raises(hw.HardwireError, match="HARDWIRE_MAX_"):
        hw.catalog.get(name)
