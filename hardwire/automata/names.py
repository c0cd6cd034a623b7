"""Checks on the names that machines are written in."""

from collections import Counter
from collections.abc import Collection, Iterable

from hardwire.support import limits
from hardwire.support.errors import HardwireError, listing


def require_strings(items: Iterable[object], role: str) -> None:
    for item in items:
        if not isinstance(item, str):
            raise HardwireError(f"the {role} {item!r} is not a string. Write it as {str(item)!r}.")


def require_distinct(items: Collection[str], role: str) -> None:
    require_strings(items, role)
    if len(set(items)) != len(items):
        twice = next(item for item, count in Counter(items).items() if count > 1)
        raise HardwireError(f"the {role} {twice!r} is given twice. Give each once.")


def choose_alphabet(used: Iterable[str], given: Iterable[str] | None) -> tuple[str, ...]:
    """``given``, which must hold every symbol that is ``used``; or else those, sorted."""
    symbols = set(used)
    require_strings(symbols, "symbol")
    if given is not None and not isinstance(given, Iterable):
        raise HardwireError(f"the alphabet {given!r} is not a string or a list of symbols.")
    alphabet = tuple(sorted(symbols) if given is None else given)
    if isinstance(given, set | frozenset):  # A set has no order to keep.
        require_strings(given, "symbol")
        alphabet = tuple(sorted(given))
    limits.SYMBOLS.check(len(alphabet), "the alphabet")
    require_distinct(alphabet, "symbol")
    if "" in alphabet:
        raise HardwireError("a symbol is empty. A deterministic machine reads a symbol each move.")
    if missing := sorted(symbols - set(alphabet)):
        raise HardwireError(
            f"the machine reads {listing(missing)}, which the alphabet {listing(alphabet)} "
            "lacks. Add the missing symbols to it."
        )
    return alphabet


def fresh_name(wanted: str, taken: Collection[str]) -> str:
    """``wanted``, primed until it is not ``taken``."""
    while wanted in taken:
        wanted += "'"
    return wanted
