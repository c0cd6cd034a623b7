"""A machine as layers of latches, each of which is one unit of a diagonal linear recurrence.

The step (a, b) = (1, 0) holds a latch, (0, 0) clears it, (0, 1) sets it and (-1, 1) toggles it.
Every value is a small whole number or a half, so nothing rounds.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.monoid import find_cycle, find_odd_cycle
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.automata.witnesses import Cycle
from hardwire.encodings.cascade.latches import Latches, holonomy, thermometer
from hardwire.encodings.decisions import Action, Conditions, Rule, label_rules, latch_rules
from hardwire.encodings.request import Built, Obstructed, Recipe, Request
from hardwire.networks.base import Layer
from hardwire.networks.diagonal import DiagonalLayer, DiagonalNet, SignedDiagonalNet
from hardwire.networks.floats import rounded
from hardwire.networks.matrix import Matrix
from hardwire.support import limits
from hardwire.support.arrays import Array, Ints
from hardwire.support.budget import Budget, OutOfBudget, require_room
from hardwire.support.text import counted

_TASK = "wiring the latches"
_FIRST_LOOK = 1 / 16  # The share of the time for a search that another can stand in for.
_SURPLUS = 300  # Configurations beyond a thermometer's, at which holonomy is given up.


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    find = partial(find_cycle, even=False)
    return decided(lower(machine), request, find, partial(network, signed=False))


def build_signed(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    return decided(lower(machine), request, find_odd_cycle, partial(network, signed=True))


def decided(
    table: Table,
    request: Request,
    find: Callable[[Table, Budget], Cycle | None],
    make: Callable[[Table, str, Budget], Built | None],
) -> Iterator[Built]:
    """A network or a witness. Either search can be exponential where the other is quick."""
    budget = request.budget or Budget.default()
    try:
        cycle = find(table, budget.share(_FIRST_LOOK))
    except OutOfBudget:
        cycle = None
    if cycle is None:
        try:
            if built := make(table, request.dtype, budget):
                yield built
                return
            cycle = find(table, budget)
        except OutOfBudget as error:
            raise OutOfBudget(f"{error} Or use the memory 'linear'.") from None
    assert cycle is not None, "the decomposition fails only at a cycle"
    raise Obstructed(cycle)


def decompositions(small: Table, budget: Budget, *, toggles: bool) -> list[Latches]:
    """The latches to choose from, for a minimal machine. There are none if it has a cycle."""
    if ordered := thermometer(small):
        found: list[Latches | None] = [_out_of_reach(ordered)]
        with suppress(OutOfBudget):
            most = len(small.delta) + _SURPLUS
            found.append(holonomy(small, budget.share(_FIRST_LOOK), clocked=False, most=most))
    else:
        found = [holonomy(small, budget, clocked=False, toggles=toggles)]
    return [latches for latches in found if latches]


def network(table: Table, dtype: str, budget: Budget, *, signed: bool) -> Built | None:
    """The smaller of the networks, or None if the decomposition meets a cycle that rules it out."""
    small, classes = reduced(table)
    found = decompositions(small, budget, toggles=signed)
    with budget.search(_TASK, "gates") as spend:
        plans = [_plan(latches, signed, spend) for latches in found]
    if not plans:
        return None
    plan = min(plans, key=lambda plan: plan.size)
    require_room(limits.WEIGHTS, plan.gates * len(table.alphabet), _TASK)
    net = _wired(plan, table, classes, dtype, signed)
    fact = f"{counted(len(net.layers), 'layer')}, with {counted(plan.gates, 'gate')} in all"
    return Built(net, Recipe(facts=(fact,)))


def _out_of_reach(ordered: Latches) -> Latches:
    """For a machine whose moves all go forward, latch q says that state q can no longer be reached.

    It is set only from states that lead to q, which their own latches tell apart. So the layers are
    as many as the states on the longest path, where a thermometer may need one for every state.
    """
    size = len(ordered.delta)
    reaches, depth = np.eye(size, dtype=bool), np.zeros(size, dtype=np.int64)
    for state in reversed(range(size)):
        reaches[state] |= reaches[ordered.delta[state]].any(axis=0)
    for state in range(1, size):
        depth[state] = 1 + depth[:state][reaches[:state, state]].max()
    return replace(ordered, bits=~reaches[:, np.argsort(depth, kind="stable")])


@dataclass(frozen=True, slots=True)
class _Plan:
    """The rules of the latches that the output depends on, and the rules of the output."""

    latches: dict[int, list[Rule]]
    labels: list[tuple[Conditions, int]]

    @property
    def gates(self) -> int:
        return sum(len(_gates(self, layer)) for layer in self.layers())

    @property
    def size(self) -> tuple[int, int]:
        return len(self.latches), self.gates

    def layers(self) -> list[list[int]]:
        """Each latch lies just above the highest one that it reads."""
        depth: dict[int, int] = {}
        for latch in sorted(self.latches):
            read = [depth[lower] for rule in self.latches[latch] for lower, _ in rule.conditions]
            depth[latch] = 1 + max(read, default=-1)
        layers: list[list[int]] = [[] for _ in range(1 + max(depth.values()))]
        for latch, number in depth.items():
            layers[number].append(latch)
        return layers


def _plan(latches: Latches, toggles: bool, spend: Callable[[int], None]) -> _Plan:
    require_room(limits.SEARCH_BYTES, 8 * latches.bits.size, _TASK)
    bits = latches.bits ^ latches.bits[0]  # So every unit starts at 0, as stock layers do.
    labels = label_rules(bits, latches.output, spend)
    needed = {latch for conditions, _ in labels for latch, _ in conditions}
    if not needed:  # The output is constant, but a network needs a unit.
        return _Plan({0: [Rule((), (), Action.CLEAR)]}, labels)
    rules = {}
    for latch in reversed(range(bits.shape[1])):
        if latch in needed:
            rules[latch] = latch_rules(bits, latches.delta, latch, toggles, spend)
            needed |= {lower for rule in rules[latch] for lower, _ in rule.conditions}
    return _Plan(rules, labels)


def _gates(plan: _Plan, layer: list[int]) -> dict[tuple[Conditions, tuple[int, ...]], int]:
    """A number for each distinct test of a layer's rules. Its latches share them."""
    tests = ((rule.conditions, rule.letters) for latch in layer for rule in plan.latches[latch])
    return {test: number for number, test in enumerate(dict.fromkeys(tests))}


