"""How many random draws it takes to see every word of a phase (thesis, section 6.2.2)."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import mpmath

from hardwire.automata.stochastic import StochasticDFA
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_RAREST = Fraction(1, 10**290)  # Below this, the number of draws could overflow a float.


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    """What it takes for independent draws to show every word at least once.

    Attributes:
        words: How many different words there are.
        expected_draws: The mean number of draws until the last one has appeared.
        draws: The number of draws that ``miss_chance`` is about.
        miss_chance: An upper bound on the chance that some word is still unseen by then.
    """

    words: int
    expected_draws: float
    draws: int
    miss_chance: float

    def __str__(self) -> str:
        return (
            f"{self.words:,} words take {self.expected_draws:,.2f} draws to see, on average. "
            f"The chance that {self.draws:,} draws miss one is at most {self.miss_chance:.3g}."
        )


def cover(chances: Mapping[Fraction, int], draws: int | None, risk: float) -> Coverage:
    """``chances[p]`` words have probability p. With no ``draws``, the least within ``risk``."""
    if min(chances) < _RAREST:
        raise HardwireError("the phase would take over 1e290 draws. Choose shorter words.")
    with mpmath.workdps(25):
        groups = [(mpmath.mpf(p.numerator) / p.denominator, n) for p, n in chances.items()]
        if draws is None:
            # n (1 - p)^d <= n exp(-p d) shows that `enough` is enough.
            enough = int(mpmath.log(sum(chances.values()) / risk) / min(groups)[0]) + 1
            step = max(1, enough >> 50)
            draws = step * bisect_left(
                range(0, enough + step, step), True, key=lambda d: miss_bound(groups, d) <= risk
            )
        return Coverage(
            words=sum(chances.values()),
            expected_draws=float(expected_draws(groups)),
            draws=draws,
            miss_chance=float(miss_bound(groups, draws)),
        )


def miss_bound(groups: list[tuple[Any, int]], draws: int) -> Any:
    """The union bound: a word of probability p escapes every draw with chance (1 - p)^draws."""
    if not draws:
        return 1
    return min(1, mpmath.fsum(n * mpmath.exp(draws * mpmath.log1p(-p)) for p, n in groups))


def expected_draws(groups: list[tuple[Any, int]]) -> Any:
    """The coupon collector's mean wait.

    With i of n equally likely words seen, a new one takes n / (n - i) draws, so all take n H_n.
    Otherwise let the draws arrive as a Poisson process of rate 1. The words then arrive
    independently, and the mean is the integral over t of 1 - prod(1 - exp(-p t)).
    """
    if len(groups) == 1:
        return groups[0][1] * mpmath.harmonic(groups[0][1])
    rarest, words = min(groups)[0], sum(n for _, n in groups)

    def unfinished(x: Any) -> Any:
        logs = (n * mpmath.log1p(-mpmath.exp(-x * p / rarest)) for p, n in groups)
        return -mpmath.expm1(mpmath.fsum(logs))

    # In units of 1 / rarest the integrand falls from 1 to 0 before ln(words) + 40, in a few units.
    ends = range(0, int(mpmath.log(words)) + 44, 2)
    return mpmath.quad(unfinished, ends, method="gauss-legendre", maxdegree=4) / rarest


def word_chances(machine: StochasticDFA, lengths: range) -> Counter[Fraction]:
    """How many words have each probability, given that the length is among ``lengths``."""
    moves, probabilities = machine.transitions, machine.probabilities
    level = Counter({(machine.start, Fraction(1)): 1})
    ended: Counter[Fraction] = Counter()
    work = 0
    for length in range(lengths.stop):
        prefixes, level = level, Counter()
        for (state, so_far), count in prefixes.items():
            for symbol, chance in probabilities[state].items():
                if symbol is not None:
                    level[moves[state][symbol], so_far * chance] += count
                elif length in lengths:
                    ended[so_far * chance] += count
        # An exact product costs as much as about a thousand machine words' additions.
        work += 1000 * len(level)
        limits.COUNTING.check(work, f"listing the probabilities of words of {length:,} symbols")
        if not level:
            break
    total = sum(chance * count for chance, count in ended.items())
    return Counter({chance / total: count for chance, count in ended.items()})
