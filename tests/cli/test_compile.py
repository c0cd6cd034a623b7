"""``compile`` and ``verify``, and what all commands share."""

import json
from pathlib import Path

import pytest

import hardwire as hw

TCP = Path(__file__).parents[2] / "examples" / "tcp.yaml"


def test_a_file_is_compiled_verified_and_run(hardwire_cli):
    summary = hardwire_cli("compile", TCP, "-o", "tcp.safetensors").stdout
    assert all(part in summary for part in ("units", "ε = ", "c ≥", "certified", "margin", "noise"))
    assert json.loads(hardwire_cli("verify", "tcp.safetensors", "--json").stdout)["margin"] > 0
    run = hardwire_cli("run", "tcp.safetensors", "listen SYN ACK FIN", "--json")
    assert json.loads(run.stdout)[0]["outputs"] == ["-", "SYN+ACK", "-", "ACK"]


def test_a_refutation_exits_with_one_and_gives_the_word(hardwire_cli):
    hardwire_cli("compile", "tomita4", "-o", "net")
    result = hardwire_cli("verify", "net", "--regex", "[01]*", "--json")
    assert (result.exit_code, json.loads(result.stdout)["counterexample"]) == (1, ["0"] * 3)


def test_an_impossible_memory_exits_with_one_and_gives_the_witness(hardwire_cli):
    result = hardwire_cli("compile", "parity", "--memory", "wit", "--json", "-o", "net")
    assert (result.exit_code, json.loads(result.stdout)["status"]) == (1, "impossible")
    assert json.loads(result.stdout)["witness"]
    assert not Path("net").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty.dot"], "empty.dot: the file is empty"),
        (["missing.jff"], "missing.jff: cannot read it"),
        (["tomita9"], "Did you mean"),
        ([], "name one machine"),
        (["parity", "--regex", "a"], "not both"),
        (["parity", "--gain", "1"], "breaks c ≥"),
        (["parity", "--blank", "_"], "--blank does not apply"),
        (["--regex", "a(?=b)"], "column 2"),
        (["old"], "old: this is also an input"),
    ],
)
def test_bad_input_gets_one_line_and_touches_no_file(hardwire_cli, arguments, message):
    Path("empty.dot").touch()
    Path("old").write_text("precious")
    result = hardwire_cli("compile", *arguments, "-o", "old")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert Path("old").read_text() == "precious"


def test_names_stay_text_on_a_terminal(hardwire_cli):
    name = "[red]\x1b[2J\n<b>"
    hw.write(hw.DFA({name: {"a": name}}, start=name, accepting=[name]), "odd.json")
    for command in (["show", "odd.json"], ["run", "odd.json", "a", "--trace"]):
        assert r"[red]\x1b[2J\n<b>" in hardwire_cli(*command).stdout
