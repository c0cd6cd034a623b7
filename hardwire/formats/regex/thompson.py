"""From a pattern to Thompson's automaton, through Python's own parser."""

import re
import warnings
from bisect import bisect_left
from collections.abc import Sequence
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

import numpy as np

from hardwire.automata.nfa import LAMBDA, NFA
from hardwire.formats.letter_classes import by_class, count_by_class
from hardwire.support import limits
from hardwire.support.arrays import Bools
from hardwire.support.errors import HardwireError, HardwireWarning, listing

SUBJECT = "the regular expression"
# A pattern is written out before its states are known. A symbol takes about three parts of it,
# such as a repeat, a group and a literal, so this is ample for a pattern within the limit.
_PARTS_PER_STATE = 10
_ATOMS = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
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


class Atom(NamedTuple):
    """A literal or a class, as the parser gives it, with the flags that apply to it."""

    code: Any
    value: Any
    flags: int

    @property
    def items(self) -> Sequence[tuple[Any, Any]]:
        """The code and value of each member of a class, or else the atom's own."""
        return tuple(self.value) if self.code.name == "IN" else [(self.code, self.value)]

    @property
    def negated(self) -> bool:
        return self.items[0][0].name in ("NEGATE", "NOT_LITERAL")

    @property
    def open_ended(self) -> bool:
        """Whether it matches symbols that it does not name."""
        categories = [item.name for kind, item in self.items if kind.name == "CATEGORY"]
        return self.negated or self.code.name == "ANY" or any("NOT_" in c for c in categories)


class _Ends(NamedTuple):
    """Whether a part of a pattern begins the whole pattern, and whether it ends it."""

    begins: bool
    ends: bool


