from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected
from hardwire.proofs.checker.window import check
from hardwire.proofs.window import prove
from tests.small_machines import rebuilt, with_one_verdict_flipped, words

CASES = [
    (hw.from_regex("a|[abc]*b[ac]b"), "wit"),
    (hw.catalog.get("tomita4"), "ciir"),
    (hw.catalog.get("theorem-4-4"), "ciir"),
]


@pytest.mark.parametrize(("dfa", "memory"), CASES)
def test_a_window_is_refuted_against_a_changed_machine(dfa, memory):
    net = hw.compile(dfa, memory)
    for other in with_one_verdict_flipped(dfa):
        assert hw.verify(net, other).status == "refuted"


@pytest.mark.parametrize(("dfa", "memory"), CASES)
def test_a_disturbed_window_is_certified_exactly_when_it_is_right(dfa, memory):
    # The windows are so short that these words produce every one.
    tests = words(dfa.alphabet, 4 if memory == "wit" else 8)
    expected = [dfa.run(word).accept for word in tests]
    net, random, outcomes = hw.compile(dfa, memory), np.random.default_rng(0), Counter()
    for _ in range(50):
        weights = net.weights()
        layer = weights["W_hidden"]
        for _ in range(random.integers(1, 4)):
            layer.flat[random.integers(layer.size)] += random.normal(0, net.gain)
        noisy = rebuilt(net, weights)
        right = noisy.accepts_many(tests).tolist() == expected
        outcomes[bool(prove(noisy._net, dfa, "float32")), right] += 1
    assert set(outcomes) == {(True, True), (False, False)}


def test_a_tie_on_the_empty_word_alone_is_not_certified():
    weights = {"h0": [0], "W_in": [[1]], "W_shift": [[0]], "W_out": [[0], [1]], "b_out": [0, 0]}
    dfa = hw.from_regex("a+")
    assert (
        hw.verify(hw.from_weights(weights, "wit", alphabet="a"), dfa, seconds=0.1).status
        == "unknown"
    )
    assert hw.verify(hw.from_weights(weights | {"b_out": [0.5, 0]}, "wit", alphabet="a"), dfa)


def test_a_lead_that_only_a_wider_format_keeps_is_not_certified():
    # After an a, the scores are 256 and 256 + 1, which is 256 in bfloat16.
    weights = {"h0": [0, 0], "W_in": np.eye(2), "W_out": [[-2, 0], [1, 0]], "b_out": [258, 256]}
    net, dfa = hw.from_weights(weights, "wit", alphabet="ab"), hw.from_regex("[ab]*a")
    assert prove(net._net, dfa, "float64")
    assert not net.astype("bfloat16").accepts("a")
    assert not prove(net._net.astype("bfloat16"), dfa, "bfloat16")


def test_the_checker_takes_neither_the_letters_nor_the_reachable_states_on_trust():
    dfa = hw.catalog.get("ends-in-11")
    net, table, live = hw.compile(dfa, "wit")._net, lower(dfa), np.ones(3, dtype=bool)
    check(net, table, live, FORMATS["float32"], int)
    wider = lower(hw.from_regex("[01]*11", alphabet="012"))  # Its third letter would go unchecked.
    for machine, states in [
        (wider, np.ones(len(wider.delta), dtype=bool)),
        (table, np.arange(3) < 2),
        (table, live.astype(int)),
    ]:
        with pytest.raises(Rejected):
            check(net, machine, states, FORMATS["float32"], int)
    with pytest.raises(hw.HardwireError, match="whole number"):
        replace(net, input_window=2.0)
