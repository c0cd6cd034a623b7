"""Compiling and certifying large random DFAs, against automata-lib's construct-and-minimise.

CPU time and peak memory, each job in a process of its own.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import hardwire as hw


def draw(states):
    random = np.random.default_rng(0)
    return random.integers(states, size=(states, 2)), random.random(states) < 0.5


def ours(states):
    table, accepting = draw(states)
    hw.compile(hw.catalog.get("parity"))  # Imports are not timed, here or for automata-lib.
    began = time.process_time()
    net = hw.compile(hw.DFA.from_table(table, accepting))
    assert net.certificate.status == "certified"
    return time.process_time() - began, peak_megabytes()


def theirs(states):
    from automata.fa.dfa import DFA

    table, accepting = draw(states)
    moves = {q: {"0": zero, "1": one} for q, (zero, one) in enumerate(table.tolist())}
    final = set(np.flatnonzero(accepting).tolist())
    began = time.process_time()
    DFA(
        states=set(moves),
        input_symbols={"0", "1"},
        transitions=moves,
        initial_state=0,
        final_states=final,
    ).minify()
    return time.process_time() - began, peak_megabytes()


def wide(outputs):
    """The slower memory's time on a partial Mealy machine of 20 states and 512 symbols."""
    machine, seconds = hw.catalog.random_mealy(20, 512, outputs, density=0.7), []
    for memory in ("slfocc", "slsocc"):
        began = time.process_time()
        assert hw.compile(machine, memory).certificate
        seconds.append(time.process_time() - began)
    return max(seconds)


def stages(name):
    """The other stages of the pipeline, on a chain: the worst case for searches by level."""
    marks = []

    def mark(result):
        marks.append(time.process_time())
        return result

    with tempfile.TemporaryDirectory() as folder:
        hw.compile(hw.catalog.get("parity")).save(f"{folder}/net.safetensors")
        mark(hw.load(f"{folder}/net.safetensors"))  # Everything is imported by now.
        machine = mark(hw.catalog.get(name).minimize())
        mark(mark(hw.compile(machine)).save(f"{folder}/net.safetensors"))
        mark(hw.load(f"{folder}/net.safetensors"))
    return np.diff(marks)


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def alone(job, size):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, size).result()


def main():
    results = {power: min(alone(ours, 10**power) for _ in range(3)) for power in (4, 5, 6)}
    for power, (seconds, megabytes) in results.items():
        print(f"10^{power} states: compiled and certified in {seconds:.2f} s, {megabytes:,.0f} MB")
    peer = min(alone(theirs, 10**5) for _ in range(2))[0]
    print(f"10^5 states: {results[5][0] / peer:.2f} of automata-lib's {peer:.2f} s")
    print(f"10^6 states: {results[6][0] / results[5][0]:.1f} times 10^5")
    for outputs in (8, 5000):
        print(f"Mealy, 20 states, 512 symbols, {outputs:,} outputs: {alone(wide, outputs):.2f} s")
    small, large = alone(stages, "reset50000"), alone(stages, "reset500000")
    for stage, one, ten in zip(("minimise", "compile", "save", "load"), small, large, strict=True):
        print(f"chain of 500,000 states, {stage}: {ten:.2f} s, {ten / one:.1f} times 50,000")


if __name__ == "__main__":
    main()
