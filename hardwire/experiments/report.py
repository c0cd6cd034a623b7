"""What an experiment gives back."""

from dataclasses import dataclass
from typing import TypeAlias

from hardwire.support.text import plain, table_lines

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
        numeric = {k for row in self.rows for k, c in enumerate(row) if isinstance(c, int | float)}
        lines = table_lines(texts, right=numeric)
        return "\n".join([self.caption, *lines] if self.caption else lines)


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """A source's ``claim``, what was measured, and ``notes`` on where the two differ."""

    title: str
    claim: str
    tables: tuple[Figures, ...]
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = [f"{self.title}\n{self.claim}", *map(str, self.tables)]
        notes = "\n".join(f"- {plain(note)}" for note in self.notes)
        return "\n\n".join([*parts, notes] if notes else parts)
