"""CSV, as spreadsheets save it and as they can safely open it."""

import ast
import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from hardwire.data.records import (
    EMPTY_WORD_SIGNS,
    FIELDS,
    Record,
    from_records,
    load_json,
    to_records,
    verdict,
)
from hardwire.data.sample import Sample
from hardwire.support import limits
from hardwire.support.errors import HardwireError, naming

_DELIMITERS = ",;\t|"
_TITLE_ROWS = 50  # How far down to look for the header.
_HEAD = 1_000_000  # In characters, for rows that are very long.
_LISTS = ("outputs", "dead", "actions")
_NOT_PLAIN = ("=", "+", "-", "@", "#", '"', '["', "[null")  # Formulas, comments and JSON.
_ITEM = r"""(?:'[^'\\\n]++'|0|[1-9][0-9]{0,17}+)"""
_PRINTED = re.compile(
    rf"\[(?:{_ITEM}(?:, {_ITEM})*+)?\]|\((?:{_ITEM}(?:,|(?:, {_ITEM})++)(?=\)))?\)"
)
_ADVICE = "Put a header such as word,label above the words."


def parse(text: str, alphabet: Sequence[str] | None) -> Sample:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # One word may fill the file.
    delimiter, header_line, fields = _find_header(text[:_HEAD]) or _guess_columns(text)
    # A comma after a quotation mark may be within a cell, in a JSON list.
    limits.ITEMS.check(text.count(delimiter) - text.count(f'"{delimiter}'), "the file")
    needed = max(place for place, field in enumerate(fields) if field) + 1
    records = []
    for line, cells in _rows(text, delimiter, strict=True):
        if line <= header_line or _is_comment(cells, fields):
            continue
        with naming(f"line {line}"):
            if len(cells) < needed or any(cells[len(fields) :]):
                raise HardwireError(
                    f"the row has {len(cells)} cells, but the table has {len(fields)} columns. "
                    f"Quote a word that holds {delimiter!r}."
                )
            record: Record = {
                field: _value(field, cell, alphabet)
                for field, cell in zip(fields, cells, strict=False)
                if field
            }
        records.append((line, record))
    _undo_printing(records, alphabet)
    return from_records(records, alphabet)


def _undo_printing(records: list[tuple[int, Record]], alphabet: Sequence[str] | None) -> None:
    """pandas prints a column of lists as ``['a', 'b']``, and one of digits as ``10.0``."""
    typed = [(line, r) for line, r in records if isinstance(r["word"], str) and r["word"]]
    cells = [record["word"] for _, record in typed]
    lists = "," not in (alphabet or ()) and all(map(_PRINTED.fullmatch, cells))
    if lists and any(", " in cell or "'" in cell for cell in cells):
        for _, record in typed:
            record["word"] = list(ast.literal_eval(record["word"]))
    elif cells and alphabet is None and all(re.fullmatch(r"\d+\.0", cell) for cell in cells):
        raise HardwireError(
            f"line {typed[0][0]}: the words seem to have been turned into numbers, such as "
            f"{cells[0]:.60}. Save the column as text, or give the alphabet if these are words."
        )


def _is_comment(cells: list[str], fields: list[str | None]) -> bool:
    """A word may begin with # too, but then its row has a label."""
    if not cells[0].startswith("#"):
        return False
    if "label" in fields:
        label = cells[fields.index("label") :][:1]
        return not (any(label) and _is_label(label[0]))
    return len(fields) > 1 and not any(cells[1:])


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the line that it starts on."""
    stream = (line + "\n" for line in text.split("\n"))  # StringIO takes four bytes a character.
    reader, line = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict), 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise HardwireError(f"line {line}: {error}. Check the row's quotation marks.") from None


def _find_header(text: str) -> tuple[str, int, list[str | None]] | None:
    """The delimiter and the early row that name the most known columns, a word's among them."""
    found = []
    for delimiter in _DELIMITERS:
        for line, cells in islice(_rows(text, delimiter), _TITLE_ROWS):
            fields = [FIELDS.get(cell.lower()) for cell in cells]
            if "word" in fields:
                found.append((delimiter, line, fields))
    if not found:
        return None
    best = max(found, key=lambda header: (len(set(header[2]) - {None}), -header[1], len(header[2])))
    named = [field for field in best[2] if field]
    if twice := [field for field in named if named.count(field) > 1]:
        raise HardwireError(f"line {best[1]}: two columns could be the {twice[0]}. Rename one.")
    if "label" not in named and "output" not in named and len(best[2]) > len(named):
        raise HardwireError(f"line {best[1]}: no column is called 'label'. Rename the right one.")
    return best


def _guess_columns(text: str) -> tuple[str, int, list[str | None]]:
    """With no header, two columns will do if just one of them holds nothing but labels."""
    for delimiter in _DELIMITERS:
        rows = [cells for _, cells in _rows(text, delimiter)] if delimiter in text else []
        if rows and all(len(cells) == 2 for cells in rows):
            first, second = (all(map(_is_label, column)) for column in zip(*rows, strict=True))
            if first != second:
                return delimiter, 0, ["label", "word"] if first else ["word", "label"]
    raise HardwireError(f"cannot tell which column holds the words. {_ADVICE}")


def _is_label(cell: str) -> bool:
    try:
        verdict(cell)
    except HardwireError:
        return False
    return True


def _value(field: str, cell: str, alphabet: Sequence[str] | None) -> Any:
    if match := re.fullmatch('="([^"]*)"', cell):  # A spreadsheet's way to keep leading zeros.
        cell = match[1]
    if field == "output":
        return load_json(cell) if cell.startswith('"') or cell == "null" else cell or None
    if cell.startswith(('["', "[null")):
        return load_json(cell)
    if field == "word" and re.fullmatch(r"\d([.,]\d+)?E\+\d\d+", cell) and alphabet is None:
        raise HardwireError(
            f"a spreadsheet seems to have turned a word into the number {cell}. Format the column "
            "as text and type the word again, or give the alphabet if this is a word."
        )
    return cell.split() if field in _LISTS else cell


def render(sample: Sample) -> str:
    """Symbols stand apart, so that a spreadsheet does not read 007 as 7."""
    names, rows = to_records(sample)
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(names)
    long_symbols = any(len(symbol) > 1 for symbol in sample.alphabet)
    unknown = "?" if "label" in names else None
    for word, label, *rest in rows:
        alone = len(word) == 1 and (long_symbols or word[0] in EMPTY_WORD_SIGNS)
        # A row of empty cells would be skipped as blank.
        cell = "null" if label is None and unknown is None else _label_cell(label)
        writer.writerow(
            [
                _json(word) if alone else _list_cell(word, None),
                cell,
                *(_list_cell(item, unknown) if isinstance(item, tuple) else item for item in rest),
            ]
        )
    return stream.getvalue()


def _label_cell(label: bool | str | None) -> str:
    if not isinstance(label, str):
        return "?" if label is None else str(int(label))
    return label if _is_plain(label) and label != "null" else _json(label)


def _list_cell(items: Sequence[bool | str | None], unknown: str | None) -> str:
    texts = [unknown if i is None else i if isinstance(i, str) else str(int(i)) for i in items]
    cell = " ".join(text or "" for text in texts)
    return cell if cell.split() == texts and (not cell or _is_plain(cell)) else _json(items)


def _is_plain(text: str) -> bool:
    exact = text.isprintable() and unicodedata.is_normalized("NFC", text)
    return exact and text.strip() == text != "" and not text.startswith(_NOT_PLAIN)


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)
