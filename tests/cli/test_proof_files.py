"""``--proof`` and ``check``. The second checker has tests of its own."""

import json
from pathlib import Path

import pytest

import hardwire as hw


def test_a_saved_network_is_proved_in_the_format_that_is_asked_for(hardwire_cli):
    hw.compile(hw.catalog.get("tomita3"), bounds="tight").save("net.safetensors")
    result = hardwire_cli("verify", "net.safetensors", "--dtype=bfloat16", "--proof=p.json")
    assert result.exit_code == 0 and "proof written to p.json" in result.stdout
    assert json.loads(Path("p.json").read_text())["network"]["arithmetic"] == "bfloat16"
    assert hardwire_cli("check", "p.json").exit_code == 0


def test_a_refuted_network_leaves_an_old_file_alone(hardwire_cli):
    hw.compile(hw.catalog.get("tomita3")).save("net.safetensors")
    Path("p.json").write_text("old")
    result = hardwire_cli("verify", "net.safetensors", "--against=tomita4", "--proof=p.json")
    assert result.exit_code == 1 and "no proof to write" in result.stdout
    assert Path("p.json").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "status", "ruled_out"),
    [
        ("compile mod3 --memory cascade", 1, "lrsi"),
        ("compile tomita4 --memory wit", 1, "wit"),
        ("analyze mod3 --memory signed-diagonal", 1, "signed-diagonal"),
        ("analyze parity", 0, "mamba"),
    ],
)
def test_a_refusal_writes_its_witness(hardwire_cli, arguments, status, ruled_out):
    assert hardwire_cli(*arguments.split(), "--proof=w.json").exit_code == status
    assert ruled_out in json.loads(Path("w.json").read_text())["witness"]["rules_out"]
    assert hardwire_cli("check", "w.json").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("compile anbn", "does not cover the proof of a third-order network with a stack"),
        ("compile parity --memory ctrn", "does not cover the proof of a continuous-time network"),
        ("compile --regex (0|1)*1 --memory wit", "does not cover the proof of a window"),
        ("compile anbn --memory rnn", "does not cover the witness that a pushdown automaton"),
        ("verify net.safetensors --max-length 3", "does not cover a proof for only the words"),
        ("compile parity tomita1", "one machine or network"),
        ("compile parity -o p.json", "named twice"),
    ],
)
def test_what_a_file_does_not_cover_is_refused_by_name(hardwire_cli, arguments, cause):
    hw.compile(hw.catalog.get("parity")).save("net.safetensors")
    result = hardwire_cli(*arguments.split(), "--proof=p.json")
    assert result.exit_code == 2 and cause in " ".join(result.stderr.split())
    assert not Path("p.json").exists()


def test_symbols_that_share_their_weights_are_all_written_out(hardwire_cli):
    machine = hw.from_regex("w1 .*", [f"w{k}" for k in range(1100)], tokens=True)
    hw.compile(machine).save("net.safetensors")
    assert hardwire_cli("verify", "net.safetensors", "--proof=p.json").exit_code == 0
    assert len(json.loads(Path("p.json").read_text())["invariant"]["next"][0]) == 1100
    assert hardwire_cli("check", "p.json").exit_code == 0
