"""Finding the columns of a table of words: from its header, or else from what they hold."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from hardwire.data.columns import Warn
from hardwire.data.files.records import FIELDS, is_verdict
from hardwire.support.errors import HardwireError

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 50  # How far down to look for the header.
_HEAD = 1_000_000  # In characters, for rows that are very long.
_REMARK = re.compile(r"#++(\s|$)|sep=")  # A comment, or Excel's line that names the delimiter.
# It begins with the space, and only then looks back, because a search for one character is quick.
_INNER_SPACE = re.compile(r" (?<=\S ) *+\S")


@dataclass(frozen=True, slots=True)
class Layout:
    """The rows after ``header_line``, which is 0 with no header, have these ``fields``.

    A field of None is a column that is ignored.
    """

    delimiter: str
    header_line: int
    fields: list[str | None]


def rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the line that it starts on."""
    stream = (line + "\n" for line in text.split("\n"))  # StringIO takes four bytes a character.
    reader, line = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict), 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise HardwireError(f"line {line}: {error}. Check the row's quotation marks.") from None


def find_layout(text: str, warn: Warn) -> Layout:
    """Rows above a header are left out, but never in silence if they could be words."""
    header = _likeliest_header(text[:_HEAD])
    if header is None:
        return _require(_without_header(text))
    above = [
        (line, cells)
        for line, cells in islice(rows(text[:_HEAD], header.delimiter), _TITLE_ROWS)
        if line < header.header_line and not _REMARK.match(cells[0])
    ]
    named = [field for field in header.fields if field]
    # Words such as "text" and "input" are names of columns too.
    bare = _without_header(text) if above and named == ["word"] else None
    if bare and all(_could_be_a_row(cells, bare.fields) for _, cells in above):
        if len(bare.fields) == 1:  # No label beside it shows that the row is no header.
            warn(
                f"line {header.header_line} is read as a word, though it could be a header. If "
                "it is one, delete the lines above it."
            )
        return bare
    _require_clear_names(header)
    for line, cells in above:
        if _could_be_a_row(cells, header.fields):
            warn(
                f"line {line} is left out, because line {header.header_line} is taken for the "
                "header. If it holds a word, put a header on the first line."
            )
            break
    return header


def _likeliest_header(text: str) -> Layout | None:
    """The early row that names the most known columns, a word's among them. The first wins ties."""
    found = []
    for delimiter in _DELIMITERS:
        for line, cells in islice(rows(text, delimiter), _TITLE_ROWS):
            fields = [FIELDS.get(cell.lower()) for cell in cells]
            if "word" in fields:
                found.append(Layout(delimiter, line, fields))

    def merit(header: Layout) -> tuple[int, int, int]:
        return len(set(header.fields) - {None}), -header.header_line, len(header.fields)

    return max(found, key=merit, default=None)


def _require_clear_names(header: Layout) -> None:
    named, place = [field for field in header.fields if field], f"line {header.header_line}"
    for field in dict.fromkeys(named):
        if named.count(field) > 1:
            raise HardwireError(f"{place}: two columns could be the {field}. Rename one.")
    if "label" not in named and "output" not in named and len(header.fields) > len(named):
        raise HardwireError(f"{place}: no column is called 'label'. Rename the right one.")


def _could_be_a_row(cells: list[str], fields: list[str | None]) -> bool:
    row = dict(zip(fields, cells, strict=False))
    if "label" in fields:
        return bool(row.get("label")) and is_verdict(row["label"])
    if "output" in fields:
        return bool(row.get("output"))
    return len(cells) == len(fields)


def _without_header(text: str) -> Layout | None:
    """A plain list of words, or two columns of which just one holds nothing but labels."""
    # A line that has two parts may be a word and its label.
    two_parts = any(mark in text for mark in f"{_DELIMITERS}:\xa0") or _INNER_SPACE.search(text)
    if not two_parts:
        first_line = text.lstrip().partition("\n")[0].strip()
        names_another_column = FIELDS.get(first_line.lower()) not in (None, "word")
        return None if names_another_column else Layout(",", 0, ["word"])
    for delimiter in _DELIMITERS:
        if delimiter not in text:
            continue
        table = [cells for _, cells in rows(text, delimiter) if not _is_remark(cells)]
        if table and all(len(cells) == 2 for cells in table):
            first, second = (all(map(is_verdict, column)) for column in zip(*table, strict=True))
            if first != second:
                return Layout(delimiter, 0, ["label", "word"] if first else ["word", "label"])
    return None


def _is_remark(cells: list[str]) -> bool:
    return len(cells) == 1 and cells[0].startswith("#")


def _require(layout: Layout | None) -> Layout:
    if layout is None:
        raise HardwireError(
            "cannot tell which column holds the words. Put a header such as word,label above them."
        )
    return layout
