"""A saturated-linear network that keeps its stack or tape in the digits of a few units."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from hardwire.device_layout import DeviceLayout
from hardwire.networks.devices import WiredNet
from hardwire.networks.floats import rounded
from hardwire.networks.matrix import Matrix
from hardwire.support.arrays import Array
from hardwire.support.errors import require_choice


class Register(NamedTuple):
    """A string of symbols, held in one ``unit`` as the sum of 2 s_j / base^j, with s_1 on top.

    Empty is 0, as is an endless run of symbol 0. Unit ``unit + i`` tells whether s_1 >= i. An
    input or a stack has one register. A tape has two: from the head rightwards, and leftwards
    from the cell before it.
    """

    unit: int
    symbols: int

    @property
    def bits(self) -> int:
        return (2 * self.symbols - 1).bit_length()

    @property
    def base(self) -> int:
        """The least power of two that is at least twice the number of symbols."""
        return 1 << self.bits

    @property
    def thresholds(self) -> range:
        return range(self.unit + 1, self.unit + self.symbols)


def layout(wiring: DeviceLayout) -> tuple[list[list[Register]], list[str]]:
    """Each device's registers, and the names of the state units and of theirs, which follow."""
    registers: list[list[Register]] = []
    names = list(wiring.names)
    for number, device in enumerate(wiring.devices):
        registers.append([])
        sides = (" right", " left") if device.kind == "tape" else ("",)
        for side in sides:
            title, size = wiring.title(number) + side, len(device.symbols)
            registers[-1].append(Register(len(names), size))
            names += [title, *(f"{title}: top ≥ {device.label(i)}" for i in range(1, size))]
    return registers, names


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RationalNet(WiredNet):
    """``h = clip(W_rec @ h + bias, 0, 1)``. The word is put in the first register of ``h0``.

    ``W_move @ h`` is how far each device moves on a tick. Nothing depends on it but the numbering
    of a tape's cells. Every weight is a dyadic rational, so ``exact`` ones are stored in float64.
    """

    memory = "rational"
    ticks = 2

    w_rec: Matrix
    w_move: Matrix

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("activation", self.activation, ("saturated-linear",))
        self.require_units(self.registers[-1][-1].thresholds.stop)
        self.w_rec.validate("W_rec", (self.units, self.units), self.stored_type)
        self.w_move.validate("W_move", (len(self.registers), self.units), self.stored_type)

    @property
    def stored_type(self) -> str:
        return "float64" if self.dtype == "exact" else self.dtype

    @cached_property
    def registers(self) -> list[list[Register]]:
        return layout(self.wiring)[0]

    def description(self) -> dict[str, Any]:
        registers = [
            [{**register._asdict(), "base": register.base} for register in device]
            for device in self.registers
        ]
        return super().description() | {"registers": registers}

    def tick(self, h: Array) -> Array:
        """A tick in floats."""
        sums = self.w_rec.apply(h[None])[0] + self.bias
        return np.asarray(np.clip(sums, 0, 1), dtype=h.dtype)

    def arrays(self) -> dict[str, Array | Matrix]:
        return {"W_rec": self.w_rec, "W_move": self.w_move, "bias": self.bias, "h0": self.h0}

    def astype(self, dtype: str) -> Self:
        stored = "float64" if dtype == "exact" else dtype
        return replace(
            self,
            dtype=dtype,
            h0=rounded(self.h0, stored),
            bias=rounded(self.bias, stored),
            w_rec=self.w_rec.astype(stored),
            w_move=self.w_move.astype(stored),
        )
