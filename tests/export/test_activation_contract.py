"""The activations of torch and onnxruntime, as the exports call them, against the contract."""

import numpy as np
import onnxruntime
import pytest
import torch

import hardwire as hw
from hardwire.networks.floats import DTYPES, numpy_type, rounded
from hardwire.proofs.checker.arithmetic import FORMATS

pytestmark = pytest.mark.filterwarnings("ignore::hardwire.HardwireWarning")

UNITS, SYMBOLS = 127, 517  # Odd, so that the ends of vector loops are met too.


def sums(dtype):
    """Every finite 16-bit number. Of a wider format: the steep part, the edges and the tails."""
    fmt, random = FORMATS[dtype], np.random.default_rng(0)
    if numpy_type(dtype).itemsize == 2:
        z = np.arange(2**16, dtype=np.uint16).view(numpy_type(dtype))
        z = z[np.isfinite(z.astype(np.float32))]
    else:
        edges = [0, fmt.tiny, fmt.tanh_one, fmt.logistic_zero, fmt.largest]
        sizes = [edges, random.uniform(0, 21, 22_000), random.uniform(21, 800, 6000)]
        sizes = np.concatenate([*sizes, np.geomspace(fmt.tiny, fmt.largest / 2, 4000)])
        z = rounded(np.append(sizes, -sizes), dtype)
    return np.resize(z, (UNITS, SYMBOLS))


def probe(activation, z):
    """A network whose scores after symbol a are the activation of ``z[:, a]``, with no rounding."""
    zeros = np.zeros(UNITS)
    weights = {"W_in": z, "W_rec": np.zeros((UNITS, UNITS)), "W_out": np.eye(UNITS)}
    return hw.from_weights(
        weights | {"bias": zeros, "h0": zeros, "b_out": zeros},
        activation=activation,
        alphabet=map(str, range(SYMBOLS)),
        output_labels=map(str, range(UNITS)),
        dtype=z.dtype.name,
    )


def by_module(net, _):
    return hw.export.to_torch(net).states(torch.arange(SYMBOLS)[:, None])[:, 1].detach().double()


def by_stock_rnn(net, _):
    rnn, head = hw.export.to_stock_torch(net)
    with torch.no_grad():
        return rnn(torch.eye(SYMBOLS, dtype=head.bias.dtype)[None])[0][0].double()


def by_onnxruntime(net, path):
    hw.export.to_onnx(net, path)
    tokens = np.arange(SYMBOLS)[:, None]
    return onnxruntime.InferenceSession(path).run(None, {"tokens": tokens})[0][:, 1]


def breaches(activation, z, values):
    fmt = FORMATS[z.dtype.name]
    z, values = (part.astype(np.float64).astype(np.longdouble) for part in (z, values))
    if activation == "relu":
        return (values != np.maximum(z, 0)) & ~((abs(z) < fmt.tiny) & (values == 0))
    if activation == "tanh":
        unsaturated = ((abs(z) >= fmt.tanh_one) | (z == 0)) & (values != np.sign(z))
        return ~(abs(values - np.tanh(z)) <= fmt.alpha) | unsaturated
    unsaturated = (z <= -fmt.logistic_zero) & (values != 0)
    return ~(abs(values - (1 + np.tanh(z / 2)) / 2) <= fmt.alpha) | unsaturated


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("back_end", "activation"),
    [
        (back_end, activation)
        for back_end in (by_module, by_stock_rnn, by_onnxruntime)
        for activation in ("sigmoid", "tanh", "relu")
        if (back_end, activation) != (by_stock_rnn, "sigmoid")
    ],
)
def test_a_back_end_keeps_the_contract(back_end, activation, dtype, tmp_path):
    z = sums(dtype)
    values = np.asarray(back_end(probe(activation, z), tmp_path / "probe.onnx")).T
    assert z[breaches(activation, z, values)].tolist() == []


def test_a_rough_or_clamped_activation_breaks_it():
    z = sums("float32")
    assert breaches("tanh", z, np.tanh(z).astype(np.float16)).any()
    assert breaches("sigmoid", z, 1 / (1 + np.exp(-np.clip(z, -80, 80)))).any()
    assert breaches("relu", z, np.clip(z, 0, 6)).any()
