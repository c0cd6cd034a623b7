"""A table's machine: a row for each state, a column for each symbol, and the next state in a cell.

Every next state must have a row. That check is what stops a title, a note or a table of another
kind from passing for part of a machine.
"""

import re
from typing import NamedTuple

from hardwire.automata.machine import Machine
from hardwire.formats.documents import suggestion
from hardwire.formats.labels import interpret
from hardwire.formats.likely_mistakes import silent_labels
from hardwire.formats.machine_builder import MachineBuilder
from hardwire.formats.options import Options
from hardwire.formats.table.grid import ACCEPTING, BOTH, START, Row, no_start, rows_of
from hardwire.support import limits
from hardwire.support.errors import HardwireError, listing

_MARK = re.compile(rf"'?\s*+(?:(?P<both>{BOTH})|(?P<start>{START})|(?P<accepting>{ACCEPTING}))\s*+")
_NO_MOVE = frozenset({"", "-", "--", "–", "—", "∅", "Ø", "ø", "φ", "ϕ", "Φ", "{}", "{ }"})
_CORNER = re.compile(r"(?i)|.*(?:stat|δ|delta|\\|/).*|q")
_OUTPUT = re.compile(r"(?i)outputs?")
# A bare 'accept' is a symbol of many protocols.
_FLAG = re.compile(r"(?i)(?!accept$)(?:is[ _]?)?(?:accept(?:s|ing)?|final)(?:[ _]?state)?\??")
_YES = frozenset({"1", "yes", "y", "true", "x", "*", "✓"})
_NO = frozenset({"0", "no", "n", "false", "", "-"})


class _State(NamedTuple):
    name: str
    is_start: bool
    accepts: bool
    cells: list[str]
    line: int


def parse(text: str, options: Options) -> Machine:
    header, body = _header_and_body(_with_marks_joined(rows_of(text)))
    columns = header.cells[1:]
    states = _states(body, len(columns), options)
    names = _Names(states)
    _require_header(header, names)
    starts = [state.name for state in states if state.is_start]
    if not starts:
        raise no_start()
    accepting = [state.name for state in states if state.accepts]
    accepting += _flagged(columns, states, names, options)
    outputs = None if accepting else _take_column(_OUTPUT, columns, states, options)
    is_mealy = outputs is None and any(names.has_output(c) for q in states for c in q.cells)
    builder = _moves(columns, header.line, states, names, is_mealy, options)
    interpret(builder, options, options.alphabet)
    if is_mealy and accepting:
        options.doubt(
            "accepting",
            "the cells have outputs, so this is read as a Mealy machine, which has no accepting "
            "states. Remove the stars, or the outputs.",
        )
    if is_mealy:
        return builder.mealy(starts, options.alphabet)
    if outputs is not None:
        return builder.moore(starts, outputs, options.alphabet)
    if not accepting:
        options.doubt(
            "accepting", "no state has a star, so the language is empty. Mark each as in '*q1'."
        )
    return builder.acceptor(starts, accepting, options.alphabet)


def _unmarked(cell: str) -> tuple[str, set[str]]:
    """A state's name, and the kinds of mark around it."""
    marks, place = set(), 0
    while mark := _MARK.match(cell, place):
        marks.add(str(mark.lastgroup))
        place = mark.end()
    name = cell[place:]
    if name.endswith(("*", "∗")):
        marks.add("italic" if "accepting" in marks else "accepting")
        name = name[:-1].removesuffix("^").strip()
    return name, marks


def _with_marks_joined(rows: list[Row]) -> list[Row]:
    """Marks may have columns of their own, and a sheet may have empty columns at its left."""
    start = next((row for row in rows if _is_start_row(row)), None)
    if start is None:
        raise no_start()
    column = next((k for k, cell in enumerate(start.cells) if _unmarked(cell)[0]), 0)
    return [
        Row(line, [" ".join(cells[: column + 1]).strip(), *cells[column + 1 :]])
        for line, cells in rows
    ]


