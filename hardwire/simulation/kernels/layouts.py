"""A network's weights, rearranged for the kernels. Only the weights decide the arrangement."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.networks.cascade import CascadeNet
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.second_order import SecondOrderNet
from hardwire.simulation.kernels.lanes import ACTIVATION_CODES, LANES, VANISHES, aligned
from hardwire.support.arrays import Array, Ints, boundaries, hashes, row_classes, spans

FIRST_ORDER, SECOND_ORDER, CASCADE, DENSE, QUIET = range(5)


class WordLayout(NamedTuple):
    """For one word at a time, with 16 units to a vector.

    Unit ``order[i]`` is at place i. Connection e adds ``weights[e]`` times a source to the sum at
    ``targets[e]``. ``runs`` cuts the connections by group of sources (first order), by letter
    (second order) or by level (cascade), and ``groups`` cuts the places by group or level. In a
    quiet network the places go by letter instead, and ``sources`` has the group of each.
    """

    kind: int
    activation: int
    order: Ints
    drive: Array  # For each letter, the bias plus the letter's weight.
    groups: Ints
    runs: Ints
    sources: Ints
    targets: Ints
    weights: Array
    own: Array  # A cascade's self-loops, or each unit's weight in the fill.
    stride: int  # Between the letters' matrices, if dense.


class BatchLayout(NamedTuple):
    """For 16 words at a time, one to a lane.

    Row r computes unit ``units[r]`` from the connections ``runs[r]:runs[r + 1]`` and adds it to the
    source ``feeds[r]``. Its bias and letter weight are of kind ``kinds[r]``: a ``usual`` value,
    with exceptions for some letters. Sources, feeds and kinds are given as places in an array.
    """

    kind: int
    activation: int
    letters: int
    filled: int
    width: int
    units: Ints
    feeds: Ints
    kinds: Ints
    runs: Ints
    sources: Ints
    weights: Array
    usual: Array
    exceptions: Ints
    exception_letters: Array
    exception_values: Array


@dataclass(frozen=True, slots=True)
class Layouts:
    word: WordLayout
    batch: BatchLayout
    word_cost: float  # Roughly, the cycles for one step.
    batch_cost: float


@dataclass(frozen=True, slots=True)
class _Links:
    """Connections from ``columns`` to ``rows``. Unit i is part of the source ``group[i]``."""

    kind: int
    rows: Ints
    columns: Ints
    values: Array
    group: Ints


def arrange(net: FiniteNet) -> Layouts | None:
    """The layouts of ``net``, or None if there is no kernel for it.

    A kernel knows its equation, so it goes by exact type: a subclass may have another.
    """
    arranged = _ARRANGERS[type(net)](net) if type(net) in _ARRANGERS else None
    if arranged is None:
        return None
    matrix, drive, word, links = arranged
    # Measured: a scalar connection takes about 2 cycles, a vector one 1.5, and an activation 16.
    vectors, matrices = -(-net.units // LANES), matrix.shape[0] // net.units
    products = 2 * len(word.weights) / matrices + net.units
    if links.kind != CASCADE and net.units * vectors <= max(products, 64):
        word, products = _dense_word(net, matrix, drive), net.units * vectors
    batch = _batch(net, links, drive, word.order if links.kind == CASCADE else None, matrix)
    latency = 80 * (len(word.groups) - 1 if links.kind == CASCADE else 1)
    batch_cost = 1.5 * (len(batch.weights) + batch.width + len(batch.exception_values))
    word_cost = latency + products + 16 * vectors
    if links.kind == FIRST_ORDER and (quiet_cost := _quiet_cost(net, links, drive)) < word_cost:
        word, word_cost = _quiet_word(net, links, drive), quiet_cost
    return Layouts(word, batch, word_cost, latency + batch_cost + 16 * net.units)


_Arranged: TypeAlias = tuple[Matrix, Array, WordLayout, _Links]


def _arrange_first_order(net: FirstOrderNet) -> _Arranged | None:
    matrix, drive = net.w_rec, net.w_in + net.bias[:, None]
    if matrix.fill:
        return None
    # Adding sources first overflows sooner only with unbounded units and weights below 1.
    can_share = net.activation != "relu" or abs(matrix.values).min(initial=1) >= 1
    links = _shared(matrix) if can_share else _plain(FIRST_ORDER, matrix, np.arange(net.units))
    return matrix, drive, _first_order_word(net, links, drive), links


def _arrange_second_order(net: SecondOrderNet) -> _Arranged:
    drive = np.tile(net.bias[:, None], len(net.alphabet))
    return net.w, drive, *_second_order(net, drive)


def _arrange_cascade(net: CascadeNet) -> _Arranged:
    drive = net.w_in + net.bias[:, None]
    return net.w_lower, drive, *_cascade(net, drive)


_ARRANGERS: dict[type[FiniteNet], Callable[[Any], _Arranged | None]] = {
    FirstOrderNet: _arrange_first_order,
    SecondOrderNet: _arrange_second_order,
    CascadeNet: _arrange_cascade,
}


def _quiet_cost(net: FiniteNet, links: _Links, drive: Array) -> float:
    """Most units stay at 0 unless another lifts them, if their letter and bias do not."""
    if net.dtype != "float32" or net.activation == "tanh":
        return np.inf
    alive = 4 + (drive > (0 if net.activation == "relu" else VANISHES)).sum(axis=0).mean()
    fan_out = len(links.values) / (links.group.max() + 1)
    return float(120 + 3 * net.units / LANES + alive * (12 + 2 * fan_out))


def _quiet_word(net: FiniteNet, links: _Links, drive: Array) -> WordLayout:
    order = np.argsort(drive.argmax(axis=1), kind="stable")
    by_source = np.argsort(links.columns, kind="stable")
    layout = _word(
        net,
        QUIET,
        order,
        drive,
        sources=links.group[order],
        runs=boundaries(np.bincount(links.columns, minlength=links.group.max() + 1)),
        targets=np.argsort(order)[links.rows[by_source]],
        weights=links.values[by_source],
    )
    layout.drive[:-LANES].reshape(drive.shape[1], -1)[:, net.units :] = -np.inf
    return layout


def _plain(kind: int, matrix: Matrix, group: Ints) -> _Links:
    return _Links(kind, matrix.rows, matrix.columns, matrix.values, group)


def _shared(matrix: Matrix) -> _Links:
    """Units whose outgoing weights are all equal are added up, and then weighted once."""
    rows, columns, values = matrix.rows, matrix.columns, matrix.values
    digest, alone = np.zeros(matrix.width, dtype=np.uint64), np.arange(matrix.width)
    np.add.at(digest, columns, hashes(hashes(values.astype(np.float64)) + rows.astype(np.uint64)))
    _, first, group = np.unique(digest, return_index=True, return_inverse=True)
    # A hash only suggests equal columns, so compare them entry by entry.
    by_column, counts = (
        np.argsort(columns, kind="stable"),
        np.bincount(columns, minlength=len(alone)),
    )
    copies = by_column[spans(boundaries(counts), first[group])[1]]
    if not (
        np.array_equal(counts, counts[first[group]])
        and np.array_equal(rows[copies], rows[by_column])
        and np.array_equal(values[copies], values[by_column])
    ):
        return _plain(FIRST_ORDER, matrix, alone)
    # Groups of one size go together, so that the processor predicts the loops' lengths.
    rank = np.argsort(np.lexsort((first, counts[first], np.bincount(group))))
    kept = (first[group] == alone)[columns]
    return _Links(FIRST_ORDER, rows[kept], rank[group][columns[kept]], values[kept], rank[group])


def _index(values: Ints) -> Ints:
    """Unsigned, so that numba does not test for a negative index."""
    return np.asarray(values).astype(np.uint32)


def _padded(rows: Array) -> Array:
    """The rows end to end, each filled up to whole vectors."""
    width = -(-rows.shape[1] // LANES) * LANES
    flat = aligned(len(rows) * width, np.empty(0, dtype=rows.dtype))
    flat[: len(rows) * width].reshape(len(rows), width)[:, : rows.shape[1]] = rows
    return flat


def _word(net: FiniteNet, kind: int, order: Ints, drive: Array, **parts: Array | int) -> WordLayout:
    indices, floats = ("groups", "runs", "sources", "targets"), ("weights", "own")
    return WordLayout(
        kind=kind,
        activation=ACTIVATION_CODES[net.activation],
        order=_index(order),
        drive=_padded(drive[order].T),
        stride=int(parts.get("stride", 0)),
        **{name: _index(np.asarray(parts.get(name, []))) for name in indices},
        **{name: np.require(parts.get(name, []), drive.dtype, ["C", "W"]) for name in floats},
    )


def _first_order_word(net: FiniteNet, links: _Links, drive: Array) -> WordLayout:
    order, by_source = (
        np.argsort(links.group, kind="stable"),
        np.argsort(links.columns, kind="stable"),
    )
    sizes = np.bincount(links.group)
    return _word(
        net,
        FIRST_ORDER,
        order,
        drive,
        groups=boundaries(sizes),
        runs=boundaries(np.bincount(links.columns, minlength=len(sizes))),
        targets=np.argsort(order)[links.rows[by_source]],
        weights=links.values[by_source],
    )


def _dense_word(net: FiniteNet, matrix: Matrix, drive: Array) -> WordLayout:
    """For each letter's matrix and each vector of targets, the weights from every source."""
    units, height = net.units, -(-net.units // LANES) * LANES
    slices = matrix.dense().reshape(-1, units, units)
    square = np.pad(slices, ((0, 0), (0, height - units), (0, -units % 4)))
    tiles = square.reshape(len(square), -1, LANES, square.shape[2]).swapaxes(2, 3)
    stride = tiles[0].size if len(tiles) > 1 else 0
    weights = _padded(tiles.reshape(1, -1))
    return _word(net, DENSE, np.arange(units), drive, weights=weights, stride=stride)


def _second_order(net: SecondOrderNet, drive: Array) -> tuple[WordLayout, _Links]:
    """In a batch, each pair of a letter and a unit is a source, and the fill's sum is one more."""
    matrix, units, alone = net.w, net.units, np.arange(net.units)
    letter, rows = np.divmod(matrix.rows, units)
    pairs, values = letter * units + matrix.columns, matrix.values
    by_source = np.argsort(pairs, kind="stable")
    word = _word(
        net,
        SECOND_ORDER,
        alone,
        drive,
        runs=matrix.first[::units],
        sources=matrix.columns[by_source],
        targets=rows[by_source],
        weights=values[by_source],
        own=_padded(np.where(alone < matrix.filled, matrix.fill, 0).astype(drive.dtype)[None]),
    )
    if matrix.fill:
        rows, pairs = np.append(rows, alone), np.append(pairs, np.full(units, matrix.shape[0]))
        values = np.append(values, np.full(units, matrix.fill, dtype=values.dtype))
    return word, _Links(SECOND_ORDER, rows, pairs, values, alone)


def _cascade(net: CascadeNet, drive: Array) -> tuple[WordLayout, _Links]:
    """Units go by level. In a batch they are updated in place, so a self-loop is a plain weight."""
    lower, depth, alone = net.w_lower, np.zeros(net.units, dtype=np.int64), np.arange(net.units)
    for unit in alone:
        depth[unit] = 1 + depth[lower.columns[lower.first[unit] : lower.first[unit + 1]]].max(
            initial=-1
        )
    order, levels = np.argsort(depth, kind="stable"), depth[lower.rows]
    place, by_level = np.argsort(order), np.lexsort((lower.columns, levels))
    word = _word(
        net,
        CASCADE,
        order,
        drive,
        groups=boundaries(np.bincount(depth)),
        runs=boundaries(np.bincount(levels, minlength=depth.max() + 1)),
        sources=place[lower.columns[by_level]],
        targets=place[lower.rows[by_level]],
        weights=lower.values[by_level],
        own=_padded(net.w_self[None, order]),
    )
    loops = np.flatnonzero(net.w_self)
    rows, columns = np.append(lower.rows, loops), np.append(lower.columns, loops)
    return word, _Links(CASCADE, rows, columns, np.append(lower.values, net.w_self[loops]), alone)


def _batch(
    net: FiniteNet, links: _Links, drive: Array, order: Ints | None, matrix: Matrix
) -> BatchLayout:
    """Unless the ``order`` is fixed, rows of one length go together, for the branch predictor."""
    lengths = np.bincount(links.rows, minlength=net.units)
    order = np.lexsort((links.group, lengths)) if order is None else order
    by_row = np.argsort(np.argsort(order)[links.rows], kind="stable")
    first, kinds = row_classes(drive)
    usual = np.sort(drive[first], axis=1)[:, (drive.shape[1] - 1) // 2]
    kind, letter = np.nonzero(drive[first] != usual[:, None])
    return BatchLayout(
        kind=links.kind,
        activation=ACTIVATION_CODES[net.activation],
        letters=len(net.alphabet),
        filled=matrix.filled,
        width=matrix.shape[0] + 1 if links.kind == SECOND_ORDER else int(links.group.max()) + 1,
        units=_index(order),
        feeds=_index(links.group[order] * LANES),
        kinds=_index(kinds[order] * LANES),
        runs=_index(boundaries(lengths[order])),
        sources=_index(links.columns[by_row] * LANES),
        weights=links.values[by_row],
        usual=usual.copy(),
        exceptions=_index(boundaries(np.bincount(kind, minlength=len(usual)))),
        exception_letters=letter.astype(drive.dtype),
        exception_values=drive[first[kind], letter],
    )
