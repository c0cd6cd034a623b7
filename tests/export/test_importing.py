"""Other people's models. The reference is always the model itself, run by torch."""

import json
import warnings
from functools import partial

import numpy as np
import onnxruntime
import pytest
import torch
from torch import nn
from torch.nn.utils import parametrizations, prune

import hardwire as hw
from tests.torch_models import Classifier, wired

TOMITA4 = hw.catalog.get("tomita4")
TOKENS = torch.tensor(np.random.default_rng(0).integers(2, size=(6, 7)))
ROWS, SPECIAL = ["1", "<pad>", "</s>", "0", "<s>"], {"pad": "<pad>", "bos": "<s>", "eos": "</s>"}

HEADS = {
    "linear": lambda: nn.Linear(4, 2),
    "one logit": lambda: nn.Sequential(nn.Linear(4, 1, bias=False), nn.Sigmoid()),
    "deep": lambda: nn.Sequential(
        *(nn.Tanh(), nn.Linear(4, 3), nn.ReLU(), nn.Dropout(), nn.Linear(3, 3), nn.Linear(3, 2)),
        nn.LogSoftmax(-1),
    ),
    "softmax": lambda: nn.Sequential(nn.Linear(4, 2), nn.Sigmoid(), nn.Softmax(-1)),
}
STACKS = {
    "rnn": lambda width: [nn.RNN(width, 4)],
    "relu, deep": lambda width: [nn.RNN(width, 4, 2, nonlinearity="relu", bias=False)],
    "gru": lambda width: [nn.GRU(width, 4)],
    "lstm, deep": lambda width: [nn.LSTM(width, 4, 3, dropout=0.5)],
    "cells": lambda width: [nn.GRUCell(width, 3), nn.RNNCell(3, 5), nn.LSTMCell(5, 4)],
    "mixed": lambda width: [nn.RNN(width, 2), nn.GRU(2, 4, 2)],
}


class Model(nn.Module):
    """Its keys are those that ``to_state_dict`` gives for modules."""

    def __init__(self, stack, head, has_embedding, has_tokens):
        super().__init__()
        torch.manual_seed(0)
        self.rows, self.special = (ROWS, SPECIAL) if has_tokens else (["1", "0"], {})
        self.embedding = nn.Embedding(len(self.rows), 3) if has_embedding else None
        self.rnn = nn.ModuleList(STACKS[stack](3 if has_embedding else len(self.rows)))
        self.head = HEADS[head]()
        self.double().eval()

    def imported(self):
        parts = {"head": self.head, "embedding": self.embedding, "alphabet": self.rows}
        return hw.from_torch(self.rnn, **parts, **self.special)

    def forward(self, word):
        word = ["<s>", *word, "</s>"] if self.special else word
        x = torch.tensor([self.rows.index(symbol) for symbol in word])
        x = torch.eye(len(self.rows)).double()[x] if self.embedding is None else self.embedding(x)
        for part in self.rnn:
            x = part(x)[0] if isinstance(part, nn.RNNBase) else unrolled(part, x)
        return self.head(x[-1])


def unrolled(cell, rows):
    state, outputs = None, []
    for row in rows:
        state = cell(row, state)
        outputs.append(state[0] if isinstance(state, tuple) else state)
    return torch.stack(outputs)


def assert_same_tensors(found, wanted):
    assert found.keys() == wanted.keys()
    assert all(found[k].dtype == v.dtype and torch.equal(found[k], v) for k, v in wanted.items())


# Each stack meets each head, and each meets every kind of input.
MODELS = [
    (stack, head, (s + h) % 2 == 0, (s + h) % 4 < 2)
    for s, stack in enumerate(STACKS)
    for h, head in enumerate(HEADS)
]


