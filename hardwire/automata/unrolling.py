"""A machine's answers up to a length, as a machine that has no cycle."""

from dataclasses import replace

import numpy as np

from hardwire.automata.table import Table
from hardwire.support.arrays import Ints


def unrolled(table: Table, longest: int, most_states: int) -> tuple[Table, int]:
    """A table that agrees with ``table`` up to some length, and then keeps its last output.

    That length is returned too. It is at least 1, and then as near to ``longest`` as
    ``most_states`` allows. The new table has a state for each length and state that words reach.
    """
    levels, count = [np.array([table.start])], 1  # The old states that each length reaches.
    rows: list[Ints] = []
    while True:
        reached, places = np.unique(table.delta[levels[-1]], return_inverse=True)
        if rows and (len(rows) >= longest or count + len(reached) > most_states):
            break
        rows.append(count + places.reshape(len(levels[-1]), -1))
        levels.append(reached)
        count += len(reached)
    last = np.arange(count - len(levels[-1]), count)
    stays = last[:, None].repeat(len(table.alphabet), axis=1)
    result = replace(
        table,
        names=tuple(map(str, range(count))),
        delta=np.vstack([*rows, stays]).astype(np.int32),
        output=table.output[np.concatenate(levels)],
        start=0,
    )
    return result, len(rows)
