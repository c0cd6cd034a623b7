import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

import hardwire as hw
from hardwire.experiments import reproduce
from tests.small_machines import words

TOMITA = hw.catalog.get("tomita4")
HALF = hw.DFA(
    {"0": {"0": "1", "1": "0"}, "1": {"0": "2"}, "2": {"0": "3"}, "3": {}},
    start="0",
    accepting=["0", "1", "2"],
)
LOOPS = hw.DFA({"q": {"(": "q", ")": "q"}}, start="q", accepting="q")
FINITE = ["slsocc", "slfocc"]


def lesson(module, language, longest):
    batch = words(module.alphabet, longest)
    return module.encode(batch), torch.tensor([int(language(word)) for word in batch])


def trained(net, machine, longest=6, epochs=40):
    module = hw.export.to_torch(net)
    batch, labels = lesson(module, lambda word: machine.run(word).accept, longest)
    optimiser = torch.optim.AdamW(module.parameters(), lr=0.1)
    for _ in range(epochs):
        optimiser.zero_grad()
        cross_entropy(module(*batch)[:, -1], labels).backward()
        optimiser.step()
    return hw.from_torch(module)


def mistakes(net, machine, longest):
    batch = words(machine.alphabet, longest)
    return int((net.accepts_many(batch) != [machine.run(word).accept for word in batch]).sum())


@pytest.mark.parametrize("memory", FINITE)
@pytest.mark.parametrize("name", ["tomita3", "tomita5", "tomita7"])
def test_a_whole_machine_at_the_default_strength_is_right_for_ever_but_claims_nothing(name, memory):
    machine = hw.catalog.get(name)
    net = hw.hint(machine, memory, noise=0)
    assert net.certificate is None
    assert hw.verify(net, machine, seconds=60)


@pytest.mark.parametrize("memory", FINITE)
@pytest.mark.parametrize("make", [hw.catalog.random_moore, hw.catalog.random_mealy])
def test_a_transducer_keeps_its_outputs(make, memory):
    machine = make(4, 3, seed=1)
    assert hw.verify(hw.hint(machine, memory, strength=8, spare_units=1), machine, seconds=60)


def test_a_missing_move_leads_to_every_state_alike():
    states = hw.hint(HALF, spare_units=1, noise=0).trace("01").values
    assert states[1].argmax() == 1 and states[1].max() > 0.95
    np.testing.assert_allclose(states[2], 1 / 5, atol=0.03)


def test_rules_that_no_known_move_reaches_are_wired_too():
    machine = hw.Mealy({"s": {}, "p": {"a": ("q", "x")}}, start="s")
    net = hw.hint(machine, noise=0, output_labels="xy")
    assert (net.unit_names, net.output_labels) == (("s", "q/x", "p"), ("x", "y", None))
    assert net.weights()["W"][:, 2, 0].argmax() == 1
    assert not net.weights()["W_out"][:, 2].any()


def test_certainty_scales_one_rule_and_nothing_else():
    sure = hw.hint(HALF, noise=0).weights()
    unsure = hw.hint(HALF, noise=0, certainty={("1", "0"): 0.25, "3": 0}).weights()
    sure["W"][:, 1, 0] /= 4
    sure["W_out"][:, 3] = 0
    np.testing.assert_equal(unsure, sure)


def test_the_noise_is_seeded_and_is_all_that_strength_0_leaves():
    first, again, other = (
        hw.hint(HALF, strength=0, spare_units=20, noise=0.3, seed=seed).weights()["W"]
        for seed in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).all()
    assert abs(first.std() - 0.3) < 0.02 and abs(first.mean()) < 0.03


@pytest.mark.parametrize("memory", FINITE)
def test_tanh_units_give_the_same_scores(memory):
    nets = [hw.hint(HALF, memory, spare_units=2, activation=f) for f in ("sigmoid", "tanh")]
    tokens = torch.tensor([[0, 1, 1, 0, 0, 0, 1]])
    torch.testing.assert_close(*(hw.export.to_torch(net)(tokens) for net in nets))


