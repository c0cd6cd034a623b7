"""A sample's fields, as its files give and take them. ``Sample`` is what checks them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

Label: TypeAlias = bool | str | None
Warn: TypeAlias = Callable[[str], object]  # Takes a doubt about how a file was read.

ACTIONS = ("push", "pop", "keep")


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The arguments of ``Sample``. An ``alphabet`` of None is the symbols that the words use."""

    words: Sequence[Sequence[str]]
    labels: Sequence[Label]
    alphabet: Sequence[str] | None
    outputs: Sequence[Sequence[Label]] | None = None
    dead: Sequence[Sequence[bool]] | None = None
    actions: Sequence[Sequence[str]] | None = None
    phases: Sequence[int] | None = None
