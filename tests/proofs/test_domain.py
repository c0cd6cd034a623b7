"""Verdicts about some of the words."""

import itertools
import json

import numpy as np
import pytest

import hardwire as hw
from hardwire.storage.bundle import bare, wrap

EVERYTHING = hw.from_regex("(0|1)*")
HEAD = {"W_out": [[0], [1]], "b_out": [0, 0], "bias": [0]}


def one_unit(**weights):
    return hw.from_weights(HEAD | weights, activation="tanh", alphabet="01", dtype="float32")


def leaky():
    """It accepts until about 150 zeros in a row have faded its unit."""
    return one_unit(W_in=[[0, 0.5]], W_rec=[[1]], h0=[1], b_out=[0, -0.1])


def test_the_empty_word_can_be_left_out(tmp_path):
    net = one_unit(W_in=[[-0.6, 0.6]], W_rec=[[-0.7]], h0=[0.1])
    machine = hw.from_regex("(0|1)*1")
    whole = hw.verify(net, machine)
    assert (whole.counterexample, whole.domain) == ((), None)
    assert "min_length=1" in str(whole)

    verdict = hw.verify(net, machine, min_length=1)
    assert (verdict.status, verdict.domain) == ("certified", "words of at least 1 symbol")
    assert "every input" not in str(verdict)
    net.save(tmp_path / "net.safetensors")
    assert net.certificate is hw.load(tmp_path / "net.safetensors").certificate is None


def test_a_network_that_is_wrong_only_on_the_empty_word_gets_no_certificate(tmp_path):
    net = one_unit(W_in=[[-0.6, 0.6]], W_rec=[[-0.7]], h0=[0.1])
    net = wrap(bare(net), hw.from_regex("(0|1)*1"))
    assert hw.verify(net, min_length=1)
    net.save(tmp_path / "net.safetensors")
    assert not net.certificate
    assert not hw.load(tmp_path / "net.safetensors").certificate


def test_a_proof_about_some_words_is_not_the_certificate():
    net = hw.compile(hw.catalog.get("tomita4"))
    assert hw.verify(net, min_length=2).domain is not None
    assert hw.verify(net, max_length=10**12).status == "bounded"
    assert (net.certificate.status, net.certificate.domain) == ("certified", None)


def test_the_bound_is_sharp_for_a_network_that_drifts():
    net = leaky()
    first = next(n for n in itertools.count() if not net.accepts("0" * n))
    verdict = hw.verify(net, EVERYTHING, max_length=first - 1, seconds=60)
    assert (verdict.status, verdict.max_length, bool(verdict)) == ("bounded", first - 1, False)
    verdict = hw.verify(net, EVERYTHING, max_length=first, seconds=60)
    assert verdict.counterexample == ("0",) * first


def test_within_leaves_out_the_words_on_which_it_drifts():
    verdict = hw.verify(leaky(), EVERYTHING, within=hw.from_regex("(1|01|001)*"), seconds=60)
    assert verdict.status == "certified"
    assert hw.verify(leaky(), EVERYTHING, within=hw.from_regex("1*"))
    word = hw.verify(leaky(), EVERYTHING, within=hw.from_regex("10*"), seconds=60).counterexample
    assert word[0] == "1" and set(word[1:]) == {"0"}


def random_machine(random, kind):
    names = "abc"
    moves = {q: {a: names[random.integers(3)] for a in "01"} for q in names}
    if kind is hw.DFA:
        return hw.DFA(moves, start="a", accepting=["a", "b", "c"][random.integers(1, 3) :])
    outputs = dict(zip(names, random.permutation(list("xxy")).tolist(), strict=True))
    return hw.Moore(moves, start="a", outputs=outputs)


@pytest.mark.parametrize("kind", [hw.DFA, hw.Moore])
def test_verdicts_agree_with_running_every_word(kind):
    random, statuses = np.random.default_rng(0), set()
    words = [w for n in range(6) for w in itertools.product("01", repeat=n)]
    for _ in range(60):
        net, machine = hw.compile(random_machine(random, kind)), random_machine(random, kind)
        within, least = random_machine(random, hw.DFA), int(random.integers(3))
        most = least + int(random.integers(4))
        domain = [w for w in words if least <= len(w) <= most and within.run(w).accept]
        if not domain:
            with pytest.raises(hw.HardwireError, match="nothing to verify"):
                hw.verify(net, machine, min_length=least, max_length=most, within=within)
            continue
        skip = 0 if () in domain else 1

        def said(run, skip=skip):
            return run.accept if kind is hw.DFA else run.outputs[skip:]

        wrong = [w for w in domain if said(net.run(w)) != said(machine.run(w))]
        verdict = hw.verify(
            net, machine, min_length=least, max_length=most, within=within, seconds=0
        )
        statuses.add(verdict.status)
        assert verdict.status != "certified"
        if verdict.status == "unknown":
            assert kind is hw.Moore
        else:
            assert verdict.counterexample in (wrong or [None])
    assert statuses >= {"bounded", "refuted"}


def test_a_transducer_may_be_wrong_before_the_first_symbol():
    weights = HEAD | {"W_in": [[-0.6, 0.6]], "W_rec": [[-0.7]], "h0": [0.1]}
    net = hw.from_weights(weights, activation="tanh", alphabet="01", output_labels=["x", "y"])
    moves = {state: {"0": "a", "1": "b"} for state in "ab"}
    machine = hw.Moore(moves, start="a", outputs={"a": "x", "b": "y"})
    assert hw.verify(net, machine).counterexample == ()
    assert hw.verify(net, machine, min_length=1)
    moves["b"]["1"] = "a"
    other = hw.Moore(moves, start="a", outputs={"a": "x", "b": "y"})
    assert hw.verify(net, other, min_length=4).counterexample[:2] == ("1", "1")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"min_length": -1}, "min_length is -1"),
        ({"max_length": 2.5}, "max_length is 2.5"),
        ({"min_length": 3, "max_length": 2}, "nothing to verify"),
        ({"min_length": 10**9}, "limit"),
        ({"within": hw.from_regex("2*")}, r"symbols \['2'\]"),
        ({"within": hw.Moore({"a": {"0": "a"}}, start="a", outputs={"a": "x"})}, "Give a DFA"),
    ],
)
def test_bad_domains_are_refused(keywords, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.verify(leaky(), EVERYTHING, **keywords)


def test_the_command(tmp_path):
    from click.testing import CliRunner

    from hardwire.cli import main

    leaky().save(path := tmp_path / "net.safetensors")
    common = ["verify", str(path), "--regex", "(0|1)*", "--json"]
    result = CliRunner().invoke(main, [*common, "--min-length", "2", "--max-length", "9"])
    assert json.loads(result.stdout)["domain"] == "words of 2 to 9 symbols"
    assert json.loads(result.stdout)["status"] == "bounded"
    assert CliRunner().invoke(main, [*common, "--within", "tomita1"]).exit_code == 0
