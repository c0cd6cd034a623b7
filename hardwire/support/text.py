"""Text as people type it, and for a terminal."""

from collections.abc import Container, Iterator, Sequence

# The letters that stand for the empty word, and the characters that pass for them.
LAMBDA_SIGNS = (
    *"λεϵΛ",  # Greek.
    *"ɛƐℇєЄԑ∈∊ꞓ",  # Latin and Cyrillic letters, and signs of mathematics.
    *"𝛆𝜀𝜺𝝴𝞮𝛜𝜖𝝐𝞊𝟄𝛌𝜆𝝀𝝺𝞴",  # Bold and italic, as copied from a typeset formula.
)


def plain(text: str) -> str:
    """A user's name, safe on a terminal: control characters are shown as escapes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def table_lines(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> Iterator[str]:
    """``rows`` in columns. Those numbered in ``right`` are aligned on the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = enumerate(zip(row, widths, strict=True))
        yield "  ".join(c.rjust(w) if k in right else c.ljust(w) for k, (c, w) in cells).rstrip()
