"""Words with a symbol that is not in the alphabet."""

import numpy as np
import pytest

import hardwire as hw

ADVICE = r"symbol 'x' at position 1 .*unknown='reject' \(--unknown reject\)"


@pytest.mark.parametrize(
    "memory", ["rnn", "second-order", "cascade", "gru", "wit", "cpa", "ctm", "rational", "ctrn"]
)
def test_a_stray_symbol_rejects_only_its_own_word_and_only_if_asked(memory):
    net = hw.compile(hw.from_regex(".*1", "01"), memory)
    words = ["01", "1x1", "10", ["1", "no"], iter("11"), "x"]
    assert net.accepts_many(words, unknown="reject").tolist() == [1, 0, 0, 0, 1, 0]
    assert net.accepts("01", unknown="reject")
    assert net.run("1x", unknown="reject") == hw.Run(accept=False)
    assert net.accepts_many(np.array([[0, 1]]), unknown="reject").tolist() == [True]
    for run in (net.run, net.accepts):
        with pytest.raises(hw.HardwireError, match=f"^{ADVICE}"):
            run("1x")
    for run in (net.run_many, net.accepts_many):
        with pytest.raises(hw.HardwireError, match=f"^word 1: {ADVICE}"):
            run(["1", "1x"])


def test_a_transducer_is_stuck_as_if_the_symbol_had_no_move():
    moves = {"p": {"a": ("q", "0"), "b": ("p", "1")}, "q": {"a": ("p", "2")}}
    net, wider = hw.compile(hw.Mealy(moves, start="p")), hw.Mealy(moves, start="p", alphabet="abx")
    words = ["", "x", "aax", "abx", "baxa", "aab"]
    assert net.run_many(words, unknown="reject") == [wider.run(word) for word in words]


def test_a_machine_that_reads_anything_has_no_stray_symbols(tmp_path):
    (tmp_path / "any.txt").write_text("0 * * r halt-accept\n")
    assert hw.compile(hw.read(tmp_path / "any.txt")).accepts("x", unknown="reject")


def test_other_faults_are_still_errors():
    net = hw.compile(hw.from_regex("how many", tokens=True))
    with pytest.raises(hw.HardwireError, match=r"word 1: .*Symbols are strings.$"):
        net.accepts_many([["x"], [0]], unknown="reject")
    with pytest.raises(hw.HardwireError, match="not a list of words"):
        net.accepts_many("how", unknown="reject")
    with pytest.raises(hw.HardwireError, match="unknown cannot be 'skip'"):
        net.accepts_many([], unknown="skip")
    with pytest.warns(hw.HardwireWarning, match="pass a list"):
        assert not net.accepts("how many", unknown="reject")


def test_the_command_goes_on_after_a_stray_symbol(hardwire_cli, tmp_path):
    (tmp_path / "words.txt").write_text("11\n1x\n1\n")
    result = hardwire_cli("run", "tomita1", "--words", "words.txt", "--unknown", "reject")
    assert result.stdout.splitlines() == ["11\taccept", "1x\treject", "1\taccept"]
