"""Counterexamples that a person can read, and that fail in stock torch too."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hardwire as hw
from hardwire.proofs.search.counterexamples import loops
from hardwire.proofs.verdicts import NARROW
from hardwire.support.repeats import readable, repeats
from tests.corpus import ROOT
from tests.soft_networks import EVERYTHING, one_unit

MANIFEST = ROOT / "trained" / "manifest.json"
KNOWN = json.loads(MANIFEST.read_text(encoding="utf-8")) if MANIFEST.exists() else {}
WRONG = [name for name, entry in KNOWN.items() if entry["known"] == "refuted"]
AMPLE = 120


@given(st.lists(st.tuples(st.text("abc", min_size=1, max_size=4), st.integers(1, 9)), max_size=6))
def test_the_repeats_spell_the_word(parts):
    word = "".join(block * count for block, count in parts)
    assert "".join("".join(block) * count for block, count in repeats(word)) == word


@pytest.mark.parametrize(
    ("word", "text"),
    [
        (["9", "13"] * 30, "(9 13)×30"),
        ("1" + "0" * 50 + "11", "1 0×50 1 1"),
        (["a b", "(", "", "0×2"], "'a b' '(' '' '0×2'"),
        ([], "the empty word"),
    ],
)
def test_a_word_is_written_for_people(word, text):
    assert readable(word) == text


def test_there_are_as_many_loops_as_lyndon_words():
    assert np.bincount([len(loop) for loop in loops(2)]).tolist() == [0, 2, 1, 2, 3, 6, 9]


def test_the_verdict_shows_the_word_and_both_answers():
    net = one_unit("tanh", start=1, loop=1, push=[0, 0.5], above=0.1)
    verdict = hw.verify(net, EVERYTHING, seconds=AMPLE)
    length = len(verdict.counterexample)
    assert net.accepts("0" * (length - 1))
    assert f"counterexample: 0×{length}\n" in str(verdict)
    assert verdict.reason == "the machine accepts it, and the network rejects it"


@pytest.mark.parametrize(
    ("moves", "said"),
    [({"0": ("a", "x"), "1": ("a", "y")}, "'y'"), ({"0": ("a", "x")}, "nothing")],
)
def test_a_transducer_is_told_where_the_outputs_differ(moves, said):
    net = hw.compile(hw.Mealy({"a": {"0": ("a", "x"), "1": ("a", "x")}}, start="a"))
    verdict = hw.verify(net, hw.Mealy({"a": moves}, start="a", alphabet="01"))
    assert verdict.reason == f"after symbol 1, the machine says {said}, and the network says 'x'"


def test_a_clear_failure_is_preferred_to_one_that_rounding_decides():
    """After a 0 the scores tie. Only a second 0 puts the wrong one ahead."""
    net = one_unit("relu", start=4, loop=0.5, push=[0, 2], above=2, dtype="float32")
    assert not net.accepts("0")
    verdict = hw.verify(net, EVERYTHING, seconds=AMPLE)
    assert verdict.counterexample == ("0", "0")
    assert NARROW not in verdict.details


def test_a_failure_that_another_order_of_a_sum_undoes_is_reported_with_a_warning():
    """In bfloat16, (1024 - 1024) - 1 is right, but 1024 + (-1024 - 1) is 0."""
    weights = {"W_in": [[1024, 1024], [32, 32]], "W_rec": [[0, -1024], [0, 0]], "bias": [-1, 0]}
    weights |= {"h0": [0, 1], "W_out": [[0, 0], [4, 0]], "b_out": [0, 1]}
    for dtype, details in (("bfloat16", (NARROW,)), ("float32", ())):
        net = hw.from_weights(weights, activation="tanh", alphabet="01", dtype=dtype)
        verdict = hw.verify(net, EVERYTHING, seconds=AMPLE)
        assert (len(verdict.counterexample), verdict.details) == (1, details)


def test_a_tie_is_reported_with_a_warning_if_there_is_nothing_clearer():
    net = one_unit("relu", start=4, loop=0, push=[2, 4], above=2, dtype="float32")
    verdict = hw.verify(net, EVERYTHING, seconds=AMPLE)
    assert (verdict.counterexample, verdict.details) == (("0",), (NARROW,))


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.sweep] if "64" in n else []) for n in WRONG]
)
def test_the_wrong_models_of_the_corpus_fail_in_torch(name):
    from benchmarks._models import stored

    case = stored(ROOT / "trained" / f"{name}.npz")
    verdict = hw.verify(case.network(), case.machine(), seconds=AMPLE)
    assert case.fails_on(verdict.counterexample)
    assert len(readable(verdict.counterexample)) < 60
