"""Patterns in which a symbol is a character.

Python's own matcher says which symbols each literal or class admits. So flags, escapes and case
folding mean here just what they mean there.
"""

import re
import string
from collections.abc import Iterable, Sequence
from re import _compiler, _parser  # type: ignore[attr-defined]

import numpy as np

from hardwire.automata.names import choose_alphabet
from hardwire.formats.letter_classes import LetterClasses
from hardwire.formats.regex.thompson import SUBJECT, Atom, Graph, doubt_unnamed, graph_of
from hardwire.support import limits
from hardwire.support.arrays import Bools
from hardwire.support.errors import HardwireError, listing

_CATEGORIES = {
    "CATEGORY_DIGIT": string.digits,
    "CATEGORY_SPACE": string.whitespace,
    "CATEGORY_WORD": string.ascii_letters + string.digits + "_",
}


def read(pattern: str, flags: int, alphabet: Iterable[str] | None) -> tuple[Graph, LetterClasses]:
    graph = graph_of(pattern, flags)
    atoms = list(graph.atoms)
    if alphabet is None:
        alphabet = _named(atoms)
        doubt_unnamed(atoms, alphabet)
    symbols = choose_alphabet((), alphabet)
    if longer := [symbol for symbol in symbols if len(symbol) > 1]:
        raise HardwireError(
            f"{SUBJECT} reads single characters, but {listing(longer)} are not. If each word of "
            "the pattern is a symbol, give tokens=True (--tokens)."
        )
    return graph, LetterClasses.of(symbols, _admitted(atoms, symbols))


def _named(atoms: list[Atom]) -> list[str]:
    """The alphabet of a pattern that was given none."""
    named: set[str] = set()
    for atom in atoms:
        found = ""
        for kind, item in atom.items:
            if kind.name in ("LITERAL", "NOT_LITERAL"):
                found += chr(item)
            elif kind.name == "RANGE":
                limits.SYMBOLS.check(len(found) + item[1] - item[0] + 1, SUBJECT)
                found += "".join(map(chr, range(item[0], item[1] + 1)))
            elif kind.name == "CATEGORY":
                found += _CATEGORIES[item.name.replace("NOT_", "")]
        named.update(found)
        if atom.flags & re.IGNORECASE:
            named.update(found.lower(), found.upper())
        limits.SYMBOLS.check(len(named), SUBJECT)
    return sorted(named)


def _admitted(atoms: list[Atom], symbols: Sequence[str]) -> Bools:
    """``[atom, symbol]``: whether ``re`` matches the symbol there."""
    limits.TRANSITIONS.check(len(atoms) * len(symbols), SUBJECT)
    admits, text = np.zeros((len(atoms), len(symbols)), dtype=bool), "".join(symbols)
    for row, atom in zip(admits, atoms, strict=True):
        row[[match.start() for match in _compiled(atom).finditer(text)]] = True
        if atom.negated:
            continue
        for kind, item in atom.items:
            if kind.name == "LITERAL" and not _compiled(Atom(kind, item, atom.flags)).search(text):
                choose_alphabet([chr(item)], symbols)  # This refuses, in the usual words.
    return admits


def _compiled(atom: Atom) -> re.Pattern[str]:
    state = _parser.State()
    state.flags = atom.flags
    matcher: re.Pattern[str] = _compiler.compile(
        _parser.SubPattern(state, [(atom.code, atom.value)])
    )
    return matcher
