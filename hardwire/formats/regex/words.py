"""Patterns in which a symbol is a word.

Each word is replaced by one character, and padded with spaces to its own length. Python's parser
then reads the operators, skips the spaces, and reports columns that fit the user's pattern.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from hardwire.automata.names import choose_alphabet
from hardwire.formats.letter_classes import LetterClasses
from hardwire.formats.machine_builder import Numbering
from hardwire.formats.regex.thompson import SUBJECT, Atom, Graph, doubt_unnamed, graph_of
from hardwire.formats.vocabulary import by_number
from hardwire.support import limits
from hardwire.support.errors import HardwireError, HardwireWarning, listing

_FIRST_STAND_IN = 0x10000  # No character from here on is an operator or a space.
_COUNT = r"\{(?:[0-9]++|[0-9]*+,[0-9]*+)\}"
_OPENING = r"\(\?(?:[aiLmsux]*+(?:-[ims]++)?[:)]|P<\w++>|P=\w++\)|#[^)]*+\)?|<?[=!]|>|\()"
_PART = re.compile(
    r"(?P<set>\[(?:\\.|[^]\\\[])*+\])"
    rf"|(?P<word>(?:\\.|(?!{_COUNT})[^\s()|*+?.\[\]^$\\])++)"
    rf"|(?P<space>\s++)|(?P<operator>{_OPENING}|{_COUNT}|.)",
    re.DOTALL,
)
_MEMBER = re.compile(r"(?:\\.|[^\s|\\])++", re.DOTALL)
_BETWEEN_SPACES = re.compile(r"(?:\\.|\S)++", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_OPERATOR = re.compile(r"[()|*+?.\[\]^$]")


def read(pattern: str, flags: int, alphabet: Iterable[str] | None) -> tuple[Graph, LetterClasses]:
    symbols = None if alphabet is None else choose_alphabet((), _in_order(alphabet))
    known = set(symbols or ())
    _doubt_operators(pattern, known)
    numbers = Numbering()
    translated = _PART.sub(lambda part: _translated(part, numbers, known), pattern)
    graph = graph_of(translated, flags | re.VERBOSE)
    atoms, named = list(graph.atoms), list(numbers)
    if symbols is None:
        symbols = choose_alphabet(named, None)
        doubt_unnamed(atoms, symbols)
    return graph, _classes(atoms, named, symbols)


def _in_order(alphabet: Iterable[str]) -> Iterable[str]:
    if isinstance(alphabet, str) and len(alphabet.split()) > 1:
        return alphabet.split()
    return by_number(alphabet) if isinstance(alphabet, Mapping) else alphabet


def _translated(part: re.Match[str], numbers: Numbering, known: Collection[str]) -> str:
    text, column = part[0], part.start() + 1

    def stand_in(word: str) -> str:
        if word not in numbers:
            limits.SYMBOLS.check(len(numbers) + 1, SUBJECT)
        return chr(_FIRST_STAND_IN + numbers[word])

    if part.lastgroup == "space":
        return " " * len(text)
    if part.lastgroup == "operator":
        if text in "[]\\":
            raise HardwireError(
                f"{SUBJECT} has a stray {text!r} at column {column}. "
                f"If it is part of a word, write {re.escape(text)}."
            )
        return text
    if part.lastgroup == "word":
        return stand_in(_unescaped(text, column)).ljust(len(text))
    if text in known and re.fullmatch(r"\[\w+\]", text):  # A special token, such as [CLS].
        return stand_in(text).ljust(len(text))
    opening = "[^" if text.startswith("[^") else "["
    members = [
        _unescaped(word, column) for word in _MEMBER.findall(text, len(opening), len(text) - 1)
    ]
    if not members:
        raise HardwireError(f"{SUBJECT} has an empty set at column {column}. List words in it.")
    return (opening + "".join(map(stand_in, members)) + "]").ljust(len(text))


def _unescaped(word: str, column: int) -> str:
    for sign in _ESCAPE.findall(word):
        if sign.isascii() and sign.isalnum():
            raise HardwireError(
                f"{SUBJECT} has \\{sign} at column {column}, which means nothing among words. "
                "List the words, as in (one|two), or write '.' for any word."
            )
    return _ESCAPE.sub(r"\1", word)


def _doubt_operators(pattern: str, known: Collection[str]) -> None:
    """Warn of punctuation that was probably meant as text, as in ``u.s.`` or a closing ``?``."""
    outside_sets = _PART.sub(lambda part: "()" if part.lastgroup == "set" else part[0], pattern)
    for piece in _BETWEEN_SPACES.findall(outside_sets):
        bare = _ESCAPE.sub("x", piece)
        if not _OPERATOR.search(bare):
            continue
        # A large vocabulary also holds '.*' and ')', which are nearly always operators.
        listed = piece in known and (piece in "?+*$^" or re.search(r"\w", piece))
        if listed or re.search(r"\w\.(?![*+?{])|\.\w", bare):
            warnings.warn(
                f"{SUBJECT} has {piece[:60]!r}, whose punctuation is read as an operator. If it "
                f"is a word, write {re.escape(piece[:60])}. If not, put a space beside '.', and "
                "a repeat straight after a word in parentheses.",
                HardwireWarning,
                stacklevel=4,
            )
            return


def _classes(atoms: list[Atom], named: list[str], symbols: tuple[str, ...]) -> LetterClasses:
    """Each symbol that the pattern names has a column, and all the others share the last."""
    as_written = {symbol: [letter] for letter, symbol in enumerate(symbols)}
    in_any_case: dict[str, list[int]] = defaultdict(list)
    if any(atom.flags & re.IGNORECASE for atom in atoms):
        for letter, symbol in enumerate(symbols):
            in_any_case[symbol.casefold()].append(letter)
    listed: list[list[int]] = []
    missing: set[str] = set()
    for atom in atoms:
        listed.append([])
        for kind, point in atom.items:
            if kind.name not in ("LITERAL", "NOT_LITERAL"):
                continue
            word = named[point - _FIRST_STAND_IN]
            if atom.flags & re.IGNORECASE:
                letters = in_any_case[word.casefold()]
            else:
                letters = as_written.get(word, [])
            listed[-1] += letters
            if not letters:
                missing.add(word)
    if missing:
        raise HardwireError(
            f"{SUBJECT} names {listing(sorted(missing))}, which the alphabet {listing(symbols, 4)} "
            "lacks. Correct the words, or add them to it."
        )
    special = sorted({letter for letters in listed for letter in letters})
    column = np.full(len(symbols), len(special))
    column[special] = np.arange(len(special))
    width = min(len(special) + 1, len(symbols))
    limits.TRANSITIONS.check(len(atoms) * width, SUBJECT)
    matches = np.zeros((len(atoms), width), dtype=bool)
    for row, atom, letters in zip(matches, atoms, listed, strict=True):
        row[:] = atom.open_ended
        row[column[letters]] = not atom.open_ended
    return LetterClasses.of(symbols, matches, column)
