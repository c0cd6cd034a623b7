"""What a file cannot say and its user may, and the doubts that a reader reports back."""

import re
import warnings
from dataclasses import dataclass, field
from functools import cached_property

from hardwire.support.errors import HardwireError, HardwireWarning

KINDS = ("dfa", "nfa", "moore", "mealy", "dpda", "tm")
COMMA_LABELS = ("literal", "alternatives")
LABELS = ("guards", "literal")

# Commas inside brackets, as in ACK(V,V,0), belong to the symbol.
_BRACKETED = re.compile(r"\w[(\[{]|^[(\[{][^,]")


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of ``read``. None means that one was not given."""

    kind: str | None = None
    alphabet: tuple[str, ...] | None = None
    accept_by: str | None = None
    comma_labels: str | None = None
    labels: str | None = None
    initial_stack: str | tuple[str, ...] | None = None
    blank: str | None = None
    doubts: dict[str, str] = field(default_factory=dict)

    @cached_property
    def listed(self) -> frozenset[str]:
        """The symbols of ``alphabet``. Each stays a symbol, whatever it looks like."""
        return frozenset(self.alphabet or ())

    def doubt(self, topic: str, message: str) -> None:
        """Note that the author probably meant something else. Each topic is reported once."""
        self.doubts.setdefault(topic, message)

    def warn(self, source: str) -> None:
        """Report the doubts to the caller of the function that calls this."""
        for doubt in self.doubts.values():
            warnings.warn(f"{source}: {doubt}", HardwireWarning, stacklevel=3)

    def refuse_guards(self, subject: str) -> None:
        if self.labels == "guards":
            raise HardwireError(f"{subject} has no guards. Leave out {option('labels', 'guards')}.")

    def alternatives(self, label: str, line: int, literally: str) -> list[str]:
        """``label`` alone, or the items of a list such as ``a,b`` if the user asked for them."""
        if "," not in label or label in self.listed or len(items := comma_items(label)) == 1:
            return [label]
        if self.comma_labels == "alternatives":
            return items
        if self.comma_labels is None and self.labels is None:
            self.doubt(
                "commas",
                f"{at(line)}the label {label[:60]!r} is read as {literally}. If it lists "
                f"alternatives, give {option('comma_labels', 'alternatives')}.",
            )
        return [label]


def comma_items(label: str) -> list[str]:
    """The items of a label that could be a list with commas, or else the label alone."""
    items = [item.strip() for item in label.split(",")]
    if not all(items) or any(_BRACKETED.search(item) and _is_open(item) for item in items):
        return [label]
    return items


def _is_open(item: str) -> bool:
    return sum(map(item.count, "([{")) > sum(map(item.count, ")]}"))


def at(line: int) -> str:
    """The start of a message about a line. Line 0 is an unknown place."""
    return f"line {line}: " if line else ""


def option(name: str, value: str) -> str:
    """An option for a message, as both the library and the command take it."""
    flag = value if value.replace("_", "").isalnum() else repr(value)
    return f"{name}={value!r} (--{name.replace('_', '-')} {flag})"
