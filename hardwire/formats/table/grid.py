"""The rows and cells of a table in CSV, TSV or Markdown."""

import csv
import html
import io
import re
from typing import NamedTuple

from hardwire.support import limits
from hardwire.support.errors import HardwireError

# An arrow before a state marks the start. One that points back marks an accepting state.
START = r"[-=–—]{0,2}>|[→⇒⟶➔➜]"
BOTH = r"<-{1,2}>|↔"
ACCEPTING = r"[*∗★]|<-{1,2}|←"

_ARROW = rf"(?:{START}|{BOTH}|-?&gt;|&rarr;|\\(?:to|rightarrow)\b)"
# The first cell that is not empty has the arrow. The group is the separator that ends that cell.
_START_ROW = re.compile(
    rf"""(?m)^(?:[ \t|,;"'`$*∗★]|\\\*)*+{_ARROW}(?:\{{[^{{}}\n]*+\}}|[^\n,;|\t])*+([,;|\t])"""
)
_RULE = re.compile(r"[ |:+]*+[-=][-=|:+ ]*+")
_SEPARATORS = "\t;|,"
_TEX = {r"\to": "→", r"\rightarrow": "→", r"\emptyset": "∅", r"\varnothing": "∅", r"\ast": "*"}


class Row(NamedTuple):
    line: int
    cells: list[str]


def has_start_row(text: str) -> bool:
    return _START_ROW.search(text) is not None


def rows_of(text: str) -> list[Row]:
    """The rows that are not empty. Of a page of Markdown, those of the table that has an arrow."""
    limits.ITEMS.check(sum(map(text.count, _SEPARATORS)), "the table")
    lines = text.split("\n")
    rows = _markdown(lines) if any(map(_is_rule, lines)) else _separated(text)
    return [row for row in rows if any(row.cells)]


def _separated(text: str) -> list[Row]:
    start = _START_ROW.search(text)
    if start is None:
        raise no_start()
    # The separator ends the start state's cell, unless that sign was inside a quoted name.
    line = text[start.start() :].partition("\n")[0]
    outside = re.sub(r'"[^"]*+"|\{[^{}]*+\}', "", line)
    separator = start[1] if start[1] in outside else max(_SEPARATORS, key=outside.count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows, line_number = [], 1
    try:
        for cells in reader:
            if cells and not cells[0].lstrip().startswith(("# ", "// ")):
                rows.append(Row(line_number, _with_sets_whole(cells, separator)))
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise HardwireError(f"line {line_number}: {error}. Close every quote.") from None
    return rows


def _with_sets_whole(cells: list[str], separator: str) -> list[str]:
    """People type {p,q} without the quotes that its comma needs."""
    cells = [cell.strip() for cell in cells]
    if separator != "," or "{" not in "".join(cells):
        return cells
    whole: list[str] = []
    opened = None
    for cell in cells:
        whole.append(cell)
        if re.fullmatch(r"[^\w{}]*+\{[^{}]++", cell):
            opened = len(whole) - 1
        elif opened is not None and re.fullmatch(r"[^{}]++\}\W*+", cell):
            whole[opened:], opened = [",".join(whole[opened:])], None
    return whole


def _markdown(lines: list[str]) -> list[Row]:
    """A table ends at a line of prose, or where a header and its rule follow an empty line."""
    tables: list[list[int]] = [[]]
    for place, line in enumerate(lines):
        if _is_rule(line):
            rows = tables[-1]
            if len(rows) > 1 and not lines[rows[-1] - 1].strip():
                tables.append([rows.pop()])
        elif line.strip() and not line.lstrip().startswith("<!--"):
            if "|" in line and not line.startswith("# "):
                tables[-1].append(place)
            elif tables[-1]:
                tables.append([])
    marked = [rows for rows in tables if any(has_start_row(lines[place]) for place in rows)]
    if not marked:
        raise no_start()
    if len(marked) > 1:
        raise HardwireError(f"line {marked[1][0] + 1}: a second table begins here. Keep one.")
    return [Row(place + 1, _markdown_cells(lines[place].strip())) for place in marked[0]]


def _is_rule(line: str) -> bool:
    return ("|" in line or "+-" in line or "+=" in line) and bool(_RULE.fullmatch(line.strip()))


def _markdown_cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.removeprefix("|"))
    if not cells[-1]:
        cells.pop()
    return [_unformatted(cell.strip()) for cell in cells]


def _unformatted(cell: str) -> str:
    """A cell as it is shown: without bold, code and TeX's signs, and with escapes undone."""
    if cell.isalnum():
        return cell
    limits.EXPANSION.check(len(cell), "a cell")
    if code := re.fullmatch(r"`([^`]++)`", cell):
        return code[1].strip()
    cell = re.sub(r"\*\*((?:\\\*|[^*])++)\*\*|`([^`]++)`|\$([^$]++)\$", r"\1\2\3", cell)
    cell = re.sub(r"\\[a-z]++", lambda command: _TEX.get(command[0], command[0]), cell)
    cell = re.sub(r"\\([^\w\s])", r"\1", re.sub(r"</?su[bp]>", "", cell))
    return html.unescape(cell).strip()


def no_start() -> HardwireError:
    return HardwireError(
        "no row of the table begins with an arrow, so there is no start state. Mark it as in "
        "'->q0', with the states in the first column and a column for each symbol. If the file "
        "holds labelled words, read it with hardwire.Sample.read."
    )