def _is_start_row(row: Row) -> bool:
    marks = _unmarked(" ".join(row.cells[:50]).strip())[1]
    return len(row.cells) > 1 and not marks.isdisjoint({"start", "both"})


def _filled(row: Row) -> int:
    """The number of cells up to the last that is not empty."""
    return max((k + 1 for k, cell in enumerate(row.cells) if cell), default=0)


def _header_and_body(rows: list[Row]) -> tuple[Row, list[Row]]:
    """The header is the first of the widest rows above the start state. Titles stand above it."""
    marked = (k for k, row in enumerate(rows) if _is_start_row(row) or _is_starred_row(row))
    if (first_marked := next(marked, None)) is None:
        raise no_start()
    above = rows[:first_marked]
    if not above or max(map(_filled, above)) < 2:
        raise _no_header(rows[first_marked].line)
    named = [
        k for k, row in enumerate(above) if _filled(row) > 1 and _CORNER.fullmatch(row.cells[0])
    ]
    widest = max(map(_filled, above))
    place = next(k for k in (*named, *range(len(above))) if _filled(above[k]) == widest)
    header = Row(above[place].line, above[place].cells[:widest])
    if "" in header.cells[1:]:
        raise HardwireError(f"line {header.line}: a column has no symbol above it. Give it one.")
    return header, rows[place + 1 :]


def _is_starred_row(row: Row) -> bool:
    return _filled(row) > 1 and "accepting" in _unmarked(row.cells[0])[1]


def _no_header(line: int) -> HardwireError:
    return HardwireError(
        f"line {line}: this is a state's row, with no header above it. Begin the table with a row "
        "such as 'state,a,b', which has a cell above every column."
    )


def _states(body: list[Row], width: int, options: Options) -> list[_State]:
    limits.STATES.check(len(body), "the machine")
    limits.TRANSITIONS.check(len(body) * width, "the machine")
    cells_seen = {cell for row in body for cell in row.cells[1:]}
    mentioned = cells_seen.union(*(_members(cell.partition("/")[0]) for cell in cells_seen))
    states = []
    for row in body:
        name, marks = _unmarked(row.cells[0])
        is_sentence = re.search(r"[\s:=]", name) or len(row.cells) == 1
        if _filled(row) == 1 and is_sentence and name not in mentioned:
            continue  # A note, such as "* marks an accepting state".
        if not name or "italic" in marks:
            fault = "a star on each side of its name" if name else "no state's name"
            raise HardwireError(f"line {row.line}: the row has {fault}. Write it as in '*q1'.")
        if _filled(row) > width + 1:
            raise HardwireError(
                f"line {row.line}: the row has {_filled(row)} cells, but the header has "
                f"{width + 1}. Give each column a header, and write several states as {{p,q}}."
            )
        cells = row.cells[1 : width + 1]
        if 0 < len(cells) < width:
            options.doubt(
                "short",
                f"line {row.line}: the row is shorter than the header, so its last moves are "
                "taken to be missing. Write '-' for a missing move.",
            )
        cells += [""] * (width - len(cells))
        is_start, accepts = marks & {"start", "both"}, marks & {"accepting", "both"}
        states.append(_State(name, bool(is_start), bool(accepts), cells, row.line))
    return states


