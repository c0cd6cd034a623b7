"""Mamba's operations: the checker's boxes against mpmath, and each library against the boxes."""

import mpmath
import numpy as np
import onnxruntime
import pytest
import torch
from onnx import TensorProto, helper

from hardwire.export.modules.torch_ops import TorchOps
from hardwire.export.onnx_graph import OPSET, Graph
from hardwire.export.onnx_ops import OnnxOps, Value
from hardwire.networks.evaluate import NumpyOps
from hardwire.networks.floats import DTYPES, numpy_type, rounded
from hardwire.networks.parameters import Parameters
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Rejected, flushed
from hardwire.proofs.checker.intervals import IntervalOps

EPSILON = 1e-5
OPERATIONS = {
    "exp": lambda ops, x: ops.activate("exp", x),
    "softplus": lambda ops, x: ops.activate("softplus", x),
    "silu": lambda ops, x: ops.silu(x),
    "norm": lambda ops, x: ops.normalize(x, EPSILON),
    "floored": lambda ops, x: ops.floored(x, ops.take(x, range(2))),
}
TRUE = {"exp": mpmath.exp, "softplus": lambda z: mpmath.log1p(mpmath.exp(z))}
ON_CUDA = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")]
DEVICES = ["cpu", pytest.param("cuda", marks=ON_CUDA)]


def arguments(operation, dtype):
    """Rows of every 16-bit number, or of a wider format's curve, edges and tails."""
    fmt, random = FORMATS[dtype], np.random.default_rng(0)
    if operation == "norm":
        scales = 10.0 ** random.uniform(-9, 3.5, (300, 1))
        return rounded(random.normal(size=(300, 127)) * scales, dtype)
    if fmt.is_wide:
        edges = [0, fmt.tiny, fmt.logistic_zero, fmt.largest / 4]
        sizes = [edges, random.uniform(0, 45, 12_000), random.uniform(45, 800, 4000)]
        sizes = np.concatenate([*sizes, np.geomspace(fmt.tiny, fmt.largest / 4, 2000)])
        z = rounded(np.append(sizes, -sizes), dtype)
    else:
        z = np.arange(2**16, dtype=np.uint16).view(numpy_type(dtype))
        z = z[np.isfinite(z.astype(np.float32))]
    most = min(np.log(fmt.largest / 2), 600) if operation == "exp" else fmt.largest / 2
    wide = z.astype(np.float64)
    return np.resize(z[(-fmt.largest / 2 <= wide) & (wide <= most)], (517, 127))


def breaches(operation, z, values):
    fmt, point = FORMATS[z.dtype.name], z.astype(np.float64)
    with np.errstate(over="ignore"):
        box = OPERATIONS[operation](IntervalOps(None, fmt), flushed(Box(point, point), fmt))
    values = np.asarray(values).astype(np.float64)
    return point[~((box.low <= values) & (values <= box.high))].tolist()


def tensor(z, device="cpu"):
    return torch.from_numpy(z.astype(np.float64)).to(device, getattr(torch, z.dtype.name))


def by_numpy(operation, z):
    return OPERATIONS[operation](NumpyOps(Parameters({}, 0, z.dtype.name)), z)


