"""A partial machine, or a Mealy machine, as the complete Moore machine that behaves alike."""

from dataclasses import replace

import numpy as np

from hardwire.automata.graphs import reachable
from hardwire.automata.names import fresh_name
from hardwire.automata.table import Table
from hardwire.automata.tabulate import require_size
from hardwire.support.arrays import Ints, frozen


def completed(moves: Ints) -> Ints:
    """``moves``, with one dead state added last if a move is missing."""
    if (moves >= 0).all():
        return moves
    padded = np.vstack([moves, np.full(moves.shape[1], -1, dtype=np.int32)])
    return np.where(padded < 0, np.int32(len(moves)), padded)


def moore_table(partial: Table, dead_label: str | None) -> Table:
    """A missing move, -1 in ``partial``, leads to a dead state that has ``dead_label``."""
    delta, names = completed(partial.delta), partial.names
    if len(delta) == len(names):
        return partial
    return replace(
        partial,
        names=(*names, fresh_name("dead", names)),
        delta=frozen(delta),
        output=frozen(np.append(partial.output, partial.labels.index(dead_label))),
    )


def mealy_table(partial: Table) -> Table:
    """The reachable (state, last output) pairs. ``partial`` has an output for each move."""
    labels, none = partial.labels, partial.labels.index(None)
    dead, live = len(partial.names), reachable(partial.delta, partial.start)
    states = completed(partial.delta).astype(np.int64)
    said = np.full(states.shape, none)
    said[:dead] = np.where(partial.delta < 0, none, partial.output)
    # The pair of a state and an output is the number state * len(labels) + output.
    pair_after = states * len(labels) + said
    first = partial.start * len(labels) + none
    pairs = np.unique(np.append(pair_after[:dead][live], first))
    require_size(len(pairs), len(partial.alphabet))
    state, output = np.divmod(pairs, len(labels))
    names = (*partial.names, fresh_name("dead", partial.names))
    return replace(
        partial,
        names=tuple(
            names[q] if k == none else f"{names[q]}/{labels[k]}"
            for q, k in zip(state.tolist(), output.tolist(), strict=True)
        ),
        delta=frozen(np.searchsorted(pairs, pair_after).astype(np.int32)[state]),
        output=frozen(output),
        start=int(np.searchsorted(pairs, first)),
    )
