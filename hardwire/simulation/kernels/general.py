"""The kernel that runs a recorded step, on a few words at once and with 16 units to a vector.

A 16-bit network is held in float32, and each result is rounded to its format.
"""

from typing import Any, TypeVar, cast

import numba
import numpy as np

from hardwire.simulation.kernels.lanes import (
    LANES,
    activate,
    add,
    aligned,
    fma,
    load,
    multiply,
    narrow,
    splat,
    store,
    subtract,
)
from hardwire.simulation.kernels.recording import (
    ACTIVATE,
    ADD,
    COLUMN,
    COPY,
    DENSE,
    MULTIPLY,
    SPARSE,
    SUBTRACT,
    Program,
)
from hardwire.support.arrays import Array, Ints
from hardwire.support.compiled import kernel

TEAM = 12  # Words that share one pass over the weights.
_SQUAD = 6  # Words whose sums stay in the registers together.

_F = TypeVar("_F")


def _inline(function: _F) -> _F:
    return cast(_F, numba.njit(inline="always")(function))


@kernel
def run_program(
    program: Program,
    words: Ints,
    states: Array,
    letters: Ints,
    begin: Ints,
    end: Ints,
    history: Array,
) -> None:
    """Do what ``reference.advance`` does, for the rows ``words``: not empty, and longest first."""
    size, units = len(program.row), program.units
    rows = aligned(min(TEAM, len(words)) * size, program.row)
    for member in range(min(TEAM, len(words))):
        rows[member * size : (member + 1) * size] = program.row
    shown = np.zeros(TEAM, dtype=np.int64)
    for first in range(0, len(words), TEAM):
        team = words[first : first + TEAM]
        lengths, running = end[team] - begin[team], len(team)
        for member, word in enumerate(team):
            rows[member * size : member * size + units] = states[word]
        for time in range(lengths[0]):
            for member in range(running):
                shown[member] = letters[begin[team[member]] + time]
            _step(program, rows, running, shown)
            if len(history):
                for member in range(running):
                    history[begin[team[member]] + time] = rows[member * size :][:units]
            while running and lengths[running - 1] == time + 1:
                running -= 1
                states[team[running]] = rows[running * size :][:units]


@_inline
def _step(program: Program, rows: Array, running: int, shown: Ints) -> None:
    code, stored, size = program.code, program.stored, len(program.row)
    for line in range(len(code)):
        instruction, out, width = code[line, 0], code[line, 1], code[line, 2]
        first, second, third = code[line, 3], code[line, 4], code[line, 5]
        if instruction == DENSE:
            _dense(rows, running, size, out, width, first, second, stored, third)
        for member in range(running):
            base = member * size
            to, one, two = base + out, base + first, base + second
            if instruction == ADD:
                for k in range(0, width, LANES):
                    store(rows, to + k, add(load(rows, one + k), load(rows, two + k)))
            elif instruction == ACTIVATE:
                for k in range(0, width, LANES):
                    store(rows, to + k, activate(second, load(rows, one + k)))
            elif instruction == MULTIPLY:
                for k in range(0, width, LANES):
                    store(rows, to + k, multiply(load(rows, one + k), load(rows, two + k)))
            elif instruction == SUBTRACT:
                for k in range(0, width, LANES):
                    store(rows, to + k, subtract(load(rows, one + k), load(rows, two + k)))
            elif instruction == COPY:
                for k in range(0, width, LANES):
                    store(rows, to + k, load(rows, one + k))
            elif instruction == COLUMN:
                for k in range(0, width, LANES):
                    store(rows, to + k, load(stored, first + shown[member] * width + k))
            elif instruction == SPARSE:
                _sparse(rows, to, width, one, program.indices, second, stored, third)
            if program.spare_bits and instruction != COPY and instruction != COLUMN:
                for k in range(to, to + width, LANES):
                    wide = load(rows, k)
                    store(rows, k, narrow(wide, program.spare_bits, program.tiny, program.largest))


@_inline
def _sparse(
    rows: Array, to: int, height: int, x: int, indices: Ints, first: int, stored: Array, values: int
) -> None:
    """``indices[first:]`` has where each row begins, and then the columns."""
    columns = first + height + 1
    for target in range(height):
        total = rows.dtype.type(0)
        for link in range(
            indices[np.uint64(first + target)], indices[np.uint64(first + target + 1)]
        ):
            source = x + indices[np.uint64(columns + link)]
            total += stored[np.uint64(values + link)] * rows[np.uint64(source)]
        rows[np.uint64(to + target)] = total


@_inline
def _dense(
    rows: Array,
    running: int,
    size: int,
    out: int,
    height: int,
    x: int,
    width: int,
    stored: Array,
    tiles: int,
) -> None:
    zeros, in_squads = splat(rows.dtype.type(0)), running - running % _SQUAD
    for target in range(0, height, LANES):
        tile = tiles + target * width
        for member in range(0, in_squads, _SQUAD):
            a = b = c = d = e = f = zeros
            for source in range(width):
                weights, at = load(stored, tile + source * LANES), member * size + x + source
                a = fma(_spread(rows, at), weights, a)
                b = fma(_spread(rows, at + size), weights, b)
                c = fma(_spread(rows, at + 2 * size), weights, c)
                d = fma(_spread(rows, at + 3 * size), weights, d)
                e = fma(_spread(rows, at + 4 * size), weights, e)
                f = fma(_spread(rows, at + 5 * size), weights, f)
            for k, sums in enumerate((a, b, c, d, e, f)):
                store(rows, (member + k) * size + out + target, sums)
        for member in range(in_squads, running):
            a = b = c = d = zeros  # Four chains hide the latency of each.
            at = member * size + x
            for source in range(0, width - 3, 4):
                place = tile + source * LANES
                a = fma(_spread(rows, at + source), load(stored, place), a)
                b = fma(_spread(rows, at + source + 1), load(stored, place + LANES), b)
                c = fma(_spread(rows, at + source + 2), load(stored, place + 2 * LANES), c)
                d = fma(_spread(rows, at + source + 3), load(stored, place + 3 * LANES), d)
            for source in range(width - width % 4, width):
                a = fma(_spread(rows, at + source), load(stored, tile + source * LANES), a)
            store(rows, member * size + out + target, add(add(a, b), add(c, d)))


@_inline
def _spread(rows: Array, place: int) -> Any:
    return splat(rows[np.uint64(place)])  # Unsigned, so that numba does not test for a negative.