def by_onnxruntime(operation, z):
    graph = Graph(z.dtype.name)
    result = OPERATIONS[operation](OnnxOps(graph, None, ""), Value("x", z.shape[1], True))
    wide = graph.op("Cast", result.name, to=TensorProto.DOUBLE)
    ends = [("x", graph.value_type), (wide, TensorProto.DOUBLE)]
    given, made = ([helper.make_tensor_value_info(*end, z.shape)] for end in ends)
    body = helper.make_graph(graph.setup + graph.nodes, "probe", given, made, graph.constants)
    model = helper.make_model(body, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=8)
    x = z.astype(helper.tensor_dtype_to_np_dtype(graph.value_type))
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x})[0]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.parametrize("back_end", [by_numpy, by_onnxruntime])
def test_a_back_end_keeps_the_contract(back_end, operation, dtype):
    z = arguments(operation, dtype)
    assert breaches(operation, z, back_end(operation, z)) == []


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_torch_module_keeps_the_contract(operation, dtype, device):
    z = arguments(operation, dtype)
    values = OPERATIONS[operation](TorchOps({}), tensor(z, device))
    assert breaches(operation, z, values.cpu().double()) == []


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("is_widened", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("operation", ["exp", "softplus", "silu"])
def test_the_functions_that_transformers_calls_keep_it(operation, dtype, is_widened, device):
    """It casts some arguments to float32 first, and may cast the result back."""
    z = arguments(operation, dtype)
    function = torch.exp if operation == "exp" else getattr(torch.nn.functional, operation)
    x = tensor(z, device)
    values = function(x.float() if is_widened else x)
    for read in (values, values.to(x.dtype)):
        assert breaches(operation, z, read.cpu().double()) == []


def test_a_rough_or_leaking_function_breaks_it():
    z = arguments("exp", "float32")
    wide = z.astype(np.float64)
    assert breaches("exp", z, np.exp(z) * (1 + 2.0**-18))
    assert breaches("exp", z, np.exp(wide))  # It is not 0 at -128.
    assert breaches("softplus", z, np.where(z > 10, z, np.logaddexp(z, 0)))
    assert breaches("silu", z, z * np.clip(z + 3, 0, 6) / 6)
    z = arguments("norm", "float32")
    assert breaches("norm", z, z / np.sqrt(np.mean(z * z, axis=1, keepdims=True) + 2 * EPSILON))


@pytest.mark.parametrize("dtype", [*DTYPES, "exact"])
@pytest.mark.parametrize("activation", TRUE)
def test_a_box_holds_all_that_the_contract_allows_and_little_more(activation, dtype):
    fmt, random = FORMATS[dtype], np.random.default_rng(1)
    low = np.append(random.uniform(-20, 8, 150), random.uniform(-127, -20, 30))[None]
    high = low + random.choice([0, 1e-3, 2], low.shape)
    box = IntervalOps(None, fmt).activate(activation, Box(low, high))
    with mpmath.workdps(40):
        for ends, found, sign in ((low, box.low, -1), (high, box.high, 1)):
            for z, bound in zip(ends[0].tolist(), found[0].tolist(), strict=True):
                true = TRUE[activation](z)
                spare = sign * (bound - true) - fmt.alpha * (1 + true)
                assert 0 <= spare <= 1e-10 * (1 + true) + fmt.tiny


@pytest.mark.parametrize("dtype", ["float64", "float32", "bfloat16"])
def test_a_norms_box_holds_every_point_of_a_box_with_the_error_allowed(dtype):
    fmt, random = FORMATS[dtype], np.random.default_rng(2)
    low = random.normal(size=(40, 3))
    high = low + random.choice([0, 0, 1], low.shape)
    box = IntervalOps(None, fmt).normalize(Box(low, high), EPSILON)
    error = mpmath.mpf(35 * min(fmt.unit, 2.0**-24))
    points = np.clip(low + random.choice([0, 0.5, 1], low.shape), low, high)
    with mpmath.workdps(40):
        for row, point in enumerate(points.tolist()):
            scale = 1 / mpmath.sqrt(mpmath.fdot(point, point) / 3 + EPSILON)
            for x, least, most in zip(point, box.low[row], box.high[row], strict=True):
                assert least <= x * scale * (1 - error) <= most
                assert least <= x * scale * (1 + error) <= most


def test_the_exact_cases_are_points_and_what_could_overflow_is_rejected():
    ops = IntervalOps(None, FORMATS["float16"])
    ends = Box(np.array([[-900.0, 0, -900]]), np.array([[-128.0, 0, -127]]))
    low, high = ops.activate("exp", ends)
    assert low[0, :2].tolist() == high[0, :2].tolist() == [0, 1] and high[0, 2] > 0
    low, high = ops.activate("softplus", ends)
    assert low[0, 0] == high[0, 0] == 0 and low[0, 1] < np.log(2) < high[0, 1]
    for activation, z in (("exp", 11.1), ("exp", 700), ("softplus", 65504), ("exp", np.nan)):
        with pytest.raises(Rejected, match="overflow"), np.errstate(invalid="ignore"):
            ops.activate(activation, Box(np.zeros((1, 1)), np.full((1, 1), z)))
    for size, epsilon in ((2.0**51, EPSILON), (1.0, 0.0), (np.nan, EPSILON)):
        with pytest.raises(Rejected, match="outside its contract"):
            ops.normalize(Box(np.zeros((1, 2)), np.full((1, 2), size)), epsilon)