@pytest.mark.filterwarnings("ignore:these arrays fold")
@pytest.mark.parametrize("design", MODELS, ids=str)
def test_an_imported_model_does_every_job_as_torch_runs_it(design, tmp_path):
    model = Model(*design)
    model.imported().save(tmp_path / "net.safetensors")
    net = hw.load(tmp_path / "net.safetensors")
    assert net.alphabet == ("1", "0") and net.dtype == "float64"
    words = [[net.alphabet[token] for token in row] for row in TOKENS.tolist()]
    wanted = torch.stack([model(word) for word in words]).detach()
    if wanted.shape[1] == 1:
        wanted = torch.cat([torch.full_like(wanted, 0.5), wanted], 1)

    ours = hw.export.to_torch(net)(TOKENS)[:, -1]
    torch.testing.assert_close(ours, wanted)
    hw.export.to_onnx(net, tmp_path / "net.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    scores = session.run(None, {"tokens": TOKENS.numpy()})[0][:, -1]
    assert scores == pytest.approx(wanted.numpy(), abs=1e-9)
    assert net.accepts_many(words).tolist() == (wanted.argmax(1) == 1).tolist()
    states = hw.export.to_torch(net).states(TOKENS)[0].detach().numpy()
    assert net.trace(words[0]).values == pytest.approx(states, abs=1e-9)
    assert_same_tensors(hw.export.to_state_dict(net), model.state_dict())
    hw.export.to_npz(net, tmp_path / "net.npz")

    word = hw.verify(net, TOMITA4, min_length=1).counterexample
    said = model(word)
    accepts = said[0] > 0.5 if len(said) == 1 else said[1] > said[0]
    assert bool(accepts) != TOMITA4.run(word).accept


@pytest.mark.parametrize("design", [MODELS[0], MODELS[9], MODELS[18]], ids=str)
def test_an_imported_model_is_drawn(design):
    picture = hw.draw(Model(*design).imported(), "0110", view=["weights", "run"])
    assert "<svg" in picture.svg()


def test_an_archive_says_what_lies_between_its_arrays(tmp_path):
    hw.export.to_npz(Model("mixed", "softmax", True, True).imported(), tmp_path / "net.npz")
    info = json.loads(str(np.load(tmp_path / "net.npz")["info"]))
    assert info["cells"] == ["tanh", "gru", "gru"] and info["after_out"] == ["sigmoid", "softmax"]
    assert info["tokens"] == {"bos": "bos", "eos": "eos", "pad": "pad"}


def test_a_start_is_taken_as_torch_takes_it():
    torch.manual_seed(0)
    lstm, gru, head = nn.LSTM(2, 3, 2), nn.GRU(3, 4), nn.Linear(4, 2)
    pair, single = (torch.randn(2, 1, 3), torch.randn(2, 1, 3)), torch.randn(1, 1, 4)
    net = hw.from_torch([lstm, gru], head=head, alphabet="01", h0=[pair, single])
    theirs = head(gru(lstm(torch.eye(2)[TOKENS[:1].T], pair)[0], single)[0])[:, 0]
    torch.testing.assert_close(hw.export.to_torch(net)(TOKENS[:1])[0, 1:], theirs)


def imported(model, **changes):
    parts = {"head": model.fc, "embedding": model.lookup, "alphabet": "01"}
    return hw.from_torch(model.core, **parts | changes)


@pytest.mark.parametrize("memory", ["gru", "lstm"])
def test_an_embedding_is_folded_for_stock_torch_and_certified_again(memory):
    net = imported(wired("tomita4", memory))
    assert hw.verify(net, TOMITA4)
    with pytest.warns(hw.HardwireWarning, match="embedding.*a certificate of its own"):
        rnn, head = hw.export.to_stock_torch(net)
    said = head(rnn(torch.eye(2)[[1, 0, 0, 0]])[0]).argmax(1)
    assert said.tolist() == [1, 1, 1, 0]


def test_what_stock_torch_cannot_run_names_the_state_dict():
    with pytest.raises(hw.HardwireError, match=r"GRU cannot run.*end token.*to_state_dict"):
        hw.export.to_stock_torch(Model("gru", "linear", False, True).imported())


@pytest.mark.parametrize("last", [nn.Softmax(-1), nn.LogSoftmax(-1), nn.Sigmoid()], ids=str)
def test_a_last_function_that_rounds_two_scores_to_a_tie_is_not_certified(last):
    model = wired("tomita4")
    plain, model.fc = model.fc, nn.Sequential(model.fc, last)
    assert hw.verify(imported(model), TOMITA4)
    with torch.no_grad():
        plain.weight *= 2.0**-40
        plain.bias *= 2.0**-40
    assert hw.verify(imported(model, head=plain), TOMITA4)
    assert model(torch.tensor([[1]])).argmax() == 0
    assert hw.verify(imported(model), TOMITA4).status == "refuted"


def test_an_end_token_is_part_of_the_proof():
    """With 0 as its end token, the model rejects whatever ends in 00."""
    model = wired("tomita4", rows="010")
    net = imported(model, alphabet="01$", eos="$")
    assert hw.verify(net, TOMITA4).counterexample == ("0", "0")
    assert hw.verify(net, hw.from_regex("(1|01|001)*0?"))
    started = imported(model, alphabet="01^", bos="^")
    assert hw.verify(started, hw.from_regex("0?(1(1|01|001)*0?0?)?"))


REWEIGHTINGS = {
    "pruned": partial(prune.l1_unstructured, amount=0.5),
    "weight_norm": nn.utils.weight_norm,
    "spectral_norm": nn.utils.spectral_norm,
    "parametrised": parametrizations.weight_norm,
    "parametrised spectral_norm": parametrizations.spectral_norm,
}


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("reweight", REWEIGHTINGS.values(), ids=REWEIGHTINGS)
@pytest.mark.parametrize("cell", [nn.RNN, nn.LSTM])
def test_a_computed_weight_is_read_as_it_will_next_be_used(cell, reweight):
    model = Classifier(cell)
    reweight(model.core, "weight_hh_l0")
    reweight(model.fc, "weight")
    model(TOKENS).sum().backward()
    torch.optim.SGD(model.parameters(), lr=0.3).step()
    with warnings.catch_warnings(action="error"):
        net = imported(model)
    assert model.core.training
    torch.testing.assert_close(hw.export.to_torch(net)(TOKENS)[:, -1], model.eval()(TOKENS))
    assert "the model is in eval mode" in hw.verify(net, TOMITA4).assumptions
    with pytest.raises(hw.HardwireError, match=r"give hw\.from_torch the modules"):
        hw.from_torch(model.state_dict(), alphabet="01", activation="tanh")


@pytest.mark.parametrize("part", ["lookup", "core", "fc"])
def test_a_hook_that_changes_anything_is_refused_and_one_that_does_not_is_assumed(part):
    model = wired("tomita4")
    handle = getattr(model, part).register_forward_hook(lambda *_: None)
    with pytest.warns(hw.HardwireWarning, match="a forward hook"):
        verdict = hw.verify(imported(model), TOMITA4)
    assert verdict and any("a forward hook" in assumed for assumed in verdict.assumptions)
    handle.remove()
    getattr(model, part).register_forward_hook(
        lambda _, __, y: (-y[0], y[1]) if isinstance(y, tuple) else -y
    )
    with pytest.raises(hw.HardwireError, match="a forward hook, and on a probe word"):
        imported(model)


@pytest.mark.parametrize(("name", "memory"), [("tomita4", "gru"), ("anbn", "cpa")])
def test_a_hook_on_one_of_our_own_modules_is_probed_too(name, memory):
    module = hw.export.to_torch(hw.compile(hw.catalog.get(name), memory))
    module.register_forward_hook(lambda *_: None)
    with pytest.warns(hw.HardwireWarning, match="a forward hook"):
        assert hw.verify(hw.from_torch(module))
    module.register_forward_hook(lambda _, __, scores: -scores)
    with pytest.raises(hw.HardwireError, match="a forward hook, and on a probe word"):
        hw.from_torch(module)


def test_one_of_our_own_modules_that_was_pruned_is_read_as_it_will_next_run():
    module = hw.export.to_torch(hw.compile(TOMITA4, "gru"))
    prune.identity(module, "W_out")
    module.W_out_orig.data.neg_()
    with warnings.catch_warnings(action="error"):
        net = hw.from_torch(module)
    assert hw.verify(net).status == "refuted"
    torch.testing.assert_close(hw.export.to_torch(net)(TOKENS), module(TOKENS))


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


class Negated(nn.Sequential):
    def forward(self, x):
        return -x


class NegatedList(nn.ModuleList):
    def forward(self, x):
        return -self[0](x)


class Strange(torch.Tensor):
    """It could change what any operation does."""


def with_a_strange_weight():
    head = nn.Linear(5, 2)
    head.weight = nn.Parameter(head.weight.data.as_subclass(Strange))
    return head


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"head": nn.Sequential(Residual(nn.Linear(5, 5)), nn.Linear(5, 2))}, "head.0 has a forw"),
        ({"head": nn.Sequential(nn.Linear(5, 2), Negated())}, "head.1 is an empty Sequential"),
        ({"head": NegatedList([nn.Linear(5, 2)])}, "head is a ModuleList with a forward"),
        ({"head": nn.Sequential(nn.LayerNorm(5), nn.Linear(5, 2))}, "LayerNorm.*from_function"),
        ({"head": nn.Sequential(nn.Linear(5, 2), nn.Softmax(0))}, "dim=0"),
        ({"head": nn.Sequential(nn.Linear(5, 1), nn.Softmax(-1))}, "A sigmoid was probably"),
        ({"head": nn.Sequential(nn.Softmax(-1), nn.Linear(5, 2))}, "last step"),
        ({"head": with_a_strange_weight()}, "head.weight is a Strange"),
        ({"head": nn.Linear(5, 2, device="meta")}, "head.weight holds no plain numbers"),
        ({"embedding": nn.Embedding(2, 3, max_norm=1)}, "max_norm"),
        ({"alphabet": {"0", "1"}}, "a set has no order"),
        ({"alphabet": {"a": 1, "b": 2}}, "number its rows from 0"),
        ({"eos": "$"}, "not among the input rows"),
        ({"head_activations": "relu"}, "head_activations does not apply"),
    ],
)
def test_modules_that_would_be_misread_are_refused(changes, message):
    with pytest.raises(hw.HardwireError, match=message):
        imported(Classifier(), **changes)


