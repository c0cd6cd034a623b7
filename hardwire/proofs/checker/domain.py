"""The words that a verdict is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hardwire.automata.equivalence import compare
from hardwire.automata.finite import DFA, lower
from hardwire.automata.table import Table
from hardwire.results import ACCEPTOR_LABELS
from hardwire.support import limits
from hardwire.support.text import counted
from hardwire.words import encode


@dataclass(frozen=True, slots=True, kw_only=True)
class Domain:
    """The words from ``min_length`` to ``max_length`` that ``within`` accepts.

    A transducer's run on a word has an output for each symbol, and all of those count. Its output
    before the first symbol counts only if the empty word does.
    """

    min_length: int = 0
    max_length: int | None = None
    within: DFA | None = None

    @property
    def description(self) -> str | None:
        """Such as "words of at least 1 symbol". None is for all words."""
        if self == ALL_WORDS:
            return None
        text = "words"
        if self.max_length is not None:
            least = f"{self.min_length:,}" if self.min_length else "up"
            text += f" of {least} to {counted(self.max_length, 'symbol')}"
        elif self.min_length:
            text += f" of at least {counted(self.min_length, 'symbol')}"
        if self.within is not None:
            text += f" that the given DFA of {counted(len(self.within.states), 'state')} accepts"
        return text

    def holds(self, word: Sequence[str]) -> bool:
        if len(word) < self.min_length or not self.has_room(len(word)):
            return False
        if self.within is None:
            return True
        return set(word) <= set(self.within.alphabet) and bool(self.within.run(word).accept)

    def has_room(self, length: int) -> bool:
        return self.max_length is None or length <= self.max_length

    def table(self, alphabet: tuple[str, ...]) -> Table:
        """An acceptor of the words that count if ``max_length`` is left aside."""
        delta, accepting, start = np.zeros((1, len(alphabet)), np.int64), np.ones(1, bool), 0
        if self.within is not None:
            own = lower(self.within)
            dead = len(own.delta)  # For the symbols that it does not know.
            delta = np.full((dead + 1, len(alphabet)), dead)
            delta[:dead, encode(own.alphabet, alphabet)] = own.delta
            accepting, start = np.append(own.output == 1, False), own.start
        lengths, width = self.min_length + 1, len(delta)
        require_size(lengths * width, len(alphabet))
        length, state = np.divmod(np.arange(lengths * width), width)
        longer = np.minimum(length + 1, self.min_length)
        return Table(
            alphabet=alphabet,
            labels=ACCEPTOR_LABELS,
            names=(),
            delta=longer[:, None] * width + delta[state],
            output=(accepting[state] & (length == self.min_length)).astype(np.int64),
            start=start,
        )

    def completed(self, word: tuple[str, ...], alphabet: tuple[str, ...]) -> tuple[str, ...] | None:
        """A shortest word that counts and begins with ``word``, if there is one."""
        if self.holds(word):
            return word
        table = self.table(alphabet)
        after = replace(table, start=table.walk(encode(word, alphabet))[-1])
        nothing = replace(table, delta=0 * table.delta[:1], output=0 * table.output[:1], start=0)
        ending = compare(after, nothing).word
        if ending is None or not self.holds(word + ending):
            return None
        return word + ending


ALL_WORDS = Domain()


def require_size(states: int, symbols: int) -> None:
    subject = "following the words that count"
    limits.STATES.check(states, subject)
    limits.TRANSITIONS.check(states * symbols, subject)