def require_length(pattern: str) -> None:
    limits.SUBSETS.check(len(pattern) // _PARTS_PER_STATE, SUBJECT)


def graph_of(pattern: str, flags: int) -> "Graph":
    try:
        return Graph(pattern, flags)
    except _Unsupported as error:
        raise _refusal(pattern, flags, error.args) from None


def doubt_unnamed(atoms: Sequence[Atom], named: Sequence[str]) -> None:
    """Warn if the alphabet is only the ``named`` symbols, while the pattern matches others."""
    if not any(atom.open_ended for atom in atoms):
        return
    cause = f"'.' or a negated class in {SUBJECT} matches symbols that it does not name"
    remedy = "Give them with alphabet= (--alphabet)."
    if not named:
        raise HardwireError(f"{cause}. {remedy}")
    message = f"{cause}, and the alphabet is only {listing(named)}. {remedy}"
    warnings.warn(message, HardwireWarning, stacklevel=4)


class Graph:
    """Thompson's automaton, from state 0. A move reads an atom."""

    def __init__(self, pattern: str, flags: int) -> None:
        try:
            tree = _parser.parse(pattern, flags)
            limits.SUBSETS.check(tree.getwidth()[0], SUBJECT)  # Its shortest word needs as many.
        except re.error as error:
            place = "" if error.pos is None else f" at column {error.pos + 1}"
            raise HardwireError(f"{SUBJECT} is not valid{place}: {error.msg}.") from None
        except (OverflowError, ValueError) as error:
            raise HardwireError(f"{SUBJECT} is not valid: {error}.") from None
        except RecursionError:
            limits.NESTING.check(pattern.count("("), SUBJECT)
            raise HardwireError(f"{SUBJECT} is nested more deeply than Python allows.") from None
        self.atoms: dict[Atom, int] = {}
        self.closing_loops: list[tuple[int, int]] = []  # The state and atom of each final ``x*``.
        self.moves: list[tuple[int, int, int]] = []
        self.states = self.parts = 1
        self.most_parts = _PARTS_PER_STATE * limits.SUBSETS.value
        self.deepest = limits.NESTING.value
        self.end = self._sequence(tree, 0, tree.state.flags, _Ends(True, True), 0)

    def _state(self, *sources: int, atom: int = LAMBDA) -> int:
        self.moves.extend((source, atom, self.states) for source in sources)
        self.states += 1
        return self.states - 1

    def _sequence(self, items: Any, state: int, flags: int, whole: _Ends, depth: int) -> int:
        """Add ``items`` after ``state``, and return the state that follows them."""
        self.parts += 1 + len(items)
        if self.parts > self.most_parts or depth > 3 * self.deepest:
            limits.SUBSETS.check(self.parts // _PARTS_PER_STATE + 1, SUBJECT)
            limits.NESTING.check(depth, SUBJECT)  # A group, its repeat and its branch count once.
        reading = [i for i, (code, _) in enumerate(items) if code.name != "AT"]
        first, last = min(reading, default=len(items)), max(reading, default=-1)
        for i, (code, value) in enumerate(items):
            at = _Ends(whole.begins and i <= first, whole.ends and i >= last)
            if code.name in _ATOMS:
                atom = Atom(code, tuple(value) if code.name == "IN" else value, flags)
                state = self._state(state, atom=self.atoms.setdefault(atom, len(self.atoms)))
            elif code.name == "SUBPATTERN":
                inner = _compiler._combine_flags(flags, value[1], value[2])
                state = self._sequence(value[3], state, inner, at, depth + 1)
            elif code.name == "BRANCH":
                lasts = [self._sequence(way, state, flags, at, depth + 1) for way in value[1]]
                state = self._state(*lasts)
            elif code.name in ("MAX_REPEAT", "MIN_REPEAT"):
                state = self._repeat(value, state, flags, at, depth + 1)
            elif code.name == "AT" and "BOUNDARY" not in value.name:
                in_place = at.begins if "BEGINNING" in value.name else at.ends
                if not in_place:
                    raise _Unsupported("anchor")
            else:
                raise _Unsupported(*_CONSTRUCTS.get(code.name, ("look_ahead", "look_behind")))
        return state

    def _repeat(self, value: Any, state: int, flags: int, at: _Ends, depth: int) -> int:
        least, most, body = value
        endless = most == _parser.MAXREPEAT
        inner = at if most <= 1 else _Ends(False, False)
        for _ in range(least - 1 if endless else least):
            state = self._sequence(body, state, flags, inner, depth)
        if endless:
            entry = self._state(state)
            last = self._sequence(body, entry, flags, inner, depth)
            if at.ends and len(body) == 1 and body[0][0].name in _ATOMS:
                self.closing_loops.append((last if least else entry, self.moves[-1][1]))
            self.moves.append((last, LAMBDA, entry))
            return self._state(last if least else entry)
        exits = [state]
        for _ in range(most - least):
            exits.append(self._sequence(body, exits[-1], flags, inner, depth))
        return self._state(*exits)

    def nfa(self, matches: Bools) -> NFA:
        """The automaton whose letters are the columns of ``matches``, which has a row an atom."""
        moves = np.array(self.moves, dtype=np.int32).reshape(-1, 3)
        silent, reading = moves[moves[:, 1] == LAMBDA], moves[moves[:, 1] != LAMBDA]
        limits.SUBSET_STEPS.check(count_by_class(reading, matches), SUBJECT)
        matches_all = set(np.flatnonzero(matches.all(axis=1)).tolist())
        return NFA(
            states=list(map(str, range(self.states))),
            alphabet=tuple(map(str, range(matches.shape[1]))),
            moves=np.concatenate([silent, by_class(reading, matches)]),
            starts=[0],
            accepting=[self.end],
            universal=[state for state, atom in self.closing_loops if atom in matches_all],
        )


def _refusal(pattern: str, flags: int, kinds: Sequence[str]) -> HardwireError:
    tokens = [token for token in _TOKEN.finditer(pattern) if token.lastgroup in kinds]

    def fails_with_only(count: int) -> bool:
        """Whether one of the first anchors is misplaced. The later ones are left out."""
        later = {token.start() for token in tokens[count:]}
        try:
            Graph(_TOKEN.sub(lambda t: "" if t.start() in later else t[0], pattern), flags)
        except _Unsupported as error:
            return error.args == ("anchor",)
        return False

    if not tokens:
        return HardwireError(f"{SUBJECT} uses a construct that is not supported. Simplify it.")
    token, advice = tokens[0], "Write the pattern without it."
    if "anchor" in kinds:
        token = tokens[bisect_left(range(1, len(tokens)), True, key=fails_with_only)]
        advice = "An anchor may only begin or end the pattern; to match the sign, escape it."
    name = re.sub("^(look|back) ", r"\1-", str(token.lastgroup).replace("_", " "))
    return HardwireError(
        f"{SUBJECT} has the {name} {token[0]!r} at column "
        f"{token.start() + 1}, which is not supported. {advice}"
    )