def test_a_cell_with_a_start_of_its_own_is_refused():
    class Started(nn.GRUCell):
        def forward(self, x, h=None):
            return super().forward(x, torch.ones(len(x), 5) if h is None else h)

    class Demanding(nn.GRUCell):
        def forward(self, x, h):
            return super().forward(x, h)

    with pytest.raises(hw.HardwireError, match=r"on a probe word it is not a plain nn\.GRUCell"):
        hw.from_torch(Started(2, 5), head=nn.Linear(5, 2), alphabet="01")
    with pytest.warns(hw.HardwireWarning, match="changed nothing"):
        hw.from_torch(Demanding(2, 5), head=nn.Linear(5, 2), alphabet="01")


@pytest.mark.parametrize(
    ("changes", "fact"),
    [
        ({"head": nn.Linear(5, 1)}, "its one logit means 'accept' above 0"),
        ({"head": nn.Sequential(nn.Linear(5, 2), nn.Softmax(1))}, "a row for each word"),
        ({"h0": torch.ones(1, 1, 5)}, "the h0 that was given"),
    ],
)
def test_the_verdict_says_how_the_modules_must_be_used(changes, fact):
    verdict = hw.verify(imported(Classifier(), **changes), TOMITA4)
    assert fact in "\n".join(verdict.assumptions)


def test_a_whole_module_is_refused_since_its_forward_is_its_own():
    with pytest.raises(hw.HardwireError, match=r"model\.core.*state_dict"):
        hw.from_torch(Classifier(), alphabet="01")
