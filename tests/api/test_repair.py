"""Repair: the result is held against stock torch, and nothing unproved comes out."""

import numpy as np
import pytest

import hardwire as hw

torch = pytest.importorskip("torch")
from torch import nn  # noqa: E402

from tests.torch_models import Classifier  # noqa: E402

MACHINE = hw.catalog.get("tomita4")
_random = np.random.default_rng(0)
WORDS = [(_random.random(length) < 0.8).astype(int) for length in (*range(1, 40), 300, 3000)]


def is_right(says):
    return all(says(word) == ("000" not in "".join(map(str, word))) for word in WORDS)


def repaired_copy(model, **description):
    """The user's own class, loaded with the repair of its checkpoint."""
    net = hw.from_torch(model.state_dict(), **{"alphabet": "01", **description})
    before = net.weights()
    assert hw.verify(net, MACHINE).status == "refuted"
    fixed = hw.repair(net, MACHINE)
    assert fixed.certificate.status == "certified"
    assert all(np.array_equal(before[name], array) for name, array in net.weights().items())
    model.load_state_dict(hw.export.to_state_dict(fixed))
    return fixed


@pytest.mark.parametrize(("cell", "layers"), [(nn.RNN, 1), (nn.LSTM, 2)])
def test_the_users_own_class_loads_the_repair_and_is_right(cell, layers):
    model = Classifier(cell, size=12, layers=layers)
    before = torch.cat([weights.detach().flatten() for weights in model.parameters()])
    fixed = repaired_copy(model, **({"activation": "tanh"} if cell is nn.RNN else {}))
    assert is_right(lambda word: bool(model(torch.tensor(word[None])).argmax()))
    after = torch.cat([weights.detach().flatten() for weights in model.parameters()])
    assert fixed.moved == pytest.approx(float((after - before).norm() / before.norm()), rel=1e-4)


def test_tokens_a_deep_head_and_one_probability():
    def head():
        return nn.Sequential(nn.Linear(12, 8), nn.ReLU(), nn.Linear(8, 1), nn.Sigmoid())

    model = Classifier(rows=5, size=12, head=head)
    padding = model.lookup.weight[2].detach().clone()
    tokens = {"pad": "_", "bos": "^", "eos": "$"}
    repaired_copy(model, alphabet="01_^$", head_activations=["relu", "sigmoid"], **tokens)
    assert is_right(lambda word: bool(model(torch.tensor([[3, *word, 4]])) > 0.5))
    assert torch.equal(model.lookup.weight[2], padding)


@pytest.mark.parametrize(
    ("cell", "dtype"),
    [(nn.RNN, torch.float64), pytest.param(nn.GRU, torch.float32, marks=pytest.mark.sweep)],
)
def test_the_start_stays_as_the_user_gives_it(cell, dtype):
    model = Classifier(cell, size=12).to(dtype)
    start = torch.randn(1, 1, 12, dtype=dtype)
    fixed = repaired_copy(model, h0=start, **({"activation": "tanh"} if cell is nn.RNN else {}))
    assert np.array_equal(fixed.weights()["h0"], start.numpy().ravel())

    def says(word):
        return bool(model.fc(model.core(model.lookup(torch.tensor(word[None])), start)[1]).argmax())

    assert is_right(says)


def tied(rows, part):
    """A model whose head is a ``part`` of its embedding."""
    model = Classifier(size=12)
    model.lookup, model.core = nn.Embedding(rows, 12), nn.GRU(12, 12, batch_first=True)
    model.fc.weight = nn.Parameter(model.lookup.weight.data[part])
    return model


