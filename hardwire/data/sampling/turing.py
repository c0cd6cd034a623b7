"""A search for a Turing machine's words, which cannot be counted.

Short words are all tried. Longer ones are tried at random, and grown from shorter accepted ones:
by repeating an insertion that worked, as from ab to aabb to aaabbb, or by a new one.
"""

from collections.abc import Callable, Iterator
from itertools import islice, product
from random import Random
from typing import TypeAlias

from hardwire.data.sampling.pools import Letters, Listed
from hardwire.support.progress import progress

# Letters, each with its place in the word after the insertion, in increasing order of place.
Insertion: TypeAlias = tuple[tuple[int, int], ...]

_ALL = 512  # Lengths with up to this many words are tried in full.
_TRIES = 200  # Insertions tried at each length, besides a few for each word that is wanted.
_WIDEST = 4  # Letters inserted at once: enough for a^n b^n c^n d^n.
_WHILE_SHORT = 10  # While words are short, runs are cheap, and the first insertion must be found.


def search(
    verdict: Callable[[Letters], bool | None],
    symbols: int,
    longest: int,
    wanted: int,
    random: Random,
) -> tuple[Listed, Listed]:
    """Rejected and accepted words of each length, up to about ``wanted`` of each."""
    rejected: list[list[Letters]] = []
    accepted: list[list[Letters]] = []
    grown: list[dict[Letters, Insertion]] = []
    with progress("searching for words", longest + 1, "lengths") as advance:
        for length in range(longest + 1):
            if symbols ** min(length, _ALL) <= _ALL:
                words = list(product(range(symbols), repeat=length))
            else:
                words = [tuple(random.choices(range(symbols), k=length)) for _ in range(2 * wanted)]
            seen = {word: verdict(word) for word in words}
            grown.append({})
            tries = (_TRIES + 4 * wanted) * (10 if length <= _WHILE_SHORT else 1)
            for word, insertion in islice(_candidates(accepted, grown, symbols, random), tries):
                if word not in seen:
                    seen[word] = verdict(word)
                if seen[word]:
                    grown[-1].setdefault(word, insertion)
                    if len(grown[-1]) >= wanted:
                        break
            # Failed insertions are near misses. They stand in only if chance rejected nothing.
            misses = {word for word in words if seen[word] is False}
            rejected.append(sorted(misses or (word for word in seen if seen[word] is False)))
            accepted.append(sorted(word for word in seen if seen[word]))
            advance(1)
    return Listed(rejected), Listed(accepted)


def _candidates(
    accepted: list[list[Letters]],
    grown: list[dict[Letters, Insertion]],
    symbols: int,
    random: Random,
) -> Iterator[tuple[Letters, Insertion]]:
    """Words of the next length, each made from an accepted word by an insertion."""
    length = len(accepted)
    widths = [width for width in range(1, min(_WIDEST, length) + 1) if accepted[length - width]]
    for width in widths:
        for word, before in islice(grown[length - width].items(), _TRIES // (2 * _WIDEST)):
            if len(before) == width:
                again = tuple((place + k, letter) for k, (place, letter) in enumerate(before))
                yield _inserted(word, again), again
    while widths and symbols:
        width = random.choice(widths)
        word = random.choice(accepted[length - width])
        places = sorted(random.sample(range(length), width))
        # Lengthen runs, insert one letter throughout as in a palindrome, or insert any letters.
        letters = random.choice(
            [
                [word[min(place - k, len(word) - 1)] for k, place in enumerate(places) if word],
                [random.randrange(symbols)] * width,
                random.choices(range(symbols), k=width),
            ][not word :]
        )
        insertion = tuple(zip(places, letters, strict=True))
        yield _inserted(word, insertion), insertion


def _inserted(word: Letters, insertion: Insertion) -> Letters:
    letters = list(word)
    for place, letter in insertion:
        letters.insert(place, letter)
    return tuple(letters)
