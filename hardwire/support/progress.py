"""Progress bars: on standard error, only on a terminal, and only for work that takes a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(
    title: str, total: int | None = None, unit: str = "it"
) -> Iterator[Callable[[int], object]]:
    """Yield a function that adds finished work to the bar."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda done: None
        return
    from tqdm import tqdm

    with tqdm(desc=title, total=total, unit=unit, delay=1, leave=False, unit_scale=True) as bar:
        yield bar.update