@pytest.mark.parametrize(
    ("known", "options", "target"),
    [
        (HALF, {"memory": "slsocc"}, "tomita4"),
        (HALF, {"memory": "slfocc"}, "tomita4"),
        (HALF, {"memory": "slsocc", "activation": "tanh"}, "tomita4"),
        (hw.catalog.get("anbn"), {"fixed": True}, "anbn"),
        (LOOPS, {"push": "(", "pop": ")"}, "dyck1"),
    ],
)
def test_gradients_are_alive_at_the_default_strength_and_the_rest_is_learned(
    known, options, target
):
    net, machine = hw.hint(known, spare_units=2, **options), hw.catalog.get(target)
    module = hw.export.to_torch(net)
    batch, labels = lesson(module, lambda word: machine.run(word).accept, 5)
    cross_entropy(module(*batch)[:, -1], labels).backward()
    assert min(parameter.grad.abs().max() for parameter in module.parameters()) > 1e-3
    assert mistakes(net, machine, 8) > 20
    assert mistakes(trained(net, machine), machine, 8) == 0


@pytest.mark.parametrize("name", ["dyck2", "marked-palindromes"])
def test_a_pushdown_hint_follows_its_moves_and_always_halts(name):
    machine = hw.catalog.get(name)
    net = hw.hint(machine, spare_units=1)
    for word in words(machine.alphabet, 4):
        run, due = net.run(word), machine.run(word)
        assert run == due or not due.accept


@pytest.mark.parametrize("strength", [0, 1, 4])
def test_a_weak_hint_is_not_held_up_by_the_states_inside_long_moves(strength):
    moves = [("p", "a", "Z", "p", "AAZ"), ("p", "a", "A", "p", "AAA"), ("p", "b", "A", "p", "")]
    net = hw.hint(hw.DPDA(moves, start="p", accepting="p"), strength=strength, spare_units=1)
    assert len(net.accepts_many(words("ab", 4))) == 31
    assert strength < 4 or net.run("aab").stack == ("A", "A", "A", "Z")


def test_a_pushdown_rule_is_weighed_and_fixed_by_its_move():
    machine, rule = hw.catalog.get("anbn"), ("a", "b", "A")
    sure = hw.hint(machine, noise=0).weights()["W"]
    unsure = hw.hint(machine, noise=0, certainty={rule: 0.5}).weights()["W"]
    assert np.argwhere((sure != unsure).any(axis=0)).tolist() == [[1, 2, 1]]
    noisy = hw.hint(machine, fixed=[rule]).weights()["W"]
    assert (noisy == sure)[:, 1, 2, 1].all() and not (noisy == sure)[:, 1, 1, 1].all()


def test_pushdown_moves_that_cannot_be_reached_are_not_dropped_quietly():
    machine = hw.DPDA([("p", "a", "", "p", "A"), ("r", "b", "A", "r", "")], start="p")
    with pytest.warns(hw.HardwireWarning, match=r"\['r'\]"):
        hw.hint(machine)


def test_push_and_pop_hints_work_the_stack_before_any_training():
    nothing = hw.DFA({"q": {}}, start="q", accepting=[], alphabet="ab()")
    net = hw.hint(nothing, push="(a", pop=")", spare_units=2)
    assert net.run("(a(b))a").stack == ("a", "(")


@pytest.mark.parametrize("free_half", ["dense", "cascade"])
def test_a_pairs_halves_stay_apart_and_the_wired_one_stays_a_counter(free_half):
    """No cascade counts modulo 3, and the counter ignores a last 0. The target needs both."""
    counter = hw.catalog.get("mod3")
    target = hw.from_regex("((0*10*10*1)*0+)?")
    net = hw.hint(counter, free_half=free_half, spare_units=3, noise=0.5)
    after = trained(net, target, epochs=80)
    assert mistakes(net, target, 8) > 20
    assert mistakes(after, target, 10) == 0
    old, new = net.weights(), after.weights()
    assert all((old[name][:6] == new[name][:6]).all() for name in ("W_in", "W_rec", "bias"))
    assert not new["W_rec"][6:, :6].any() and not new["W_rec"][:6, 6:].any()
    assert np.triu(new["W_rec"][6:, 6:], 1).any() == (free_half == "dense")


