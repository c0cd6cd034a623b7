"""JFLAP's regular expressions: ``+`` is union, ``*`` repeats, and λ or ``!`` is the empty string.

Every other character is a symbol. The expression is rewritten as a pattern over words.
"""

import re

from hardwire.automata.finite import DFA
from hardwire.automata.names import choose_alphabet
from hardwire.formats.jflap.drawing import Drawing
from hardwire.formats.options import Options, option
from hardwire.formats.regex import from_regex
from hardwire.support import limits
from hardwire.support.errors import HardwireError
from hardwire.support.text import LAMBDA_SIGNS

_OPERATORS_ELSEWHERE = frozenset("|?.[]{}^\\,∪∅øØ·Σ ")


def build(drawing: Drawing, options: Options) -> DFA:
    options.refuse_guards("a regular expression")
    if not drawing.expression:
        raise HardwireError("the regular expression is empty. For the empty string, write λ.")
    letters = options.listed.union(drawing.declared.get("input_alph", ()))
    parts = drawing.symbols(drawing.expression, "input_alph")
    _require_well_formed(parts)
    pattern: list[str] = []
    used: set[str] = set()
    for part in parts:
        if part == "*":
            pattern[-1] = pattern[-1].removesuffix("*") + "*"  # Python refuses a second star.
        elif part in ("(", ")", "+"):
            pattern.append(part.replace("+", "|"))
        elif part in ("!", *LAMBDA_SIGNS) and part not in letters:
            pattern.append("()")
        else:
            pattern.append(f"({re.escape(part)})")
            used.add(part)
    doubtful = sorted(used & _OPERATORS_ELSEWHERE - letters)
    if doubtful and options.labels != "literal":
        options.doubt(
            "operator",
            f"JFLAP reads {doubtful[0]!r} in a regular expression as a symbol: its only operators "
            f"are +, * and parentheses. If it is a symbol, give {option('labels', 'literal')}.",
        )
    alphabet = choose_alphabet(used, drawing.alphabet(used, options.alphabet))
    return from_regex(" ".join(pattern), alphabet, tokens=True)


def _require_well_formed(parts: list[str]) -> None:
    depth, before, column, deepest = 0, "(", 1, limits.NESTING.value
    for part in parts:
        if part in ("+", "*", ")") and before in ("(", "+"):
            raise _malformed(f"{part!r} at column {column} has nothing before it")
        if part == "(":
            depth += 1
        elif part == ")":
            depth -= 1
        if depth < 0:
            raise _malformed(f"')' at column {column} closes nothing")
        if depth > deepest:
            limits.NESTING.check(depth, "the regular expression")
        before, column = part, column + len(part)
    if depth:
        raise _malformed("a '(' is never closed")
    if parts[-1:] == ["+"]:
        raise _malformed("it ends in '+'")


def _malformed(cause: str) -> HardwireError:
    return HardwireError(
        f"the regular expression is not valid: {cause}. In JFLAP, + is union and never a repeat, "
        "and λ is the empty string."
    )
