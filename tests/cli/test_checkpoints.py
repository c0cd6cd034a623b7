"""The commands, on other people's checkpoints."""

import json
from pathlib import Path

import pytest
import safetensors.torch
import torch
from torch import nn

import hardwire as hw
from tests.torch_models import Classifier, wired

SAVERS = {"model.pt": torch.save, "model.safetensors": safetensors.torch.save_file}


@pytest.mark.parametrize("name", SAVERS)
def test_a_checkpoint_is_verified_over_the_machines_alphabet(hardwire_cli, name):
    SAVERS[name](wired("tomita4").state_dict(), name)
    right = hardwire_cli("verify", name, "--against", "tomita4")
    assert right.exit_code == 0 and "lookup.weight (Embedding) → core (GRU)" in right.stdout
    swapped = hardwire_cli("verify", name, "--against", "tomita4", "--symbols", "10", "--json")
    assert swapped.exit_code == 1 and json.loads(swapped.stdout)["counterexample"] == ["1"] * 3


def test_every_command_takes_a_checkpoint(hardwire_cli):
    model = wired("tomita4", "lstm", rows=("<pad>", "1", "0"))
    torch.save({"epoch": 3, "model": model.state_dict()}, "model.pt")
    Path("vocab.json").write_text('{"0": 2, "1": 1, "<pad>": 0}')
    given = ("model.pt", "--symbols", "vocab.json", "--pad", "<pad>")
    assert hardwire_cli("run", *given, "100", "1000").stdout == "100\taccept\n1000\treject\n"
    assert "long short-term memory" in hardwire_cli("show", *given).stdout
    assert hardwire_cli("extract", *given, "-o", "found.yaml").exit_code == 0
    assert hw.read("found.yaml").counterexample(hw.catalog.get("tomita4")) is None
    assert hardwire_cli("export", *given, "-o", "model.onnx").exit_code == 0
    assert hardwire_cli("export", *given, "--state-dict", "-o", "same.safetensors").exit_code == 0
    same = safetensors.torch.load_file("same.safetensors")
    assert all(torch.equal(same.pop(key), value) for key, value in model.state_dict().items())
    assert not same


def test_several_checkpoints_give_one_table(hardwire_cli):
    for name in ("tomita4", "tomita5"):
        torch.save(wired(name, rows="10").state_dict(), f"{name}.pt")
    arguments = ("tomita4.pt", "tomita5.pt", "--against", "tomita4", "--symbols", "10")
    assert "1 certified, 1 refuted" in hardwire_cli("verify", *arguments).stdout


def test_an_exported_file_keeps_its_own_order_of_symbols(hardwire_cli):
    arguments = ("--regex", "1*", "--alphabet", "10", "--activation", "tanh")
    hardwire_cli("compile", *arguments, "-o", "net.safetensors")
    hardwire_cli("export", "net.safetensors", "-o", "net.pt")
    assert hardwire_cli("verify", "net.pt", "--against", "tomita1").exit_code == 0


def test_the_flags_give_the_activations(hardwire_cli):
    def head():
        return nn.Sequential(nn.Linear(5, 4), nn.ReLU(), nn.Linear(4, 3))

    model = Classifier(nn.RNN, rows=3, head=head)
    torch.save(model.state_dict(), "model.pt")
    given = ["model.pt", "01", "--symbols", "^,0,1", "--bos", "^"]
    for flag, value in [
        ("--activation", "tanh"),
        ("--head-activations", "relu"),
        ("--outputs", "x,y,z"),
    ]:
        refused = hardwire_cli("run", *given)
        assert refused.exit_code == 2 and flag in refused.stderr
        given += [flag, value]
    last = hardwire_cli("run", *given).stdout.split()[-1]
    assert last == "xyz"[model(torch.tensor([[0, 1, 2]])).argmax()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run model.pt 01", "--symbols"),
        ("run model.pt 01 --alphabet 01", "Give a checkpoint --symbols"),
        ("run tomita4 01 --bos 0", "--bos describes a checkpoint"),
        ("verify model.pt --against tomita4 --bos ^", "list it at its row"),
        ("verify model.pt --regex [abc]*", "lookup.weight has 2 rows, but 3 are named"),
        ("verify model.pt --symbols 01", "--against"),
        ("verify lost.pt --against tomita4", "lost.pt"),
        ("compile model.pt", "a checkpoint holds no machine"),
        ("export model.pt --symbols 01 --state-dict -o out.onnx", ".pt or .safetensors"),
        ("export model.pt --symbols 01 --state-dict -o model.pt", "also an input"),
    ],
)
def test_a_refusal_names_the_remedy(hardwire_cli, arguments, message):
    torch.save(Classifier().state_dict(), "model.pt")
    result = hardwire_cli(*arguments.split())
    assert result.exit_code == 2 and message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["model.pt"]
