"""Calls that are shared out among processes by joblib, of which any may fail."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from hardwire.support.errors import HardwireError, HardwireWarning
from hardwire.support.progress import progress

_WATCH_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Attempt:
    """One call's ``result``, or the class of its ``error`` and the ``reason``; and its warnings."""

    result: Any
    error: type[Exception] | None
    reason: str | None
    warnings: tuple[str, ...]


def attempt_all(
    title: str, function: Callable[[Any], Any], items: Sequence[object], jobs: int | None
) -> Iterator[Attempt]:
    """``function`` of each item, in order, with the progress shown."""
    from joblib import Parallel, delayed

    calls = (delayed(_attempt)(function, item) for item in items)
    pool = Parallel(jobs, return_as="generator", initializer=_end_with_parent)
    with progress(title, len(items), "file") as report, closing(pool(calls)) as attempts:
        for attempt in attempts:
            yield attempt
            report(1)


def _end_with_parent() -> None:
    """Make this worker end when its parent does, which may be killed with no time to tell it."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def _attempt(function: Callable[[Any], Any], item: object) -> Attempt:
    def unprefixed(message: object) -> str:
        """The caller names the file, so a message need not."""
        return str(message).removeprefix(f"{item}: " if isinstance(item, str) else "")

    kind: type[Exception] | None = None
    result, reason = None, None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", HardwireWarning)
        try:
            result = function(item)
        except HardwireError as error:
            kind, reason = type(error), unprefixed(error)
        except Exception as error:  # Even a fault of ours must not cost the other results.
            kind, reason = Exception, repr(error)
    said = tuple(unprefixed(w.message) for w in caught if w.category is HardwireWarning)
    return Attempt(result, kind, reason, said)
