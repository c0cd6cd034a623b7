"""A quick test of whether a network's units are plainly on or off."""

import numpy as np

from hardwire.networks import evaluate
from hardwire.networks.activations import off_value
from hardwire.networks.base import FiniteNet
from hardwire.networks.matrix import Matrix
from hardwire.proofs.checker.arithmetic import Rejected

_WORDS, _LENGTH = 16, 16
_SAMPLE, _REPEATS = 4096, 64
_DENSE = 8  # Weights for each unit. With fewer, the search for patterns is quick anyway.


def require_plain_units(net: FiniteNet, threshold: float) -> None:
    """Give up if a few runs already show that no proof by patterns exists.

    Such a proof says which units are on after each word, and that each of those is above every
    unit that is off. A trained network fails this at once, but may have millions of patterns.
    """
    if net.stored.sparse_weights <= _DENSE * net.units or not net.alphabet or _looks_wired(net):
        return
    off, random = off_value(net.activation), np.random.default_rng(0)
    values = ideal = np.tile(evaluate.start(net), (_WORDS, 1))
    lowest_on, highest_off = 1.0, off
    with np.errstate(all="ignore"):
        for letters in random.integers(len(net.alphabet), size=(_LENGTH, _WORDS)):
            values = evaluate.step(net, values, letters)
            on = evaluate.step(net, ideal, letters) > threshold
            ideal = np.where(on, 1, off).astype(values.dtype)
            lowest_on = values[on].astype(np.float64).min(initial=lowest_on)
            highest_off = values[~on].astype(np.float64).max(initial=highest_off)
            if not lowest_on > highest_off:
                raise Rejected("the units are not plainly on or off")


def _looks_wired(net: FiniteNet) -> bool:
    """Whether its weights take few values. Running it would then only cost loading scipy."""
    arrays = net.parameters().values()
    some = np.concatenate([a.values[:_SAMPLE] for a in arrays if isinstance(a, Matrix)])
    return _REPEATS * len(np.unique(some.astype(np.float64))) < len(some)
