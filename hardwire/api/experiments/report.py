"""What an experiment gives back."""

from dataclasses import dataclass
from typing import TypeAlias

from hardwire.words import plain

Cell: TypeAlias = str | int | float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Figures:
    """One table. Round each float to the places that it should be shown with."""

    caption: str = ""
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]

    def __str__(self) -> str:
        texts = [
            ["-" if cell is None else plain(str(cell)) for cell in row]
            for row in (self.columns, *self.rows)
        ]
        columns = []
        for index, column in enumerate(zip(*texts, strict=True)):
            worded = all(isinstance(row[index], str | None) for row in self.rows)
            pad, width = str.ljust if worded else str.rjust, max(map(len, column))
            columns.append([pad(text, width) for text in column])
        lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
        return "\n".join([self.caption, *lines] if self.caption else lines)


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """A source's ``claim``, what was measured, and ``notes`` on where the two differ.

    ``str`` gives the text for a terminal, and ``dataclasses.asdict`` the value for JSON.
    """

    title: str
    claim: str
    tables: tuple[Figures, ...]
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = [f"{self.title}\n{self.claim}", *map(str, self.tables)]
        notes = "\n".join(f"- {plain(note)}" for note in self.notes)
        return "\n\n".join([*parts, notes] if notes else parts)
