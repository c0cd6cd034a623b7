"""What a file cannot say and its user may, and the doubts that a reader reports back."""

import re
from dataclasses import dataclass, field

KINDS = ("dfa", "nfa", "moore", "mealy", "dpda", "tm")
COMMA_LABELS = ("literal", "alternatives")

# Commas inside brackets, as in ACK(V,V,0), belong to the symbol.
_BRACKETED = re.compile(r"\w[(\[{]|^[(\[{][^,]")


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    """The keywords of ``read``. None means that one was not given."""

    kind: str | None = None
    alphabet: tuple[str, ...] | None = None
    accept_by: str | None = None
    comma_labels: str | None = None
    initial_stack: str | tuple[str, ...] | None = None
    blank: str | None = None
    doubts: dict[str, str] = field(default_factory=dict)

    def doubt(self, topic: str, message: str) -> None:
        """Note that the author probably meant something else. Each topic is reported once."""
        self.doubts.setdefault(topic, message)

    def alternatives(self, label: str, line: int, literally: str) -> list[str]:
        """``label`` alone, or the items of a list such as ``a,b`` if the user asked for them."""
        if "," not in label or self.comma_labels == "literal":
            return [label]
        items = [item.strip() for item in label.split(",")]
        if not all(items) or any(_BRACKETED.search(item) and _is_open(item) for item in items):
            return [label]
        if self.comma_labels == "alternatives":
            return items
        self.doubt(
            "commas",
            f"line {line}: the label {label!r} is read as {literally}. If it lists "
            f"alternatives, give {option('comma_labels', 'alternatives')}.",
        )
        return [label]


def _is_open(item: str) -> bool:
    return sum(map(item.count, "([{")) > sum(map(item.count, ")]}"))


def option(name: str, value: str) -> str:
    """An option for a message, as both the library and the command take it."""
    flag = value if value.replace("_", "").isalnum() else repr(value)
    return f"{name}={value!r} (--{name.replace('_', '-')} {flag})"
