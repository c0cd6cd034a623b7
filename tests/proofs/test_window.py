from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected
from hardwire.proofs.checker.window import check
from tests.proofs.direct import prove
from tests.small_machines import partial_transducers, rebuilt, with_one_verdict_flipped, words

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


def test_a_window_may_say_anything_after_the_symbol_that_gets_a_run_stuck():
    only_a = hw.Moore({"p": {"a": "p"}}, start="p", outputs={"p": "P"}, alphabet="ab")
    weights = {"W_in": np.eye(2), "h0": [0, 0], "W_out": [[0, 0], [0, 2]], "b_out": [1, 0]}
    names = {"alphabet": "ab", "output_labels": ["P", None]}
    assert hw.verify(hw.from_weights(weights, "wit", **names), only_a).status == "certified"
    never_stuck = hw.from_weights(weights | {"b_out": [3, 0]}, "wit", **names)
    assert hw.verify(never_stuck, only_a).counterexample == ("b",)


@pytest.mark.parametrize("memory", ["wit", "ciir"])
def test_a_disturbed_window_of_a_partial_machine_is_certified_exactly_when_its_runs_are_right(
    memory,
):
    random, outcomes = np.random.default_rng(0), Counter()
    for machine in partial_transducers(24, most_states=3):
        try:
            net = hw.compile(machine, memory)
        except hw.Impossible:
            continue
        # Each state is at most three symbols away, so these words produce every window.
        tests = words(machine.alphabet, 3 + max(net._net.input_window, net._net.output_window))
        expected = [machine.run(word) for word in tests]
        for _ in range(4):
            weights = net.weights()
            layer = weights["W_hidden"]
            layer += random.normal(0, net.gain, layer.shape) * (random.random(layer.shape) < 0.3)
            weights["b_out"] += random.normal(0, 0.1, len(net.output_labels))  # No two scores tie.
            noisy = rebuilt(net, weights)
            verdict = prove(noisy._net, machine, "float32")
            outcomes[bool(verdict), noisy.run_many(tests) == expected] += 1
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
