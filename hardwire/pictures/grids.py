"""Grids of coloured cells with named rows and columns, and how big tables are made to fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.image import BboxImage

from hardwire.networks.matrix import Matrix
from hardwire.pictures.panel import Panel
from hardwire.pictures.style import GREY, INK, RULE, SMALL, width_of
from hardwire.pictures.wording import short
from hardwire.support.arrays import Array, Floats, Ints, batches

NAMED = 48  # The most rows or columns that each get a name.
BINS = 200  # The most that are drawn. Past that, neighbours share one.
_SPAN, _NAMES = 300, 9  # The length of an axis that is too long for names, and how many it gets.
_CHUNK = 1 << 17  # Entries in memory at once.
_SHAPES = 2500  # Cells up to which each is a shape of its own, and so stays sharp in SVG.


@dataclass(frozen=True, eq=False)
class Axis:
    """The items ``chosen`` from ``names``, in that order, or else all of them."""

    names: Sequence[str]
    chosen: Ints | None = None
    cell: float = 12

    @property
    def count(self) -> int:
        return len(self.names if self.chosen is None else self.chosen)

    @property
    def bins(self) -> int:
        return min(self.count, BINS)

    @property
    def is_named(self) -> bool:
        return self.count <= NAMED

    @property
    def length(self) -> float:
        return self.cell * self.count if self.is_named else _SPAN

    @cached_property
    def bin_of(self) -> Ints:
        """Each item's bin, or -1 for one that is left out."""
        bins = np.full(len(self.names), -1, dtype=np.int32)
        places = np.arange(self.count) * self.bins // max(self.count, 1)
        bins[slice(None) if self.chosen is None else self.chosen] = places
        return bins

    @property
    def widest(self) -> float:
        return max((width_of(name, SMALL) for _, name in self.labels()), default=0)

    @property
    def fits_upright(self) -> bool:
        return self.is_named and self.widest <= self.cell - 2.5

    def labels(self) -> list[tuple[float, str]]:
        """Names and where they stand: all of them, or a few at even steps."""
        picked = np.linspace(0, self.count - 1, self.count if self.is_named else _NAMES).round()
        places = picked.astype(int)
        items = places if self.chosen is None else self.chosen[places]
        return [
            ((place + 0.5) * self.length / self.count, short(self.names[item]))
            for place, item in zip(places.tolist(), items.tolist(), strict=True)
        ]


def pooled(table: Array | Matrix, rows: Axis, columns: Axis, by_size: bool = True) -> Floats:
    """In each bin, the largest entry, by size or by value. A matrix's fill if none is stored."""
    shape = rows.bins, columns.bins
    high, low = np.full(shape, -np.inf), np.full(shape, np.inf)
    for row, column, value in _entries(table):
        row, column = rows.bin_of[row], columns.bin_of[column]
        kept = (row >= 0) & (column >= 0)
        places = row[kept] * shape[1] + column[kept]
        np.maximum.at(high.reshape(-1), places, value[kept])
        np.minimum.at(low.reshape(-1), places, value[kept])
    background = np.zeros(shape[1] + 1)  # The last takes the columns that are left out.
    if isinstance(table, Matrix):
        background[columns.bin_of[: table.filled]] = table.fill
    return np.where(high < low, background[:-1], np.where(by_size & (high < -low), low, high))


