"""Values of the expected shape from a document, or a refusal that names the key and its line."""

from collections.abc import Iterator, Sequence
from typing import Any

from hardwire.formats.documents import Section
from hardwire.formats.options import Options
from hardwire.support.errors import HardwireError


def require_keys(document: Section, required: Sequence[str], optional: Sequence[str]) -> None:
    """Check the keys of a machine. These are those of its kind; every kind has the rest."""
    shared = ("kind", "alphabet", "states", "name", "description")
    document.require_keys("the machine", ("start", *required), (*optional, *shared))


def misshapen(section: Section, key: Any, wanted: str) -> HardwireError:
    value = section.get(key)
    found = "nothing" if value is None else repr(value)[:80]
    return HardwireError(f"{section.place(key)}{key!r} has {found}. Give {wanted}.")


def text_at(section: Section, key: Any) -> str:
    if not isinstance(value := section[key], str):
        raise misshapen(section, key, "one name or symbol, in quotes if it is punctuation")
    return value


def texts_at(section: Section, key: Any) -> list[str]:
    """A list of names. One name stands for a list of one, and nothing for an empty list."""
    value = section.get(key)
    if value is None:
        return []
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise misshapen(section, key, "a list such as [a, b], with punctuation in quotes")
    return items


def section_at(section: Section, key: Any) -> Section:
    if (value := section.get(key)) is None:
        return Section()
    if not isinstance(value, Section):
        raise misshapen(section, key, "a mapping such as {a: b}")
    return value


def entries(section: Section) -> Iterator[tuple[str, Any]]:
    """Each name, and its key in ``section``. A key may list several names."""
    seen = set()
    for key in section:
        for name in key if isinstance(key, tuple) else (key,):
            if name in seen:
                raise HardwireError(f"{section.place(key)}the key {name!r} is given twice.")
            seen.add(name)
            yield name, key


def alphabet_of(document: Section, options: Options) -> Sequence[str] | None:
    """The option, else the file's list of symbols or string of characters."""
    if options.alphabet is not None or "alphabet" not in document:
        return options.alphabet
    if isinstance(value := document["alphabet"], str) and (", " in value or " " in value.strip()):
        raise misshapen(document, "alphabet", "a list in brackets, such as [a, b]")
    return value if isinstance(value, str) else texts_at(document, "alphabet")
