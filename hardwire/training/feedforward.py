"""A feed-forward classifier, trained by conjugate gradients and widened until it fits."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.optimize import minimize

from hardwire.support.arrays import Floats, Ints

WIDTHS = (1, 2, 3, 4, 6, 8, 12)  # Chen and Wermter needed from 1 to 9 hidden units.
_ITERATIONS = 200


@dataclass(frozen=True, slots=True, eq=False)
class FeedForward:
    """Scores ``[0, out @ [tanh(hidden @ [x, 1]), 1]]``: with two classes, a logistic output."""

    hidden: Floats
    out: Floats

    def classify(self, vectors: Floats) -> Ints:
        """The class of each vector, along the last axis."""
        _, scores = self._forward(vectors.reshape(-1, vectors.shape[-1]))
        return np.asarray(scores.argmax(axis=1).reshape(vectors.shape[:-1]))

    def _forward(self, vectors: Floats) -> tuple[Floats, Floats]:
        units = np.tanh(vectors @ self.hidden[:, :-1].T + self.hidden[:, -1])
        scores = np.zeros((len(vectors), len(self.out) + 1))
        scores[:, 1:] = units @ self.out[:, :-1].T + self.out[:, -1]
        return units, scores

    def loss(self, vectors: Floats, classes: Ints) -> tuple[float, Floats]:
        """The cross-entropy, and its gradient: that of ``hidden``, then that of ``out``."""
        units, scores = self._forward(vectors)
        logs = scores - reduce(np.logaddexp, scores.T)[:, None]
        chosen = np.arange(len(classes)), classes
        excess = np.exp(logs)
        excess[chosen] -= 1
        late = excess[:, 1:]
        early = late @ self.out[:, :-1] * (1 - units**2)
        parts = [
            np.column_stack([d.T @ x, d.sum(axis=0)]).ravel()
            for d, x in ((early, vectors), (late, units))
        ]
        return -float(logs[chosen].sum()), np.concatenate(parts)


def train(vectors: Floats, classes: Ints, count: int, random: np.random.Generator) -> FeedForward:
    """The narrowest net that classifies every vector rightly, or else the one that errs least."""
    tried = []
    for width in WIDTHS:
        net = _train(vectors, classes, count, width, random)
        tried.append((int((net.classify(vectors) != classes).sum()), net))
        if not tried[-1][0]:
            break
    return min(tried, key=lambda pair: pair[0])[1]


def _train(
    vectors: Floats, classes: Ints, count: int, width: int, random: np.random.Generator
) -> FeedForward:
    split = width * (vectors.shape[1] + 1)

    def unpack(flat: Floats) -> FeedForward:
        return FeedForward(flat[:split].reshape(width, -1), flat[split:].reshape(-1, width + 1))

    # A spread of 1/√inputs keeps the hidden units off their flat ends at the start.
    start = random.normal(size=split + (count - 1) * (width + 1)) / np.sqrt(vectors.shape[1])
    found = minimize(
        lambda flat: unpack(flat).loss(vectors, classes),
        start,
        jac=True,
        method="CG",
        options={"maxiter": _ITERATIONS},
    )
    return unpack(found.x)
