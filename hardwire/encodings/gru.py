"""Any finite machine in a one-layer GRU that runs from the zero state.

The units are those of ``ranks``. The update gate is shut, so h is the new gate. There are two ways
to use the other gates, and the builder takes the one with fewer units that the format can hold.

*Signed.* The reset gate r opens if the source's rank is at most the letter's most, and
h = tanh(G (r rank - least + 1/2)) is exactly ±1. One more unit, which is 0 at the start and then 1,
cancels what the units that are off add to each sum. Those sums have many terms, and must be exact.

*Plain.* A unit has one rank, r opens on its sources and letters, and h = tanh(32 r) is exactly 0
or 1. A sum has at most two terms that are not zero, so no format is too narrow.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import bmat, coo_matrix

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.encodings.ranks import Ranking, rank_sources
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.base import Layer
from hardwire.networks.floats import rounded
from hardwire.networks.gru import GRUNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.stock import Cell
from hardwire.support.arrays import Floats

_GAIN = 256.0  # Half of it shuts a gate: the logistic is exactly 0 from -128 down.
_SHUT = -1024.0  # In float64 that takes -750.
_SATURATED = 32.0  # tanh is exactly 1 from 20 up, and an open gate is at least 63/64.


class _Room(NamedTuple):
    """What a format allows of signed units.

    Attributes:
        ranks: Up to this rank, the error of an open reset gate cannot unsaturate the tanh.
        steps: A sum of equal steps is exact, and does not overflow, up to this many.
    """

    ranks: int
    steps: int


_ROOMS = {
    "float64": _Room(100_000, 2**40),
    "float32": _Room(100_000, 2**24),
    "float16": _Room(64, 511),
    "bfloat16": _Room(8, 256),
}


class _Wiring(NamedTuple):
    """The weights of the reset and new gates, and of the head. The recurrent ones are sparse."""

    names: tuple[str, ...]
    reset_in: Floats
    reset_rec: Any
    new_in: Floats
    new_rec: Any
    new_bias: Floats
    out: Floats
    out_bias: Floats
    fact: str


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    table, dtype = lower(machine), request.dtype
    small, classes = reduced(table)
    wiring = _smallest(small, _ROOMS[dtype])
    size = len(wiring.names)
    # The gates are in torch's order: reset, update, new.
    weight_ih = np.vstack([wiring.reset_in, np.zeros_like(wiring.reset_in), wiring.new_in])
    recurrent = bmat([[wiring.reset_rec], [coo_matrix((size, size))], [wiring.new_rec]], "coo")
    cell = Cell(
        kind="gru",
        weight_ih=rounded(weight_ih, dtype).take(classes, axis=1),
        weight_hh=Matrix.from_entries(
            (3 * size, size), recurrent.row, recurrent.col, recurrent.data, dtype
        ),
        bias_ih=rounded(np.zeros(3 * size), dtype),
        bias_hh=rounded(np.append(np.repeat([0, _SHUT], size), wiring.new_bias), dtype),
    )
    net = GRUNet(
        alphabet=table.alphabet,
        output_labels=small.labels,
        unit_names=wiring.names,
        activation="tanh",
        dtype=dtype,
        h0=rounded(np.zeros(size), dtype),
        cells=(cell,),
        out=Layer(
            weights=Matrix.from_dense(wiring.out, dtype), bias=rounded(wiring.out_bias, dtype)
        ),
    )
    yield Built(net, Recipe(facts=(wiring.fact,)))


def _smallest(table: Table, room: _Room) -> _Wiring:
    ranking = rank_sources(table, room.ranks)
    while ranking.size + 1 < ranking.sets:
        if _steps(ranking) <= room.steps:
            return _signed(ranking)
        ranking = rank_sources(table, ranking.highest // 2)
    return _plain(rank_sources(table, 1))


def _steps(ranking: Ranking) -> float:
    """The most that the terms of one sign total in any sum of signed units, in that sum's steps."""
    in_gates = abs(ranking.offsets()).sum(axis=1).max() + 3 * ranking.highest
    in_head = abs(ranking.head()[0]).sum(axis=1).max()
    return float(max(in_gates, in_head) + 3)


def _signed(ranking: Ranking) -> _Wiring:
    offsets, (out, out_bias) = ranking.offsets(), ranking.head()
    # A unit h that is ±1 stands for (h + 1) / 2, and the last unit supplies the 1.
    rank = bmat([[offsets, coo_matrix(offsets.sum(axis=1))], [None, coo_matrix((1, 1))]]) / 2
    each_letter = np.ones((1, len(ranking.table.alphabet)))
    return _Wiring(
        names=(*ranking.names, "begun"),
        reset_in=_GAIN * np.vstack([ranking.most + 0.5 - ranking.start_rank, each_letter]),
        reset_rec=-_GAIN * rank,
        new_in=_GAIN * np.vstack([0.5 - ranking.least, each_letter]),
        new_rec=_GAIN * rank,
        new_bias=_GAIN * np.append(ranking.start_rank, 0),
        out=np.hstack([out, out.sum(axis=1, keepdims=True)]) / 2,
        out_bias=out_bias,
        fact=f"each unit is ±1, and ranks its sources from 1 to at most {ranking.highest:,}",
    )


def _plain(ranking: Ranking) -> _Wiring:
    size, (out, out_bias) = ranking.size, ranking.head()
    letter_fits = ranking.most == 1
    return _Wiring(
        names=ranking.names,
        reset_in=2 * _GAIN * (letter_fits + ranking.start_rank - 1.5),
        reset_rec=2 * _GAIN * ranking.offsets(),
        new_in=np.zeros(letter_fits.shape),
        new_rec=coo_matrix((size, size)),
        new_bias=np.full(size, _SATURATED),
        out=out,
        out_bias=out_bias,
        fact="each unit is 0 or 1, and knows one set of sources",
    )
