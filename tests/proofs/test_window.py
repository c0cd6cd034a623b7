from collections import Counter

import numpy as np
import pytest

import hardwire as hw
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
    for _ in range(100):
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
