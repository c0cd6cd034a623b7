"""From a complete table of labels back to a machine: the inverse of ``finite.lower``."""

from typing import TypeAlias

import numpy as np

from hardwire.automata.finite import DFA, Mealy, Moore
from hardwire.automata.graphs import in_order_of_reaching
from hardwire.automata.table import Table
from hardwire.results import ACCEPTOR_LABELS, is_acceptor
from hardwire.support.arrays import Ints

Lifted: TypeAlias = DFA | Moore | Mealy


def lift(table: Table) -> Lifted:
    """The smallest machine with the same runs. Equivalent tables give the same machine.

    An acceptor's labels make a complete DFA. A start with no output makes a Mealy machine, and any
    other a Moore machine. In those, a move to a state with no output is missing.
    """
    kind: type[Lifted] = DFA
    labels, moves = tuple[str, ...](ACCEPTOR_LABELS), table.delta
    output = table.output_among(labels)
    if not is_acceptor(table.labels):
        labels = tuple(sorted(label for label in table.labels if label is not None))
        output = table.output_among(labels)
        moves = np.where(output[moves] < 0, -1, moves)
        if table.label(table.start) is None:
            kind, output = Mealy, output[table.delta]
        else:
            kind, output = Moore, np.maximum(output, 0)
    small = _made(kind, table.alphabet, moves, table.start, labels, output).minimize()
    order = in_order_of_reaching(small.table, small.states.index(small.start))
    number = np.append(np.argsort(order), -1)  # The last entry keeps a missing move missing.
    output = small._output[order]
    if kind is not DFA:  # Drop the labels that are never given.
        used = np.unique(output[output >= 0])
        labels = tuple(labels[label] for label in used.tolist())
        output = np.where(output < 0, -1, np.searchsorted(used, output))
    return _made(kind, table.alphabet, number[small.table[order]], 0, labels, output)


def _made(
    kind: type[Lifted],
    alphabet: tuple[str, ...],
    moves: Ints,
    start: int,
    labels: tuple[str, ...],
    output: Ints,
) -> Lifted:
    states = tuple(map("q{}".format, range(len(moves))))
    return kind._restore(
        states=states,
        alphabet=alphabet,
        start=states[start],
        table=moves,
        _labels=labels,
        _output=output,
    )
