"""The thesis's bounds on the tolerance ε and the gain c of finite-state networks.

Each construction keeps every unit within ε of 0 or 1 if its sums are at least ℓ(ε) in size. Its
*margin* is the size that it guarantees for c = 1, so it needs a positive margin and
c >= ℓ(ε) / margin. The formulas use only arithmetic, so they take symbols as well as numbers.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hardwire.encodings.request import Recipe, Request
from hardwire.support.errors import HardwireError

THESIS_WEIGHTS = 250_000  # Up to this many non-zero weights, the thesis's network is tried first.
_DOUBLINGS = 8  # Tomita 1-7 need up to 32 times the least c in bfloat16.


def logit(epsilon: float) -> float:
    """ℓ(ε): the sum at which the logistic is 1 - ε."""
    return math.log1p(-epsilon) - math.log(epsilon)


def split_bias(epsilon: Any, fan_in: Any) -> Any:
    """Theorem 4-3's bias, over c. The letter has weight 1 and each of M sources 1/M."""
    return -(1 + (1 - epsilon) / (2 * fan_in))


def split_margin(epsilon: Any, fan_in: Any) -> Any:
    """Theorem 4-3. The bias lies (1-ε)/(2M) above 1, and M sources that are off add up to ε."""
    return (1 - epsilon) / (2 * fan_in) - epsilon


def output_bias(epsilon: Any, fan_in: Any) -> Any:
    """Theorem 4-10's bias, corrected, over c: midway between mε (all off) and 1-ε (one on)."""
    return -(1 - epsilon + fan_in * epsilon) / 2


def output_margin(epsilon: Any, fan_in: Any) -> Any:
    """Theorem 4-10, corrected: half the gap between those two cases."""
    return (1 - (fan_in + 1) * epsilon) / 2


def second_order_margin(epsilon: Any, states: Any) -> Any:
    """Section 4.5.1. The live unit gives at least 1-ε, and the other n-1 at most ε each."""
    return 1 - states * epsilon


@dataclass(frozen=True, slots=True, kw_only=True)
class Bound:
    """One theorem's two inequalities, at one size."""

    source: str
    size: str
    limit: float
    limit_text: str
    usual_epsilon: float
    margin: Callable[[float], float]
    gain_text: str

    def least_gain(self, epsilon: float) -> float:
        margin = self.margin(epsilon)
        return logit(epsilon) / margin if margin > 0 else math.inf

    def describe(self, epsilon: float) -> str:
        return (
            f"{self.source}, {self.size}: ε < {self.limit_text} = {self.limit:.6g}, "
            f"c ≥ {self.gain_text} = {self.least_gain(epsilon):.6g}"
        )


def split_bound(fan_in: int) -> Bound:
    return Bound(
        source="Theorem 4-3",
        size=f"M = {fan_in}",
        limit=1 / (2 * fan_in + 1),
        limit_text="1/(2M+1)",
        usual_epsilon=1 / (4 * fan_in + 2),
        margin=lambda epsilon: split_margin(epsilon, fan_in),
        gain_text="ln((1-ε)/ε) / ((1-ε)/(2M) - ε)",
    )


def output_bound(fan_in: int) -> Bound:
    return Bound(
        source="Theorem 4-10 (output layer)",
        size=f"m = {fan_in}",
        limit=1 / (fan_in + 1),
        limit_text="1/(m+1)",
        usual_epsilon=1 / (2 * fan_in + 2),
        margin=lambda epsilon: output_margin(epsilon, fan_in),
        gain_text="2 ln((1-ε)/ε) / (1 - (m+1)ε)",
    )


def second_order_bound(states: int) -> Bound:
    states = max(states, 2)  # On and off must differ, so ε < 1/2 even with one state.
    return Bound(
        source="Section 4.5.1",
        size=f"n = {states}",
        limit=1 / states,
        limit_text="1/n",
        usual_epsilon=1 / (4 * states),
        margin=lambda epsilon: second_order_margin(epsilon, states),
        gain_text="ln((1-ε)/ε) / (1 - nε)",
    )


def choices(
    request: Request, memory: Bound, output: Bound | None
) -> Iterator[tuple[float, float, float, Recipe]]:
    """ε, c and the output layer's c: the least first, then doubled to make room for rounding."""
    bounds = [memory] if output is None else [memory, output]
    epsilon = _epsilon(request, bounds)
    least = memory.least_gain(epsilon)
    if request.gain is not None and request.gain < least:
        best = " even at the best" if request.epsilon is None else " at"
        raise HardwireError(
            f"gain {request.gain:g} breaks c ≥ {memory.gain_text} = {least:.8g}{best} "
            f"ε = {epsilon:.6g} ({memory.source}, {memory.size}). Raise it, or leave it out."
        )
    facts = tuple(bound.describe(epsilon) for bound in bounds)
    doublings = _DOUBLINGS if request.gain is None else 0
    for factor in (2**k for k in range(doublings + 1)):
        gain = request.gain or least * factor
        output_gain = gain if output is None else max(gain, output.least_gain(epsilon) * factor)
        notes = []
        if factor > 1:
            notes.append(f"c is {factor} times the least, to cover rounding")
        if output_gain != gain:
            notes.append(f"the output layer has c = {output_gain:.6g}")
        recipe = Recipe(bounds="thesis", epsilon=epsilon, gain=gain, facts=(*facts, *notes))
        yield epsilon, gain, output_gain, recipe


def _epsilon(request: Request, bounds: Sequence[Bound]) -> float:
    if request.epsilon is not None:
        for bound in bounds:
            if not request.epsilon < bound.limit:
                raise HardwireError(
                    f"epsilon {request.epsilon:g} breaks 0 < ε < {bound.limit_text} = "
                    f"{bound.limit:.6g} ({bound.source}, {bound.size}). Lower it, or leave it out."
                )
        return request.epsilon
    usual = min(bound.usual_epsilon for bound in bounds)
    if request.gain is None or request.gain >= bounds[0].least_gain(usual):
        return usual
    trials = min(bound.limit for bound in bounds) * np.linspace(0.001, 0.999, 999)
    return float(min(trials.tolist(), key=bounds[0].least_gain))
