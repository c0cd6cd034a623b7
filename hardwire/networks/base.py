"""What every network has, and what every finite-state memory adds."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.floats import require_weights, rounded
from hardwire.networks.frozen import Frozen
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, Places, Product, V, Weight
from hardwire.networks.parameters import Parameters
from hardwire.support.arrays import Array, frozen
from hardwire.support.errors import HardwireError, listing, require_choice

if TYPE_CHECKING:
    from hardwire.networks.stock import StockNet


class Axes(NamedTuple):
    """For pictures: the axes of some arrays' rows and columns, and the names along new axes.

    The axes ``units``, ``symbols`` and ``labels`` need no names, and a vector's columns are "".
    An array that holds a matrix for each symbol has the axes of one of them. Along an axis
    with ``owners``, each item belongs to that unit, and is shown if the unit is.
    """

    of_array: dict[str, tuple[str, str]]
    names: dict[str, Sequence[str]]
    owners: Mapping[str, Sequence[int]] = {}


class Stacked(NamedTuple):
    """For pictures: an array holds a matrix for each combination of the symbols ``shown``."""

    shown: Sequence[Sequence[str]]
    is_transposed: bool = False


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Net(Frozen, ABC):
    """Bare weights with their names: no machine, and no claim to be right.

    A subclass is a frozen dataclass that validates itself. Its fields are what a saved file
    holds: arrays, matrices, other such dataclasses, tuples, strings, numbers and fractions.
    """

    memory: ClassVar[str]
    # Whether engines evaluate many steps at once, so that a verdict must say which ways it covers.
    has_parallel_forms: ClassVar[bool] = False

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

    @property
    def counted_units(self) -> int:
        """The size that users are told. An LSTM's unit counts once, though it has an h and a c."""
        return self.units

    @abstractmethod
    def arrays(self) -> dict[str, Array | Matrix]:
        """The weights under their documented names."""

    def weights(self, sparse: bool = False) -> dict[str, Any]:
        """Fresh dense arrays, or scipy matrices for the 2-D ones."""
        return {name: _expand(name, value, sparse) for name, value in self.arrays().items()}

    def description(self) -> dict[str, Any]:
        """What it takes to run the arrays, besides the plain fields, as data for JSON."""
        return {}

    def axes(self) -> Axes:
        return Axes({}, {})

    def stacked(self, name: str) -> Stacked | None:
        return None

    @property
    def caveats(self) -> tuple[str, ...]:
        """What a verdict on this network takes for granted, besides its arithmetic."""
        return ()

    @property
    def ends_in_softmax(self) -> bool:
        """Whether the equation of its scores uses ``Ops.softmax``."""
        return False

    def as_imported(self) -> "StockNet | None":
        """The weights in the layout of someone's model, if they were read from one."""
        return None

    @property
    def shortest_word(self) -> int:
        """The length from which the model that these weights were read from has an output."""
        return 0

    def folded(self) -> Any:
        """The network that runs on exactly ``weights()``. Only an imported one differs from it."""
        return self

    def astype(self, dtype: str) -> Self:
        """The same network with every weight rounded to ``dtype``."""
        if dtype == self.dtype:
            return self
        changes = _cast(self, dtype)
        changes["dtype"] = dtype
        return replace(self, **changes)


def _expand(name: str, value: Array | Matrix, sparse: bool) -> Any:
    if isinstance(value, Matrix):
        return value.sparse(name) if sparse else value.dense(name)
    if sparse and value.ndim == 2:
        return Matrix.from_dense(value, value.dtype.name).sparse(name)
    return value.copy()


def _cast(owner: Any, dtype: str) -> dict[str, Any]:
    """The fields of a dataclass, with every weight inside them rounded to ``dtype``."""
    return {field.name: _rounded(getattr(owner, field.name), dtype) for field in fields(owner)}


