"""Grids of coloured cells with named rows and columns, and how big tables are made to fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.image import BboxImage

from hardwire.arrays import Array, Floats, Ints, batches
from hardwire.networks.matrix import Matrix
from hardwire.pictures.panel import Panel
from hardwire.pictures.style import GREY, INK, RULE, SMALL, width_of
from hardwire.pictures.wording import short

NAMED = 48  # The most rows or columns that each get a name.
BINS = 200  # The most that are drawn. Past that, neighbours share one.
_SPAN = 300  # The length of an axis that is too long for names.
_CHUNK = 1 << 19  # Entries in memory at once.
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

    def labels(self) -> list[tuple[float, str]]:
        """Names and where they stand: all of them, or a few at even steps."""
        picked = np.linspace(0, self.count - 1, self.count if self.is_named else 9).round()
        places = picked.astype(int)
        items = places if self.chosen is None else self.chosen[places]
        return [
            ((place + 0.5) * self.length / self.count, short(self.names[item]))
            for place, item in zip(places.tolist(), items.tolist(), strict=True)
        ]


def pooled(table: Array | Matrix, rows: Axis, columns: Axis) -> Floats:
    """In each bin, the entry that is largest in size, or a matrix's fill if none is stored."""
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
    return np.where(high < low, background[:-1], np.where(high >= -low, high, low))


def _entries(table: Array | Matrix) -> Iterator[tuple[Ints, Ints, Floats]]:
    if isinstance(table, Matrix):
        for batch in batches(np.diff(table.first) + 1, _CHUNK):
            part = table.row_range(int(batch[0]), int(batch[-1]) + 1)
            yield part.rows + batch[0], part.columns, part.weights()
        return
    step = max(_CHUNK // max(table.shape[1], 1), 1)
    for begin in range(0, len(table), step):
        block = table[begin : begin + step].astype(np.float64)
        rows, columns = np.nonzero(block)
        yield rows + begin, columns, block[rows, columns]


def signed_colours(shares: Floats, colours: str = "RdBu") -> Floats:
    """RGB for numbers from -1 to 1, with white for 0."""
    shades = colormaps[colours](0.5 + 0.43 * np.clip(shares, -1, 1))[..., :3]
    # The maps are light grey in the middle, where white reads better as nothing.
    whiten = np.clip(1 - 10 * np.abs(shares), 0, 1)[..., None]
    return np.asarray(shades + (1 - shades) * whiten)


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
        edges = "white" if cell.min() >= 8 else faces
        shapes = list(corners * cell + (x, y))
        panel.add(PolyCollection(shapes, facecolors=faces, edgecolors=edges, linewidths=0.5))
    panel.box(x, y, width, height, fill=False, edgecolor=RULE, linewidth=0.7, zorder=3)


def ink_on(rgb: Floats) -> str:
    return INK if rgb @ (0.3, 0.6, 0.1) > 0.55 else "white"


def name_rows(panel: Panel, x: float, y: float, axis: Axis) -> None:
    for place, name in axis.labels():
        panel.text(x - 4, y + place, name, SMALL, ha="right")


def headroom(axis: Axis) -> float:
    """The height that :func:`name_columns` takes."""
    widest = max((width_of(name, SMALL) for _, name in axis.labels()), default=0)
    return 12 if widest <= (axis.cell if axis.is_named else _SPAN / 9) - 2 else widest + 5.001


def name_columns(panel: Panel, x: float, y: float, axis: Axis) -> None:
    """Upright if the names fit, and else turned."""
    turned = {"rotation": 90, "rotation_mode": "anchor"}
    style = {"ha": "center"} if headroom(axis) == 12 else turned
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
