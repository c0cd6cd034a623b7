"""Regular expressions, with the meaning that ``re.fullmatch`` gives them.

Python's own parser reads the pattern, and its own matcher says which symbols each literal or
class admits. So flags, escapes and case folding mean here just what they mean there.
"""

import re
import string
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

import numpy as np

from hardwire.automata.finite import DFA
from hardwire.automata.names import choose_alphabet
from hardwire.automata.nfa import LAMBDA, NFA, determinise
from hardwire.support import limits
from hardwire.support.arrays import Bools, row_classes, spans
from hardwire.support.errors import HardwireError, HardwireWarning, listing

_SUBJECT = "the regular expression"
# A pattern is written out before its states are known. A symbol takes about three parts of it,
# such as a repeat, a group and a literal, so this is ample for a pattern within the limit.
_PARTS_PER_STATE = 10
_CATEGORIES = {
    "CATEGORY_DIGIT": string.digits,
    "CATEGORY_SPACE": string.whitespace,
    "CATEGORY_WORD": string.ascii_letters + string.digits + "_",
}
# The parse tree has no positions, so a refusal finds its column with this.
_TOKEN = re.compile(
    r"(?P<anchor>[$^]|\\[AZz])|(?P<word_boundary>\\[bB])|(?P<back_reference>\\[1-9]|\(\?P=)"
    r"|(?P<look_ahead>\(\?[=!])|(?P<look_behind>\(\?<[=!])|(?P<conditional_group>\(\?\()"
    r"|(?P<atomic_group>\(\?>)|(?P<possessive_repeat>[*+?}]\+)"
    r"|\\.|\[\^?\]?(?:\\.|[^]\\])*+\]|\(\?#[^)]*",
    re.DOTALL,
)
_CONSTRUCTS = {
    "ATOMIC_GROUP": ("atomic_group",),
    "GROUPREF": ("back_reference",),
    "GROUPREF_EXISTS": ("conditional_group",),
    "POSSESSIVE_REPEAT": ("possessive_repeat",),
    "AT": ("word_boundary",),
}


class _Unsupported(Exception):
    """Its arguments are the kinds of token that could be the culprit."""


def from_regex(pattern: str, alphabet: Iterable[str] | None = None) -> DFA:
    """The minimal DFA for the words that ``re.fullmatch(pattern, word)`` matches.

    Symbols are single characters. Without ``alphabet`` they are those that the pattern names,
    with ASCII for ``\\d``, ``\\s`` and ``\\w``. Look-arounds, back-references, word boundaries,
    atomic groups and possessive repeats are refused; ``^`` and ``$`` may stand at the ends.

    >>> from_regex("(0|1)*11").run("011").accept
    True
    """
    flags = 0
    if isinstance(pattern, re.Pattern):
        pattern, flags = pattern.pattern, pattern.flags
    if not isinstance(pattern, str):
        raise HardwireError(f"a regular expression is a string, not a {type(pattern).__name__}.")
    try:
        graph = _Graph(pattern, flags)
    except _Unsupported as error:
        raise _refusal(pattern, flags, error.args) from None
    symbols = choose_alphabet((), graph.named_symbols() if alphabet is None else alphabet)
    if longer := [symbol for symbol in symbols if len(symbol) > 1]:
        raise HardwireError(f"{_SUBJECT} reads single characters, but {listing(longer)} are not.")
    # Symbols that no part of the pattern tells apart share a column while the DFA is built.
    admits = graph.admitted(symbols)
    first, column = row_classes(admits.T)
    dfa = determinise(graph.nfa(admits[:, first]), _SUBJECT).minimize()
    limits.TRANSITIONS.check(len(dfa.states) * len(symbols), _SUBJECT)
    accepting = set(dfa.accepting)
    flagged = [state in accepting for state in dfa.states]
    return DFA.from_table(dfa.table[:, column], flagged, alphabet=symbols)


