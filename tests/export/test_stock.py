import warnings

import numpy as np
import pytest
import torch
from torch import nn

import hardwire as hw

TOMITA = hw.catalog.get("tomita4")
TOKENS = torch.tensor(np.random.default_rng(0).integers(2, size=(8, 12)))


def stock_scores(rnn, head):
    states = rnn(torch.eye(2, dtype=head.bias.dtype)[TOKENS.T])[0]
    return head(torch.cat([torch.zeros_like(states[:1]), states])).transpose(0, 1)


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_a_network_of_the_stock_form_goes_there_and_back_bit_for_bit(activation):
    net = hw.compile(TOMITA, activation=activation, dtype="bfloat16")
    state = torch.get_rng_state()
    with warnings.catch_warnings(action="error"):
        rnn, head = hw.export.to_stock_torch(net)
    assert (type(rnn), type(head)) == (nn.RNN, nn.Linear)
    assert torch.equal(state, torch.get_rng_state())
    stock_scores(rnn, head).sum().backward()
    assert all(parameter.grad is not None for parameter in rnn.parameters())
    back = hw.from_torch(rnn, head=head, alphabet=net.alphabet)
    assert back.dtype == "bfloat16"
    assert all(back.weights()[k].tobytes() == array.tobytes() for k, array in net.weights().items())


@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi", "ciir"])
def test_what_has_to_be_changed_is_announced_and_certified_again(memory):
    with pytest.warns(hw.HardwireWarning, match="a certificate of its own"):
        rnn, head = hw.export.to_stock_torch(hw.compile(TOMITA, memory))
    assert hw.verify(hw.from_torch(rnn, head=head, alphabet="01"), TOMITA)


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
@pytest.mark.parametrize("memory", ["slfocc", "slsocc"])
def test_soft_weights_are_converted_to_the_same_function(memory, activation):
    net = hw.hint(TOMITA, memory, strength=1, noise=0.5, activation=activation, dtype="float64")
    with pytest.warns(hw.HardwireWarning, match="converted.*verify what you export"):
        rnn, head = hw.export.to_stock_torch(net)
    torch.testing.assert_close(stock_scores(rnn, head), hw.export.to_torch(net)(TOKENS))


def test_a_certified_network_is_not_exported_as_an_uncertified_one():
    """With tanh units, the bias has to cancel a fan-in that bfloat16 cannot count."""
    machine = hw.catalog.get("reset300")
    module = hw.export.to_torch(hw.compile(machine, bounds="tight", dtype="bfloat16"))
    net = hw.from_torch(module)
    assert net.certificate
    with pytest.raises(hw.NotCertified, match="Export to ONNX"):
        hw.export.to_stock_torch(net)


def test_a_stack_is_refused():
    with pytest.raises(hw.HardwireError, match="cannot run this cpa"):
        hw.export.to_stock_torch(hw.compile(hw.catalog.get("anbn")))


@pytest.mark.parametrize("nonlinearity", ["tanh", "relu"])
@pytest.mark.parametrize("bias", [True, False])
def test_anyones_rnn_is_read_with_its_embedding_its_start_and_its_one_logit(nonlinearity, bias):
    torch.manual_seed(0)
    rnn = nn.RNN(3, 4, nonlinearity=nonlinearity, bias=bias, batch_first=True)
    head, embedding, h0 = nn.Linear(4, 1, bias=bias), nn.Embedding(2, 3), torch.randn(1, 1, 4)
    net = hw.from_torch(rnn, head=head, alphabet="ab", h0=h0, embedding=embedding)
    theirs = head(rnn(embedding(TOKENS), h0.expand(1, len(TOKENS), 4))[0])
    torch.testing.assert_close(hw.export.to_torch(net)(TOKENS)[:, 1:].diff(), theirs)


def with_a_nan():
    rnn = nn.RNN(2, 4)
    rnn.weight_hh_l0.data[0, 0] = torch.nan
    return rnn


@pytest.mark.parametrize(
    ("module", "changes", "message"),
    [
        (nn.Conv1d(2, 4, 1), {}, "cannot read this Conv1d.*from_function"),
        (nn.LSTM(2, 4, proj_size=2), {}, "proj_size=2"),
        (nn.RNN(2, 4, bidirectional=True), {}, "bidirectional=True"),
        (nn.RNN(2, 4).double(), {}, "mix float32 and float64"),
        (nn.RNN(2, 4), {"head": None}, "head="),
        (nn.RNN(2, 4), {"head": nn.Linear(5, 2)}, "head.weight reads a vector of width 5"),
        (nn.RNN(2, 4), {"head": nn.Linear(4, 3)}, "output_labels="),
        (nn.RNN(2, 4), {"alphabet": None}, "alphabet="),
        (nn.RNN(2, 4), {"alphabet": "012"}, "rnn.weight_ih_l0 has 2 one-hot inputs, but 3"),
        (nn.RNN(2, 4), {"h0": [0, 0]}, "h0 must be 4 numbers"),
        (nn.RNN(2, 4), {"embedding": nn.Embedding(2, 3)}, "of width 2"),
        (with_a_nan(), {}, "rnn.weight_hh_l0 holds a NaN"),
    ],
)
def test_a_module_that_does_not_fit_is_refused_by_name(module, changes, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.from_torch(module, **{"head": nn.Linear(4, 2), "alphabet": "01"} | changes)
