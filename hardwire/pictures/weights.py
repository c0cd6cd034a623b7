"""A network's arrays as grids with named units. Nothing is made dense at its full size."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import prod
from typing import NamedTuple

import numpy as np

from hardwire.memories import lookup
from hardwire.networks.base import Net, Stacked
from hardwire.networks.matrix import Matrix
from hardwire.pictures import grids
from hardwire.pictures.grids import Axis, figure_of, signed_colours
from hardwire.pictures.panel import Panel
from hardwire.pictures.style import SMALL, width_of
from hardwire.pictures.wording import short
from hardwire.support.arrays import Array, Floats, Ints

# What the rows and the columns of each array stand for. Any other vector has a row for each unit.
_AXES = {
    "W_in": ("units", "symbols"),
    "v": ("units", "symbols"),
    "W_read": ("units", "reads"),
    **dict.fromkeys(("W", "W_rec", "W_lower", "W_shift", "w", "tau"), ("units", "units")),
    "W_back": ("units", "labels"),
    "W_move": ("devices", "units"),
    "W_hidden": ("hidden", "units"),
    "b_hidden": ("hidden", ""),
    "W_out": ("labels", "features"),
    "b_out": ("labels", ""),
}
_NOT_WEIGHTS = ("h0", "history", "tau", "k")
_SLICES, _TALL = 36, 620  # The most slices of a tensor, and the height that they may take.
_FIGURES = 200  # Entries that are not zero, up to which each is written in its cell.
_NOTHING = np.zeros((0, 0))
_PAGE, _GAP = 640, 10


class Block(NamedTuple):
    """One array, or one slice of a tensor. A vector has no ``columns``."""

    name: str
    rows: str
    columns: str
    values: Floats


def draw_weights(panel: Panel, net: Net, units: Ints | None) -> None:
    """``units`` picks some of the units. Without it, those of a large network are pooled."""
    axes = _axes(net, units, 12)
    blocks = list(_blocks(panel, net, axes))
    named = all(axes[name].is_named for block in blocks for name in block[1:3])
    figures = named and sum(np.count_nonzero(block.values) for block in blocks) <= _FIGURES
    if figures and axes["units"].count <= 16:
        axes = _axes(net, units, 23)
    weights = [block.values for block in blocks if block.name not in _NOT_WEIGHTS]
    largest = max(float(np.abs(values).max()) for values in weights) or 1.0
    y, above = 0.0, None
    for row in _rows(blocks, axes):
        # A lone matrix under one with the same columns needs no names of its own.
        columns = [axes[block.columns] for block in row if block.columns]
        y = _draw_row(panel, y, row, axes, largest, named=columns != [above]) + _GAP
        above = columns[0] if columns else None
    marks = [figure_of(share * largest) for share in (-1, -0.25, 0, 0.25, 1)]
    shares = np.linspace(-1, 1, 65)
    grids.draw_scale(panel, 0, y + 2, _shades(shares * np.abs(shares)), marks)
    others = [block.name for block in blocks if block.name in _NOT_WEIGHTS]
    panel.notes.insert(
        0, f"Rows are targets. White is 0. On a scale of its own: {', '.join(others)}."
    )
    if any(axes[name].count > grids.BINS for block in blocks for name in block[1:3]):
        panel.notes.append(
            "A cell covers several weights. It shows the largest in size, apart from any that "
            "fills its matrix."
        )


def _axes(net: Net, units: Ints | None, cell: float) -> dict[str, Axis]:
    arrays, nothing = net.arrays(), "(end)" if lookup(net.memory).predicts else "(none)"
    names: dict[str, Sequence[str]] = {
        "": [""],
        "symbols": net.alphabet,
        "labels": [nothing if label is None else label for label in net.output_labels],
    }
    if "v" in arrays and not net.alphabet:
        names["symbols"] = [f"x{line}" for line in range(arrays["v"].shape[1])]
    if "b_hidden" in arrays:
        names["hidden"] = [f"hidden {unit}" for unit in range(arrays["b_hidden"].shape[0])]
    names |= net.axes().names
    few = None if units is None else np.arange(grids.NAMED // 2)
    axes = {
        name: Axis(items, few if len(items) > grids.NAMED else None, cell)
        for name, items in names.items()
    }
    if units is not None:
        for name, owners in net.axes().owners.items():
            axes[name] = Axis(names[name], np.flatnonzero(np.isin(owners, units)), cell)
    axes["units"] = Axis(net.unit_names, units, cell)
    axes["features"] = axes.get("hidden", axes["units"])
    if "states" in names:  # The first units, so that a choice of units applies to them too.
        states = None if units is None else units[units < len(names["states"])]
        axes["states"] = Axis(names["states"], states, cell)
    return axes


def _blocks(panel: Panel, net: Net, axes: dict[str, Axis]) -> Iterator[Block]:
    arrays = net.arrays()
    numbers = [f"{name} = {table:g}" for name, table in arrays.items() if not table.shape]
    if numbers:
        panel.notes.append(", ".join(numbers) + ".")
    of_array = _AXES | net.axes().of_array
    for name, table in arrays.items():
        rows, columns = of_array.get(name, ("units", ""))
        stacked = net.stacked(name)
        if stacked is not None:
            assert isinstance(table, Matrix)
            yield from _slices(panel, Block(name, rows, columns, _NOTHING), table, stacked, axes)
        elif table.shape:
            grid: Array | Matrix = table if columns else np.asarray(table)[:, None]
            if (values := grids.pooled(grid, axes[rows], axes[columns])).size:
                yield Block(name, rows, columns, values)


def _slices(
    panel: Panel, whole: Block, matrix: Matrix, stacked: Stacked, axes: dict[str, Axis]
) -> Iterator[Block]:
    """A tensor, as a matrix for each thing that the network can be shown."""
    targets, sources = axes[whole.rows], axes[whole.columns]
    shape = [len(symbols) for symbols in stacked.shown]
    slices = prod(shape)
    if not (sources.count and targets.count and slices):
        return
    size, across = matrix.shape[0] // slices, _PAGE // (max(sources.length, 50) + _GAP)
    room = int(min(max(across * (_TALL // targets.length), 2), _SLICES, slices))
    for number in np.linspace(0, slices - 1, room).round().astype(int).tolist():
        part = matrix.row_range(number * size, (number + 1) * size)
        place = zip(stacked.shown, np.unravel_index(number, shape), strict=True)
        name = f"{whole.name} on " + ", ".join(short(symbols[k], 16) for symbols, k in place)
        if stacked.is_transposed:
            yield whole._replace(name=name, values=grids.pooled(part, sources, targets).T)
        else:
            yield whole._replace(name=name, values=grids.pooled(part, targets, sources))
    if room < slices:
        panel.notes.append(
            f"This shows {room} of the {slices:,} slices of {whole.name}, at even steps."
        )


def _rows(blocks: list[Block], axes: dict[str, Axis]) -> Iterator[list[Block]]:
    """Blocks that share their rows stand side by side, the square ones first, while they fit."""
    last = ["units", "devices", "hidden", "labels"]
    order = [block.rows for block in blocks if block.rows not in last] + last
    blocks = sorted(
        blocks,
        key=lambda block: (order.index(block.rows), not block.columns, block.columns != "units"),
    )
    for _, group in groupby(blocks, lambda block: block.rows):
        row, used = list[Block](), 0.0
        for block in group:
            if row and block.columns and used + _width(block, axes) > _PAGE:
                yield row
                row, used = [], 0.0
            row.append(block)
            used += _width(block, axes)
        yield row


def _width(block: Block, axes: dict[str, Axis]) -> float:
    return max(axes[block.columns].length, 1.15 * width_of(block.name, SMALL)) + _GAP


def _draw_row(
    panel: Panel, top: float, row: list[Block], axes: dict[str, Axis], largest: float, named: bool
) -> float:
    """Returns its bottom."""
    rows, x = axes[row[0].rows], 0.0
    y = top + 14 + named * max(grids.headroom(axes[block.columns]) for block in row)
    grids.name_rows(panel, 0, y, rows)
    for block in row:
        columns, values = axes[block.columns], block.values
        if block.name in _NOT_WEIGHTS:
            rgb = signed_colours(values / (np.abs(values).max() or 1), ("#c3a5d6", "#7cc7a3"))
        else:
            rgb = _shades(values / largest)
        panel.text(x, top + 6, block.name, SMALL, weight="bold")
        if named and block.columns:
            grids.name_columns(panel, x, y, columns)
        grids.draw_cells(panel, x, y, columns.length, rows.length, rgb)
        for i, j in np.argwhere(values) if rows.cell > 12 else ():
            middle = x + (j + 0.5) * columns.cell, y + (i + 0.5) * rows.cell
            ink = grids.ink_on(rgb[i, j])
            panel.text(*middle, figure_of(values[i, j]), 6.5, ha="center", color=ink)
        x += _width(block, axes)
    return y + rows.length


def _shades(shares: Floats) -> Floats:
    """By the square root, and never quite white, so that small weights show beside large ones."""
    return signed_colours(
        np.sign(shares) * (0.1 + 0.9 * np.sqrt(np.abs(shares))), ("#e8765f", "#0f62a8")
    )
