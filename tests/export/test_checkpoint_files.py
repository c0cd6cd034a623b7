"""State dicts and checkpoint files: every weight finds its one place, or the file is refused."""

import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn

import hardwire as hw
from tests import corpus
from tests.torch_models import Classifier, wired

TOKENS = torch.tensor(np.random.default_rng(0).integers(2, size=(6, 7)))


def assert_is(net, model):
    torch.testing.assert_close(hw.export.to_torch(net)(TOKENS)[:, -1], model(TOKENS))


def deep_head():
    """Its layers are all square but the last, and there are enough for 10 to sort before 2."""
    steps = [step for _ in range(6) for step in (nn.Linear(5, 5), nn.Tanh())]
    return nn.Sequential(*steps, nn.Linear(5, 2))


@pytest.mark.parametrize("name", ["model.pt", "model.safetensors"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_a_checkpoint_goes_there_and_back_bit_for_bit(name, dtype, tmp_path):
    state = Classifier(nn.LSTM, layers=2, head=deep_head).to(dtype).state_dict()
    state["steps"] = torch.tensor(7)
    safetensors.torch.save_file(state, tmp_path / "given.safetensors")
    net = hw.from_torch(tmp_path / "given.safetensors", alphabet="01", head_activations="tanh")
    hw.export.to_checkpoint(net, tmp_path / name)
    back = (torch.load if name == "model.pt" else safetensors.torch.load_file)(tmp_path / name)
    assert back.keys() == state.keys()
    assert all(back[k].dtype == v.dtype and torch.equal(back[k], v) for k, v in state.items())


def test_layers_go_by_their_numbers_and_not_by_the_order_of_the_keys():
    model = Classifier(head=deep_head)
    state = dict(sorted(model.state_dict().items(), reverse=True))
    assert_is(hw.from_torch(state, alphabet="01", head_activations="tanh"), model)


def training_checkpoint(model):
    optimiser = torch.optim.Adam(model.parameters(), lr=0)
    model(TOKENS).sum().backward()
    optimiser.step()
    extras = {"optimizer": optimiser.state_dict(), "loss": torch.ones(()), "best": np.float64(1)}
    return {"epoch": 3, "model_state_dict": model.state_dict(), **extras}


@pytest.mark.parametrize(
    "content",
    [
        training_checkpoint,
        lambda model: nn.DataParallel(model).cpu().state_dict(),
        lambda model: {"state_dict": model.state_dict(prefix="model._orig_mod.")},
        lambda model: {name: part.state_dict() for name, part in model.named_children()},
        lambda model: dict(model.named_parameters()),
    ],
)
@pytest.mark.parametrize("is_zipped", [True, False])
def test_the_usual_ways_to_save_a_model_are_read(content, is_zipped, tmp_path):
    model = Classifier()
    torch.save(content(model), tmp_path / "model.pt", _use_new_zipfile_serialization=is_zipped)
    assert_is(hw.from_torch(tmp_path / "model.pt", alphabet="01"), model)


def test_the_verdict_lists_all_that_the_checkpoint_did_not_record():
    state = wired("tomita4").state_dict() | {"fc.mask_of_units": torch.ones(3, dtype=torch.bool)}
    net = hw.from_torch(state, alphabet="01", head_activations="softmax")
    verdict = hw.verify(net, hw.catalog.get("tomita4"))
    facts = ("core (GRU) → the last output → fc (Linear) → softmax", "['0', '1']", "zeros", "mask")
    assert verdict and all(fact in "\n".join(verdict.assumptions) for fact in facts)


def side_by_side(model):
    return {name: part.state_dict() for name, part in model.named_children()}


@pytest.mark.parametrize("content", [side_by_side, training_checkpoint])
def test_the_verdict_names_the_floats_that_were_not_read(content):
    extras = {"gate": {"scale": -torch.ones(2)}, "temperature": torch.tensor(-1.0)}
    net = hw.from_torch(content(wired("tomita4")) | extras, alphabet="01")
    (fact,) = (a for a in hw.verify(net, hw.catalog.get("tomita4")).assumptions if "no use" in a)
    assert "'gate'" in fact and "'temperature'" in fact and "optimizer" not in fact


def test_a_tied_tensor_that_safetensors_keeps_once_is_read_in_both_places(tmp_path):
    model = Classifier(size=2)
    model.lookup, model.core = nn.Embedding(2, 2), nn.GRU(2, 2, batch_first=True)
    model.fc.weight = model.lookup.weight
    safetensors.torch.save_model(model, tmp_path / "model.safetensors")
    assert_is(hw.from_torch(tmp_path / "model.safetensors", alphabet="01"), model)


def test_a_bias_of_whole_numbers_in_an_archive_is_not_passed_over(tmp_path):
    np.savez(tmp_path / "model.npz", **changed(**{"fc.bias": torch.tensor([100, 0])}))
    with pytest.raises(hw.HardwireError, match=r"fc\.bias is int64"):
        hw.from_torch(tmp_path / "model.npz", alphabet="01")


@pytest.mark.parametrize(
    ("vocabulary", "status"),
    [
        ({"0": 1, "1": 0}, 0),
        ({"1": "0", "0": "1"}, 0),
        ({"0": "x", "1": "y"}, 2),
        ({"1": 2, "0": 1}, 2),
        ({"1": 0, "0": 0}, 2),
    ],
    ids=str,
)
def test_a_vocabulary_names_the_rows_by_its_numbers(vocabulary, status, hardwire_cli):
    torch.save(wired("tomita4", rows="10").state_dict(), "model.pt")
    Path("rows.json").write_text(json.dumps(vocabulary))
    result = hardwire_cli("verify", "model.pt", "--against=tomita4", "--symbols=rows.json")
    assert result.exit_code == status


def changed(model=None, without=(), **tensors):
    state = (model or Classifier()).state_dict()
    return {key: value for key, value in state.items() if key not in without} | tensors


def square_layers():
    return nn.ModuleDict({"a": nn.Linear(5, 5), "b": nn.Linear(5, 5), "c": nn.Linear(5, 2)})


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (changed(Classifier(nn.RNN)), "core.weight_hh_l0 is of an nn.RNN.*activation="),
        (changed(Classifier(head=deep_head)), "head_activations="),
        (changed(Classifier(head=square_layers)), "do not show the order of"),
        (changed(Classifier(rows=3)), "lookup.weight has 3 rows, but 2 are named"),
        (changed(without=["core.weight_ih_l0"]), "core.weight_ih_l0 is missing"),
        (changed(without=["core.bias_hh_l0"]), "core.bias_hh_l0 is missing"),
        (changed(without=["fc.weight"]), "fc.weight is missing"),
        (changed(without=["fc.weight", "fc.bias"]), "there is no head"),
        (changed(without=["lookup.weight"]), "core.weight_ih_l0 has 3 one-hot inputs"),
        (changed(h0=torch.ones(1, 1, 5)), r"\['h0'\] cannot be placed.*h0="),
        (changed(**{"norm.weight": torch.ones(5)}), "norm.weight.*from_function"),
        (changed(**{"fc.bias": torch.tensor([0, torch.nan])}), "fc.bias holds a NaN"),
        (changed(**{"fc.bias": torch.zeros(2).half()}), "fc.bias is float16"),
        (changed(**{"fc.bias": torch.zeros(3)}), r"fc.bias has shape \(3,\)"),
        (changed(**{"fc.weight": torch.zeros(2, 10)}), "fc.weight reads a vector of width 10"),
        (changed(**{"fc.bias": [100.0, 0.0]}), "fc.bias is a list"),
        (changed(last=nn.Linear(2, 2).state_dict()), "last.weight is a layer's, and lies apart"),
        ({"model": changed(), "last": [nn.Linear(2, 2).state_dict()]}, "last.0.weight is a layer"),
        (nn.GRU(2, 3, bidirectional=True).state_dict(), "bidirectional.*from_function"),
        (nn.LSTM(2, 3, proj_size=2).state_dict(), "projection.*from_function"),
        (nn.TransformerEncoderLayer(2, 1, 2).state_dict(), "no key is a recurrent.*from_function"),
        ({"model": changed(), "ema": changed()}, r"several models, under \['model', 'ema'\]"),
    ],
)
def test_a_state_dict_is_refused_in_its_own_terms(state, message):
    with pytest.raises(hw.HardwireError, match=message) as refusal:
        hw.from_torch(state, alphabet="01")
    assert "W_" not in str(refusal.value)


