"""One part of a picture, drawn in points with y downwards, and placed once its size is known."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox

from hardwire.pictures.style import GREY, INK, SIZE, SMALL
from hardwire.support.text import plain

_GAP, _MARGIN, _PAGE = 30, 12, 960


class Panel:
    """Artists that move together. ``notes`` say what was left out, or how to read the rest."""

    def __init__(self, figure: Figure, title: str = "") -> None:
        self.figure, self.title = figure, title
        self.notes: list[str] = []
        self._artists: list[Artist] = []
        self._shift = Affine2D()
        self.transform = self._shift + Affine2D().scale(1 / 72, -1 / 72) + figure.dpi_scale_trans

    def add(self, artist: Artist, placed: bool = False) -> None:
        """``placed`` is for an artist that was given an :meth:`area`."""
        if not placed:
            artist.set_transform(self.transform)
        self._artists.append(self.figure.add_artist(artist))

    def text(self, x: float, y: float, text: str, size: float = SIZE, **style: Any) -> None:
        """Every string reaches a picture through here, so control characters never do."""
        style = {"color": INK, "va": "center_baseline", "zorder": 5, **style}
        self.add(Text(x, y, plain(text), size=size, **style))

    def box(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        style.setdefault("linewidth", 0)
        self.add(Rectangle((x, y), width, height, **style))

    def area(self, x: float, y: float, width: float, height: float) -> TransformedBbox:
        """A rectangle of the panel, in the renderer's coordinates."""
        return TransformedBbox(Bbox.from_bounds(x, y, width, height), self.transform)

    def axes(self, x: float, y: float, width: float, height: float) -> Axes:
        axes, area = self.figure.add_axes((0, 0, 1, 1)), self.area(x, y, width, height)
        axes.set_axes_locator(lambda *_: area.transformed(self.figure.transFigure.inverted()))
        self._artists.append(axes)
        return axes

    def extent(self) -> Bbox:
        """What has been drawn so far."""
        renderer = self.figure.canvas.get_renderer()  # type: ignore[attr-defined]
        boxes = [artist.get_tightbbox(renderer) for artist in self._artists]
        drawn = [box for box in boxes if box is not None and np.isfinite(box.extents).all()]
        if not drawn:
            return Bbox.from_bounds(0, 0, 0, 0)
        box = Bbox.union(drawn).transformed(self.transform.inverted())
        return Bbox.from_extents(box.xmin, box.ymin, box.xmax, box.ymax)

    def _caption(self) -> Bbox:
        """Put the title above and the notes below. Returns the whole extent."""
        box = self.extent()
        letters = int(max(box.width, 230) / (0.53 * SMALL))
        for up, line in enumerate(reversed(wrap(self.title, max(int(letters / 1.5), 52))), 1):
            self.text(box.x0, box.y0 - 14 * up, line, 10, weight="bold")
        for down, line in enumerate(line for note in self.notes for line in wrap(note, letters)):
            self.text(box.x0, box.y1 + 14 + 11 * down, line, SMALL, color=GREY)
        return self.extent()


def arrange(figure: Figure, panels: Sequence[Panel]) -> None:
    """Lay the panels out like words on a page, and fit the figure to them."""
    x = y = right = bottom = 0.0
    for panel in panels:
        box = panel._caption()
        if x and x + box.width > _PAGE:
            x, y = 0, bottom + _GAP
        panel._shift.translate(x - box.x0, y - box.y0)
        right, bottom = max(right, x + box.width), max(bottom, y + box.height)
        x += box.width + _GAP
    for panel in panels:
        panel._shift.translate(_MARGIN, -bottom - _MARGIN)
    figure.set_size_inches((right + 2 * _MARGIN) / 72, (bottom + 2 * _MARGIN) / 72)
