"""The smallest table that a search need look at."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from hardwire.automata.minimize import minimal
from hardwire.automata.table import Table
from hardwire.support.arrays import Ints, row_classes


@lru_cache(maxsize=1)  # Several searches in a row ask about one table, which cannot change.
def reduced(table: Table) -> tuple[Table, Ints]:
    """The minimal machine with one letter for each class that acts alike, and each one's class."""
    table = minimal(table)
    first, classes = row_classes(table.delta.T)
    kept = np.sort(first)
    alphabet = tuple(table.alphabet[letter] for letter in kept.tolist())
    small = replace(table, alphabet=alphabet, delta=table.delta[:, kept])
    return small, np.searchsorted(kept, first)[classes]


def components(delta: Ints) -> Ints:
    """The strongly connected component of each state. A move to -1 is left out."""
    sources, letters = np.nonzero(delta >= 0)
    # Each edge is given once, since scipy 1.13's search never ends on a repeated one.
    distinct = np.unique(sources * len(delta) + delta[sources, letters])
    edges = np.ones(len(distinct), dtype=bool), np.divmod(distinct, len(delta))
    graph = csr_matrix(edges, shape=(len(delta), len(delta)))
    return np.asarray(connected_components(graph, connection="strong")[1])