class Touching:
    """Unpickling this would make a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_opening_a_checkpoint_runs_no_code(tmp_path):
    for content in (changed(extra=Touching(tmp_path / "ran")), Classifier()):
        torch.save(content, tmp_path / "model.pt")
        with pytest.raises(hw.HardwireError, match=r"would run code.*state_dict\(\)"):
            hw.from_torch(tmp_path / "model.pt", alphabet="01")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["model.pt", "model.safetensors"])
def test_a_file_that_is_cut_short_is_refused_by_name(name, tmp_path):
    path = tmp_path / name
    hw.export.to_checkpoint(hw.from_torch(changed(), alphabet="01"), path)
    whole = path.read_bytes()
    for size in range(0, len(whole), 97):
        path.write_bytes(whole[:size])
        with pytest.raises(hw.HardwireError, match=name):
            hw.from_torch(path, alphabet="01")


def test_a_changed_weight_in_a_torch_file_is_noticed(tmp_path):
    torch.save(state := changed(), path := tmp_path / "model.pt")
    weight = state["fc.weight"].numpy().tobytes()
    path.write_bytes(path.read_bytes().replace(weight, bytes(len(weight))))
    with pytest.raises(hw.HardwireError, match="damaged"):
        hw.from_torch(path, alphabet="01")


def test_a_checkpoint_that_cannot_be_written_leaves_the_old_file(tmp_path):
    (path := tmp_path / "model.pt").write_bytes(b"old")
    with pytest.raises(hw.HardwireError, match="cannot run this cpa"):
        hw.export.to_checkpoint(hw.compile(hw.catalog.get("anbn")), path)
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]


def manifest(folder):
    path = corpus.ROOT / folder / "manifest.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


@pytest.mark.parametrize(("name", "facts"), manifest("trained").items(), ids=str)
def test_the_trained_networks_of_the_corpus_fail_where_they_do_in_torch(name, facts):
    path = corpus.ROOT / "trained" / f"{name}.npz"
    with np.load(path) as archive:
        table, accepting = archive["table"], archive["accepting"]
    net = hw.from_torch(path, alphabet="0123456789"[: table.shape[1]], activation="tanh")
    word, state = (
        "".join(part * times for part, times in facts.get("counterexample", [("1", 3)])),
        0,
    )
    for symbol in word:
        state = table[state, int(symbol)]
    assert (net.accepts(word) != accepting[state]) == ("counterexample" in facts)


def competitor(entry):
    gaps = ["identity"] * (len(entry["head"]) - 3)
    return hw.from_torch(
        corpus.ROOT / "taysir" / entry["weights"],
        alphabet=[str(row) for row in range(int(entry["eos"]) + 1)],
        bos=entry["bos"],
        eos=entry["eos"],
        activation="tanh",
        head_activations=[*gaps, "sigmoid", "softmax"],
    )


@pytest.mark.parametrize("entry", manifest("taysir"), ids=lambda entry: entry["weights"])
def test_the_competition_models_give_their_answers(entry):
    net, cases = competitor(entry), entry["cases"]
    assert net.accepts_many([c["word"] for c in cases]).tolist() == [c["accept"] for c in cases]
    machine = hw.read(corpus.ROOT / "taysir" / entry["automaton"])
    assert net.run(entry["counterexample"]) != machine.run(entry["counterexample"])


@pytest.mark.sweep
@pytest.mark.parametrize("entry", manifest("taysir"), ids=lambda entry: entry["weights"])
def test_the_competition_models_are_refuted(entry):
    machine = hw.read(corpus.ROOT / "taysir" / entry["automaton"])
    assert hw.verify(competitor(entry), machine, seconds=120, min_length=1).status == "refuted"


def test_a_torch_that_could_run_a_files_code_does_not_open_it(tmp_path, monkeypatch):
    torch.save(torch.nn.GRU(2, 3).state_dict(), tmp_path / "model.pt")
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.5.1"))
    with pytest.raises(hw.HardwireError, match=r"Install torch 2\.6"):
        hw.from_torch(tmp_path / "model.pt", alphabet="01")
