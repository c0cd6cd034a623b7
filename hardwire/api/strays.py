"""Words with a symbol that is not in the network's alphabet."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from hardwire.results import Run
from hardwire.support.errors import HardwireError, HardwireWarning, UnknownSymbol
from hardwire.words import Word, index_of, is_word

UNKNOWN = ("error", "reject")


@contextmanager
def offering_rejection() -> Iterator[None]:
    try:
        yield
    except UnknownSymbol as error:
        raise HardwireError(
            f"{error} To reject such words, give unknown='reject' (--unknown reject)."
        ) from None


def runs_rejecting(
    words: Iterable[Word],
    alphabet: tuple[str, ...],
    run_many: Callable[[list[Word]], list[Run]],
    transduces: bool,
) -> list[Run]:
    """A stray symbol has no move. So its word is rejected, or leaves a transducer stuck."""
    listed: list[Any] = [list(word) if isinstance(word, Iterator) else word for word in words]
    index = index_of(alphabet)
    places = [_first_stray(word, index) for word in listed]
    _doubt_unsplit((w for w, at in zip(listed, places, strict=True) if at is not None), index)
    # Every word keeps its place, so that an error gives the right number.
    readable = []
    for word, place in zip(listed, places, strict=True):
        if place is None:
            readable.append(word)
        else:
            readable.append(list(word)[:place] if transduces else [])
    runs = run_many(readable)
    for number, place in enumerate(places):
        if place is None:
            continue
        if not transduces:
            runs[number] = Run(accept=False)
        elif runs[number].stuck_at is None:
            runs[number] = replace(runs[number], stuck_at=place)
    return runs


def _first_stray(word: Any, index: Mapping[str, int]) -> int | None:
    """None also for what is no word of strings, which the run itself refuses."""
    if not is_word(word):
        return None
    try:
        if all(map(index.__contains__, word)):
            return None
    except TypeError:
        return None
    if not all(isinstance(symbol, str) for symbol in word):
        return None
    return next(place for place, symbol in enumerate(word) if symbol not in index)


def _doubt_unsplit(rejected: Iterable[Word], index: Mapping[str, int]) -> None:
    for word in rejected:
        if isinstance(word, str) and any(len(part) > 1 and part in index for part in word.split()):
            warnings.warn(
                f"{word[:60]!r} is rejected, since a string is read one character at a time. "
                "To use longer symbols, pass a list.",
                HardwireWarning,
                stacklevel=5,
            )
            return
