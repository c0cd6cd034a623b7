"""Each gate inside the fused GRU and LSTM operators, against the contract.

A fused operator has its own logistic and tanh. To see one gate, the others are set so that its
value reaches the output with no rounding.
"""

from contextlib import contextmanager

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from torch import nn

import hardwire as hw
from hardwire.export.modules.tensors import to_tensor
from hardwire.networks.floats import DTYPES, rounded
from hardwire.proofs.checker.arithmetic import FORMATS
from tests.export.test_activation_contract import SYMBOLS, UNITS, breaches, sums

pytestmark = pytest.mark.filterwarnings("ignore::hardwire.HardwireWarning")

ON_CUDA = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")]
OPEN, SHUT = 1024.0, -1024.0
GATES = {
    "lstm input": "sigmoid",
    "lstm forget": "sigmoid",
    "lstm cell": "tanh",
    "lstm output": "sigmoid",
    "lstm state": "tanh",
    "gru reset": "sigmoid",
    "gru update": "sigmoid",
    "gru new": "tanh",
}


def measured(gate, z, step):
    """The gate's values on the sums ``z``, (units, symbols).

    ``step(kind, gates, start, recalled)`` gives the new vectors after each symbol. ``gates`` are
    the input's sums in torch's order, and ``recalled`` is what a GRU's reset gate multiplies.
    """
    match gate:
        case "lstm input":
            return step("LSTM", [z, SHUT, OPEN, 0], [0, 0])[1]
        case "lstm forget":
            return step("LSTM", [SHUT, z, 0, 0], [0, 1])[1]
        case "lstm cell":
            return step("LSTM", [OPEN, SHUT, z, 0], [0, 0])[1]
        case "lstm output":
            return step("LSTM", [SHUT, OPEN, 0, z], [0, OPEN])[0]
        case "lstm state":
            return step("LSTM", [SHUT, OPEN, 0, OPEN], [0, z])[0]
        case "gru update":
            return step("GRU", [0, z, 0], [1])[0]
        case "gru new":
            return step("GRU", [0, SHUT, z], [0])[0]
    # The reset gate shows only through the tanh, so that is made to magnify its error.
    gain = 0.5 / FORMATS[z.dtype.name].alpha
    near = rounded((1 + np.tanh(z.astype(np.float64) / 2)) / 2, z.dtype.name).astype(np.float64)
    (h,) = step("GRU", [z, SHUT, -gain * near], [0], gain)
    with np.errstate(divide="ignore", invalid="ignore"):
        return near + np.arctanh(h) / gain


def spread(value, dtype):
    return rounded(np.broadcast_to(np.asarray(value, np.float64), (UNITS, SYMBOLS)), dtype)


def layer_weights(gates, recalled, dtype):
    rows = len(gates) * UNITS
    return {
        "weight_ih": np.vstack([spread(gate, dtype) for gate in gates]),
        "weight_hh": rounded(np.zeros((rows, UNITS)), dtype),
        "bias_ih": rounded(np.zeros(rows), dtype),
        "bias_hh": rounded(np.where(np.arange(rows) >= 2 * UNITS, recalled, 0), dtype),
    }


@contextmanager
def choosing(library):
    """cuDNN and oneDNN have operators of their own. No certificate covers TF32."""
    was_enabled, torch.backends.mkldnn.enabled = torch.backends.mkldnn.enabled, library
    try:
        with torch.backends.cudnn.flags(enabled=library, allow_tf32=False):
            yield
    finally:
        torch.backends.mkldnn.enabled = was_enabled


def in_torch(dtype, device, form):
    def step(kind, gates, start, recalled=0.0):
        weights = [to_tensor(w) for w in layer_weights(gates, recalled, dtype).values()]
        is_cell = form == "cell"
        module = getattr(nn, kind + "Cell" * is_cell)(SYMBOLS, UNITS, dtype=weights[0].dtype)
        module.load_state_dict(dict(zip(module.state_dict(), weights, strict=True)))
        module.to(device)
        vectors = [to_tensor(spread(value, dtype)).T.contiguous() for value in start]
        x, *state = (
            (tensor if is_cell else tensor[None]).to(device)
            for tensor in (torch.eye(SYMBOLS, dtype=weights[0].dtype), *vectors)
        )
        with choosing(form != "native"), torch.set_grad_enabled(form == "training"):
            new = module(x, tuple(state) if kind == "LSTM" else state[0])
        new = new if is_cell else new[1]
        parts = new if kind == "LSTM" else [new]
        return [part.detach().cpu().double().reshape(SYMBOLS, UNITS).T.numpy() for part in parts]

    return step


