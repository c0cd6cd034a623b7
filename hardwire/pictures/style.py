"""The look that all pictures share, whatever the user's own matplotlib settings are."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

import matplotlib.style
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

INK, GREY, RULE, PAPER = "#1f2933", "#66717e", "#d3d9e0", "#f3f5f8"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"
COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b", "#8c6d31", "#555555")
ANSWERS = {
    **dict.fromkeys(("accept", "certified", "possible"), GREEN),
    **dict.fromkeys(("reject", "refuted", "impossible"), ORANGE),
    "bounded": BLUE,
}
SIZE, SMALL = 9.0, 7.5  # Font sizes. Every length in this package is in points.

# Fonts for the scripts that matplotlib's own DejaVu lacks, as the three systems name them.
_FALLBACKS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "Arial Unicode MS", "Microsoft YaHei")


@contextmanager
def house_style() -> Iterator[list[warnings.WarningMessage]]:
    """Draw or render inside this. It yields matplotlib's complaints about missing glyphs."""
    settings = {
        "font.family": _families(),
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "font.size": SIZE,
        "text.parse_math": False,  # A name such as $x$ is not mathematics.
        "svg.fonttype": "none",
        "svg.hashsalt": "hardwire",  # The same picture gives the same bytes.
        "axes.spines.top": False,
        "axes.spines.right": False,
        **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), GREY),
        **dict.fromkeys(("xtick.labelsize", "ytick.labelsize"), SMALL),
    }
    glyphs: list[warnings.WarningMessage] = []
    with (
        matplotlib.style.context(["default", settings]),
        warnings.catch_warnings(record=True) as seen,
    ):
        warnings.filterwarnings("always", "Glyph")
        yield glyphs
    for item in seen:
        if "Glyph" in str(item.message):
            glyphs.append(item)
        elif "does not support" not in str(item.message):  # A script, which goes with a glyph.
            warnings.warn_explicit(item.message, item.category, item.filename, item.lineno)


@cache
def _families() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return ["sans-serif", *(name for name in _FALLBACKS if name in installed)]


@lru_cache(maxsize=4096)
def width_of(text: str, size: float = SIZE) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(size=size), False)[0]
