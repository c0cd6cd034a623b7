"""Writing a folder whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from hardwire.support.errors import HardwireError, listing
from hardwire.support.files import PathLike, require_path


@contextmanager
def replacing_folder(path: PathLike, names: Collection[str]) -> Iterator[Path]:
    """Yield a scratch folder for the files ``names``. Once whole, it takes the place of ``path``.

    A folder that is there already is replaced only if it holds nothing but such files.
    """
    target = Path(os.path.realpath(require_path(path)))
    scratch, old = (target.parent / f".hardwire-{uuid.uuid4().hex}" for _ in range(2))
    try:
        _require_replaceable(path, target, names)
        scratch.mkdir()
        yield scratch
        for file in scratch.iterdir():
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())
        _require_replaceable(path, target, names)  # Writing may have taken long.
        _swap(scratch, target, old)
        shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        raise HardwireError(
            f"{path}: cannot write it: {error.strerror or error}. Nothing was changed."
        ) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _require_replaceable(path: PathLike, target: Path, names: Collection[str]) -> None:
    if not os.path.lexists(target):
        return
    if not target.is_dir() or target.samefile(Path()):
        raise HardwireError(
            f"{path}: cannot write it: it is a file, or the working folder. Name a new folder."
        )
    others = [e.name for e in target.iterdir() if e.name not in names or not e.is_file()]
    if others:
        raise HardwireError(
            f"{path}: cannot write it: it holds {listing(sorted(others))}. Name a new folder."
        )


def _swap(new: Path, target: Path, old: Path) -> None:
    """No portable call swaps two folders, so the old one steps aside, and is back on a failure."""
    try:
        if target.exists():
            new.chmod(target.stat().st_mode)
            target.rename(old)
        new.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
