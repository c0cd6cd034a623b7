"""A finite-state network as an ONNX model: one Scan over the symbols, for any batch and length."""

import json
import warnings

import numpy as np
from onnx import ModelProto, TensorProto, helper

from hardwire.export.onnx_graph import OPSET, Graph
from hardwire.networks.base import FiniteNet
from hardwire.networks.cascade import CascadeNet
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.second_order import SecondOrderNet
from hardwire.networks.window import WindowNet
from hardwire.storage.bundle import bare
from hardwire.support.errors import HardwireError, HardwireWarning
from hardwire.support.files import PathLike, write_bytes

_value = helper.make_tensor_value_info


def write(network: object, path: PathLike) -> None:
    net = bare(network)
    if not isinstance(net, FiniteNet):
        raise HardwireError(
            f"ONNX export is for the finite-state memories, and {net.memory} is not one. "
            "Export its arrays as .npz."
        )
    content = _model(net).SerializeToString(deterministic=True)
    write_bytes(path, content)
    if net.dtype == "bfloat16":
        warnings.warn(
            "onnxruntime has no bfloat16 arithmetic. The model keeps its weights and units in "
            "bfloat16, but forms sums and gives scores in float32, as a certificate allows.",
            HardwireWarning,
            stacklevel=3,
        )


def _model(net: FiniteNet) -> ModelProto:
    graph, labels = Graph(net.dtype), len(net.output_labels)
    # The Scan scores each state before it steps. So it takes one symbol more than the word has,
    # and never meets the empty sequence, which runtimes get wrong.
    tokens = graph.op("Pad", "tokens", graph.indices([0, 0, 0, 1]))
    if net.units and net.alphabet:
        scores = _scan(graph, net, tokens)
    else:
        shape = graph.op("Concat", graph.op("Shape", tokens), graph.indices([labels]), axis=0)
        scores = graph.op("Expand", graph.weights(net.scores(net.h0[None]), "scores"), shape)
    whole = helper.make_graph(
        [*graph.setup, *graph.nodes, helper.make_node("Identity", [scores], ["scores"])],
        net.memory,
        [_value("tokens", TensorProto.INT64, ["batch", "length"])],
        [_value("scores", graph.value_type, ["batch", "prefixes", labels])],
        graph.constants,
    )
    opsets = [helper.make_opsetid("", OPSET)]
    model = helper.make_model_gen_version(whole, opset_imports=opsets, producer_name="hardwire")
    names = {name: json.dumps(getattr(net, name)) for name in ("alphabet", "output_labels")}
    facts = {name: getattr(net, name) for name in ("memory", "activation", "dtype")}
    helper.set_model_props(model, names | facts)
    return model


def _scan(graph: Graph, net: FiniteNet, tokens: str) -> str:
    # Gather counts a negative index from the end, but refuses one that is too large.
    negative = graph.op("Less", tokens, graph.indices(0))
    tokens = graph.op("Where", negative, graph.indices(len(net.alphabet)), tokens)
    batch = graph.op("Gather", graph.op("Shape", tokens), graph.indices([0]))
    shape = graph.op("Concat", batch, graph.indices([net.units]), axis=0)
    start = graph.op("Expand", graph.weights(net.h0, "h0"), shape)
    body, kind = graph.inner(), graph.value_type
    read = "h"
    if net.hidden is not None:
        read = body.activate(net.activation, body.affine(net.hidden, "h", "hidden"))
    scores = body.narrowed(body.affine(net.out, read, "out"))
    after = _step(body, net, "h", "letters", scores)
    step = helper.make_graph(
        body.nodes,
        "step",
        [_value("h", kind, ["batch", net.units]), _value("letters", TensorProto.INT64, ["batch"])],
        [
            _value(after, kind, ["batch", net.units]),
            _value(scores, kind, ["batch", len(net.output_labels)]),
        ],
    )
    by_time = graph.op("Transpose", tokens)
    graph.nodes.append(
        helper.make_node("Scan", [start, by_time], ["last", "each"], body=step, num_scan_inputs=1)
    )
    return graph.op("Transpose", "each", perm=[1, 0, 2])


def _step(graph: Graph, net: FiniteNet, h: str, letters: str, scores: str) -> str:
    """The units after ``letters``, from the units ``h`` and their ``scores``."""
    if isinstance(net, WindowNet):
        return _shift(graph, net, h, letters, scores)
    if isinstance(net, SecondOrderNet):
        shape = graph.indices([-1, len(net.alphabet), net.units])
        every = graph.op("Reshape", graph.product(net.w, h, "W"), shape)
        chosen = graph.op("Unsqueeze", letters, graph.indices([1]))
        sums = graph.op("GatherND", every, chosen, batch_dims=1)
        return graph.activate(
            net.activation, graph.op("Add", sums, graph.weights(net.bias, "bias"))
        )
    assert isinstance(net, FirstOrderNet | CascadeNet)
    fed = graph.op("Gather", graph.weights(net.w_in.T, "W_in"), letters)
    fed = graph.op("Add", fed, graph.weights(net.bias, "bias"))
    if isinstance(net, CascadeNet):
        own = graph.op("Mul", h, graph.weights(net.w_self, "w_self"))
        return _cascade(graph, net, graph.op("Add", fed, own))
    return graph.activate(
        net.activation, graph.op("Add", fed, graph.product(net.w_rec, h, "W_rec"))
    )


def _cascade(graph: Graph, net: CascadeNet, sums: str) -> str:
    """Each level adds what the levels below it have just become."""
    place = np.argsort(np.concatenate([units for units, _, _ in net._levels]))
    done: list[str] = []
    for units, sources, weights in net._levels:
        own = graph.columns(sums, units)
        if len(sources):
            below = graph.columns(done[0], place[sources])
            own = graph.op("Add", own, graph.product(weights, below, "W_lower"))
        done = [graph.op("Concat", *done, graph.activate(net.activation, own), axis=1)]
    return graph.columns(done[0], place)


def _shift(graph: Graph, net: WindowNet, h: str, letters: str, scores: str) -> str:
    copies = {name: part for name, part in net.arrays().items() if isinstance(part, Matrix)}
    entering = {"W_in": letters}
    if "W_back" in copies:
        entering["W_back"] = graph.op("ArgMax", scores, axis=1, keepdims=0)
    h = graph.product(copies["W_shift"], h, "W_shift")
    for name, index in entering.items():
        rows = graph.weights(copies[name].dense(name).T, name)
        h = graph.op("Add", h, graph.op("Gather", rows, index))
    return h
