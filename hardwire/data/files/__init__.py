"""The files of labelled words: a module for each format, and here the choice among them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hardwire.automata.names import choose_alphabet
from hardwire.data.columns import Columns, Warn
from hardwire.data.files import abbadingo, flare, jsonl, table
from hardwire.formats.guard import guarded
from hardwire.support.errors import HardwireError, listing, naming, require_choice
from hardwire.support.files import PathLike, read_text, require_path, write_bytes

_TEXT = {"abbadingo": abbadingo, "csv": table, "jsonl": jsonl}
FORMATS = (*_TEXT, "flare")
_SUFFIXES = {
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".abbadingo": "abbadingo",
    ".dat": "abbadingo",
}


def read_columns(
    path: PathLike, format: str | None, alphabet: Iterable[str] | None, warn: Warn
) -> Columns:
    file = _checked(path, format)
    symbols = None if alphabet is None else choose_alphabet((), alphabet)
    if format == "flare" or (format is None and _is_flare(file)):
        return flare.read(file, symbols)
    text = read_text(path)

    def parse(text: str) -> Columns:
        reader = _TEXT[format or _sniff(text, file)]
        columns: Columns = reader.parse(text, symbols, warn)
        return columns

    with naming(path):
        return guarded(parse, text, "\n")


def write_columns(sample: Columns, path: PathLike, format: str | None) -> None:
    file = _checked(path, format)
    format = format or ("flare" if _is_flare(file) else _SUFFIXES.get(file.suffix.lower()))
    if format is None:
        raise HardwireError(
            f"{path}: the name does not tell the format. End it in one of "
            f"{listing(list(_SUFFIXES))}, or choose a format from {listing(FORMATS)}."
        )
    if format == "flare":
        flare.write(sample, file)
        return
    text = render(sample, format)
    # Without the mark, Excel reads UTF-8 as the local code page.
    mark = "\ufeff" if format == "csv" and not text.isascii() else ""
    write_bytes(path, (mark + text).encode())


def render(sample: Columns, format: str) -> str:
    """The text of a format that is one file."""
    if format not in _TEXT:
        raise HardwireError(f"{format} is a folder of two files. Name the folder to write.")
    return str(_TEXT[format].render(sample))


def holds_words(name: str) -> bool:
    """Whether a file or a folder, which might as well be a machine's, is a sample."""
    path = Path(name)
    if path.suffix.lower() in (*_SUFFIXES, ".tsv") or path.name in flare.NAMES:
        return True
    if path.suffix.lower() in ("", ".txt"):  # Abbadingo files have any name, but a strict form.
        with suppress(HardwireError):
            return len(read_columns(path, "abbadingo", None, lambda doubt: None).words) > 0
    return os.path.isfile(path / flare.NAMES[0])  # noqa: PTH113 (Path.is_file can raise)


def files_of(path: PathLike | None) -> tuple[PathLike, ...]:
    """The files that reading a sample from ``path`` would open, so that none is overwritten."""
    if path is None:
        return ()
    return flare.files_of(Path(path)) if _is_flare(Path(path)) else (path,)


def _checked(path: PathLike, format: str | None) -> Path:
    if format is not None:
        require_choice("format", format, FORMATS)
    return require_path(path)


def _is_flare(path: Path) -> bool:
    return path.name in flare.NAMES or os.path.isdir(path)  # noqa: PTH112 (Path.is_dir can raise)


def _sniff(text: str, path: Path) -> str:
    if not text or text.isspace():
        raise HardwireError("the file holds no words.")
    lines = (line for line in text.lstrip("\n").split("\n", 200)[:200] if line.strip())
    first = next((line for line in lines if not line.lstrip().startswith(("#", "//"))), "")
    if first.lstrip().startswith(('{"', "{ ", "[{")) or first.strip() in ("{", "["):
        return "jsonl"
    if "\t" in first and path.suffix.lower() in (".csv", ".tsv"):
        return "csv"
    return "abbadingo" if abbadingo.HEADER.fullmatch(first) else "csv"
