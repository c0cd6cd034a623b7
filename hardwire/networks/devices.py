"""What the networks that work a stack or a tape share, and which unit gives which command."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from hardwire.device_layout import KEEP, DeviceLayout
from hardwire.networks.activations import sigmoid
from hardwire.networks.base import Axes, Given, Net
from hardwire.networks.floats import require_weights, rounded
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Array, Floats, Ints, frozen
from hardwire.support.errors import HardwireError, require_choice

ABSENT = -1
PUSH_ABOVE, POP_BELOW = 0.75, 0.25  # A signed action a = 2u - 1 acts when |a| > 1/2.


class Port(NamedTuple):
    """The units that command one device. A unit is on above 1/2.

    The device moves by ``forward`` minus ``backward``. If those are one unit, that is a signed
    action. A stack with no ``forward`` unit pushes when a write unit is on. A tape writes unless
    ``unchanged`` is on. The symbol is that of the largest write unit: there are ``writes`` of
    them from unit ``write`` on, for the symbols from ``symbol`` on.
    """

    forward: int
    backward: int
    unchanged: int
    write: int
    writes: int
    symbol: int

    @property
    def signed(self) -> bool:
        return self.forward == self.backward


class Columns(NamedTuple):
    """A tick's weights with a row for each source unit, as the compiled loop reads them.

    ``weights`` holds blocks of ``sources`` rows, and the symbols shown pick block number
    ``stride @ shown``. ``reads`` has a row for what each symbol of each device adds, or no rows.
    """

    weights: Matrix
    sources: int
    stride: tuple[int, ...]
    reads: Array


def layout(wiring: DeviceLayout, signed: bool) -> tuple[tuple[Port, ...], list[str]]:
    """The ports, and the names of the state units and the command units that follow them."""
    ports, names = [], list(wiring.names)
    for number, device in enumerate(wiring.devices):
        at, symbols = len(names), range(0) if device.kind == "input" else device.named
        if device.kind == "input":
            units, verbs = (at, ABSENT, ABSENT), ["advance"]
        elif device.kind == "stack":
            units, verbs = (at if signed else ABSENT, at, ABSENT), ["action" if signed else "pop"]
        else:
            units, verbs = (at + 1, at, at + 2), ["left", "right", "no change"]
        ports.append(Port(*units, at + len(verbs), len(symbols), symbols.start))
        verb = "push" if device.kind == "stack" else "write"
        verbs += [f"{verb} {device.symbols[symbol]}" for symbol in symbols]
        names += [f"{wiring.title(number)}: {verb}" for verb in verbs]
    return tuple(ports), names


def levels(ports: Sequence[Port], write: Ints, move: Ints) -> Floats:
    """The ideal values of the command units, (rows, units), for commands (rows, devices).

    They are 0 or 1, except that a signed action is 1/2 for "keep".
    """
    columns = []
    for port, symbol, shift in zip(ports, write.T, move.T, strict=True):
        # By unit. The roles that a port lacks all fall under ABSENT, and are left out.
        roles = {port.forward: shift > 0, port.backward: shift < 0, port.unchanged: symbol == KEEP}
        if port.signed:
            roles[port.forward] = (shift + 1) / 2
        columns += [roles[unit] for unit in sorted(roles) if unit != ABSENT]
        columns += list(symbol == np.arange(port.symbol, port.symbol + port.writes)[:, None])
    return np.array(columns, dtype=np.float64).T


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class WiredNet(Net):
    """A network whose first units stand for the states of its ``wiring``.

    It halts when the unit of an ending is above 1/2. One step of its machine takes ``ticks``.
    """

    ticks: ClassVar[int]

    wiring: DeviceLayout
    h0: Array
    bias: Array

    def __post_init__(self) -> None:
        super().__post_init__()
        first = self.wiring.devices[0]
        if sorted(first.symbols[symbol] for symbol in first.named) != sorted(self.alphabet):
            raise HardwireError(f"the alphabet differs from the symbols of the {first.kind}.")
        for name in ("h0", "bias"):
            require_weights(name, frozen(getattr(self, name)), (self.units,), self.stored_type)

    @property
    def stored_type(self) -> str:
        """The float format of the arrays."""
        return self.dtype

    def with_weights(self, arrays: Mapping[str, Any]) -> Self:
        """The same wiring with other weights, named and shaped as :meth:`weights` gives them."""
        given = Given(arrays, self.stored_type)
        vectors: dict[str, Any] = {name: given.array(name, 1) for name in ("h0", "bias")}
        return replace(self, **vectors, **self._matrices(given))

    def _matrices(self, given: Given) -> dict[str, Any]:
        return {name.lower(): given.matrix(name) for name in self.arrays() if name[0] == "W"}

    def description(self) -> dict[str, Any]:
        """What a program needs besides the arrays to run the network, as plain values."""
        return {"ticks": self.ticks, **asdict(self.wiring)}

    def require_units(self, least: int) -> None:
        if self.units < least:
            raise HardwireError(f"the wiring needs {least:,} units, but there are {self.units:,}.")

    def axes(self) -> Axes:
        wiring = self.wiring
        titles = [wiring.title(number) for number in range(len(wiring.devices))]
        reads = [
            f"{title} shows {device.label(symbol)}"
            for title, device in zip(titles, wiring.devices, strict=True)
            for symbol in range(len(device.symbols))
        ]
        return Axes({}, {"devices": titles, "reads": reads})


def wiring_of(net: Net) -> DeviceLayout | None:
    """The devices of ``net``, or None if it has no stack or tape."""
    return net.wiring if isinstance(net, WiredNet) else None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DeviceNet(WiredNet):
    """A logistic network that is shown each device's symbol, and answers with commands."""

    signed: ClassVar[bool]

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("activation", self.activation, ("sigmoid",))
        self.require_units(self.ports[-1].write + self.ports[-1].writes)

    @cached_property
    def ports(self) -> tuple[Port, ...]:
        return layout(self.wiring, self.signed)[0]

    def description(self) -> dict[str, Any]:
        return super().description() | {"ports": [port._asdict() for port in self.ports]}

    @property
    def has_continuous_stack(self) -> bool:
        return False

    @classmethod
    def assembled(cls, arrays: Mapping[str, Array], **fields: Any) -> Self:
        """A network from dense arrays, as :meth:`weights` gives them, and its other fields."""
        dtype = fields["dtype"]
        vectors: dict[str, Any] = {name: rounded(arrays[name], dtype) for name in ("h0", "bias")}
        return cls(**fields, **vectors, **cls._stored_matrices(arrays, dtype))

    @classmethod
    @abstractmethod
    def _stored_matrices(cls, arrays: Mapping[str, Array], dtype: str) -> dict[str, Any]:
        """The fields that hold the other arrays."""

    @abstractmethod
    def affine(self, shown: tuple[int, ...]) -> tuple[Matrix, list[Array]]:
        """The matrix and the biases of a tick on these symbols. The first units feed the matrix."""

    @abstractmethod
    def affine_many(self, numbers: range) -> tuple[Matrix, list[Array]]:
        """:meth:`affine` for consecutive combinations of symbols, in the order of ``np.ndindex``.

        There is one matrix that they share, or else theirs stand one above another. Each bias has
        a row for each combination, or one for all.
        """

    @abstractmethod
    def columns(self) -> Columns:
        """The weights of :meth:`affine`, for all symbols at once."""

    def tick(self, h: Array, shown: tuple[int, ...]) -> Array:
        matrix, biases = self.affine(shown)
        return sigmoid(sum(biases, matrix.apply(h[None, : matrix.width])[0]))
