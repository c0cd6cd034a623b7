"""The lines of a format that has one record a line."""

from collections.abc import Iterator


def records(text: str, comment: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the fields of each line that holds more than a comment.

    No record has many fields, so the rest of an overlong line is left as one.
    """
    for number, line in enumerate(text.split("\n"), 1):
        if fields := line.partition(comment)[0].split(None, 64):
            yield number, fields


def quoted(fields: list[str]) -> str:
    """The start of a line, for a message."""
    line = " ".join(field[:61] for field in fields[:60])
    return repr(line if len(line) <= 60 else line[:57] + "...")
