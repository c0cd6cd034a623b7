"""Words, and their symbols as indices into an alphabet."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from operator import length_hint
from typing import Any, TypeAlias

import numpy as np

from hardwire.support import limits
from hardwire.support.arrays import Ints, boundaries
from hardwire.support.errors import HardwireError, HardwireWarning, UnknownSymbol, listing, naming
from hardwire.support.text import LAMBDA_SIGNS, plain

Word: TypeAlias = Sequence[str]

_PIECE = 1 << 16  # Characters or words that are handled at a time.


@dataclass(frozen=True, eq=False)
class _Lookup:
    """What each word would otherwise have to find out by going through the whole alphabet.

    Hashing a tuple goes through it too, so two of these are equal if they hold the very same one.
    """

    alphabet: tuple[str, ...]

    def __hash__(self) -> int:
        return id(self.alphabet)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Lookup) and other.alphabet is self.alphabet

    @cached_property
    def index(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.alphabet)}

    @cached_property
    def by_characters(self) -> bool:
        return all(len(symbol) == 1 for symbol in self.alphabet)

    @cached_property
    def by_code_point(self) -> Ints:
        """Each character's index, or -1. The last entry is -1, and stands for all later ones."""
        known = {ord(symbol): number for symbol, number in self.index.items() if len(symbol) == 1}
        table = np.full(max(known, default=0) + 2, -1, dtype=np.int32)
        table[list(known)] = list(known.values())
        return table


@lru_cache(maxsize=16)
def _first_equal(lookup: _Lookup) -> _Lookup:
    return lookup


def _lookup(alphabet: Sequence[str]) -> _Lookup:
    return _first_equal(_Lookup(tuple(alphabet)))


def index_of(alphabet: Sequence[str]) -> Mapping[str, int]:
    return _lookup(alphabet).index


def unknown_symbol(symbol: object, position: int, alphabet: Sequence[str]) -> HardwireError:
    advice = "Widen the alphabet when reading the machine, or correct the word."
    if not isinstance(symbol, str):
        advice = "Symbols are strings."
    elif symbol in LAMBDA_SIGNS:
        advice = "If you meant the empty word, that is ''."
    elif len(symbol) == 1 and any(len(known) > 1 for known in alphabet):
        advice = "A string is read one character at a time; pass a list to use longer symbols."
    kind = UnknownSymbol if isinstance(symbol, str) else HardwireError
    return kind(
        f"symbol {symbol!r} at position {position} is not in the alphabet "
        f"{listing(alphabet)}. {advice}"
    )


def is_word(word: object) -> bool:
    """Whether ``word`` gives symbols in an order. A set would give another in each process."""
    return np.iterable(word) and not isinstance(word, set | frozenset)


def _symbols(word: Iterable[str]) -> list[str]:
    """``word`` as a list. An iterator may have no length, and no end."""
    limits.WORD_SYMBOLS.check(length_hint(word), "the word")
    symbols = list(islice(word, limits.WORD_SYMBOLS.value + 1))
    limits.WORD_SYMBOLS.check(len(symbols), "the word")
    return symbols


def encode(word: Word, alphabet: Sequence[str]) -> Ints:
    """The index of each symbol of ``word``."""
    if not is_word(word):
        raise HardwireError(f"{word!r:.60} is not a word. Give a string, or a list of symbols.")
    if isinstance(word, str) and len(word) > 256:
        return _encode_characters(word, alphabet)
    index, symbols = index_of(alphabet), _symbols(word)
    try:
        return np.fromiter(map(index.__getitem__, symbols), np.int32, len(symbols))
    except (KeyError, TypeError):
        position = next(
            i for i, item in enumerate(symbols) if not isinstance(item, str) or item not in index
        )
        raise unknown_symbol(symbols[position], position, alphabet) from None


def decode(letters: Iterable[int], alphabet: Sequence[str]) -> tuple[str, ...]:
    """The word whose symbols have these indices."""
    return tuple([alphabet[letter] for letter in letters])


def encode_openly(word: Word, alphabet: Sequence[str], is_open: bool) -> tuple[list[str], Ints]:
    """The symbols of ``word`` and their indices. If ``is_open``, a new one is ``len(alphabet)``."""
    symbols = _symbols(word) if is_word(word) else word
    if is_open and isinstance(symbols, list):
        new = {item for item in symbols if isinstance(item, str) and item}.difference(alphabet)
        if "*" in new:
            warnings.warn(
                "the * in this word is read as a symbol, though in Morphett's simulator it marks "
                "where the head starts. Here the head starts on the first symbol.",
                HardwireWarning,
                stacklevel=1,
            )
        return symbols, np.minimum(encode(symbols, [*alphabet, *sorted(new)]), len(alphabet))
    letters = encode(symbols, alphabet)
    return list(symbols), letters