def _entries(table: Array | Matrix) -> Iterator[tuple[Ints, Ints, Floats]]:
    if isinstance(table, Matrix):
        for batch in batches(np.diff(table.first) + 1, _CHUNK):
            part = table.row_range(int(batch[0]), int(batch[-1]) + 1)
            yield part.rows + batch[0], part.columns, part.weights()
        return
    step = max(_CHUNK // max(table.shape[1], 1), 1)
    for begin in range(0, len(table), step):
        block = table[begin : begin + step].astype(np.float64)
        rows, columns = np.divmod(np.arange(block.size), max(block.shape[1], 1))
        yield rows + begin, columns, np.nan_to_num(block.ravel(), posinf=0, neginf=0)


def busy_units(panel: Panel, values: Array) -> Ints | None:
    """Of many units, those that stand out from the median in some row. None means all."""
    count = values.shape[1]
    if count <= NAMED:
        return None
    apart, step = np.zeros(count), max(_CHUNK // count, 1)
    for begin in range(0, len(values), step):
        rows = np.nan_to_num(values[begin : begin + step].astype(np.float64), posinf=0, neginf=0)
        apart = np.maximum(apart, np.abs(rows - np.median(rows, axis=1, keepdims=True)).max(axis=0))
    busy = np.flatnonzero(apart > apart.max() / 10)
    if len(busy) in (0, count):
        return None
    panel.notes.append(
        f"This shows {len(busy):,} of the {count:,} units. The rest stay near the median."
    )
    return busy


def signed_colours(shares: Floats, ends: tuple[str, str] = ("#f4b9a7", "#0f62a8")) -> Floats:
    """RGB for numbers from -1 to 1. The ``ends`` fade to white at 0."""
    full = np.where(shares[..., None] < 0, to_rgb(ends[0]), to_rgb(ends[1]))
    return np.asarray(1 - (1 - full) * np.abs(shares).clip(0, 1)[..., None])


def draw_cells(panel: Panel, x: float, y: float, width: float, height: float, rgb: Floats) -> None:
    rows, columns = rgb.shape[:2]
    if rows * columns > _SHAPES:
        area = panel.area(x, y, width, height)
        panel.add(BboxImage(area, data=rgb, interpolation="nearest", zorder=1), placed=True)
    elif rgb.size:
        cell = np.array([width / columns, height / rows])
        row, column = np.nonzero((rgb < 0.99).any(axis=2))
        corners = np.column_stack([column, row])[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1)]
        faces = rgb[row, column]
        shapes = list(corners * cell + (x, y))
        panel.add(PolyCollection(shapes, facecolors=faces, edgecolors=faces, linewidths=0.3))
        if cell.min() >= 8:  # Rules lead the eye from a cell to its names.
            across = [[(x, at), (x + width, at)] for at in y + cell[1] * np.arange(1, rows)]
            down = [[(at, y), (at, y + height)] for at in x + cell[0] * np.arange(1, columns)]
            panel.add(LineCollection(across + down, colors="#e9edf1", linewidths=0.5))
    panel.box(x, y, width, height, fill=False, edgecolor=RULE, linewidth=0.7, zorder=3)


def ink_on(rgb: Floats) -> str:
    return INK if rgb @ (0.3, 0.6, 0.1) > 0.55 else "white"


def name_rows(panel: Panel, x: float, y: float, axis: Axis) -> None:
    for place, name in axis.labels():
        panel.text(x - 4, y + place, name, SMALL, ha="right")


def headroom(axis: Axis) -> float:
    """The height that :func:`name_columns` takes."""
    return 12 if axis.fits_upright else axis.widest + 5


def name_columns(panel: Panel, x: float, y: float, axis: Axis) -> None:
    """Upright if the names fit, and else turned."""
    turned = {"rotation": 90, "rotation_mode": "anchor"}
    style = {"ha": "center"} if axis.fits_upright else turned
    for place, name in axis.labels():
        panel.text(x + place, y - (4 if style is turned else 7), name, SMALL, **style)


def draw_scale(
    panel: Panel, x: float, y: float, rgb: Floats, marks: Sequence[str], width: float = 130
) -> None:
    """A colour bar, with ``marks`` at even steps from end to end."""
    area = panel.area(x, y, width, 6)
    panel.add(BboxImage(area, data=rgb[None], interpolation="nearest"), placed=True)
    panel.box(x, y, width, 6, fill=False, edgecolor=RULE, linewidth=0.7, zorder=3)
    for place, mark in zip(np.linspace(x, x + width, len(marks)), marks, strict=True):
        panel.text(place, y + 13, mark, SMALL, ha="center", color=GREY)


def figure_of(value: float) -> str:
    """A number in at most five characters or so."""
    size = abs(value)
    if 10 <= size < 9999.5:
        text = f"{value:.0f}"
    else:
        text = f"{value:.2g}" if 0.1 <= size < 10 or not size else f"{value:.1g}"
    return text.replace("e+0", "e").replace("e-0", "e-").replace("-", "−")
