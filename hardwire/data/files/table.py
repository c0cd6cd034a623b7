"""CSV, as spreadsheets save it and as they can safely open it."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from hardwire.data.columns import Columns, Label, Warn
from hardwire.data.files.header import find_layout, rows
from hardwire.data.files.printed import list_items, looks_printed
from hardwire.data.files.records import (
    STRAY_MARK,
    Record,
    from_records,
    is_verdict,
    load_json,
    to_records,
)
from hardwire.support import limits
from hardwire.support.errors import HardwireError, naming
from hardwire.support.text import LAMBDA_SIGNS

_LISTS = ("outputs", "dead", "actions")
_NOT_PLAIN = ("=", "+", "-", "@", "#", '"', '["', "[null")  # Formulas, comments and JSON.
_COMMENT = re.compile(r"#++(\s|$)")
_PROSE = re.compile(r"#++\s.*\w\w", re.DOTALL)  # Unlike a word with its symbols apart, "# a b".


def parse(text: str, alphabet: Sequence[str] | None, warn: Warn) -> Columns:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # One word may fill the file.
    layout = find_layout(text, warn)
    delimiter, fields = layout.delimiter, layout.fields
    # A comma after a quotation mark may be within a cell, in a JSON list.
    limits.ITEMS.check(text.count(delimiter) - text.count(f'"{delimiter}'), "the file")
    needed = max(place for place, field in enumerate(fields) if field) + 1
    records, doubted = [], []
    for line, cells in rows(text, delimiter, strict=True):
        if line <= layout.header_line:
            continue
        fits = len(cells) >= needed and not any(cells[len(fields) :])
        if cells[0].startswith("#") and not _is_word(cells, fields, alphabet, fits=fits):
            if _could_be_a_word(cells, fields, alphabet, fits=fits):
                doubted.append(line)
            continue
        with naming(f"line {line}"):
            if not fits:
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
    if doubted:
        warn(
            f"line {doubted[0]} begins with # and has no label, so it is left out as a comment. "
            'If it holds a word, write that as a JSON list, such as ["#", "a"].'
        )
    if alphabet is None:
        _refuse_numbers(records)
    return from_records(records, alphabet, warn, lists_are_text=True)


def _is_word(
    cells: list[str], fields: list[str | None], alphabet: Sequence[str] | None, *, fits: bool
) -> bool:
    """Whether a row that begins with # holds a word, and not a comment."""
    row = dict(zip(fields, cells, strict=False))
    if not fits or not is_verdict(row.get("label", "")):
        return False
    if row.get("label") or row.get("output"):
        return True
    if fields[0] != "word":
        return bool(row["word"])
    if alphabet is not None:
        return _can_begin_with_hash(alphabet)
    return not _PROSE.match(cells[0])


def _could_be_a_word(
    cells: list[str], fields: list[str | None], alphabet: Sequence[str] | None, *, fits: bool
) -> bool:
    """Whether leaving out a row that begins with # deserves a warning."""
    if fields[0] != "word" or (alphabet is not None and not _can_begin_with_hash(alphabet)):
        return False
    if not _COMMENT.match(cells[0]):
        return True
    return fits and not any(cells[1:])


def _can_begin_with_hash(alphabet: Sequence[str]) -> bool:
    return any(symbol.startswith("#") for symbol in alphabet)


def _refuse_numbers(records: list[tuple[int, Record]]) -> None:
    """pandas prints a column of digits that has an empty cell as ``10.0``, less leading zeros."""
    typed = [(line, r["word"]) for line, r in records if isinstance(r["word"], str) and r["word"]]
    if typed and all(re.fullmatch(r"\d+\.0", word) for _, word in typed):
        line, word = typed[0]
        raise HardwireError(
            f"line {line}: the words seem to have been turned into numbers, such as "
            f"{word:.60}. Save the column as text, or give the alphabet if these are words."
        )


def _value(field: str, cell: str, alphabet: Sequence[str] | None) -> Any:
    if match := re.fullmatch('="([^"]*)"', cell):  # A spreadsheet's way to keep leading zeros.
        cell = match[1]
    if field == "output":
        if cell.startswith('"') or cell == "null":
            return load_json(cell)
        return cell or None
    if cell.startswith(('["', "[null")):
        return load_json(cell)
    if field == "word" and re.fullmatch(r"\d([.,]\d+)?E\+\d\d+", cell) and alphabet is None:
        raise HardwireError(
            f"a spreadsheet seems to have turned a word into the number {cell}. Format the column "
            "as text and type the word again, or give the alphabet if this is a word."
        )
    if field not in _LISTS:
        return cell
    printed = list_items(cell)
    if printed is None:
        return cell.split()
    return [None if item == "None" else item for item in printed]


def render(sample: Columns) -> str:
    """Symbols stand apart, so that a spreadsheet does not read 007 as 7."""
    names, records = to_records(sample)
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(names)
    long_symbols = any(len(symbol) > 1 for symbol in sample.alphabet or ())
    # A transducer has no sign for "no output" but JSON's, as any other could be an output.
    unknown = "?" if "label" in names else None
    for word, label, *rest in records:
        others = [_list_cell(item, unknown) if isinstance(item, tuple) else item for item in rest]
        writer.writerow([_word_cell(word, long_symbols), _label_cell(label, unknown), *others])
    return stream.getvalue()


def _word_cell(word: Sequence[str], long_symbols: bool) -> str:
    """A JSON list wherever the symbols with spaces between would not read back as they are."""
    if len(word) == 1 and (long_symbols or word[0] in LAMBDA_SIGNS):
        return _json(word)
    if long_symbols and any(map(STRAY_MARK.fullmatch, word)):
        return _json(word)
    return _list_cell(word, None)


def _label_cell(label: Label, unknown: str | None) -> str:
    if label is None:
        return unknown or "null"  # An empty cell could leave a row that is skipped as blank.
    if isinstance(label, bool):
        return str(int(label))
    return label if _is_plain(label) and label != "null" else _json(label)


def _list_cell(items: Sequence[Label], unknown: str | None) -> str:
    texts = []
    for item in items:
        if item is None and unknown is None:
            return _json(items)
        texts.append(item if isinstance(item, str) else _label_cell(item, unknown))
    cell = " ".join(texts)
    if cell.split() != texts or looks_printed(cell) or (cell and not _is_plain(cell)):
        return _json(items)
    return cell


def _is_plain(text: str) -> bool:
    exact = text.isprintable() and unicodedata.is_normalized("NFC", text)
    return exact and text.strip() == text != "" and not text.startswith(_NOT_PLAIN)


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)
