"""The 5-state busy beaver, run to its end as a certified CTM, against a plain numba loop."""

import time

import numba
import numpy as np

import hardwire as hw

MOVES, ONES = 47_176_870, 4_098


@numba.njit(error_model="numpy")
def plain_loop(first, sources, weights, reads, bias, h, left, halt):
    """The same weights in float64: sparse rows, and one exp for each unit on each tick."""
    tape, head, ticks, new = np.zeros(1 << 16, np.int64), 1 << 15, 0, np.empty_like(h)
    while h[halt] < 0.5:
        symbol = tape[head]
        for unit in range(len(h)):
            z = bias[unit] + reads[unit, symbol]
            for link in range(first[unit], first[unit + 1]):
                z += weights[link] * h[sources[link]]
            new[unit] = 1 / (1 + np.exp(-z))
        h, new, ticks = new, h, ticks + 1
        if h[left + 2] < 0.5:
            tape[head] = h[left + 4] > 0.5
        head += int(h[left + 1] > 0.5) - int(h[left] > 0.5)
    return ticks // 2, tape.sum()


def plain_run(net):
    arrays = net.astype("float64").weights(sparse=True)
    rows = arrays["W_rec"]
    return plain_loop(
        rows.indptr.astype(np.uint32),
        rows.indices.astype(np.uint32),
        rows.data,
        arrays["W_read"].toarray(),
        arrays["bias"],
        arrays["h0"],
        net.unit_names.index("tape: left"),
        net.unit_names.index("Z"),
    )


def main():
    net = hw.compile(hw.catalog.get("bb5"))
    assert net.certificate
    net.run("", max_steps=100_000)  # Both loops are compiled before they are timed.
    plain_run(hw.compile(hw.catalog.get("bb2")))
    start = time.process_time()
    run = net.run("", max_steps=10**8)
    middle = time.process_time()
    assert (run.steps, run.tape.count("1")) == plain_run(net) == (MOVES, ONES)
    ours, plain = middle - start, time.process_time() - middle
    print(f"{run.steps:,} moves and {ONES:,} ones, on {net.units} units, certified in {net.dtype}")
    print(
        f"hardwire {ours:.1f} s, plain numba loop {plain:.1f} s: {plain / ours:.1f} times as fast"
    )


if __name__ == "__main__":
    main()
