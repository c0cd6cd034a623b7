"""A finite machine as a second-order network (SLSOCC), with one unit for each state.

With no output layer, there is one more unit for each label. It does not feed back.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.table import Table
from hardwire.encodings import bounds, finite, tight
from hardwire.encodings.connections import connections
from hardwire.encodings.request import Built, Request
from hardwire.networks.activations import off_value
from hardwire.networks.floats import rounded
from hardwire.networks.second_order import SecondOrderNet
from hardwire.support.arrays import Ints


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    states, letters = lower(machine).delta.shape
    weights = states * (states * letters + 1) + len(lower(machine).labels)
    return finite.candidates(machine, request, thesis=by_theorem, tight=by_gates, weights=weights)


def by_theorem(table: Table, request: Request) -> Iterator[Built]:
    """Section 4.5.1, with its signs corrected: +c on each transition, -c elsewhere, and no bias."""
    dtype, layers = request.dtype, 1 if request.output_layers is None else request.output_layers
    states, labels = np.arange(len(table.delta)), np.arange(len(table.labels) if layers == 0 else 0)
    names, unit_of = _units(table, states, labels)
    units, (rows, columns) = len(names), _moves(table, states, unit_of, len(names))
    memory_bound = bounds.second_order_bound(len(states))
    output_bound = finite.thesis_output_bound(table, states, layers) if layers else None
    for epsilon, gain, output_gain, recipe in bounds.choices(request, memory_bound, output_bound):
        stored = float(rounded(gain, dtype))
        memory = connections(
            units, rows, columns, 2 * stored, np.zeros(units * len(table.alphabet))
        )
        if layers:
            outputs = finite.thesis_output_layers(table, states, layers, epsilon, output_gain)
        else:  # Each label's score is its own unit.
            outputs = [connections(units, labels, len(states) + labels, 1, np.zeros(len(labels)))]
        if not all(part.fits(dtype) for part in (memory, *outputs)):
            return
        net = SecondOrderNet(
            **finite.shared_fields(table, request, outputs),
            unit_names=names,
            h0=rounded(np.isin(np.arange(units), unit_of[table.start]), dtype),
            w=replace(memory.matrix(dtype), fill=-stored, filled=len(states)),
            bias=rounded(np.zeros(units), dtype),
        )
        yield Built(net, recipe)


def by_gates(table: Table, request: Request) -> Iterator[Built]:
    """On each letter, a state's unit is a gate on the units of the states that lead to it."""
    dtype, layers = request.dtype, 1 if request.output_layers is None else request.output_layers
    needed, letters = tight.needs_units(table), len(table.alphabet)
    needed[table.start] = True
    states = np.flatnonzero(needed)
    labels = np.setdiff1d([] if layers else table.output[states], tight.default_label(table))
    names, unit_of = _units(table, states, labels.astype(np.int64))
    width = len(names)
    start = np.where(
        np.isin(np.arange(width), unit_of[table.start]), 1, off_value(request.activation)
    )
    # A tanh gate's bias depends on its fan-in, and so on the letter. A constant unit carries it.
    constant = request.activation == "tanh"
    if constant:
        names, start = (*names, "constant"), np.append(start, 1)
    units = len(names)
    rows, columns = _moves(table, states, unit_of, units)
    for gate in tight.gates(request, units):
        memory = gate.any_of((letters * units, width), rows, columns)
        bias = np.full(units, -gate.threshold * gate.scale)
        if layers:
            outputs = tight.output_layers(table, gate, states, layers)
        else:
            label_of = np.append(np.full(len(states), -1), labels).astype(np.int64)
            outputs = [tight.readout(table, gate, label_of)]
        if constant:
            memory = memory.with_column(memory.bias - bias[0])
            outputs[0], bias[-1] = replace(outputs[0], width=units), gate.drive
        if all(part.fits(dtype) for part in (memory, *outputs)):
            net = SecondOrderNet(
                **finite.shared_fields(table, request, outputs),
                unit_names=names,
                h0=rounded(start, dtype),
                w=memory.matrix(dtype),
                bias=rounded(bias, dtype),
            )
            yield Built(net, gate.recipe)


def _units(table: Table, states: Ints, labels: Ints) -> tuple[tuple[str, ...], Ints]:
    """Name a unit for each of ``states`` and ``labels``. Give each state's two units, or -1."""
    unit_of, of_label = np.full((len(table.delta), 2), -1), np.full(len(table.labels), -1)
    of_label[labels] = len(states) + np.arange(len(labels))
    unit_of[states, 0], unit_of[:, 1] = np.arange(len(states)), of_label[table.output]
    names = [table.names[state] for state in states.tolist()]
    return (*names, *(f"output {table.labels[label]}" for label in labels.tolist())), unit_of


def _moves(table: Table, states: Ints, unit_of: Ints, units: int) -> tuple[Ints, Ints]:
    """The row and the column of each weight that turns a unit on."""
    targets = unit_of[table.delta[states]]
    source, letter, _ = np.nonzero(targets >= 0)
    return letter * units + targets[targets >= 0], source
