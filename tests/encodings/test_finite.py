"""The first- and second-order networks, run from their arrays by a loop that is not hardwire's."""

import math
import tracemalloc

import numpy as np
import pytest

import hardwire as hw
from hardwire.api.network import largest_weight
from tests import corpus
from tests.formats.test_corpus import quietly
from tests.small_machines import ACTIVATIONS, label, words

MEMORIES = ["slfocc", "slsocc"]
TOMITA = [f"tomita{number}" for number in range(1, 8)]
DTYPES = ["float64", "float32", "float16", "bfloat16"]


def labels_from_arrays(net, letters):
    w, f = net.weights(), ACTIVATIONS[net.activation]
    states = [w["h0"]]
    for a in letters:
        h = states[-1]
        states.append(
            f((w["W"][:, :, a] @ h if "W" in w else w["W_in"][:, a] + w["W_rec"] @ h) + w["bias"])
        )
    return [net.output_labels[label(w, h, f)] for h in states]


def live_walk(dfa, length):
    """Letters that stay clear of a dead state, and the label after each prefix."""
    random, state, letters = np.random.default_rng(0), 0, []
    dead = (dfa.table == np.arange(len(dfa.table))[:, None]).all(axis=1)
    dead &= ~np.isin(dfa.states, dfa.accepting)
    visited = [0]
    for draw in random.integers(1 << 30, size=length):
        choices = np.flatnonzero(~dead[dfa.table[state]])
        letters.append(choices[draw % len(choices)])
        visited.append(state := dfa.table[state, letters[-1]])
    return letters, ["accept" if dfa.states[q] in dfa.accepting else "reject" for q in visited]


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("name", TOMITA)
def test_the_arrays_alone_follow_the_machine_for_10000_symbols(name, memory):
    dfa = hw.catalog.get(name)
    letters, expected = live_walk(dfa, 10_000)
    assert labels_from_arrays(hw.compile(dfa, memory), letters) == expected


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize(
    "settings",
    [{"bounds": "thesis"}, *({"bounds": "tight", "activation": name} for name in ACTIVATIONS)],
    ids=str,
)
def test_every_kind_of_network_holds_every_kind_of_machine(memory, layers, settings):
    for seed, draw in enumerate(["random_dfa", "random_moore", "random_mealy"] * 2):
        machine = getattr(hw.catalog, draw)(5, 3, seed=seed, density=1 - seed % 2 / 5)
        net, tried = hw.compile(machine, memory, output_layers=layers, **settings), words("012", 4)
        assert net.run_many(tried) == [machine.run(word) for word in tried]
        assert labels_from_arrays(net, [2, 0, 1, 1]) == list(net.trace("2011").outputs)
        assert ("W_hidden" in net.weights()) == (layers == 2)


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("entry", corpus.entries("dfa", "nfa", "moore", "mealy"), ids=corpus.name)
def test_a_real_file_is_certified_and_gives_its_tools_results(entry, memory):
    for options, cases in corpus.readings(entry):
        net = hw.compile(quietly(corpus.ROOT / entry["file"], **options), memory)
        assert (net.certificate.status, net.certificate.arithmetic) == ("certified", "float32")
        for case, run in zip(cases, net.run_many([case["word"] for case in cases]), strict=True):
            seen = {
                "accept": run.accept,
                "outputs": list(run.outputs or ()),
                "stuck_at": run.stuck_at,
            }
            assert all(seen[key] == case[key] for key in seen.keys() & case.keys()), case


def test_the_thesis_networks_have_the_thesis_sizes():
    dfa = hw.catalog.random_dfa(7, 3)
    first, second = (hw.compile(dfa, memory) for memory in MEMORIES)
    assert (first.bounds, first.units, second.units) == ("thesis", 21, 7)
    assert not second.weights()["bias"].any()
    assert set(np.unique(abs(second.weights()["W"]))) == {np.float32(second.gain)}


def test_units_stay_within_epsilon_at_the_least_gain():
    net = hw.compile(hw.catalog.get("tomita6"), epsilon=0.05, dtype="float64", certify=False)
    assert net.gain == pytest.approx(math.log(19) / (0.95 / 4 - 0.05))
    values = net.trace("0110100110010110" * 20).values
    assert np.minimum(values, 1 - values).max() <= 0.05
    assert ((values > 0.5).sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epsilon": 0.4}, r"breaks 0 < ε < 1/\(2M\+1\)"),
        ({"gain": 3}, "breaks c ≥"),
        ({"memory": "slsocc", "epsilon": 0.3}, "breaks 0 < ε < 1/n"),
        ({"gain": -1}, "positive"),
        ({"gain": 100, "bounds": "tight"}, "one kind"),
        ({"bounds": "thesis", "activation": "tanh"}, "sigmoid units"),
        ({"output_layers": 0}, "Theorem 4-9"),
        ({"dtype": "int8"}, "float32"),
        ({"stack": "continuous"}, "does not apply"),
        ({"memory": "transformer"}, "slfocc"),
    ],
)
def test_a_setting_outside_the_bounds_is_refused_with_the_rule(settings, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.compile(hw.catalog.get("tomita4"), **settings)


@pytest.mark.parametrize("bounds", ["thesis", "tight"])
def test_with_no_output_layer_the_readout_only_picks_out_units(bounds):
    dfa = hw.catalog.get("tomita3")
    net = hw.compile(dfa, "slsocc", bounds=bounds, output_layers=0)
    assert ((net.weights()["W_out"] != 0).sum(axis=1) <= 1).all()
    assert net.run_many(words("01", 6)) == [dfa.run(word) for word in words("01", 6)]


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("dtype", DTYPES)
def test_tight_networks_certify_and_run_in_every_format(memory, dtype):
    for name in [*TOMITA, "reset512"]:
        dfa = hw.catalog.get(name)
        net = hw.compile(dfa, memory, bounds="tight", dtype=dtype)
        assert (net.certificate.status, net.certificate.arithmetic) == ("certified", dtype)
        tried = [*words("01", 4), "1" + "0" * 512, "10" * 40]
        assert net.run_many(tried) == [dfa.run(word) for word in tried]
        assert net.trace("01").values.dtype.name == dtype


@pytest.mark.parametrize("name", TOMITA)
def test_the_search_needs_no_weight_above_seven(name):
    net = hw.compile(hw.catalog.get(name), smallest_weights=True)
    assert net.certificate
    assert largest_weight(net) == max(abs(array).max() for array in net.weights().values()) <= 7


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_stock_activations_start_from_zero(activation):
    assert not hw.compile(hw.catalog.get("tomita5"), activation=activation).weights()["h0"].any()


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("bounds", ["thesis", "tight"])
def test_a_missing_move_does_not_pass_for_state_zero(memory, bounds):
    dfa = hw.DFA({"0": {"a": "1"}, "1": {"b": "2"}}, start="0", accepting=["2"])
    net = hw.compile(dfa, memory, bounds=bounds)
    assert [w for w in map("".join, words("ab", 5)) if net.accepts(w)] == ["ab"]


def test_an_empty_language_compiles_and_says_so():
    net = hw.compile(hw.DFA({"a": {"0": "a"}, "b": {}}, start="a", accepting=["b"]))
    assert net.certificate
    assert "its language is empty" in str(net)


@pytest.mark.parametrize("memory", MEMORIES)
def test_ten_thousand_states_need_no_dense_matrix(memory):
    dfa = hw.catalog.random_dfa(10_000)
    tracemalloc.start()
    net = hw.compile(dfa, memory)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert net.certificate
    assert peak < 10_000**2  # A quarter of one dense float32 matrix.
