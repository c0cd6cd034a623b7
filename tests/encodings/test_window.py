from itertools import product

import numpy as np
import pytest

import hardwire as hw
from tests.small_machines import (
    ACTIVATIONS,
    label,
    minimal_dfas,
    partial_transducers,
    rebuilt,
    words,
)

ODD = ["".join(word) for word in product("01", repeat=6) if word.count("1") % 2]


def by_the_equation(net, word):
    w, f = {k: v.astype(float) for k, v in net.weights().items()}, ACTIVATIONS[net.activation]
    h = w["h0"]
    for a in map(net.alphabet.index, word):
        fed_back = w["W_back"][:, label(w, h, f)] if net.memory == "ciir" else 0
        h = w["W_in"][:, a] + w["W_shift"] @ h + fed_back
    return label(w, h, f)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
@pytest.mark.parametrize(
    ("name", "memory", "units"),
    [
        ("ends-in-11", "wit", 4),
        ("parity", "ciir", 4),
        ("tomita4", "ciir", 8),
        ("theorem-4-4", "ciir", 10),
    ],
)
def test_windows_are_certified_and_follow_the_documented_equation(name, memory, units, activation):
    dfa, tests = hw.catalog.get(name), words("01", 6)
    for dtype in ("bfloat16", "float16", "float64", "float32"):
        net = hw.compile(dfa, memory, activation=activation, dtype=dtype)
        assert (net.certificate.status, net.units) == ("certified", units)
        assert net.accepts_many(tests).tolist() == [dfa.run(word).accept for word in tests]
    assert all(by_the_equation(net, word) == dfa.run(word).accept for word in tests)


@pytest.mark.parametrize("memory", ["wit", "ciir"])
def test_every_machine_that_has_a_window_gets_a_network_that_agrees(memory):
    machines = minimal_dfas(1) + minimal_dfas(2) + minimal_dfas(3)[::13]
    machines += [hw.catalog.random_moore(4, 2, 4, seed=seed, density=0.9) for seed in range(30)]
    machines += [hw.catalog.random_mealy(2, 2, 3, seed=seed) for seed in range(30)]
    machines += partial_transducers(60)
    built = 0
    for machine in machines:
        try:
            net = hw.compile(machine, memory)
        except hw.Impossible as refusal:
            assert "for every k" in str(refusal)
            continue
        built += 1
        tests = words(machine.alphabet, 5)
        assert net.run_many(tests) == [machine.run(word) for word in tests]
    assert built > 10


def test_places_that_do_not_matter_cost_no_hidden_units():
    net = hw.compile(hw.from_regex("[01]*1[01]{11}"), "wit")  # It has 4,096 states.
    assert net.weights()["W_hidden"].shape == (1, 24)
    assert net.accepts_many(["1" + "0" * 11, "1" * 11, "10" + "1" * 11]).tolist() == [1, 0, 0]


@pytest.mark.parametrize("memory", ["wit", "ciir"])
def test_a_long_keyword_needs_one_hidden_unit_not_a_table_of_windows(memory):
    keyword = "thequickbrownfoxjumps"
    net = hw.compile(hw.from_regex(f"[a-z]*{keyword}"), memory)
    assert net.weights()["W_hidden"].shape == (1, 26 * len(keyword))
    assert net.accepts_many(["the" + keyword, keyword[1:], keyword + "s"]).tolist() == [1, 0, 0]


@pytest.mark.parametrize(("name", "memory"), [("ends-in-11", "wit"), ("theorem-4-4", "ciir")])
def test_a_window_survives_its_arrays_and_its_file(name, memory, tmp_path):
    dfa = hw.catalog.get(name)
    net = hw.compile(dfa, memory)
    net.save(tmp_path / "net.safetensors")
    assert hw.verify(hw.load(tmp_path / "net.safetensors"))
    assert hw.verify(rebuilt(net, net.weights(sparse=True)), dfa)
    with pytest.raises(hw.HardwireError, match="W_shift is not that of a window"):
        rebuilt(net, net.weights() | {"W_shift": np.eye(net.units)})
    with pytest.raises(hw.HardwireError, match="starts blank"):
        rebuilt(net, net.weights() | {"h0": np.ones(net.units)})


def test_what_cannot_be_built_says_why(monkeypatch):
    with pytest.raises(hw.HardwireError, match="needs 2 layers"):
        hw.compile(hw.catalog.get("ends-in-11"), "wit", output_layers=1)
    monkeypatch.setenv("HARDWIRE_MAX_GATES", "20")
    with pytest.raises(hw.NotCertified, match="HARDWIRE_MAX_GATES"):
        hw.compile(hw.from_regex(f"[01]*({'|'.join(ODD)})"), "wit")
