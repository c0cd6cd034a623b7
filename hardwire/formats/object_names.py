"""Strings for the states, symbols and outputs of other libraries, which may be any values."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from hardwire.automata.names import fresh_name
from hardwire.support.errors import HardwireError


def as_text(value: object) -> str:
    """A readable name, which does not depend on the order of a set."""
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(as_text, value))) + "}"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(as_text, value)) + (",)" if len(value) == 1 else ")")
    return str(value)


def exact_text(value: object) -> str:
    """Like ``repr``, with sets in order. It breaks ties between values that have one name."""
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(exact_text, value))) + "}"
    return f"({', '.join(map(exact_text, value))})" if isinstance(value, tuple) else repr(value)


def distinct_names(labels: Iterable[tuple[Hashable, object]]) -> dict[Any, str]:
    """A name for each key. A string keeps its own, so 0 beside "0" becomes 0'."""
    given = dict(labels)
    taken: set[str] = set()
    names = {}
    for number, key in enumerate(sorted(given, key=lambda key: not isinstance(given[key], str))):
        name = as_text(given[key])
        name = f"{name}#{number}" if name in taken and f"{name}'" in taken else name
        names[key] = fresh_name(name, taken)
        taken.add(names[key])
    return {key: names[key] for key in given}


def spelling(values: Iterable[Any], role: str) -> Callable[[Any], str]:
    """How to spell symbols or outputs, once it is clear that no two would be spelled alike."""
    seen: dict[str, Any] = {}
    for value in values:
        if seen.setdefault(name := as_text(value), value) != value:
            raise HardwireError(
                f"the {role}s {seen[name]!r} and {value!r} would both be the string {name!r}. "
                "Rename one."
            )
    return as_text
