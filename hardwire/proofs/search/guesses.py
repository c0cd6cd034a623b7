"""Quick guesses about a network's patterns of on-units. Nothing is proved."""

import numpy as np

from hardwire.automata.table import Table
from hardwire.networks.activations import off_value
from hardwire.networks.base import Net
from hardwire.networks.cascade import CascadeNet
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.second_order import SecondOrderNet
from hardwire.proofs import cascade
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.search import patterns
from hardwire.support.budget import Budget
from hardwire.support.errors import HardwireError

_WORDS, _LENGTH = 16, 16
_DENSE = 8  # Weights for each unit. With fewer, the search for patterns is quick anyway.


def blurred(net: Net) -> bool:
    """Whether a few runs already show that no proof by patterns exists.

    Such a proof says which units are on after each word, and that each of those is above every
    unit that is off. A trained network fails this at once, but may have millions of patterns.
    """
    if not isinstance(net, FirstOrderNet | SecondOrderNet | CascadeNet) or not net.alphabet:
        return False
    weights = sum(len(part.values) for part in vars(net).values() if isinstance(part, Matrix))
    if weights <= _DENSE * net.units:
        return False
    off, random = off_value(net.activation), np.random.default_rng(0)
    middle = 0 if net.activation == "relu" and not isinstance(net, CascadeNet) else (1 + off) / 2
    values = ideal = np.tile(net.h0, (_WORDS, 1))
    lowest_on, highest_off = 1.0, off
    with np.errstate(all="ignore"):
        for letters in random.integers(len(net.alphabet), size=(_LENGTH, _WORDS)):
            values, on = net.step(values, letters), net.step(ideal, letters) > middle
            ideal = np.where(on, 1, off).astype(values.dtype)
            lowest_on = values[on].astype(np.float64).min(initial=lowest_on)
            highest_off = values[~on].astype(np.float64).max(initial=highest_off)
            if not lowest_on > highest_off:
                return True
    return False


def pattern_automaton(net: Net, budget: Budget) -> Table | None:
    """The automaton on the patterns of on-units, unless there are too many or no such thing."""
    if blurred(net):
        return None
    try:
        if isinstance(net, FirstOrderNet | SecondOrderNet):
            return patterns.find(net).automaton(net)
        if isinstance(net, CascadeNet):
            with budget.search("reading the cascade", "moves") as spend:
                found = cascade.find(net, spend)
            return Table(
                alphabet=net.alphabet,
                labels=net.output_labels,
                names=(),
                delta=found.successor,
                output=found.label,
                start=len(found.patterns),
            )
    except (Rejected, HardwireError):
        pass
    return None
