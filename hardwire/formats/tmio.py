"""turingmachine.io's YAML: a saved document, or the bare text from its editor."""

import re
from typing import Any

from hardwire.automata.turing import TuringMachine
from hardwire.formats import documents
from hardwire.formats.documents import Section, suggestion
from hardwire.formats.options import Options
from hardwire.support.errors import HardwireError

_NOTHING = (None, "null", "~")


def parse(text: str, options: Options) -> TuringMachine:
    document = documents.parse(text)
    if isinstance(document, Section) and isinstance(document.get("source code"), str):
        # In the usual block of text, blank lines in front keep the line numbers of the file.
        above = "\n" * document.lines.get("source code", 0)
        document = documents.parse(above + document["source code"])
    if not isinstance(document, Section):
        raise HardwireError("this is not a mapping with 'blank', 'start state' and 'table'.")
    document.require_keys(
        "the machine", ("blank", "start state", "table"), ("input", "synonyms", "name", "positions")
    )
    blank = options.blank or _symbol(document["blank"], document.place("blank"))
    table, synonyms = _mapping(document, "table"), _mapping(document, "synonyms")
    rows = {_state(state, table, table.place(state)): _mapping(table, state) for state in table}
    moves = []
    for state, row in rows.items():
        for key, action in row.items():
            if isinstance(action, str) and action not in ("L", "R") and action in synonyms:
                action = synonyms[action]
            write, shift, target = _action(action, state, table, row.place(key))
            moves += [(state, a, write, shift, target) for a in _keys(key, row.place(key))]
    accepting = [state for state in rows if state.lower() == "accept"]
    if any(rows[state] for state in accepting):
        options.doubt("accept", "the state 'accept' has moves, so it is not taken as a verdict.")
        accepting = []
    sample = document.get("input")
    used = {blank, *(sample if isinstance(sample, str) else "")}
    used.update(symbol for move in moves for symbol in move[1:3] if symbol)
    return TuringMachine(
        moves,
        start=_state(document["start state"], table, document.place("start state")),
        blank=blank,
        accepting=accepting or None,
        alphabet=sorted(used) if options.alphabet is None else options.alphabet,
        states=list(rows),
    )


def _mapping(parent: Section, key: str) -> Section:
    value = parent.get(key)
    if value in _NOTHING:
        return Section()
    if not isinstance(value, Section):
        raise HardwireError(f"{parent.place(key)}{key!r} must hold indented 'key: value' lines.")
    return value


def _state(name: Any, table: Section, place: str) -> str:
    if not isinstance(name, str) or name not in table:
        near = suggestion(str(name), [state for state in table if isinstance(state, str)][:1000])
        raise HardwireError(f"{place}the table has no state {name!r}. {near}List every state.")
    return name


def _symbol(value: Any, place: str) -> str:
    if not isinstance(value, str) or len(value) != 1:
        shown = "nothing" if value is None else repr(value)
        raise HardwireError(
            f"{place}{shown} stands where a symbol belongs. Give one character, in quotes if "
            "it is a space or punctuation."
        )
    return value


def _keys(key: str | tuple[str, ...], place: str) -> list[str]:
    """The symbols of a key: ``0``, ``[0, 1]`` or ``'0,1'``."""
    if isinstance(key, str):
        is_list = re.fullmatch(r"(?s).(?:,.)*+", key)
        key = tuple(key[::2]) if is_list else (key,)  # A symbol may itself be a comma.
    return [_symbol(item, place) for item in key]


def _action(action: Any, state: str, table: Section, place: str) -> tuple[str | None, str, str]:
    """What is written, the direction and the next state."""
    if action in ("L", "R"):
        return None, action, state
    if isinstance(action, Section):
        action.require_keys("the action", (), ("write", "L", "R"))
    if not isinstance(action, Section) or ("L" in action) == ("R" in action):
        raise HardwireError(
            f"{place}the action of state {state!r} must be L, R, a synonym, or a mapping with "
            "one direction, such as {write: 0, L: carry}."
        )
    shift = "L" if "L" in action else "R"
    write = _symbol(action["write"], place) if "write" in action else None
    return write, shift, state if action[shift] in _NOTHING else _state(action[shift], table, place)
