"""Symbols a second through the public API, against four libraries running the same weights.

One thread each, float32, CPU time, the best of several interleaved runs. Every contender's
verdicts are checked against the DFA. A dense library is left out where it would need over 2 GB.

The first table is our time over the stock module's, for 16 bits, dense weights, GRUs and LSTMs.
The argument ``stock`` stops after it. ``thesis`` or ``tight`` chooses the bounds for the second.
"""

import os
import statistics
import sys
import time
import warnings

import numba
import numpy as np
import onnx
import onnxruntime
import torch

import hardwire as hw
from hardwire.simulation.kernels import lanes

SIZES = [(4, 2), (32, 4), (256, 8), (2048, 16)]
SECONDS = 0.25  # For one timed run.
DENSE_BYTES = 2e9


def scipy_sparse(net):
    w = net.weights(sparse=True)
    drive = w["W_in"].toarray() + w["bias"][:, None]

    def run(words):
        h = np.tile(w["h0"][:, None], len(words))
        with np.errstate(over="ignore"):
            for letters in words.T:
                h = w["W_rec"] @ h
                h += drive.take(letters, axis=1)
                np.exp(np.negative(h, out=h), out=h)
                h += 1
                np.reciprocal(h, out=h)
        return h.T

    return run


def torch_sparse(net):
    w = net.weights(sparse=True)
    csr = w["W_rec"]
    matrix = torch.sparse_csr_tensor(csr.indptr, csr.indices, csr.data, csr.shape)
    drive = torch.tensor(w["W_in"].toarray() + w["bias"][:, None])
    rows = drive.T.contiguous()

    def run(words):
        h = torch.tensor(w["h0"])
        if len(words) == 1:
            for letter in words[0].tolist():
                h = torch.addmv(rows[letter], matrix, h).sigmoid_()
            return h[None].numpy()
        h = h[:, None].repeat(1, len(words))
        for letters in torch.tensor(words.T):
            h = torch.addmm(drive.index_select(1, letters), matrix, h).sigmoid_()
        return h.T.numpy()

    return run


def torch_rnn(net):
    """nn.RNN has no logistic, so it runs the same network in the variable g = 2h - 1."""
    w = net.weights(sparse=True)
    rnn = torch.nn.RNN(len(net.alphabet), net.units, device="meta").requires_grad_(False)
    weights = {
        "weight_hh_l0": (w["W_rec"] * np.float32(0.25)).toarray(),
        "weight_ih_l0": w["W_in"].toarray() / 2,
        "bias_hh_l0": w["bias"] / 2 + w["W_rec"] @ np.full(net.units, 0.25, np.float32),
        "bias_ih_l0": 0 * w["bias"],
    }
    rnn.load_state_dict({name: torch.from_numpy(a) for name, a in weights.items()}, assign=True)

    def run(words):
        start = torch.tensor(2 * w["h0"] - 1).repeat(1, len(words), 1)
        with torch.inference_mode():
            return (rnn(torch.eye(len(net.alphabet))[words.T], start)[1][0].numpy() + 1) / 2

    return run


def onnxruntime_rnn(net):
    w = net.weights()
    helper, float32 = onnx.helper, onnx.TensorProto.FLOAT
    constants = {"W": w["W_in"], "R": w["W_rec"], "B": np.append(w["bias"], 0 * w["bias"])}
    node = helper.make_node(
        "RNN",
        ["x", *constants, "", "h0"],
        ["", "h"],
        hidden_size=net.units,
        activations=["Sigmoid"],
    )
    x, h0, h = (helper.make_tensor_value_info(n, float32, [None] * 3) for n in ("x", "h0", "h"))
    stored = [onnx.numpy_helper.from_array(a[None], name) for name, a in constants.items()]
    graph = helper.make_graph([node], "rnn", [x, h0], [h], stored)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    one_hot, start = np.eye(len(net.alphabet), dtype=np.float32), w["h0"]

    def run(words):
        feed = {"x": one_hot[words.T], "h0": np.tile(start, (1, len(words), 1))}
        return session.run(None, feed)[0][0]

    return run


def contenders(net):
    w = net.weights(sparse=True)
    makers = {"scipy sparse": scipy_sparse, "torch sparse": torch_sparse}
    if 4 * net.units**2 < DENSE_BYTES:
        makers["torch.nn.RNN"] = torch_rnn
    if 5 * 4 * net.units**2 < DENSE_BYTES:  # Making a session copies the matrix about five times.
        makers["onnxruntime"] = onnxruntime_rnn

    def verdicts(run):
        return lambda words: (run(words) @ w["W_out"].T + w["b_out"]).argmax(axis=1) == 1

    return {"hardwire": net.accepts_many} | {n: verdicts(make(net)) for n, make in makers.items()}


def timed(run, words, clock=time.process_time):
    began = clock()
    result = run(words)
    return clock() - began, result


