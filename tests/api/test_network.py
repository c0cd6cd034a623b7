from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.networks.matrix import Matrix
from tests.small_machines import rebuilt, words

PARITY = hw.compile(hw.catalog.get("parity"))


def test_words_may_be_strings_lists_or_an_array_of_indices():
    rows = np.random.default_rng(0).integers(2, size=(20, 9))
    lists = rows.astype(str).tolist()
    for given in (rows, lists, map("".join, lists), np.array(list(map("".join, lists)))):
        assert PARITY.accepts_many(given).tolist() == (rows.sum(axis=1) % 2 == 0).tolist()
    assert PARITY.accepts_many([]).tolist() == []
    assert PARITY.accepts_many(np.zeros((2, 0), int)).tolist() == [True, True]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("0110", r"write \[word\]"),
        (["01", "0x"], "word 1: symbol 'x' at position 1"),
        (np.array([[0, 2]]), "index 2 at position 1"),
        (np.array([[0, -1]]), "index -1"),
        (np.zeros((1, 2)), "integers"),
        ([[0, 1]], "Symbols are strings"),
    ],
)
def test_a_bad_word_is_refused_with_its_place(given, message):
    with pytest.raises(hw.HardwireError, match=message):
        PARITY.accepts_many(given)


def test_a_run_follows_the_weights_and_not_the_machine():
    weights = PARITY.weights()
    swapped = rebuilt(PARITY, weights | {key: weights[key][::-1] for key in ("W_out", "b_out")})
    assert (swapped.accepts("1"), PARITY.accepts("1")) == (True, False)


def test_an_acceptors_labels_may_come_in_either_order():
    weights = PARITY.weights()
    weights |= {key: weights[key][::-1] for key in ("W_out", "b_out")}
    net = hw.from_weights(weights, alphabet="01", output_labels=["accept", "reject"])
    assert hw.verify(net, PARITY.machine)
    assert (net.run("11"), net.accepts_many(["1", ""]).tolist()) == (
        hw.Run(accept=True),
        [False, True],
    )


def test_an_acceptor_and_a_transducer_are_not_certified_as_each_other():
    outputs = {"0": "accept", "1": "reject"}
    moore = hw.Moore(PARITY.machine.transitions, start="0", outputs=outputs)
    for net, machine in [(PARITY, moore), (hw.compile(moore), PARITY.machine)]:
        with pytest.raises(hw.HardwireError, match="accepts or rejects"):
            hw.verify(net, machine)


def test_changing_the_arrays_does_not_change_the_network():
    for array in PARITY.weights().values():
        array[...] = 0
    assert hw.verify(PARITY)


@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi"])
@pytest.mark.parametrize("sparse", [False, True])
def test_a_network_comes_back_from_its_arrays_without_a_certificate(memory, sparse):
    net = hw.compile(hw.catalog.get("tomita4"), memory)
    copy = rebuilt(net, net.weights(sparse=sparse))
    assert copy.certificate is None
    assert hw.verify(copy, net.machine)
    assert copy.run_many(words("01", 5)) == net.run_many(words("01", 5))
    with pytest.raises(hw.HardwireError, match="no machine"):
        hw.verify(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"W_rec": np.zeros((4, 3))}, "W_rec has shape"),
        ({"W_in": np.zeros((4, 3))}, "W_in has shape"),
        ({"bias": np.full(4, np.nan)}, "bias holds a NaN"),
        ({"h0": "zero"}, "h0 is not"),
        ({"W_extra": np.zeros(4)}, "W_extra"),
    ],
)
def test_bad_arrays_are_refused_by_name(change, message):
    with pytest.raises(hw.HardwireError, match=message):
        rebuilt(PARITY, PARITY.weights() | change)


def test_a_network_with_no_units_runs():
    weights = {key: w[:0] for key, w in PARITY.weights().items()}
    weights |= {"W_rec": np.zeros((0, 0)), "W_out": np.zeros((2, 0)), "b_out": [0, 1]}
    assert rebuilt(PARITY, weights).trace("01").outputs == ("accept",) * 3


def test_a_transducer_neither_accepts_nor_rejects():
    with pytest.raises(hw.HardwireError, match=r"use run\(\)"):
        hw.compile(hw.catalog.random_mealy(2)).accepts("0")


def test_a_cast_network_gets_a_certificate_of_its_own():
    net = hw.compile(hw.catalog.get("reset44"))
    assert net.certificate
    assert not net.astype("bfloat16").certificate


def test_casting_rounds_each_weight_even_beside_a_large_fill():
    matrix = replace(Matrix.from_dense([[0, 65786]], "float32"), fill=-65536.0, filled=2)
    assert matrix.astype("bfloat16").dense().tolist() == [[-65536, 250]]


def test_a_dense_array_past_the_limit_is_refused_and_the_limit_can_be_raised(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_DENSE", "15")
    with pytest.raises(hw.HardwireError, match="HARDWIRE_MAX_DENSE"):
        PARITY.weights()
    monkeypatch.setenv("HARDWIRE_MAX_DENSE", "16")
    assert PARITY.weights()["W_rec"].size == 16