def _encode_characters(word: str, alphabet: Sequence[str]) -> Ints:
    """A long string, looked up by code point without a Python loop."""
    limits.WORD_SYMBOLS.check(len(word), "the word")
    table, letters = _lookup(alphabet).by_code_point, np.empty(len(word), dtype=np.int32)
    for begin in range(0, len(word), _PIECE):
        piece = word[begin : begin + _PIECE].encode("utf-32-le", "surrogatepass")
        table.take(np.frombuffer(piece, np.uint32), mode="clip", out=letters[begin:][:_PIECE])
    if letters.min() < 0:
        position = int(np.argmin(letters))
        raise unknown_symbol(word[position], position, alphabet)
    return letters


def index_rows(words: object, alphabet: Sequence[str]) -> Ints | None:
    """``words`` as a checked array of alphabet indices, (batch, length), if it is numeric."""
    if isinstance(words, str) or not np.iterable(words):
        raise HardwireError(f"{words!r} is not a list of words. For one word, write [word].")
    if not hasattr(words, "__array__") or (rows := np.asarray(words)).dtype.kind in "OUST":
        return None
    if rows.ndim != 2 or (rows.size and rows.dtype.kind not in "iu"):
        raise HardwireError(
            f"an array of words must hold integers and have shape (batch, length), but this is "
            f"{rows.dtype} with shape {rows.shape}."
        )
    limits.WORD_SYMBOLS.check(rows.size, "this array of words")
    if rows.size and not 0 <= rows.min() <= rows.max() < len(alphabet):
        word, position = np.argwhere((rows < 0) | (rows >= len(alphabet)))[0]
        raise HardwireError(
            f"word {word} has the index {rows[word, position]} at position {position}, but the "
            f"alphabet has indices 0 to {len(alphabet) - 1}. For ragged words, pass a list."
        )
    return rows


@dataclass(frozen=True, slots=True, eq=False)
class Encoded:
    """Words that ``encode_many`` has already numbered, so that it need not do so again."""

    letters: Ints
    ends: Ints


def encode_many(
    words: Iterable[Word] | Ints | Encoded, alphabet: Sequence[str]
) -> tuple[Ints, Ints]:
    """The indices of all the words' symbols, end to end, and the boundaries between words."""
    if isinstance(words, Encoded):
        return words.letters, words.ends
    rows = index_rows(words, alphabet)
    if rows is not None:
        return rows.astype(np.int32, order="C").ravel(), np.arange(len(rows) + 1) * rows.shape[1]
    listed = _listed(words)
    try:
        strings = all(isinstance(word, str) for word in listed)
        if not strings and not all(map(is_word, listed)):
            raise TypeError
        joined = "".join(listed) if strings else list(chain.from_iterable(listed))
        return encode(joined, alphabet), boundaries(np.fromiter(map(len, listed), np.int64))
    except (HardwireError, TypeError):
        for number, word in enumerate(listed):
            with naming(f"word {number}"):
                encode(word, alphabet)
        raise


def _listed(words: Iterable[Any]) -> list[Any]:
    """The words as a list, in which none is an iterator."""
    listed: list[Any] = []
    remaining, total = iter(words), 0
    while piece := [
        _symbols(word) if isinstance(word, Iterator) else word for word in islice(remaining, _PIECE)
    ]:
        total += len(piece) + sum(map(length_hint, piece))  # An empty word takes room too.
        limits.WORD_SYMBOLS.check(total, "this list of words")
        listed += piece
    return listed


def spell(word: Word, alphabet: Sequence[str]) -> str:
    """``word`` as :func:`parse` reads it back."""
    characters = "".join(word)  # Of all white space, only the space is printable.
    simple = all(word) and characters.isprintable() and " " not in characters
    text = ("" if _lookup(alphabet).by_characters else " ").join(word)
    if word and simple and not text.startswith('["') and text != "[]":
        return text
    return plain(json.dumps(list(word), ensure_ascii=False))


def parse(text: str, alphabet: Sequence[str], blank: str | None = None) -> tuple[str, ...]:
    """A typed word: a JSON list, else by characters if every symbol is one, else at spaces."""
    lookup = _lookup(alphabet)
    by_characters, known = lookup.by_characters, lookup.index.keys()
    if by_characters and all(map(known.__contains__, text)):
        return tuple(text)
    if text.lstrip().startswith("["):
        try:
            items = json.loads(text, parse_int=str)
        except (ValueError, RecursionError):
            pass
        else:
            if all(isinstance(item, str) for item in items):
                return tuple(items)
    if by_characters and blank is not None and " " not in known and any(map(str.isspace, text)):
        raise HardwireError(
            f"the space in {text!r:.60} could be a blank cell or could just separate symbols. "
            f"Leave out the spaces, and write a blank as {blank!r}."
        )
    if by_characters:
        return tuple(text if " " in known else "".join(text.split()))
    return (text,) if text in known else tuple(text.split())
