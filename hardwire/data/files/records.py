"""What CSV and JSON Lines share: one record of named fields for each word."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, TypeAlias

from hardwire.data.columns import ACTIONS, Columns, Label, Warn
from hardwire.data.files.printed import unprinted
from hardwire.formats.likely_mistakes import names_lambda
from hardwire.support import limits
from hardwire.support.errors import HardwireError, naming
from hardwire.support.text import LAMBDA_SIGNS
from hardwire.words import parse, unknown_symbol

Record: TypeAlias = dict[str, Any]

_SYNONYMS = {
    "word": "word words string strings sequence input text tokens symbols sentence",
    "label": "label labels accept accepted accepts class target",
    "output": "output",
    "outputs": "outputs",
    "dead": "dead",
    "actions": "actions",
    "phase": "phase",
}
FIELDS = {name: field for field, names in _SYNONYMS.items() for name in names.split()}

# A spreadsheet saves its booleans in its own language.
_YES = "1 + true t yes y accept accepted positive wahr vrai verdadero vero"
_NO = "0 - false f no n reject rejected negative falsch faux falso"
_VERDICTS = {
    **dict.fromkeys(_YES.split(), True),
    **dict.fromkeys(_NO.split(), False),
    **dict.fromkeys(["", "?", "none", "null", "unknown"], None),
}
# A symbol such as "a," or "[0", which is more likely a piece of a list.
STRAY_MARK = re.compile(r"[^,;]++[,;]|[\[(][^\])]++|[^\[\](){}]++[\])]")


def verdict(value: object) -> bool | None:
    """A label of acceptance, as people and programs write it."""
    text = re.sub(r"^\+?([01])([.,]0+)?(e\+?0+)?$", r"\1", str(value).strip().lower())
    if text not in _VERDICTS:
        raise HardwireError(
            f"{value!r:.60} is not a label. Write 1 for accepted, 0 for rejected or ? for "
            "unknown. A transducer's outputs go under the name 'output'."
        )
    return _VERDICTS[text]


def is_verdict(value: object) -> bool:
    try:
        verdict(value)
    except HardwireError:
        return False
    return True


def load_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too deep or too long")
        raise HardwireError(f"{text!r:.60} is not valid JSON ({reason}).") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Record:
    record: Record = {}
    for key, value in pairs:
        if key in record:
            raise HardwireError(f"the key {key!r} is given twice. Keep one.")
        record[key] = value
    return record


def to_records(sample: Columns) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """The names of the fields that ``sample`` has, and their values for each word."""
    transducer = str in set(map(type, chain(sample.labels, *(sample.outputs or ()))))
    columns = {
        "word": sample.words,
        "output" if transducer else "label": sample.labels,
        "outputs": sample.outputs,
        "dead": sample.dead,
        "actions": sample.actions,
        "phase": sample.phases,
    }
    present = {name: column for name, column in columns.items() if column is not None}
    return list(present), zip(*present.values(), strict=True)


def from_records(
    records: Sequence[tuple[int, Record]],
    alphabet: Sequence[str] | None,
    warn: Warn,
    *,
    lists_are_text: bool = False,
) -> Columns:
    """The sample in ``records``, each with its line. A word is a list, or text to be cut up.

    ``lists_are_text`` is for a format in which the text ``[]`` could be the empty list.
    """
    given = {line: record["word"] for line, record in records}
    limits.SAMPLE.check(sum(map(_length, given.values())), "the file")
    typed = {line: word for line, word in given.items() if isinstance(word, str)}
    beside_lists = lists_are_text and len(typed) < len(given)
    given |= unprinted(typed, alphabet, warn, beside_lists=beside_lists)
    cutter = _Cutter([word for word in given.values() if isinstance(word, str)], alphabet)
    present = {field for _, record in records for field in record}
    if "output" in present and "label" not in present:
        label_field, read_label = "output", _text
    else:
        label_field, read_label = "label", verdict
        _refuse_stray_dash(records)
    # For each list along a word: how many more items it has than the word, and their reader.
    along = {"outputs": (1, read_label), "dead": (1, _dead), "actions": (0, _action)}
    columns: dict[str, list[Any]] = {field: [] for field in along if field in present}
    words, labels, phases = [], [], []
    for line, record in records:
        with naming(f"line {line}"):
            word = cutter.cut(given[line])
            words.append(word)
            labels.append(read_label(record.get(label_field)))
            for field, column in columns.items():
                extra, read_item = along[field]
                items = record.get(field)
                if not isinstance(items, list) or len(items) != len(word) + extra:
                    raise HardwireError(f"{field!r} must list {len(word) + extra} items here.")
                column.append([read_item(item) for item in items])
            if "phase" in present:
                phases.append(_phase(record.get("phase")))
    strays = [symbol for symbol in cutter.long_symbols if STRAY_MARK.fullmatch(symbol)]
    if strays and alphabet is None:
        warn(
            f"{min(strays)!r:.60} is read as one symbol. If it is a piece of a list, write each "
            "word as a JSON list. If it is meant, give the alphabet."
        )
    return Columns(words=words, labels=labels, alphabet=alphabet, phases=phases or None, **columns)


def _length(word: object) -> int:
    """About how many symbols a word has, before it is cut."""
    if isinstance(word, str):
        return word.count(" ") or len(word)
    return len(word) if isinstance(word, list) else 0


def _refuse_stray_dash(records: Sequence[tuple[int, Record]]) -> None:
    """A dash rejects beside +, but beside 1 and 0 it more likely stands for nothing."""
    lines = {str(record.get("label")).lower(): line for line, record in reversed(records)}
    if "-" in lines and any(_VERDICTS.get(mark) is not None for mark in lines.keys() - {"+", "-"}):
        raise HardwireError(
            f"line {lines['-']}: the label '-' could mean rejected or unknown. Write 0 or ?."
        )


class _Cutter:
    """Cuts typed words into symbols, by one rule for the whole file.

    Spaces separate symbols. A word with no space is read by characters, unless the file's other
    words show that symbols are longer.
    """

    def __init__(self, typed: Sequence[str], alphabet: Sequence[str] | None) -> None:
        self.alphabet, self.known = alphabet, set(alphabet or ())
        spaced = (parts for text in typed if len(parts := text.split()) > 1)
        self.long_symbols = {
            _composed(p) for parts in spaced for p in parts if len(_composed(p)) > 1
        }
        # A sign such as ε is the empty word, unless the alphabet or another word has that letter.
        self.empty_signs = {
            sign
            for sign in set(LAMBDA_SIGNS).intersection(typed) - self.known
            if not any(sign in text and text != sign for text in typed)
        }

    def cut(self, word: object) -> tuple[str, ...]:
        if isinstance(word, list) and all(type(s) in (str, int) and s != "" for s in word):
            symbols = tuple(map(str, word))
        elif not isinstance(word, str):
            raise HardwireError(f"{word!r:.60} is not a word. Give a string or a list of symbols.")
        elif word in self.empty_signs:
            symbols = ()
        elif self.alphabet is not None:
            symbols = parse(word, self.alphabet)
        elif len(word) > 2 and names_lambda(word) and word not in self.long_symbols:
            raise HardwireError(
                f"{word!r} could be the empty word. If so, write ε. If not, give the alphabet."
            )
        else:
            symbols = self._guess(_composed(word).split())
        if self.alphabet is not None and not self.known.issuperset(symbols):
            position = next(i for i, symbol in enumerate(symbols) if symbol not in self.known)
            raise unknown_symbol(symbols[position], position, self.alphabet)
        return symbols

    def _guess(self, parts: list[str]) -> tuple[str, ...]:
        if not self.long_symbols:
            return tuple("".join(parts))
        if len(parts) == 1 and len(parts[0]) > 1 and parts[0] not in self.long_symbols:
            raise HardwireError(
                f"{parts[0]!r:.60} could be one symbol, like {min(self.long_symbols)!r:.60} in "
                "another word, or one for each character. Give the alphabet."
            )
        return tuple(parts)


def _composed(text: str) -> str:
    """A letter with its accent is one character, however the keyboard sent it."""
    return unicodedata.normalize("NFC", text)


def _text(value: object) -> Label:
    if value is not None and type(value) not in (str, int):
        raise HardwireError(f"{value!r:.60} is not an output. Give a string.")
    return None if value is None else str(value)


def _dead(value: object) -> bool:
    if (flag := verdict(value)) is None:
        raise HardwireError(f"{value!r} does not say whether a prefix is dead. Write 1 or 0.")
    return flag


def _phase(value: object) -> int:
    if not re.fullmatch("[1-9][0-9]{0,8}", str(value)):
        raise HardwireError(f"{str(value)!r:.60} is not a phase. Number them from 1.")
    return int(str(value))


def _action(value: object) -> str:
    if (action := str(value).lower()) not in ACTIONS:
        raise HardwireError(f"{value!r:.60} is not an action. Write push, pop or keep.")
    return action
