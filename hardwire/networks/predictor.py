"""A first-order network that predicts the next symbol (thesis, section 6.4.5)."""

import math
from dataclasses import dataclass

import numpy as np

from hardwire.networks.activations import sigmoid
from hardwire.networks.first_order import FirstOrderNet
from hardwire.support.arrays import Array, Bools
from hardwire.support.errors import HardwireError


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PredictorNet(FirstOrderNet):
    """The probabilities of what comes next are ``σ(W_out @ h + b_out)``, unit by unit.

    ``output_labels`` is the alphabet and then None, for the end of the word.

    Attributes:
        tolerance: The error in a probability up to which the network counts as right.
        cutoff: The score above which a symbol counts as possible. A word is accepted if each of
            its symbols, and then its end, was possible.
    """

    memory = "predictor"

    # What a trained predictor is held to. Within that tolerance, the score -2.9 (a probability
    # just over 0.05) separates impossible symbols from those more likely than about 0.1.
    tolerance: float = 0.05
    cutoff: float = -2.9

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.output_labels != (*self.alphabet, None):
            raise HardwireError("a predictor's output_labels are its alphabet, and then None.")
        if not (0 < self.tolerance < 1 and math.isfinite(self.cutoff)):
            raise HardwireError("a predictor needs a tolerance in (0, 1) and a finite cutoff.")

    def probabilities(self, scores: Array) -> Array:
        """The output units' values, in the network's own arithmetic."""
        return sigmoid(scores)

    def possible(self, scores: Array) -> Bools:
        return np.asarray(scores.astype(np.float64) > self.cutoff)
