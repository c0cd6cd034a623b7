"""The certificate of a window network, for words of every length.

A window only copies, so after any word it holds exactly the last symbols and, by induction on
the word, the machine's last outputs. It is enough, then, that the output function is right on
every window that the machine can produce. A run ends on the symbol that gets a transducer stuck,
so the windows after that one do not count.

The checker splits those by cases, from the newest place back. A case is a label, a box in which
the newest places are fixed and the others are free, and the states from which a run that fits the
fixed places ends in that label. If the label wins on the whole box, the case is closed. If not,
the word either begins here, at the start state, and the older places are blank, or it has one more
symbol. Symbols with the same weights in a place give the same sums, so one stands for them all.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hardwire.automata.table import Table
from hardwire.networks.window import WindowNet
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected
from hardwire.proofs.checker.scores import batch_size, leads
from hardwire.support.arrays import Bools, Ints, row_classes

_CHILDREN_BYTES = 1 << 24  # What the cases that come of splitting one batch may take.


@dataclass(frozen=True, slots=True, eq=False)
class _Cases:
    """Some cases in which the newest ``age`` places are fixed, with a row for each.

    Attributes:
        label: The label that must win.
        on: The units that are on in the fixed places, (cases, units).
        sources: The states from which the fixed places lead to the label, (cases, states).
    """

    age: int
    label: Ints
    on: Bools
    sources: Bools

    def take(self, rows: slice | Bools) -> "_Cases":
        return _Cases(self.age, self.label[rows], self.on[rows], self.sources[rows])


def check(
    net: WindowNet, table: Table, live: Bools, fmt: Format, spend: Callable[[int], object]
) -> tuple[int, float]:
    """Return only if ``net`` follows ``table``: with the number of cases closed, and the margin.

    ``table`` must have the network's alphabet, in order, and no word may leave the ``live`` states.
    ``spend`` is told of the work done, and may raise.
    """
    output = table.output_among(net.output_labels)
    if table.alphabet != net.alphabet or live.dtype != bool:
        raise Rejected("the machine's letters or states do not fit the network")
    if not (live[table.start] and live[table.delta[live]].all()):
        raise Rejected("a word leaves the states that were said to be reachable")
    if (output[live] < 0).any():
        raise Rejected("the machine has an output that the network lacks")
    alike = _alike(net)
    place_of = _places(net, alike)
    goes_on = live & ~table.stuck()
    said = np.unique(output[live])
    children_bytes = len(net.alphabet) * len(said) * (len(output) + net.units)  # For one case.
    size = min(batch_size(net), 1 + _CHILDREN_BYTES // (1 + children_bytes))
    nothing_on = np.zeros((len(said), net.units), dtype=bool)
    waiting = [_Cases(0, said, nothing_on, (said[:, None] == output) & live)]
    closed, margin = 0, np.inf
    while waiting:
        cases = waiting.pop()
        if len(cases.label) > size:
            waiting.append(cases.take(slice(size, None)))
            cases = cases.take(slice(size))
        spend(len(cases.label))
        free = place_of >= cases.age
        lead = leads(net, _box(cases.on, cases.on | free), cases.label, fmt)
        done = lead > 0
        closed += int(done.sum())
        margin = lead.min(where=done, initial=margin)
        if done.all():
            continue
        cases = cases.take(~done)
        begins_here = cases.sources[:, table.start]
        lead_if_blank = leads(net, _box(cases.on, cases.on), cases.label, fmt)
        margin = lead_if_blank.min(where=begins_here, initial=margin)
        all_fixed = cases.age >= max(net.input_window, net.output_window)
        if all_fixed or not margin > 0:  # A margin of NaN fails too.
            raise Rejected("on a window that the machine can produce, its label may not win")
        children = _one_symbol_longer(cases, net, alike, table.delta, output, goes_on)
        if len(children.label):
            waiting.append(children)
    return closed, float(margin)


def _one_symbol_longer(
    cases: _Cases,
    net: WindowNet,
    alike: list[list[Ints]],
    delta: Ints,
    output: Ints,
    goes_on: Bools,
) -> _Cases:
    """Each way to fix the next older place: its symbol, and the output before that symbol."""
    age, symbols = cases.age, len(net.alphabet)
    # Each choice has the units that it turns on, and the letters or the states that fit it.
    symbol_choices: list[tuple[list[int], Ints]] = [([], np.arange(symbols))]
    if age < net.input_window:
        symbol_choices = [([age * symbols + members[0]], members) for members in alike[age]]
    output_choices: list[tuple[list[int], Bools]] = [([], goes_on)]
    if age < net.output_window:
        first_unit = net.input_units + age * len(net.output_labels)
        said = np.unique(output[goes_on]).tolist()
        output_choices = [([first_unit + y], goes_on & (output == y)) for y in said]
    labels, ons, sources = [cases.label[:0]], [cases.on[:0]], [cases.sources[:0]]
    for symbol_units, letters in symbol_choices:
        before = cases.sources[:, delta[:, letters]].any(axis=2)
        for output_units, states in output_choices:
            fitting = before & states
            possible = fitting.any(axis=1)
            on = cases.on[possible]  # A copy.
            on[:, symbol_units + output_units] = True
            labels.append(cases.label[possible])
            ons.append(on)
            sources.append(fitting[possible])
    return _Cases(age + 1, np.concatenate(labels), np.concatenate(ons), np.concatenate(sources))


def _places(net: WindowNet, alike: list[list[Ints]]) -> Ints:
    """Each unit's place in the window, from 0 for the newest.

    It is -1, so that the unit stays off in every box, for a symbol that another stands for.
    """
    place_of = np.full(net.units, -1)
    for age, classes in enumerate(alike):
        place_of[[age * len(net.alphabet) + members[0] for members in classes]] = age
    place_of[net.input_units :] = np.repeat(np.arange(net.output_window), len(net.output_labels))
    return place_of


def _box(low: Bools, high: Bools) -> Box:
    return Box(low.astype(np.float64), high.astype(np.float64))


def _alike(net: WindowNet) -> list[list[Ints]]:
    """For each place of the input window, the classes of symbols that have the same weights."""
    reader, symbols = (net.hidden or net.out).weights, len(net.alphabet)
    if reader.fill:
        raise Rejected("this kind of certificate does not cover a matrix with a fill")
    rows = reader.rows
    places: list[list[Ints]] = []
    for age in range(net.input_window):
        inside = (age * symbols <= reader.columns) & (reader.columns < (age + 1) * symbols)
        used, row = np.unique(rows[inside], return_inverse=True)
        columns = np.zeros((symbols, len(used)))
        columns[reader.columns[inside] - age * symbols, row] = reader.values[inside]
        first, classes = row_classes(columns)
        places.append([np.flatnonzero(classes == number) for number in range(len(first))])
    return places
