"""The thesis's continuous stack: a pile of segments, each a length of one symbol."""

from bisect import bisect_right
from itertools import pairwise

import numpy as np

from hardwire.networks.stack import LENGTH_BITS
from hardwire.support.arrays import Floats

_ONE = 1 << LENGTH_BITS


class ContinuousStack:
    """Lengths are integers, in units of 2^-52, so that the stack itself loses nothing.

    Each segment records the height of its top, and how much of each symbol lies below that. A
    read is then one subtraction, however many slivers incomplete pops have left behind.
    """

    def __init__(self, symbols: int) -> None:
        self._symbols = [0]
        self._heights = [0]
        self._totals = [[0] * symbols]

    def push(self, symbol: int, length: float) -> None:
        self._add(symbol, _units(length))

    def pop(self, length: float) -> None:
        """Remove ``length`` from the top. Below the last segment lies the endless bottom."""
        height = max(self._heights[-1] - _units(length), 0)
        cut = bisect_right(self._heights, height)
        if cut == len(self._heights):  # Nothing is removed.
            return
        lowest = self._symbols[cut]  # The lowest segment that the pop reaches may be left in part.
        del self._symbols[cut:], self._heights[cut:], self._totals[cut:]
        if height > self._heights[-1]:
            self._add(lowest, height - self._heights[-1])

    def read(self) -> Floats:
        """How much of each symbol is in the top unit of depth. The rest is the bottom."""
        floor = self._heights[-1] - _ONE
        cut = bisect_right(self._heights, floor)
        mix = [top - low for top, low in zip(self._totals[-1], self._totals[cut], strict=True)]
        mix[self._symbols[cut]] += self._heights[cut] - floor
        return np.ldexp(np.array(mix, dtype=np.float64), -LENGTH_BITS)

    def cells(self) -> list[int]:
        """The symbols of the segments that are longer than 1/2, top first."""
        segments = zip(self._symbols[1:], pairwise(self._heights), strict=True)
        return [symbol for symbol, (low, high) in segments if 2 * (high - low) > _ONE][::-1]

    def _add(self, symbol: int, units: int) -> None:
        self._symbols.append(symbol)
        self._heights.append(self._heights[-1] + units)
        self._totals.append(self._totals[-1].copy())
        self._totals[-1][symbol] += units


def _units(length: float) -> int:
    return round(min(length, 1.0) * _ONE)