def test_a_chain_finds_its_word_through_repeats_noise_and_skips():
    assert hw.catalog.chain("aab", alphabet="abc").counterexample(
        hw.from_regex(".*a.*a.*b.*", alphabet="abc")
    ) is None  # fmt: skip
    chain = hw.catalog.chain("mama", skips=1)
    said = [chain.run(word).accept for word in ("mmaamma", "ama", "mmm", "maaa", "mam")]
    assert said == [True, True, False, False, False]
    assert hw.verify(hw.hint(chain, free_half="cascade", spare_units=2), chain, seconds=60)


def test_a_saved_hint_keeps_its_fixed_weights(tmp_path):
    net = hw.hint(HALF, fixed=True)
    net.save(tmp_path / "hint.safetensors")
    masks = hw.export.to_torch(hw.load(tmp_path / "hint.safetensors")).masks()
    assert (masks["W"].all(axis=0) == (HALF.table >= 0)).all()


@pytest.mark.parametrize(
    ("machine", "options", "message"),
    [
        (HALF, {"strength": -1}, "strength is -1"),
        (HALF, {"strength": 1e39}, "too large for float32"),
        (HALF, {"noise": float("nan")}, "noise is nan"),
        (HALF, {"spare_units": 1.5}, "spare_units is 1.5"),
        (HALF, {"spare_units": 10**9}, "HARDWIRE_MAX_WEIGHTS"),
        (HALF, {"certainty": {("3", "0"): 1}}, r"no rule \('3', '0'\)"),
        (HALF, {"certainty": {"0": 2}}, "from 0 to 1"),
        (HALF, {"certainty": 0.5}, "must map rules"),
        (HALF, {"fixed": ("0", "1")}, "a list of rules"),
        (HALF, {"memory": "lrsi"}, "free_half"),
        (HALF, {"memory": "wit"}, "cannot be 'wit'"),
        (HALF, {"free_half": "dense"}, "spare_units"),
        (HALF, {"activation": "relu"}, "cannot be 'relu'"),
        (HALF, {"dtype": "int8"}, "cannot be 'int8'"),
        (HALF, {"push": "2"}, r"\['2'\]"),
        (HALF, {"push": "0", "pop": "0"}, "both push and pop"),
        (HALF, {"push": "0", "memory": "slsocc"}, "no stack"),
        (hw.catalog.random_moore(3), {"output_labels": "z"}, "Add them to output_labels"),
        (hw.catalog.get("anbn"), {"memory": "slsocc"}, "no stack"),
        (hw.catalog.get("anbn"), {"push": "a"}, "own moves"),
        (hw.catalog.get("anbn"), {"spare_units": 10**9}, "HARDWIRE_MAX_WEIGHTS"),
        (hw.catalog.get("anbn"), {"fixed": [("a", "b")]}, r"\(state, read, pop\)"),
        (hw.catalog.get("bb2"), {}, "Turing machine"),
        (hw.DFA({}, start="q", accepting=[]), {}, "no symbols"),
    ],
)
def test_bad_input_is_refused_by_name(machine, options, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.hint(machine, **options)


def test_true_hints_beat_both_controls():
    (table,) = reproduce("hints", quick=True).tables
    epochs = {row[0]: row[table.columns.index("epochs")] for row in table.rows}
    assert epochs["small weights"] >= 5 * epochs["true hints"] > 0
    assert epochs["wrong hints"] >= 2 * epochs["true hints"]
