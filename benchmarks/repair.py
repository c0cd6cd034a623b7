"""How many trained models ``repair`` makes provably right, and how far their weights move.

Run: python -m benchmarks.repair

It takes models trained on fresh seeds, those in a folder, or with ``--large`` models of random
machines of 10 to 30 states. Each is first put to ``verify``. The control is the same repair from
random weights of the same shapes. Every result must be right in stock torch on long words, and
``extract`` must recover its machine.
"""

import argparse
import copy
import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

import hardwire as hw
from benchmarks._models import Case, Model, fresh, stored
from hardwire.automata.equivalence import compare
from hardwire.automata.finite import lower

LARGE = (  # States and symbols.
    *((10, 4), (10, 8), (12, 16), (15, 4), (15, 8)),
    *((20, 4), (20, 8), (20, 16), (30, 4), (30, 8)),
)
_LENGTH, _WORDS = 100_000, 4
_STEPS, _BATCH, _RATE = 3000, 128, 0.01


class Result(NamedTuple):
    seconds: float
    moved: float
    is_extracted: bool


def large(seed: int) -> Iterator[Case]:
    """Trained on ever longer words, until right on 200 words of 100 symbols or for 3,000 steps.

    None is left out.
    """
    for (states, symbols), cell in zip(LARGE, itertools.cycle(("gru", "lstm"))):
        random = np.random.default_rng(seed := seed + 1)
        table = random.integers(states, size=(states, symbols))
        table[:, 0] = np.roll(np.arange(states), -1)  # So that every state is reached.
        torch.manual_seed(seed)
        name, model = f"{cell}64-{states}x{symbols}", Model(cell, symbols, 64)
        case = Case(name, model, table, random.permutation(states) % 2 == 0)
        optimiser, test = torch.optim.Adam(model.parameters(), _RATE), case.words(random, 200, 100)
        for step in range(1, _STEPS + 1):
            words = random.integers(symbols, size=(_BATCH, min(2 + step // 150, 12)))
            scores = model(torch.from_numpy(words)).transpose(1, 2)
            loss = nn.functional.cross_entropy(scores, torch.from_numpy(case.labels(words)).long())
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            if step > 1500 and step % 100 == 0 and not case.mistakes(test).any():
                break
        print(f"{name}: {1 - case.mistakes(test).mean():.2%} right after {step} steps")
        yield case


def scrambled(case: Case) -> Case:
    torch.manual_seed(0)
    model = copy.deepcopy(case.model)
    for part in model.children():
        part.reset_parameters()
    return case._replace(model=model)


def repair(case: Case, seconds: float) -> Result | None:
    net, machine, began = case.network(), case.machine(), time.monotonic()
    try:
        fixed = hw.repair(net, machine, seconds=seconds)
    except hw.NotCertified:
        return None
    taken, model = time.monotonic() - began, copy.deepcopy(case.model)
    model.load_state_dict(hw.export.to_state_dict(fixed))
    words = case.words(np.random.default_rng(0), _WORDS, _LENGTH)
    if case._replace(model=model).mistakes(words).any():
        raise SystemExit(f"{case.name}: it is certified, and fails in torch")
    found = hw.extract(case._replace(model=model).network(), seconds=seconds)
    is_extracted = found.proved and compare(lower(found.machine), lower(machine)).word is None
    return Result(taken, fixed.moved, is_extracted)


def _cell(result: Result | None) -> str:
    if result is None:
        return f"{'not repaired':28}"
    extracted = "extracted" if result.is_extracted else "-"
    return f"{result.seconds:5.1f} s  {result.moved:5.0%}  {extracted:12}"


def _summary(name: str, results: list[Result | None]) -> None:
    done = [result for result in results if result is not None]
    print(f"{name}: {len(done)} of {len(results)} repaired")
    if done:
        seconds, moved, extracted = np.array(done).T
        print(f"  median {np.median(seconds):.1f} s, at most {seconds.max():.1f} s")
        print(f"  moved {moved.min():.0%} to {moved.max():.0%}, median {np.median(moved):.0%}")
        print(f"  {extracted.sum():.0f} extracted and proved")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=18, help="models to train")
    parser.add_argument("--seed", type=int, default=7000, help="the first seed")
    parser.add_argument("--files", type=Path, nargs="+", help="read these npz files instead")
    parser.add_argument("--large", action="store_true", help="train on larger machines instead")
    parser.add_argument("--verify", type=float, default=20, help="seconds for the first verdict")
    parser.add_argument("--seconds", type=float, default=30, help="for each repair")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy computer")
    options = parser.parse_args()
    torch.set_num_threads(1)
    if options.cpu:
        time.monotonic = time.process_time
    cases: Iterator[Case] = itertools.islice(fresh(options.seed), options.count)
    if options.files:
        cases = map(stored, options.files)
    elif options.large:
        cases = large(options.seed)
    trained, control = [], []
    for case in cases:
        verdict = hw.verify(case.network(), case.machine(), seconds=options.verify)
        row = f"{case.name:24} {verdict.status:10}"
        if not verdict:
            trained.append(repair(case, options.seconds))
            control.append(repair(scrambled(case), options.seconds))
            row += f"{_cell(trained[-1])} control {_cell(control[-1])}"
        print(row, flush=True)
    _summary("trained", trained)
    _summary("from random weights", control)


if __name__ == "__main__":
    main()
