"""Reading and writing files, with errors that name the file."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from hardwire.support import limits
from hardwire.support.errors import HardwireError

PathLike: TypeAlias = str | os.PathLike[str]

_DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd", "/proc/thread-self/fd")
_MOST_LINKS = 40  # Linux gives up after as many.
# A declaration that can be read as ASCII is not in UTF-16 or UTF-32, whatever it says.
_XML_ENCODING = re.compile(
    rb"""(?i)\s*+<\?xml[^>]{0,99}encoding\s*+=\s*+["'](?!utf)([\w.-]{1,40})"""
)


def require_path(path: object) -> Path:
    """``path`` as a Path. Refuse anything else, such as an open file."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str) or not name or "\0" in name:
        raise HardwireError(f"{path!r:.60} is not a path. Give a file's name.")
    return Path(name)


@contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Turn the ways that reading ``path`` can fail into one clear error."""
    try:
        yield require_path(path)
    except OSError as error:
        raise HardwireError(f"{path}: cannot read it: {error.strerror or error}.") from None
    except UnicodeDecodeError as error:
        raise _undecodable(path, error.object[: error.start], "UTF-8") from None


def _undecodable(path: PathLike, before: bytes, encoding: str) -> HardwireError:
    line = before.count(b"\n") + 1
    return HardwireError(
        f"{path}: line {line} is not {encoding} text. If this is a text file, save it as UTF-8."
    )


def read_bytes(path: PathLike) -> bytes:
    """The content of a file that is within the size limit."""
    with reading(path) as file, file.open("rb") as stream:
        limits.FILE_BYTES.check(os.fstat(stream.fileno()).st_size, f"{path}: the file")
        content = stream.read(limits.FILE_BYTES.value + 1)  # A pipe has no size.
    limits.FILE_BYTES.check(len(content), f"{path}: the file")
    return content


def read_text(path: PathLike) -> str:
    """A file's text, without its byte-order mark and with ``\\n`` for every line end.

    It is UTF-8, unless it begins with UTF-16's mark or with an XML declaration that says otherwise.
    """
    content = read_bytes(path)
    encoding = _stated_encoding(content)
    try:
        text = content.decode(encoding)
    except LookupError:
        raise HardwireError(
            f"{path}: it declares the unknown encoding {encoding!r}. Declare and save it as UTF-8."
        ) from None
    except UnicodeError as error:
        raise _undecodable(path, content[: getattr(error, "start", 0)], encoding) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _stated_encoding(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "UTF-16"
    declared = _XML_ENCODING.match(content)
    return declared[1].decode() if declared and not content.isascii() else "UTF-8"


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path to write. It takes the place of ``path`` only once it is whole.

    An open descriptor, a pipe or a device is not replaced: it is sent the whole content.
    """
    if _is_stream(path):
        import tempfile  # It is slow to load, and seldom needed.

        with _writing_through(path), tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder, Path(path).name)
            yield scratch
            _send(path, scratch.read_bytes())
        return
    # Path's own methods raise on a loop of links or a long name.
    target = Path(os.path.realpath(require_path(path)))
    special = os.path.lexists(target) and not os.path.isfile(target)  # noqa: PTH113
    if special or os.fspath(path).endswith(("/", os.sep)):
        raise HardwireError(f"{path}: cannot write it: it is not a plain file. Name a file.")
    scratch = target.with_name(f".hardwire-{os.urandom(16).hex()}{target.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as stream:
            os.fsync(stream.fileno())
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise HardwireError(
            f"{path}: cannot write it: {error.strerror or error}. Nothing was changed."
        ) from None
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def write_bytes(path: PathLike, content: bytes) -> None:
    """Write a file. An old one stays whole until the new one is."""
    if _is_stream(path):
        with _writing_through(path):
            _send(path, content)
        return
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def descriptor_named(path: PathLike) -> int | None:
    """The descriptor that ``path`` stands for, as ``/dev/stdout`` and ``/dev/fd/3`` do."""
    folders = {os.path.realpath(name) for name in _DESCRIPTOR_FOLDERS}
    place = require_path(path)
    # Links are followed one at a time, since the last leads to whatever the descriptor is open on.
    for _ in range(_MOST_LINKS):
        if os.path.realpath(place.parent) in folders and re.fullmatch("[0-9]{1,9}", place.name):
            return int(place.name)
        if not os.path.islink(place):  # noqa: PTH114
            break
        place = place.parent / place.readlink()
    return None


def _is_stream(path: PathLike) -> bool:
    if descriptor_named(path) is not None:
        return True
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))  # noqa: PTH110, PTH112, PTH113


def _send(path: PathLike, content: bytes) -> None:
    descriptor = descriptor_named(path)
    # A descriptor that was opened again by its name would lose its position, and empty its file.
    with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:  # noqa: PTH123
        stream.write(content)


@contextmanager
def _writing_through(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # The reader has had enough, as it may of anything that is printed.
        raise
    except OSError as error:
        raise HardwireError(f"{path}: cannot write it: {error.strerror or error}.") from None


def require_suffix(path: PathLike, subject: str, *suffixes: str) -> str:
    """The suffix of an output file, in lower case. It must be one of ``suffixes``."""
    suffix = Path(path).suffix.lower() if isinstance(path, str | os.PathLike) else ""
    if suffix not in suffixes:
        choices = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
        raise HardwireError(f"{path}: {subject} is written as {choices}. Name it so.")
    return suffix


def make_folder(path: PathLike) -> Path:
    """``path``, which is a folder from now on."""
    try:
        require_path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HardwireError(f"{path}: cannot make this folder: {error.strerror}.") from None
    return Path(path)
