"""A machine and a network side by side, as the loop of a witness is repeated."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from hardwire.automata.machine import Machine
from hardwire.automata.witnesses import Cycle
from hardwire.pictures import grids
from hardwire.pictures.grids import Axis, signed_colours
from hardwire.pictures.panel import Panel
from hardwire.pictures.scene import word_of
from hardwire.pictures.style import BLUE, GREY, INK, ORANGE, RULE, SMALL
from hardwire.pictures.wording import short
from hardwire.results import Run, verdict_name
from hardwire.support import limits
from hardwire.support.arrays import Floats
from hardwire.support.text import counted

_WIDTH, _UNITS_HEIGHT, _GAP = 360, 84, 24
_LEAST_LOOPS = 12
_SYMBOLS = 2_000_000  # In all the words that are run. Each is run from its start.
_DOTTED = 60  # Values of k up to which each has a dot.
_NAMED_OUTPUTS = 8
_STILL = 1e-3  # A unit that moves by less than this shows no change in the picture.


def draw_settling(panel: Panel, machine: Machine, network: Any, cycle: Cycle, since: int) -> None:
    """Both are really run, for k from 0 to about three periods past k = ``since``."""
    words = [word_of(cycle, k) for k in range(_loops(cycle, since) + 1)]
    due = [_last_output(machine.run(word)) for word in words]
    said = [_last_output(run) for run in network.run_many(words)]
    outputs = sorted({*due, *said}, reverse=True)
    wrong = [k for k in range(len(words)) if said[k] != due[k]]

    height = min(18 * len(outputs), 90)
    _draw_outputs(panel, 0, height, "the machine", due, outputs, INK)
    axes = _draw_outputs(panel, height + _GAP, height, "the network", said, outputs, BLUE)
    marked = [outputs.index(said[k]) for k in wrong]
    axes.plot(wrong, marked, "X", color=ORANGE, ms=6.5, mew=0, clip_on=False)
    if wrong:
        panel.notes.append(f"Orange: where the network is wrong, first at k = {wrong[0]:,}.")
    else:
        panel.notes.append(f"The network is right for every k up to {len(words) - 1:,}.")

    units = _units_after_each_loop(network, cycle, len(words))
    if units is not None:
        axes = _draw_units(panel, 2 * (height + _GAP), units)
    axes.tick_params(labelbottom=True)
    axes.set_xlabel("k")


def _loops(cycle: Cycle, since: int) -> int:
    """The largest k to show."""
    loops = max(since + 3 * cycle.period, _LEAST_LOOPS)
    ends = len(cycle.prefix) + len(cycle.suffix)
    while loops > 1 and loops * (ends + loops * len(cycle.loop) // 2) > _SYMBOLS:
        loops = loops * 9 // 10
    return loops


def _last_output(run: Run) -> str:
    if run.outputs is None:
        return verdict_name(run)
    if run.stuck_at is not None:
        return "(stuck)"
    return run.outputs[-1] if run.outputs else "(none)"


def _axes_over_k(panel: Panel, y: float, height: float, heading: str, count: int) -> Axes:
    panel.text(0, y - 8, heading, SMALL, weight="bold")
    axes = panel.axes(0, y, _WIDTH, height)
    axes.set(xlim=(-0.5, count - 0.5), facecolor="none")
    axes.xaxis.set_major_locator(MaxNLocator(13, integer=True, steps=[1, 2, 5, 10]))
    axes.tick_params(labelbottom=False)
    return axes


def _draw_outputs(
    panel: Panel,
    y: float,
    height: float,
    heading: str,
    said: Sequence[str],
    outputs: list[str],
    colour: str,
) -> Axes:
    axes = _axes_over_k(panel, y, height, heading, len(said))
    marker = "o" if len(said) <= _DOTTED else ""
    levels = [outputs.index(output) for output in said]
    axes.plot(levels, color=colour, linewidth=1.1, marker=marker, ms=3.5)
    axes.set(ylim=(-0.5, len(outputs) - 0.5), yticks=[])
    named = np.linspace(0, len(outputs) - 1, min(len(outputs), _NAMED_OUTPUTS)).round().astype(int)
    for level in named.tolist():
        axes.axhline(level, color=RULE, linewidth=0.4, zorder=0)
        middle = y + height * (1 - (level + 0.5) / len(outputs))
        panel.text(-6, middle, short(outputs[level], 20), SMALL, ha="right", color=GREY)
    return axes


def _units_after_each_loop(network: Any, cycle: Cycle, count: int) -> Floats | None:
    """(k, units), before the suffix. None unless the network makes one tick for each symbol."""
    word = cycle.prefix + cycle.loop * (count - 1)
    limits.TRACE.check((len(word) + 1) * network.units, "a picture of these loops")
    values = network.trace(word).values
    if len(values) != len(word) + 1 or not network.units:
        return None
    return np.asarray(values[len(cycle.prefix) :: len(cycle.loop)], dtype=np.float64)


def _draw_units(panel: Panel, y: float, units: Floats) -> Axes:
    count, width = units.shape
    heading = f"its {counted(width, 'unit')} after k loops, a row for each"
    values = grids.pooled(units, Axis([""] * count), Axis([""] * width), by_size=False).T
    colours = signed_colours(values / max(np.abs(values).max(), 1))
    grids.draw_cells(panel, 0, y, _WIDTH, _UNITS_HEIGHT, colours)
    axes = _axes_over_k(panel, y, _UNITS_HEIGHT, heading, count)
    axes.set_yticks([])
    changed = np.flatnonzero(~(np.abs(units - units[-1]) < _STILL).all(axis=1))
    still = 0 if len(changed) == 0 else int(changed[-1]) + 1
    if still < count - 1:
        panel.notes.append(f"From k = {still:,} to {count - 1:,}, no unit changes by {_STILL:g}.")
    return axes
