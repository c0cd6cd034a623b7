"""A finite-state network as an ONNX model: one Scan over the symbols, for any batch and length."""

import json
import warnings

from onnx import ModelProto, TensorProto, helper

from hardwire.export.onnx_graph import OPSET, Graph
from hardwire.export.onnx_ops import OnnxOps, Value
from hardwire.memories import lookup
from hardwire.networks import evaluate
from hardwire.networks.base import FiniteNet
from hardwire.storage.bundle import bare
from hardwire.support.errors import HardwireWarning
from hardwire.support.files import PathLike, write_bytes

_value = helper.make_tensor_value_info


def write(network: object, path: PathLike) -> None:
    net = bare(network)
    lookup(net.memory).require("onnx")
    assert isinstance(net, FiniteNet)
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
        constant = evaluate.scores(net, evaluate.start(net))
        scores = graph.op("Expand", graph.weights(constant, "scores"), shape)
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
    outer = OnnxOps(graph, net.stored, batch)
    start = graph.narrowed(outer.for_batch(net.start(outer)).name)
    body, kind = graph.inner(), graph.value_type
    ops, h = OnnxOps(body, net.stored, batch), Value("h", net.units, is_batched=True)
    # An output of the body must come from a node of its own, even if it is just the input.
    after, scores = (
        body.op("Identity", body.narrowed(ops.for_batch(value).name))
        for value in (net.step(ops, h, "letters"), net.scores(ops, h))
    )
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
