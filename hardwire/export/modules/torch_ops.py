"""The equations on torch tensors, so that gradients flow to the weights."""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor
from torch.nn.functional import linear, softplus

from hardwire.networks.ops import Level, Ops, Places, Product, Weight

_FEW_MATRICES = 8
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
    "exp": torch.exp,
    # torch takes it for x itself from 20 up, which is too soon for float64.
    "softplus": lambda x: softplus(x, threshold=40),
}


class TorchOps(Ops[Tensor, Tensor]):
    """A value's entries lie along its last axis. A stored vector has no other."""

    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self.weights = weights

    def _weights(self, weights: Weight) -> Tensor:
        tensor = self.weights[weights.name]
        if weights.rows is not None:
            tensor = tensor[_index(weights.rows)]
        if weights.columns is not None:
            tensor = tensor[:, _index(weights.columns)]
        return tensor

    def number(self, value: float) -> Tensor:
        return self.weights["h0"].new_full((1,), value)

    def vector(self, weights: Weight) -> Tensor:
        return self._weights(weights)

    def column(self, weights: Weight, letters: Tensor) -> Tensor:
        return self._weights(weights).T.index_select(0, letters)

    def sum(self, *terms: Product[Tensor, Tensor] | Tensor) -> Tensor:
        values = [term for term in terms if not isinstance(term, Product)]
        biases = [value for value in values if value.ndim == 1 and len(value) > 1]
        others = [value for value in values if value.ndim != 1 or len(value) <= 1]
        # A product takes a bias with it, which saves a pass over the batch.
        products = [
            self._product(term, biases.pop(0) if biases else None)
            for term in terms
            if isinstance(term, Product)
        ]
        total, *rest = *products, *others, *biases
        for value in rest:
            total = total + value
        return total

    def _product(self, product: Product[Tensor, Tensor], bias: Tensor | None) -> Tensor:
        weights, x, letters = self._weights(product.weights), product.x, product.letters
        if letters is None:
            return linear(x, weights, bias)
        # One product with all of a few matrices is quicker than looking each one up.
        if weights.shape[2] > max(_FEW_MATRICES, len(weights) // 2):
            matrices = weights.movedim(2, 0).index_select(0, letters)
            sums = (matrices * x[..., None, :]).sum(-1)
            return sums if bias is None else sums + bias
        symbols = torch.arange(weights.shape[2], device=letters.device)
        one_hot = (letters[:, None] == symbols).to(x.dtype)
        return linear((x[..., None] * one_hot[:, None, :]).flatten(1), weights.flatten(1), bias)

    def add(self, left: Tensor, right: Tensor) -> Tensor:
        return left + right

    def multiply(self, left: Tensor, right: Tensor) -> Tensor:
        return left * right

    def blend(self, share: Tensor, old: Tensor, new: Tensor) -> Tensor:
        return share * (old - new) + new

    def activate(self, activation: str, x: Tensor) -> Tensor:
        return _ACTIVATIONS[activation](x)

    def normalize(self, x: Tensor, epsilon: float) -> Tensor:
        wide = x.to(torch.promote_types(x.dtype, torch.float32))
        return (wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + epsilon)).to(x.dtype)

    def floored(self, x: Tensor, floors: Tensor) -> Tensor:
        return torch.maximum(x, floors.amax(-1, keepdim=True))

    def softmax(self, kind: str, scores: Tensor) -> Tensor:
        return scores.softmax(-1) if kind == "softmax" else scores.log_softmax(-1)

    def winner(self, scores: Tensor) -> Tensor:
        labels = torch.arange(scores.shape[-1], device=scores.device)
        return (scores.argmax(-1, keepdim=True) == labels).to(scores.dtype)

    def take(self, x: Tensor, places: Places) -> Tensor:
        return x if places == range(x.shape[-1]) else x[..., _index(places)]

    def join(self, *parts: Tensor) -> Tensor:
        if len(parts) == 1:
            return parts[0]
        batch = max((part.shape[:-1] for part in parts), key=len)
        return torch.cat([part.expand(*batch, -1) for part in parts], -1)

    def levels(self, name: str) -> Sequence[Level]:
        """Training may move any weight below the diagonal, so each unit is a level of its own."""
        return [Level(range(k, k + 1), range(k)) for k in range(len(self.weights[name]))]

    def by_levels(
        self, name: str, old: Tensor, update: Callable[[Level, Tensor], Tensor]
    ) -> Tensor:
        done = old[..., :0]  # Each level's sources are just the units that are done.
        for level in self.levels(name):
            done = torch.cat([done, update(level, done)], -1)
        return done


def _index(places: Places) -> slice | list[int]:
    if isinstance(places, range):
        return slice(places.start, places.stop, places.step)
    return list(places)
