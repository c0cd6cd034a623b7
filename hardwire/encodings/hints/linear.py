"""Hints for the linear recurrence, with a unit for each state.

Each column of A is a softmax, so the units always sum to 1. A known move puts nearly all of its
column on its target, and an unknown one spreads it evenly.
"""

import numpy as np

from hardwire.automata.finite import FiniteMachine
from hardwire.encodings.hints.finite import blank_arrays
from hardwire.encodings.hints.knowledge import knowledge
from hardwire.encodings.hints.request import Hinted, Hinting
from hardwire.networks.linear import LinearNet

# As shares of the strength: a known target's logit, and the lead of a state's output.
_LOGIT, _VOTE = 1.5, 0.5


def linear(machine: FiniteMachine, hinting: Hinting) -> Hinted:
    """The rule for (q, a) is the column ``A[:, q, a]``. Its noise is added to the logits."""
    known = knowledge(machine, hinting)
    states, letters = len(known.names), len(known.alphabet)
    units = states + hinting.spare_units
    hinted = blank_arrays(known, hinting, known.names, np.arange(states), A=(units, units, letters))
    arrays, fixed = hinted.arrays, hinted.fixed
    del arrays["bias"], fixed["bias"]
    leads_to = np.arange(units)[:, None, None] == known.answers[:, :-1]
    arrays["A"][:, :states] = _LOGIT * hinting.strength * known.certainty[:, :-1] * leads_to
    arrays["W_out"] *= _VOTE
    fixed["A"][:, :states] = known.fixed[:, :-1]
    arrays = hinting.shaken(arrays, fixed)
    shares = np.exp(arrays["A"] - arrays["A"].max(axis=0))
    net = LinearNet.from_arrays(
        arrays | {"A": shares / shares.sum(axis=0)},
        alphabet=known.alphabet,
        output_labels=known.labels,
        unit_names=hinted.unit_names,
        dtype=hinting.dtype,
    )
    return Hinted(net, fixed, known.summary)
