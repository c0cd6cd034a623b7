"""The equations on numpy arrays, in the network's own format. This is the reference run."""

from collections.abc import Callable, Sequence
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from hardwire.networks.activations import FUNCTIONS
from hardwire.networks.base import FiniteNet
from hardwire.networks.floats import accumulator, numpy_type
from hardwire.networks.ops import Level, Ops, Places, Product, Weight
from hardwire.networks.parameters import Parameters, selector
from hardwire.support.arrays import Array, Ints


def start(net: FiniteNet) -> Array:
    """The units on the empty word, (1, units)."""
    return net.start(_ops(net))


def step(net: FiniteNet, states: Array, letters: Ints) -> Array:
    """One step of each row of ``states``, (batch, units), on its own letter."""
    return _for_batch(net.step(_ops(net), states, letters), len(states))


def scores(net: FiniteNet, states: Array) -> Array:
    """A score for each label, (batch, labels)."""
    return _for_batch(net.scores(_ops(net), states), len(states))


def logits(net: FiniteNet, states: Array) -> Array:
    """The scores before any final sigmoid or softmax, which would flatten a margin."""
    return _for_batch(net.logits(_ops(net), states), len(states))


def _for_batch(value: Array, batch: int) -> Array:
    return value if len(value) == batch else value.repeat(batch, axis=0)


class NumpyOps(Ops[Array, Ints]):
    """A value is (batch, width), and letters are (batch,)."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters, self.type = parameters, numpy_type(parameters.dtype)
        self.selector: Callable[[Places], slice | Ints] = cache(selector)

    def number(self, value: float) -> Array:
        return np.full((1, 1), value, dtype=self.type)

    def vector(self, weights: Weight) -> Array:
        return self.parameters.vector(weights)

    def column(self, weights: Weight, letters: Ints) -> Array:
        return self.parameters.table(weights)[letters]

    def sum(self, *terms: Product[Array, Ints] | Array) -> Array:
        total, *others = [self._product(t) if isinstance(t, Product) else t for t in terms]
        for value in others:
            total = total + value
        return total

    def _product(self, product: Product[Array, Ints]) -> Array:
        weights, x, letters = product.weights, product.x, product.letters
        if letters is None:
            return self.parameters.matrix(weights).apply(x)
        x, height = _for_batch(x, len(letters)), self.parameters.of_letter(weights, 0).shape[0]
        sums = np.empty((len(letters), height), dtype=self.type)
        for letter in set(letters.tolist()):
            chosen = letters == letter
            sums[chosen] = self.parameters.of_letter(weights, letter).apply(x[chosen])
        return sums

    def add(self, left: Array, right: Array) -> Array:
        return np.asarray(left + right)

    def multiply(self, left: Array, right: Array) -> Array:
        return np.asarray(left * right)

    def blend(self, share: Array, old: Array, new: Array) -> Array:
        return np.asarray(share * (old - new) + new)

    def activate(self, activation: str, x: Array) -> Array:
        return FUNCTIONS[activation](x)

    def normalize(self, x: Array, epsilon: float) -> Array:
        wide = x.astype(accumulator(self.type))
        mean = np.mean(wide * wide, axis=1, keepdims=True)
        return np.asarray(wide / np.sqrt(mean + epsilon), dtype=self.type)

    def floored(self, x: Array, floors: Array) -> Array:
        return np.asarray(np.maximum(x, floors.max(axis=1, keepdims=True)))

    def softmax(self, kind: str, scores: Array) -> Array:
        wide = scores.astype(accumulator(self.type))
        shifted = wide - wide.max(axis=1, keepdims=True)
        total = np.exp(shifted).sum(axis=1, keepdims=True)
        values = np.exp(shifted) / total if kind == "softmax" else shifted - np.log(total)
        return np.asarray(values, dtype=self.type)

    def winner(self, scores: Array) -> Array:
        best = scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1])
        return np.asarray(best, dtype=self.type)

    def take(self, x: Array, places: Places) -> Array:
        return x[:, self.selector(places)]

    def join(self, *parts: Array) -> Array:
        (batch,) = np.broadcast_shapes(*(part.shape[:1] for part in parts))
        return np.concatenate([_for_batch(part, batch) for part in parts], axis=1)

    def levels(self, name: str) -> Sequence[Level]:
        return self.parameters.levels(name)

    def by_levels(self, name: str, old: Array, update: Callable[[Level, Array], Array]) -> Array:
        # Each level is written in place, so a deep cascade is not copied once for every level.
        new = np.empty(old.shape, dtype=old.dtype, order="F")
        for level in self.levels(name):
            new[:, self.selector(level.units)] = update(level, self.take(new, level.sources))
        return new


_interpreters: WeakKeyDictionary[FiniteNet, NumpyOps] = WeakKeyDictionary()


def _ops(net: FiniteNet) -> NumpyOps:
    ops = _interpreters.get(net)
    if ops is None:
        ops = _interpreters[net] = NumpyOps(net.stored)
    return ops
