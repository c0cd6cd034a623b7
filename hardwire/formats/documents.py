"""YAML and JSON, loaded as plain data in which every scalar is text.

YAML 1.1 would turn ``007`` into 7 and ``no`` into False. So this module takes the parser's
events and builds the values itself, which also lets it refuse repeated keys, deep nesting and
alias bombs as they arrive. Errors name the line; the caller adds the file, with ``naming``.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from hardwire.formats.guard import guarded
from hardwire.support import limits
from hardwire.support.errors import HardwireError, listing, naming
from hardwire.support.files import PathLike, read_text

_STANDARD_TAGS = {None, *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map"))}
_SLIPS = {
    "```": "Remove the ``` fence around the text.",
    "\xa0": "There is a no-break space here. Type a plain one.",
    "//": "A comment begins with '#', not '//'.",
    "“": "Use straight quotes.",
}


class _MergeKey(str):
    """The key ``<<`` without quotes, which merges a mapping. In quotes it is ordinary text."""


_MERGE = _MergeKey("<<")
_UNQUOTED = {"": None, "<<": _MERGE}


class Section(dict[Any, Any]):
    """A mapping that knows the line of each key. A key is a string, or a tuple of strings."""

    __slots__ = ("lines",)

    def __init__(self) -> None:
        self.lines: dict[Any, int] = {}

    def place(self, key: object = None) -> str:
        """``"line N: "`` for ``key``, or else for the first key. JSON has no places: ``""``."""
        line = self.lines.get(key) or next(iter(self.lines.values()), None)
        return f"line {line}: " if line else ""

    def require_keys(self, subject: str, required: Sequence[str], optional: Sequence[str]) -> None:
        """Refuse a key that is unknown, with the nearest known one, or one that is missing."""
        known = [*required, *optional]
        for key in self:
            if key not in known:
                raise HardwireError(
                    f"{self.place(key)}{subject} has the unknown key {key!r}. "
                    f"{suggestion(str(key), known)}The keys are {listing(known, 20)}."
                )
        for key in required:
            if key not in self:
                raise HardwireError(f"{self.place()}{subject} lacks the key {key!r}. Add it.")


def suggestion(wrong: str, known: Sequence[str]) -> str:
    """A sentence that offers the nearest of ``known``, or nothing."""
    near = get_close_matches(wrong[:100].lower(), known, n=1)
    return f"Did you mean {near[0]!r}? " if near else ""


def load(path: PathLike) -> Any:
    """The document in a YAML or JSON file; see :func:`parse`."""
    text = read_text(path)
    with naming(path):
        return guarded(parse, text)


def parse(text: str) -> Any:
    """Nested Sections, lists and strings. An empty value, and JSON's null, are None.

    >>> parse("{no: [007, 1.50], on: }")
    {'no': ['007', '1.50'], 'on': None}
    """
    if text.lstrip().startswith(("{", "[")):
        try:
            return _parse_json(text)
        except ValueError:
            pass  # YAML's flow style begins in the same way, and its parser can name the line.
    return parse_yaml(text)


def _parse_json(text: str) -> Any:
    deepest = limits.NESTING.value

    def convert(value: Any, depth: int) -> Any:
        if isinstance(value, str):
            value.encode()  # Half of a surrogate pair is not text, and could not be printed.
            return value
        if value is None:
            return None
        if isinstance(value, bool):
            return json.dumps(value)
        if depth > deepest:
            limits.NESTING.check(depth, "the document")
        if isinstance(value, list):
            return [convert(item, depth + 1) for item in value]
        section = Section()
        section.update((convert(key, depth), convert(item, depth + 1)) for key, item in value)
        if len(section) < len(value):
            raise ValueError("a key is repeated")
        return section

    try:
        pairs = json.loads(
            text, object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str
        )
        return convert(pairs, 1)
    except RecursionError:
        raise ValueError("the nesting is deep") from None


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet. A mapping's keys and values alternate."""

    start: Any
    values_before: int
    items: list[Any]
    lines: list[int]


def parse_yaml(text: str) -> Any:
    """As :func:`parse`. This is slower on JSON, but finds its lines."""
    import yaml

    try:
        return _compose(yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and meets its own limit.
            limits.NESTING.check(1000, "the document")
        mark, opened = error.problem_mark, error.context_mark
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        context = f" ({error.context} from line {opened.line + 1})" if opened else ""
        raise HardwireError(
            f"{place}this is not valid YAML or JSON: {error.problem}{context}. "
            + _advice(text, mark.line if mark else 0)
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, max(text.find(chr(error.character)), 0)) + 1
        raise HardwireError(f"line {line} holds a control character. Remove it.") from None


def _advice(text: str, line: int) -> str:
    """The remedy for a syntax error. The parser often notices one a line late."""
    nearby = "\n".join(text.split("\n", line + 1)[max(line - 1, 0) : line + 1])
    for sign, advice in _SLIPS.items():
        if sign in nearby:
            return advice
    return "Indent with spaces, close every bracket, and put punctuation in quotes."


def _compose(events: Iterator[Any]) -> Any:
    import yaml

    stack = [_Open(None, 0, [], [])]
    anchors: dict[str, tuple[Any, int]] = {}  # Each value, and its size with aliases written out.
    value: Any
    values = copies = 0
    deepest = limits.NESTING.value
    for event in events:
        line = event.start_mark.line + 1
        if getattr(event, "tag", None) not in _STANDARD_TAGS:
            raise HardwireError(
                f"line {line}: the tag {event.tag!r} is not allowed. Put a '!' in quotes."
            )
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else _UNQUOTED.get(event.value, event.value)
            size, values = 1, values + 1
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > deepest:
                limits.NESTING.check(len(stack), f"line {line}: the document")
            stack.append(_Open(event, values, [], []))
            values += 1
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            done = stack.pop()
            event, size = done.start, values - done.values_before
            line = event.start_mark.line + 1
            value = _section(done) if isinstance(event, yaml.MappingStartEvent) else done.items
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise HardwireError(
                    f"line {line}: the alias *{event.anchor} names no finished value above it."
                )
            value, size = anchors[event.anchor]
            values, copies = values + size, copies + size
            limits.EXPANSION.check(copies, f"line {line}: the alias *{event.anchor}")
        else:
            continue
        if event.anchor:
            anchors[event.anchor] = value, size
        stack[-1].items.append(value)
        stack[-1].lines.append(line)
    documents = [item for item in stack[0].items if item is not None]
    if len(documents) > 1:
        raise HardwireError(f"line {stack[0].lines[-1]}: this is a second document. Keep one.")
    return documents[0] if documents else None


def _section(mapping: _Open) -> Section:
    section, merged = Section(), []
    for key, value, line in zip(
        mapping.items[::2], mapping.items[1::2], mapping.lines[::2], strict=True
    ):
        if isinstance(key, list) and all(isinstance(item, str) for item in key):
            key = tuple(key)
        elif not isinstance(key, str):
            raise HardwireError(f"line {line}: a key must be text or a list. Put it in quotes.")
        if key is _MERGE and isinstance(value, Section):
            merged.append(value)
        elif key in section:
            raise HardwireError(
                f"line {line}: the key {key!r} is given twice, first on line "
                f"{section.lines[key]}. Give it once."
            )
        else:
            section[key], section.lines[key] = value, line
    for other in merged:
        for key in other:
            if key not in section:
                section[key], section.lines[key] = other[key], other.lines[key]
    return section
