"""What the first- and second-order builders share: the choice of bounds, and the output layers."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.table import Table
from hardwire.encodings.bounds import THESIS_WEIGHTS, Bound, output_bias, output_bound
from hardwire.encodings.connections import Connections, connections
from hardwire.encodings.request import Built, Request
from hardwire.support.arrays import Ints
from hardwire.support.errors import HardwireError

Builder = Callable[[Table, Request], Iterator[Built]]


def candidates(
    machine: FiniteMachine, request: Request, *, thesis: Builder, tight: Builder, weights: int
) -> Iterator[Built]:
    """The networks to try, in order. ``weights`` counts those of the thesis's network."""
    wants_thesis = request.bounds == "thesis" or request.epsilon or request.gain
    wants_tight = request.bounds == "tight" or request.smallest_weights
    if request.fewest_units:
        from hardwire.encodings.fewest.build import build

        if wants_thesis or wants_tight:
            raise HardwireError(
                "fewest_units finds its own weights. Leave out bounds, epsilon, gain and "
                "smallest_weights."
            )
        yield from build(machine, request)
        return
    table, sigmoid = lower(machine), request.activation == "sigmoid"
    if wants_thesis and wants_tight:
        raise HardwireError(
            "epsilon and gain belong to the thesis's bounds, and smallest_weights to the tight "
            "ones. Ask for one kind."
        )
    if wants_thesis and not sigmoid:
        raise HardwireError(
            f"the thesis's bounds are for sigmoid units. For {request.activation}, use tight ones."
        )
    if wants_thesis and not table.alphabet:
        raise HardwireError("the thesis's networks need at least one symbol. Give an alphabet.")
    thesis_suits = sigmoid and bool(table.alphabet) and weights <= THESIS_WEIGHTS
    if wants_thesis or (thesis_suits and not wants_tight):
        yield from thesis(table, request)
    if not wants_thesis:
        yield from tight(table, request)


def _stages(table: Table, state_of: Ints, layers: int) -> list[tuple[Ints, int]]:
    """For each output layer, the row that each source feeds, and the number of rows."""
    if layers == 1:
        return [(table.output[state_of], len(table.labels))]
    return [(state_of, len(table.delta)), (table.output, len(table.labels))]


def thesis_output_bound(table: Table, state_of: Ints, layers: int) -> Bound:
    stages = _stages(table, state_of, layers)
    return output_bound(max(int(np.bincount(rows).max()) for rows, _ in stages))


def thesis_output_layers(
    table: Table, state_of: Ints, layers: int, epsilon: float, gain: float
) -> list[Connections]:
    """Theorem 4-10, corrected: a unit that is on when one of its sources is.

    One layer gathers each label's units. Of two, the first gathers each state's.
    """
    return [
        connections(
            len(rows),
            rows,
            np.arange(len(rows)),
            gain,
            gain * output_bias(epsilon, np.bincount(rows, minlength=height)),
        )
        for rows, height in _stages(table, state_of, layers)
    ]


def shared_fields(table: Table, request: Request, outputs: list[Connections]) -> dict[str, Any]:
    """The fields of a ``FiniteNet`` that do not depend on its memory."""
    *hidden, out = (layer.layer(request.dtype) for layer in outputs)
    return {
        "alphabet": table.alphabet,
        "output_labels": table.labels,
        "activation": request.activation,
        "dtype": request.dtype,
        "hidden": hidden[0] if hidden else None,
        "out": out,
    }
