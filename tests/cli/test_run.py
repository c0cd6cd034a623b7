import json
from pathlib import Path

import pytest

import hardwire as hw
from hardwire.cli import run
from hardwire.data import word_lists

ANYTHING = hw.TuringMachine([("q", hw.TuringMachine.any_but("_"), None, "R", "q")], start="q")


def test_each_word_gets_a_line(hardwire_cli):
    result = hardwire_cli("run", "anbn", "aabb", "aab", "")
    assert (result.exit_code, result.stdout) == (0, "aabb\taccept\naab\treject\n[]\taccept\n")


def test_a_trace_shows_the_stack_or_the_tape_beside_the_active_units(hardwire_cli):
    stack = hardwire_cli("run", "anbn", "aabb", "--trace").stdout.splitlines()
    assert stack[0].split() == ["tick", "input", "output", "stack", "active", "units"]
    assert "  A A  " in stack[3]
    assert "stack: push A=0.9" in stack[3]
    assert "1 1 [1] 1" in hardwire_cli("run", "1RB1LB_1LA1RZ", "", "--trace").stdout


def test_a_machine_that_is_still_running_is_not_said_to_reject(hardwire_cli):
    result = hardwire_cli("run", "bb4", "", "--max-steps", 106, "--json")
    (facts,) = json.loads(result.stdout)
    assert (result.exit_code, facts["halts"], facts["accept"]) == (1, False, None)
    assert hardwire_cli("run", "bb4", "", "--max-steps", 107).exit_code == 0


@pytest.mark.parametrize("name", ["parity", "anbn", "bb2"])
def test_a_negative_step_limit_is_refused(hardwire_cli, name):
    result = hardwire_cli("run", name, "", "--max-steps", -1)
    assert result.exit_code == 2
    assert "--max-steps is -1" in result.stderr


@pytest.mark.parametrize("word", ["1+1 1", " 1+1", "1+1 ", " ", "1\u00a01"])
def test_a_typed_space_is_not_guessed_to_be_a_blank_or_a_separator(hardwire_cli, word):
    hw.compile(ANYTHING).save("anything.safetensors")
    for name in ("binary-addition", "anything.safetensors"):
        result = hardwire_cli("run", name, "1+1", word)
        assert result.exit_code == 2
        assert "word 2: the space in" in result.stderr
        assert "write a blank as '_'" in result.stderr


def test_a_space_is_a_symbol_where_the_alphabet_or_a_json_list_says_so(hardwire_cli):
    spaced = hw.TuringMachine([("q", " ", "x", "R", "q")], start="q")
    for machine, word, tape in ((spaced, "  ", "xx"), (ANYTHING, '["a", " "]', "a ")):
        hw.compile(machine).save("net.safetensors")
        (facts,) = json.loads(hardwire_cli("run", "net.safetensors", word, "--json").stdout)
        assert facts["tape"] == list(tape)


@pytest.mark.parametrize("content", [b"1\n\n11\n", b"\xef\xbb\xbf1\r\n\r\n11", b"1 \r\r1 1\r"])
def test_a_word_file_may_be_saved_in_any_usual_way(hardwire_cli, content):
    Path("words.txt").write_bytes(content)
    wanted = hardwire_cli("run", "parity", "1", "", "11").stdout
    assert hardwire_cli("run", "parity", "--words", "words.txt").stdout == wanted
    assert hardwire_cli("run", "parity", "--words", "-", stdin=content).stdout == wanted


@pytest.mark.parametrize(
    ("line", "cause"), [(b"012", "symbol '2'"), (b"0\xe9", "not UTF-8"), (b"01\t1", "a tab")]
)
def test_a_bad_line_is_named_after_every_result_before_it(hardwire_cli, monkeypatch, line, cause):
    monkeypatch.setattr(word_lists, "_BATCH", 1000)
    Path("words.txt").write_bytes(b"0" * 99 + (b"\n" + b"0" * 99) * 99 + b"\n" + line + b"\n0\n")
    result = hardwire_cli("run", "parity", "--words", "words.txt", "--json")
    assert (result.exit_code, len(json.loads(result.stdout))) == (2, 100)
    assert "words.txt: line 101: " in result.stderr
    assert cause in result.stderr


def test_a_word_file_is_run_a_bounded_batch_at_a_time(hardwire_cli, monkeypatch):
    sizes, run_many = [], hw.Network.run_many

    def counting(net, words, **options):
        sizes.append(len(words))
        return run_many(net, words, **options)

    monkeypatch.setattr(word_lists, "_BATCH", 200)
    monkeypatch.setattr(hw.Network, "run_many", counting)
    assert hardwire_cli("run", "parity", "--words", "-", stdin="011\n" * 50).exit_code == 0
    assert sizes == [10] * 5


def test_an_empty_word_file_gives_an_empty_list_and_a_warning(hardwire_cli):
    result = hardwire_cli("run", "parity", "--words", "-", "--json", stdin="")
    assert (result.stdout, "no word was run" in result.stderr) == ("[]\n", True)


def test_closed_standard_input_is_named(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(hw.HardwireError, match="standard input is closed"):
        run.command.main(["parity", "--words", "-"], standalone_mode=False)


def test_words_past_a_continuous_stacks_length_are_flagged(hardwire_cli):
    hw.compile(hw.catalog.get("dyck1"), max_length=4).save("net.safetensors")
    assert not hardwire_cli("run", "net.safetensors", "(())").stderr
    assert "certified only up to" in hardwire_cli("run", "net.safetensors", "()" * 50).stderr
