"""A run: time goes down, with the input, the units, the output, and the stack or tapes."""

from collections.abc import Sequence

import numpy as np

from hardwire.pictures import grids
from hardwire.pictures.cells import draw_history
from hardwire.pictures.grids import Axis, figure_of, signed_colours
from hardwire.pictures.panel import Panel
from hardwire.pictures.style import ANSWERS, GREY, INK, SMALL, width_of
from hardwire.pictures.wording import short
from hardwire.results import Trace
from hardwire.support.arrays import Ints

_GAP = 12


def draw_run(panel: Panel, trace: Trace, units: Ints | None, blank: str | None) -> None:
    ticks = Axis([f"{tick:,}" for tick in range(len(trace.values))], cell=13)
    columns = Axis(
        trace.unit_names, grids.busy_units(panel, trace.values) if units is None else units, 13
    )
    for place, tick in ticks.labels():
        panel.text(-_GAP / 2, place, tick, SMALL, ha="right", color=GREY)
    _heading(panel, -_GAP / 2, "tick", ha="right")
    x = _draw_texts(panel, 2, ticks, "input", trace.inputs)
    values = grids.pooled(trace.values, ticks, columns, by_size=False)
    largest, signed = max(np.abs(values).max(initial=0), 1), values.min(initial=0) < 0
    grids.name_columns(panel, x, 0, columns)
    grids.draw_cells(panel, x, 0, columns.length, ticks.length, signed_colours(values / largest))
    marks = ["0", figure_of(largest)]
    if signed:
        marks.insert(0, figure_of(-largest))
    shades = signed_colours(np.linspace(-1 if signed else 0, 1, 64))
    grids.draw_scale(panel, x, ticks.length + 10, shades, marks, min(max(columns.length, 60), 130))
    x = _draw_texts(panel, x + max(columns.length, 60) + _GAP, ticks, "output", trace.outputs)
    kept = np.linspace(0, ticks.count - 1, min(ticks.count, 2 * grids.BINS)).round().astype(int)
    devices = len(trace.memories[0]) if trace.memories else 0
    for device in range(devices):
        moments = [trace.memories[tick][device] for tick in kept]
        kind = moments[0].kind
        _heading(panel, x, f"{kind} {device}" if devices > 1 else kind)
        x += max(draw_history(panel, x, ticks.length, moments, blank, 300), 40) + _GAP
    if devices:
        stack = kind == "stack"
        panel.notes.append("The stack's top is on the right." if stack else "The head is orange.")
    if max(ticks.count, columns.count) > grids.BINS:
        panel.notes.append("A cell covers several values, and shows the highest.")


def _heading(panel: Panel, x: float, text: str, ha: str = "left") -> None:
    panel.text(x, -7, text, SMALL, color=GREY, ha=ha)


def _draw_texts(
    panel: Panel, x: float, ticks: Axis, heading: str, texts: Sequence[str | None]
) -> float:
    """A column of text, if there is room for a line at each tick. Returns where the next starts."""
    if not ticks.is_named or not any(texts):
        return x
    _heading(panel, x, heading)
    shown = [short(text or "", 44) for text in texts]
    for row, text in enumerate(shown):
        if text:
            panel.text(
                x, (row + 0.5) * ticks.cell, text, SMALL, color=ANSWERS.get(text.lower(), INK)
            )
    return x + max(width_of(text, SMALL) for text in (heading, *shown)) + _GAP
