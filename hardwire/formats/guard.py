"""Running a parser within the limit on items, with a clear error if memory or depth runs out."""

import gc
from collections.abc import Callable
from typing import TypeVar

from hardwire.support import limits
from hardwire.support.errors import HardwireError

Parsed = TypeVar("Parsed")


def guarded(parse: Callable[[str], Parsed], text: str, marks: str = "\n<>,;=[{") -> Parsed:
    """``parse(text)``, unless one of the ``marks`` that begin or end an item is too frequent."""
    if "\0" in text:
        raise HardwireError("this is not UTF-8 text: it holds zero bytes. Save it as UTF-8.")
    limits.ITEMS.check(max(map(text.count, marks)), "the file")
    # A parser keeps nearly all that it makes, so the search for cycles would only slow it down.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return parse(text)
    except RecursionError:
        raise HardwireError("it is nested more deeply than Python can follow.") from None
    except MemoryError:
        pass  # The refusal comes once the half-read file is freed.
    finally:
        if collecting:
            gc.enable()
    raise HardwireError("there is not enough memory to read it.")
