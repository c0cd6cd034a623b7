"""Whether an automaton that a network follows gives the runs of the machine."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.graphs import dead_states, reachable
from hardwire.automata.table import Table
from hardwire.networks.base import Net
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.domain import ALL_WORDS, Domain, require_size
from hardwire.proofs.checker.proof import NO_CLAIM, Automaton
from hardwire.results import is_acceptor
from hardwire.support.arrays import Bools, Ints

_UNKNOWN = -2  # Equal to no label, nor to the -1 of a label that the network lacks.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Goal:
    """What a network must say: after a word that leads to a ``judged`` state, its output.

    ``table`` has the network's alphabet, in order. Words of over ``longest`` symbols do not count.
    """

    table: Table
    judged: Bools
    longest: int | None = None

    @classmethod
    def of(cls, net: Net, machine: FiniteMachine, domain: Domain = ALL_WORDS) -> Self:
        """The machine, side by side with an acceptor of the words that count."""
        whole = cls._of_all_words(net, machine)
        if not domain.min_length and domain.within is None:
            return replace(whole, longest=domain.max_length)
        words = domain.table(net.alphabet)
        counts = words.output == 1
        if not is_acceptor(whole.table.labels):
            # The run on a word shows the outputs on its prefixes. So a new start stands for the
            # empty word alone, and after it every state counts that leads to a word that does.
            counts = np.append(~dead_states(words.delta, counts), counts[words.start])
            delta = np.vstack([words.delta, words.delta[words.start]])
            words = replace(words, delta=delta, start=len(delta) - 1)
        table, width = whole.table, len(counts)
        require_size(len(table.delta) * width, len(net.alphabet))
        state, place = np.divmod(np.arange(len(table.delta) * width), width)
        delta = table.delta[state].astype(np.int64) * width + words.delta[place]
        start = table.start * width + words.start
        kept = reachable(delta, start)
        number, state, place = np.cumsum(kept) - 1, state[kept], place[kept]
        product = replace(
            table,
            names=(),
            delta=number[delta[kept]],
            output=table.output[state],
            start=int(number[start]),
        )
        judged = whole.judged[state] & counts[place]
        return cls(table=product, judged=judged, longest=domain.max_length)

    def live(self) -> Bools:
        """The states that lead to a judged one. Nothing need be known of a run that leaves them."""
        return ~dead_states(self.table.delta, self.judged)

    @classmethod
    def _of_all_words(cls, net: Net, machine: FiniteMachine) -> Self:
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


def check_up_to(ours: Table, goal: Goal, longest: int) -> None:
    """Return only if ``ours`` says what it must on every word of up to ``longest`` symbols.

    ``level`` holds the pairs of states that a word of each length reaches, and no shorter word.
    """
    theirs, width = goal.table, len(goal.table.delta)
    wanted = theirs.output_among(ours.labels)
    level = {int(ours.start) * width + int(theirs.start)}
    seen, length = set(level), 0
    while level and length <= longest:
        ones, twos = np.divmod(list(level), width)
        if (goal.judged[twos] & (ours.output[ones] != wanted[twos])).any():
            raise Rejected("the outputs differ")
        reached = ours.delta[ones].astype(np.int64) * width + theirs.delta[twos]
        level = set(reached.ravel().tolist()) - seen
        seen |= level
        length += 1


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
