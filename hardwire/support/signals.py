"""Ending work in good order when the process is told to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Terminated(KeyboardInterrupt):
    """The process got SIGTERM."""


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    """A scheduler ends a job with SIGTERM. Treat that as Ctrl-C, to wind the work up."""
    if threading.current_thread() is not threading.main_thread():  # Only that may set a handler.
        yield
        return
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _terminate(number: int, frame: object) -> None:
    raise Terminated
