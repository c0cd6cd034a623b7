"""Loops that numba compiles, with a cache on disk that can only ever cost time.

numba's own cache raises an error where it cannot write, runs a damaged file as it is, and misses a
change to a function that is defined in another module. So its files are replaced by ours.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, serialize

from hardwire.support.errors import HardwireError
from hardwire.support.files import write_bytes

_R = TypeVar("_R")
_SEAL_BYTES = hashlib.sha256().digest_size


def kernel(function: Callable[..., _R]) -> Callable[..., _R]:
    """Compile on first use and keep the result on disk. Threads may run it side by side."""
    return _compiled(function, fastmath=False)


def fused_kernel(function: Callable[..., _R]) -> Callable[..., _R]:
    """A :func:`kernel` in which a product and a sum may be rounded once, as one operation."""
    return _compiled(function, fastmath={"contract"})


def _compiled(function: Callable[..., _R], fastmath: bool | set[str]) -> Callable[..., _R]:
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError, OSError):  # numba found no folder that it can write to.
        compiled._cache = _Cache(function)
    return cast("Callable[..., _R]", compiled)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _SealedFiles(Path(self.cache_path), function)

    def save_overload(self, signature: object, result: object) -> None:
        with suppress(OSError, HardwireError):
            super().save_overload(signature, result)


class _SealedFiles:
    """A file for each version of a function. It begins with a hash of its content and its source.

    numba's ``key`` holds the arguments' types, the processor, and a hash of the function's code.
    """

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self._folder = folder
        self._name = function.__name__
        self._source = _source_hash(Path(inspect.getfile(function)).parent)

    def load(self, key: tuple[object, ...]) -> Any:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        seal, content = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        if seal != self._seal(key, content):
            return None
        return pickle.loads(content)

    def save(self, key: tuple[object, ...], result: object) -> None:
        content = serialize.dumps(result)
        write_bytes(self._path(key), self._seal(key, content) + content)

    def _path(self, key: tuple[object, ...]) -> Path:
        # The code's hash is left out, so that a new release writes over the files of the old one.
        version = hashlib.sha256(repr((key[:2], sys.version)).encode()).hexdigest()
        return self._folder / f"{self._name}-{version[:16]}.nbc"

    def _seal(self, key: tuple[object, ...], content: bytes) -> bytes:
        origin = repr((key, numba.__version__, self._source))
        return hashlib.sha256(origin.encode() + content).digest()


@cache
def _source_hash(folder: Path) -> str:
    """A kernel takes its operations and constants from the modules beside it."""
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()
