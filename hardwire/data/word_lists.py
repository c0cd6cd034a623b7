"""Words with no labels, as they are typed: one on each line of a stream of any length."""

from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

from hardwire.support import limits
from hardwire.support.errors import HardwireError
from hardwire.words import Word, parse

_BATCH = 1 << 18  # Characters of a file that are run together.
_LINE_COST = 16  # In characters. It bounds a batch of empty lines.


class Typed(NamedTuple):
    """Typed words, of which the first is called ``place`` ``number`` in a message."""

    place: str
    number: int
    texts: list[str]


def in_batches(stream: IO[str], name: str) -> Iterator[Typed]:
    """The lines of ``stream``, a bounded number at a time."""
    number, longest = 1, limits.FILE_BYTES.value
    most = 1 if stream.isatty() else _BATCH  # Someone who types gets each answer at once.
    while True:
        lines, size = [], 0
        while size < most and (line := stream.readline(longest + 1)):
            lines.append(line.removesuffix("\n"))
            size += len(line) + _LINE_COST
        if not lines:
            return
        limits.FILE_BYTES.check(len(lines[-1]), f"{name}: line {number + len(lines) - 1}")
        yield Typed(f"{name}: line", number, lines)
        number += len(lines)


def typed_word(text: str, alphabet: Sequence[str], blank: str | None) -> Word:
    """Bytes that were not UTF-8 arrive as surrogates, so that they are refused with their line."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise HardwireError("this is not UTF-8 text. Save or type it as UTF-8.") from None
    if "\t" in text.strip() and "\t" not in alphabet:  # Or a label would become part of the word.
        raise HardwireError(
            f"{text!r:.60} holds a tab, like a row of a table. Give only the word, with any "
            "symbols that need it separated by spaces."
        )
    return parse(text, alphabet, blank)
