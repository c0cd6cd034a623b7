"""A model that is known only by its answers."""

from itertools import cycle

import numpy as np
import pytest
import torch
from torch import nn

import hardwire as hw

TOMITA4 = hw.catalog.get("tomita4")


def wrapped(accepts_one, alphabet="01"):
    return hw.from_function(
        lambda words: [accepts_one("".join(w)) for w in words], alphabet=alphabet
    )


def no_three_zeros(word):
    return "000" not in word


def test_a_right_function_is_never_certified():
    net = wrapped(no_three_zeros)
    assert net.accepts("100") and net.accepts_many(["", "000"]).tolist() == [True, False]
    for limit in (None, 3):
        verdict = hw.verify(net, TOMITA4, seconds=0.2, max_length=limit)
        assert verdict.status == "unknown" and "never certified" in verdict.reason
    assert net.certificate is None


def test_a_short_counterexample_is_the_shortest():
    verdict = hw.verify(wrapped(lambda word: "0000" not in word), TOMITA4)
    assert verdict.status == "refuted" and verdict.counterexample == tuple("000")
    assert "shorter" not in str(verdict)


def test_a_fault_on_long_words_is_found_and_shrunk():
    net = wrapped(lambda word: no_three_zeros(word) and "10" * 70 not in word)
    verdict = hw.verify(net, TOMITA4, seconds=60)
    assert verdict.counterexample == tuple("10" * 70) and "shorter" in str(verdict)
    assert hw.verify(net, TOMITA4, seconds=0.3, max_length=139).status == "unknown"


def test_a_counter_that_saturates_is_refuted_against_a_pushdown_automaton():
    def accepts(word):
        ups, downs = word.count("a"), word.count("b")
        return "ba" not in word and min(ups, 40) == min(downs, 40) and (bool(word) or has_empty)

    machine = hw.catalog.get("anbn")
    has_empty = machine.run("").accept
    word = "".join(hw.verify(wrapped(accepts, "ab"), machine, seconds=60).counterexample)
    assert accepts(word) and word.count("a") != word.count("b")


def test_a_bidirectional_model_is_sent_here_and_refuted():
    torch.manual_seed(0)
    rnn, head = nn.GRU(2, 4, bidirectional=True), nn.Linear(8, 1)
    with pytest.raises(hw.HardwireError, match=r"from_function.*never certify"):
        hw.from_torch(rnn, head=head, alphabet="01")

    def accepts(words):
        return [head(rnn(torch.eye(2)[list(map(int, word))])[1].flatten())[0] > 0 for word in words]

    net = hw.from_function(accepts, alphabet="01")
    with pytest.raises(hw.HardwireError, match="min_length=1"):
        hw.verify(net, TOMITA4)
    word = hw.verify(net, TOMITA4, min_length=1).counterexample
    assert bool(accepts([word])[0]) != no_three_zeros("".join(word))


def test_its_machine_is_extracted_but_not_proved():
    found = hw.extract(wrapped(no_three_zeros), seconds=3)
    assert found.machine.counterexample(TOMITA4) is None
    assert not found.proved and found.verdict.status == "unknown"


def test_an_answer_that_depends_on_the_batch_refutes_nothing():
    def padded(words):
        longest = max(map(len, words))
        return np.array([no_three_zeros("".join(word).ljust(longest, "0")) for word in words])

    verdict = hw.verify(hw.from_function(padded, alphabet="01"), TOMITA4, seconds=0.2)
    assert verdict.status == "unknown" and "given alone" in verdict.reason


def test_an_answer_that_changes_is_refused():
    answers = cycle([False, False, True])
    net = hw.from_function(lambda words: [next(answers)] * len(words), alphabet="01")
    with pytest.raises(hw.HardwireError, match=r"model\.eval"):
        hw.verify(net, TOMITA4)


@pytest.mark.parametrize(
    "answer",
    [True, None, "1", [], [True, True], [0.9], [1.0], [2], ["yes"], [[True]], torch.ones(1)],
)
def test_anything_but_a_bool_for_each_word_is_refused(answer):
    with pytest.raises(hw.HardwireError, match="must give"):
        hw.from_function(lambda words: answer, alphabet="01").accepts("0")


@pytest.mark.parametrize(
    "job",
    [
        lambda net: net.save("out.safetensors"),
        lambda net: net.weights(),
        lambda net: net.trace("0"),
        lambda net: net.astype("float16"),
        lambda net: net.accepts("2"),
        lambda net: hw.verify(net, TOMITA4, dtype="float32"),
        lambda net: hw.verify(net, hw.catalog.get("anbn")),
        lambda net: hw.verify(net, hw.catalog.get("bb2")),
        lambda net: hw.export.to_npz(net, "out.npz"),
        lambda net: hw.export.to_onnx(net, "out.onnx"),
        lambda net: hw.export.to_checkpoint(net, "out.pt"),
        lambda net: hw.compile(TOMITA4, "function"),
        lambda net: hw.train(TOMITA4, net),
        hw.export.to_torch,
        hw.export.to_stock_torch,
        hw.disguise,
        hw.draw,
    ],
)
def test_a_job_that_needs_weights_is_refused(job, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(hw.HardwireError):
        job(wrapped(no_three_zeros))
    assert not list(tmp_path.iterdir())
