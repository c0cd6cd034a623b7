"""What every network has, and what every finite-state memory adds."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.floats import require_weights, rounded
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Array, Ints, frozen
from hardwire.support.errors import HardwireError, listing, require_choice


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Net(ABC):
    """Bare weights with their names: no machine, and no claim to be right.

    A subclass is a frozen dataclass that validates itself. Its fields are what a saved file
    holds: arrays, matrices, other such dataclasses, tuples, strings, numbers and fractions.
    """

    memory: ClassVar[str]

    alphabet: tuple[str, ...]
    output_labels: tuple[str | None, ...]
    unit_names: tuple[str, ...]
    activation: str
    dtype: str

    def __post_init__(self) -> None:
        for name in ("alphabet", "output_labels"):
            items = getattr(self, name)
            texts = [item for item in items if item is not None or name == "alphabet"]
            if not all(isinstance(item, str) for item in texts) or len(set(items)) != len(items):
                raise HardwireError(f"{name} must be distinct strings, but is {listing(items)}.")
        if not set(map(type, self.unit_names)) <= {str}:
            raise HardwireError("unit_names must be strings.")

    @property
    def units(self) -> int:
        return len(self.unit_names)

    @abstractmethod
    def arrays(self) -> dict[str, Array | Matrix]:
        """The weights under their documented names."""

    def weights(self, sparse: bool = False) -> dict[str, Any]:
        """Fresh dense arrays, or scipy matrices for the 2-D ones."""
        return {name: _expand(name, value, sparse) for name, value in self.arrays().items()}

    def astype(self, dtype: str) -> Self:
        """The same network with every weight rounded to ``dtype``."""
        return self if dtype == self.dtype else replace(self, **_cast(self, dtype), dtype=dtype)


def _expand(name: str, value: Array | Matrix, sparse: bool) -> Any:
    if isinstance(value, Matrix):
        return value.sparse(name) if sparse else value.dense(name)
    if sparse and value.ndim == 2:
        return Matrix.from_dense(value, value.dtype.name).sparse(name)
    return value.copy()


def _cast(owner: Any, dtype: str) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for field in fields(owner):
        value = getattr(owner, field.name)
        if isinstance(value, Matrix):
            changes[field.name] = value.astype(dtype)
        elif isinstance(value, np.ndarray) and value.dtype.kind not in "iub":
            changes[field.name] = rounded(value, dtype)
        elif is_dataclass(value) and not isinstance(value, type):
            changes[field.name] = replace(value, **_cast(value, dtype))
    return changes


@dataclass(frozen=True, kw_only=True, eq=False)
class Layer:
    """The affine map ``h -> weights @ h + bias``."""

    weights: Matrix
    bias: Array

    def validate(self, name: str, shape: tuple[int, int], dtype: str) -> None:
        self.weights.validate(f"W_{name}", shape, dtype)
        require_weights(f"b_{name}", frozen(self.bias), shape[:1], dtype)

    def apply(self, states: Array) -> Array:
        return np.asarray(self.weights.apply(states) + self.bias)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FiniteNet(Net):
    """A network whose whole memory is its vector of units, with one step for each symbol.

    The output is ``output_labels[argmax(W_out @ h + b_out)]``. A 2-layer output function first
    replaces h by ``f(W_hidden @ h + b_hidden)``. A 0-layer one has a ``W_out`` that only picks
    out units.
    """

    h0: Array
    out: Layer
    hidden: Layer | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("activation", self.activation, tuple(ACTIVATIONS))
        require_weights("h0", frozen(self.h0), (self.units,), self.dtype)
        if not self.output_labels:
            raise HardwireError("output_labels is empty. A network needs at least one output.")
        width = self.units
        if self.hidden is not None:
            width = self.hidden.weights.shape[0]
            self.hidden.validate("hidden", (width, self.units), self.dtype)
        self.out.validate("out", (len(self.output_labels), width), self.dtype)

    @abstractmethod
    def step(self, states: Array, letters: Ints) -> Array:
        """One step of each row of ``states``, (batch, units), on its own letter."""

    def scores(self, states: Array) -> Array:
        """A score for each label, (batch, labels)."""
        if self.hidden is not None:
            states = ACTIVATIONS[self.activation](self.hidden.apply(states))
        return self.out.apply(states)

    def arrays(self) -> dict[str, Array | Matrix]:
        arrays: dict[str, Array | Matrix] = {"h0": self.h0}
        if self.hidden is not None:
            arrays |= {"W_hidden": self.hidden.weights, "b_hidden": self.hidden.bias}
        return arrays | {"W_out": self.out.weights, "b_out": self.out.bias}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **names: Any) -> Self:
        """The inverse of :meth:`weights`. ``names`` are the fields of :class:`Net`."""
        given = Given(arrays, names["dtype"])
        parts: dict[str, Any] = {"h0": given.array("h0", 1), "out": given.layer("out")}
        if "W_hidden" in arrays:
            parts["hidden"] = given.layer("hidden")
        net = cls(**names, **parts, **cls._memory_fields(given))
        if extra := sorted(set(arrays) - set(net.arrays())):
            raise HardwireError(
                f"a {cls.memory} network has no array called {listing(extra)}. "
                f"Its arrays are {listing(list(net.arrays()))}."
            )
        return net

    @classmethod
    @abstractmethod
    def _memory_fields(cls, given: "Given") -> dict[str, Any]:
        """The fields that this memory adds, from a user's arrays."""


@dataclass(frozen=True, slots=True)
class Given:
    """A user's named arrays, dense or scipy, on their way into a network."""

    arrays: Mapping[str, Any]
    dtype: str

    def array(self, name: str, dimensions: int) -> Array:
        if name not in self.arrays:
            raise HardwireError(f"the weights lack {name!r}; there are {listing([*self.arrays])}.")
        value = self.arrays[name]
        try:
            if hasattr(value, "detach"):  # numpy reads no torch parameter, nor torch's bfloat16.
                value = value.detach().cpu()
                value = (value.double() if value.is_floating_point() else value).numpy()
            array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
            if array.dtype.kind in "cUS":
                raise TypeError
            array = rounded(array, self.dtype)
        except (TypeError, ValueError, RuntimeError):
            raise HardwireError(f"{name} is not a rectangular array of real numbers.") from None
        if array.ndim != dimensions:
            raise HardwireError(f"{name} has shape {array.shape}, but must be {dimensions}-D.")
        return array

    def matrix(self, name: str) -> Matrix:
        value: Any = self.arrays.get(name)
        if not hasattr(value, "tocoo") or value.ndim != 2:
            return Matrix.from_dense(self.array(name, 2), self.dtype)
        entries = value.tocoo(copy=True)
        entries.sum_duplicates()
        return Matrix.from_entries(value.shape, entries.row, entries.col, entries.data, self.dtype)

    def layer(self, name: str) -> Layer:
        return Layer(weights=self.matrix(f"W_{name}"), bias=self.array(f"b_{name}", 1))
