"""Whether a label wins everywhere in a box of activations."""

import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.arithmetic import Box, Format
from hardwire.proofs.checker.intervals import IntervalOps, for_batch
from hardwire.support.arrays import Floats, Ints


@np.errstate(over="ignore", invalid="ignore")  # An infinity or a NaN is rejected in the end.
def leads(net: FiniteNet, box: Box, labels: Ints, fmt: Format) -> Floats:
    """For each box, a lower bound on how far its label's score is above every other score."""
    low, high = for_batch(net.scores(IntervalOps(net.stored, fmt), box), len(labels))
    own = labels[:, None] == np.arange(len(net.output_labels))
    rival = np.where(own, -np.inf, high).max(axis=1)
    return np.asarray(np.where(own, low, -np.inf).max(axis=1) - np.maximum(rival, -fmt.largest))


def batch_size(net: FiniteNet) -> int:
    """How many boxes make arrays of about 2^17 entries, which stay in the cache."""
    return 1 + (1 << 17) // (net.units + sum(net.out.weights.shape))
