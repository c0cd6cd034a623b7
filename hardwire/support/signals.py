"""Ending work in good order when the process is told to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    """A scheduler ends a job with SIGTERM. Treat that as Ctrl-C, so that the work is kept."""
    if threading.current_thread() is not threading.main_thread():  # Only that may set a handler.
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
