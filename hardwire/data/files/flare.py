"""FLaRe: a folder with a word on each line of ``main.tok``, and its label in ``labels.txt``."""

import os
from collections.abc import Sequence
from pathlib import Path

from hardwire.data.columns import Columns
from hardwire.data.files.records import verdict
from hardwire.data.files.tokens import require_tokens
from hardwire.formats.guard import guarded
from hardwire.support import limits
from hardwire.support.errors import HardwireError, naming
from hardwire.support.files import read_text, replacing

NAMES = ("main.tok", "labels.txt")


def read(path: Path, alphabet: Sequence[str] | None) -> Columns:
    words_file, labels_file = files_of(path)
    if os.path.isdir(path) and not os.path.lexists(words_file):  # noqa: PTH112 (is_dir can raise)
        raise HardwireError(
            f"{path}: this folder has no {NAMES[0]}. Name a file of words, or a FLaRe folder that "
            f"holds {' and '.join(NAMES)}."
        )
    lines, marks = _lines(words_file), _lines(labels_file)
    while marks and not marks[-1].strip():
        marks.pop()
    labels = []
    for line, mark in enumerate(marks, 1):
        try:
            labels.append(verdict(mark.strip() or "a blank line"))
        except HardwireError:
            raise HardwireError(
                f"{labels_file}: line {line} is {mark!r:.60}, not 0 or 1."
            ) from None
    if not lines[-1]:
        lines.pop()
    # An empty line is the empty word, so only those beyond the last label are padding.
    if len(lines) < len(labels) or any(line.strip() for line in lines[len(labels) :]):
        raise HardwireError(
            f"{words_file} has {len(lines):,} words, but {labels_file} has {len(labels):,} "
            "labels. Each word needs one, and an empty line is the empty word."
        )
    words = [line.split() for line in lines[: len(labels)]]
    limits.SAMPLE.check(sum(map(len, words)), f"{words_file}: the file")
    return Columns(words=words, labels=labels, alphabet=alphabet)


def write(sample: Columns, path: Path) -> None:
    require_tokens(sample, "flare")
    words_file, labels_file = files_of(path)
    try:
        words_file.parent.mkdir(exist_ok=True)
    except OSError as error:
        raise HardwireError(f"{path}: cannot make the folder: {error.strerror}.") from None
    with replacing(words_file) as words, replacing(labels_file) as labels:
        words.write_bytes("".join(" ".join(word) + "\n" for word in sample.words).encode())
        labels.write_bytes(b"".join(b"1\n" if label else b"0\n" for label in sample.labels))


def _lines(path: Path) -> list[str]:
    text = read_text(path)
    with naming(path):
        return guarded(lambda text: text.split("\n"), text, "\n")


def files_of(path: Path) -> tuple[Path, Path]:
    """The two files of a sample that is named by either, or by their folder."""
    folder = path.parent if path.name in NAMES else path
    return folder / NAMES[0], folder / NAMES[1]
