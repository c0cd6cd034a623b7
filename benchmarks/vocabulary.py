"""Rules over a large vocabulary, and the cost of a wide alphabet in a torch module. CPU time."""

import resource
import time

import numpy as np

import hardwire as hw

RULES = (
    "w1 (w2|w3) .*",
    ".* w40000 w5",
    "w7 .* w8",
    "w9 w10+ w11?",
    ".* w12 . w13",
    "(w14|w15|w16) w17 .*",
    "w18 . . w19",
    "w20 (w21 w22)*",
    ".* (w23|w49999) w24 .*",
    "w25 .+",
)


def rules(size):
    vocabulary, began = [f"w{number}" for number in range(size)], time.process_time()
    net = hw.compile(hw.from_regex(" | ".join(RULES), vocabulary, tokens=True))
    assert net.certificate.status == "certified"
    assert net.accepts(["w0", "w40000", "w5"]) and not net.accepts(["w0", "w40001", "w5"])
    seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"ten rules over {size:,} words: {seconds:.2f} s, {peak / 1024:.0f} MB")


def pass_seconds(memory, symbols, units=20):
    """Forward and backward, on 128 words of 20 symbols."""
    import torch

    random = np.random.default_rng(0)
    shapes = {"bias": units, "h0": units, "W_out": (2, units), "b_out": 2}
    if memory == "second-order":
        shapes["W"] = units, units, symbols
    else:
        shapes |= {"W_in": (units, symbols), "W_rec": (units, units)}
    weights = {name: random.normal(size=shape) for name, shape in shapes.items()}
    alphabet = [f"w{number}" for number in range(symbols)]
    module = hw.export.to_torch(
        hw.from_weights(weights, memory, alphabet=alphabet, dtype="float32")
    )
    tokens, times = torch.from_numpy(random.integers(symbols, size=(128, 20))), []
    torch.set_num_threads(1)
    for _ in range(15):
        began = time.process_time()
        module.zero_grad()
        module(tokens).sum().backward()
        times.append(time.process_time() - began)
    return min(times)


def main():
    for size in (50_000, 128_000):
        rules(size)
    for memory in ("rnn", "second-order"):
        narrow, wide = pass_seconds(memory, 30), pass_seconds(memory, 3000)
        print(f"{memory}: 3,000 symbols take {wide / narrow:.2f} times as long as 30")


if __name__ == "__main__":
    main()
