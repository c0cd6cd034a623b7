"""The loop of a stack or tape network, compiled. It computes every unit on every tick."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hardwire.networks.devices import ABSENT, POP_BELOW, PUSH_ABOVE, DeviceNet
from hardwire.simulation.kernels.lanes import (
    LANES,
    add,
    aligned,
    fma,
    load,
    sigmoid,
    splat,
    store,
)
from hardwire.support.arrays import Array, Ints, boundaries
from hardwire.support.compiled import kernel

_SLICE = 1 << 28  # Weights and units between two looks at the progress bar and at Ctrl-C.
_DENSE = 1 << 22  # The most weights to hold densely, which is about what a cache holds.
_RING = 4  # Ticks of units that are kept: a power of two, and more than one step's worth.
_CHAINS = 4  # Sums in flight at once, to hide the latency of a multiply-add.


class _Layout(NamedTuple):
    """A tick's sums are ``bias + Σ reads[first_read + shown] + block @ h[:sources]``.

    The block is number ``stride @ shown``. If ``dense``, ``weights`` holds each block in the
    order in which it is read. If not, it holds sparse columns, to add to ``fill``. Rows of
    ``bias`` and ``reads`` are padded to ``size``.
    """

    dense: bool
    size: int
    sources: int
    bias: Array
    reads: Array
    first_read: Ints
    stride: Ints
    weights: Array
    first: Ints
    targets: Ints
    fill: Array
    ports: Ints
    stacks: Ints
    first_ending: int
    last_ending: int


def burst(
    net: DeviceNet, h: Array, cells: Ints, heads: list[int], origin: int, ticks: int
) -> tuple[int, Sequence[Array]]:
    """Make up to ``ticks`` ticks, in place on ``cells`` and ``heads``.

    It stops early when the network halts, or a head reaches an end of ``cells``. It returns the
    ticks made, and the units after the last few.
    """
    layout = _layout(net)
    work = layout.size * layout.sources if layout.dense else len(layout.weights) + layout.size
    ring, places = aligned(_RING * layout.size, layout.bias), np.array(heads, dtype=np.int64)
    ring[: net.units] = h
    done = _loop(layout, ring, cells, places, origin, min(ticks, _SLICE // work + 1))
    heads[:] = places.tolist()
    starts = (tick % _RING * layout.size for tick in range(max(done - _RING, 0) + 1, done + 1))
    return done, [ring[start : start + net.units] for start in starts]


@lru_cache(maxsize=4)
def _layout(net: DeviceNet) -> _Layout:
    sizes, size = net.wiring.sizes, -(-net.units // LANES) * LANES
    columns, sources, stride, reads = net.columns()
    blocks = columns.shape[0] // sources
    # One vector multiply-add costs about as much as half a scattered one.
    worthwhile = 2 * LANES * (len(columns.values) + columns.shape[0])
    dense = columns.shape[0] * size <= min(worthwhile, _DENSE)
    weights = columns.values
    if dense:
        tiles = np.zeros((blocks, -(-sources // _CHAINS) * _CHAINS, size), dtype=weights.dtype)
        tiles[:, :sources, : net.units] = columns.dense().reshape(blocks, sources, net.units)
        weights = tiles.reshape(blocks, -1, size // LANES, LANES).swapaxes(1, 2)
    padding = (0, size - net.units)
    first_read = boundaries(np.array(sizes))[:-1] if len(reads) else np.zeros(0, dtype=np.int64)
    return _Layout(
        dense=dense,
        size=size,
        sources=sources,
        bias=_lined_up(np.pad(net.bias, padding)),
        reads=_lined_up(np.pad(reads, ((0, 0), padding))),
        first_read=first_read,
        stride=np.array(stride, dtype=np.int64),
        weights=_lined_up(weights),
        first=columns.first.astype(np.uint64),
        targets=columns.columns.astype(np.uint32),
        fill=np.array([columns.fill], dtype=weights.dtype),
        ports=np.array(net.ports, dtype=np.int64),
        stacks=np.array([device.kind == "stack" for device in net.wiring.devices], dtype=np.int64),
        first_ending=len(net.wiring.states),
        last_ending=len(net.wiring.names),
    )


def _lined_up(values: Array) -> Array:
    copy = aligned(values.size, np.empty(0, dtype=values.dtype))
    copy[: values.size] = values.ravel()
    return copy


@kernel
def _loop(layout: _Layout, ring: Array, cells: Ints, heads: Ints, origin: int, ticks: int) -> int:
    """What ``DiscreteExecution.tick`` does, again and again. Tick t is row t mod 4 of ``ring``."""
    dense, size, sources, bias, reads, first_read, stride, weights, first, targets = layout[:10]
    fill, ports, stacks, first_ending, last_ending = layout[10:]
    zero, at = bias.dtype.type(0), np.uint64
    zeros, sums, shown = splat(zero), aligned(size, bias), np.zeros(len(heads), dtype=np.int64)
    tile_size = -(-sources // _CHAINS) * _CHAINS * size
    for tick in range(ticks):
        old, new, block = tick % _RING * size, (tick + 1) % _RING * size, 0
        for device in range(len(heads)):
            shown[device] = cells[device, at(heads[device])]
            block += stride[device] * shown[device]

        tile, shared = block * tile_size, zero
        if not dense:
            for source in range(sources):
                value, column = ring[at(old + source)], at(block * sources + source)
                shared += value
                for link in range(first[column], first[column + at(1)]):
                    sums[targets[link]] += weights[link] * value
            shared *= fill[0]
        for place in range(0, size, LANES):
            one, two, three, four = load(bias, place), zeros, zeros, zeros
            if dense:
                for source in range(old, old + sources, _CHAINS):
                    one = fma(splat(ring[at(source)]), load(weights, tile), one)
                    two = fma(splat(ring[at(source + 1)]), load(weights, tile + LANES), two)
                    three = fma(splat(ring[at(source + 2)]), load(weights, tile + 2 * LANES), three)
                    four = fma(splat(ring[at(source + 3)]), load(weights, tile + 3 * LANES), four)
                    tile += _CHAINS * LANES
            else:
                two, three = load(sums, place), splat(shared)
                store(sums, place, zeros)
            for device in range(len(first_read)):
                four = add(four, load(reads, (first_read[device] + shown[device]) * size + place))
            store(ring, new + place, sigmoid(add(add(one, two), add(three, four))))

        stop = False
        for device in range(len(heads)):
            forward, backward, unchanged = ports[device, 0], ports[device, 1], ports[device, 2]
            symbol, strongest = -1, zero
            for choice in range(ports[device, 4]):
                value = ring[at(new + ports[device, 3] + choice)]
                if symbol < 0 or value > strongest:
                    symbol, strongest = ports[device, 5] + choice, value
            ahead = strongest if forward == ABSENT else ring[at(new + forward)]
            if forward == backward:
                move = np.int64(ahead > PUSH_ABOVE) - np.int64(ahead < POP_BELOW)
            else:
                back = backward != ABSENT and ring[at(new + backward)] > 0.5
                move = np.int64(ahead > 0.5) - np.int64(back)
            head = heads[device]
            if stacks[device]:
                if move > 0 and symbol >= 0:
                    cells[device, at(head + 1)] = symbol
                elif move > 0 or head == origin:
                    move = np.int64(0)
            elif symbol >= 0 and not ring[at(new + unchanged)] > 0.5:
                cells[device, at(head)] = symbol
            heads[device] = head + move
            stop |= head + move == 0 or head + move == cells.shape[1] - 1
        for unit in range(new + first_ending, new + last_ending):
            stop |= ring[at(unit)] > 0.5
        if stop:
            return tick + 1
    return ticks
