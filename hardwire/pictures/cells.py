"""A stack or a tape over time: a row of cells for each moment."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D

from hardwire.pictures.grids import draw_cells
from hardwire.pictures.panel import Panel
from hardwire.pictures.style import COLOURS, GREY, INK, ORANGE, SMALL, width_of
from hardwire.pictures.wording import short
from hardwire.results import Cells
from hardwire.support.arrays import Floats

_LETTERED = 700  # Cells up to which each has its symbol written in it.
_COLUMNS = 600  # The most that are drawn. Past that, neighbours blend.
_FILLS = [colour for colour in COLOURS if colour != ORANGE]  # Orange is for the head.


def draw_history(
    panel: Panel, x: float, height: float, moments: Sequence[Cells], blank: str | None, span: float
) -> float:
    """Draw downwards from (x, 0), at most about ``span`` wide. Returns the width.

    A stack grows rightwards from its bottom.
    """
    is_stack = moments[0].kind == "stack"
    first = min(cells.offset for cells in moments)
    count = max(max(cells.offset + len(cells.symbols) for cells in moments) - first, 1)
    symbols = sorted(set().union(*(cells.symbols for cells in moments)) - {blank})
    pitch = height / len(moments)
    cell = max([12, *(width_of(short(symbol, 8), SMALL) + 4 for symbol in symbols[:50])])
    lettered = pitch >= 9 and count * cell <= span and count * len(moments) <= 3 * _LETTERED
    lettered = lettered and sum(len(cells.symbols) for cells in moments) <= _LETTERED
    width = count * cell if lettered else min(count * 12, span)
    colours = np.array([(1, 1, 1), *(to_rgb(c) for c, _ in zip(cycle(_FILLS), symbols))])
    colours = 1 - (1 - colours) * (0.35 if lettered else 0.6)
    rows = [(cells.offset - first, cells.symbols) for cells in moments]
    if is_stack:  # It is listed top first.
        rows = [(offset, held[::-1]) for offset, held in rows]
    draw_cells(panel, x, 0, width, height, _paint(rows, count, symbols, colours))
    cell = width / count
    if lettered:
        for row, (offset, held) in enumerate(rows):
            for column, symbol in enumerate(held, offset):
                middle = x + (column + 0.5) * cell, (row + 0.5) * pitch
                ink = GREY if symbol == blank else INK
                panel.text(*middle, short(symbol, 8), SMALL, ha="center", color=ink)
    if not is_stack:
        heads = np.array([((cells.head or 0) - first, row) for row, cells in enumerate(moments)])
        _draw_heads(panel, heads * (cell, pitch) + (x, 0), cell, pitch)
    if not lettered:
        ends = (0, count) if is_stack else (first, first + count - 1)
        panel.text(x, height + 8, f"{ends[0]:,}", SMALL, color=GREY)
        panel.text(x + width, height + 8, f"{ends[1]:,}", SMALL, color=GREY, ha="right")
        _draw_key(panel, x, height + 22, symbols, colours[1:])
    return float(width)


def _paint(
    rows: list[tuple[int, tuple[str, ...]]], count: int, symbols: list[str], colours: Floats
) -> Floats:
    """RGB, (rows, columns). A column that covers several cells has their mean colour."""
    code = {symbol: number for number, symbol in enumerate(symbols, 1)}
    starts = np.linspace(0, count, min(count, _COLUMNS) + 1).astype(int)
    rgb = np.empty((len(rows), len(starts) - 1, 3))
    for row, (offset, held) in zip(rgb, rows, strict=True):
        codes = np.zeros(count, dtype=np.int32)
        codes[offset : offset + len(held)] = [code.get(symbol, 0) for symbol in held]
        row[:] = np.add.reduceat(colours[codes], starts[:-1]) / np.diff(starts)[:, None]
    return rgb.clip(0, 1)


def _draw_heads(panel: Panel, corners: Floats, cell: float, pitch: float) -> None:
    if min(cell, pitch) >= 6:
        frames = corners[:, None] + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (cell, pitch)
        panel.add(PolyCollection(list(frames), fc="none", ec=ORANGE, linewidths=1.2, zorder=4))
    else:
        x, y = (corners + np.array([cell, pitch]) / 2).T
        if np.abs(np.diff(x)).max(initial=0) < 1.5 * cell:  # No move is skipped, so join them.
            panel.add(Line2D(x, y, linewidth=1.1, color=ORANGE, zorder=4))
            return
        size = min(max(pitch, 2), 4)
        panel.add(Line2D(x, y, linestyle="", marker="o", ms=size, mew=0, color=ORANGE, zorder=4))


def _draw_key(panel: Panel, x: float, y: float, symbols: list[str], colours: Floats) -> None:
    for number, symbol in enumerate(symbols[: len(_FILLS)]):
        panel.box(x, y - 4, 8, 8, facecolor=colours[number])
        panel.text(x + 11, y, short(symbol, 12), SMALL)
        x += 20 + width_of(short(symbol, 12), SMALL)
    if len(symbols) > len(_FILLS):
        panel.notes.append(f"There are {len(symbols):,} symbols, so colours repeat.")
