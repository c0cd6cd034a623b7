"""A machine or a network over a large alphabet, kept with one letter for each class of symbols."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np

from hardwire.support.arrays import Ints, frozen
from hardwire.support.errors import HardwireError, listing

FEW_SYMBOLS = 1024  # Up to here, every symbol has a letter of its own.


class Lettered(Protocol):
    @property
    def alphabet(self) -> tuple[str, ...]: ...

    def on_letters(self, letters: Ints, alphabet: tuple[str, ...]) -> Self:
        """A copy in which ``alphabet[k]`` does what letter ``letters[k]`` does here."""


T = TypeVar("T", bound=Lettered)
U = TypeVar("U", bound=Lettered)


@dataclass(frozen=True, eq=False)
class Shared(Generic[T]):
    """``alphabet[k]`` does what letter ``class_of[k]`` of ``narrow`` does."""

    narrow: T
    alphabet: tuple[str, ...]
    class_of: Ints

    def __post_init__(self) -> None:
        classes = self.class_of
        fits = (
            classes.dtype.kind == "i"
            and classes.shape == (len(self.alphabet),)
            and ((classes >= 0) & (classes < len(self.narrow.alphabet))).all()
            and len(set(self.alphabet)) == len(self.alphabet)
        )
        if not fits:
            raise HardwireError("each symbol must be listed once, with a letter that exists.")
        frozen(classes)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Shared, (self.narrow, self.alphabet, self.class_of)  # So that a copy is frozen too.

    def widened(self) -> T:
        """The same with a letter for every symbol."""
        return self.narrow.on_letters(self.class_of, self.alphabet)


def share(whole: T, contents: Iterable[Hashable]) -> Shared[T]:
    """``whole``, with one letter for those whose ``contents`` are equal."""
    numbers: dict[Hashable, int] = {}
    class_of = np.array([numbers.setdefault(item, len(numbers)) for item in contents], np.int32)
    if len(numbers) == len(class_of):
        return Shared(whole, whole.alphabet, class_of)
    firsts = np.unique(class_of, return_index=True)[1]
    return Shared(
        whole.on_letters(firsts, _named(firsts, whole.alphabet)), whole.alphabet, class_of
    )


def side_by_side(left: Shared[T], right: Shared[U]) -> tuple[T, U]:
    """Both, on the first symbol of each class that neither of them tells apart.

    Every other symbol does, in both at once, what one of these does. So if the two agree on all
    words of these symbols, they agree on all words. Each such word is one of theirs too.
    """
    theirs = right.class_of[letters_in(right.alphabet, left.alphabet)]
    pairs = left.class_of.astype(np.int64) * len(right.narrow.alphabet) + theirs
    firsts = np.sort(np.unique(pairs, return_index=True)[1])
    examples = _named(firsts, left.alphabet)
    return (
        left.narrow.on_letters(left.class_of[firsts], examples),
        right.narrow.on_letters(theirs[firsts], examples),
    )


def letters_in(alphabet: tuple[str, ...], symbols: tuple[str, ...]) -> Ints:
    """The place in a machine's ``alphabet`` of each of ``symbols``, which must be the same set."""
    if symbols == alphabet:
        return np.arange(len(alphabet))
    if set(symbols) != set(alphabet):
        raise HardwireError(
            f"the alphabets differ: {listing(symbols)} against the machine's {listing(alphabet)}; "
            f"only one has {listing(sorted(set(symbols) ^ set(alphabet)))}. "
            "Give both the same symbols, with alphabet= or --alphabet."
        )
    place = {symbol: letter for letter, symbol in enumerate(alphabet)}
    return np.array([place[symbol] for symbol in symbols])


def _named(letters: Ints, alphabet: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(alphabet[letter] for letter in letters.tolist())
