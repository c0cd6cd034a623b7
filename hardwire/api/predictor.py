"""The next-symbol predictor that users hold."""

from typing import cast

import numpy as np

from hardwire.api.network import Network
from hardwire.networks.predictor import PredictorNet
from hardwire.simulation.predictor import scores
from hardwire.support.arrays import Floats
from hardwire.words import Word, encode


class Predictor(Network):
    """A network whose outputs are the probabilities of the next symbol, and of the word's end.

    It accepts a word if it found each symbol possible, and then the end. Its certificate's
    ``probability_error`` covers every prefix that the machine can generate, however long.
    """

    @property
    def _predictor(self) -> PredictorNet:
        return cast(PredictorNet, self._net)

    @property
    def tolerance(self) -> float:
        """The error in a probability up to which ``verify`` counts the network as right."""
        return self._predictor.tolerance

    def probabilities(self, word: Word) -> Floats:
        """A row for each prefix, the empty one first. The columns are ``output_labels``."""
        said = scores(self._predictor, encode(word, self.alphabet))
        return self._predictor.probabilities(said).astype(np.float64)

    def predict(self, prefix: Word) -> dict[str | None, float]:
        """The probability of each symbol after ``prefix``, with None for the end."""
        return dict(zip(self.output_labels, self.probabilities(prefix)[-1].tolist(), strict=True))
