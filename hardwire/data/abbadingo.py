"""Abbadingo: the header ``count alphabet-size``, then ``label length symbol...`` for each word.

STAMINA and FlexFringe use it too. PAutomaC and TAYSIR leave out the label.
"""

import re
from collections.abc import Sequence

from hardwire.data.sample import Sample
from hardwire.data.tokens import require_tokens
from hardwire.support import limits
from hardwire.support.errors import HardwireError

HEADER = re.compile(r"\s*([0-9]{1,12})\s+([0-9]{1,12})\s*(#.*)?")
_LABELS = {"1": True, "0": False, "-1": None}


def parse(text: str, alphabet: Sequence[str] | None) -> Sample:
    lines = [
        (line, content)
        for line, content in enumerate(text.split("\n"), 1)
        if content.strip() and not content.lstrip().startswith("#")
    ]
    if not lines or not (header := HEADER.fullmatch(lines[0][1])):
        raise HardwireError("the first line must give the number of words and of symbols.")
    rows = [(line, content.split()) for line, content in lines[1:]]
    if len(rows) != int(header[1]):
        raise HardwireError(
            f"line {lines[0][0]} promises {int(header[1]):,} words, but there are {len(rows):,}. "
            "If the file is whole, correct that number."
        )
    wrong = [(line, row) for line, row in rows if row[0] not in _LABELS or not _counted(row[1:])]
    if not wrong:
        words, labels = [row[2:] for _, row in rows], [_LABELS[row[0]] for _, row in rows]
    elif all(_counted(row) for _, row in rows):
        words, labels = [row[1:] for _, row in rows], [None] * len(rows)
    else:
        line, row = wrong[0]
        raise HardwireError(
            f"line {line}: {' '.join(row)!r:.60} is not a label (1, 0 or -1), then a length, "
            "then that many symbols."
        )
    if alphabet is None:
        limits.SYMBOLS.check(int(header[2]), f"line {lines[0][0]}: the alphabet")
        numbers = [str(number) for number in range(int(header[2]))]
        alphabet = numbers if set(numbers) >= {s for word in words for s in word} else None
    return Sample(words, labels, alphabet=alphabet)


def _counted(row: list[str]) -> bool:
    return row[:1] == [str(len(row) - 1)]


def render(sample: Sample) -> str:
    require_tokens(sample, "abbadingo")
    marks: dict[object, str] = {label: mark for mark, label in _LABELS.items()}
    rows = (
        " ".join([marks[label], str(len(word)), *word]) + "\n"
        for word, label in zip(sample.words, sample.labels, strict=True)
    )
    return f"{len(sample)} {len(sample.alphabet)}\n" + "".join(rows)
