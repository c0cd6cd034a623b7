"""How many plainly trained RNNs, GRUs and LSTMs ``verify`` decides.

Run: python -m benchmarks.decide

It trains models on fresh seeds, or reads those in a folder. Every counterexample must fail in stock
torch, and every certified model must pass long random words there.
"""

import argparse
import itertools
import time
from collections import Counter
from pathlib import Path

import numpy as np
import torch

import hardwire as hw
from benchmarks._models import CELLS, Case, fresh, stored
from hardwire.support.repeats import readable

STATUSES = ("refuted", "certified", "unknown")


def decide(case: Case, seconds: float) -> tuple[str, float]:
    net, began = case.network(), time.monotonic()
    verdict = hw.verify(net, case.machine(), seconds=seconds)
    taken, evidence = time.monotonic() - began, ""
    if verdict.counterexample is not None:
        if not case.fails_on(verdict.counterexample):
            raise SystemExit(f"{case.name}: the counterexample does not fail in torch")
        evidence = readable(verdict.counterexample)
    if verdict:
        if case.mistakes(case.words(np.random.default_rng(0), 32, 5_000)).any():
            raise SystemExit(f"{case.name}: it is certified, and fails in torch")
        evidence = verdict.details[0]
    print(f"{case.name:24} {verdict.status:10} {taken:5.1f} s  {evidence[:100]}", flush=True)
    return verdict.status, taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=27, help="models to train")
    parser.add_argument("--seed", type=int, default=5000, help="the first seed")
    parser.add_argument("--folder", type=Path, help="read the models in its npz files instead")
    parser.add_argument("--seconds", type=float, default=20, help="for each verdict")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy computer")
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.cpu:
        time.monotonic = time.process_time
    cases = itertools.islice(fresh(options.seed), options.count)
    counts: Counter[tuple[str, str]] = Counter()
    times: dict[str, list[float]] = {}
    for case in map(stored, sorted(options.folder.glob("*.npz"))) if options.folder else cases:
        status, taken = decide(case, options.seconds)
        counts[type(case.model.rnn).__name__.lower(), status] += 1
        times.setdefault(status, []).append(taken)
    print("cell", *STATUSES, sep="  ")
    for cell in CELLS:
        print(f"{cell:4}", *(f"{counts[cell, s]:{len(s)}}" for s in STATUSES), sep="  ")
    for status, all_taken in times.items():
        print(f"{status}: median {np.median(all_taken):.1f} s, at most {max(all_taken):.1f} s")


if __name__ == "__main__":
    main()
