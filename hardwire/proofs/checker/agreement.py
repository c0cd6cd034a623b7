"""Whether an automaton that a network follows gives the runs of the machine."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.table import Table
from hardwire.networks.base import Net
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.proof import NO_CLAIM, Automaton
from hardwire.support.arrays import Bools, Ints

_UNKNOWN = -2  # Equal to no label, nor to the -1 of a label that the network lacks.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Goal:
    """What a network must say: after a word that leads to a ``judged`` state, its output.

    ``table`` has the network's alphabet, in order.
    """

    table: Table
    judged: Bools

    @classmethod
    def of(cls, net: Net, machine: FiniteMachine) -> Self:
        """A transducer's run ends at the first symbol that has no output. No user sees the rest.

        So every move from such a state goes to one more state, which is not judged.
        """
        table = lower(machine).in_order(net.alphabet)
        count, stuck = len(table.delta), table.stuck()
        if not stuck.any():
            return cls(table=table, judged=np.ones(count, dtype=bool))
        delta = np.vstack([table.delta, table.delta[:1]])
        delta[np.append(stuck, True)] = count
        output = np.append(table.output, table.output[stuck][0])
        longer = replace(table, delta=delta, output=output, names=())
        return cls(table=longer, judged=np.arange(count + 1) < count)


def completed(automaton: Automaton, net: Net) -> Table:
    """``automaton`` as a table. Where it claims nothing, the output equals no other."""
    successor, label = automaton.successor, automaton.label
    if (successor == NO_CLAIM).any():
        beyond = len(label)
        successor = np.vstack([successor, np.full_like(successor[:1], NO_CLAIM)]).astype(np.int64)
        successor[successor == NO_CLAIM] = beyond
        label = np.append(label, NO_CLAIM)
    label = np.where(label == NO_CLAIM, _UNKNOWN, label)
    return Automaton(successor=successor, label=label, start=automaton.start).table(net)


def check_pairs(left: Table, right: Table, pairs: Ints, judged: Bools | None = None) -> None:
    """Return only if ``pairs``, (count, 2), proves that the tables agree on every word.

    The pairs must hold the two starts and be closed under every letter. So each word leads to one
    of them, and there the outputs must be equal, unless the right state is not ``judged``.
    """
    right, (ones, twos) = right.in_order(left.alphabet), pairs.astype(np.int64).T
    width = len(right.delta)
    if not ((ones >= 0) & (ones < len(left.delta)) & (twos >= 0) & (twos < width)).all():
        raise Rejected("a pair names a state that does not exist")
    reached = left.delta[ones].astype(np.int64) * width + right.delta[twos]
    reached = np.sort(np.append(reached, left.start * width + right.start))
    known = np.append(np.sort(ones * width + twos), len(left.delta) * width)
    if (known[np.searchsorted(known, reached)] != reached).any():
        raise Rejected("the pairs of states are not closed under the letters")
    differ = left.output[ones] != right.output_among(left.labels)[twos]
    if judged is not None:
        differ &= judged[twos]
    if differ.any():
        raise Rejected("the outputs differ")
