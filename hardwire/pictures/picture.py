"""A finished picture."""

import io
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hardwire.support.errors import HardwireWarning
from hardwire.support.extras import require
from hardwire.support.files import PathLike, require_suffix, write_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DPI, _PIXELS = 144, 25_000_000


class Picture:
    """What ``draw`` gives. It shows itself in a notebook.

    Attributes:
        captions: Each part's title and notes, as they are written on the picture.
    """

    def __init__(self, figure: "Figure", captions: Sequence[str]) -> None:
        self._figure, self.captions = figure, tuple(captions)

    def svg(self) -> str:
        """The picture as SVG, in which text is text. The same picture gives the same string."""
        return self._render("svg", {"Date": None, "Creator": None})[0].decode()

    def png(self) -> bytes:
        """The picture as PNG. It warns if no installed font has a character of some name."""
        content, complete = self._render("png", {"Software": None})
        if not complete:
            warnings.warn(
                "some characters are in no font that was found, so the PNG shows boxes for them. "
                "Save the picture as SVG, which leaves the fonts to the viewer.",
                HardwireWarning,
                stacklevel=2,
            )
        return content

    def save(self, path: PathLike) -> None:
        """Write a ``.svg`` or a ``.png`` file. An old file stays whole until the new one is."""
        content = self.svg().encode() if _format_of(path) == "svg" else self.png()
        write_bytes(path, content)

    def _render(self, kind: str, metadata: dict[str, Any]) -> tuple[bytes, bool]:
        from hardwire.pictures.style import house_style

        stream, (width, height) = io.BytesIO(), self._figure.get_size_inches()
        dpi = min(_DPI, (_PIXELS / (width * height)) ** 0.5, 30_000 / max(width, height))
        with house_style() as missing_glyphs:
            self._figure.savefig(stream, format=kind, dpi=dpi, metadata=metadata)
        return stream.getvalue(), not missing_glyphs

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Picture: {self.captions[0]}>"


def require_drawable(path: PathLike) -> None:
    """Refuse, before any work, a picture that could not be saved as ``path``."""
    _format_of(path)
    require("matplotlib", "a picture")


def _format_of(path: PathLike) -> str:
    return require_suffix(path, "a picture", ".svg", ".png")[1:]
