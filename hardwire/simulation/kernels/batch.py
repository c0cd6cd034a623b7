"""The kernel that runs 16 words at a time, one to a lane."""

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
    where_equal,
)
from hardwire.simulation.kernels.layouts import CASCADE, FIRST_ORDER, SECOND_ORDER, BatchLayout
from hardwire.support.arrays import Array, Ints
from hardwire.support.compiled import kernel

_AHEAD = 64  # Steps whose letters are put into lanes at once.


@kernel
def run_in_lanes(
    layout: BatchLayout,
    words: Ints,
    states: Array,
    letters: Ints,
    begin: Ints,
    end: Ints,
    history: Array,
) -> None:
    """Do what ``reference.advance`` does, for the rows ``words``: not empty, and longest first."""
    kind, activation, units, feeds, kinds = (
        layout.kind,
        layout.activation,
        layout.units,
        layout.feeds,
        layout.kinds,
    )
    runs, sources, weights, usual = layout.runs, layout.sources, layout.weights, layout.usual
    exceptions, odd_letters, odd_values = (
        layout.exceptions,
        layout.exception_letters,
        layout.exception_values,
    )
    count, span, number = len(units), layout.width * LANES, weights.dtype.type
    # Rows read the sources at ``old`` and add themselves to those at ``new``.
    pool, kept = aligned(2 * span, weights), aligned(count * LANES, weights)
    drives, shown = aligned(len(usual) * LANES, weights), aligned(_AHEAD * LANES, weights)
    zeros = splat(number(0))
    for first in range(0, len(words), LANES):
        team = words[first : first + LANES]
        lengths, running = end[team] - begin[team], len(team)
        old, new = 0, 0 if kind == CASCADE else span
        pool[:] = 0
        for row in range(count):
            for lane in range(running):
                pool[new + feeds[row] + lane] += states[team[lane], units[row]]
        for time in range(lengths[0]):
            if time % _AHEAD == 0:
                for lane in range(running):
                    start = begin[team[lane]] + time
                    for step in range(min(_AHEAD, lengths[lane] - time)):
                        shown[np.uint64(step * LANES + lane)] = letters[np.uint64(start + step)]
            letter = load(shown, time % _AHEAD * LANES)
            for index in range(len(usual)):
                drive = splat(usual[index])
                for odd in range(exceptions[index], exceptions[index + 1]):
                    drive = where_equal(
                        letter, splat(odd_letters[odd]), splat(odd_values[odd]), drive
                    )
                store(drives, index * LANES, drive)
            if kind == FIRST_ORDER:
                old, new = new, old
                for place in range(new, new + span, LANES):
                    store(pool, place, zeros)
            elif kind == SECOND_ORDER:
                total = zeros
                for unit in range(count):
                    value = load(pool, new + unit * LANES)
                    if unit < layout.filled:
                        total = add(total, value)
                    for symbol in range(layout.letters):
                        gated = where_equal(letter, splat(number(symbol)), value, zeros)
                        store(pool, (symbol * count + unit) * LANES, gated)
                store(pool, span - LANES, total)
            keep = len(history) > 0 or time + 1 == lengths[running - 1]
            for row in range(count):
                sums = load(drives, kinds[row])
                for link in range(runs[row], runs[row + 1]):
                    sums = fma(splat(weights[link]), load(pool, old + sources[link]), sums)
                value, place = activate(activation, sums), new + feeds[row]
                store(pool, place, add(load(pool, place), value) if kind == FIRST_ORDER else value)
                if keep:
                    store(kept, row * LANES, value)
            if len(history):
                for lane in range(running):
                    for row in range(count):
                        history[begin[team[lane]] + time, units[row]] = kept[row * LANES + lane]
            while running and lengths[running - 1] == time + 1:
                running -= 1
                for row in range(count):
                    states[team[running], units[row]] = kept[row * LANES + running]
