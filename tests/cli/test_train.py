import json
import os
import signal
from pathlib import Path

import pytest

import hardwire as hw
from hardwire.training import loop

TINY = ("--epochs", 2, "-n", 16)


def facts(hardwire_cli, *arguments):
    result = hardwire_cli("train", *arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_it_shows_a_curve_and_saves_a_network_that_runs(hardwire_cli):
    result = hardwire_cli("train", "parity", "--design", "second-order", "-o", "net.safetensors")
    assert (
        "kept" in result.stdout and "test: 100.0% of 500 words of length 11 to 40" in result.stdout
    )
    assert hw.load("net.safetensors").accepts_many(["0110", "010"]).tolist() == [True, False]
    again = facts(hardwire_cli, "parity", "--start", "net.safetensors", "--epochs", 0)
    assert (again["test_accuracy"], again["design"]["memory"]) == (1, "slsocc")


@pytest.mark.parametrize(("name", "to"), [("w.csv", None), ("w.txt", "abbadingo"), ("w", "flare")])
def test_a_file_of_words_is_a_source(hardwire_cli, name, to):
    hw.sample(hw.catalog.get("parity"), 50).save(name, format=to)
    found = facts(hardwire_cli, name, "--epochs", 1)
    assert found["words"] + found["test_words"] == 50 and len(found["curve"]) == 2
    assert facts(hardwire_cli, "--words", name, "--epochs", 1) == found
    assert (
        facts(hardwire_cli, "parity", "--words", name, "--test", name, "--epochs", 0)["words"] == 50
    )


def test_hints_may_name_only_some_of_the_symbols(hardwire_cli):
    hw.write(hw.DFA({"e": {"1": "o"}, "o": {"1": "e"}}, start="e", accepting=["e"]), "half.yaml")
    found = facts(hardwire_cli, "parity", "--hints", "half.yaml", "--units", 1)
    assert found["test_accuracy"] == 1 and found["units"] < 8


def test_the_curve_can_be_drawn(hardwire_cli):
    facts(hardwire_cli, "parity", *TINY, "--curve", "curve.svg")
    assert "<svg" in Path("curve.svg").read_text(encoding="utf-8")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_best_network(hardwire_cli, monkeypatch, request, number):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job has none.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    monkeypatch.setattr(loop.Trainer, "_present", lambda *_: signal.raise_signal(number))
    result = hardwire_cli("train", "parity", "-o", "net.safetensors")
    assert result.exit_code == 130 and "interrupted" in result.stdout
    assert hw.load("net.safetensors").units == 8


def test_divergence_is_told_and_is_not_success(hardwire_cli):
    result = hardwire_cli("train", "parity", "--activation", "relu", "--learning-rate", "1e30")
    assert result.exit_code == 1 and "NaN" in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "name a machine"),
        ("w.csv -o w.csv", "also an input"),
        ("w.csv --words w.csv", "one file of labelled words"),
        ("w.csv --blank _", "--blank does not apply"),
        ("missing.csv", "missing.csv"),
        ("parity -o .", "folder"),
        ("parity --curve c.gif", ".svg or .png"),
        ("parity --strength 3", "--hints"),
        ("parity --design srn --rule stack", "there is no stack"),
    ],
)
def test_bad_input_is_refused_before_any_training(hardwire_cli, line, message):
    Path("w.csv").write_text("word,label\n0,1\n1,0\n", encoding="utf-8")
    result = hardwire_cli("train", *line.split())
    assert result.exit_code == 2 and message in result.stderr
