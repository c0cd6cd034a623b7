"""The eleven designs of the thesis's Table 2-7, each on a task that its memory can represent."""

from collections.abc import Sequence
from itertools import product
from statistics import mean, median
from typing import Any

from hardwire.api.network import Network
from hardwire.api.training import Training
from hardwire.automata import catalog
from hardwire.automata.turing import TuringMachine
from hardwire.experiments.report import Cell, Figures, Report
from hardwire.experiments.trials import trained
from hardwire.support.progress import progress
from hardwire.training.designs import DESIGNS

# Each design's task, and the settings that differ from the defaults. They fit it to the task.
TASKS: dict[str, tuple[str, dict[str, Any]]] = {
    "wit": ("ends-in-11", {}),
    "iir": ("parity", {"window": 2}),
    "srn": ("ends-in-11", {"epochs": 60}),
    "raam": ("ends-in-11", {"epochs": 60}),
    "aarn": ("ends-in-11", {"epochs": 60}),
    "rtrl": ("tomita2", {"count": 128, "max_length": 8, "epochs": 100}),
    "second-order": ("tomita4", {}),
    "rcc": ("tomita4", {}),
    "cpa": ("dyck1", {}),
    "ctm": ("brackets", {"max_length": 6, "alphabet": "()"}),
    "constructive": ("parity", {}),
}
_NEEDED = 0.7  # The share of the seeds.
_COUNT = 50
_PARITY_LENGTH, _PARITY_REPEATS = 4, 100


def run(*, seed: int, quick: bool) -> Report:
    seeds, found = range(seed, seed + (1 if quick else 10)), {}
    more_seeds = range(0) if quick else seeds  # For the two runs beyond the table.
    with progress("training", len(TASKS) * len(seeds) + 2 * len(more_seeds), "net") as done:
        for name, (task, options) in TASKS.items():
            machine = brackets() if task == "brackets" else catalog.get(task)
            found[name] = [trained(machine, done, design=name, seed=s, **options) for s in seeds]
        counting = [trained(catalog.get("anbn"), done, seed=s) for s in more_seeds]
        short = {"design": "rcc", "count": None, "max_length": _PARITY_LENGTH, "epochs": 400}
        parity = [trained(catalog.get("parity"), done, seed=s, **short) for s in more_seeds]
    failed = [name for name, runs in found.items() if _learned(runs) < _NEEDED * len(runs)]
    notes = [
        "A seed has learned if its network is right on every test word. The test words are longer "
        "than any in training. Epochs and units are medians, and test is the mean accuracy.",
        f"Does not agree: {', '.join(failed)} learned in under {_NEEDED:.0%} of the seeds."
        if failed
        else f"Agrees: every design learned in at least {_NEEDED:.0%} of the seeds.",
    ]
    if not quick:
        notes += [_counting(counting), _parity(parity)]
    columns = "design", "memory", "layers", "rule", "growth", "task", "learned", "test %"
    table = Figures(
        columns=(*columns, "epochs", "units"),
        rows=tuple(_row(name, runs) for name, runs in found.items()),
    )
    return Report(
        title="The designs of Kremer's Table 2-7",
        claim="Four choices (memory, output, weight rule, growth) give each of these learners.",
        tables=(table,),
        notes=tuple(notes),
    )


def brackets() -> TuringMachine:
    """Balanced brackets, the task of Williams and Zipser: cross out each ) and the ( before it."""
    moves = [
        ("seek )", "(", "(", "R", "seek )"),
        ("seek )", "x", "x", "R", "seek )"),
        ("seek )", ")", "x", "L", "seek ("),
        ("seek )", "_", "_", "L", "check"),
        ("seek (", "x", "x", "L", "seek ("),
        ("seek (", "(", "x", "R", "seek )"),
        ("check", "x", "x", "L", "check"),
        ("check", "_", "_", "S", "accept"),
    ]
    return TuringMachine(moves, start="seek )", accepting=["accept"])


def _learned(runs: Sequence[Training]) -> int:
    return sum(run.test_accuracy == 1 for run in runs)


def _row(name: str, runs: Sequence[Training]) -> tuple[Cell, ...]:
    design = DESIGNS[name]
    return (
        *(name, design.memory, design.output_layers, design.rule, design.growth, TASKS[name][0]),
        f"{_learned(runs)} of {len(runs)}",
        round(100 * mean(run.test_accuracy or 0 for run in runs), 1),
        round(median(run.curve[-1].epoch for run in runs)),
        round(median(run.network.units for run in runs)),
    )


def _counting(runs: Sequence[Training]) -> str:
    pairs = list(product(range(_COUNT + 1), repeat=2))
    right = sum(
        all(run.network.accepts("a" * n + "b" * m) == (n == m) for n, m in pairs) for run in runs
    )
    longest = max(len(word) for run in runs for word in run.words.words)
    return (
        f"A cpa saw words of up to {longest} symbols, labelled by anbn. With its actions "
        f"rounded, it is right on every a^n b^m with n and m up to {_COUNT} in {right} of "
        f"{len(runs)} seeds. "
        f"On the test, which has near misses, {_learned(runs)} are right on every word and the "
        f"worst on {min(run.test_accuracy or 0 for run in runs):.1%}."
    )


def parity_slip(network: Network) -> int | None:
    """The least k for which the network has the wrong parity for k copies of 01."""
    said = network.accepts_many(["01" * k for k in range(_PARITY_REPEATS + 1)])
    return next((k for k, even in enumerate(said) if even != (k % 2 == 0)), None)


def _parity(runs: Sequence[Training]) -> str:
    fitted = sum(run.curve[run.best_epoch].accuracy == 1 for run in runs)
    slips = [k for run in runs if (k := parity_slip(run.network)) is not None]
    return (
        f"Theorem 4-8 says that no cascade holds parity. The rcc fits every word of up to "
        f"{_PARITY_LENGTH} symbols in {fitted} of {len(runs)} seeds, and in {len(slips)} it is "
        f"wrong on some (01)^k with k up to {max(slips, default=_PARITY_REPEATS)}. "
        f"That {'agrees' if len(slips) == len(runs) else 'does not yet confirm it'}."
    )
