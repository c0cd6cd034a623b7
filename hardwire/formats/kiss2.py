"""KISS2: a Mealy machine over bit strings, in rows of ``input state next-state output``."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from hardwire.automata.finite import Mealy
from hardwire.automata.names import choose_alphabet
from hardwire.formats.labels.bits import values_matching
from hardwire.formats.lines import quoted, records
from hardwire.formats.machine_builder import Numbering, mealy_from_tables
from hardwire.formats.options import Options
from hardwire.support import limits
from hardwire.support.arrays import Ints
from hardwire.support.errors import HardwireError, listing

_ANY = ("*", "ANY", "-")
_SETTINGS = (".i", ".o", ".p", ".s", ".r")
_WITHOUT_EFFECT = (".ilb", ".ob", ".code", ".type", ".model", ".inputs", ".outputs", ".kiss")
_ENDS = (".e", ".end", ".end_kiss")
_UNSET, _UNSPECIFIED = -1, -2


class _Row(NamedTuple):
    line: int
    reads: str
    source: str
    target: str
    output: str


def parse(text: str, options: Options) -> Mealy:
    options.refuse_guards("KISS2, which is always read as bits,")
    header, lines = _split(text)
    bits, output_bits = _count(header, ".i"), _count(header, ".o")
    limits.TRANSITIONS.check(
        sum(2 ** fields[0].count("-", 0, bits) for _, fields in lines), "the table"
    )
    rows = [_row(line, fields, bits, output_bits) for line, fields in lines]
    named = dict.fromkeys(q for row in rows for q in (row.source, row.target) if q not in _ANY)
    states = {state: q for q, state in enumerate(named)}
    if not states:
        raise HardwireError("the table names no state. Add rows of 'input state next output'.")
    start = header.get(".r", next(iter(states)))
    if start not in states:
        raise HardwireError(f"the reset state {start!r} is not among {listing(list(states))}.")
    for key, found, noun in ((".p", len(rows), "rows"), (".s", len(states), "states")):
        if key in header and _count(header, key) != found:
            options.doubt(
                key, f"{key} promises {header[key]} {noun}, but there are {found}. Is it cut short?"
            )
    symbols = [format(letter, f"0{bits}b") for letter in range(2**bits)]
    alphabet = choose_alphabet(symbols, options.alphabet)
    limits.TRANSITIONS.check(len(states) * len(alphabet), "the machine")
    outputs = Numbering()
    table, said = _tabulate(rows, states, alphabet, bits, outputs)
    return mealy_from_tables(states, alphabet, start, table, said, list(outputs))


def _split(text: str) -> tuple[dict[str, str], list[tuple[int, list[str]]]]:
    """The header's settings and the rows. A BLIF model around the table is passed over."""
    header: dict[str, str] = {}
    rows: list[tuple[int, list[str]]] = []
    wrapped, ended = re.search(r"(?i)\.start_kiss\s*\n", text) is not None, False
    inside = not wrapped
    for line, fields in records(text, "#"):
        key = fields[0].lower()
        if key == ".start_kiss" and (rows or ended):
            raise HardwireError(f"line {line}: a second table begins here. Keep one to a file.")
        if key == ".start_kiss" or key in _ENDS:
            ended = key in _ENDS
            inside = not (wrapped and ended)
        elif not inside or key in _WITHOUT_EFFECT:
            continue
        elif ended:
            raise HardwireError(f"line {line}: {quoted(fields)} follows the end of the table.")
        elif not key.startswith("."):
            rows.append((line, fields))
        elif key not in _SETTINGS or len(fields) != 2:
            raise HardwireError(
                f"line {line}: {quoted(fields)} is not a KISS2 header line. Those are "
                f"{listing(_SETTINGS)}, each with one value."
            )
        elif header.setdefault(key, fields[1]) != fields[1]:
            raise HardwireError(f"line {line}: {key} is given twice. Give it once.")
        elif key == ".i":
            limits.SYMBOLS.check(
                2 ** min(_count(header, key), 64), f"a machine with {fields[1]} input bits"
            )
    if rows and "->" in rows[0][1]:
        raise HardwireError(
            f"line {rows[0][0]}: 's0 -- in / out -> s1' is the '.kiss' of automata-learning "
            "tools, which is unrelated to KISS2 and names no start state. Save the machine as DOT."
        )
    return header, rows


