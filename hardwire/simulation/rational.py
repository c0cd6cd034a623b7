"""Runs of a saturated-linear network, in exact rationals or in floats for as long as they are."""

from functools import lru_cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from hardwire.networks.floats import rounded
from hardwire.networks.rational import RationalNet, Register
from hardwire.results import Run, Trace
from hardwire.simulation.device_loop import Execution, drive, record
from hardwire.support.errors import HardwireError, NetworkFault
from hardwire.words import Word


def run(net: RationalNet, word: Word, max_steps: int | None = None) -> Run:
    return drive(execution(net, word), max_steps)


def trace(net: RationalNet, word: Word, max_steps: int | None = None) -> Trace:
    return record(execution(net, word), max_steps)


def execution(net: RationalNet, word: Word) -> Execution:
    return RationalExecution(net, word)


class _Integers(NamedTuple):
    """The weights, times 2^``bits``. ``columns`` lists each unit's targets and weights."""

    bits: int
    columns: list[list[tuple[int, int]]]
    bias: list[int]
    h0: list[int]


@lru_cache(maxsize=4)
def _integers(net: RationalNet) -> _Integers:
    matrix = net.w_rec.astype("float64").sparse().tocoo() if net.w_rec.fill else None
    rows, sources = (net.w_rec.rows, net.w_rec.columns) if matrix is None else matrix.coords
    parts = (net.w_rec.weights() if matrix is None else matrix.data, net.bias, net.h0)
    ratios = [[x.as_integer_ratio() for x in part.astype(np.float64).tolist()] for part in parts]
    scale = max(denominator for part in ratios for _, denominator in part)
    weights, bias, h0 = ([n * (scale // d) for n, d in part] for part in ratios)
    columns: list[list[tuple[int, int]]] = [[] for _ in bias]
    for row, source, weight in zip(rows.tolist(), sources.tolist(), weights, strict=True):
        columns[source].append((row, weight))
    return _Integers(scale.bit_length() - 1, columns, bias, h0)


class RationalExecution(Execution):
    """The units are the integers ``exact``, over 2^``bits``.

    A network in floats makes each tick in its own format too, and stops when the two differ.
    """

    def __init__(self, net: RationalNet, word: Word) -> None:
        super().__init__(net, word)
        self.net, self.weights = net, _integers(net)
        self.heads, self.shown = np.zeros(len(net.registers), dtype=int), ""
        register, letters = net.registers[0][0], self.letters.tolist()
        depth = register.bits * len(letters)
        code = int("0" + "".join(f"{2 * s:0{register.bits}b}" for s in letters), 2)
        self.bits = self.weights.bits + depth
        units = [value << depth for value in self.weights.h0]
        units[register.unit] = code << self.weights.bits
        top = letters[0] if letters else 0
        for level, unit in enumerate(register.thresholds, 1):
            units[unit] = 1 << self.bits if top >= level else 0
        self._settle(units)
        self.boundary = self.exact, self.bits, self.heads

    def tick(self) -> None:
        weights, before = self.weights, self.recent[-1]
        self.shown = ", ".join(map(self._top, range(len(self.heads))))
        sums = [bias << self.bits for bias in weights.bias]
        for column, value in zip(weights.columns, self.exact, strict=True):
            if value:  # An exact zero adds exactly nothing.
                for row, weight in column:
                    sums[row] += weight * value
        self.bits += weights.bits
        one = 1 << self.bits
        self._settle([0 if z <= 0 else min(z, one) for z in sums])
        if self.net.dtype != "exact" and not np.array_equal(self.net.tick(before), self.recent[-1]):
            raise self._too_deep()
        shifts = self.net.w_move.apply(self.recent[-1][None])[0].astype(np.float64)
        self.heads, self.ticks = self.heads + np.rint(shifts).astype(int), self.ticks + 1
        if self.ticks % self.ticks_per_step == 0:
            self.boundary = self.exact, self.bits, self.heads

    def _settle(self, units: list[int]) -> None:
        """Keep the units in lowest terms, and as the floats that a trace shows."""
        union = reduce(or_, units, 1 << self.bits)
        spare = (union & -union).bit_length() - 1  # The low bits that are 0 in every unit.
        self.exact, self.bits = [value >> spare for value in units], self.bits - spare
        one = 1 << self.bits
        floats = [value / one if value else 0.0 for value in self.exact]
        self.recent.append(rounded(floats, self.net.stored_type))
        if self.net.dtype != "exact":
            ratios = map(float.as_integer_ratio, self.recent[-1].astype(np.float64).tolist())
            if any(n * one != d * value for (n, d), value in zip(ratios, self.exact, strict=True)):
                raise self._too_deep()

    def _too_deep(self) -> HardwireError:
        depth = -(-self.bits // self.net.registers[0][0].bits)
        return HardwireError(
            f"after {self.ticks // self.ticks_per_step:,} steps a register reaches a depth of "
            f"about {depth:,} symbols, where {self.net.dtype} would lose digits. "
            'Use dtype="exact", which has no limit.'
        )

    def _top(self, device: int) -> str:
        (units, bits, _), register = self.boundary, self.net.registers[device][0]
        top = sum(units[unit] >> bits for unit in register.thresholds)
        return self.wiring.devices[device].label(top)

    def _digits(self, register: Register) -> list[int]:
        units, bits, _ = self.boundary
        padding = -bits % register.bits
        text = f"{units[register.unit] << padding:0{bits + padding}b}".rstrip("0")
        text += "0" * (-len(text) % register.bits)
        digits = [int(text[i : i + register.bits], 2) for i in range(0, len(text), register.bits)]
        if units[register.unit] >> bits or any(d % 2 or d >= 2 * register.symbols for d in digits):
            raise NetworkFault("a register holds no valid code, so the weights are wrong.")
        return [digit // 2 for digit in digits]

    def contents(self, device: int) -> tuple[list[int], int, int]:
        """As at the end of the last whole step. In between, the registers are empty."""
        right, *others = map(self._digits, self.net.registers[device])
        if not others:
            return right, 0, 0
        head = int(self.boundary[2][device])
        return others[0][::-1] + (right or [0]), head - len(others[0]), head

    def narrate(self) -> tuple[str, str | None]:
        return self.shown, None
