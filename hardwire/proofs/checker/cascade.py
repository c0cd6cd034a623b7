"""The certificate of a cascade, for words of every length.

The certificate claims that the cascade is an automaton whose states are patterns of on-units. A
pattern's box has the interval ON for those units and OFF for the rest. For each move, the checker
bounds a unit's sum with its own old value anywhere in the old pattern's box (or at the exact
start), and with the lower units anywhere in the *new* pattern's box. The unit must then land in
its own part of the new box. By induction up the cascade, and then on the word, the units stay in
the boxes. In each box, and at the start, the claimed label's score must be strictly the highest.

This is a fast path. It knows the equation, and checks only the moves that a unit can tell apart.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hardwire.networks.activations import off_value
from hardwire.networks.cascade import CascadeNet
from hardwire.networks.matrix import Matrix
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected, assumptions, enclose
from hardwire.proofs.checker.boxes import sums
from hardwire.proofs.checker.proof import Automaton, Proof, Proved, Spend
from hardwire.proofs.checker.scores import batch_size, leads
from hardwire.support.arrays import Array, Bools, Floats, Ints, row_classes

_BLOCK = 32  # Units checked together. Few moves look different to so few units.
_ROUNDS = 200
_GROWTH = 1.01  # An end that moves overshoots a little, so that the widening stops.


@dataclass(frozen=True, kw_only=True, eq=False)
class Certificate(Proof):
    """An automaton on ``patterns``, (count, units). The start is one more state, numbered last."""

    covers = (CascadeNet,)
    title = "the proof of the cascade"

    patterns: Bools
    successor: Ints
    label: Ints

    @property
    def automaton(self) -> Automaton:
        return Automaton(successor=self.successor, label=self.label, start=len(self.patterns))

    def confirm(self, net: CascadeNet, machine: object, fmt: Format, spend: Spend) -> Proved:
        levels, margin = check(net, self, fmt, spend)
        off, on = (f"[{low + 0:.6g}, {high + 0:.6g}]" for low, high in zip(*levels, strict=True))
        return Proved(
            follows=self.automaton,
            margin=margin,
            assumptions=assumptions(fmt.name, net.activation),
            details=(f"invariant: {len(self.patterns):,} patterns, on in {on} and off in {off}",),
        )


@dataclass(frozen=True, slots=True, eq=False)
class _Cases:
    """Moves as some units see them. The bits are the lower units' new ones, then their own old."""

    weights: Matrix
    biases: list[Array]
    bits: Bools
    from_start: Bools
    start: Floats
    due_on: Bools


def check(
    net: CascadeNet, certificate: Certificate, fmt: Format, spend: Spend
) -> tuple[Box, float]:
    """Return only if the cascade follows the certificate: with OFF and ON, and the margin.

    ``spend`` is told of the work done, and may raise.
    """
    patterns, successor, label = certificate.patterns, certificate.successor, certificate.label
    count = len(patterns)
    shapes = (count, net.units), (count + 1, len(net.alphabet)), (count + 1,)
    if (patterns.shape, successor.shape, label.shape) != shapes or patterns.dtype != bool:
        raise Rejected("the certificate does not fit the network")
    if ((successor < 0) | (successor >= count)).any():
        raise Rejected("a move of the certificate leads to no pattern")
    cases = []
    for case in _cases(net, certificate):
        cases.append(case)
        spend(len(case.bits))
    ideal = np.array([off_value(net.activation), 1.0])
    levels = Box(ideal, ideal)
    for _ in range(_ROUNDS):
        low, high = _images(cases, levels, net.activation, fmt, spend)
        if (levels.low <= low).all() and (high <= levels.high).all():
            break
        levels = Box(
            np.where(low < levels.low, ideal + _GROWTH * (low - ideal), levels.low),
            np.where(high > levels.high, ideal + _GROWTH * (high - ideal), levels.high),
        )
        if not levels.high[0] < levels.low[1]:
            raise Rejected("errors can grow until a unit that is on looks like one that is off")
    else:
        raise Rejected(f"the units' errors were still growing after {_ROUNDS} steps")
    start = net.h0.astype(np.float64)[None]
    margin = leads(net, Box(start, start), label[-1:], fmt).min()
    reader = (net.hidden or net.out).weights
    read = np.union1d(reader.columns, np.arange(reader.filled))
    for rows in _batches(_distinct(_views(patterns, read), label[:-1]), batch_size(net)):
        margin = leads(net, _box(patterns[rows], levels), label[rows], fmt).min(initial=margin)
        spend(len(rows))
    if not margin > 0:
        raise Rejected(f"the right label's score may not lead: its margin is {margin:.3g}")
    return levels, float(margin)


