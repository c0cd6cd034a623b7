"""Nondeterministic finite automata, and the subset construction."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hardwire.automata.finite import DFA
from hardwire.results import ACCEPTOR_LABELS
from hardwire.support import limits
from hardwire.support.arrays import Ints

LAMBDA = -1
_MEMBERS_NAMED = 8


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class NFA:
    """States and letters are indices. A row of ``moves`` is (source, letter or LAMBDA, target).

    ``universal`` may list states from which every word is accepted. It only saves work.
    """

    states: Sequence[str]
    alphabet: tuple[str, ...]
    moves: Ints
    starts: Sequence[int]
    accepting: Sequence[int]
    universal: Sequence[int] = ()


def determinise(nfa: NFA, subject: str = "the automaton") -> DFA:
    """A DFA for the same language. One that is deterministic already keeps all its states.

    Otherwise the states are the reachable sets that are not empty, so the DFA may be partial.
    """
    table = table_if_deterministic(nfa)
    if table is None:
        narrow, column = _with_distinct_letters(nfa)
        subsets, table = _subsets(narrow, subject, len(nfa.alphabet), lambda states: states)
        table = table.take(column, axis=1)
        names, start, final = _names(subsets, nfa.states), 0, set(nfa.accepting)
        accepting = np.array([not final.isdisjoint(subset) for subset in subsets])
    else:
        names, start = tuple(nfa.states), nfa.starts[0]
        accepting = np.isin(np.arange(len(names)), nfa.accepting)
    return DFA._restore(
        states=names,
        alphabet=nfa.alphabet,
        start=names[start],
        table=table,
        _labels=ACCEPTOR_LABELS,
        _output=accepting,
    )


def minimal_dfa(nfa: NFA, subject: str) -> DFA:
    """The minimal DFA for the same language, with numbers for names.

    No state is named for its set, so a set keeps only what decides its future. Otherwise n rules
    of the form ``.*a.*`` would need a set for each of the 2^n ways to have matched some of them.
    """
    final, universal = set(nfa.accepting), set(nfa.universal)
    decisive = final.union(nfa.moves[nfa.moves[:, 1] != LAMBDA, 0].tolist())
    matched: list[tuple[int, ...]] = []  # The first set with a universal state stands for all.

    def essence(states: tuple[int, ...]) -> tuple[int, ...]:
        kept = tuple(filter(decisive.__contains__, states))
        if universal.isdisjoint(states):
            return kept
        if not matched:
            matched.append(kept)
        return matched[0]

    subsets, table = _subsets(nfa, subject, len(nfa.alphabet), essence)
    least = DFA.from_table(table, [not final.isdisjoint(subset) for subset in subsets]).minimize()
    return DFA.from_table(least.table, least._output, alphabet=nfa.alphabet)


def table_if_deterministic(nfa: NFA) -> Ints | None:
    """The table of next states, with -1 for a missing move; None if there is ever a choice."""
    source, letter, target = nfa.moves.T
    if len(set(nfa.starts)) != 1 or (letter == LAMBDA).any():
        return None
    limits.TRANSITIONS.check(len(nfa.states) * len(nfa.alphabet), "the machine")
    table = np.full((len(nfa.states), len(nfa.alphabet)), -1, dtype=np.int32)
    table[source, letter] = target
    return table if (table[source, letter] == target).all() else None


def _with_distinct_letters(nfa: NFA) -> tuple[NFA, Ints]:
    """``nfa`` with one letter for each group that has the same moves, and each letter's group."""
    reading = nfa.moves[nfa.moves[:, 1] != LAMBDA]
    reading = reading[np.lexsort((reading[:, 2], reading[:, 0], reading[:, 1]))]
    first = np.searchsorted(reading[:, 1], np.arange(len(nfa.alphabet) + 1)).tolist()
    ends = np.ascontiguousarray(reading[:, [0, 2]])
    groups: dict[bytes, int] = {}
    column = np.array(
        [groups.setdefault(ends[i:j].tobytes(), len(groups)) for i, j in pairwise(first)], dtype=int
    )
    kept = np.unique(column, return_index=True)[1]
    reading = reading[np.isin(reading[:, 1], kept)]
    reading[:, 1] = column[reading[:, 1]]
    moves = np.concatenate([nfa.moves[nfa.moves[:, 1] == LAMBDA], reading])
    alphabet = tuple(nfa.alphabet[letter] for letter in kept.tolist())
    return replace(nfa, alphabet=alphabet, moves=moves), column


def _subsets(
    nfa: NFA, subject: str, symbols: int, essence: Callable[[tuple[int, ...]], tuple[int, ...]]
) -> tuple[list[tuple[int, ...]], Ints]:
    """Breadth-first search over sets of states that are closed under lambda moves.

    ``essence`` gives the set that stands for each. The DFA will be ``symbols`` wide in the end.
    """
    reading: list[list[tuple[int, int]]] = [[] for _ in nfa.states]
    silent: dict[int, list[int]] = defaultdict(list)
    for source, letter, target in nfa.moves.tolist():
        if letter == LAMBDA:
            silent[source].append(target)
        else:
            reading[source].append((letter, target))
    cost = [1 + len(row) + len(silent.get(state, ())) for state, row in enumerate(reading)]
    width, steps = len(nfa.alphabet), 0
    most_subsets = min(limits.SUBSETS.value, limits.TRANSITIONS.value // max(symbols, 1))
    most_steps = limits.SUBSET_STEPS.value
    subsets: list[tuple[int, ...]] = []
    rows: dict[tuple[int, ...], int] = {}
    numbers: dict[tuple[int, ...], int] = {}  # The row of each set before it is closed.

    def number(states: Iterable[int]) -> int:
        nonlocal steps
        reached = tuple(sorted(states))
        if reached not in numbers:
            closed = _closure(reached, silent) if silent else reached
            steps += sum(map(cost.__getitem__, closed))
            subset = essence(closed)
            numbers[reached] = rows.setdefault(subset, len(subsets))
            if numbers[reached] == len(subsets):
                subsets.append(subset)
            if len(subsets) > most_subsets or steps > most_steps:
                limits.SUBSETS.check(len(subsets), subject)
                limits.TRANSITIONS.check(len(subsets) * symbols, subject)
                limits.SUBSET_STEPS.check(steps, subject)
        return numbers[reached]

    number(set(nfa.starts))
    table, no_moves = array("i"), array("i", [-1] * width)
    for row, subset in enumerate(subsets):  # The list grows as it is read.
        targets: dict[int, set[int]] = defaultdict(set)
        for state in subset:
            for letter, target in reading[state]:
                targets[letter].add(target)
        table.extend(no_moves)
        for letter in sorted(targets):
            table[row * width + letter] = number(targets[letter])
    return subsets, np.array(table).reshape(len(subsets), width)


def _closure(states: Sequence[int], silent: dict[int, list[int]]) -> tuple[int, ...]:
    seen, waiting = set(states), list(silent.keys() & states)
    for state in waiting:
        for target in silent.get(state, ()):
            if target not in seen:
                seen.add(target)
                waiting.append(target)
    return tuple(sorted(seen))


def _names(subsets: list[tuple[int, ...]], states: Sequence[str]) -> tuple[str, ...]:
    """Names such as ``{p,q}``. A long set is cut short, and a name that repeats is numbered."""
    names: dict[str, None] = {}
    for number, subset in enumerate(subsets):
        members = ",".join(states[state][:40] for state in subset[:_MEMBERS_NAMED])
        name = "{" + members + (",...}" if len(subset) > _MEMBERS_NAMED else "}")
        names[f"{name}#{number}" if name in names else name] = None
    return tuple(names)
