"""What the labels of nodes and edges say."""

import html
import re
from typing import NamedTuple

from hardwire.formats.dot.syntax import Html
from hardwire.formats.options import Options, option
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_BREAK = re.compile(r"<br\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_SEVERAL_MOVES = re.compile(r"[^/,;]++/[^/,;]*+(?:[,;][^/,;]++/[^/,;]*+)++")
_STACK_ACTION = re.compile(r"(.+?)/\s*+(push|pop)\((.+)\)")


class Label(NamedTuple):
    """One move. ``output`` is None unless ``text`` can be split into an input and an output."""

    text: str
    input: str
    output: str | None


def moves_of(label: str, line: int, options: Options) -> list[Label]:
    """The moves on one edge. A plain label has one on each of its lines."""
    limits.EXPANSION.check(max(map(label.count, "\\\n|")), f"line {line}: the label")
    if isinstance(label, Html):
        inputs, *outputs = (_untagged(part) for part in _BREAK.split(label))
        if len(outputs) > 1:
            raise HardwireError(
                f"line {line}: the label <{label[:60]}> has several lines. "
                "Write it as <input | input<br />output>."
            )
        if outputs:
            symbols = [symbol.strip() for symbol in inputs.split("|")]
            return [Label(f"{a}/{outputs[0]}", a, outputs[0]) for a in symbols] * all(symbols)
        label = inputs
    else:
        label = _unescaped(label)
    if label == " ":
        return [_split(label)]
    # A list that is wrapped after a comma is still one list.
    lines = re.sub(r"(?<=[^\s,]), *+\n(?=.)", ", ", label).split("\n")
    return [_split(move) for text in lines for move in _listed(text.strip(), line, options) if move]


def _listed(text: str, line: int, options: Options) -> list[str]:
    """``a/0, b/1`` is one move to AALpy, and two to whoever drew it."""
    if options.comma_labels != "literal" and _SEVERAL_MOVES.fullmatch(text):
        if options.comma_labels == "alternatives":
            return [move.strip() for move in re.split("[,;]", text)]
        options.doubt(
            "commas",
            f"line {line}: the label {text[:60]!r} is read as one move. If it lists several, "
            f"give {option('comma_labels', 'alternatives')}.",
        )
    return [text]


def _split(text: str) -> Label:
    symbol, slash, output = text.partition("/")
    if slash and symbol:
        return Label(text, symbol.strip(), output.strip())
    return Label(text, text, None)


def stack_action(label: Label) -> tuple[str, str, str] | None:
    """The input, "push" or "pop", and the stack symbol of a label such as ``( / push(()``."""
    match = label.text.endswith(")") and _STACK_ACTION.fullmatch(label.text[:1000])
    return (match[1].strip(), match[2], match[3].strip() or " ") if match else None


def shown(label: str) -> str:
    """A node's label as Graphviz shows it."""
    return _untagged(_BREAK.sub("\n", label)) if isinstance(label, Html) else label.strip()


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
