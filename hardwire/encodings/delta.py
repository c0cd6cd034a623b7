"""A machine whose symbols each permute or reset its states, as a product of delta rules.

Each state has a code of whole numbers, and a symbol permutes the code's places by swapping them.
Every place is stored twice. So the key that swaps two has four entries of ±1/2, its length is
exactly 1, and nothing rounds. The units hold the code less that of the start, so they start at 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hardwire.automata.actions import small_action
from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.minimize import minimal
from hardwire.automata.table import Table
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.base import Layer
from hardwire.networks.delta import DeltaNet
from hardwire.networks.floats import rounded
from hardwire.networks.matrix import Matrix
from hardwire.support import limits
from hardwire.support.arrays import Bools, Ints
from hardwire.support.errors import NotCertified
from hardwire.support.text import counted

_EXACT = 256  # Every format holds the whole numbers up to this.


@dataclass(frozen=True, slots=True, eq=False)
class _Coding:
    """The start's code, the pairs of places that each symbol swaps in turn, and the output."""

    places: tuple[str, ...]
    start: Ints
    swaps: list[list[tuple[int, int]]]
    out: Layer
    hidden: Layer | None = None


def obstacle(table: Table) -> str | None:
    """Why the construction does not take this minimal machine, if it does not."""
    ordered = np.sort(table.delta, axis=0)
    permutes = (ordered == np.arange(len(ordered))[:, None]).all(axis=0)
    misfits = np.flatnonzero(~permutes & ~_resets(table))
    if not len(misfits):
        return None
    return (
        f"the symbol {table.alphabet[misfits[0]]!r} neither permutes the minimal machine's states "
        "nor sends them all to one, so the construction for delta does not apply. Whether such a "
        "network exists is unknown. Use the memory 'linear'."
    )


def _resets(table: Table) -> Bools:
    return np.asarray((table.delta == table.delta[0]).all(axis=0))


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    table, dtype = minimal(lower(machine)), request.dtype
    if reason := obstacle(table):
        raise NotCertified(reason)
    coding = _as_permutations(table, dtype) or _one_hot(table, dtype)
    steps, symbols = max(1, max(map(len, coding.swaps), default=0)), len(table.alphabet)
    units = 2 * len(coding.places)
    if steps * units * symbols > limits.WEIGHTS.value:
        raise NotCertified(
            f"the keys would have {steps * units * symbols:,} entries. Use the memory 'linear', or "
            f"raise the limit by setting the environment variable {limits.WEIGHTS.variable}."
        )
    keys = np.zeros((steps, len(coding.places), 2, symbols), dtype=np.float32)
    values = np.zeros((steps, symbols))
    for letter, swaps in enumerate(coding.swaps):
        for step, (one, other) in enumerate(swaps):
            keys[step, one, :, letter], keys[step, other, :, letter] = 0.5, -0.5
            values[step, letter] = coding.start[other] - coding.start[one]
    net = DeltaNet(
        alphabet=table.alphabet,
        output_labels=table.labels,
        unit_names=tuple(name for place in coding.places for name in (place, f"{place} again")),
        dtype=dtype,
        h0=rounded(np.zeros(units), dtype),
        gate=rounded(~_resets(table)[None], dtype),
        keys=rounded(keys.reshape(steps * units, symbols), dtype),
        values=rounded(values, dtype),
        hidden=coding.hidden,
        out=coding.out,
    )
    yield Built(net, Recipe(facts=(f"{counted(steps, 'reflection')} for each symbol",)))


def _one_hot(table: Table, dtype: str) -> _Coding:
    """A place for each state. A reset returns to the start, and swaps that with its target."""
    states, swaps = np.arange(len(table.delta)), []
    for targets, resets in zip(table.delta.T.tolist(), _resets(table), strict=True):
        if not resets:
            swaps.append(_swaps(targets))
        else:
            swaps.append([] if targets[0] == table.start else [(table.start, targets[0])])
    shape = len(table.labels), 2 * len(states)
    out = Layer(
        weights=Matrix.from_entries(shape, table.output, 2 * states, 1, dtype),
        bias=rounded(np.arange(len(table.labels)) == table.output[table.start], dtype),
    )
    return _Coding(table.names, (states == table.start).astype(np.int64), swaps, out)


def _as_permutations(table: Table, dtype: str) -> _Coding | None:
    """If the states are permutations of a few points, a state's code is distinct numbers, permuted.

    Two such codes have a whole inner product below that of either with itself. So one ReLU for each
    state is 1 on its own code and 0 on the others.
    """
    action = None if _resets(table).any() else small_action(table)
    if action is None:
        return None
    states, points = action.shape
    start = np.arange(points) - points // 2
    length = int(start @ start)
    if 4 * length > _EXACT:  # The sizes of such a ReLU's terms total at most this.
        return None
    codes = start[np.argsort(action, axis=1)]
    weights = np.zeros((states, 2 * points))
    weights[:, ::2] = codes
    hidden = Layer(
        weights=Matrix.from_dense(weights, dtype), bias=rounded(codes @ start - length + 1, dtype)
    )
    shape = len(table.labels), states
    out = Layer(
        weights=Matrix.from_entries(shape, table.output, np.arange(states), 1, dtype),
        bias=rounded(np.zeros(len(table.labels)), dtype),
    )
    swaps = [_swaps(targets) for targets in action[table.delta[table.start]].tolist()]
    return _Coding(tuple(f"point {point}" for point in range(points)), start, swaps, out, hidden)


def _swaps(targets: list[int]) -> list[tuple[int, int]]:
    """The fewest swaps that, in turn, move what is at each place to that place's target."""
    bound_for, swaps = list(targets), []
    for place in range(len(targets)):
        while (other := bound_for[place]) != place:
            swaps.append((place, other))
            bound_for[place], bound_for[other] = bound_for[other], other
    return swaps
