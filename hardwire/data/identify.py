"""A smallest DFA that agrees with labelled words. The problem is NP-hard: keep samples small."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

import numpy as np

from hardwire.automata.finite import DFA
from hardwire.words import Word, encode

_Letters = tuple[int, ...]


def smallest_dfas(labelled: Mapping[Word, bool], alphabet: Sequence[str]) -> Iterator[DFA]:
    """Every DFA with the fewest states that gives each word its label, up to renaming.

    A move that no word uses is missing, and a state in which no word ends rejects.
    """
    labels = {tuple(encode(word, alphabet).tolist()): label for word, label in labelled.items()}
    prefixes = {word[:end] for word in labels for end in range(len(word) + 1)}
    ordered = sorted(prefixes | {()}, key=lambda word: (len(word), word))
    for states in count(1):
        found = False
        for table, accepting in _colourings(ordered, labels, states, len(alphabet)):
            found = True
            yield DFA.from_table(table, accepting, alphabet=alphabet)
        if found:
            return


def _colourings(
    prefixes: list[_Letters], labels: dict[_Letters, bool], states: int, symbols: int
) -> Iterator[tuple[np.ndarray, list[bool]]]:
    """Give each prefix a state, shortest first, branching at each move that is still open."""

    def extend(
        done: int, state_of: dict[_Letters, int], table: np.ndarray, said: dict[int, bool]
    ) -> Iterator[tuple[np.ndarray, list[bool]]]:
        for index, prefix in enumerate(prefixes[done:], done):
            state = 0
            if prefix:
                move = state_of[prefix[:-1]], prefix[-1]
                if (state := int(table[move])) < 0:
                    # New states are taken in order, so no renaming is tried twice.
                    for target in range(min(max(int(table.max()), 0) + 2, states)):
                        chosen = table.copy()
                        chosen[move] = target
                        yield from extend(index, state_of, chosen, dict(said))
                    return
            state_of[prefix] = state
            if prefix in labels and said.setdefault(state, labels[prefix]) != labels[prefix]:
                return
        yield table, [said.get(state, False) for state in range(states)]

    return extend(0, {}, np.full((states, symbols), -1), {})
