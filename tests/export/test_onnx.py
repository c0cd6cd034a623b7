import json

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

import hardwire as hw
from hardwire.export import onnx_graph


def session(net, folder):
    hw.export.to_onnx(net, folder / "net.onnx")
    onnx.checker.check_model(folder / "net.onnx", full_check=True)
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return onnxruntime.InferenceSession(folder / "net.onnx", options)


def scores(model, tokens):
    return model.run(["scores"], {"tokens": np.array(tokens, dtype=np.int64)})[0]


def follows(model, machine):
    for shape in [(3, 0), (0, 2), (1, 1), (16, 7), (1, 60)]:
        tokens = np.random.default_rng(0).integers(len(machine.alphabet), size=shape)
        said = scores(model, tokens)
        assert said.shape == (shape[0], shape[1] + 1, 2)
        words = [[machine.alphabet[a] for a in row] for row in tokens]
        due = [[machine.run(word[:k]).accept for k in range(shape[1] + 1)] for word in words]
        assert said.argmax(2).tolist() == due


@pytest.mark.filterwarnings("ignore:onnxruntime has no bfloat16")
@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16"])
@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi", "wit", "ciir"])
def test_every_finite_memory_runs_in_every_format(memory, dtype, tmp_path):
    machine = hw.catalog.get("ends-in-11" if memory == "wit" else "tomita4")
    model = session(hw.compile(machine, memory, dtype=dtype), tmp_path)
    follows(model, machine)
    assert scores(model, [[0]]).dtype == dtype.replace("bfloat16", "float32")


@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi"])
def test_every_back_end_has_the_same_state_at_every_step(memory, tmp_path):
    """Random weights do not saturate, and an identity readout shows the units."""
    random, units = np.random.default_rng(0), 5
    shapes = {
        "slfocc": {"W_in": (units, 3), "W_rec": (units, units)},
        "slsocc": {"W": (units, units, 3)},
        "lrsi": {"W_in": (units, 3), "W_lower": (units, units), "w_self": units},
    }[memory] | {"bias": units, "h0": units}
    weights = {name: random.normal(size=shape) for name, shape in shapes.items()}
    weights |= {"W_out": np.eye(units), "b_out": np.zeros(units)}
    if memory == "lrsi":
        weights["W_lower"] = np.tril(weights["W_lower"], -1)
        weights["W_lower"][3] = 0  # Its level then comes before that of the units below it.
    net = hw.from_weights(weights, memory, alphabet="abc", output_labels="vwxyz")
    tokens = random.integers(3, size=(1, 30))
    states = net.trace(["abc"[a] for a in tokens[0]]).values
    module = hw.export.to_torch(net)
    np.testing.assert_allclose(scores(session(net, tmp_path), tokens)[0], states, atol=1e-12)
    np.testing.assert_allclose(module(torch.tensor(tokens))[0].detach(), states, atol=1e-12)


@pytest.mark.parametrize(("memory", "bounds"), [("slfocc", "tight"), ("slsocc", "thesis")])
def test_a_large_network_stays_sparse(memory, bounds, tmp_path):
    machine = hw.catalog.random_dfa(1500)
    net = hw.compile(machine, memory, bounds=bounds, certify=False)
    follows(session(net, tmp_path), machine)
    assert (tmp_path / "net.onnx").stat().st_size < 400_000


def test_two_output_layers_and_a_network_with_nothing_to_remember(tmp_path):
    machine, everything = hw.catalog.get("tomita3"), hw.from_regex("(0|1)*")
    follows(session(hw.compile(machine, output_layers=2), tmp_path), machine)
    follows(session(hw.compile(everything, "wit"), tmp_path), everything)


def test_names_are_in_the_metadata_and_the_bytes_are_always_the_same(tmp_path):
    machine = hw.Mealy({"q": {'"é\n': ("q", "<b>"), "ACK": ("q", "=1")}}, start="q")
    net = hw.compile(machine)
    facts = session(net, tmp_path).get_modelmeta().custom_metadata_map
    assert json.loads(facts["alphabet"]) == list(machine.alphabet)
    assert json.loads(facts["output_labels"]) == ["<b>", "=1", None]
    hw.export.to_onnx(net, tmp_path / "again.onnx")
    assert (tmp_path / "again.onnx").read_bytes() == (tmp_path / "net.onnx").read_bytes()


@pytest.mark.parametrize("memory", ["slfocc", "slsocc"])
@pytest.mark.parametrize("token", [-1, 2])
def test_a_token_outside_the_alphabet_is_an_error(memory, token, tmp_path):
    model = session(hw.compile(hw.catalog.get("parity"), memory), tmp_path)
    with pytest.raises(Exception, match=r"(?i)ind(ex|ices)"):
        scores(model, [[0, token]])


def test_bfloat16_is_stored_as_it_is_and_the_wider_sums_are_announced(tmp_path):
    net = hw.compile(hw.catalog.get("parity"), dtype="bfloat16")
    with pytest.warns(hw.HardwireWarning, match="float32"):
        hw.export.to_onnx(net, tmp_path / "net.onnx")
    kinds = {tensor.data_type for tensor in onnx.load(tmp_path / "net.onnx").graph.initializer}
    assert kinds == {onnx.TensorProto.BFLOAT16, onnx.TensorProto.INT64}


def test_a_refusal_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "net.onnx"
    path.write_text("old")
    with pytest.raises(hw.HardwireError, match=r"cpa is not one.*npz"):
        hw.export.to_onnx(hw.compile(hw.catalog.get("anbn")), path)
    with pytest.raises(hw.HardwireError, match="DFA is not a hardwire network"):
        hw.export.to_onnx(hw.catalog.get("parity"), path)
    monkeypatch.setattr(onnx_graph, "_MOST_BYTES", 100)
    with pytest.raises(hw.HardwireError, match="2 GB"):
        hw.export.to_onnx(hw.compile(hw.catalog.get("parity")), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
