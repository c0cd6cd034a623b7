"""An alphabet of words, as tokenizers keep one."""

import re
from collections.abc import Mapping
from functools import partial

from hardwire.automata.names import choose_alphabet
from hardwire.formats import documents
from hardwire.formats.guard import guarded
from hardwire.support.errors import HardwireError, naming
from hardwire.support.files import PathLike, read_text

_JSON = re.compile(r'\s*+[{\[]\s*+"[^\n]*?"\s*+[:,\]]')
_BY_ROW = re.compile(r'\s*+{\s*+"[0-9]+"\s*+:\s*+"')  # JSON quotes a key, even if it is a number.


def read_vocabulary(path: PathLike, *, as_rows: bool = False) -> tuple[str, ...]:
    """The symbols in a file: one on each line, a JSON list, or JSON that numbers them.

    With ``as_rows`` their order matters, so any numbers must be just those of the rows.
    """
    text = read_text(path)
    with naming(path):
        return choose_alphabet((), guarded(partial(_words, as_rows=as_rows), text, "\n,"))


def by_number(vocabulary: Mapping[str, object]) -> list[str]:
    """The words in the order of their numbers, if those are 0, 1, 2...; otherwise as given."""
    words = {str(number): word for word, number in vocabulary.items()}
    numbers = [str(number) for number in range(len(vocabulary))]
    if words.keys() == set(numbers):
        return [words[number] for number in numbers]
    return list(vocabulary)


def _words(text: str, as_rows: bool) -> list[str]:
    if not _JSON.match(text):
        # Only spaces and tabs are trimmed: a vocabulary may hold other white space as a word.
        words = [word for line in text.split("\n") if (word := line.strip(" \t"))]
        if not words:
            raise HardwireError("the file is empty. List the symbols, one on each line.")
        if all("\t" in word or " " in word for word in words):
            raise HardwireError("every line has several columns. Keep only the words.")
        return words
    document = documents.parse(text)
    values = document.values() if isinstance(document, Mapping) else document
    if not all(isinstance(value, str) for value in values):
        raise HardwireError("give a list of words, or a mapping from each word to its number.")
    if not isinstance(document, Mapping):
        return list(document)
    numbers = [str(number) for number in range(len(document))]
    if document.keys() == set(numbers) and _BY_ROW.match(text):
        return [document[number] for number in numbers]
    if as_rows and set(values) != set(numbers):
        raise HardwireError(f"the vocabulary must number its rows from 0 to {len(numbers) - 1}.")
    return by_number(document)