@pytest.mark.parametrize(
    "how", [pytest.param("whole", marks=pytest.mark.sweep), "copied", "some rows"]
)
def test_tied_weights_stay_tied_so_the_model_holds_what_was_certified(how, tmp_path):
    model = tied(3, slice(1, 3)) if how == "some rows" else tied(2, slice(2))
    rows = {"alphabet": "01_", "pad": "_"} if how == "some rows" else {"alphabet": "01"}
    state = {k: v.clone() if how == "copied" else v for k, v in model.state_dict().items()}
    hw.from_torch(state, **rows).save(tmp_path / "net.safetensors")
    certified = hw.export.to_state_dict(hw.repair(hw.load(tmp_path / "net.safetensors"), MACHINE))
    model.load_state_dict(certified)
    assert all(torch.equal(held, certified[key]) for key, held in model.state_dict().items())
    assert is_right(lambda word: bool(model(torch.tensor(word[None])).argmax()))


def test_weights_that_training_untied_are_not_exported():
    net = hw.from_torch(tied(3, slice(1, 3)).state_dict(), alphabet="01_", pad="_")
    module = hw.export.to_torch(net)
    module(torch.tensor([[0, 1]])).sum().backward()
    torch.optim.SGD(module.parameters(), lr=0.1).step()
    with pytest.raises(hw.HardwireError, match=r"ties lookup\.weight to fc\.weight"):
        hw.export.to_state_dict(hw.from_torch(module))


def test_a_transducer_is_repaired_the_same_way_twice_and_keeps_its_proof(tmp_path):
    moves = {"a": {"0": ("a", "x"), "1": ("b", "y")}, "b": {"0": ("a", "z")}}
    machine = hw.Mealy(moves, start="a")
    labels = hw.compile(machine).output_labels
    model = Classifier(size=12, head=lambda: nn.Linear(12, len(labels)))
    net = hw.from_torch(model.state_dict(), alphabet="01", output_labels=labels)
    one, two = (hw.repair(net, machine, seed=3) for _ in range(2))
    assert all(np.array_equal(array, two.weights()[name]) for name, array in one.weights().items())
    assert all(one.run(word) == machine.run(word) for word in ["", "0100", "10110"])
    one.save(tmp_path / "fixed.safetensors")
    loaded = hw.load(tmp_path / "fixed.safetensors")
    assert loaded.certificate.status == "certified" and loaded.moved == one.moved > 0


def test_a_right_network_is_left_alone():
    net = hw.compile(MACHINE, "lstm")
    assert net.moved is None and hw.repair(net).moved == 0


def test_what_cannot_be_repaired_is_refused():
    net = hw.from_torch(Classifier().state_dict(), alphabet="01")
    with pytest.raises(hw.HardwireError, match="no machine of its own"):
        hw.repair(net)
    with pytest.raises(hw.HardwireError, match="finite machine"):
        hw.repair(net, hw.catalog.get("anbn"))
    with pytest.raises(hw.HardwireError, match="alphabets differ"):
        hw.repair(net, hw.from_regex("ab"))
    with pytest.raises(hw.HardwireError, match="with weights"):
        hw.repair(hw.from_function(lambda words: [True] * len(words), alphabet="01"), MACHINE)


def test_the_command_writes_a_checkpoint_or_nothing(hardwire_cli, tmp_path):
    model = Classifier(size=12)
    torch.save(model.state_dict(), "model.pt")
    result = hardwire_cli("repair", "model.pt", "--against", "tomita4", "-o", "fixed.pt")
    assert result.exit_code == 0 and "the weights moved by" in result.stdout
    model.load_state_dict(torch.load("fixed.pt"))
    assert is_right(lambda word: bool(model(torch.tensor(word[None])).argmax()))
    assert hardwire_cli("verify", "fixed.pt", "--against", "tomita4").exit_code == 0

    torch.save(Classifier(size=1).state_dict(), "narrow.pt")  # One unit cannot hold it.
    result = hardwire_cli("repair", "narrow.pt", "--against=tomita5", "-o", "no.pt", "--seconds=1")
    assert result.exit_code == 1 and "no repair was certified" in result.output
    assert not (tmp_path / "no.pt").exists()
