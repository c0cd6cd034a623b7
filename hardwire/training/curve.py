"""The learning curve."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

_ROWS = 10


@dataclass(frozen=True, slots=True)
class Epoch:
    """The network on all its training words, after ``epoch`` passes over them.

    Attributes:
        error: The mean cross-entropy for each target.
        accuracy: The share of the words on which every output with a target is right.
        units: The network's size, which a growth rule raises.
        phase: The last phase whose words have been presented, counted from 1.
    """

    epoch: int
    error: float
    accuracy: float
    units: int
    phase: int


def curve_lines(curve: Sequence[Epoch], kept: int) -> Iterator[str]:
    """A table of a few epochs at even steps, and of the one whose network was ``kept``."""
    yield "epoch     error  accuracy  units"
    for at in sorted({*np.linspace(0, len(curve) - 1, _ROWS).round().astype(int), kept}):
        point = curve[at]
        row = f"{point.epoch:5}  {point.error:8.4f}  {percent(point.accuracy):>8}  {point.units:5}"
        yield f"{row}  kept" if at == kept else row


def percent(share: float) -> str:
    """Rounded down, so that 100% means every word."""
    return f"{int(1000 * share + 1e-9) / 10:.1f}%"