def _count(header: dict[str, str], key: str) -> int:
    if key not in header:
        raise HardwireError(f"the header has no {key} line. KISS2 needs both .i and .o.")
    if not re.fullmatch(r"[0-9]{1,9}", header[key]) or (key == ".i" and int(header[key]) == 0):
        raise HardwireError(f"{key} is {header[key]!r}. It must be a positive whole number.")
    return int(header[key])


def _row(line: int, fields: list[str], bits: int, output_bits: int) -> _Row:
    if len(fields) != (4 if output_bits else 3):
        raise HardwireError(
            f"line {line}: {quoted(fields)} is not a row of 'input state next-state output'. "
            "Separate the fields with spaces, and put '#' before a remark."
        )
    row = _Row(line, fields[0], fields[1], fields[2], "".join(fields[3:]))
    for role, vector, size in (("input", row.reads, bits), ("output", row.output, output_bits)):
        if len(vector) != size or vector.strip("01-"):
            raise HardwireError(
                f"line {line}: the {role} {quoted([vector])} must be {size} of '0', '1' and '-', "
                f"as .{role[0]} says."
            )
    return row


def _tabulate(
    rows: list[_Row],
    states: dict[str, int],
    alphabet: tuple[str, ...],
    bits: int,
    outputs: Numbering,
) -> tuple[Ints, Ints]:
    """Next states and outputs. Rows for every state fill a last line, which others fall back on."""
    table = np.full((len(states) + 1, len(alphabet)), _UNSET, dtype=np.int32)
    said = table.copy()
    column = {symbol: a for a, symbol in enumerate(alphabet)}
    column_of = np.array([column[format(letter, f"0{bits}b")] for letter in range(2**bits)])
    spelled: list[str] = []

    def number(output: str) -> int:
        if outputs[output] == len(spelled):
            spelled.append(output)
        return outputs[output]

    @cache
    def matches(pattern: str) -> Ints:
        return np.take(column_of, values_matching(pattern))

    for row in rows:
        targets, says = table[states.get(row.source, -1)], said[states.get(row.source, -1)]
        letters, target = matches(row.reads), states.get(row.target, _UNSPECIFIED)
        before = says[letters]
        says[letters] = number(row.output)
        for earlier in sorted(set(before.tolist()) - {_UNSET}):
            shared = letters[before == earlier]
            merged, others = _merge(spelled[earlier], row.output), targets[shared]
            clash = (others >= 0) & (others != target) & (target >= 0)
            if merged is None or clash.any():
                raise _clash(rows, row, alphabet[shared[clash.argmax()]])
            says[shared] = number(merged)
        if target == _UNSPECIFIED:  # It does not undo a next state that another row gave.
            letters = letters[targets[letters] == _UNSET]
        targets[letters] = target
    falls_back = table[:-1] == _UNSET
    targets = np.where(falls_back, table[-1], table[:-1])
    targets[targets == _UNSPECIFIED] = -1
    return targets, np.where(falls_back, said[-1], said[:-1])


def _merge(first: str, second: str) -> str | None:
    """The bit pattern that satisfies both, if there is one."""
    pairs = list(zip(first, second, strict=True))
    if ("0", "1") in pairs or ("1", "0") in pairs:
        return None
    return "".join(b if a == "-" else a for a, b in pairs)


def _clash(rows: list[_Row], row: _Row, symbol: str) -> HardwireError:
    other = next(
        other
        for other in rows
        if (other.source == row.source or (other.source in _ANY and row.source in _ANY))
        and _merge(other.reads, symbol)
        and (
            _merge(other.output, row.output) is None
            or len({other.target, row.target} - set(_ANY)) > 1
        )
    )
    return HardwireError(
        f"the Mealy machine is nondeterministic: state {row.source!r} has two moves on the input "
        f"{symbol!r}, {quoted(list(other[1:]))} (line {other.line}) and "
        f"{quoted(list(row[1:]))} (line {row.line}). Rows that overlap must agree."
    )
