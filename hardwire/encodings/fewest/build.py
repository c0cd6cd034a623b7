"""The smallest threshold net of a memory, at rising gains."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.encodings.fewest.clauses import CASCADE
from hardwire.encodings.fewest.search import Fewest, ThresholdNet, attempt, fewest
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.encodings.threshold import gains
from hardwire.memories import lookup
from hardwire.networks.threshold import FIRST_ORDER, LETTER_BIAS, SHARED_BIAS
from hardwire.support import extras
from hardwire.support.arrays import Ints
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.errors import HardwireError

KINDS = {"slfocc": FIRST_ORDER, "slsocc": LETTER_BIAS, "lrsi": CASCADE}


def build(
    machine: FiniteMachine, request: Request, budget: Budget | None = None
) -> Iterator[Built]:
    """Sigmoid networks with the fewest units that threshold units allow."""
    if request.activation != "sigmoid" or request.output_layers not in (None, 1):
        raise HardwireError(
            "fewest_units gives a sigmoid network with one output layer. Leave out activation "
            "and output_layers."
        )
    extras.require("pysat", "fewest_units")
    table, budget = lower(machine), budget or Budget.default()
    found = fewest(reduced(table)[0], KINDS[request.memory], budget)
    if found.net is None:
        raise OutOfBudget(
            f"this machine needs at least {found.at_least} threshold units, but {found.reason} "
            "Without fewest_units, no search is needed."
        )
    yield from candidates(table, found, request, budget)


def candidates(table: Table, found: Fewest, request: Request, budget: Budget) -> Iterator[Built]:
    """The net that was ``found`` for the reduced ``table``."""
    assert found.net is not None
    small, classes = reduced(table)
    source, units = found.net, len(found.net.weights)
    if found.reason:
        facts = [f"the fewest threshold units is from {found.at_least} to {units}: {found.reason}"]
    else:
        facts = [f"{units} is the fewest threshold units that can hold this machine"]
    kind, start, scores = KINDS[request.memory], source.start, source.scores
    if kind != LETTER_BIAS:
        arrays = _first_order(source, classes, cascade=kind == CASCADE)
    elif shared := _with_shared_bias(small, units, budget):
        source, start, scores = shared, shared.start, shared.scores
        arrays = _second_order(source, classes, shared=True)
    else:
        facts.append("one more unit is always on, and gives each letter a bias of its own")
        start, scores = np.append(start, 1), np.insert(scores, units, 0, axis=1)
        arrays = _second_order(source, classes, shared=False)
    unit_fan_in = max(abs(row).sum() for row in source.weights)
    lead_fan_in = 2 * abs(scores).sum(axis=1).max()  # A lead is the difference of two scores.
    for gain in gains(max(unit_fan_in, lead_fan_in)):
        weights: dict[str, Any] = {name: gain * array for name, array in arrays.items()}
        net = (
            lookup(request.memory)
            .part("net")
            .from_arrays(
                weights | {"h0": start, "W_out": scores[:, :-1], "b_out": scores[:, -1]},
                alphabet=table.alphabet,
                output_labels=table.labels,
                unit_names=tuple(f"bit {k}" if k < units else "one" for k in range(len(start))),
                activation=request.activation,
                dtype=request.dtype,
            )
        )
        yield Built(net, Recipe(gain=gain, facts=tuple(facts)))


def _with_shared_bias(table: Table, units: int, budget: Budget) -> ThresholdNet | None:
    """A second-order net of this size with one bias for all letters, if one is found in time."""
    try:
        answer = attempt(table, SHARED_BIAS, units, budget)
    except OutOfBudget:
        return None
    return answer if isinstance(answer, ThresholdNet) else None


def _first_order(net: ThresholdNet, classes: Ints, *, cascade: bool) -> dict[str, Ints]:
    """The letters' weights hold the bias too. In a cascade, unit i sees only bits 0 to i."""
    units = len(net.weights)
    on_bits = np.zeros((units, units), dtype=np.int64)
    on_letters = np.zeros((units, len(classes)), dtype=np.int64)
    for unit, row in enumerate(net.weights):
        width = unit + 1 if cascade else units
        on_bits[unit, :width], on_letters[unit] = row[:width], row[width:][classes]
    arrays = {"W_in": on_letters, "bias": np.zeros(units, dtype=np.int64)}
    if cascade:
        return arrays | {"W_lower": np.tril(on_bits, -1), "w_self": np.diag(on_bits)}
    return arrays | {"W_rec": on_bits}


def _second_order(net: ThresholdNet, classes: Ints, *, shared: bool) -> dict[str, Ints]:
    """A second-order network stores one bias for all letters.

    Unless the bias is ``shared``, each letter's becomes a weight on a unit that is always on.
    """
    rows, units = np.array(net.weights), len(net.weights)
    if shared:
        blocks, bias = rows[:, :-1].reshape(units, -1, units), rows[:, -1]
    else:
        blocks = np.pad(rows.reshape(units, -1, units + 1), ((0, 1), (0, 0), (0, 0)))
        bias = np.append(np.zeros(units, dtype=np.int64), 1)
    return {"W": blocks[:, classes].transpose(0, 2, 1), "bias": bias}
