"""Choosing a sample's words, and the order in which they are presented (thesis, section 6.2.2)."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Any

from hardwire.automata.stochastic import StochasticDFA
from hardwire.data.sampling.finite import generate
from hardwire.data.sampling.pools import AllWords, Letters, Pool, draw, every_word, shares
from hardwire.data.sampling.teachers import Teacher
from hardwire.support.errors import HardwireError, HardwireWarning

_SORTED: dict[str, Callable[[Letters], Any]] = {
    "random": lambda word: 0,
    "lengthening": len,
    "alphabetical": lambda word: word,
    "shortlex": lambda word: (len(word), word),
}
PHASED = ("multi-phase", "multi-phase-non-uniform")
ORDERS = (*_SORTED, *PHASED)
MIXES = ("balanced", "uniform", "accepted", "rejected", "generated")

_EDITS = 50  # Tries for each near miss. In a language that one edit cannot leave, none is found.


@dataclass(frozen=True, slots=True, kw_only=True)
class Supply:
    """Where words come from. ``generator`` is given for the mix ``generated``."""

    teacher: Teacher
    generator: StochasticDFA | None
    mix: str
    distinct: bool
    near_misses: float
    random: Random

    def every(self, lengths: range) -> list[Letters]:
        """Each word of these lengths that the mix allows, once."""
        mix = "accepted" if self.generator else self.mix
        if self.teacher.exact and mix != "uniform":
            return every_word(self.teacher.pools(mix, lengths.stop - 1, 0, self.random), lengths)
        words = every_word([AllWords(len(self.teacher.alphabet))], lengths)
        if mix in ("accepted", "rejected"):
            return [word for word in words if self.teacher.label(word) is (mix == "accepted")]
        return words

    def some(self, count: int, shortest: int, longest: int | None) -> list[Letters]:
        if not count:
            return []
        if self.generator:
            return generate(self.generator, count, shortest, longest, self.random)
        assert longest is not None
        lengths = range(shortest, longest + 1)
        pools: Sequence[Pool] = [AllWords(len(self.teacher.alphabet))]
        if self.mix != "uniform":
            pools = self.teacher.pools(self.mix, longest, count // len(lengths) + 1, self.random)
        stocked = [pool for pool in pools if any(pool.size(length) for length in lengths)]
        span = f"of length {shortest:,} to {longest:,}"
        span += "" if self.teacher.exact else " that the search found"
        if not stocked:
            raise HardwireError(f"no word {span} fits the mix {self.mix!r}. Widen the lengths.")
        if len(stocked) == 1 < len(pools):
            message = f"every word {span} has the same label, so the sample is not balanced."
            warnings.warn(message, HardwireWarning, stacklevel=4)
        parts = zip(stocked, shares(count, [count] * len(stocked), self.random), strict=True)
        groups = [draw(pool, lengths, part, self.distinct, self.random) for pool, part in parts]
        if self.near_misses and len(groups) == 2 and groups[1]:
            self._bring_near(groups[0], groups[1], lengths)
        return [word for group in groups for word in group]

    def _bring_near(self, rejected: list[Letters], accepted: list[Letters], lengths: range) -> None:
        """Replace a share of the rejected words by rejected words one edit from accepted ones."""
        random, taken = self.random, set(rejected)
        for place in random.sample(range(len(rejected)), round(self.near_misses * len(rejected))):
            for _ in range(_EDITS):
                word = random.choice(accepted)
                at = random.randint(0, len(word))
                letter = random.randrange(len(self.teacher.alphabet))
                removed, added = random.choice([(1, ()), (0, (letter,)), (1, (letter,))])
                word = word[:at] + added + word[at + removed :]
                fresh = not (self.distinct and word in taken)
                if fresh and len(word) in lengths and self.teacher.label(word) is False:
                    rejected[place] = word
                    taken.add(word)
                    break


def arranged(words: list[Letters], order: str, random: Random) -> list[Letters]:
    """Ties are in random order. The alphabet's own order is the alphabetical one."""
    return sorted(random.sample(words, len(words)), key=_SORTED[order])


def in_phases(
    supply: Supply, shortest: int, ends: Sequence[int], longer: list[Letters], uniform: bool
) -> list[list[Letters]]:
    """A complete phase up to each length in ``ends``, then one of ``longer`` words.

    In the non-uniform ordering the longer words are dealt out among all the phases.
    """
    phases = [
        supply.every(range(low + 1, high + 1)) for low, high in pairwise([shortest - 1, *ends])
    ]
    phases.append([])
    for turn, word in enumerate(arranged(longer, "random", supply.random)):
        phases[-1 if uniform else turn % len(phases)].append(word)
    return [arranged(phase, "random", supply.random) for phase in phases]
