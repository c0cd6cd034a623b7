"""Giles and Omlin's experiment: how much sooner a network learns a DFA that is partly wired."""

from itertools import product
from typing import NamedTuple

import numpy as np

from hardwire.api.hint import hint
from hardwire.api.network import Network
from hardwire.automata.catalog import random_dfa
from hardwire.automata.finite import DFA, lower
from hardwire.experiments.report import Cell, Figures, Report
from hardwire.export import to_torch
from hardwire.support.arrays import Floats, Ints
from hardwire.support.extras import require
from hardwire.support.progress import progress

_STATES, _SPARE, _LONGEST, _RATE = 10, 2, 8, 0.1
_TEST_WORDS, _TEST_LENGTH = 500, 20


class _Start(NamedTuple):
    """Where training starts: a ``share`` of the moves, of the target or of another DFA."""

    kind: str
    share: float
    strength: float


_SMALL, _HINTED = _Start("small weights", 0, 0), _Start("true hints", 0.75, 4)
_FEWER = [_HINTED._replace(share=share) for share in (0.25, 0.5)]
_WRONG = [_Start("wrong hints", _HINTED.share, strength) for strength in (0.5, 1, 2, 3, 4)]


def run(*, seed: int, quick: bool) -> Report:
    require("torch", "training")
    trials, most = (3, 300) if quick else (20, 1000)
    starts = [_SMALL, _HINTED, _WRONG[2]] if quick else [_SMALL, *_FEWER, _HINTED, *_WRONG]
    results = np.zeros((len(starts), trials, 2))
    with progress("training", total=trials * len(starts), unit="net") as done:
        for trial in range(trials):
            random = np.random.default_rng([seed, trial])
            target, other = _minimal_dfa(random), _minimal_dfa(random)
            order, noise_seed = random.permutation(target.table.size), int(random.integers(2**32))
            tests = random.integers(2, size=(_TEST_WORDS, _TEST_LENGTH))
            for row, start in enumerate(starts):
                part = _part(other if start in _WRONG else target, order < start.share * len(order))
                net = hint(part, strength=start.strength, spare_units=_SPARE, seed=noise_seed)
                results[row, trial] = _train(net, target, most, tests)
                done(1)
    notes = [
        *_comparison(dict(zip(starts, np.median(results[..., 0], axis=1), strict=True)), most),
        f"Each target is a random minimal DFA of {_STATES} states over two symbols. The network "
        f"is second-order, with {_STATES + _SPARE} sigmoid units and noise 0.1 on every weight. "
        "Hints also say which states accept. Wrong ones are those of another such DFA.",
        f"An epoch is one step of Adam, at the rate {_RATE}, on all words of up to {_LONGEST} "
        f"symbols. Training stops when all are right. A run that fails counts as {most:,} epochs.",
        f"Accuracy is the median percentage right of {_TEST_WORDS} random words of "
        f"{_TEST_LENGTH} symbols, when training stops.",
    ]
    if quick:
        notes.insert(0, "This quick run is too small to conclude from.")
    columns = ("start", "moves wired", "strength", "epochs", "quartiles", "learned", "accuracy")
    rows = tuple(_row(start, part, most) for start, part in zip(starts, results, strict=True))
    return Report(
        title=f"Giles and Omlin: epochs to learn a random DFA, as medians over {trials} seeds",
        claim="Wiring part of the target makes learning 2 to 10 times faster. Wrong hints are "
        "overcome, but more slowly (thesis, sections 5.4 and 5.6.2).",
        tables=(Figures(columns=columns, rows=rows),),
        notes=tuple(notes),
    )


def _minimal_dfa(random: np.random.Generator) -> DFA:
    while True:
        dfa = random_dfa(_STATES, seed=int(random.integers(2**32)))
        if len(dfa.minimize().states) == _STATES:
            return dfa


def _part(dfa: DFA, kept: np.ndarray) -> DFA:
    table = np.where(kept.reshape(dfa.table.shape), dfa.table, -1)
    return DFA.from_table(table, lower(dfa).output)


def _labels(dfa: DFA, words: Ints) -> Ints:
    """Whether each prefix of each word is accepted."""
    table = lower(dfa)
    return table.output[[table.walk(word) for word in words]].astype(np.int64)


def _train(net: Network, target: DFA, most: int, tests: Ints) -> tuple[int, float]:
    """The epochs until every training word is right, and then the accuracy on ``tests``."""
    import torch

    words = np.array(list(product(range(2), repeat=_LONGEST)))
    tokens, labels = torch.tensor(words), torch.tensor(_labels(target, words))
    # The shorter words are the prefixes of the longest, so a word of length k appears 2^(8 - k)
    # times. These weights undo that, and make the loss a mean over distinct words.
    once = 2.0 ** (torch.arange(_LONGEST + 1) - _LONGEST) / (2 ** (_LONGEST + 1) - 1)
    module, epoch = to_torch(net), 0
    optimiser = torch.optim.Adam(module.parameters(), lr=_RATE)
    while epoch < most:
        scores = module(tokens)
        leads = (scores[..., 1] - scores[..., 0]) * (2 * labels - 1)
        if (leads > 0).all():
            break
        optimiser.zero_grad()
        (torch.nn.functional.softplus(-leads) * once).sum().backward()
        optimiser.step()
        epoch += 1
    said = module(torch.tensor(tests))[:, -1].argmax(1).numpy()
    return epoch, float((said == _labels(target, tests)[:, -1]).mean())


def _row(start: _Start, results: Floats, most: int) -> tuple[Cell, ...]:
    epochs, accuracy = results.T
    low, median, high = np.percentile(epochs, [25, 50, 75]).tolist()
    return (
        start.kind,
        f"{start.share:.0%}",
        float(start.strength),
        median,
        f"{low:.0f} to {high:.0f}",
        f"{(epochs < most).sum()} of {len(epochs)}",
        round(100 * float(np.median(accuracy)), 1),
    )


def _comparison(medians: dict[_Start, float], most: int) -> list[str]:
    best = min((start for start in _WRONG if start in medians), key=medians.__getitem__)

    def ratio(control: _Start) -> str:
        capped = "at least " if medians[control] >= most else ""
        return f"{capped}{medians[control] / max(medians[_HINTED], 1):.1f} times"

    return [
        f"With {_HINTED.share:.0%} of the moves wired, learning is {ratio(_SMALL)} as fast as "
        f"from small weights, and {ratio(best)} as fast as from wrong hints at the best strength "
        f"tried ({best.strength:g})."
    ]
