"""The operations that an architecture's equation is written in.

An equation is a method that takes ``ops`` and calls nothing else. Each job is an interpreter, a
subclass of :class:`Ops` with its own kind of value ``V`` and of letters ``L``: arrays for a run,
tensors for training, nodes for ONNX, and enclosures for a proof.

A value is a batch of vectors. A value that is the same for the whole batch, or that has width 1,
is repeated as needed.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeAlias, TypeVar

V = TypeVar("V")
L = TypeVar("L")

Places: TypeAlias = range | tuple[int, ...]


class Weight(NamedTuple):
    """One of the network's ``parameters()``, or some of its ``rows`` and ``columns``."""

    name: str
    rows: Places | None = None
    columns: Places | None = None


@dataclass(slots=True)
class Product(Generic[V, L]):
    """The terms of ``weights @ x``, for :meth:`Ops.sum`.

    With ``letters``, the weights hold a matrix for each symbol, and each row of the batch uses
    that of its own letter.
    """

    weights: Weight
    x: V
    letters: L | None = None


class Level(NamedTuple):
    """``units`` of which none reads another, and the lower units that they do read."""

    units: Places
    sources: Places


class Ops(ABC, Generic[V, L]):
    """One reading of the equations. Where libraries differ, an operation stands for all of them."""

    @abstractmethod
    def number(self, value: float) -> V:
        """A constant of width 1. Every format must hold it exactly."""

    @abstractmethod
    def vector(self, weights: Weight) -> V:
        """A stored vector."""

    @abstractmethod
    def column(self, weights: Weight, letters: L) -> V:
        """Each letter's column of a matrix, which is its product with the one-hot letter."""

    @abstractmethod
    def sum(self, *terms: Product[V, L] | V) -> V:
        """The total of all the products' terms and the other values, added in any order."""

    @abstractmethod
    def add(self, left: V, right: V) -> V:
        """One addition for each entry."""

    @abstractmethod
    def multiply(self, left: V, right: V) -> V:
        """One multiplication for each entry. It may be fused with the addition that follows."""

    @abstractmethod
    def blend(self, share: V, old: V, new: V) -> V:
        """``share * old + (1 - share) * new``, or ``share * (old - new) + new``."""

    @abstractmethod
    def activate(self, activation: str, x: V) -> V:
        """A function of each entry: sigmoid, tanh, relu, exp or softplus."""

    @abstractmethod
    def normalize(self, x: V, epsilon: float) -> V:
        """``x / sqrt(mean(x²) + epsilon)``. The divisor is found in at least float32."""

    @abstractmethod
    def floored(self, x: V, floors: V) -> V:
        """Each entry of ``x``, or the highest entry of ``floors`` if that is higher."""

    @abstractmethod
    def winner(self, scores: V) -> V:
        """1 at the first of the highest scores, and 0 elsewhere."""

    @abstractmethod
    def take(self, x: V, places: Places) -> V:
        """Some entries of each vector."""

    @abstractmethod
    def join(self, *parts: V) -> V:
        """The vectors end to end."""

    @abstractmethod
    def levels(self, name: str) -> Sequence[Level]:
        """The units of a strictly lower triangular matrix, in an order in which they can be set."""

    def silu(self, x: V) -> V:
        """x times its logistic, which a library may compute as one function."""
        return self.multiply(x, self.activate("sigmoid", x))

    def recur(self, a: V, h: V, b: V) -> V:
        """``a * h + b``, as a step that a parallel scan may compose with others.

        ``h`` must be some of the old units and the result their new values. A network that uses
        this or ``recur_by_matrix`` must have no other recurrence, but it may keep a window.
        """
        return self.add(self.multiply(a, h), b)

    def recur_by_matrix(self, weights: Weight, h: V, letters: L) -> V:
        """The same for the product of each letter's matrix with ``h``."""
        return self.sum(Product(weights, h, letters))

    def softmax(self, kind: str, scores: V) -> V:
        """``softmax`` or ``log_softmax``, as the very last operation on the scores.

        It keeps their order, but can round two that are close to a tie. So a proof leaves it out,
        and its verdict then demands a lead that the rounding cannot take away.
        """
        return scores

    def split(self, x: V, size: int, count: int) -> list[V]:
        """The first ``count`` pieces of ``size`` entries."""
        return [self.take(x, range(k * size, (k + 1) * size)) for k in range(count)]

    def by_levels(self, name: str, old: V, update: Callable[[Level, V], V]) -> V:
        """New units, set a level at a time by ``update(level, the new values of its sources)``."""
        done = self.take(old, range(0))
        place: dict[int, int] = {}
        for level in self.levels(name):
            sources = self.take(done, as_places([place[unit] for unit in level.sources]))
            done = self.join(done, update(level, sources))
            for unit in level.units:
                place[unit] = len(place)
        return self.take(done, as_places([place[unit] for unit in range(len(place))]))


def as_places(indices: list[int]) -> Places:
    """A range if the indices are consecutive, since that needs no copy."""
    run = range(indices[0], indices[0] + len(indices)) if indices else range(0)
    return run if list(run) == indices else tuple(indices)
