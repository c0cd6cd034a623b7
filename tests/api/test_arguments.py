"""Arguments as they come out of numpy and torch, and those that would be misread."""

import pydoc
import sys

import numpy as np
import pytest

import hardwire as hw

PARITY = hw.catalog.get("parity")
NET = hw.compile(PARITY)


@pytest.mark.parametrize("dtype", [np.float64, np.dtype("float64")])
def test_a_numpy_type_stands_for_its_name(dtype, tmp_path):
    assert hw.verify(NET, dtype=dtype).arithmetic == "float64"
    for net in (
        hw.compile(PARITY, dtype=dtype),
        NET.astype(dtype),
        hw.hint(PARITY, dtype=dtype),
        hw.from_weights(NET.weights(), alphabet="01", dtype=dtype),
    ):
        net.save(tmp_path / "net")
        assert hw.load(tmp_path / "net").dtype == "float64"


def test_torch_parameters_are_weights_bit_for_bit():
    torch = pytest.importorskip("torch")
    arrays = NET.astype(torch.bfloat16).weights()
    parameters = {
        name: torch.nn.Parameter(torch.tensor(array.astype(float)).bfloat16())
        for name, array in arrays.items()
    }
    again = hw.from_weights(parameters, alphabet="01").weights()
    assert all(again[name].tobytes() == array.tobytes() for name, array in arrays.items())


@pytest.mark.parametrize("accepting", [{"q": False}, None, [["q"]]])
def test_accepting_states_that_are_not_a_list_of_names_are_refused(accepting):
    with pytest.raises(hw.HardwireError):
        hw.DFA({"q": {}}, start="q", accepting=accepting)
    with pytest.raises(hw.HardwireError):
        hw.DPDA([], start="q", accepting=accepting)


@pytest.mark.parametrize("memory", ["slfocc", "cpa", "ctm"])
@pytest.mark.parametrize("word", [{"0", "1"}, np.array("01")])
def test_what_has_no_order_is_no_word(memory, word):
    with pytest.raises(hw.HardwireError, match=r"word 1: .* is not a word"):
        hw.compile(PARITY, memory).accepts_many(["0", word])


@pytest.mark.parametrize("labels", [{"reject", "accept"}, None])
def test_labels_must_have_an_order(labels):
    with pytest.raises(hw.HardwireError, match="in the order of the rows"):
        hw.from_weights(NET.weights(), alphabet="01", output_labels=labels)


@pytest.mark.parametrize("keywords", [{"gain": 10**400}, {"bounds": np.array([1, 2])}])
def test_an_option_that_cannot_be_compared_is_refused(keywords):
    with pytest.raises(hw.HardwireError):
        hw.compile(PARITY, **keywords)


def test_a_numpy_size_does_not_wrap_round_a_limit(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_TRANSITIONS", "100")
    with pytest.raises(hw.HardwireError, match="TRANSITIONS"):
        hw.catalog.random_turing(1, np.uint8(16), tapes=np.uint8(2), density=0)


@pytest.mark.parametrize(
    ("keywords", "remedy"),
    [({"gain": 1e39}, "a lower gain"), ({"memory": "rational", "dtype": "float32"}, "dtype exact")],
)
def test_a_failure_names_a_remedy_that_works(keywords, remedy):
    with pytest.raises(hw.NotCertified, match=remedy):
        hw.compile(PARITY, **keywords)


def test_help_needs_no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "hypothesis", None)
    assert "strategies" not in dir(hw)
    assert "from_regex" in pydoc.render_doc(hw)


@pytest.mark.parametrize("memory", ["slfocc", "predictor", "ctrn"])
def test_every_trace_keeps_to_the_limit_on_traces(memory, monkeypatch):
    net = hw.compile(hw.catalog.get("reber"), memory)
    monkeypatch.setenv("HARDWIRE_MAX_TRACE", "100")
    with pytest.raises(hw.HardwireError, match="HARDWIRE_MAX_TRACE"):
        net.trace("t" * 100)


def test_a_proof_past_a_limit_is_not_blamed_on_the_dtype(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_INTERVALS", "1")
    with pytest.raises(hw.NotCertified, match=r"INTERVALS\. Try certify=False"):
        hw.compile(PARITY, "cpa")


def test_a_tensor_with_no_symbols_is_written_as_an_empty_array(tmp_path):
    net = hw.compile(hw.from_regex(""), "slsocc")
    hw.export.to_npz(net, tmp_path / "net.npz", sparse=True)
    with np.load(tmp_path / "net.npz") as arrays:
        assert arrays["W"].shape == net.weights()["W"].shape


def test_a_number_of_words_has_no_lengths():
    with pytest.raises(hw.HardwireError, match="lengths are for a machine"):
        hw.coverage(440, max_length=4)


def test_a_batch_takes_one_object_as_it_takes_one_name():
    assert [outcome.status for outcome in hw.batch("verify", NET)] == ["certified"]


def test_a_saturated_unit_is_no_error_under_strict_numpy_settings():
    net = hw.compile(PARITY, gain=500)
    with np.errstate(all="raise"):
        assert hw.from_weights(net.weights(), alphabet="01", dtype="float16").accepts("11")
