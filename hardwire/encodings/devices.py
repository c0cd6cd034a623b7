"""What the builders of stack, tape and register networks share."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from hardwire.automata.controller import Controller
from hardwire.automata.finite import DFA
from hardwire.automata.pushdown import DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.encodings.bounds import THESIS_WEIGHTS
from hardwire.encodings.request import Request
from hardwire.networks.floats import rounded
from hardwire.results import ACCEPTOR_LABELS
from hardwire.support import limits
from hardwire.support.errors import HardwireError

Acceptor = DFA | DPDA | TuringMachine


# Tight gains. The first leaves e^-16 in a unit that is off. At the second such a unit is exactly
# 0 in every format but float64, so neither rounding nor the number of states matters.
TIGHT_GAINS = (32.0, 512.0)


def above(bound: float) -> float:
    """The next multiple of 1/8 that is strictly above ``bound``."""
    return (math.floor(8 * bound) + 1) / 8


def styles(request: Request, weights: int) -> Iterator[str]:
    """The ``bounds`` to try, for a thesis network with this many ``weights``."""
    if request.bounds == "tight" and request.epsilon is not None:
        raise HardwireError('epsilon belongs to bounds="thesis". Leave out one of the two.')
    if request.bounds is not None:
        yield request.bounds
    elif request.epsilon is not None or request.gain is not None:
        yield "thesis"
    else:
        if weights <= THESIS_WEIGHTS:
            yield "thesis"
        yield "tight"


def shared_fields(
    machine: Acceptor, controller: Controller, unit_names: list[str], dtype: str
) -> dict[str, Any]:
    """The fields of a network that starts in the controller's start state."""
    limits.WEIGHTS.check(len(unit_names), "the network")
    return {
        "alphabet": machine.alphabet,
        "output_labels": ACCEPTOR_LABELS,
        "unit_names": tuple(unit_names),
        "wiring": controller.wiring,
        "h0": rounded(np.arange(len(unit_names)) == controller.start, dtype),
    }