def _wired(plan: _Plan, table: Table, classes: Ints, dtype: str, signed: bool) -> DiagonalNet:
    unit_of: dict[int, int] = {}
    layers = []
    for latches in plan.layers():
        layers.append(_layer(plan, latches, unit_of, classes, dtype, signed))
        unit_of |= {latch: len(unit_of) + place for place, latch in enumerate(latches)}
    weights, wanted = _tests([conditions for conditions, _ in plan.labels], unit_of, dtype)
    said = [label for _, label in plan.labels]
    shape = len(table.labels), len(said)
    return (SignedDiagonalNet if signed else DiagonalNet)(
        alphabet=table.alphabet,
        output_labels=table.labels,
        unit_names=tuple(f"bit {unit}" for unit in range(len(unit_of))),
        dtype=dtype,
        h0=rounded(np.zeros(len(unit_of)), dtype),
        layers=tuple(layers),
        hidden=Layer(weights=weights, bias=rounded(1 - wanted, dtype)),
        out=Layer(
            weights=Matrix.from_entries(shape, said, np.arange(len(said)), 1, dtype),
            bias=rounded(np.zeros(len(table.labels)), dtype),
        ),
    )


def _layer(
    plan: _Plan, latches: list[int], below: dict[int, int], classes: Ints, dtype: str, signed: bool
) -> DiagonalLayer:
    gates = _gates(plan, latches)
    # A signed factor is 2f - 1, so it is 0 when half is forgotten, and -1 when all is.
    overwrite = 0.5 if signed else 1.0
    units, sources, forgotten, written = [], [], [], []
    for unit, latch in enumerate(latches):
        for rule in plan.latches[latch]:
            units.append(unit)
            sources.append(gates[rule.conditions, rule.letters])
            forgotten.append(1.0 if rule.action == Action.TOGGLE else overwrite)
            written.append(0.0 if rule.action == Action.CLEAR else 1.0)
    w_below, wanted = _tests([conditions for conditions, _ in gates], below, dtype)
    shape = len(latches), len(gates)
    return DiagonalLayer(
        w_in=Matrix.from_dense([np.isin(classes, letters) for _, letters in gates], dtype),
        w_below=w_below if below else None,
        c=rounded(-wanted, dtype),
        a=Matrix.from_entries(shape, units, sources, forgotten, dtype),
        b=Matrix.from_entries(shape, units, sources, written, dtype),
    )


def _tests(tests: list[Conditions], unit_of: dict[int, int], dtype: str) -> tuple[Matrix, Array]:
    """A row of ±1 for each test, and the sum that the row reaches just when the test is met."""
    rows = [row for row, conditions in enumerate(tests) for _ in conditions]
    columns = [unit_of[latch] for conditions in tests for latch, _ in conditions]
    signs = [1 if value else -1 for conditions in tests for _, value in conditions]
    wanted = np.array([sum(value for _, value in conditions) for conditions in tests])
    return Matrix.from_entries((len(tests), len(unit_of)), rows, columns, signs, dtype), wanted
