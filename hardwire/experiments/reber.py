"""A predictor trained on Reber strings, beside the true probabilities (thesis, section 6.4.5)."""

from typing import cast

from hardwire.api.compile import compile
from hardwire.api.predictor import Predictor
from hardwire.automata.catalog.stochastic import reber
from hardwire.experiments.report import Cell, Figures, Report
from hardwire.experiments.trials import trained
from hardwire.support.progress import progress

TOLERANCE = 0.05
_PREFIXES = ("", "t", "p", "tx", "pv", "txs")  # One for each state.
_RULES = {"bptt": "full gradient", "truncated": "truncated gradient"}


def run(*, seed: int, quick: bool) -> Report:
    machine, seeds = reber(), range(seed, seed + (1 if quick else 5))
    rules = ["bptt"] if quick else list(_RULES)
    options = {"count": 512, "epochs": 10, "batch_size": 64} if quick else {}
    found = {}
    with progress("training", len(rules) * len(seeds), "net") as done:
        for rule in rules:
            found[rule] = [trained(machine, done, rule=rule, seed=s, **options) for s in seeds]
    first, wired = found["bptt"][0], compile(machine, "predictor")
    network, chances = cast(Predictor, first.network), []
    for prefix in _PREFIXES:
        true, said = machine.predict(prefix), network.predict(prefix)
        cells = (f"{said[y]:.3f} ({float(true.get(y, 0)):g})" for y in network.output_labels)
        chances.append((prefix or "(start)", *cells))
    rows: list[tuple[Cell, ...]] = []
    notes = ["This quick run has too few words to judge the claim."] if quick else []
    for rule, runs in found.items():
        errors = [run.probability_error or 0.0 for run in runs]
        close = sum(error <= TOLERANCE for error in errors)
        extremes = round(min(errors), 3), round(max(errors), 3)
        rows.append((_RULES[rule], *extremes, f"{close} of {len(runs)} seeds, tested"))
        if not quick:
            verdict = "agrees" if 2 * close > len(runs) else "does not agree"
            notes.append(f"With the {_RULES[rule]}, the measurement {verdict}.")
    assert wired.certificate is not None and first.test is not None
    bound = wired.certificate.probability_error
    rows.append(("wired", None, bound, f"{wired.certificate.status} for every prefix"))
    notes.append(
        f"Each network saw {len(first.words):,} generated words. Its error is the largest over "
        f"every possible prefix of those, and of {len(first.test):,} test words that are longer."
    )
    return Report(
        title="The Reber grammar (Kremer's thesis, section 6.4.5)",
        claim="A network trained to predict the next symbol learns the grammar's probabilities.",
        tables=(
            Figures(
                caption=f"The next symbol, by the full gradient with seed {seed} (and in truth)",
                columns=("after", *(label or "(end)" for label in network.output_labels)),
                rows=tuple(chances),
            ),
            Figures(
                caption="The largest error of a probability",
                columns=("network", "best", "worst", f"within {TOLERANCE}"),
                rows=tuple(rows),
            ),
        ),
        notes=tuple(notes),
    )
