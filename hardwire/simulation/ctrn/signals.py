"""The input of one run."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from operator import mul

import numpy as np

from hardwire.networks.ctrn import ContinuousNet, Input
from hardwire.networks.reals import Reals
from hardwire.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Signal:
    """The input to ``net``: x(t) is row ``rows[m]`` of ``levels`` from switch m on.

    Row -1 stands for x = 0, which also holds before the first switch. Switch m is at time
    ``switches[m] / scale``, so that a long word needs no Fraction for each symbol. ``levels``
    may be a list of lines, to spare a wide alphabet the zeros: each row raises its line to 1.
    """

    net: ContinuousNet
    switches: Reals
    rows: Ints
    levels: Reals | Ints
    scale: int = 1

    @cached_property
    def floats(self) -> tuple[Floats, Ints, Floats]:
        """The switches from 0 to infinity, the row after each, and each row's ``v @ x - theta``."""
        offsets = np.zeros((self.levels.shape[0] + 1, self.net.units))
        if isinstance(self.levels, Reals):
            offsets[:-1] = self.levels.nearest @ self.net.v.nearest.T
        else:
            offsets[:-1] = self.net.v.nearest.T[self.levels]
        switches = np.concatenate([[0.0], self.switches.nearest / self.scale, [np.inf]])
        return switches, np.append(-1, self.rows), offsets - self.net.theta.nearest

    def exact_offsets(self, end: Fraction) -> dict[Fraction, list[Fraction]]:
        """``v @ x - theta`` from time 0, and from each later switch before ``end``."""
        theta = self.net.theta.fractions()
        offsets = [
            [push - threshold for push, threshold in zip(pushes, theta, strict=True)]
            for pushes in [*self._exact_pushes(), [Fraction(0)] * len(theta)]
        ]
        stages = {Fraction(0): offsets[-1]}
        for switch, row in zip(self.switches.fractions(), self.rows.tolist(), strict=True):
            if switch < end * self.scale:
                stages[switch / self.scale] = offsets[row]
        return stages

    def _exact_pushes(self) -> list[list[Fraction]]:
        """``v @ x`` for each row."""
        v = self.net.v
        if isinstance(self.levels, Reals):
            weights = v.fractions()
            return [
                [sum(map(mul, row, level), Fraction(0)) for row in weights]
                for level in self.levels.fractions()
            ]
        places = self.levels[:, None] + np.arange(v.shape[0]) * v.shape[1]
        return list(v.take(places).fractions())


@lru_cache(maxsize=4)
def held(net: ContinuousNet, inputs: Input | None) -> Signal:
    """A piecewise-constant input, or none."""
    if inputs is None:
        return Signal(net, Reals(np.zeros(0)), np.arange(0), Reals(np.zeros((0, net.v.shape[1]))))
    net.require_lines(inputs)
    return Signal(net, inputs.times, np.arange(inputs.times.shape[0]), inputs.levels)


def strobed(net: ContinuousNet, strobe: Fraction, letters: Ints) -> Signal:
    """A word: the line of symbol m is 1 from m - ``strobe`` to m."""
    lines, rows = np.unique(letters, return_inverse=True)
    width, scale = strobe.as_integer_ratio()
    in_floats = scale * (len(letters) + 1) < 2**53
    ends = np.arange(1, len(letters) + 1).astype(np.float64 if in_floats else object) * scale
    switches = np.stack([ends - width, ends], axis=1).ravel()
    rows = np.stack([rows, np.full(len(rows), -1)], axis=1).ravel()
    if in_floats:
        return Signal(net, Reals(switches), rows, lines, scale)
    return Signal(net, Reals.of("strobe", [Fraction(x, scale) for x in switches]), rows, lines)