class _Graph:
    """Thompson's automaton, from state 0. A move reads an atom: a literal or class, with flags."""

    def __init__(self, pattern: str, flags: int) -> None:
        limits.SUBSETS.check(len(pattern) // _PARTS_PER_STATE, _SUBJECT)
        try:
            tree = _parser.parse(pattern, flags)
            limits.SUBSETS.check(tree.getwidth()[0], _SUBJECT)  # Its shortest word needs as many.
        except re.error as error:
            place = "" if error.pos is None else f" at column {error.pos + 1}"
            raise HardwireError(f"{_SUBJECT} is not valid{place}: {error.msg}.") from None
        except (OverflowError, ValueError) as error:
            raise HardwireError(f"{_SUBJECT} is not valid: {error}.") from None
        except RecursionError:
            limits.NESTING.check(pattern.count("("), _SUBJECT)
            raise HardwireError(f"{_SUBJECT} is nested more deeply than Python allows.") from None
        self.atoms: dict[tuple[Any, Any, int], int] = {}
        self.moves: list[tuple[int, int, int]] = []
        self.states = self.parts = 1
        self.most_parts = _PARTS_PER_STATE * limits.SUBSETS.value
        self.deepest = limits.NESTING.value
        self.end = self._sequence(tree, 0, tree.state.flags, (True, True), 0)

    def _state(self, *sources: int, atom: int = LAMBDA) -> int:
        self.moves.extend((source, atom, self.states) for source in sources)
        self.states += 1
        return self.states - 1

    def _sequence(
        self, items: Any, state: int, flags: int, ends: tuple[bool, bool], depth: int
    ) -> int:
        """Add ``items`` after ``state``. ``ends`` says if they begin and end the whole pattern."""
        self.parts += 1 + len(items)
        if self.parts > self.most_parts or depth > 3 * self.deepest:
            limits.SUBSETS.check(self.parts // _PARTS_PER_STATE + 1, _SUBJECT)
            limits.NESTING.check(depth, _SUBJECT)  # A group, its repeat and its branch count once.
        reading = [i for i, (code, _) in enumerate(items) if code.name != "AT"] or [len(items), -1]
        for i, (code, value) in enumerate(items):
            at = (ends[0] and i <= reading[0], ends[1] and i >= reading[-1])
            if code.name in ("LITERAL", "NOT_LITERAL", "ANY", "IN"):
                key = (code, tuple(value) if code.name == "IN" else value, flags)
                state = self._state(state, atom=self.atoms.setdefault(key, len(self.atoms)))
            elif code.name == "SUBPATTERN":
                inner = _compiler._combine_flags(flags, value[1], value[2])
                state = self._sequence(value[3], state, inner, at, depth + 1)
            elif code.name == "BRANCH":
                lasts = [self._sequence(way, state, flags, at, depth + 1) for way in value[1]]
                state = self._state(*lasts)
            elif code.name in ("MAX_REPEAT", "MIN_REPEAT"):
                at = at if value[1] <= 1 else (False, False)
                state = self._repeat(value, state, flags, at, depth + 1)
            elif code.name == "AT" and "BOUNDARY" not in value.name:
                if not at["BEGINNING" not in value.name]:
                    raise _Unsupported("anchor")
            else:
                raise _Unsupported(*_CONSTRUCTS.get(code.name, ("look_ahead", "look_behind")))
        return state

    def _repeat(self, value: Any, state: int, flags: int, at: tuple[bool, bool], depth: int) -> int:
        least, most, body = value
        endless = most == _parser.MAXREPEAT
        for _ in range(least - 1 if endless else least):
            state = self._sequence(body, state, flags, at, depth)
        if endless:
            entry = self._state(state)
            last = self._sequence(body, entry, flags, at, depth)
            self.moves.append((last, LAMBDA, entry))
            return self._state(last if least else entry)
        exits = [state]
        for _ in range(most - least):
            exits.append(self._sequence(body, exits[-1], flags, at, depth))
        return self._state(*exits)

    def named_symbols(self) -> list[str]:
        """The alphabet of a pattern that was given none."""
        named: set[str] = set()
        open_ended = False
        for code, value, flags in self.atoms:
            found = ""
            for kind, item in value if code.name == "IN" else [(code, value)]:
                if kind.name in ("LITERAL", "NOT_LITERAL"):
                    found += chr(item)
                elif kind.name == "RANGE":
                    limits.SYMBOLS.check(len(found) + item[1] - item[0] + 1, _SUBJECT)
                    found += "".join(map(chr, range(item[0], item[1] + 1)))
                elif kind.name == "CATEGORY":
                    found += _CATEGORIES[item.name.replace("NOT_", "")]
                    open_ended |= "NOT_" in item.name
                open_ended |= kind.name in ("ANY", "NEGATE", "NOT_LITERAL")
            named.update(found + (found.lower() + found.upper() if flags & re.IGNORECASE else ""))
            limits.SYMBOLS.check(len(named), _SUBJECT)
        if open_ended:
            cause = f"'.' or a negated class in {_SUBJECT} matches symbols that it does not name"
            remedy = "Give them with alphabet= (--alphabet)."
            if not named:
                raise HardwireError(f"{cause}. {remedy}")
            message = f"{cause}, and the alphabet is only {listing(sorted(named))}. {remedy}"
            warnings.warn(message, HardwireWarning, stacklevel=3)
        return sorted(named)

    def admitted(self, symbols: Sequence[str]) -> Bools:
        """``[atom, symbol]``: whether ``re`` matches the symbol there."""
        limits.TRANSITIONS.check(len(self.atoms) * len(symbols), _SUBJECT)
        admits, text = np.zeros((len(self.atoms), len(symbols)), dtype=bool), "".join(symbols)

        def matches(code: Any, value: Any, flags: int) -> list[int]:
            state = _parser.State()
            state.flags = flags
            matcher = _compiler.compile(_parser.SubPattern(state, [(code, value)]))
            return [match.start() for match in matcher.finditer(text)]

        for row, (code, value, flags) in zip(admits, self.atoms, strict=True):
            row[matches(code, value, flags)] = True
            items = value if code.name == "IN" else [(code, value)]
            for kind, item in () if items[0][0].name == "NEGATE" else items:
                if kind.name == "LITERAL" and not matches(kind, item, flags):
                    choose_alphabet([chr(item)], symbols)  # This refuses, in the usual words.
        return admits

    def nfa(self, admits: Bools) -> NFA:
        """The automaton whose letters are the columns of ``admits``."""
        moves = np.array(self.moves, dtype=np.int32).reshape(-1, 3)
        silent, reading = moves[moves[:, 1] == LAMBDA], moves[moves[:, 1] != LAMBDA]
        atoms, letters = np.nonzero(admits)
        limits.SUBSET_STEPS.check(int(admits.sum(axis=1)[reading[:, 1]].sum()), _SUBJECT)
        owner, item = spans(np.searchsorted(atoms, np.arange(len(admits) + 1)), reading[:, 1])
        reading = reading[owner]
        reading[:, 1] = letters[item]
        return NFA(
            states=list(map(str, range(self.states))),
            alphabet=tuple(map(str, range(admits.shape[1]))),
            moves=np.concatenate([silent, reading]),
            starts=[0],
            accepting=[self.end],
        )


def _refusal(pattern: str, flags: int, kinds: Sequence[str]) -> HardwireError:
    tokens = [token for token in _TOKEN.finditer(pattern) if token.lastgroup in kinds]

    def fails_with_only(count: int) -> bool:
        """Whether one of the first anchors is misplaced. The later ones are left out."""
        later = {token.start() for token in tokens[count:]}
        try:
            _Graph(_TOKEN.sub(lambda t: "" if t.start() in later else t[0], pattern), flags)
        except _Unsupported as error:
            return error.args == ("anchor",)
        return False

    if not tokens:
        return HardwireError(f"{_SUBJECT} uses a construct that is not supported. Simplify it.")
    token, advice = tokens[0], "Write the pattern without it."
    if "anchor" in kinds:
        token = tokens[bisect_left(range(1, len(tokens)), True, key=fails_with_only)]
        advice = "An anchor may only begin or end the pattern; to match the sign, escape it."
    name = str(token.lastgroup).replace("_", "-", 1 if "look" in kinds[0] else 0).replace("_", " ")
    return HardwireError(
        f"{_SUBJECT} has the {name.replace('back ', 'back-')} {token[0]!r} at column "
        f"{token.start() + 1}, which is not supported. {advice}"
    )