def _rounded(value: Any, dtype: str) -> Any:
    if isinstance(value, Matrix):
        return value.astype(dtype)
    if isinstance(value, np.ndarray) and value.dtype.kind not in "iub":
        return rounded(value, dtype)
    if isinstance(value, tuple) and value and is_dataclass(value[0]):
        return tuple(_rounded(item, dtype) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **_cast(value, dtype))
    return value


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

    Its equation is ``start``, ``step`` and ``scores``, over the operations of ``networks.ops``.
    Every run, export and proof is an interpreter of those three methods.

    The output is ``output_labels[argmax(W_out @ h + b_out)]``. A 2-layer output function first
    replaces h by ``f(W_hidden @ h + b_hidden)``. A 0-layer one has a ``W_out`` that only picks
    out units.
    """

    # The arrays that hold a matrix for each symbol. Users see them as [target, source, symbol].
    by_symbol: ClassVar[tuple[str, ...]] = ()
    activation_names: ClassVar[tuple[str, ...]] = tuple(ACTIVATIONS)

    h0: Array
    out: Layer
    hidden: Layer | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("activation", self.activation, self.activation_names)
        require_weights("h0", frozen(self.h0), (self.units,), self.dtype)
        if not self.output_labels:
            raise HardwireError("output_labels is empty. A network needs at least one output.")
        self._validate_head(len(self.visible))

    def _validate_head(self, width: int) -> None:
        if self.hidden is not None:
            self.hidden.validate("hidden", (self.hidden.weights.shape[0], width), self.dtype)
            width = self.hidden.weights.shape[0]
        self.out.validate("out", (len(self.output_labels), width), self.dtype)

    def start(self, ops: Ops[V, L]) -> V:
        """The units on the empty word."""
        return ops.vector(Weight("h0"))

    @abstractmethod
    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        """The units after one more letter."""

    def scores(self, ops: Ops[V, L], h: V) -> V:
        """A score for each label."""
        x = ops.take(h, self.visible)
        if self.hidden is not None:
            x = ops.activate(self.activation, affine(ops, "hidden", x))
        return affine(ops, "out", x)

    def logits(self, ops: Ops[V, L], h: V) -> V:
        """The scores before any final sigmoid or softmax, for a search or a loss to go by."""
        return self.scores(ops, h)

    @property
    def visible(self) -> range:
        """The units that the output function reads."""
        return range(self.units)

    @property
    def switches(self) -> Places:
        """A hint to the search for a proof: the units whose being on or off is all that matters."""
        return range(self.units)

    @property
    def breadth(self) -> int:
        """A hint to the size of a batch: about the most entries that a step works on at once."""
        return max(self.units, *self.out.weights.shape)

    def parameters(self) -> dict[str, Array | Matrix]:
        """The arrays that the equation names."""
        return self.arrays()

    @cached_property
    def stored(self) -> Parameters:
        return Parameters(self.parameters(), len(self.alphabet), self.dtype)

    def stacked(self, name: str) -> Stacked | None:
        return Stacked([self.alphabet]) if name in self.by_symbol else None

    def shared_fields(self) -> dict[str, Any]:
        """The fields that every finite-state memory has."""
        return {field.name: getattr(self, field.name) for field in fields(FiniteNet)}

    def stock_obstacles(self) -> list[str]:
        """What keeps a stock torch module from running this network as it is."""
        return [f"the memory {self.memory}", *self._start_and_head_obstacles()]

    def _start_and_head_obstacles(self) -> list[str]:
        found = {
            "a start that is not zero": self.h0.any(),
            "two output layers": self.hidden is not None,
            "a network with no units": not self.units,
        }
        return [text for text, present in found.items() if present]

    def as_stock(self) -> "StockNet":
        """The same arithmetic in torch's layout, for a network with no ``stock_obstacles``."""
        raise NotImplementedError

    def weights(self, sparse: bool = False) -> dict[str, Any]:
        """scipy has no third axis, so a sparse array ``by_symbol`` is a list of matrices."""
        weights, symbols = super().weights(sparse), len(self.alphabet)
        for name in self.by_symbol:
            stacked = weights[name]
            height = stacked.shape[0] // symbols if symbols else self.units
            if sparse:
                weights[name] = [stacked[a * height : (a + 1) * height] for a in range(symbols)]
            else:
                tensor = stacked.reshape(symbols, height, stacked.shape[1])
                weights[name] = tensor.transpose(1, 2, 0).copy()
        return weights

    def arrays(self) -> dict[str, Array | Matrix]:
        arrays: dict[str, Array | Matrix] = {"h0": self.h0}
        if self.hidden is not None:
            arrays |= {"W_hidden": self.hidden.weights, "b_hidden": self.hidden.bias}
        return arrays | {"W_out": self.out.weights, "b_out": self.out.bias}

    def with_arrays(self, arrays: Mapping[str, Any], dtype: str) -> Self:
        """The same names and settings, with other weights."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        read = self._memory_fields(Given(arrays, dtype, self.activation)).keys()
        kept = {k: v for k, v in values.items() if k not in (*read, "h0", "out", "hidden")}
        return self.from_arrays(arrays, **kept | {"dtype": dtype})

    def applied_weights(self) -> dict[str, Array]:
        """Dense copies of the arrays that the equation names, for fine-tuning."""
        return self.weights()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **names: Any) -> Self:
        """The inverse of :meth:`weights`. ``names`` are the fields of :class:`Net`."""
        given = Given(arrays, names["dtype"], names["activation"])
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


def affine(ops: Ops[V, L], name: str, x: V) -> V:
    """``W_name @ x + b_name``."""
    return ops.sum(Product(Weight(f"W_{name}"), x), ops.vector(Weight(f"b_{name}")))


@dataclass(frozen=True, slots=True)
class Given:
    """A user's named arrays, dense or scipy, on their way into a network."""

    arrays: Mapping[str, Any]
    dtype: str
    activation: str = "sigmoid"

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

    def matrices(self, name: str) -> Matrix:
        """An array ``by_symbol``, with the symbols' matrices stacked one above another."""
        slices = self.arrays.get(name)
        if isinstance(slices, list) and slices and all(hasattr(s, "tocoo") for s in slices):
            from scipy.sparse import vstack

            if any(part.shape != slices[0].shape for part in slices):
                raise HardwireError(f"the matrices in {name} differ in shape.")
            return Given({name: vstack(slices)}, self.dtype).matrix(name)
        tensor = self.array(name, 3)
        targets, sources, symbols = tensor.shape
        stacked = tensor.transpose(2, 0, 1).reshape(symbols * targets, sources)
        return Matrix.from_dense(stacked, self.dtype)

    def layer(self, name: str) -> Layer:
        return Layer(weights=self.matrix(f"W_{name}"), bias=self.array(f"b_{name}", 1))