def _images(cases: list[_Cases], levels: Box, activation: str, fmt: Format, spend: Spend) -> Box:
    """The hull of the new values of all units that are due off, and of all that are due on."""
    least, most = np.full(2, np.inf), np.full(2, -np.inf)
    for case in cases:
        box = _box(case.bits, levels)
        for end in box:
            end[case.from_start, -len(case.start) :] = case.start
        low, high = sums(case.weights, case.biases, box, fmt)
        for side, due in enumerate((~case.due_on, case.due_on)):
            least[side] = low.min(where=due, initial=least[side])
            most[side] = high.max(where=due, initial=most[side])
        spend(len(case.bits))
    met = least <= most
    low, high = levels.low.copy(), levels.high.copy()
    low[met], high[met] = enclose(activation, least[met], most[met], fmt)
    return Box(low, high)


def _cases(net: CascadeNet, certificate: Certificate) -> Iterator[_Cases]:
    """For each block of units, one of every kind of move that it can tell apart."""
    patterns, successor = certificate.patterns, certificate.successor
    sources, letters = (index.ravel() for index in np.indices(successor.shape))
    targets, start = successor.ravel(), len(patterns)
    padded = np.vstack([patterns, np.zeros(net.units, dtype=bool)])
    for begin in range(0, net.units, _BLOCK):
        units = np.arange(begin, min(begin + _BLOCK, net.units))
        lower, own = net.w_lower.row_range(begin, begin + len(units)), np.arange(len(units))
        seen, columns = np.unique(lower.columns, return_inverse=True)
        weights = Matrix.from_entries(
            (len(units), len(seen) + len(units)),
            np.append(lower.rows, own),
            np.append(columns, len(seen) + own),
            np.concatenate([lower.values, net.w_self[units]]),
            net.dtype,
        )
        inputs = net.w_in[units].T
        old = np.append(_views(patterns, units[net.w_self[units] != 0]), start)
        new = _views(patterns, np.union1d(seen, units))
        moves = _distinct(old[sources], row_classes(inputs)[1][letters], new[targets])
        for move in _batches(moves, 1 + (1 << 17) // weights.width):
            yield _Cases(
                weights=weights,
                biases=[net.bias[units], inputs[letters[move]]],
                bits=np.hstack(
                    [patterns[np.ix_(targets[move], seen)], padded[np.ix_(sources[move], units)]]
                ),
                from_start=sources[move] == start,
                start=net.h0[units].astype(np.float64),
                due_on=patterns[np.ix_(targets[move], units)],
            )


def _box(bits: Bools, levels: Box) -> Box:
    return Box(*(np.where(bits, end[1], end[0]) for end in levels))


def _views(patterns: Bools, units: Ints) -> Ints:
    """A number for each pattern, the same for those that agree on ``units``."""
    return row_classes(np.packbits(patterns.take(units, axis=1), axis=1))[1]


def _distinct(*columns: Ints) -> Ints:
    """The first place of each combination of the columns' values."""
    return row_classes(np.stack(columns, axis=1))[0]


def _batches(items: Ints, size: int) -> Iterator[Ints]:
    return (items[begin : begin + size] for begin in range(0, len(items), size))
