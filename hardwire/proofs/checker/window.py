"""The certificate of a window network, for words of every length.

A window only copies, so after any word it holds exactly the last symbols and, by induction on
the word, the machine's last outputs. It is enough, then, that the output function is right on
every window that the machine can produce.

The checker splits those by cases, from the newest place back. A case is a label, a box in which
the newest places are fixed and the others are free, and the states from which a run that fits the
fixed places ends in that label. If the label wins on the whole box, the case is closed. If not,
the word either begins here, at the start state, and the older places are blank, or it has one more
symbol. Symbols with the same weights in a place give the same sums, so one stands for them all.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from hardwire.automata.table import Table
from hardwire.networks.window import WindowNet
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected
from hardwire.proofs.checker.scores import batch_size, leads
from hardwire.support.arrays import Array, Bools, Ints, row_classes


def check(
    net: WindowNet, table: Table, live: Bools, fmt: Format, spend: Callable[[int], object]
) -> tuple[int, float]:
    """Return only if ``net`` follows ``table``: with the number of cases closed, and the margin.

    ``table`` must have the network's alphabet, in order, and no word may leave the ``live`` states.
    ``spend`` is told of the work done, and may raise.
    """
    symbols, labels = len(net.alphabet), len(net.output_labels)
    output = table.output_among(net.output_labels)
    if table.alphabet != net.alphabet or live.dtype != bool:
        raise Rejected("the machine's letters or states do not fit the network")
    if not (live[table.start] and live[table.delta[live]].all()):
        raise Rejected("a word leaves the states that were said to be reachable")
    if (output[live] < 0).any():
        raise Rejected("the machine has an output that the network lacks")
    alike = _alike(net)
    free_from = np.full(net.units, -1)  # The age of the oldest case in which a unit is still free.
    for age, classes in enumerate(alike):
        free_from[[age * symbols + members[0] for members in classes]] = age
    free_from[net.input_units :] = np.repeat(np.arange(net.output_window), labels)
    said = np.unique(output[live])
    widest = symbols * len(said) * (len(output) + net.units)  # The bytes of one case's children.
    size = min(batch_size(net), 1 + (1 << 24) // (1 + widest))
    roots = [said, np.zeros((len(said), net.units), dtype=bool), (said[:, None] == output) & live]
    stack: list[tuple[int, list[Array]]] = [(0, roots)]
    closed, margin = 0, np.inf
    while stack:
        age, parts = stack.pop()
        if len(parts[0]) > size:
            stack.append((age, [part[size:] for part in parts]))
        label, fixed, states = (part[:size] for part in parts)
        spend(len(label))
        lead = leads(net, _box(fixed, fixed | (free_from >= age)), label, fmt)
        done = lead > 0
        closed, margin = closed + int(done.sum()), lead.min(where=done, initial=margin)
        if done.all():
            continue
        label, fixed, states = label[~done], fixed[~done], states[~done]
        begins = states[:, table.start]
        blank = leads(net, _box(fixed, fixed), label, fmt)
        margin = blank.min(where=begins, initial=margin)
        if age >= max(net.input_window, net.output_window) or not margin > 0:
            raise Rejected("on a window that the machine can produce, its label may not win")
        children = []
        classes = alike[age] if age < net.input_window else [np.arange(symbols)]
        earlier = [states[:, table.delta[:, members]].any(axis=2) for members in classes]
        outputs = said.tolist() if age < net.output_window else [None]
        for (members, before), y in product(zip(classes, earlier, strict=True), outputs):
            fitting = before & (live if y is None else live & (output == y))
            kept = fitting.any(axis=1)
            more = fixed[kept]
            if age < net.input_window:
                more[:, age * symbols + members[0]] = True
            if y is not None:
                more[:, net.input_units + age * labels + y] = True
            children.append((label[kept], more, fitting[kept]))
        if any(len(child[0]) for child in children):
            stack.append((age + 1, [np.concatenate(part) for part in zip(*children, strict=True)]))
    return closed, float(margin)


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
