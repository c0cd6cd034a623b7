"""JFLAP's finite automata, Moore machines and Mealy machines."""

import re
from itertools import pairwise
from unicodedata import combining

from hardwire.automata.machine import Machine
from hardwire.automata.names import fresh_name
from hardwire.formats.jflap.drawing import Arrow, Drawing
from hardwire.formats.labels import interpret
from hardwire.formats.labels.structure import doubt_structure, is_name
from hardwire.formats.likely_mistakes import names_lambda
from hardwire.formats.machine_builder import MachineBuilder
from hardwire.formats.options import Options, option
from hardwire.support import limits
from hardwire.support.errors import HardwireError, listing
from hardwire.support.text import LAMBDA_SIGNS

_Word = tuple[str, ...]
_IN_SEQUENCE = "JFLAP reads it, one character after another"
# A label is a string of characters here, so even SYN+ACK, a name elsewhere, is doubtful.
_LOOKS_LIKE_A_PATTERN = re.compile(r"\w(?:-|\.\.)\w|\w\s*+[+|]\s*+\w|[\w)]\*")


def build(drawing: Drawing, options: Options) -> Machine:
    guards = options.labels == "guards"
    moves = _whole_labels(drawing) if guards else _moves(drawing, options)
    if drawing.type != "fa" and not guards:
        _check_transducer(moves, drawing, options)
    builder = MachineBuilder(drawing.names.values())
    inside: dict[tuple[str, str], str] = {}  # Labels that begin alike share their first states.
    for arrow, word in moves:
        state = arrow.source
        for symbol in word[:-1]:
            if (state, symbol) not in inside:
                name = fresh_name(f"{arrow.source}.{len(inside) + 1}", builder.states)
                inside[state, symbol] = name
                builder.add(state, symbol, name, "", arrow.line)
            state = inside[state, symbol]
        output = arrow.label.get("transout", "") if drawing.type == "mealy" else ""
        builder.add(state, word[-1] if word else "", arrow.target, output, arrow.line)
    if guards:
        interpret(builder, options, options.alphabet)
    alphabet = drawing.alphabet({a for _, word in moves for a in word}, options.alphabet)
    if drawing.type == "fa":
        return builder.acceptor([drawing.start], drawing.accepting, alphabet)
    if drawing.type == "mealy":
        return builder.mealy([drawing.start], alphabet)
    outputs = drawing.outputs | dict.fromkeys(inside.values(), "")
    return builder.moore([drawing.start], outputs, alphabet)


def reads(arrow: Arrow, options: Options) -> list[str]:
    """The strings that an arrow reads: its label, or on request each item of a list."""
    label = arrow.label.get("read", "")
    items = options.alternatives(label, arrow.line, _IN_SEQUENCE)
    if len(items) == 1:
        return items
    return ["" if item in LAMBDA_SIGNS and item not in options.listed else item for item in items]


def doubt_typing(symbols: list[str], line: int, options: Options) -> bool:
    """Warn of a name for the empty string, or a space beside other symbols. True if it did."""
    text = "".join(symbols)
    if options.labels == "literal" or text in options.listed:
        return False
    if names_lambda(text):
        options.doubt(
            "lambda",
            f"line {line}: {text!r} was typed into a label, so JFLAP reads it as "
            f"{'symbols' if len(symbols) > 1 else 'a symbol'}. "
            "For the empty string, leave that part of the label empty.",
        )
        return True
    if (
        len(symbols) > 1
        and " " in symbols
        and "," not in symbols
        and is_name(text.replace(" ", ""))
    ):
        options.doubt(
            "space",
            f"line {line}: JFLAP reads the space in the label {text[:40]!r} as a symbol. "
            "If it is not one, remove it.",
        )
        return True
    return False


def doubt_input(symbols: list[str], line: int, options: Options) -> None:
    """Warn if what a move reads looks like more than a string of symbols."""
    label = "".join(symbols)
    is_meant = options.labels == "literal" or options.listed.issuperset(symbols)
    if len(symbols) > 1 and not is_meant and _LOOKS_LIKE_A_PATTERN.search(label):
        options.doubt(
            "pattern",
            f"line {line}: the label {label[:60]!r} looks like a pattern, but JFLAP reads its "
            "characters one after another. Draw a move for each symbol, or in a finite automaton "
            f"write a range as [0-9]. If it is read rightly, give {option('labels', 'literal')}.",
        )
    elif not doubt_typing(symbols, line, options) and len(symbols) > 1 and not is_meant:
        doubt_structure({label: line}, options, literally=_IN_SEQUENCE)


