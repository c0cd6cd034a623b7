"""A network in a form that a stock torch module can run, on one-hot input from the zero state."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hardwire.encodings.connections import Connections, connections
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.memories import lookup
from hardwire.networks.activations import off_value
from hardwire.networks.base import FiniteNet
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.floats import fits, rounded
from hardwire.networks.matrix import Matrix
from hardwire.networks.predictor import PredictorNet
from hardwire.networks.second_order import SecondOrderNet
from hardwire.networks.stock import StockNet
from hardwire.results import Verdict
from hardwire.storage.bundle import Bundle, bare, wrap
from hardwire.support import limits
from hardwire.support.arrays import Floats
from hardwire.support.errors import HardwireError, HardwireWarning, NotCertified

_FIRST_ORDER = (FirstOrderNet, PredictorNet)
_SATURATED = 32.0  # tanh is exactly ±1 from 20 on, and the rest is room for rounding.
_CONVERTED_UNITS = 2048  # Past 16 MB in float32, a tight network is worth more than the same units.
_SECONDS = 4.0  # For the slower search on a converted network that only that search can prove.


def stock_form(network: Bundle) -> Bundle:
    """``network`` itself if it has the form. Otherwise one that has, and a warning."""
    net = bare(network)
    lookup(net.memory).require("stock")
    assert isinstance(net, FiniteNet)
    if not net.alphabet:
        raise HardwireError(
            f"torch.nn.RNN cannot run this {net.memory} network. It needs at least one symbol. "
            "Use to_torch, or export the arrays as .npz."
        )
    network = network._as_proved()
    obstacles = net.stock_obstacles()
    if not obstacles:
        _require_dense(net.units)
        return network
    layer = net.cell_types[net.cells[0].kind].module if isinstance(net, StockNet) else "RNN"
    cause = f"torch.nn.{layer} cannot run {' or '.join(obstacles)}"
    is_replaceable = _is_replaceable(network)
    is_certified = bool(network.certificate)
    for how, built in _candidates(network, net.folded(), cause):
        result: Bundle = wrap(
            built.net, network.machine, built.recipe, invariant=network._invariant
        )
        verdict = result.certificate if is_replaceable else _searched(result)
        if is_certified and not verdict:
            continue
        _require_dense(result.units)
        warnings.warn(
            f"{cause}, so the network was {how}: {result.units:,} {result.activation} units in "
            f"{result.dtype}. {_status(verdict)}",
            HardwireWarning,
            stacklevel=3,
        )
        return result
    raise NotCertified(
        f"{cause}, and no network that it can run was certified in {net.dtype}. Export to ONNX, "
        "which keeps these weights, or use a wider dtype."
    )


def _require_dense(units: int) -> None:
    limits.DENSE.check(units * units, f"the dense {units:,} by {units:,} matrix of torch.nn.RNN")


def _is_replaceable(network: Bundle) -> bool:
    """Whether another network compiled from the same machine would serve as well."""
    compiled = network._recipe.bounds is not None or network._recipe.gain is not None
    return compiled and bool(network.certificate) and not lookup(network.memory).predicts


def _candidates(network: Bundle, net: FiniteNet, cause: str) -> Iterator[tuple[str, Built]]:
    """The same units come first. Weights that someone trained or disguised are never dropped."""
    if (imported := net.as_imported()) is not None:
        if net.stock_obstacles() != ["an embedding"]:
            raise HardwireError(
                f"{cause}. For the model's own class, use to_state_dict (--state-dict). Or use "
                "to_torch, or export to ONNX."
            )
        yield "converted", Built(imported.without_embedding(), Recipe())
        return
    second_order = type(net) is SecondOrderNet and net.activation != "relu"
    convertible = (type(net) in _FIRST_ORDER or second_order) and net.hidden is None
    replaceable = _is_replaceable(network)
    if not (convertible or replaceable):
        raise HardwireError(f"{cause}. Use to_torch, or export to ONNX.")
    units = net.units * (len(net.alphabet) if second_order else 1) + 1
    if convertible and not (replaceable and units > _CONVERTED_UNITS):
        _require_dense(units)
        yield from (("converted", Built(new, Recipe())) for new in _converted(net, second_order))
    if not replaceable:
        return
    for activation in ("tanh", "relu"):
        request = Request(memory="slfocc", dtype=net.dtype, activation=activation)
        for built in lookup("slfocc").part("build")(network.machine, request):
            yield "compiled anew from its machine", built


def _converted(net: Any, second_order: bool) -> Iterator[FirstOrderNet]:
    """The same function in real arithmetic, unless the new weights overflow.

    σ(z) = (tanh(z/2) + 1)/2, so a sigmoid unit h is g/2 + 1/2 for a tanh unit g on half the sum.
    A second-order unit becomes a copy for each letter, which other letters hold at exactly -1.
    Either way, h = scale * Σ(g + 1) + off, summed over the copies.
    """
    letters, relu = len(net.alphabet), net.activation == "relu"
    copies, scale = letters if second_order else 1, 0.5 if net.activation == "sigmoid" else 1.0
    shift = 0.0 if relu else scale * copies + off_value(net.activation)
    start = np.full(copies * net.units, -1.0)
    start[: net.units] = (net.h0.astype(np.float64) - shift) / scale + (copies - 1)

    def on_copies(matrix: Matrix, bias: Floats, factor: float) -> Connections:
        entries = matrix.sparse().tocoo()
        values = factor * entries.data.astype(np.float64)
        columns = (entries.col + net.units * np.arange(copies)[:, None]).ravel()
        bias = factor * bias + shift * np.bincount(entries.row, values, len(bias))
        rows = np.tile(entries.row, copies)
        return connections(len(start), rows, columns, scale * np.tile(values, copies), bias)

    bias = np.tile(net.bias.astype(np.float64), copies)
    memory = on_copies(net.w if second_order else net.w_rec, bias, scale)
    out = on_copies(net.out.weights, net.out.bias.astype(np.float64), 1.0)
    if second_order:
        sizes = abs(memory.values) * np.maximum(abs(start), 1)[memory.columns]
        reach = np.bincount(memory.rows, sizes, len(start)) + abs(memory.bias) + _SATURATED
        own = np.arange(len(start))[:, None] // max(net.units, 1) == np.arange(letters)
        w_in = np.where(own, 0, -2 * reach[:, None])
        names = tuple(f"{name}|{symbol}" for symbol in net.alphabet for name in net.unit_names)
    else:
        w_in, names = scale * net.w_in.astype(np.float64), net.unit_names
    if start.any() or not len(start):
        memory, out = memory.from_zero(start), out.from_zero(start)
        memory = replace(memory, bias=np.append(memory.bias, 1.0 if relu else _SATURATED))
        w_in, names = np.vstack([w_in, np.zeros(letters)]), (*names, "started")
    dtype = net.dtype
    if memory.fits(dtype) and out.fits(dtype) and fits(w_in, dtype):
        fields: dict[str, Any] = {
            "activation": "relu" if relu else "tanh",
            "unit_names": names,
            "h0": rounded(np.zeros(len(names)), dtype),
            "w_in": rounded(w_in, dtype),
            "w_rec": memory.matrix(dtype),
            "bias": rounded(memory.bias, dtype),
            "out": out.layer(dtype),
        }
        if not second_order:
            yield replace(net, **fields)  # A predictor stays one.
        else:
            labels = net.output_labels
            yield FirstOrderNet(alphabet=net.alphabet, output_labels=labels, dtype=dtype, **fields)


def _searched(network: Bundle) -> Verdict | None:
    """The network's certificate, after the slower searches if it needs them."""
    verdict = network.certificate
    if network.machine is None or verdict is None or verdict.status != "unknown":
        return verdict
    return network._decide(network.machine, network.dtype, _SECONDS).verdict


def _status(verdict: Verdict | None) -> str:
    if verdict is None:
        return "It rounds differently, so verify what you export, through from_torch."
    if verdict:
        return "It has a certificate of its own."
    return f"It is not certified: its verdict is {verdict.status}."
