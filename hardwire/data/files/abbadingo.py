"""Abbadingo: the header ``count alphabet-size``, then ``label length symbol...`` for each word.

STAMINA and FlexFringe use it too. PAutomaC and TAYSIR leave out the label. FlexFringe lets a
number or a symbol carry attributes and data, as in ``a:0.5/x``, which are no part of the word.
"""

import re
from collections.abc import Sequence

from hardwire.data.columns import Columns, Warn
from hardwire.data.files.tokens import require_tokens
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_DECLARED = r"(?::[dsft]++/[\w/,]++)?"  # FlexFringe's names for the attributes.
HEADER = re.compile(rf"\s*+([0-9]{{1,12}}){_DECLARED}\s++([0-9]{{1,12}}){_DECLARED}\s*+(#.*)?")
_WITH_DATA = re.compile(r"(\w++)[:/|]\S++")
_LABELS = {"1": True, "0": False, "-1": None}


def parse(text: str, alphabet: Sequence[str] | None, warn: Warn) -> Columns:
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
    limits.SAMPLE.check(sum(map(len, words)), "the file")
    words = _without_data(words, int(header[2]), alphabet, warn)
    if alphabet is None:
        limits.SYMBOLS.check(int(header[2]), f"line {lines[0][0]}: the alphabet")
        numbers = [str(number) for number in range(int(header[2]))]
        alphabet = numbers if set(numbers) >= {s for word in words for s in word} else None
    return Columns(words=words, labels=labels, alphabet=alphabet)


def _counted(row: list[str]) -> bool:
    """Whether ``row`` is a length and then that many symbols."""
    return bool(row) and _name(row[0]) == str(len(row) - 1)


def _name(token: str) -> str:
    with_data = _WITH_DATA.fullmatch(token)
    return with_data[1] if with_data else token


def _without_data(
    words: list[list[str]], size: int, alphabet: Sequence[str] | None, warn: Warn
) -> list[list[str]]:
    """``a/b`` can be a symbol too. The alphabet decides, or else its ``size`` in the header."""
    names = {token: _name(token) for token in {token for word in words for token in word}}
    with_data = [token for token, name in names.items() if name != token]
    if not with_data:
        return words
    if alphabet is not None:
        names.update({symbol: symbol for symbol in alphabet})
    elif not len(set(names.values())) <= size < len(names):
        if len(with_data) == len(names) or len(names) > size:
            token = min(with_data)
            warn(
                f"{token!r:.60} is read as one symbol, but to FlexFringe it is "
                f"{names[token]!r:.60} with data. Give the alphabet to say which."
            )
        return words
    return [[names[token] for token in word] for word in words]


def render(sample: Columns) -> str:
    require_tokens(sample, "abbadingo")
    marks: dict[object, str] = {label: mark for mark, label in _LABELS.items()}
    rows = (
        " ".join([marks[label], str(len(word)), *word]) + "\n"
        for word, label in zip(sample.words, sample.labels, strict=True)
    )
    return f"{len(sample.words)} {len(sample.alphabet or ())}\n" + "".join(rows)
