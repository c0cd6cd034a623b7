"""A continuous-time network's values over time."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from hardwire.pictures import grids
from hardwire.pictures.grids import Axis, figure_of, signed_colours
from hardwire.pictures.panel import Panel
from hardwire.pictures.style import BLUE, COLOURS, PAPER, RULE, SMALL
from hardwire.pictures.wording import short
from hardwire.support.arrays import Array, Floats, Ints
from hardwire.support.errors import HardwireError

_WIDTH, _LANE = 480, 26
_TOGETHER, _LANES = 4, 20  # The most neurons on shared axes, and the most with a lane each.
_POINTS = 1000  # On one line.


def draw_trajectory(
    panel: Panel,
    times: Floats,
    values: Array,
    names: Sequence[str],
    units: Ints | None,
    word: Sequence[str] = (),
    strobe: float = 1,
) -> None:
    """Symbol m of ``word`` is shown from time m + 1 - ``strobe`` to m + 1."""
    if not len(times):
        raise HardwireError("this trajectory has no times. Integrate at one time or more.")
    units = grids.busy_units(panel, values) if units is None else units
    chosen = np.arange(len(names)) if units is None else units
    order = np.argsort(times, kind="stable")
    times, together = times[order], len(chosen) <= _TOGETHER and not word
    height: float = 200 if together else _LANE * len(chosen)
    if len(chosen) > _LANES:
        neurons = Axis(names, chosen)
        height = neurons.length
    axes = panel.axes(0, 0, _WIDTH, height)
    axes.set(xlabel="time", facecolor="none")
    if times[-1] > times[0]:
        axes.set_xlim(times[0], times[-1])
    if len(chosen) > _LANES:
        _draw_shades(panel, times, values, order, neurons)
        axes.set_yticks([])
    else:
        series = [values[order, unit].astype(np.float64) for unit in chosen]
        labels = [short(names[unit]) for unit in chosen.tolist()]
        draw_lines = _draw_together if together else _draw_lanes
        draw_lines(panel, axes, times, series, labels)
    if 0 < len(word) <= grids.NAMED:
        for end, symbol in enumerate(word, 1):
            if len(chosen) <= _LANES:
                axes.axvspan(end - strobe, end, color=PAPER, zorder=0)
            letters = max(_WIDTH // len(word) // 5, 4)
            x = (end - strobe / 2) / len(word) * _WIDTH
            panel.text(x, -8, short(symbol, letters), ha="center")
        panel.notes.append("Each symbol stands above the time in which its input line is on.")


def _plot(axes: Axes, times: Floats, values: Floats, colour: str) -> None:
    """A long line keeps the lowest and the highest point of each stretch, so no spike is lost."""
    if len(times) > 2 * _POINTS:
        stretches = np.array_split(np.arange(len(times)), _POINTS)
        kept = np.unique([(s[values[s].argmin()], s[values[s].argmax()]) for s in stretches])
        times, values = times[kept], values[kept]
    axes.plot(times, values, color=colour, linewidth=1.2, marker="." if len(times) < 30 else "")


def _draw_together(
    panel: Panel, axes: Axes, times: Floats, series: list[Floats], labels: list[str]
) -> None:
    for number, (values, label) in enumerate(zip(series, labels, strict=True)):
        _plot(axes, times, values, COLOURS[number])
        panel.box(_WIDTH + 10, 5 + 14 * number, 12, 2, facecolor=COLOURS[number])
        panel.text(_WIDTH + 26, 6 + 14 * number, label)
    axes.set_ylabel("y")
    axes.grid(axis="y", color=RULE, linewidth=0.4)


def _draw_lanes(
    panel: Panel, axes: Axes, times: Floats, series: list[Floats], labels: list[str]
) -> None:
    largest = max(1.0, *(float(np.abs(values).max()) for values in series))
    for lane, (values, label) in enumerate(zip(series, labels, strict=True)):
        axes.axhline(-lane, color=RULE, linewidth=0.4)
        _plot(axes, times, 0.4 * values / largest - lane, BLUE)
        panel.text(-6, (lane + 0.5) * _LANE, label, SMALL, ha="right")
    axes.set(ylim=(0.5 - len(series), 0.5), yticks=[])
    panel.notes.append(f"Each lane goes from {figure_of(-largest)} to {figure_of(largest)}.")


def _draw_shades(panel: Panel, times: Floats, values: Array, order: Ints, neurons: Axis) -> None:
    """Times may be uneven, so each column shows the last values from before its middle."""
    middles = np.linspace(times[0], times[-1], 2 * _WIDTH + 1)[1::2]
    rows = order[np.searchsorted(times, middles, side="right") - 1]
    distinct, columns = np.unique(rows, return_inverse=True)
    shown = np.vstack(
        [
            grids.pooled(values[row : row + 1], Axis([""]), neurons, by_size=False)
            for row in distinct
        ]
    )[columns]
    largest = max(float(np.abs(shown).max()), 1)
    grids.draw_cells(panel, 0, 0, _WIDTH, neurons.length, signed_colours(shown.T / largest))
    grids.name_rows(panel, 0, 0, neurons)
    marks = [figure_of(-largest), "0", figure_of(largest)]
    grids.draw_scale(panel, 0, neurons.length + 26, signed_colours(np.linspace(-1, 1, 64)), marks)
    if neurons.count > neurons.bins:
        panel.notes.append("A row covers several neurons, and shows the highest.")
