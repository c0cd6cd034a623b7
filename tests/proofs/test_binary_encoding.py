from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.networks.threshold import FIRST_ORDER, LETTER_BIAS, SECOND_ORDER
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.farkas import check_complete, check_refutations, check_weights
from hardwire.proofs.search.binary_encoding import KINDS, Realised, search_all
from hardwire.support.budget import OutOfBudget
from tests.small_machines import plenty

THEOREM = lower(hw.catalog.get("theorem-4-4"))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("off", [0, -1])
def test_all_24_encodings_of_theorem_4_4_are_refuted(kind, off):
    assert search_all(THEOREM, kind, plenty(), off=off).codes.shape == (24, 4, 2)


def test_three_bits_are_enough_for_theorem_4_4():
    assert isinstance(search_all(THEOREM, LETTER_BIAS, plenty(), bits=3), Realised)


@pytest.mark.parametrize("bits", [1, 2, 3, 4])
def test_parity_has_no_first_order_encoding_of_any_length(bits):
    proof = search_all(lower(hw.catalog.get("parity")), FIRST_ORDER, plenty(), bits=bits)
    assert len(proof.codes) == 2**bits * (2**bits - 1)


def by_trying_weights(delta, kind):
    """With two bits and two letters, weights up to 3 give every threshold function."""
    points, sizes = np.array(list(product((0, 1), repeat=2))), range(-3, 4)
    tables = set()
    for weights in product(sizes, repeat=2):
        biases = [0] if kind == SECOND_ORDER else sizes
        column = [tuple(points @ weights + bias > 0) for bias in biases]
        tables |= set(product(column, repeat=2))
    if kind != FIRST_ORDER:
        tables = set(product({one for one, _ in tables}, repeat=2))
    functions = np.array(list(tables))  # By function, letter and code.
    states, letters = np.nonzero(delta >= 0)
    for code in map(np.array, permutations(range(4), len(delta))):
        given = functions[:, letters, code[states]]
        wanted = points[code[delta[states, letters]]]  # By move and unit.
        if all((given == wanted[:, unit]).all(axis=1).any() for unit in (0, 1)):
            return True
    return False


@pytest.mark.parametrize("kind", KINDS)
def test_the_answer_is_what_trying_all_small_weights_gives(kind):
    answers = []
    machines = [hw.catalog.random_dfa(4, seed=seed) for seed in range(15)]
    machines += [hw.catalog.get("tomita4"), hw.from_regex("[01]*1[01]").minimize()]
    for table in map(lower, machines):
        answers.append(isinstance(search_all(table, kind, plenty()), Realised))
        assert answers[-1] == by_trying_weights(table.delta, kind)
    assert set(answers) == {True, False}


def test_no_move_is_asked_of_a_transducer_that_is_stuck():
    answers = set()
    for kind, seed in product(KINDS, range(15)):
        moore = hw.catalog.random_moore(3, 2, 3, seed=seed, density=0.7)
        table = lower(moore)
        taken = np.where((np.arange(len(table.delta)) < 3)[:, None], table.delta, -1)
        possible = isinstance(search_all(table, kind, plenty()), Realised)
        assert possible == by_trying_weights(taken, kind)
        answers.add((possible, by_trying_weights(table.delta, kind)))
    assert answers == {(True, True), (True, False), (False, False)}


def test_a_certificate_that_uses_a_move_that_no_run_takes_is_refused():
    proof, taken = search_all(THEOREM, LETTER_BIAS, plenty()), THEOREM.delta.copy()
    taken[proof.states[0, 0]] = -1
    with pytest.raises(Rejected, match="no run takes"):
        check_refutations(taken, LETTER_BIAS, 0, proof)


def test_eight_states_are_settled_and_nine_are_past_the_limit(monkeypatch):
    table = lower(hw.catalog.random_dfa(8, seed=3))
    assert len(search_all(table, LETTER_BIAS, plenty()).codes) == 40_320
    with pytest.raises(OutOfBudget, match="HARDWIRE_MAX_ENCODINGS"):
        search_all(lower(hw.catalog.get("mod9")), LETTER_BIAS, plenty())
    monkeypatch.setenv("HARDWIRE_MAX_ENCODINGS", "1e20")
    with pytest.raises(OutOfBudget, match="HARDWIRE_MAX_SEARCH_BYTES"):
        search_all(lower(hw.catalog.get("mod9")), LETTER_BIAS, plenty())


def test_the_checker_refuses_near_misses():
    proof = search_all(THEOREM, LETTER_BIAS, plenty())
    for name, change, message in [
        ("multipliers", lambda y: 0 * y, "encoding 7"),
        ("multipliers", lambda y: -y, "non-negative"),
        ("multipliers", lambda y: y + np.eye(len(y), dtype=int)[0], "encoding 7"),
        ("multipliers", lambda y: y << 61, "overflow"),
        ("letters", lambda a: a ^ np.eye(len(a), dtype=int)[0], "encoding 7"),
        ("states", lambda q: q - 4, "does not exist"),
    ]:
        wrong = getattr(proof, name).copy()
        wrong[7] = change(wrong[7])
        with pytest.raises(Rejected, match=message):
            check_refutations(THEOREM.delta, LETTER_BIAS, 0, replace(proof, **{name: wrong}))
    easy = lower(hw.catalog.get("tomita5"))
    with pytest.raises(Rejected, match="contradict"):
        check_refutations(easy.delta, LETTER_BIAS, 0, proof)
    for codes in (proof.codes[1:], proof.codes[[1, *range(1, 24)]], proof.codes[:, [0, 0, 1, 2]]):
        with pytest.raises(Rejected):
            check_complete(codes)
    found = search_all(easy, LETTER_BIAS, plenty())
    with pytest.raises(Rejected, match="wrong successor"):
        check_weights(easy.delta, LETTER_BIAS, 0, found.codes, found.weights[::-1])


def test_weights_whose_sums_wrap_round_are_refused():
    # Both sums are really negative. In 64 bits the one from state 1 wraps round to positive.
    stay, codes = np.array([[0], [1]]), np.array([[False], [True]])
    with pytest.raises(Rejected, match="overflow"):
        check_weights(stay, FIRST_ORDER, 0, codes, np.array([[-(2**63), -1]]))


def test_codes_that_are_not_distinct_bits_are_refused():
    with pytest.raises(Rejected, match="one code"):
        check_weights(THEOREM.delta, FIRST_ORDER, 0, np.zeros((4, 2), bool), np.zeros((2, 4), int))
    with pytest.raises(Rejected, match="row of bits"):
        check_complete(np.array([[[2], [3]], [[3], [2]]]))
    with pytest.raises(Rejected, match="missing"):  # Three states have no one-bit codes to list.
        check_complete(np.zeros((0, 3, 1), bool))


def test_a_certificate_with_a_part_missing_is_refused():
    proof = search_all(THEOREM, LETTER_BIAS, plenty())
    for name in ("unit", "states", "letters", "multipliers"):
        with pytest.raises(Rejected, match="does not fit"):
            short = replace(proof, **{name: getattr(proof, name)[1:]})
            check_refutations(THEOREM.delta, LETTER_BIAS, 0, short)
