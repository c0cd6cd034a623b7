"""A long word as a few repeated blocks, such as ``4 (9 13)×30``."""

import re
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T", str, int)

_LONGEST_BLOCK = 12
_WORTHWHILE = 3  # Symbols that a repeat must save, or else they are easier to read written out.
_BARE = re.compile(r"[^\s()×'\"]+")


def repeats(word: Sequence[T]) -> list[tuple[tuple[T, ...], int]]:
    """Blocks and their counts, which spell ``word``. A symbol in no repeat has the count 1."""
    numbers = {symbol: number for number, symbol in enumerate(dict.fromkeys(word))}
    codes, places = np.array([numbers[symbol] for symbol in word]), np.arange(len(word))
    saved, period = np.zeros(len(word), dtype=int), np.ones(len(word), dtype=int)
    for size in range(1, min(_LONGEST_BLOCK, len(word) // 2) + 1):
        # From each place, the repeat goes on until a symbol differs from that a block later.
        breaks = np.append(codes[size:] != codes[:-size], np.ones(size, dtype=bool))
        ends = np.minimum.accumulate(np.where(breaks, places, len(word))[::-1])[::-1]
        saving = (ends - places) // size * size
        period[saving > saved] = size
        saved = np.maximum(saved, saving)
    parts, place = [], 0
    while place < len(word):
        size, count = 1, 1
        if saved[place] >= _WORTHWHILE:
            size = int(period[place])
            count += int(saved[place]) // size
        parts.append((tuple(word[place : place + size]), count))
        place += size * count
    return parts


def readable(word: Sequence[str]) -> str:
    """A symbol is quoted if it could be taken for part of the notation."""
    if not word:
        return "the empty word"
    pieces = []
    for block, count in repeats(word):
        text = " ".join(symbol if _BARE.fullmatch(symbol) else repr(symbol) for symbol in block)
        if len(block) > 1:
            text = f"({text})"
        pieces.append(f"{text}×{count}" if count > 1 else text)
    return " ".join(pieces)