class _Names:
    """The states that a cell names."""

    def __init__(self, states: list[_State]) -> None:
        self.lines: dict[str, int] = {}
        for state in states:
            if self.lines.setdefault(state.name, state.line) != state.line:
                raise HardwireError(
                    f"line {state.line}: the state {state.name[:60]!r} has a row already, on line "
                    f"{self.lines[state.name]}. Give it one, and write several targets as {{p,q}}."
                )
        # The subset construction names its states for sets, which may be written in any order.
        self.sets = {frozenset(_members(name)): name for name in self.lines if name[0] in "{["}

    def find(self, cell: str) -> list[str] | None:
        """None if the cell names a state that has no row."""
        if cell in self.lines:
            return [cell]
        if cell in _NO_MOVE:
            return []
        if re.fullmatch(r"\d++\.0", cell):  # pandas writes a column that has gaps as floats.
            cell = cell.removesuffix(".0")
        members = _members(cell)
        if frozenset(members) in self.sets:
            return [self.sets[frozenset(members)]]
        names = [name if name in self.lines else _unmarked(name)[0] for name in members]
        return names if all(name in self.lines for name in names) else None

    def has_output(self, cell: str) -> bool:
        return "/" in cell and self.find(cell) is None

    def require(self, cell: str, line: int) -> list[str]:
        if (found := self.find(cell)) is None:
            known = list(self.lines)
            raise HardwireError(
                f"line {line}: {cell[:60]!r} is not among the states {listing(known)}. "
                f"{suggestion(cell, known[:1000])}Give every state a row, and write '-' for none."
            )
        return found


def _members(cell: str) -> list[str]:
    inside = cell[1:-1] if cell[:1] + cell[-1:] in ("{}", "[]") else cell
    return [member.strip() for member in inside.split(",")]


def _require_header(header: Row, names: _Names) -> None:
    """Where the header is missing, the first state's row would otherwise be taken for it."""
    corner, *symbols = header.cells
    is_title = _CORNER.fullmatch(corner) or ("".join(symbols).isdigit() and not corner.isdigit())
    if not is_title and all(names.find(cell) is not None for cell in symbols):
        raise _no_header(header.line)


def _take_column(
    titles: re.Pattern[str], columns: list[str], states: list[_State], options: Options
) -> dict[str, str] | None:
    """Remove the column that has one of these titles, and return each state's cell in it."""
    for place, title in enumerate(columns):
        if titles.fullmatch(title) and title not in options.listed:
            del columns[place]
            return {state.name: state.cells.pop(place) for state in states}
    return None


def _flagged(
    columns: list[str], states: list[_State], names: _Names, options: Options
) -> list[str]:
    """The accepting states, from a column of yes and no."""
    flags = _take_column(_FLAG, columns, states, options)
    for state, flag in (flags or {}).items():
        if flag.lower() not in _YES | _NO:
            raise HardwireError(
                f"line {names.lines[state]}: {flag[:60]!r} should say whether the state accepts. "
                "Write yes or no. If the column is a symbol's, list it in alphabet= (--alphabet)."
            )
    return [state for state, flag in (flags or {}).items() if flag.lower() in _YES]


def _moves(
    columns: list[str],
    line: int,
    states: list[_State],
    names: _Names,
    is_mealy: bool,
    options: Options,
) -> MachineBuilder:
    symbols = [options.alternatives(title, line, "one symbol") for title in columns]
    lines = dict.fromkeys((symbol for some in symbols for symbol in some), line)
    if len(lines) < sum(map(len, symbols)):
        raise HardwireError(f"line {line}: a symbol heads two columns. Give it one.")
    limits.EXPANSION.check((len(lines) - len(columns)) * len(states), "the lists in the header")
    silent = silent_labels(lines, "mealy" if is_mealy else options.kind or "nfa", options)
    builder = MachineBuilder(state.name for state in states)
    builder.declare((symbol for symbol in lines if symbol not in silent), line)
    for state in states:
        for some, cell in zip(symbols, state.cells, strict=True):
            targets, output = cell, ""
            if is_mealy and cell not in _NO_MOVE:
                targets, slash, output = (part.strip() for part in cell.partition("/"))
                if not slash:
                    raise HardwireError(
                        f"line {state.line}: {cell[:60]!r} has no output, but other cells have "
                        "one. Write each as 'state/output'."
                    )
            for target in names.require(targets, state.line):
                for symbol in some:
                    label = "" if symbol in silent else symbol
                    builder.add(state.name, label, target, output, state.line)
    return builder
