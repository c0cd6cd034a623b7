"""Labels that are Boolean formulas over propositions, such as ``a & ~b``.

A guard stands for the valuations that satisfy it. A valuation's symbol lists the propositions that
are true, sorted: ``{}``, ``{a}``, ``{a,b}``. In an alphabet that the user gives, any other symbol
is the valuation in which only that name is true.

A set of symbols is a Python integer with one bit for each, so a formula is evaluated just once.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations

import numpy as np

from hardwire.formats.letter_classes import LetterClasses
from hardwire.formats.options import at, option
from hardwire.support import limits
from hardwire.support.errors import HardwireError, listing

_TOKEN = re.compile(r'<[-=]>|[-=>]>|&&|\|\||"[^"{},]++"|\w[\w.]*+|\S')
_SPELLINGS = {
    "not": "not ~ ! ¬",
    "and": "and & && ∧",
    "xor": "xor ^ ⊕",
    "or": "or | || ∨",
    "implies": "-> => >> → ⇒",
    "iff": "<-> <=> ↔ ⇔",
    "true": "true 1 ⊤",
    "false": "false 0 ⊥",
    "(": "(",
    ")": ")",
}
_MEANING = {sign: name for name, signs in _SPELLINGS.items() for sign in signs.split()}
# Python's ~ sets every higher bit too. Those are cleared at the end.
_BINARY: dict[str, Callable[[int, int], int]] = {
    "iff": lambda a, b: ~(a ^ b),
    "implies": lambda a, b: ~a | b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "and": lambda a, b: a & b,
}
_BINDING = {name: strength for strength, name in enumerate(("(", *_BINARY, "not"))}


def classes(labels: Mapping[str, int], given: tuple[str, ...] | None) -> LetterClasses:
    """The symbols that satisfy each label. A label that the alphabet lists is just that symbol."""
    column = {symbol: a for a, symbol in enumerate(given or ())}
    formulas, steps = {}, 0
    for label, line in labels.items():
        if label not in column:
            formulas[label] = _postfix(label, line)
            steps += len(formulas[label])
            limits.EXPANSION.check(steps, "the text of the guards")
    names = sorted({text for formula in formulas.values() for kind, text in formula if not kind})
    alphabet = _valuations(names) if given is None else given
    limits.TRANSITIONS.check(max(len(labels), len(names)) * len(alphabet), "the table of guards")
    holds = _where_true(names, alphabet)
    matches = np.zeros((len(labels), len(alphabet)), dtype=bool)
    for row, label in zip(matches, labels, strict=True):
        if label in column:
            row[column[label]] = True
        else:
            satisfying = _evaluate(formulas[label], holds) & ((1 << len(row)) - 1)
            packed = np.frombuffer(satisfying.to_bytes(len(row) // 8 + 1, "little"), np.uint8)
            row[:] = np.unpackbits(packed, count=len(row), bitorder="little")
    return LetterClasses.of(alphabet, matches)


def _valuations(names: list[str]) -> tuple[str, ...]:
    limits.SYMBOLS.check(2 ** min(len(names), 64), f"a machine with {len(names):,} propositions")
    subsets = (true for size in range(len(names) + 1) for true in combinations(names, size))
    return tuple(sorted("{" + ",".join(true) + "}" for true in subsets))


def _where_true(names: list[str], alphabet: tuple[str, ...]) -> dict[str, int]:
    """The set of symbols in which each proposition is true."""
    letters: dict[str, list[int]] = defaultdict(list)
    for letter, symbol in enumerate(alphabet):
        is_valuation = symbol.startswith("{") and symbol.endswith("}")
        for name in symbol[1:-1].split(",") if is_valuation else [symbol]:
            letters[name.strip()].append(letter)
    if missing := [name for name in names if name not in letters]:
        raise HardwireError(
            f"the guards name {listing(missing)}, which the alphabet {listing(alphabet)} lacks. "
            f"Add a symbol in which each is true, such as '{{{missing[0]}}}'."
        )
    holds = {}
    for name in names:
        row = np.zeros(len(alphabet), dtype=bool)
        row[letters[name]] = True
        holds[name] = int.from_bytes(np.packbits(row, bitorder="little").tobytes(), "little")
    return holds


def _postfix(label: str, line: int) -> list[tuple[str, str]]:
    """Dijkstra's shunting yard. Each step is an operator or constant, or ``""`` and a name."""
    limits.EXPANSION.check(len(label), f"{at(line)}the guard")
    steps: list[tuple[str, str]] = []
    waiting: list[str] = []
    wants_operand, deepest = True, limits.NESTING.value

    def finish(strength: int) -> None:
        """Emit the waiting operators that bind at least so strongly."""
        while waiting and _BINDING[waiting[-1]] >= strength:
            steps.append((waiting.pop(), ""))

    for token in _TOKEN.findall(label):
        kind = _MEANING.get(token.lower(), "")
        if wants_operand and kind in ("(", "not"):
            waiting.append(kind)
        elif wants_operand and (kind in ("true", "false") or (not kind and _is_name(token))):
            steps.append((kind, token.strip('"')))
            wants_operand = False
        elif not wants_operand and kind in _BINARY:
            # An implication groups to the right, so it leaves an earlier one waiting.
            finish(_BINDING[kind] + 1 if kind == "implies" else _BINDING[kind])
            waiting.append(kind)
            wants_operand = True
        elif not wants_operand and kind == ")" and "(" in waiting:
            finish(_BINDING["iff"])
            waiting.pop()
        else:
            raise _not_a_formula(label, line, f"did not expect {token[:20]!r}")
        if len(waiting) > deepest:
            limits.NESTING.check(len(waiting), f"{at(line)}the guard")
    finish(_BINDING["iff"])
    if wants_operand or waiting:
        raise _not_a_formula(label, line, "it ends too soon")
    return steps


def _is_name(token: str) -> bool:
    return re.match(r'[^\W\d]|".', token) is not None


def _not_a_formula(label: str, line: int, cause: str) -> HardwireError:
    return HardwireError(
        f"{at(line)}the guard {label[:60]!r} is not a formula: {cause}. Join propositions with "
        f"&, | and !. If each label is a symbol, give {option('labels', 'literal')}."
    )


def _evaluate(steps: Iterable[tuple[str, str]], holds: Mapping[str, int]) -> int:
    stack: list[int] = []
    for kind, name in steps:
        if kind in _BINARY:
            right = stack.pop()
            stack[-1] = _BINARY[kind](stack[-1], right)
        elif kind == "not":
            stack[-1] = ~stack[-1]
        elif kind == "true":
            stack.append(~0)
        elif kind == "false":
            stack.append(0)
        else:
            stack.append(holds[name])
    return stack[0]
