"""Why a network fails on a word: its margin after each symbol, and the units that drift."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.table import Table
from hardwire.networks import evaluate
from hardwire.pictures.panel import Panel
from hardwire.pictures.style import BLUE, COLOURS, GREY, ORANGE, SMALL
from hardwire.pictures.wording import short
from hardwire.support.arrays import Floats, Ints
from hardwire.words import encode

_WIDTH, _HEIGHT, _GAP = 400, 100, 34
_DRIFTERS = 4
_DOTTED = 80  # Points up to which each has a dot.
_STILL = 1e-3  # A unit that moves by less than this does not drift.


def draw_margin(
    panel: Panel, machine: FiniteMachine, network: Any, word: Sequence[str], units: Ints | None
) -> None:
    table = lower(machine).in_order(network.alphabet)
    letters = encode(word, network.alphabet)
    states = np.asarray(table.walk(letters))
    stuck = np.flatnonzero(table.stuck()[states])
    if len(stuck):  # The run ends there.
        states = states[: stuck[0] + 1]
    values = network.trace(word).values[: len(states)]
    states = states[: len(values)]
    logits = evaluate.logits(network._net, values).astype(np.float64)
    margins = _margins(logits, table.output_among(network.output_labels)[states])
    axes = _axes(panel, 0, "the right output's lead over the next best", len(states))
    _plot_margins(panel, axes, margins)
    visits = _most_repeated(states, letters)
    if len(visits) > 1:
        axes = _plot_drift(panel, table, network, states, values.astype(np.float64), visits, units)
    axes.tick_params(labelbottom=True)
    axes.set_xlabel("symbols read")


def _margins(logits: Floats, labels: Ints) -> Floats:
    """A label that the network lacks is -1, and has no margin."""
    rows, rivals = np.arange(len(labels)), logits.copy()
    rivals[rows, labels] = -np.inf
    return np.where(labels < 0, np.nan, logits[rows, labels] - rivals.max(axis=1))


def _axes(panel: Panel, y: float, heading: str, count: int) -> Axes:
    panel.text(0, y - 8, heading, SMALL, weight="bold")
    axes = panel.axes(0, y, _WIDTH, _HEIGHT)
    axes.set(xlim=(-0.5, count - 0.5), facecolor="none")
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5))
    axes.tick_params(labelbottom=False)
    return axes


def _marker(count: int) -> str:
    return "o" if count <= _DOTTED else ""


def _plot_margins(panel: Panel, axes: Axes, margins: Floats) -> None:
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.plot(margins, color=BLUE, linewidth=1.1, marker=_marker(len(margins)), ms=2.5)
    lost = np.flatnonzero(~(margins > 0))
    axes.plot(lost, np.nan_to_num(margins[lost]), "X", color=ORANGE, ms=6.5, mew=0, clip_on=False)
    if len(lost):
        panel.notes.append(f"Orange: the right output does not lead, first at {lost[0]:,}.")
    else:
        panel.notes.append(f"The right output always leads, by at least {margins.min():.3g}.")


def _most_repeated(states: Ints, letters: Ints) -> Ints:
    """The times at which the machine makes the move that it makes most often."""
    moves = states[:-1] * (letters.max(initial=0) + 1) + letters[: len(states) - 1]
    if not len(moves):
        return np.zeros(0, dtype=np.int64)
    kinds, counts = np.unique(moves, return_counts=True)
    return np.flatnonzero(moves == kinds[counts.argmax()]) + 1


def _plot_drift(
    panel: Panel,
    table: Table,
    network: Any,
    states: Ints,
    values: Floats,
    visits: Ints,
    units: Ints | None,
) -> Axes:
    """Every unit moves while the network forgets how it came, so the earlier visits count less."""
    later = values[visits[len(visits) // 4 :]]
    drift = np.nan_to_num(np.ptp(later, axis=0), nan=np.inf)
    if units is None:
        units = np.argsort(-drift, kind="stable")[:_DRIFTERS]
    state = short(table.names[states[visits[0]]], 20)
    heading = f"units after the most repeated move, which enters state {state}"
    axes = _axes(panel, _HEIGHT + _GAP, heading, len(states))
    for place, unit in enumerate(units[: len(COLOURS)].tolist()):
        colour = COLOURS[place]
        axes.plot(
            visits, values[visits, unit], color=colour, lw=1.1, marker=_marker(len(visits)), ms=2
        )
        name = short(network.unit_names[unit], 20)
        panel.text(_WIDTH + 8, _HEIGHT + _GAP + 6 + 11 * place, name, SMALL, color=colour)
    if drift.max() < _STILL:
        panel.notes.append("No unit drifts.")
    else:
        panel.notes.append("The machine is in one state at all these points, but the units move.")
    return axes
