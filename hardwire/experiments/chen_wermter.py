"""Table 1 of Chen and Wermter, with a baseline and a better route beside it."""

from itertools import product
from typing import NamedTuple

import numpy as np

from hardwire.api.compile import compile
from hardwire.automata import catalog
from hardwire.data.identify import smallest_dfas
from hardwire.experiments.report import Cell, Figures, Report
from hardwire.support.arrays import Bools, Floats
from hardwire.support.progress import progress
from hardwire.training.annealing import EVALUATIONS
from hardwire.training.generators import Generators, classifier
from hardwire.words import Word

ALPHABET = ("0", "1")
WORDS = ["".join(word) for length in range(1, 6) for word in product(ALPHABET, repeat=length)]
LANGUAGES = ("L1", "L2", "L3", "L4", "L5", "L6", "L7", "CF")
# The paper words L5 as "bit pairs, #01s + #10s = 0 mod 2". Tomita's pairs do not overlap. The
# other reading is run too, for a note, and stays out of the table.
_OVERLAPPING = "overlapping L5"
_RUN = (*LANGUAGES, _OVERLAPPING)

# Table 1, in percent: plain and voting, for each language.
PAPER = {
    "Test1": (
        (91.42, 96.43), (100.0, 100.0), (96.51, 100.0), (100.0, 100.0),
        (45.0, 43.75), (45.21, 60.87), (76.87, 87.5), (92.94, 94.11),
    ),
    "Test2": (
        (84.69, 90.62), (88.13, 100.0), (89.69, 100.0), (63.44, 56.25),
        (53.13, 40.63), (51.88, 56.25), (79.06, 81.25), (88.75, 96.88),
    ),
}  # fmt: skip
_CAPTIONS = {
    "Test1": "Test1: a random 43 of the 62 words of up to 5 symbols train, and 19 test",
    "Test2": "Test2: the 30 words of up to 4 symbols train, and the 32 of 5 symbols test",
}
_DIFFERS = 5  # Points from which a row is said to differ.


class _Score(NamedTuple):
    """One language in one trial. All but ``hidden`` are percentages."""

    plain: float
    voting: float
    majority: float
    wired: float
    hidden: float
    training: float
    split_ties: float


def run(*, seed: int, quick: bool) -> Report:
    repeats, evaluations, trials = (2, 500, 1) if quick else (10, EVALUATIONS, 5)
    generators = Generators(alphabet=ALPHABET, repeats=repeats, evaluations=evaluations, seed=seed)
    vectors, generating = generators.fit(WORDS)
    random, scores = np.random.default_rng(seed), {}
    with progress("classifying", total=len(PAPER) * len(_RUN) * trials, unit="net") as done:
        for test in PAPER:
            rows = []
            for language, _ in product(_RUN, range(trials)):
                labels = np.array([member(language, word) for word in WORDS])
                rows.append(_trial(vectors, labels, _held_out(test, random), random))
                done(1)
            scores[test] = np.reshape(rows, (len(_RUN), trials, -1)).mean(axis=1)
    notes = [
        f"{generating.size} networks were annealed for {evaluations:,} evaluations each, and "
        f"{generating.mean():.0%} generate their word. Each figure is a mean of {trials}.",
        "Plain scores each network's vector. Voting counts a word as wrong only if more than half "
        "of its vectors are. Majority always gives the commoner training label. Wired is a "
        "smallest DFA that fits the training words, compiled to a certified CTRN and integrated.",
        *(
            note
            for test in PAPER
            for note in _comparison(test, scores[test][:-1], scores[test][-1])
        ),
    ]
    if quick:
        notes.insert(0, "This quick run is too small to compare with the paper.")
    return Report(
        title="Chen and Wermter, Table 1: accuracy on the test words, in percent",
        claim="A feed-forward net can learn a language from the CTRNs that generate its words.",
        tables=tuple(_table(test, scores[test][:-1]) for test in PAPER),
        notes=tuple(notes),
    )


