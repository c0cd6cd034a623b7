"""The certificate of a network whose units need not be on or off: an invariant of boxes.

Each box of activations belongs to a state of the machine. From the start and from every box, the
checker follows every letter, through the network and the machine together, until the image lies
in a box of the state reached. Wherever it passes, that state's label must score strictly highest.

A run therefore begins in a region that was followed, and after each letter it is in another. By
induction on the word, the network always says what the machine says.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from hardwire.automata.table import Table
from hardwire.networks.base import FiniteNet
from hardwire.networks.cascade import CascadeNet
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.matrix import Matrix
from hardwire.networks.second_order import SecondOrderNet
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected
from hardwire.proofs.checker.regions import MOST_GENERATORS, Region, activated, linked, weighted
from hardwire.support.arrays import Array, Floats, Ints

DEEPEST = 64  # Letters after which an image must have landed.
_WIDEST = 256  # Units up to which affine forms, whose cost is quadratic, are kept.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Certificate:
    """Boxes, (count, units), and their ``states``.

    ``propose(images, states)`` names for each image a box that may hold it. It is not believed.
    """

    boxes: Box
    states: Ints
    propose: Callable[[Box, Ints], Ints]


class Dynamics:
    """A network's step and scores on regions, in the arithmetic of ``fmt``.

    Unless ``affine``, a region is only a box: far cheaper in a wide network, but looser.
    """

    def __init__(self, net: FiniteNet, fmt: Format, affine: bool = True) -> None:
        if not isinstance(net, FirstOrderNet | SecondOrderNet | CascadeNet):
            raise Rejected(f"an invariant of boxes does not cover a {net.memory} network")
        self.net, self.fmt = net, fmt
        self.runs = _runs(net) if isinstance(net, CascadeNet) else []
        width = max(net.units, *net.out.weights.shape)
        self.generators = min(2 * net.units, MOST_GENERATORS) if affine and width <= _WIDEST else 0
        self.size = 1 + width * (self.generators + net.units if self.generators else 8)
        self.batch = 1 + (1 << 18) // self.size  # Regions whose arrays stay in the cache.

    def region(self, box: Box) -> Region:
        return self._linked(Region.of(box))

    def step(self, region: Region, letters: Ints) -> Region:
        """One step of each region on its own letter."""
        net, image = self.net, Region(*(part.copy() for part in region))
        if isinstance(net, FirstOrderNet):
            image = self._layer(region, net.w_rec, net.bias, net.w_in.T[letters])
        elif isinstance(net, SecondOrderNet):
            for letter in np.unique(letters):
                new = self._layer(region.take(letters == letter), net.slices[letter], net.bias)
                for whole, part in zip(image, new, strict=True):
                    whole[letters == letter] = part
        else:  # In place, so that a unit meets the new values below it and its own old one.
            for units, weights in self.runs:
                new = self._layer(image, weights, net.bias[units], net.w_in[units].T[letters])
                for whole, part in zip(image, new, strict=True):
                    whole[..., units] = part
        return self._linked(image)

    def moves(self, count: int) -> Iterator[tuple[Ints, Ints]]:
        """Each of ``count`` regions with each letter, in batches."""
        total = count * len(self.net.alphabet)
        for begin in range(0, total, self.batch):
            yield np.divmod(
                np.arange(begin, min(begin + self.batch, total)), len(self.net.alphabet)
            )

    def leads(self, region: Region, labels: Ints) -> Floats:
        """For each region, a lower bound on how far its label's score is above every other."""
        net, rows = self.net, np.arange(len(labels))
        if net.hidden is not None:
            region = self._layer(region, net.hidden.weights, net.hidden.bias)
        scores = weighted(region, net.out.weights, [net.out.bias], self.fmt)
        own = Region(*(part[rows, ..., labels, None] for part in scores))
        gap = scores._replace(
            centre=own.centre - scores.centre,
            radius=own.radius + scores.radius,
            generators=own.generators - scores.generators,
        )
        leads = np.fmax(own.low - scores.high, gap.centre - gap.spread())
        leads[rows, labels] = np.inf
        return np.where(labels < 0, -np.inf, leads.min(axis=1))

    def _layer(self, region: Region, weights: Matrix, *biases: Array) -> Region:
        return activated(weighted(region, weights, biases, self.fmt), self.net.activation, self.fmt)

    def _linked(self, region: Region) -> Region:
        return linked(region, self.generators) if self.generators else region


def _runs(net: CascadeNet) -> list[tuple[slice, Matrix]]:
    """Consecutive units of which none reads another, with their self-loops on the diagonal."""
    lower, own = net.w_lower, np.arange(net.units)
    weights = Matrix.from_entries(
        lower.shape,
        np.append(lower.rows, own),
        np.append(lower.columns, own),
        np.concatenate([lower.values, net.w_self]),
        net.dtype,
    )
    highest, begins = np.full(net.units, -1), [0]
    np.maximum.at(highest, lower.rows, lower.columns)
    for unit, source in enumerate(highest.tolist()):
        if source >= begins[-1]:
            begins.append(unit)
    ends = [*begins[1:], net.units]
    return [(slice(*run), weights.row_range(*run)) for run in zip(begins, ends, strict=True)]


def check(
    dynamics: Dynamics, table: Table, certificate: Certificate, spend: Callable[[int], object]
) -> float:
    """Return only if the network follows ``table``: with the least lead of the right label.

    ``spend`` is told of the work done, and may raise.
    """
    net, table = dynamics.net, table.in_order(dynamics.net.alphabet)
    wanted, owners = (
        table.output_among(net.output_labels),
        np.append(certificate.states, table.start),
    )
    low, high = (np.vstack([end, net.h0.astype(np.float64)]) for end in certificate.boxes)
    if not len(low) == len(high) == len(owners) or ((owners < 0) | (owners >= len(wanted))).any():
        raise Rejected("a box has no state of the machine")

    def follow(region: Region, states: Ints, depth: int) -> float:
        margin = float(dynamics.leads(region, wanted[states]).min())
        if not margin > 0:
            raise Rejected(f"the right label's score may not lead: its margin is {margin:.3g}")
        if depth == DEEPEST:
            raise Rejected(f"an image is in no box after {depth} letters")
        for rows, letters in dynamics.moves(len(states)):
            spend(len(rows))
            image = dynamics.step(region.take(rows), letters)
            reached = table.delta[states[rows], letters]
            box = certificate.propose(Box(image.low.copy(), image.high.copy()), reached.copy())
            if np.shape(box) != reached.shape or ((box < 0) | (box >= len(low))).any():
                raise Rejected("an image was given no box")
            box = box.astype(np.int64)  # Booleans would select rows, not name them.
            inside = ((low[box] <= image.low) & (image.high <= high[box])).all(axis=1)
            adrift = ~(inside & (owners[box] == reached))
            if adrift.any():
                margin = min(margin, follow(image.take(adrift), reached[adrift], depth + 1))
        return margin

    parts = (slice(begin, begin + dynamics.batch) for begin in range(0, len(low), dynamics.batch))
    return min(follow(dynamics.region(Box(low[p], high[p])), owners[p], 0) for p in parts)
