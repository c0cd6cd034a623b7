"""Runs a next-symbol predictor."""

from collections.abc import Iterator

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.predictor import PredictorNet
from hardwire.results import Run, Trace
from hardwire.support import limits
from hardwire.support.arrays import Array, Ints
from hardwire.words import Word, decode, encode


def scores(net: PredictorNet, letters: Ints) -> Array:
    """The scores after each prefix, the empty one first, (length + 1, symbols + 1)."""
    return np.concatenate([evaluate.scores(net, state) for state in _states(net, letters)])


def run(net: PredictorNet, word: Word, max_steps: int | None = None) -> Run:
    letters = encode(word, net.alphabet)
    possible = net.possible(scores(net, letters))
    return Run(accept=bool(possible[np.arange(len(possible)), np.append(letters, -1)].all()))


def trace(net: PredictorNet, word: Word, max_steps: int | None = None) -> Trace:
    """Each row's output lists the possible symbols, with their probabilities."""
    letters = encode(word, net.alphabet)
    limits.TRACE.check((len(letters) + 1) * net.units, "the trace")
    said, names = scores(net, letters), (*net.alphabet, "(end)")
    rows = zip(net.probabilities(said), net.possible(said), strict=True)
    return Trace(
        unit_names=net.unit_names,
        values=np.concatenate(list(_states(net, letters))),
        inputs=("", *decode(letters.tolist(), net.alphabet)),
        outputs=tuple(
            ", ".join(f"{names[k]} {float(chances[k]):.3g}" for k in np.flatnonzero(possible))
            for chances, possible in rows
        ),
        run=run(net, word),
    )


def _states(net: PredictorNet, letters: Ints) -> Iterator[Array]:
    yield (state := net.h0[None])
    for letter in letters[:, None]:
        yield (state := evaluate.step(net, state, letter))
