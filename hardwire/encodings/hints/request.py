"""What a hint is asked to be: how strong, how sure of each rule, and which rules are fixed."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hardwire.networks.base import Net
from hardwire.support import limits
from hardwire.support.arrays import Bools, Floats, Ints

# A sum that leaves no doubt: σ(16) is within 2^-23 of 1. It bears a fan-in of 100,000.
SURE = 16.0


def require_size(weights: int) -> None:
    limits.WEIGHTS.check(weights, "a hinted network, which is dense,")


@dataclass(frozen=True, slots=True, eq=False)
class Hinted:
    """What a builder gives: the network, a mask of each array's fixed entries, and a summary."""

    net: Net
    fixed: dict[str, Bools]
    summary: str


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Hinting:
    """The keywords of ``hardwire.hint``, validated except for the names of the rules.

    ``actions`` has, for each symbol, +1 if it pushes, -1 if it pops, and otherwise 0.
    """

    strength: float
    certainty: Mapping[Any, float]
    fixed: bool | Collection[Any]
    spare_units: int
    noise: float
    seed: int
    free_half: str | None
    actions: Ints
    activation: str
    dtype: str
    output_labels: tuple[str, ...] | None

    def prior(self, choices: int) -> float:
        """The sum of a unit that no rule speaks for: σ of it is 1/choices, an even share.

        A rule's own units get ±strength, so this is never further from 0 than that.
        """
        return -min(math.log(max(choices - 1, 1)), self.strength)

    def weigh(self, known: Bools, find: Callable[[Any], Any]) -> tuple[Floats, Bools]:
        """The certainty of each rule, and whether it is fixed. ``find`` indexes one by its name."""
        sure, fixed = known.astype(np.float64), np.full(known.shape, self.fixed is True)
        for rule, certainty in self.certainty.items():
            sure[find(rule)] = certainty
        if not isinstance(self.fixed, bool):
            for rule in self.fixed:
                fixed[find(rule)] = True
        return sure * known, fixed & (sure * known > 0)

    def shaken(self, arrays: dict[str, Floats], fixed: dict[str, Bools]) -> dict[str, Floats]:
        """``arrays``, with noise on every weight that is not fixed."""
        random = np.random.default_rng(self.seed)
        return arrays | {
            name: np.where(fixed[name], array, random.normal(array, self.noise))
            for name, array in arrays.items()
            if name != "h0"
        }