@pytest.mark.parametrize(
    "form",
    [
        "inference",
        *(pytest.param(form, marks=pytest.mark.sweep) for form in ("training", "native", "cell")),
    ],
)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=ON_CUDA)])
def test_torchs_gates_keep_the_contract(device, dtype, form):
    z, step = sums(dtype), in_torch(dtype, device, form)
    found = {g: z[breaches(kind, z, measured(g, z, step))] for g, kind in GATES.items()}
    assert {gate: (len(bad), bad[:4].tolist()) for gate, bad in found.items() if len(bad)} == {}


def by_formula(logistic, tanh):
    def step(kind, gates, start, recalled=0.0):
        gates, start = ([spread(v, "float64") for v in part] for part in (gates, start))
        if kind == "GRU":
            reset, update, new = gates
            new = tanh(new + logistic(reset) * recalled)
            return [logistic(update) * (start[0] - new) + new]
        admit, forget, offer, show = gates
        c = logistic(forget) * start[1] + logistic(admit) * tanh(offer)
        return [logistic(show) * tanh(c), c]

    return step


@pytest.mark.parametrize(("gate", "kind"), GATES.items())
def test_a_gate_that_is_slightly_off_is_caught(gate, kind):
    z, alpha = sums("float32"), FORMATS["float32"].alpha

    def caught(error):
        def tanh(x):
            return np.tanh(x) + (error if kind == "tanh" else 0) * ((x > 1) & (x < 2))

        def logistic(x):
            return (1 + np.tanh(x / 2)) / 2 + (error if kind != "tanh" else 0) * (abs(x - 1) < 0.5)

        return breaches(kind, z, measured(gate, z, by_formula(logistic, tanh))).any()

    assert caught(1.2 * alpha) and not caught(0.8 * alpha)


@pytest.mark.parametrize("memory", ["gru", "lstm"])
def test_the_onnx_model_has_no_fused_operator(memory, tmp_path):
    """onnxruntime's own GRU breaks the contract. These operators are measured one by one."""
    hw.export.to_onnx(hw.compile(hw.catalog.get("tomita5"), memory), tmp_path / "net.onnx")
    graph = onnx.load(tmp_path / "net.onnx").graph
    bodies = [part.g for node in graph.node for part in node.attribute if part.g.node]
    operators = {node.op_type for each in (graph, *bodies) for node in each.node}
    assert "Tanh" in operators and not operators & {"GRU", "LSTM", "RNN", "Sigmoid"}


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_gates_of_the_onnx_model_keep_the_contract(dtype, tmp_path):
    """onnxruntime may fuse operators on its own, so they are also measured where they stand."""

    def step(kind, gates, start, recalled=0.0):
        weights = {f"{k}_l0": w for k, w in layer_weights(gates, recalled, dtype).items()}
        weights |= {"h0": np.repeat(start, UNITS), "W_out": np.eye(UNITS), "b_out": np.zeros(UNITS)}
        names = {"alphabet": map(str, range(SYMBOLS)), "output_labels": map(str, range(UNITS))}
        net = hw.from_weights(weights, kind.lower(), activation="tanh", dtype=dtype, **names)
        hw.export.to_onnx(net, tmp_path / "net.onnx")
        session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
        (scores,) = session.run(None, {"tokens": np.arange(SYMBOLS)[:, None]})
        return [scores[:, 1].T.astype(np.float64)]

    z = sums(dtype)
    for gate in ("lstm output", "gru reset", "gru update", "gru new"):  # Those that show in h.
        assert z[breaches(GATES[gate], z, measured(gate, z, step))].tolist() == []


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("memory", ["gru", "lstm"])
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=ON_CUDA)])
def test_a_compiled_network_is_right_in_the_fused_operator(device, memory, dtype):
    machine = hw.catalog.random_dfa(12, 6, seed=0)
    net = hw.compile(machine, memory, dtype=dtype)
    rnn, head = (part.to(device) for part in hw.export.to_stock_torch(net))
    tokens = np.random.default_rng(0).integers(6, size=(300, 8))
    with choosing(True), torch.no_grad():
        said = head(rnn(torch.eye(6)[tokens].to(head.weight))[0]).argmax(-1).cpu()
    accepts, states = (
        np.isin(machine.states, list(machine.accepting)),
        machine.states.index(machine.start),
    )
    for letters, labels in zip(tokens, said.tolist(), strict=True):
        states = machine.table[states, letters]
        assert labels == accepts[states].tolist()
