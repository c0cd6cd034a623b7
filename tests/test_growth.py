"""Wide alphabets, long moves, many tapes and long words. The times are in benchmarks/growth.py."""

import itertools

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.encodings.fewest.search import fewest
from hardwire.networks.devices import DeviceNet
from hardwire.networks.threshold import SHARED_BIAS
from hardwire.storage.bundle import bare, wrap
from hardwire.support.budget import Budget
from hardwire.words import encode, encode_many, parse, spell
from tests.pushdowns import words


def copier(tapes):
    moves = [("q", [a] + ["_"] * (tapes - 1), [a] * tapes, ["R"] * tapes, "q") for a in "ab"]
    moves.append(("q", ["_"] * tapes, ["_"] * tapes, ["S"] * tapes, "yes"))
    return hw.TuringMachine(moves, start="q", accepting=["yes"])


def brackets(kinds):
    moves = [("q", [f"({k}"], [], "q", [str(k)]) for k in range(kinds)]
    moves += [("q", [f"){k}"], [str(k)], "q", []) for k in range(kinds)]
    return hw.DPDA(moves, start="q", initial_stack="", accept_by="empty_stack")


@pytest.mark.parametrize(
    ("symbols", "seconds", "remedy"),
    [(2560, 60, "HARDWIRE_MAX_SEARCH_BYTES"), (400, 0, "seconds=")],
)
def test_a_formula_that_would_outgrow_its_budget_is_not_begun(symbols, seconds, remedy):
    table = lower(hw.catalog.random_dfa(5, symbols))
    found = fewest(table, SHARED_BIAS, Budget.of(seconds))
    assert found.net is None and " needs " in found.reason and remedy in found.reason


def test_analyze_does_not_start_a_compile_that_few_moves_make_long():
    moves = [("q", "a", "", "q", "X" * 2000), ("q", "b", "X", "q", "")]
    found = hw.analyze(hw.DPDA(moves, start="q", accepting=["q"]), "cpa", seconds=1).memories["cpa"]
    assert (found.verdict, found.basis) == ("possible", "theorem")


@pytest.mark.parametrize("memory", ["ctm", "rational"])
def test_rows_of_many_tapes_that_act_alike_share_a_rule(memory):
    machine = copier(5)
    net = hw.compile(machine, memory)
    assert net.certificate.status == "certified"
    assert sum(" on " in name and "new" not in name for name in net.unit_names) < 3**5 / 2
    assert all(net.run(word) == machine.run(word) for word in words("ab_", 2))


@pytest.mark.parametrize("memory", ["cpa", "ctm"])
@pytest.mark.parametrize("bounds", ["thesis", "tight"])
def test_the_weights_that_are_checked_together_are_those_that_run(memory, bounds):
    net = bare(hw.compile(brackets(2), memory, bounds=bounds))
    assert isinstance(net, DeviceNet)
    numbers = range(2, 13)
    matrix, biases = net.affine_many(numbers)
    blocks = matrix.dense().reshape(-1, net.units, matrix.width)
    for place, shown in enumerate(list(np.ndindex(*net.wiring.sizes))[2:13]):
        one, own = net.affine(shown)
        assert np.array_equal(blocks[place % len(blocks)], one.dense())
        assert np.array_equal([bias[place % len(bias)] for bias in biases], own)


@pytest.mark.parametrize("letter", [0, 17, 40])
def test_one_wrong_weight_among_many_symbols_is_found(letter):
    net = hw.compile(brackets(20), bounds="thesis")
    weights = net.weights()
    weights["W"][0, 0, letter, 20] *= -1
    assert not wrap(bare(net).with_weights(weights), net.machine).certificate


@pytest.mark.parametrize("part", range(4))
def test_a_move_that_is_too_long_is_refused(part):
    read, pop, push, initial = ("X" * 100_000 if place == part else "X" for place in range(4))
    machine = hw.DPDA([("q", read, pop, "q", push)], start="q", initial_stack=initial)
    with pytest.raises(hw.HardwireError, match=r"100,000 symbols at once.*HARDWIRE_MAX_OWED"):
        hw.compile(machine)


@pytest.mark.parametrize(
    "given",
    [
        lambda: ["1" * 1001],
        lambda: [itertools.repeat("1")],
        lambda: itertools.repeat(""),
        lambda: itertools.product("01", repeat=60),
        lambda: np.broadcast_to(np.int8(1), (1, 10**12)),
    ],
)
def test_words_that_are_too_long_for_memory_are_refused(monkeypatch, given):
    monkeypatch.setenv("HARDWIRE_MAX_WORD_SYMBOLS", "1000")
    net = hw.compile(hw.catalog.get("parity"))
    with pytest.raises(hw.HardwireError, match="HARDWIRE_MAX_WORD_SYMBOLS"):
        net.accepts_many(given())


def test_a_word_does_not_go_through_the_alphabet_again():
    class Counted(str):
        looks = 0

        def __len__(self):
            Counted.looks += 1
            return 1

        def __hash__(self):
            Counted.looks += 1
            return str.__hash__(self)

    def use():
        assert spell(parse("ba", alphabet), alphabet) == "ba"
        assert encode("ba", alphabet).tolist() == [1, 0]
        assert encode_many(["ba" * 200], alphabet)[0].tolist() == [1, 0] * 200
        return Counted.looks

    alphabet = tuple(map(Counted, "abc"))
    assert 0 < use() == use()


def test_a_long_string_is_encoded_in_pieces_and_a_late_stranger_is_found():
    word = "ab\U0001f600" * 50_000
    assert encode(word, ("\U0001f600", "a", "b")).tolist() == [1, 2, 0] * 50_000
    with pytest.raises(hw.HardwireError, match="position 150000"):
        encode(word + "\U0001f601", ("\U0001f600", "a", "b"))
