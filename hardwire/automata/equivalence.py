"""Whether two finite machines behave alike, and a shortest word if not."""

from dataclasses import dataclass

import numpy as np

from hardwire.automata.graphs import pair_levels
from hardwire.automata.table import Table
from hardwire.support import limits
from hardwire.support.arrays import Bools, Ints


@dataclass(frozen=True, slots=True, eq=False)
class Comparison:
    """The ``pairs`` of states, (count, 2), that were reached, and the first word that differs."""

    pairs: Ints
    word: tuple[str, ...] | None


def compare(left: Table, right: Table, judged: Bools | None = None) -> Comparison:
    """Run both machines side by side on every word, shortest first.

    If ``judged`` is given, only the outputs of those states of ``right`` count.
    """
    right = right.in_order(left.alphabet)
    width = len(right.delta)
    ours, theirs = left.output.tolist(), right.output_among(left.labels).tolist()
    pairs: list[int] = []
    firsts, word, most = [], None, 2 * limits.STATES.value
    for level in pair_levels(left.delta, right.delta, (left.start, right.start)):
        firsts.append(len(pairs))
        pairs += level
        differing = (p for p in level if ours[p // width] != theirs[p % width])
        wrong = next((p for p in differing if judged is None or judged[p % width]), None)
        if wrong is not None:
            word = _word_to(wrong, pairs, firsts, left, right)
            break
        if len(pairs) > most:
            limits.STATES.check(len(pairs), "comparing the two machines")
    return Comparison(np.stack(np.divmod(pairs, width), axis=1), word)


def _word_to(
    pair: int, pairs: list[int], firsts: list[int], left: Table, right: Table
) -> tuple[str, ...]:
    """Walk back from ``pair`` through the levels that begin at ``firsts``."""
    width, letters = len(right.delta), []
    for depth in reversed(range(len(firsts) - 1)):
        level = pairs[firsts[depth] : firsts[depth + 1]]
        ones, twos = np.divmod(level, width)
        leads = (left.delta[ones] == pair // width) & (right.delta[twos] == pair % width)
        source, letter = np.argwhere(leads)[0]
        letters.append(left.alphabet[letter])
        pair = level[source]
    return tuple(reversed(letters))
