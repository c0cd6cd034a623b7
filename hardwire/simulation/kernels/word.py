"""The kernel that runs one word at a time, with 16 units to a vector."""

import numpy as np

from hardwire.simulation.kernels.lanes import (
    LANES,
    activate,
    add,
    aligned,
    fma,
    load,
    splat,
    store,
)
from hardwire.simulation.kernels.layouts import CASCADE, DENSE, FIRST_ORDER, WordLayout
from hardwire.support.arrays import Array, Ints
from hardwire.support.compiled import kernel


@kernel
def run_singly(
    layout: WordLayout,
    words: Ints,
    states: Array,
    letters: Ints,
    begin: Ints,
    end: Ints,
    history: Array,
) -> None:
    """Do what ``reference.advance`` does, for the rows ``words``."""
    kind, activation, order, drive, groups, runs, sources, targets, weights, own, stride = layout
    units = len(order)
    size = -(-units // LANES) * LANES
    h, z, spare = aligned(size, drive), aligned(size, drive), aligned(LANES, drive)
    zero = drive.dtype.type(0)
    zeros = splat(zero)
    for word in words:
        for place in range(units):
            h[place] = states[word, order[place]]
        for time in range(begin[word], end[word]):
            letter = np.int64(letters[time])
            row = letter * size
            if kind == CASCADE:
                for place in range(0, size, LANES):
                    store(z, place, fma(load(own, place), load(h, place), load(drive, row + place)))
                for level in range(len(groups) - 1):
                    for link in range(runs[level], runs[level + 1]):
                        z[targets[link]] += weights[link] * h[sources[link]]
                    # A last vector may spill into later levels, which are written afterwards.
                    for place in range(groups[level], groups[level + 1], LANES):
                        store(h, place, activate(activation, load(z, place)))
            elif kind == DENSE:
                tile = letter * stride
                for place in range(0, size, LANES):
                    one, two, three, four = load(drive, row + place), zeros, zeros, zeros
                    for source in range(0, units, 4):  # Four chains hide the latency of each.
                        one = fma(splat(h[source]), load(weights, tile), one)
                        two = fma(splat(h[source + 1]), load(weights, tile + LANES), two)
                        three = fma(splat(h[source + 2]), load(weights, tile + 2 * LANES), three)
                        four = fma(splat(h[source + 3]), load(weights, tile + 3 * LANES), four)
                        tile += 4 * LANES
                    sums = add(add(one, two), add(three, four))
                    if size == LANES:
                        store(h, 0, activate(activation, sums))
                    else:
                        store(z, place, sums)
                if size > LANES:
                    for place in range(0, size, LANES):
                        store(h, place, activate(activation, load(z, place)))
            else:
                shared = zero
                if kind == FIRST_ORDER:
                    for group in range(len(groups) - 1):
                        total = zero
                        for member in range(groups[group], groups[group + 1]):
                            total += h[member]
                        for link in range(runs[group], runs[group + 1]):
                            z[targets[link]] += weights[link] * total
                else:
                    for link in range(runs[letter], runs[letter + 1]):
                        z[targets[link]] += weights[link] * h[sources[link]]
                    filled = zeros
                    for place in range(0, size, LANES):
                        filled = fma(load(own, place), load(h, place), filled)
                    store(spare, 0, filled)
                    for lane in range(LANES):
                        shared += spare[lane]
                for place in range(0, size, LANES):
                    sums = add(add(load(drive, row + place), splat(shared)), load(z, place))
                    store(h, place, activate(activation, sums))
                    store(z, place, zeros)
            if len(history):
                for place in range(units):
                    history[time, order[place]] = h[place]
        for place in range(units):
            states[word, order[place]] = h[place]
