"""Stack learning with and without dead-state labels (thesis, section 6.3.2)."""

from collections.abc import Sequence
from itertools import product
from statistics import mean, median

from hardwire.api.training import Training
from hardwire.automata import catalog
from hardwire.experiments.report import Cell, Figures, Report
from hardwire.experiments.trials import trained
from hardwire.support.progress import progress

_SIMPLE, _COMPLEX = ("anbn",), ("dyck2", "marked-palindromes")
_LEARNED = 0.99  # The accuracy on the test words.


def run(*, seed: int, quick: bool) -> Report:
    languages = _SIMPLE if quick else _SIMPLE + _COMPLEX
    seeds, found = range(seed, seed + (1 if quick else 5)), {}
    options = {"epochs": 20, "max_length": 6} if quick else {"epochs": 100}
    with progress("training", 2 * len(languages) * len(seeds), "net") as done:
        for name, dead in product(languages, (False, True)):
            machine = catalog.get(name)
            found[name, dead] = [
                trained(machine, done, dead=dead, seed=s, **options) for s in seeds
            ]
    notes = [
        f"A seed has learned if its network is right on {_LEARNED:.0%} of the test words, which "
        "are longer than any in training. The two rows of a language share their words and seeds. "
        "Test is the mean accuracy, and epochs the median epoch of the network that was kept.",
        "The thesis does not name its source's more complex languages, so these are our choice. "
        f"A run has at most {options['epochs']} epochs, and one that fails might learn with more.",
    ]
    if quick:
        notes.append("This quick run is too small to judge the claim.")
    else:
        notes += [_comparison(name, found[name, False], found[name, True]) for name in languages]
    rows: list[tuple[Cell, ...]] = [
        (
            name,
            "with" if dead else "without",
            f"{_learned(runs)} of {len(runs)}",
            round(100 * mean(run.test_accuracy or 0 for run in runs), 1),
            round(median(run.best_epoch for run in runs)),
        )
        for (name, dead), runs in found.items()
    ]
    columns = ("language", "dead-state labels", "learned", "test %", "epochs")
    return Report(
        title="Dead-state labels (Das, Giles and Sun 1993, as section 6.3.2 of the thesis reports)",
        claim="They have little effect on simple context-free grammars, but more complex ones are "
        "unlearnable without them and readily learnable with them.",
        tables=(Figures(columns=columns, rows=tuple(rows)),),
        notes=tuple(notes),
    )


def _learned(runs: Sequence[Training]) -> int:
    return sum((run.test_accuracy or 0) >= _LEARNED for run in runs)


def _comparison(name: str, plain: Sequence[Training], told: Sequence[Training]) -> str:
    without, given = _learned(plain), _learned(told)
    if name in _SIMPLE:
        agrees, test = abs(given - without) <= 1, "the two counts differ by at most one"
    else:
        agrees = without == 0 and 2 * given > len(told)
        test = "no seed learns without the labels, and most do with them"
    return f"{name} {'agrees' if agrees else 'does not agree'}. Agreement means that {test}."
