"""Labels that are patterns of bits, in which X stands for either bit, as MONA draws them.

MONA gives each track a line, and each alternative a column. Columns are separated by spaces, and
on the last line by commas. A symbol is the tracks' bits, top first. One line such as ``0X1`` is
taken too.
"""

import re
from collections.abc import Collection, Mapping

import numpy as np

from hardwire.automata.names import choose_alphabet
from hardwire.formats.letter_classes import LetterClasses
from hardwire.support import limits
from hardwire.support.arrays import Ints


def _patterns(label: str) -> list[str]:
    """The alternatives in a label, or none if it is not made of bits."""
    limits.EXPANSION.check(len(label), "a guard")
    if not re.fullmatch(r"[-01X\s,]++", label):
        return []
    tracks = [line.replace(",", " ").split() for line in label.strip().split("\n")]
    if len(tracks) == 1:
        return tracks[0]
    if len(set(map(len, tracks))) > 1 or any(len(bit) > 1 for track in tracks for bit in track):
        return []
    return ["".join(column) for column in zip(*tracks, strict=True)]


def are_patterns(labels: Collection[str]) -> bool:
    """Whether all are patterns of one width. A lone ``1`` is rather the guard that always holds."""
    widths: set[int] = set()
    for label in labels:
        if not (patterns := _patterns(label)):
            return False
        widths.update(map(len, patterns))
    return len(widths) == 1 and set(labels) != {"1"}


def classes(labels: Mapping[str, int], given: tuple[str, ...] | None) -> LetterClasses:
    """The symbols that each label matches. The alphabet has every string of bits."""
    listed = set(given or ())
    patterns = {label: _patterns(label) for label in labels if label not in listed}
    width = max((len(some[0]) for some in patterns.values()), default=0)
    limits.SYMBOLS.check(2 ** min(width, 64), f"a machine with {width:,} tracks")
    strings = [format(value, f"0{width}b") for value in range(2**width)] if patterns else []
    alphabet = choose_alphabet(strings, given)
    limits.TRANSITIONS.check(len(labels) * len(alphabet), "the table of guards")
    covered = sum(2 ** (p.count("X") + p.count("-")) for some in patterns.values() for p in some)
    limits.TRANSITIONS.check(covered, "the table of guards")
    column = {symbol: a for a, symbol in enumerate(alphabet)}
    column_of = np.array([column[string] for string in strings])
    matches = np.zeros((len(labels), len(alphabet)), dtype=bool)
    for row, label in zip(matches, labels, strict=True):
        if label in listed:
            row[column[label]] = True
        for pattern in patterns.get(label, ()):
            row[column_of[values_matching(pattern)]] = True
    return LetterClasses.of(alphabet, matches)


def values_matching(pattern: str) -> Ints:
    """The numbers whose bits fit ``pattern``, in which any sign but 0 and 1 matches both."""
    values = np.array([int(re.sub("[^1]", "0", pattern), 2)])
    for place, sign in enumerate(reversed(pattern)):
        if sign not in "01":
            values = np.concatenate([values, values + (1 << place)])
    return values