def member(language: str, word: str) -> bool:
    """Whether ``word`` is in Tomita's language L1 to L7, or in CF, which is 1ⁿ0ⁿ."""
    if language == _OVERLAPPING:
        return (word.count("01") + word.count("10")) % 2 == 0
    if language == "CF":
        return word == "1" * (len(word) // 2) + "0" * (len(word) // 2)
    return bool(catalog.get(f"tomita{language[1]}").run(word).accept)


def _held_out(test: str, random: np.random.Generator) -> Bools:
    if test == "Test1":
        return random.permutation(len(WORDS)) < round(0.3 * len(WORDS))
    return np.array([len(word) == 5 for word in WORDS])


def _trial(vectors: Floats, labels: Bools, held: Bools, random: np.random.Generator) -> _Score:
    net, training = classifier(vectors[~held], labels[~held].astype(int).tolist(), random)
    right = (net.classify(vectors[held]) == labels[held, None]).mean(axis=1)
    return _Score(
        plain=100 * right.mean(),
        voting=100 * (right >= 0.5).mean(),
        majority=100 * (labels[held] == (labels[~held].mean() > 0.5)).mean(),
        wired=100 * learn_and_wire(labels, held),
        hidden=len(net.hidden),
        training=100 * training,
        split_ties=100 * ((right > 0.5).mean() + (right == 0.5).mean() / 2),
    )


def learn_and_wire(labels: Bools, held: Bools) -> float:
    """The share of the held-out words that a CTRN, wired from the others, gets right."""
    taught: dict[Word, bool] = {
        WORDS[index]: bool(labels[index]) for index in np.flatnonzero(~held)
    }
    net = compile(next(smallest_dfas(taught, ALPHABET)), memory="ctrn")
    said = [net.accepts(WORDS[index]) for index in np.flatnonzero(held)]
    return float((labels[held] == said).mean())


def _table(test: str, scores: Floats) -> Figures:
    paper = np.array(PAPER[test])
    figures = np.c_[paper[:, 0], scores[:, 0], paper[:, 1], scores[:, 1:6]]
    named = zip((*LANGUAGES, "Mean"), np.vstack([figures, figures.mean(axis=0)]), strict=True)
    rows: list[tuple[Cell, ...]] = [(name, *row.round(1).tolist()) for name, row in named]
    columns = ("language", "paper plain", "plain", "paper voting", *_Score._fields[1:6])
    return Figures(caption=_CAPTIONS[test], columns=columns, rows=tuple(rows))


def _comparison(test: str, scores: Floats, overlapping: Floats) -> list[str]:
    """How the means compare, and each row that differs from the paper's."""
    gaps, mean = scores[:, :2] - PAPER[test], _Score(*scores.mean(axis=0))
    plain, voting = gaps.mean(axis=0)
    best = np.mean(PAPER[test], axis=0).max()
    differing = [
        f"{language} ({gap[0]:+z.0f} / {gap[1]:+z.0f})"
        for language, gap in zip(LANGUAGES, gaps, strict=True)
        if abs(gap).max() > _DIFFERS
    ]
    change = (overlapping - scores[LANGUAGES.index("L5")]) / len(LANGUAGES)
    return [
        f"{test}: our means differ from the paper's by {plain:+z.1f} points plain and "
        f"{voting:+z.1f} voting. Voting gives {mean.split_ties:.1f} if a tie counts as half right.",
        f"{test}: if the paper's L5 counts overlapping pairs, unlike Tomita's, that row is "
        f"{overlapping[0]:.1f} / {overlapping[1]:.1f}, and our means differ by "
        f"{plain + change[0]:+z.1f} / {voting + change[1]:+z.1f}.",
        f"{test}: the majority label, at {mean.majority:.1f}, "
        f"{'beats' if mean.majority > best else 'does not beat'} the paper's best mean of "
        f"{best:.1f}.",
        f"{test} rows over {_DIFFERS} points from the paper's (plain / voting): "
        f"{', '.join(differing) or 'none'}.",
    ]
