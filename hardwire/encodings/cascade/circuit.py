"""A cascade of threshold units, and its sigmoid or tanh form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from hardwire.automata.table import Table
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.encodings.threshold import Scale, gains, least_gain, row_totals
from hardwire.networks.base import Layer
from hardwire.networks.cascade import CascadeNet
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Ints

# An integer combination of units (from 0 up), the constant 1, and letters (below it).
Form: TypeAlias = dict[int, int]
ONE = -1


def letter(number: int) -> int:
    return ONE - 1 - number


def combine(*terms: tuple[int, Form], plus: int = 0) -> Form:
    """The sum of each form times its factor, and of a constant."""
    total = {ONE: plus}
    for factor, form in terms:
        for source, weight in form.items():
            total[source] = total.get(source, 0) + factor * weight
    return {source: weight for source, weight in total.items() if weight}


@dataclass(frozen=True, slots=True)
class Unit:
    """It is on when ``form`` plus ``self_weight`` times its old value is positive."""

    name: str
    form: Form
    self_weight: int
    start: bool


@dataclass(slots=True)
class Circuit:
    """Units whose sums are never 0 on a reachable step, and a score for each label."""

    units: list[Unit] = field(default_factory=list)
    scores: list[Form] = field(default_factory=list)

    def add(self, name: str, form: Form, self_weight: int = 0, start: bool = False) -> Form:
        self.units.append(Unit(name, form, self_weight, start))
        return {len(self.units) - 1: 1}

    def needed(self) -> list[int]:
        """The units that the scores depend on. A network has at least one."""
        used = {source for form in self.scores for source in form}
        for number in reversed(range(len(self.units))):
            if number in used:
                used.update(self.units[number].form)
        return sorted(source for source in used if source >= 0) or [0]


def candidates(circuit: Circuit, table: Table, classes: Ints, request: Request) -> Iterator[Built]:
    """The circuit at rising gains. Its letters are the ``classes`` of the table's letters."""
    kept = circuit.needed()
    units, place = [circuit.units[k] for k in kept], {k: i for i, k in enumerate(kept)}
    body, out = _layer([unit.form for unit in units], place), _layer(circuit.scores, place)
    w_in = np.array([[u.form.get(letter(a), 0) for a in range(len(classes))] for u in units])
    w_self = np.array([unit.self_weight for unit in units])
    lower = body.weights
    fan_in = max(
        (row_totals(lower, abs(lower.values)) + abs(w_self)).max(),
        2 * row_totals(out.weights, abs(out.weights.values)).max(),
    )
    facts = (f"in real arithmetic, a gain of {least_gain(fan_in):.3g} is enough",)
    for gain in gains(fan_in):
        scale = Scale(request.activation, gain, request.dtype)
        two_layers = request.output_layers == 2
        picks = Layer(
            weights=Matrix.from_dense(np.eye(len(table.labels)), "float64"),
            bias=np.zeros(len(table.labels)),
        )
        net = CascadeNet(
            alphabet=table.alphabet,
            output_labels=table.labels,
            unit_names=tuple(unit.name for unit in units),
            activation=request.activation,
            dtype=request.dtype,
            h0=scale.state(np.array([unit.start for unit in units])),
            w_in=scale.on_inputs(w_in[:, classes]),
            w_lower=scale.matrix(lower),
            w_self=scale.on_units(w_self),
            bias=scale.bias(body.bias, row_totals(lower, lower.values) + w_self),
            hidden=scale.layer(out) if two_layers else None,
            out=scale.readout(picks if two_layers else out),
        )
        yield Built(net, Recipe(gain=gain, facts=facts))


def _layer(forms: Sequence[Form], place: dict[int, int]) -> Layer:
    entries = [
        (row, place[source], weight)
        for row, form in enumerate(forms)
        for source, weight in form.items()
        if source >= 0
    ]
    rows, columns, values = np.array(entries).reshape(-1, 3).T
    return Layer(
        weights=Matrix.from_entries((len(forms), len(place)), rows, columns, values, "float64"),
        bias=np.array([form.get(ONE, 0) for form in forms], dtype=np.float64),
    )
