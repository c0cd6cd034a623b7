"""A compiled GRU or LSTM is small and certified, and is right in stock torch."""

import numpy as np
import pytest
import torch

import hardwire as hw
from hardwire.networks import evaluate
from hardwire.networks.floats import DTYPES
from hardwire.storage.bundle import bare
from tests.gated import is_right_in_torch, judge_damaged
from tests.recurrences import trial_words

pytestmark = pytest.mark.parametrize("memory", ["gru", "lstm"])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("number", range(1, 8))
def test_the_tomita_languages_are_certified_and_right_in_stock_torch(memory, number, dtype):
    machine = hw.catalog.get(f"tomita{number}")
    net = hw.compile(machine, memory, dtype=dtype)
    assert net.certificate and is_right_in_torch(net, machine, trial_words(2, number, length=30))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("make", ["random_dfa", "random_moore", "random_mealy"])
def test_partial_machines_and_those_of_one_state_are_certified(memory, make, dtype):
    for seed in range(8):
        machine = getattr(hw.catalog, make)(1 + seed % 6, 1 + seed % 5, seed=seed, density=0.8)
        assert hw.compile(machine, memory, dtype=dtype).certificate


def test_a_random_machine_takes_about_a_unit_for_each_state(memory):
    machine = hw.catalog.random_dfa(100, 8, seed=1)
    net = hw.compile(machine, memory)
    assert net.units == hw.export.to_stock_torch(net)[0].hidden_size <= 110
    assert is_right_in_torch(net, machine, np.random.default_rng(0).integers(8, size=(8, 500)))


def test_ranks_that_outgrow_a_format_are_shared_among_more_units(memory):
    """Each letter adds its own number, so one unit could rank all 48 sources."""
    machine = hw.DFA.from_table(np.add.outer(range(48), range(48)) % 48, np.arange(48) == 0)
    wide, narrow = (
        hw.compile(machine, memory, dtype=d, certify=False) for d in ("float32", "float16")
    )
    assert wide.units <= 48 < narrow.units
    tokens = np.random.default_rng(0).integers(48, size=(2, 10))
    assert is_right_in_torch(narrow, machine, tokens)


def test_no_damaged_network_that_runs_wrongly_is_certified(memory):
    judged = [judge_damaged(memory, seed, seconds=0) for seed in range(24)]
    assert not any(verdict and is_wrong for verdict, is_wrong in judged)
    assert any(is_wrong for _, is_wrong in judged) and any(verdict for verdict, _ in judged)


def test_the_equation_is_torchs_own(memory):
    torch.manual_seed(0)
    rnn = getattr(torch.nn, memory.upper())(3, 5, num_layers=2).double()
    head, letters = torch.nn.Linear(5, 2).double(), np.array([0, 2, 1, 1, 0])
    outputs, last = rnn(torch.eye(3).double()[letters])
    last = (last if memory == "gru" else torch.stack(last, 1)).detach().ravel().numpy()
    weights = {**rnn.state_dict(), "W_out": head.weight, "b_out": head.bias, "h0": 0 * last}
    net = bare(hw.from_weights(weights, memory, activation="tanh", alphabet="abc"))
    state = evaluate.start(net)
    for letter in letters:
        state = evaluate.step(net, state, letter[None])
    assert state[0] == pytest.approx(last, abs=1e-14)
    assert evaluate.scores(net, state)[0] == pytest.approx(head(outputs[-1]).detach().numpy())


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_plain_run_finds_the_invariant_of_a_compiled_network(memory, dtype, monkeypatch):
    """The general search would find one too, but takes twice as long as the check."""
    monkeypatch.delattr("hardwire.proofs.search.graph.propose")
    assert hw.compile(hw.catalog.random_dfa(12, 5, seed=0), memory, dtype=dtype).certificate
