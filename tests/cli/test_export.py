import json
import runpy
from pathlib import Path

import pytest
import torch

import hardwire as hw

TOMITA = hw.catalog.get("tomita4")


@pytest.mark.parametrize("name", ["net.onnx", "net.pt", "NET.NPZ"])
def test_the_name_gives_the_format_and_the_verdict_is_about_what_was_written(name, hardwire_cli):
    hw.compile(TOMITA).save("net.safetensors")
    result = hardwire_cli("export", "net.safetensors", "-o", name, "--json")
    facts, converted = json.loads(result.stdout), name == "net.pt"
    assert (result.exit_code, facts["status"], facts["output"]) == (0, "certified", name)
    assert facts["activation"] == ("tanh" if converted else "sigmoid")
    assert ("warning: torch.nn.RNN cannot run sigmoid" in result.stderr) == converted
    assert sorted(path.name for path in Path().iterdir()) == sorted([name, "net.safetensors"])


def test_a_wrong_network_is_written_but_the_status_says_so(hardwire_cli):
    module = hw.export.to_torch(hw.compile(TOMITA))
    module.b_out.data += torch.tensor([0, 1e4])
    hw.from_torch(module).save("wrong.safetensors")
    result = hardwire_cli("export", "wrong.safetensors", "-o", "net.npz")
    assert (result.exit_code, "refuted" in result.stdout) == (1, True)
    hw.hint(TOMITA).save("hint.safetensors")
    result = hardwire_cli("export", "hint.safetensors", "-o", "net.npz")
    assert (result.exit_code, "not certified" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tomita4 -o net.h5", "End it in .onnx, .pt or .npz"),
        ("tomita4 -o old.onnx --sparse", "--sparse is for .npz"),
        ("tomita4 -o nowhere/net.npz", "folder does not exist"),
        ("old.onnx -o old.onnx", "also an input"),
        ("absent.safetensors -o old.onnx", "absent.safetensors: cannot read"),
        ("anbn -o old.onnx", "finite-state memories"),
        ("anbn -o net.pt", "cannot run this cpa"),
    ],
)
def test_bad_input_gets_one_message_and_touches_nothing(arguments, message, hardwire_cli):
    Path("old.onnx").write_text("old")
    result = hardwire_cli("export", *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


def test_the_round_trip_example_ends_in_a_certified_model(hardwire_cli, capsys):
    # The path becomes __file__, which must be text when torch inspects its importers.
    example = str(Path(__file__).parents[2] / "examples" / "round_trip.py")
    runpy.run_path(example, run_name="__main__")
    assert capsys.readouterr().out.splitlines()[-1].startswith("certified")
    assert Path("learned.onnx").exists()
