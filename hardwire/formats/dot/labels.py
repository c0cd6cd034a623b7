"""What the labels of nodes and edges say."""

import html
import re
from html.entities import name2codepoint
from itertools import islice
from typing import NamedTuple

from hardwire.formats.dot.graph import Html
from hardwire.formats.options import Options, option
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_SLASHES_TRIED = 20
_ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#[xX]([0-9a-fA-F]{1,6})|(\w{2,8}));")
_BREAK = re.compile(r"<br\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_SEVERAL_MOVES = re.compile(r"[^/,;]++/[^/,;]*+(?:[,;][^/,;]++/[^/,;]*+)++")
_STACK_ACTION = re.compile(r"(.+?)/\s*+(push|pop)\((.+)\)")


class Label(NamedTuple):
    """One move. ``output`` is None unless ``text`` can be split into an input and an output."""

    text: str
    input: str
    output: str | None
    in_two_lines: bool = False  # As <input<br/>output>, which leaves no doubt about the split.


def require_few_lines(label: str, line: int) -> None:
    limits.EXPANSION.check(max(map(label.count, "\\\n|")), f"line {line}: the label")


def moves_of(label: str, line: int, options: Options) -> list[Label]:
    """The moves on one edge. A plain label has one on each of its lines."""
    require_few_lines(label, line)
    if isinstance(label, Html):
        inputs, *outputs = (_untagged(part) for part in _BREAK.split(label))
        if len(outputs) > 1:
            raise HardwireError(
                f"line {line}: the label <{label[:60]}> has several lines. "
                "Write it as <input | input<br />output>."
            )
        if outputs:
            symbols = [symbol.strip() for symbol in inputs.split("|")]
            if not all(symbols):
                return []
            return [Label(f"{a}/{outputs[0]}", a, outputs[0], True) for a in symbols]
    text = label if label in options.listed else drawn(label)
    if text == " ":
        return [Label(text, text, None)]
    # A list that is wrapped after a comma is still one list.
    lines = re.sub(r"(?<=[^\s,]), *+\n(?=.)", ", ", text).split("\n")
    moves = [move for text in lines for move in _listed(text.strip(), line, options) if move]
    return [_split(move, options) for move in moves]


def drawn(label: str) -> str:
    """A label's text as Graphviz draws it, with a line break between its lines."""
    if isinstance(label, Html):
        return _untagged(_BREAK.sub("\n", label))
    return _unescaped(without_entities(label))


def without_entities(text: str) -> str:
    """Graphviz knows HTML 4's entities, and only with their semicolon, so ``a&not`` stays."""

    def character(entity: re.Match[str]) -> str:
        decimal, hexadecimal, name = entity.groups()
        if name:
            point = name2codepoint.get(name, 0)
        else:
            point = int(decimal) if decimal else int(hexadecimal, 16)
        is_text = 0 < point < 0xD800 or 0xDFFF < point < 0x110000
        return chr(point) if is_text else entity[0]

    return _ENTITY.sub(character, text) if "&" in text else text


def is_list_of_moves(text: str) -> bool:
    return _SEVERAL_MOVES.fullmatch(text) is not None


def _listed(text: str, line: int, options: Options) -> list[str]:
    """``a/0, b/1`` is one move to AALpy, and two to whoever drew it."""
    if is_list_of_moves(text):
        if options.comma_labels == "alternatives":
            return [move.strip() for move in re.split("[,;]", text)]
        if options.comma_labels is None and options.labels != "literal":
            options.doubt(
                "commas",
                f"line {line}: the label {text[:60]!r} is read as one move. If it lists several, "
                f"give {option('comma_labels', 'alternatives')}.",
            )
    return [text]


def _split(text: str, options: Options) -> Label:
    """The input ends at the first slash, or at a later one if the alphabet lists only that."""
    slashes = [slash.start() for slash in islice(re.finditer("/", text), _SLASHES_TRIED)]
    if not slashes or text in options.listed:
        return Label(text, text, None)
    for slash in slashes:
        if text[:slash].strip() in options.listed:
            return Label(text, text[:slash].strip(), text[slash + 1 :].strip())
    if slashes[0] == 0:
        return Label(text, text, None)
    return Label(text, text[: slashes[0]].strip(), text[slashes[0] + 1 :].strip())


def stack_action(label: Label) -> tuple[str, str, str] | None:
    """The input, "push" or "pop", and the stack symbol of a label such as ``( / push(()``."""
    match = label.text.endswith(")") and _STACK_ACTION.fullmatch(label.text[:1000])
    return (match[1].strip(), match[2], match[3].strip() or " ") if match else None


def shown(label: str) -> str:
    """A node's label without tags. Escapes and entities stay, until a record's fields are split."""
    return drawn(label) if isinstance(label, Html) else label.strip()


def output_after(separator: str, label: str) -> str:
    """The output in ``name|out``, ``{ name | out }`` or ``name / out``."""
    if separator == "/":
        return label.partition("/")[2].strip()
    for _ in range(2):  # Braces turn a record, and a second pair turns it back.
        if label.startswith("{") and label.endswith("}") and "}" not in label.partition("|")[0]:
            label = label[1:-1].strip()
    return re.sub(r"\\([|{}<> \\])", r"\1", label.partition("|")[2].strip())


def below_name(name: str, label: str) -> str | None:
    """The rest of a label whose first line is its node's name."""
    first, newline, rest = _unescaped(label).partition("\n")
    return rest.strip() if newline and first.strip() in (name, "\\N") else None


def _untagged(text: str) -> str:
    return html.unescape(_TAG.sub("", text)).strip()


def _unescaped(label: str) -> str:
    return re.sub(r"\\([nlr\\])", lambda m: "\\" if m[1] == "\\" else "\n", label)
