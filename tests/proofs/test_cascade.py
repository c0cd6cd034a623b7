from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected
from hardwire.proofs.checker.cascade import check
from hardwire.proofs.search.cascade import find
from tests.proofs.direct import prove
from tests.small_machines import rebuilt, with_one_verdict_flipped, words


def ignore(_):
    pass


def test_a_cascade_is_refuted_against_a_changed_machine():
    dfa = hw.catalog.get("tomita3")
    net = hw.compile(dfa, "lrsi")
    for other in with_one_verdict_flipped(dfa):
        verdict = hw.verify(net, other)
        assert verdict.status == "refuted"
        assert net.run(verdict.counterexample) != other.run(verdict.counterexample)


def test_every_wrong_entry_of_a_certificate_is_rejected():
    net = hw.compile(hw.catalog.get("tomita2"), "lrsi")._net
    certificate, fmt = find(net, ignore), FORMATS["float32"]
    check(net, certificate, fmt, ignore)
    count = len(certificate.patterns)
    changes = {"patterns": np.logical_not, "successor": lambda x: (x + 1) % count}
    for name, change in (changes | {"label": lambda x: 1 - x}).items():
        for place in np.ndindex(getattr(certificate, name).shape):
            wrong = getattr(certificate, name).copy()
            wrong[place] = change(wrong[place])
            with pytest.raises(Rejected):
                check(net, replace(certificate, **{name: wrong}), fmt, ignore)


def test_a_latch_that_leaks_slowly_is_not_certified():
    # It remembers a 1 for over fifty steps, and the patterns that it seems to follow are right.
    weights = {"W_in": [[0, 20]], "W_lower": [[0]], "w_self": [6], "bias": [-3.42], "h0": [0]}
    weights |= {"W_out": [[0], [1]], "b_out": [0.5, 0]}
    net, dfa = hw.from_weights(weights, "lrsi", alphabet="01"), hw.from_regex("0*1[01]*")
    assert net.accepts("1" + "0" * 20)
    assert not net.accepts("1" + "0" * 500)
    assert prove(net._net, dfa, "float64").status == "unknown"
    assert hw.verify(net, dfa).status == "refuted"


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_no_disturbed_cascade_that_is_certified_leaves_its_machine(dtype):
    random, outcomes = np.random.default_rng(0), Counter()
    tests = words("01", 7) + [a * k + b * 30 for a in "01" for b in "01" for k in (1, 30)]
    machines = [hw.catalog.get(f"tomita{number}") for number in (2, 4, 7)]
    nets = [
        hw.compile(dfa, "lrsi", activation=activation, dtype=dtype)
        for dfa in machines
        for activation in ("sigmoid", "tanh")
    ]
    truth = {dfa: [dfa.run(word).accept for word in tests] for dfa in machines}
    for net in nets * 8:
        dfa = net.machine
        spread = random.uniform(0, 0.2)
        weights = {
            name: (value * random.normal(1, spread, value.shape)).astype(value.dtype)
            for name, value in net.weights().items()
        }
        noisy = rebuilt(net, weights)
        right = noisy.accepts_many(tests).tolist() == truth[dfa]
        outcomes[bool(prove(noisy._net, dfa, dtype)), right] += 1
    assert outcomes[True, False] == 0
    assert min(outcomes[True, True], outcomes[False, False]) >= 5


def latch(**changes):
    """One unit that remembers whether there has been a 1."""
    weights = {"W_in": [[0, 64]], "W_lower": [[0]], "w_self": [64], "bias": [-32], "h0": [0]}
    weights |= {"W_out": [[0], [1]], "b_out": [0.5, 0]} | changes
    return hw.from_weights(weights, "lrsi", alphabet="01")


@pytest.mark.parametrize(
    ("changes", "dtype", "word"),
    [
        ({"h0": [0.4], "w_self": [100]}, "float64", "0"),  # The start is off, but not off enough.
        ({"b_out": [1, 0]}, "float64", "1" * 9),  # A tie.
        # The bias is stored as 4096.
        (
            {"W_in": [[-4096, 0]], "w_self": [8], "bias": [4092], "b_out": [0.25, 0]},
            "bfloat16",
            "0",
        ),
        ({"W_out": [[0], [1]], "b_out": [256, 256]}, "bfloat16", "1"),  # 256 + 1 is 256.
        ({"W_out": [[5e4], [6e4]], "b_out": [2e4, 1.9e4]}, "float16", "1"),  # Both overflow.
    ],
)
def test_a_start_a_tie_a_rounding_or_an_overflow_that_matters_is_caught(changes, dtype, word):
    dfa, net = hw.from_regex("0*1[01]*"), latch(**changes).astype(dtype)
    assert prove(latch().astype(dtype)._net, dfa, dtype)
    assert not prove(net._net, dfa, dtype)
    assert net.accepts(word) != dfa.run(word).accept
