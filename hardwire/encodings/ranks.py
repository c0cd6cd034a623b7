"""The units of a gated network, each of which recognises many moves into one state.

A unit stands for a target state and some letters. It gives each source state a rank, such that the
sources that one of its letters takes to the target are an interval of ranks. Two gates can test
the two ends of an interval, so one unit serves all those letters. Any two sets of sources fit in
one unit, and so do any number of disjoint sets, while the ranks last.

At most one unit is on. With none on, the machine is in its start state, so a network runs from
the zero state, and its weights hold what each state gives more than the start does.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_matrix

from hardwire.automata.table import Table
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints

States: TypeAlias = frozenset[int]
Chain: TypeAlias = list[States]  # Disjoint blocks of states, in the order of their ranks.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Ranking:
    """Unit u turns on when letter a is read in a state s of rank ``least[u, a]`` to ``most[u, a]``.

    Attributes:
        state_of: The target of each unit.
        rank: A sparse (units, states). A state of rank 0 is in no interval.
        least: (units, letters). A letter that is not the unit's has the interval from 1 to -1.
        sets: How many sets of sources the units share among them.
    """

    table: Table
    state_of: Ints
    rank: Any
    least: Ints
    most: Ints
    sets: int

    @property
    def size(self) -> int:
        return len(self.state_of)

    @property
    def highest(self) -> int:
        return int(self.rank.max())

    @property
    def start_rank(self) -> Ints:
        """(units, 1)."""
        return np.asarray(self.rank[:, [self.table.start]].toarray())

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.table.names[q]}#{unit}" for unit, q in enumerate(self.state_of))

    def offsets(self) -> Any:
        """A sparse (units, units): the rank of the column's state, less that of the start."""
        at_start, units_of = (
            self.start_rank,
            np.bincount(self.state_of, minlength=len(self.table.delta)),
        )
        entries = units_of[self.rank.indices].sum() + np.count_nonzero(at_start) * self.size
        limits.WEIGHTS.check(2 * int(entries), "the network")
        everywhere = csr_matrix(np.ones((1, self.size), dtype=np.int64))
        return (self.rank[:, self.state_of] - csr_matrix(at_start) @ everywhere).tocoo()

    def head(self) -> tuple[Floats, Floats]:
        """The weights and biases that make the scores one-hot, if on is 1 and off is 0."""
        labels = np.arange(len(self.table.labels))
        limits.WEIGHTS.check(len(labels) * self.size, "the network")
        at_start = (labels == self.table.output[self.table.start]).astype(np.float64)
        says = labels[:, None] == self.table.output[self.state_of]
        return says - at_start[:, None], at_start


def rank_sources(table: Table, most_ranks: int) -> Ranking:
    """Few units, with at most ``most_ranks`` ranks each. With 1, each set of sources has a unit."""
    units = [
        unit
        for target, letters_of in sorted(_moves_into(table).items())
        for unit in _packed(target, letters_of, most_ranks)
    ]
    units = units or [_Unit(table.start)]  # torch needs at least one unit.
    shape = len(units), len(table.alphabet)
    limits.WEIGHTS.check(4 * shape[0] * shape[1], "the network")
    least, most = np.full(shape, 1), np.full(shape, -1)
    rows: list[int] = []
    columns: list[int] = []
    ranks: list[int] = []
    for number, unit in enumerate(units):
        rank_of = unit.ranks()
        rows += [number] * len(rank_of)
        columns += rank_of.keys()
        ranks += rank_of.values()
        for sources, letters in unit.letters_of.items():
            interval = [rank_of[source] for source in sources]
            least[number, letters], most[number, letters] = min(interval), max(interval)
    rank = csr_matrix((ranks, (rows, columns)), (len(units), len(table.delta)), dtype=np.int64)
    state_of = np.array([unit.target for unit in units])
    sets = sum(len(unit.letters_of) for unit in units)
    return Ranking(table=table, state_of=state_of, rank=rank, least=least, most=most, sets=sets)


def _moves_into(table: Table) -> dict[int, dict[States, list[int]]]:
    """For each target but the start, each set of sources that a letter takes there: its letters."""
    moves: dict[int, dict[States, list[int]]] = {}
    for letter, column in enumerate(table.delta.T.tolist()):
        sources_of: dict[int, list[int]] = {}
        for source, target in enumerate(column):
            sources_of.setdefault(target, []).append(source)
        sources_of.pop(table.start, None)
        for target, sources in sources_of.items():
            moves.setdefault(target, {}).setdefault(frozenset(sources), []).append(letter)
    return moves


@dataclass(slots=True, eq=False)
class _Unit:
    """Sets of sources that overlap lie in one chain. The chains are ranked end to end."""

    target: int
    letters_of: dict[States, list[int]] = field(default_factory=dict)
    chains: list[Chain] = field(default_factory=list)
    chain_of: dict[int, int] = field(default_factory=dict)
    blocks: int = 0

    def take(self, sources: States, letters: list[int], most_ranks: int) -> bool:
        """Make ``sources`` an interval as well, if that can be done."""
        met = {self.chain_of[source] for source in sources if source in self.chain_of}
        if len(met) > 1:
            return False
        if met:
            (number,) = met
            old = self.chains[number]
            new = _refined(old, sources) or _refined(old[::-1], sources)
        else:
            number, old, new = len(self.chains), [], [sources]
        if new is None or self.blocks + len(new) - len(old) > most_ranks:
            return False
        self.chains[number : number + 1] = [new]
        self.chain_of |= dict.fromkeys(sources, number)
        self.blocks += len(new) - len(old)
        self.letters_of[sources] = letters
        return True

    def ranks(self) -> dict[int, int]:
        blocks = (block for chain in self.chains for block in chain)
        return {state: rank for rank, block in enumerate(blocks, 1) for state in block}


def _packed(target: int, letters_of: dict[States, list[int]], most_ranks: int) -> Iterator[_Unit]:
    """Each set goes to the first unit that takes it. The largest are the hardest, so go first."""
    with_room: list[_Unit] = []
    for sources in sorted(letters_of, key=len, reverse=True):
        for unit in with_room:
            if unit.take(sources, letters_of[sources], most_ranks):
                break
        else:
            unit = _Unit(target)
            unit.take(sources, letters_of[sources], most_ranks)
            with_room.append(unit)
        if unit.blocks == most_ranks:
            with_room.remove(unit)
            yield unit
    yield from with_room


def _refined(chain: Chain, sources: States) -> Chain | None:
    """``chain`` with its blocks cut, and new states at its end, if that makes ``sources`` a run."""
    before: Chain = []
    inside: Chain = []
    after: Chain = []
    for block in chain:
        shared, rest = block & sources, block - sources
        if shared and after:
            return None
        if rest and inside:
            after.append(rest)
        elif rest:
            before.append(rest)
        if shared:
            inside.append(shared)
    unranked = sources.difference(*inside)
    if not unranked:
        return before + inside + after
    return None if after else [*before, *inside, unranked]
