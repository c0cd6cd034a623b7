"""The operations on boxes of torch tensors, so that gradients flow through a bound.

It ignores rounding and proves nothing. The checker judges whatever training makes of it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import linear

from hardwire.export.modules.torch_ops import TorchOps
from hardwire.networks.ops import Level, Ops, Places, Product, Weight
from hardwire.support.errors import HardwireError

_INCREASING = ("sigmoid", "tanh", "relu")


class Span(NamedTuple):
    """Every value from ``low`` to ``high``.

    Attributes:
        logit: For a gate, the most that its sum can be.
        is_carried: Whether these are units of the last step, as they were.
    """

    low: Tensor
    high: Tensor
    logit: Tensor | None = None
    is_carried: bool = False

    @property
    def middle(self) -> Tensor:
        return (self.low + self.high) / 2

    @property
    def radius(self) -> Tensor:
        return (self.high - self.low) / 2


class SpanOps(Ops[Span, Tensor]):
    """``keeping`` collects the logits of the gates that keep old values, such as a forget gate."""

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self.points = TorchOps(weights)
        self.keeping: list[Tensor] = []

    def number(self, value: float) -> Span:
        return _point(self.points.number(value))

    def vector(self, weights: Weight) -> Span:
        return _point(self.points.vector(weights))

    def column(self, weights: Weight, letters: Tensor) -> Span:
        return _point(self.points.column(weights, letters))

    def sum(self, *terms: Product[Span, Tensor] | Span) -> Span:
        middles, radii = [], []
        for term in terms:
            x = term.x if isinstance(term, Product) else term
            is_point = x.low is x.high
            middle = x.low if is_point else x.middle
            if isinstance(term, Product):
                weights = self.points.vector(term.weights)
                middles.append(_product(weights, middle, term.letters))
                if not is_point:
                    radii.append(_product(weights.abs(), x.radius, term.letters))
            else:
                middles.append(middle)
                if not is_point:
                    radii.append(x.radius)
        middle = self.points.sum(*middles)
        if not radii:
            return _point(middle)
        radius = self.points.sum(*radii)
        return Span(middle - radius, middle + radius)

    def add(self, left: Span, right: Span) -> Span:
        return Span(left.low + right.low, left.high + right.high)

    def multiply(self, left: Span, right: Span) -> Span:
        for gate, x in ((left, right), (right, left)):
            if gate.logit is not None:
                if x.is_carried:
                    self.keeping.append(gate.logit)
                return _gated(gate, x)
        corners = torch.stack([one * other for one in left[:2] for other in right[:2]])
        return Span(corners.amin(0), corners.amax(0))

    def blend(self, share: Span, old: Span, new: Span) -> Span:
        """It grows with both ``old`` and ``new``, so their like ends go together."""
        if share.logit is not None:
            self.keeping.append(share.logit)
        return self.add(new, _gated(share, Span(old.low - new.low, old.high - new.high)))

    def activate(self, activation: str, x: Span) -> Span:
        if activation not in _INCREASING:
            raise HardwireError(f"repair cannot train a network that has {activation} units.")
        low, high = (self.points.activate(activation, end) for end in (x.low, x.high))
        return Span(low, high, x.high if activation == "sigmoid" else None)

    def normalize(self, x: Span, epsilon: float) -> Span:
        raise HardwireError("repair cannot train a network that has a norm. Compile the machine.")

    def floored(self, x: Span, floors: Span) -> Span:
        return Span(
            self.points.floored(x.low, floors.low), self.points.floored(x.high, floors.high)
        )

    def winner(self, scores: Span) -> Span:
        raise HardwireError("repair cannot train a network that is fed its own output.")

    def take(self, x: Span, places: Places) -> Span:
        low = self.points.take(x.low, places)
        high = low if x.low is x.high else self.points.take(x.high, places)
        logit = None if x.logit is None else self.points.take(x.logit, places)
        return Span(low, high, logit, x.is_carried)

    def join(self, *parts: Span) -> Span:
        lows, highs = [part.low for part in parts], [part.high for part in parts]
        return Span(self.points.join(*lows), self.points.join(*highs))

    def levels(self, name: str) -> Sequence[Level]:
        return self.points.levels(name)


def _point(value: Tensor) -> Span:
    return Span(value, value)


def _product(weights: Tensor, x: Tensor, letters: Tensor | None) -> Tensor:
    if letters is None:
        return linear(x, weights)
    return (weights.permute(2, 0, 1)[letters] @ x[..., None])[..., 0]


def _gated(gate: Span, x: Span) -> Span:
    """The product with a gate, which is never negative."""
    return Span(
        torch.minimum(gate.low * x.low, gate.high * x.low),
        torch.maximum(gate.low * x.high, gate.high * x.high),
    )