def rates(dfa, runs, batch):
    """Each contender gets words long enough to keep it busy for a while."""
    random, jobs = np.random.default_rng(0), {}
    for name, run in runs.items():
        length = 2
        run(random.integers(len(dfa.alphabet), size=(batch, length)))
        while True:
            words = random.integers(len(dfa.alphabet), size=(batch, length))
            seconds, said = timed(run, words)
            if seconds > SECONDS / 2 or words.size > 2e7:
                break
            length *= 2
        jobs[name] = words
        expected = [dfa.run([dfa.alphabet[a] for a in word]).accept for word in words[:2].tolist()]
        assert said[:2].tolist() == expected, name
    best = dict.fromkeys(runs, 0.0)
    for _ in range(3):
        for name, words in jobs.items():
            best[name] = max(best[name], words.size / timed(runs[name], words)[0])
    return best


def sigmoids_a_second():
    sums = np.linspace(-20, 20, 4096, dtype=np.float32)

    @numba.njit
    def repeat(values):
        for _ in range(50_000):
            lanes.activate_all(lanes.SIGMOID, sums, values)

    return max(len(sums) * 50_000 / timed(repeat, sums.copy())[0] for _ in range(4))


def thread_gain(states, symbols):
    net = hw.compile(hw.catalog.random_dfa(states, symbols))
    words = np.random.default_rng(0).integers(symbols, size=(1024, 2_000_000 // net.units))
    seconds = {1: [], 2: []}
    for threads in (1, 2) * 4:
        numba.set_num_threads(threads)
        seconds[threads].append(timed(net.accepts_many, words, time.perf_counter)[0])
    return min(seconds[1]) / min(seconds[2])


def dense(cell, units):
    torch.manual_seed(0)
    rnn, head = cell(8, units), torch.nn.Linear(units, 2)
    return hw.from_torch(rnn, head=head, alphabet=list("abcdefgh"))


def stock_cases():
    """Networks that a stock module runs with the very same weights."""
    dfa = hw.catalog.random_dfa(32, 4)
    for dtype in ("bfloat16", "float16"):
        yield f"compiled RNN, {dtype}", hw.compile(dfa, activation="relu", dtype=dtype)
    yield "dense RNN", dense(torch.nn.RNN, 256)
    yield "dense RNN, bfloat16", dense(torch.nn.RNN, 256).astype("bfloat16")
    for name, cell in (("GRU", torch.nn.GRU), ("LSTM", torch.nn.LSTM)):
        yield f"compiled {name}", hw.compile(dfa, name.lower())
        yield f"compiled {name}, bfloat16", hw.compile(dfa, name.lower(), dtype="bfloat16")
        for units in (32, 256):
            yield f"dense {name}", dense(cell, units)


def against_stock():
    print("| Network | Width | One word | 256 words |\n|---|---|---|---|")
    for name, net in stock_cases():
        rnn, head = hw.export.to_stock_torch(net)
        one_hot = torch.eye(len(net.alphabet), dtype=head.weight.dtype)

        @torch.inference_mode()
        def stock(words, rnn=rnn, head=head, one_hot=one_hot):
            return (head(rnn(one_hot[words.T])[0][-1]).argmax(dim=1) == 1).numpy()

        ratios = []
        for shape in ((1, 5000), (256, 100)):
            words = np.random.default_rng(0).integers(len(net.alphabet), size=shape)
            runs = [[timed(run, words) for run in (net.accepts_many, stock)] for _ in range(4)]
            # Rounding may decide a few words of a network that nothing certifies.
            assert np.mean(runs[0][0][1] == runs[0][1][1]) >= (1 if net.certificate else 0.95), name
            ours, theirs = (min(run[side][0] for run in runs) for side in (0, 1))
            ratios.append(f"{ours / theirs:.2f}")
        print(f"| {name} | {rnn.hidden_size} | {' | '.join(ratios)} |", flush=True)


def main(bounds=None):
    warnings.filterwarnings("ignore", "Sparse")
    torch.set_num_threads(1)
    numba.set_num_threads(1)
    hw.compile(hw.catalog.get("parity")).accepts("0" * 100_000)  # Load the kernels.
    against_stock()
    if bounds == "stock":
        return
    ceiling, ratios = sigmoids_a_second(), []
    print("| Size | Units | Words | Symbols/s | Best library | × best | × nn.RNN | Ceiling |")
    print("|---|---|---|---|---|---|---|---|")
    for states, symbols in SIZES:
        dfa = hw.catalog.random_dfa(states, symbols)
        net = hw.compile(dfa, bounds=bounds)
        runs = contenders(net)
        for batch in (1, 256):
            theirs = rates(dfa, runs, batch)
            ours, best = theirs.pop("hardwire"), max(theirs, key=theirs.get)
            ratios.append(ours / theirs[best])
            stock = (
                f"{ours / theirs['torch.nn.RNN']:,.0f}" if "torch.nn.RNN" in theirs else "not run"
            )
            print(
                f"| {states}, {symbols} | {net.units:,} | {batch} | {ours:.2g} | {best} "
                f"| {ratios[-1]:.1f} | {stock} | {ours * net.units / ceiling:.0%} |",
                flush=True,
            )
    print(f"geometric mean: {statistics.geometric_mean(ratios):.1f} times the best library")
    if min(numba.config.NUMBA_NUM_THREADS, os.cpu_count()) > 1:
        for size in SIZES[1:]:
            print(f"two threads at {size}: {thread_gain(*size):.2f} times one, by the clock")


if __name__ == "__main__":
    main(*sys.argv[1:])
