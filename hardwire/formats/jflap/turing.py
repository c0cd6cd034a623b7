"""JFLAP's Turing machines, with one tape or several."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product

from hardwire.automata.turing import Pattern, TapeMove, TuringMachine
from hardwire.formats.jflap.drawing import Arrow, Drawing
from hardwire.formats.likely_mistakes import doubt_blank
from hardwire.formats.options import Options, option
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_BLANK = "□"
_Values = tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class _Rule:
    """A move, and for each tape the variable that its read sets, or ``""``."""

    move: TapeMove
    stores: tuple[str, ...]


def build(drawing: Drawing, options: Options) -> TuringMachine:
    stated = (drawing.declared.get("blank_symbol") or [_BLANK])[0]
    blank = options.blank or stated
    blanks = dict.fromkeys(("", _BLANK, stated), blank)
    rules = [_rule(arrow, drawing, blanks, options) for arrow in drawing.arrows]
    moves, states = [rule.move for rule in rules], list(drawing.names.values())
    if any(any(rule.stores) for rule in rules):
        moves = _without_variables(rules, drawing)
        states = list(dict.fromkeys([*states, *(move.target for move in moves)]))
    read = {symbol for move in moves for pattern in move.read for symbol in pattern.symbols}
    used = read.union(*(filter(None, move.write) for move in moves))
    alphabet = options.alphabet
    if alphabet is None:
        alphabet = tuple(sorted({blanks.get(s, s) for s in drawing.alphabet(used | {blank}, None)}))
    machine = TuringMachine(
        moves,
        start=drawing.start,
        blank=blank,
        accepting=drawing.accepting,
        tapes=drawing.tapes,
        alphabet=alphabet,
        states=states,
    )
    doubt_blank(machine, options)
    return machine


def _rule(arrow: Arrow, drawing: Drawing, blanks: dict[str, str], options: Options) -> _Rule:
    def symbol(text: str, role: str) -> str:
        if len(text) > 1 and text not in drawing.declared.get("tape_alph", ()):
            advice = "A tape cell holds one character."
            if "," in text and role == "reads":
                advice = f"If it lists alternatives, give {option('comma_labels', 'alternatives')}."
            raise HardwireError(f"line {arrow.line}: a move {role} {text!r}. {advice}")
        return blanks.get(text, text)

    def read(text: str) -> tuple[Pattern, str]:
        listed, brace, variable = text.rpartition("}")
        if drawing.version_8:
            return Pattern((symbol(text, "reads"),)), ""
        if brace and listed and variable:
            items = [symbol(item.strip(), "reads") for item in listed.split(",")]
            return Pattern(tuple(items)), symbol(variable.strip(), "sets the variable")
        if text == "~":
            return TuringMachine.any_but(), ""
        if text.startswith("!"):
            return TuringMachine.any_but(symbol(text[1:], "reads anything but")), ""
        items = options.alternatives(text, arrow.line, "") if options.comma_labels else [text]
        return Pattern(tuple(symbol(item, "reads") for item in items)), ""

    def parts(name: str) -> list[str]:
        return [arrow.label.get(f"{name}{tape}", "") for tape in range(drawing.tapes)]

    patterns, stores = zip(*map(read, parts("read")), strict=True)
    keep = None if drawing.version_8 else "~"
    writes = tuple(None if text == keep else symbol(text, "writes") for text in parts("write"))
    shifts = tuple(text.strip().upper() for text in parts("move"))
    if wrong := [shift for shift in shifts if shift not in ("L", "R", "S")]:
        raise HardwireError(
            f"line {arrow.line}: a move has the direction {wrong[0]!r}. Give L, R or S."
        )
    return _Rule(TapeMove(arrow.source, patterns, writes, shifts, arrow.target), stores)


def _without_variables(rules: list[_Rule], drawing: Drawing) -> list[TapeMove]:
    """Reading ``a,b}w`` sets w, which then stands for that symbol. The values join the state."""
    rules_of: dict[str, list[_Rule]] = defaultdict(list)
    for rule in rules:
        rules_of[rule.move.state].append(rule)
    names: dict[tuple[str, _Values], str] = {(drawing.start, ()): drawing.start}
    waiting, moves, final = list(names), list[TapeMove](), set(drawing.accepting)
    for state, values in waiting:  # The list grows as it is read.
        for rule in [] if state in final else rules_of[state]:
            value = dict(values)
            choices = [
                [Pattern((symbol,)) for symbol in pattern.symbols]
                if variable
                else [replace(pattern, symbols=tuple(value.get(s, s) for s in pattern.symbols))]
                for pattern, variable in zip(rule.move.read, rule.stores, strict=True)
            ]
            for read in product(*choices):
                value |= {v: p.symbols[0] for v, p in zip(rule.stores, read, strict=True) if v}
                target = rule.move.target
                remembered = () if target in final else tuple(sorted(value.items()))
                after = target, remembered
                if after not in names:
                    names[after] = target + "".join(f" {v}={s}" for v, s in remembered)
                    waiting.append(after)
                write = tuple(None if s is None else value.get(s, s) for s in rule.move.write)
                moves.append(
                    TapeMove(names[state, values], read, write, rule.move.move, names[after])
                )
                limits.EXPANSION.check(len(moves), "writing out the machine's variables")
    return moves
