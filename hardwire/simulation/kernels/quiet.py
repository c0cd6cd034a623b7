"""The kernel for one word at a time in a first-order network whose units are mostly exactly 0.

It skips the activation of a vector in which every unit vanishes, and the weights out of such units.
"""

import numpy as np

from hardwire.simulation.kernels.lanes import (
    LANES,
    RELU,
    VANISHES,
    above,
    activate,
    add,
    aligned,
    load,
    lowest_bit,
    splat,
    store,
)
from hardwire.simulation.kernels.layouts import WordLayout
from hardwire.support.arrays import Array, Ints
from hardwire.support.compiled import kernel


@kernel
def run_quietly(
    layout: WordLayout,
    words: Ints,
    states: Array,
    letters: Ints,
    begin: Ints,
    end: Ints,
    history: Array,
) -> None:
    """Do what ``reference.advance`` does, for the rows ``words``."""
    order, drive, group_of, runs = layout.order, layout.drive, layout.sources, layout.runs
    targets, weights, activation = layout.targets, layout.weights, layout.activation
    units, groups, number = len(order), len(runs) - 1, drive.dtype.type
    size = -(-units // LANES) * LANES
    h, z, totals = aligned(size, drive), aligned(size, drive), aligned(groups, drive)
    lit = np.zeros(groups + 1, dtype=np.uint32)  # The groups whose totals may not be 0.
    zeros, floor = splat(number(0)), splat(number(0 if activation == RELU else VANISHES))
    for word in words:
        totals[:] = 0
        for place in range(units):
            h[place] = states[word, order[place]]
            totals[group_of[place]] += h[place]
        lit[:groups], count = np.arange(groups), groups
        for time in range(begin[word], end[word]):
            for group in lit[:count]:
                total, totals[group] = totals[group], 0
                for link in range(runs[group], runs[group + 1]):
                    z[targets[link]] += weights[link] * total
            row, count = np.int64(letters[time]) * size, 0
            for first in range(0, size, LANES):
                sums = add(load(drive, row + first), load(z, first))
                store(z, first, zeros)
                alive = above(sums, floor)
                if not alive:
                    store(h, first, zeros)
                    continue
                store(h, first, activate(activation, sums))
                while alive:
                    # Such a unit is positive, so a group is listed once. No padding is alive.
                    unit = np.uint32(first + lowest_bit(alive))
                    group = group_of[unit]
                    lit[np.uint32(count)] = group
                    count += totals[group] == 0
                    totals[group] += h[unit]
                    alive &= alive - 1
            if len(history):
                for place in range(units):
                    history[time, order[place]] = h[place]
        for place in range(units):
            states[word, order[place]] = h[place]
