"""Asking a user's function about words, and checking what it answers."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from hardwire.networks.function import FunctionNet, refuse_weights
from hardwire.results import Run, Trace
from hardwire.support.arrays import Bools, Ints
from hardwire.support.errors import HardwireError
from hardwire.support.text import counted
from hardwire.words import Word, decode, encode, encode_many


def run(net: FunctionNet, word: Word, max_steps: int | None = None) -> Run:
    symbols = decode(encode(word, net.alphabet).tolist(), net.alphabet)
    return Run(accept=bool(ask(net, [symbols])[0]))


def run_many(net: FunctionNet, words: Iterable[Word] | Ints) -> list[Run]:
    return [Run(accept=answer) for answer in accepts_many(net, words).tolist()]


def accepts_many(net: FunctionNet, words: Iterable[Word] | Ints) -> Bools:
    letters, first = encode_many(words, net.alphabet)
    symbols = decode(letters.tolist(), net.alphabet)
    return ask(net, [symbols[begin:end] for begin, end in pairwise(first.tolist())])


def trace(net: FunctionNet, word: Word, max_steps: int | None = None) -> Trace:
    refuse_weights()


def ask(net: FunctionNet, words: list[tuple[str, ...]]) -> Bools:
    if not words:
        return np.zeros(0, dtype=bool)
    try:
        given = net.accepts(list(words))
        if np.iterable(given) and not isinstance(given, str | set | dict):
            given = [item.tolist() if hasattr(item, "tolist") else item for item in given]
    except Exception as error:  # It is the user's code that runs here.
        raise HardwireError(_failure(words, error)) from error
    if not isinstance(given, list) or len(given) != len(words):
        raise HardwireError(
            f"the function was given a list of {counted(len(words), 'word')}, and gave "
            f"{given!r:.60}. It must give a list with a bool for each word."
        )
    for answer in given:
        if not isinstance(answer, int) or answer not in (0, 1):
            raise HardwireError(
                f"the function answered {answer!r:.60} for a word. It must give True or False, so "
                "compare a score with its threshold."
            )
    return np.array(given, dtype=bool)


def _failure(words: list[tuple[str, ...]], error: Exception) -> str:
    shortest, longest = min(map(len, words)), max(map(len, words))
    remedy = "If they are too long for it, give verify max_length=."
    if not shortest:
        remedy = "If it has no answer for the empty word, give it one, or give verify min_length=1."
    lengths = f"{shortest:,} to {longest:,}" if shortest < longest else f"{longest:,}"
    return (
        f"the function raised {type(error).__name__}: {error!s:.200}. It was given a list of "
        f"{counted(len(words), 'word')}, as tuples of {lengths} symbols. {remedy}"
    )
