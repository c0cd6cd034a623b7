"""A learning curve."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from hardwire.pictures.panel import Panel
from hardwire.pictures.style import BLUE, GREEN, GREY, ORANGE, RULE

_WIDTH, _GAP = 380, 14
_LEAST_ERROR = 1e-8  # A logarithmic axis has no 0.


class Epoch(Protocol):
    @property
    def epoch(self) -> int: ...
    @property
    def error(self) -> float: ...
    @property
    def accuracy(self) -> float: ...
    @property
    def units(self) -> int: ...
    @property
    def phase(self) -> int: ...


def draw_curve(panel: Panel, curve: Sequence[Epoch], kept: int) -> None:
    """The error and the accuracy, and the size if that changed. ``kept`` is the best epoch."""
    epochs, y = [point.epoch for point in curve], 0
    series = {
        "error": (np.maximum([point.error for point in curve], _LEAST_ERROR), BLUE, 120),
        "words right": (np.array([point.accuracy for point in curve]), GREEN, 90),
    }
    if len({point.units for point in curve}) > 1:
        series["units"] = np.array([point.units for point in curve]), GREY, 50
    phases = [after.epoch for before, after in pairwise(curve) if after.phase != before.phase]
    for name, (values, colour, height) in series.items():
        axes = panel.axes(0, y, _WIDTH, height)
        steps = "steps-post" if name == "units" else "default"
        axes.plot(epochs, values, color=colour, linewidth=1.3, drawstyle=steps)
        axes.plot(kept, values[epochs.index(kept)], "o", color=ORANGE, ms=4.5, clip_on=False)
        axes.set(ylabel=name, xlim=(0, max(epochs[-1], 1)))
        axes.yaxis.set_label_coords(-42 / _WIDTH, 0.5)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
        axes.tick_params(labelbottom=False)
        axes.grid(axis="y", color=RULE, linewidth=0.4)
        for epoch in phases:
            axes.axvline(epoch, color=GREY, linewidth=0.6, linestyle=":")
        if name == "error":
            decades = np.floor(np.log10(values.min())), np.floor(np.log10(values.max())) + 1
            axes.set(yscale="log", ylim=10.0 ** np.array(decades))
            axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axes.yaxis.set_minor_formatter(NullFormatter())
        elif name == "units":
            axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        else:
            axes.set(ylim=(-0.03, 1.03), yticks=(0, 0.5, 1))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        y += height + _GAP
    axes.tick_params(labelbottom=True)
    axes.set_xlabel("epoch")
    note = f"Measured on the training words. The dot is epoch {kept:,}, whose network was kept."
    if phases:
        note += " A dotted line starts a phase."
    panel.notes.append(note)
