"""A network in the form that ``torch.nn.RNN`` can run: tanh or ReLU, first order, from zero."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hardwire.encodings.connections import Connections, connections
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.memories import lookup
from hardwire.networks.base import FiniteNet
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.floats import fits, rounded
from hardwire.networks.matrix import Matrix
from hardwire.networks.second_order import SecondOrderNet
from hardwire.results import Verdict
from hardwire.storage.bundle import Bundle, bare, wrap
from hardwire.support import limits
from hardwire.support.arrays import Floats
from hardwire.support.errors import HardwireError, HardwireWarning, NotCertified

_SATURATED = 32.0  # tanh is exactly ±1 from 20 on, and the rest is room for rounding.
_CONVERTED_UNITS = 2048  # Past 16 MB in float32, a tight network is worth more than the same units.
_SECONDS = 4.0  # For the slower search on a converted network that only that search can prove.


def stock_form(network: Bundle) -> Bundle:
    """``network`` itself if it has the form. Otherwise one that has, and a warning."""
    net = bare(network)
    if not isinstance(net, FiniteNet) or not net.alphabet:
        raise HardwireError(
            f"torch.nn.RNN cannot run this {net.memory} network. It needs a finite-state memory "
            "and at least one symbol. Use to_torch, or export the arrays as .npz."
        )
    if not (obstacles := _obstacles(net)):
        _require_dense(net.units)
        return network
    cause = f"torch.nn.RNN cannot run {' or '.join(obstacles)}"
    for how, built in _candidates(network, net, cause):
        result: Bundle = wrap(built.net, network.machine, built.recipe)
        if not _is_replaceable(network):
            result = _investigated(result)
        if network.certificate and not result.certificate:
            continue
        _require_dense(result.units)
        warnings.warn(
            f"{cause}, so the network was {how}: {result.units:,} {result.activation} units in "
            f"{result.dtype}. {_status(result.certificate)}",
            HardwireWarning,
            stacklevel=3,
        )
        return result
    raise NotCertified(
        f"{cause}, and no network that it can run was certified in {net.dtype}. Export to ONNX, "
        "which keeps these weights, or use a wider dtype."
    )


def _obstacles(net: FiniteNet) -> list[str]:
    found = {
        f"the memory {net.memory}": not isinstance(net, FirstOrderNet),
        "sigmoid units": net.activation == "sigmoid",
        "a start that is not zero": net.h0.any(),
        "two output layers": net.hidden is not None,
        "a network with no units": not net.units,
    }
    return [text for text, present in found.items() if present]


def _require_dense(units: int) -> None:
    limits.DENSE.check(units * units, f"the dense {units:,} by {units:,} matrix of torch.nn.RNN")


def _is_replaceable(network: Bundle) -> bool:
    """Whether another network compiled from the same machine would serve as well."""
    compiled = network._recipe.bounds is not None or network._recipe.gain is not None
    return compiled and bool(network.certificate) and network.memory != "predictor"


def _candidates(network: Bundle, net: FiniteNet, cause: str) -> Iterator[tuple[str, Built]]:
    """The same units come first. Weights that someone trained or disguised are never dropped."""
    second_order = isinstance(net, SecondOrderNet) and net.activation != "relu"
    convertible = (isinstance(net, FirstOrderNet) or second_order) and net.hidden is None
    replaceable = _is_replaceable(network)
    if not (convertible or replaceable):
        raise HardwireError(f"{cause}. Use to_torch, or export to ONNX.")
    units = net.units * (len(net.alphabet) if second_order else 1) + 1
    if convertible and not (replaceable and units > _CONVERTED_UNITS):
        _require_dense(units)
        yield from (("converted", Built(new, Recipe())) for new in _converted(net, second_order))
    for activation in ("tanh", "relu") * replaceable:
        request = Request(memory="slfocc", dtype=net.dtype, activation=activation)
        for built in lookup("slfocc").part("build")(network.machine, request):
            yield "compiled anew from its machine", built


def _converted(net: FiniteNet, second_order: bool) -> Iterator[FirstOrderNet]:
    """The same function in real arithmetic, unless the new weights overflow.

    σ(z) = (tanh(z/2) + 1)/2, so a sigmoid unit h is g/2 + 1/2 for a tanh unit g on half the sum.
    A second-order unit becomes a copy for each letter, which other letters hold at exactly -1.
    Either way, h = scale * Σ(g + 1) + off, summed over the copies.
    """
    assert isinstance(net, FirstOrderNet | SecondOrderNet)
    letters, relu = len(net.alphabet), net.activation == "relu"
    copies, scale = letters if second_order else 1, 0.5 if net.activation == "sigmoid" else 1.0
    shift = 0.0 if relu else scale * copies - (net.activation == "tanh")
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
    memory = on_copies(net.w if isinstance(net, SecondOrderNet) else net.w_rec, bias, scale)
    out = on_copies(net.out.weights, net.out.bias.astype(np.float64), 1.0)
    if isinstance(net, SecondOrderNet):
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
        if isinstance(net, FirstOrderNet):
            yield replace(net, **fields)  # A predictor stays one.
        else:
            labels = net.output_labels
            yield FirstOrderNet(alphabet=net.alphabet, output_labels=labels, dtype=dtype, **fields)


def _investigated(network: Bundle) -> Bundle:
    if network.certificate is None or network.certificate.status != "unknown":
        return network
    net, machine = bare(network), network.machine
    verdict = lookup(net.memory).part("investigate")(net, machine, net.dtype, _SECONDS)
    return network._wrap(net, machine, network._recipe, verdict)


def _status(verdict: Verdict | None) -> str:
    if verdict is None:
        return "It rounds differently, so verify what you export, through from_torch."
    if verdict:
        return "It has a certificate of its own."
    return f"It is not certified: its verdict is {verdict.status}."