def _whole_labels(drawing: Drawing) -> list[tuple[Arrow, _Word]]:
    """Each label in one piece. An empty one makes a lambda move."""
    return [(arrow, (arrow.label.get("read", "").strip(),)) for arrow in drawing.arrows]


def _moves(drawing: Drawing, options: Options) -> list[tuple[Arrow, _Word]]:
    known: dict[str, list[_Word]] = {}
    moves: list[tuple[Arrow, _Word]] = []
    copies = 0
    for arrow in drawing.arrows:
        if (label := arrow.label.get("read", "")) not in known:
            known[label] = []
            for item in reads(arrow, options):
                known[label] += _words(item, arrow.line, drawing, options)
                limits.EXPANSION.check(len(known[label]), f"line {arrow.line}: the label")
        if (extra := sum(map(len, known[label])) - 1) > 0:
            copies += extra
            limits.EXPANSION.check(copies, f"line {arrow.line}: the label {label[:40]!r}")
        moves += [(arrow, word) for word in known[label]]
    return moves


def _words(label: str, line: int, drawing: Drawing, options: Options) -> list[_Word]:
    if "[" in label and drawing.type == "fa" and not drawing.version_8:
        return [(symbol,) for symbol in _range(label, line, options)]
    symbols = drawing.symbols(label, "input_alph")
    if any(combining(symbol[0]) for symbol in symbols):
        options.doubt(
            "accent",
            f"line {line}: the accent in {label!r} is a character of its own, so JFLAP reads it "
            "as a further symbol. Type the letter again as one character.",
        )
    doubt_input(symbols, line, options)
    return [tuple(symbols)]


def _range(label: str, line: int, options: Options) -> list[str]:
    """JFLAP takes the first and third characters after '[' as the ends, and ignores the rest."""
    if label == "[":
        options.doubt(
            "bracket", f"line {line}: '[' is read as a symbol, though JFLAP 7 fails on it."
        )
        return [label]
    ends = label.partition("[")[2][0:3:2]
    if len(ends) < 2:
        raise HardwireError(
            f"line {line}: JFLAP takes a label with '[' for a range, and fails on {label!r}. "
            "Write a range as [a-z], and a single symbol without brackets."
        )
    points = range(ord(ends[0]), ord(ends[1]) + 1)
    limits.SYMBOLS.check(len(points), f"line {line}: the range {label!r}")
    if label != f"[{ends[0]}-{ends[1]}]" or not points:
        options.doubt(
            "range",
            f"line {line}: JFLAP reads the label {label!r} as the range [{ends[0]}-{ends[1]}]"
            f"{'' if points else ', which is empty'}. Give each range a move of its own.",
        )
    return [chr(point) for point in points if not 0xD800 <= point <= 0xDFFF]


def _check_transducer(moves: list[tuple[Arrow, _Word]], drawing: Drawing, options: Options) -> None:
    """No label may begin another from its state. In sorted order, such labels are neighbours."""

    def effect(arrow: Arrow) -> tuple[str, str]:
        return arrow.target, arrow.label.get("transout", "") if drawing.type == "mealy" else ""

    ordered = sorted(moves, key=lambda move: (move[0].source, move[1]))
    for (first, short), (second, long) in pairwise(ordered):
        begins = short and first.source == second.source and long[: len(short)] == short
        if begins and (short, effect(first)) != (long, effect(second)):
            inputs = listing(list(dict.fromkeys(["".join(short), "".join(long)])))[1:-1]
            raise HardwireError(
                f"the {drawing.type.title()} machine is nondeterministic: state {first.source!r} "
                f"has two moves on the input {inputs}, to {first.target!r} (line {first.line}) "
                f"and to {second.target!r} (line {second.line}). Keep one."
            )
    for arrow, word in moves:
        if len(word) > 1:
            options.doubt(
                "long",
                f"line {arrow.line}: the label {''.join(word)!r} is {len(word)} symbols. "
                "The output comes with the last of them, and is empty before that.",
            )
