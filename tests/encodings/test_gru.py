"""A compiled GRU is certified, and is right in stock torch."""

import numpy as np
import pytest
import torch

import hardwire as hw
from hardwire.networks import evaluate
from hardwire.storage.bundle import bare


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16"])
@pytest.mark.parametrize("number", range(1, 8))
def test_the_tomita_languages_are_certified_and_right_in_stock_torch(number, dtype):
    machine = hw.catalog.get(f"tomita{number}")
    net = hw.compile(machine, "gru", dtype=dtype)
    rnn, head = hw.export.to_stock_torch(net)
    assert net.certificate and type(rnn) is torch.nn.GRU
    tokens = np.random.default_rng(number).integers(2, size=(12, 30))
    with torch.no_grad():
        said = head(rnn(torch.eye(2, dtype=head.weight.dtype)[tokens])[0]).argmax(-1)
    for word, labels in zip(tokens.T, said.T.tolist(), strict=True):
        symbols = [net.alphabet[token] for token in word]
        assert labels == [machine.run(symbols[: k + 1]).accept for k in range(len(word))]


@pytest.mark.parametrize("make", ["random_dfa", "random_moore", "random_mealy"])
def test_partial_machines_and_those_of_one_state_are_certified(make):
    for seed in range(12):
        machine = getattr(hw.catalog, make)(1 + seed % 6, 1 + seed % 3, seed=seed, density=0.8)
        assert hw.compile(machine, "gru", dtype="bfloat16").certificate


def test_the_equation_is_torchs_own():
    torch.manual_seed(0)
    rnn, head = torch.nn.GRU(3, 5, num_layers=2).double(), torch.nn.Linear(5, 2).double()
    weights = {**rnn.state_dict(), "W_out": head.weight, "b_out": head.bias, "h0": np.zeros(10)}
    net = bare(hw.from_weights(weights, "gru", activation="tanh", alphabet="abc"))
    letters, state = np.array([0, 2, 1, 1, 0]), evaluate.start(net)
    for letter in letters:
        state = evaluate.step(net, state, letter[None])
    outputs, last = rnn(torch.eye(3).double()[letters])
    assert state[0] == pytest.approx(last.detach().ravel().numpy(), abs=1e-14)
    assert evaluate.scores(net, state)[0] == pytest.approx(head(outputs[-1]).detach().numpy())
