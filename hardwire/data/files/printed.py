"""Words that were printed as lists, such as ``[0 1 1]``, ``['a', 'b']`` or ``a, b``.

Brackets and commas can be symbols too. So a file's words are taken as lists only if all of them
have that form, and only if the alphabet, where it is given, cannot spell them as they stand.
"""

import ast
import re
from collections.abc import Sequence

from hardwire.data.columns import Warn
from hardwire.support.errors import HardwireError, naming
from hardwire.support.text import LAMBDA_SIGNS
from hardwire.words import parse

_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_VALUE = rf"{_QUOTED}|\.\.\.|-?\w[\w.-]*+"
_ITEM = re.compile(rf"(?:np\.\w++\(|tensor\()({_VALUE})\)|({_VALUE})")
# No list has a space before its closing bracket, as a word with its symbols apart does.
_ITEMS = rf"\s*+(?:{_ITEM.pattern})(?:(?:,\s*+|\s++)(?:{_ITEM.pattern}))*+,?"
_BRACKETED = re.compile(r"\[(.*)\]|c?\((.*)\)", re.DOTALL)
_ARRAY = re.compile(r"(?:array|tensor)\((\[.*\])(?:,\s*+\w++=[^,]{1,40}){0,3}\)", re.DOTALL)
_WHOLE_NUMBER = re.compile(r"(-?[0-9]++)\.0*+")

_TOKEN = r"[^\s,;|()\[\]{}]++"
_SEPARATED = {
    separator: re.compile(rf"{_TOKEN}(?:{re.escape(separator)} *+{_TOKEN})*+")
    for separator in ",;|"
}


def list_items(text: str) -> list[str] | None:
    """The items of a list as Python, numpy, torch or R prints it, or None if this is not one."""
    inside = _inside(text)
    if inside is None:
        return None
    return [_item(match[1] or match[2]) for match in _ITEM.finditer(inside)]


def looks_printed(text: str) -> bool:
    """Whether ``text`` could be taken for a list, so that it must not be written bare."""
    if _inside(text) is not None:
        return True
    return any(mark in text and form.fullmatch(text) for mark, form in _SEPARATED.items())


def _inside(text: str) -> str | None:
    """What stands between the brackets of a printed list."""
    if array := _ARRAY.fullmatch(text):
        text = array[1]
    if bracketed := _BRACKETED.fullmatch(text):
        inside = bracketed[1] or bracketed[2] or ""
        if not inside or re.fullmatch(_ITEMS, inside):
            return inside
    return None


def _item(text: str) -> str:
    if text == "...":
        raise HardwireError(
            "this list was cut short with '...' when it was printed. Save it whole, with tolist()."
        )
    if text[0] not in "'\"":
        whole = _WHOLE_NUMBER.fullmatch(text)
        return whole[1] if whole else text
    if "\\" not in text:
        return text[1:-1]
    # An escape that Python does not know would only draw a warning from it.
    if re.fullmatch(r"""(?:[^\\]|\\[\\'"nrtxuU])*+""", text):
        try:
            return str(ast.literal_eval(text))
        except SyntaxError:
            pass
    raise HardwireError(f"{text:.60} has a faulty escape. Write the word as a JSON list.")


def unprinted(
    typed: dict[int, str], alphabet: Sequence[str] | None, warn: Warn, *, beside_lists: bool
) -> dict[int, str | list[str]]:
    """For each line whose word was printed as a list, the symbols, or those with spaces between.

    ``typed`` has each word that is text, by its line. ``beside_lists`` says that the file's other
    words are JSON lists, which makes ``[]`` one too.
    """
    words = {line: text for line, text in typed.items() if text and text not in LAMBDA_SIGNS}
    if not words:
        return {}
    if alphabet is not None:
        known = set(alphabet)
        printed = (text for text in words.values() if looks_printed(text))
        if all(known.issuperset(parse(text, alphabet)) for text in printed):
            return {}
    if all(_inside(text) is not None for text in words.values()):
        if beside_lists or alphabet is not None or any(map(_surely_a_list, words.values())):
            return _as_lists(words)
        _doubt_brackets(words, warn)
        return {}
    for separator, form in _SEPARATED.items():
        separated = {line: text for line, text in words.items() if separator in text}
        if separated and all(map(form.fullmatch, words.values())):
            return _split(separated, separator, alphabet, warn)
    for line, text in words.items():
        if re.search("['\"]|, ", _inside(text) or ""):
            warn(
                f"line {line}: {text!r:.60} looks like a list, but other words do not, so its "
                "brackets are read as symbols. Write all words alike, or give the alphabet."
            )
            break
    return {}


def _surely_a_list(text: str) -> bool:
    """``[]`` and ``(a)`` are words of languages of brackets too."""
    inside = _inside(text) or ""
    return text[0] not in "[(" or re.search(r"""[\s,'"(]""", inside) is not None


def _as_lists(words: dict[int, str]) -> dict[int, str | list[str]]:
    lists: dict[int, str | list[str]] = {}
    for line, text in words.items():
        with naming(f"line {line}"):
            lists[line] = list_items(text) or []
    return lists


def _doubt_brackets(words: dict[int, str], warn: Warn) -> None:
    line = next((line for line, text in words.items() if _inside(text)), None)
    if line is not None:
        warn(
            f"line {line}: the brackets of {words[line]!r:.60} are read as symbols. If the words "
            "are lists, give the alphabet."
        )


def _split(
    words: dict[int, str], separator: str, alphabet: Sequence[str] | None, warn: Warn
) -> dict[int, str | list[str]]:
    parts = {line: text.replace(separator, " ").split() for line, text in words.items()}
    if alphabet is not None:
        return dict(parts)
    if not any(f"{separator} " in text for text in words.values()):
        # With no space after it, the separator may well be a symbol, as in 10,01.
        line, text = next(iter(words.items()))
        if any(len(symbol) > 1 for symbols in parts.values() for symbol in symbols):
            warn(
                f"line {line}: {text!r:.60} is read by characters, {separator!r} included. If "
                "that separates symbols, give the alphabet."
            )
            return {}
        warn(
            f"line {line}: the {separator!r} in {text!r:.60} is taken to separate symbols. If it "
            "is a symbol itself, give the alphabet."
        )
    # As text, so that a word with no separator is cut as in any file whose symbols stand apart.
    return {line: " ".join(symbols) for line, symbols in parts.items()}
