"""Hints for the LSTM, the GRU and the linear recurrence."""

import warnings

import numpy as np
import pytest
import torch

import hardwire as hw
from benchmarks import hints as experiment
from tests.small_machines import words

MEMORIES = ["lstm", "gru", "linear"]
TOMITA4 = hw.catalog.get("tomita4")
HALF = hw.DFA(
    {"odd": {"1": "even"}, "even": {"0": "even", "1": "odd"}}, start="even", accepting=["even"]
)
TOKENS = torch.tensor(np.random.default_rng(0).integers(2, size=(16, 6)))


def trained(module, steps=5):
    optimiser = torch.optim.AdamW(module.parameters(), lr=0.1)
    for _ in range(steps):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(module(TOKENS)[:, -1], TOKENS[:, 0]).backward()
        optimiser.step()
    return hw.from_torch(module).weights()


@pytest.mark.parametrize("make", ["random_dfa", "random_moore", "random_mealy"])
@pytest.mark.parametrize("memory", MEMORIES)
def test_with_every_move_known_it_follows_the_machine_on_short_words(memory, make):
    for seed in range(4):
        machine = getattr(hw.catalog, make)(1 + seed, 2 + seed % 2, seed=seed)
        net, tests = hw.hint(machine, memory, noise=0, spare_units=seed), words(machine.alphabet, 4)
        assert net.memory == memory and net.run_many(tests) == list(map(machine.run, tests))


def test_a_whole_machine_in_an_lstm_is_certified():
    assert hw.verify(hw.hint(TOMITA4, "lstm", strength=8, noise=0.01), TOMITA4)


@pytest.mark.parametrize("memory", MEMORIES)
def test_the_start_need_not_be_the_first_state(memory):
    net = hw.hint(HALF, memory)
    assert net.accepts_many(["", "0", "1", "011"]).tolist() == [True, True, False, True]


@pytest.mark.parametrize("memory", ["lstm", "gru"])
def test_it_loads_into_the_stock_module_unchanged_and_gradients_flow(memory):
    net = hw.hint(HALF, memory, spare_units=3)
    with warnings.catch_warnings(action="error"):
        rnn, head = hw.export.to_stock_torch(net)
    assert type(rnn).__name__ == memory.upper() and rnn.hidden_size == net.units == 2 * 2 + 3
    scores = experiment.Stock(rnn, head)(TOKENS)
    torch.testing.assert_close(scores, hw.export.to_torch(net)(TOKENS))
    torch.nn.functional.cross_entropy(scores[:, -1], TOKENS[:, 0]).backward()
    assert all(parameter.grad.abs().max() > 1e-3 for parameter in rnn.parameters())


@pytest.mark.parametrize("memory", MEMORIES)
def test_with_no_strength_only_the_noise_tells_machines_apart(memory):
    one, other = (hw.hint(hw.catalog.random_dfa(4, seed=k), memory, strength=0) for k in (0, 1))
    assert all(np.array_equal(array, other.weights()[k]) for k, array in one.weights().items())


@pytest.mark.parametrize("memory", MEMORIES)
def test_a_move_of_no_certainty_is_an_unknown_one(memory):
    whole = hw.DFA(
        HALF.transitions | {"odd": {"0": "odd", "1": "even"}}, start="even", accepting=["even"]
    )
    doubted = hw.hint(whole, memory, certainty={("odd", "0"): 0}).weights()
    assert all(np.array_equal(w, doubted[k]) for k, w in hw.hint(HALF, memory).weights().items())


@pytest.mark.parametrize("memory", MEMORIES)
def test_fixed_rules_survive_training_and_the_unknown_move_does_not(memory):
    net = hw.hint(HALF, memory, fixed=True)
    module = hw.export.to_torch(net)
    masks, before = module.masks(), net.weights()
    after = trained(module.use_softmax() if memory == "linear" else module)
    assert all(np.array_equal(after[k][mask], before[k][mask]) for k, mask in masks.items())
    assert any(not np.array_equal(after[name], before[name]) for name in before)
    assert hw.from_torch(module).accepts_many(["", "0", "1"]).tolist() == [True, True, False]


def test_softmax_columns_start_as_they_were_and_stay_a_softmax():
    net = hw.hint(HALF, "linear", spare_units=2)
    module = hw.export.to_torch(net).use_softmax().use_softmax()
    torch.testing.assert_close(module(TOKENS), hw.export.to_torch(net)(TOKENS))
    columns = trained(module)["A"]
    assert columns.min() > 0 and columns.sum(axis=0) == pytest.approx(1, abs=1e-6)
    assert abs(columns - net.weights()["A"]).max() > 0.01


def test_columns_that_are_no_softmax_are_refused():
    with pytest.raises(hw.HardwireError, match="positive and sum to 1"):
        hw.export.to_torch(hw.compile(TOMITA4, "linear")).use_softmax()
    corner = np.arange(8).reshape(2, 2, 2) == 0
    with pytest.raises(hw.HardwireError, match="part of a column"):
        hw.export.to_torch(hw.hint(HALF, "linear"), fixed={"A": corner}).use_softmax()


@pytest.mark.sweep
@pytest.mark.parametrize(("kind", "rate"), experiment.HINTED_RATES.items())
def test_true_hints_are_learned_from_sooner_than_wrong_ones(kind, rate):
    true, wrong = (
        experiment.arm(kind, s, rate, range(200, 206)) for s in ("true hints", "wrong hints")
    )
    assert 2 * true < wrong
