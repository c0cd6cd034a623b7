"""The size of compiled LSTMs and GRUs, and what becomes of damaged ones.

It also measures onnxruntime's fused operators, which the ONNX export does not use.

Run: python -m benchmarks.gated
"""

import time
from collections import Counter

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

import hardwire as hw
from tests.export import test_fused_contract as fused
from tests.gated import judge_damaged

MEMORIES = ("lstm", "gru")
DAMAGED = 500  # For each memory.


def sizes() -> None:
    machines = {
        "tomita5": hw.catalog.get("tomita5"),
        "30 states, 16 symbols": hw.catalog.random_dfa(30, 16, seed=0),
        "100 states, 8 symbols": hw.catalog.random_dfa(100, 8, seed=0),
        "s5": hw.catalog.get("s5"),
    }
    for name, machine in machines.items():
        for memory in MEMORIES:
            began = time.process_time()
            net = hw.compile(machine, memory)
            seconds = time.process_time() - began
            narrow = hw.compile(machine, memory, dtype="bfloat16", certify=False)
            print(
                f"{name}, {memory}: {net.units:,} units, certified in {seconds:.1f} CPU s; "
                f"{narrow.units:,} units in bfloat16",
                flush=True,
            )


def damaged_networks() -> None:
    for memory in MEMORIES:
        outcomes = Counter()
        for seed in range(DAMAGED):
            verdict, is_wrong = judge_damaged(memory, seed, seconds=0.5)
            outcomes["runs wrongly" if is_wrong else "runs rightly", verdict.status] += 1
        print(f"{memory}, damaged: {dict(sorted(outcomes.items()))}", flush=True)
        assert not outcomes["runs wrongly", "certified"]


def in_onnxruntime(kind, gates, start, recalled=0.0):
    """One step of its fused operator, as ``fused.measured`` asks for it."""
    order = (0, 3, 1, 2) if kind == "LSTM" else (1, 0, 2)  # ONNX's, among torch's gates.
    w, r, *biases = fused.layer_weights([gates[k] for k in order], recalled, "float32").values()
    stored = {"W": w, "R": r, "B": np.concatenate(biases)}
    starts, ends = ["h0", "c0"][: len(start)], ["h", "c"][: len(start)]
    stored |= {k: fused.spread(v, "float32").T for k, v in zip(starts, start, strict=True)}
    options = {"hidden_size": fused.UNITS} | ({"linear_before_reset": 1} if kind == "GRU" else {})
    graph = helper.make_graph(
        [helper.make_node(kind, ["X", "W", "R", "B", "", *starts], ["", *ends], **options)],
        kind,
        [helper.make_tensor_value_info("X", TensorProto.FLOAT, None)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ends],
        [numpy_helper.from_array(array[None], name) for name, array in stored.items()],
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 14)])
    session = onnxruntime.InferenceSession(model.SerializeToString())
    vectors = session.run(None, {"X": np.eye(fused.SYMBOLS, dtype=np.float32)[None]})
    return [vector[0].T.astype(np.float64) for vector in vectors]


def fused_operators() -> None:
    z = fused.sums("float32")
    for gate, activation in fused.GATES.items():
        broken = fused.breaches(activation, z, fused.measured(gate, z, in_onnxruntime))
        print(f"onnxruntime's {gate}: outside the contract on {broken.sum():,} of {z.size:,} sums")


if __name__ == "__main__":
    sizes()
    damaged_networks()
    fused_operators()
