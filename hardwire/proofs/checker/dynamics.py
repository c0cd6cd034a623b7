"""A network's equation on sets of states: boxes, or regions where those are worth their cost."""

from collections.abc import Iterator

import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.arithmetic import Box, Format
from hardwire.proofs.checker.intervals import IntervalOps, for_batch
from hardwire.proofs.checker.regions import MOST_GENERATORS, Region, RegionOps, linked
from hardwire.support.arrays import Floats, Ints

_WIDEST = 256  # Units up to which affine forms, whose cost is quadratic, are kept.


class Dynamics:
    """The start, the step and the scores on regions, in the arithmetic of ``fmt``.

    Unless ``affine``, a region is only a box: far cheaper in a wide network, but looser.
    """

    def __init__(self, net: FiniteNet, fmt: Format, affine: bool = True) -> None:
        self.net, self.fmt, self.intervals = net, fmt, IntervalOps(net.stored, fmt)
        width = max(net.units, *net.out.weights.shape)
        self.generators = min(2 * net.units, MOST_GENERATORS) if affine and width <= _WIDEST else 0
        self.size = 1 + 8 * net.breadth
        if self.generators:
            self.size = 1 + width * (self.generators + net.units)
        self.batch = 1 + (1 << 18) // self.size  # Regions whose arrays stay in the cache.

    def start(self) -> Box:
        """Encloses the units on the empty word, (1, units)."""
        return self.net.start(self.intervals)

    def region(self, box: Box) -> Region:
        return linked(Region.of(box), self.generators) if self.generators else Region.of(box)

    def step(self, region: Region, letters: Ints) -> Region:
        """One step of each region on its own letter."""
        if not self.generators:
            image = self.net.step(self.intervals, region.box, letters)
            return Region.of(for_batch(image, len(letters)))
        return linked(self._image(region, letters), self.generators)

    def _image(self, region: Region, letters: Ints) -> Region:
        reached = self.net.step(self._ops(region), self._as_read(region), letters)
        return reached.for_batch(len(letters))

    def _as_read(self, region: Region) -> Region:
        """One reader of a subnormal unit may flush it and another not, though they share a ξ."""
        return region._replace(radius=region.radius + self.fmt.tiny)

    def moves(self, count: int) -> Iterator[tuple[Ints, Ints]]:
        """Each of ``count`` regions with each letter, in batches."""
        letters = len(self.net.alphabet)
        for begin in range(0, count * letters, self.batch):
            yield np.divmod(np.arange(begin, min(begin + self.batch, count * letters)), letters)

    def scores(self, region: Region) -> Region:
        if not self.generators:
            scores = Region.of(self.net.scores(self.intervals, region.box))
        else:
            scores = self.net.scores(self._ops(region), self._as_read(region))
        return scores.for_batch(len(region.low))

    def leads(self, region: Region, labels: Ints) -> Floats:
        """For each region, a lower bound on how far its label's score is above every other."""
        scores, rows = self.scores(region), np.arange(len(labels))
        own = Region(*(part[rows, ..., labels, None] for part in scores))
        gap = scores._replace(
            centre=own.centre - scores.centre,
            radius=own.radius + scores.radius,
            generators=own.generators - scores.generators,
        )
        leads = np.fmax(own.low - scores.high, gap.centre - gap.spread())
        leads[rows, labels] = np.inf
        return np.where(labels < 0, -np.inf, leads.min(axis=1))

    def _ops(self, region: Region) -> RegionOps:
        return RegionOps(self.intervals, region.generators.shape[1])
