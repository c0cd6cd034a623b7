"""A stochastic automaton as a next-symbol predictor.

The memory is the tight first-order network of the automaton, with one unit on at a time. Each
output unit has the bias -B, and from a unit whose state gives its symbol the probability p, the
weight B + logit(p). So it shows p there, and σ(-B) elsewhere.
"""

from collections.abc import Iterator
from dataclasses import fields, replace

import numpy as np

from hardwire.automata.finite import FiniteMachine
from hardwire.automata.stochastic import distributions, predictions, require_stochastic, support
from hardwire.encodings.connections import connections
from hardwire.encodings.first_order import by_gates
from hardwire.encodings.request import Built, Request
from hardwire.networks.predictor import PredictorNet
from hardwire.support.errors import HardwireError

DEFAULT_TOLERANCE = 1e-4
_ROOM = 4.0  # B's lead over logit(tolerance) and the rarest symbol: σ(-B) is under 2% of either.
_RAREST = 1e-300


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    machine = require_stochastic(machine)
    tolerance = request.epsilon or DEFAULT_TOLERANCE
    if tolerance >= 0.5:
        raise HardwireError(f"epsilon is {tolerance:g}. A predictor's must be below 0.5.")
    table, allowed = predictions(machine), support(machine)
    chances = np.maximum(distributions(machine), _RAREST)
    with np.errstate(divide="ignore"):
        logits = np.log(chances) - np.log1p(-chances)
    depth = float(np.ceil(_ROOM - min(np.log(tolerance), logits[allowed].min())))
    example = np.unique(table.output, return_index=True)[1]  # A state for each distribution.
    for built in by_gates(table, request):
        # The tight readout has one weight for each unit, in the row of the unit's label.
        parts = {field.name: getattr(built.net, field.name) for field in fields(built.net)}
        readout = parts["out"].weights
        states = example[readout.rows]
        entry, rows = np.nonzero(allowed[states])
        weights = depth + np.minimum(logits[states[entry], rows], depth)
        bias = np.full(chances.shape[1], -depth)
        out = connections(built.net.units, rows, readout.columns[entry], weights, bias)
        parts |= {"out": out.layer(request.dtype), "output_labels": (*machine.alphabet, None)}
        net = PredictorNet(**parts, tolerance=tolerance, cutoff=_ROOM / 2 - depth)
        fact = f"an output unit has the bias -{depth:g}, and weights {depth:g} + logit(p)"
        yield Built(
            net, replace(built.recipe, epsilon=tolerance, facts=(*built.recipe.facts, fact))
        )
