import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.automata.monoid import find_cycle
from hardwire.automata.reduced import reduced
from hardwire.encodings.cascade.build import smallest_circuit
from hardwire.proofs.checker.witnesses import check_cycle
from tests import corpus
from tests.small_machines import ACTIVATIONS, label, minimal_dfas, plenty, rebuilt, words

STAR_FREE = [e for e in corpus.MANIFEST if e["format"] == "att" and e["star_free"]]
# The fifth has 613 states and takes over ten seconds, so it is left to benchmarks/analysis.py.
MOST_UNITS = [11, 253, 51, 37, None, 572, 68, 364, 25, 193]
BOUNDED = [(entry, most) for entry, most in zip(STAR_FREE, MOST_UNITS, strict=False) if most]


def by_the_equation(net, word):
    w, f = {k: v.astype(float) for k, v in net.weights().items()}, ACTIVATIONS[net.activation]
    h = w["h0"]
    for a in map(net.alphabet.index, word):
        for i in range(len(h)):
            h[i] = f(w["W_in"][i, a] + w["W_lower"][i] @ h + w["w_self"][i] * h[i] + w["bias"][i])
    return label(w, h, f)


@pytest.mark.parametrize("number", [1, 2, 3, 4, 7])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_tomita_cascades_are_certified_and_follow_the_documented_equation(number, activation):
    dfa = hw.catalog.get(f"tomita{number}")
    for dtype in ("bfloat16", "float16", "float64", "float32"):
        net = hw.compile(dfa, "lrsi", activation=activation, dtype=dtype)
        assert net.certificate.status == "certified"
        tests = words("01", 7)
        assert net.accepts_many(tests).tolist() == [dfa.run(word).accept for word in tests]
    for word in words("01", 5):
        assert by_the_equation(net, word) == dfa.run(word).accept


@pytest.mark.parametrize(("name", "period"), [("tomita5", 2), ("tomita6", 3), ("parity", 2)])
def test_a_forbidden_cycle_is_refused_with_its_witness(name, period):
    with pytest.raises(hw.Impossible, match=f"it has period {period}") as refusal:
        hw.compile(hw.catalog.get(name), "lrsi")
    assert len(refusal.value.witness.loop) == 2


@pytest.mark.parametrize(("entry", "most"), BOUNDED, ids=lambda x: str(x)[:36])
def test_the_corpus_s_star_free_files_have_small_certified_cascades(entry, most, monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_SEARCH_SECONDS", "600")
    dfa = hw.read(corpus.ROOT / entry["file"])
    net = hw.compile(dfa, "lrsi")
    assert net.certificate.status == "certified"
    assert net.units <= most
    tests = np.random.default_rng(0).choice(dfa.alphabet, (30, 6)).tolist()
    assert net.accepts_many(tests).tolist() == [dfa.run(word).accept for word in tests]


def cascades_among(machines):
    """The decomposition and the search for a cycle are separate, and must agree."""
    built = 0
    for machine in machines:
        table = lower(machine)
        cycle = find_cycle(table, plenty(), even=True)
        assert (cycle is None) != (smallest_circuit(reduced(table)[0], 1, plenty()) is None)
        if cycle is None:
            built += hw.compile(machine, "lrsi").certificate.status == "certified"
        else:
            check_cycle(table, cycle, even=True)
    return built


def test_every_minimal_dfa_of_up_to_three_states_has_a_cascade_or_a_witness_never_both():
    assert [len(minimal_dfas(n)) for n in (1, 2, 3)] == [2, 24, 1028]  # Domaratzki et al. (2002).
    assert cascades_among(dfa for n in (1, 2, 3) for dfa in minimal_dfas(n)) > 300


@pytest.mark.parametrize("make", ["random_dfa", "random_moore", "random_mealy"])
def test_larger_random_machines_have_a_cascade_or_a_witness_never_both(make):
    machines = [
        getattr(hw.catalog, make)(
            4 + seed % 4, 2 + seed % 2, seed=seed, density=(1, 0.6)[seed % 3 > 0]
        )
        for seed in range(36)
    ]
    assert 3 < cascades_among(machines) < 33


@pytest.mark.parametrize("layers", [0, 1, 2])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_each_output_function_holds_a_transducer(layers, activation):
    moves = {"idle": {"coin": ("paid", "beep")}, "paid": {"push": ("idle", "coffee")}}
    mealy = hw.Mealy(moves, start="idle")
    net = hw.compile(mealy, "lrsi", output_layers=layers, activation=activation)
    assert ("W_hidden" in net.weights()) == (layers == 2)
    if layers == 0:
        assert np.count_nonzero(net.weights()["W_out"], axis=1).tolist() == [1, 1, 1]
    for word in words(mealy.alphabet, 5):
        assert net.run(word) == mealy.run(word)


def test_a_cascade_survives_its_arrays_and_its_file(tmp_path):
    dfa = hw.catalog.get("tomita3")
    net = hw.compile(dfa, "lrsi")
    net.save(tmp_path / "net.safetensors")
    assert hw.verify(hw.load(tmp_path / "net.safetensors"))
    assert hw.verify(rebuilt(net, net.weights(sparse=True)), dfa)
    with pytest.raises(hw.HardwireError, match="on or above its diagonal"):
        rebuilt(net, net.weights() | {"W_lower": np.eye(net.units)})


def test_what_cannot_be_built_says_why(monkeypatch):
    with pytest.raises(hw.HardwireError, match="bounded activation"):
        hw.compile(hw.catalog.get("tomita4"), "lrsi", activation="relu")
    monkeypatch.setenv("HARDWIRE_MAX_CONFIGURATIONS", "10")
    with pytest.raises(hw.NotCertified, match="HARDWIRE_MAX_CONFIGURATIONS"):
        hw.compile(hw.catalog.get("dyck1-depth6"), "lrsi")
