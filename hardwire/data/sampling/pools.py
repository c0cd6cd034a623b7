"""The words that have one label, numbered within each length, and fair draws from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import Protocol, TypeAlias

from hardwire.support import limits
from hardwire.support.errors import HardwireError

Letters: TypeAlias = tuple[int, ...]


class Pool(Protocol):
    def size(self, length: int) -> int:
        """How many words of this length the pool has."""

    def words(self, length: int, ranks: Sequence[int]) -> list[Letters]:
        """The words at these places in the alphabetical list of those of this length."""


@dataclass(frozen=True, slots=True)
class Listed:
    """A pool whose words are written out, by length."""

    by_length: Sequence[Sequence[Letters]]

    def size(self, length: int) -> int:
        return len(self.by_length[length])

    def words(self, length: int, ranks: Sequence[int]) -> list[Letters]:
        return [self.by_length[length][rank] for rank in ranks]


@dataclass(frozen=True, slots=True)
class AllWords:
    """The pool of every word, whatever its label. A rank's digits are its letters."""

    symbols: int

    def size(self, length: int) -> int:
        return int(self.symbols**length)

    def words(self, length: int, ranks: Sequence[int]) -> list[Letters]:
        words = []
        for rank in ranks:
            letters = [0] * length
            for position in reversed(range(length)):
                rank, letters[position] = divmod(rank, self.symbols)
            words.append(tuple(letters))
        return words


def every_word(pools: Sequence[Pool], lengths: range) -> list[Letters]:
    for symbols in accumulate(pool.size(n) * (n + 1) for n in lengths for pool in pools):
        limits.SAMPLE.check(symbols, f"a list of every word of up to {lengths.stop - 1:,} symbols")
    return [w for pool in pools for n in lengths for w in pool.words(n, range(pool.size(n)))]


def draw(pool: Pool, lengths: range, count: int, distinct: bool, random: Random) -> list[Letters]:
    """``count`` words, spread evenly over the lengths that have any, and uniform within each."""
    sizes = [pool.size(length) for length in lengths]
    room = sizes if distinct else [count if size else 0 for size in sizes]
    if sum(room) < count:
        raise HardwireError(
            f"{count:,} different words with one label are needed, but lengths {lengths.start} to "
            f"{lengths.stop - 1} have only {sum(room):,}. Ask for fewer words or longer ones, or "
            "let them repeat."
        )
    words = []
    for length, size, share in zip(lengths, sizes, shares(count, room, random), strict=True):
        if distinct:
            ranks = _distinct_ranks(size, share, random)
        else:
            ranks = [random.randrange(size) for _ in range(share)]
        words += pool.words(length, ranks) if ranks else []
    return words


def shares(total: int, room: Sequence[int], random: Random) -> list[int]:
    """``total`` in parts that are as equal as ``room`` allows. Chance places the odd ones."""
    parts, places = [0] * len(room), sorted(range(len(room)), key=room.__getitem__, reverse=True)
    while places and room[places[-1]] * len(places) <= total:
        full = places.pop()
        parts[full], total = room[full], total - room[full]
    random.shuffle(places)
    for turn, place in enumerate(places):
        parts[place] = (total + turn) // len(places)
    return parts


def _distinct_ranks(size: int, count: int, random: Random) -> list[int]:
    """Floyd's sampling. ``Random.sample`` cannot take a range of over 2^63 items."""
    chosen: dict[int, None] = {}
    for top in range(size - count, size):
        rank = random.randrange(top + 1)
        chosen[top if rank in chosen else rank] = None
    return list(chosen)
