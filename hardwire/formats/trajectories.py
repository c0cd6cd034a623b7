"""Trajectories as CSV and as JSON."""

import csv
import io
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import Any

from hardwire.support.arrays import Array
from hardwire.support.text import plain


def cells(times: Sequence[Fraction], values: Array, digits: int | None) -> list[list[Any]]:
    """Each time, then its values: floats, or text that shows only the ``digits`` that hold."""
    if digits is None:
        return [[float(time), *row] for time, row in zip(times, values.tolist(), strict=True)]
    from mpmath.libmp import to_rational

    clock, context = Context(prec=max(digits, 17)), Context(prec=max(digits, 1))

    def text(value: Any) -> str:
        return str(context.divide(*map(int, to_rational(value._mpf_)))) if digits else "nan"

    return [
        [str(clock.divide(*time.as_integer_ratio())), *map(text, row)]
        for time, row in zip(times, values.tolist(), strict=True)
    ]


def written_bound(rows: list[list[Any]], values: Array, bound: Any) -> str:
    """A ``bound`` on the error of ``values``, widened to cover their rounded text in ``rows``."""
    from mpmath.libmp import to_rational

    def exact(number: Any) -> Fraction:
        return Fraction(*map(int, to_rational(number._mpf_)))

    texts = (text for row in rows for text in row[1:])
    moves = (abs(Fraction(text) - exact(x)) for text, x in zip(texts, values.flat, strict=True))
    total = exact(bound) + max(moves, default=0)
    return f"{Context(prec=2, rounding=ROUND_CEILING).divide(*total.as_integer_ratio()):g}"


def as_csv(unit_names: Sequence[str], rows: list[list[Any]]) -> str:
    """A header, then a line for each time. No name can pass for a spreadsheet's formula."""
    names = [plain(name) for name in unit_names]
    stream = io.StringIO()
    header = ["t", *(f"'{name}" if name.lstrip()[:1] in tuple("=+-@") else name for name in names)]
    csv.writer(stream, lineterminator="\n").writerows([header, *rows])
    return stream.getvalue()
