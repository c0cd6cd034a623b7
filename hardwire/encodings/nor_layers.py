"""Latches as layers of NOR gates, for an architecture in which off is exactly 0.

A gate reads *signals*: the letter, and the *rails* of the latches in earlier layers. A latch has a
rail for each of its two values, which is on if the latch had that value before the present letter.
A latch takes a new value when one of its enabling gates fires. No two of those fire together.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from hardwire.encodings.cascade.latches import Latches
from hardwire.support import limits
from hardwire.support.arrays import Bools, row_classes
from hardwire.support.budget import Budget, require_room

Gate: TypeAlias = tuple[str, ...]  # The signals that forbid it to fire.

ALWAYS = "constant"
_TASK = "laying out the latches"


def letter_signal(letter: int) -> str:
    return f"letter {letter}"


def label_signal(label: int) -> str:
    return f"label {label}"


class Rail(NamedTuple):
    """When its latch is enabled, ``signal`` takes the value of ``gate``."""

    signal: str
    gate: Gate
    is_on_at_start: bool


class Latch(NamedTuple):
    name: str
    enables: list[Gate]
    rails: list[Rail]


@dataclass(slots=True)
class Layer:
    """``logic`` gives signals that hold nothing. Each is on when one of its gates fires."""

    latches: list[Latch] = field(default_factory=list)
    logic: dict[str, list[Gate]] = field(default_factory=dict)


def lay_out(latches: Latches, labels: int, budget: Budget) -> list[Layer]:
    """Each latch goes in the first layer that can decide it. The last layer gives the label."""
    size, letters = latches.delta.shape
    require_room(limits.SEARCH_BYTES, 16 * letters * latches.bits.size, _TASK)
    # A move is a configuration and a letter, and a signal is a truth value for each move.
    old, new = np.repeat(latches.bits, letters, axis=0).T, latches.bits[latches.delta.ravel()].T
    said = [latches.output[latches.delta.ravel()] == label for label in range(labels)]
    signals = {ALWAYS: np.ones(size * letters, dtype=bool)}
    signals |= {letter_signal(a): np.arange(size * letters) % letters == a for a in range(letters)}
    waiting, layers = list(range(len(old))), list[Layer]()
    writes: dict[int, list[list[Gate]]] = {}
    with budget.search(_TASK, "gates") as spend:
        while True:
            known, layer = _Signals(signals, spend), Layer()
            if all(known.separate(moves, ~moves) for moves in said):
                logic = {label_signal(y): known.cover(on, ~on) for y, on in enumerate(said)}
                return _pruned([*layers, Layer(logic=logic)])
            for k in list(waiting):
                spend(0)
                tasks = [((new[k] == v) & (old[k] != v), new[k] != v) for v in (0, 1)]
                if not all(known.separate(*task) for task in tasks):
                    continue
                if k not in writes:
                    writes[k] = [known.cover(*task) for task in tasks]
                fired = [known.fired(gates) for gates in writes[k]]
                gates = [known.gate(fired[v], fired[1 - v]) for v in (0, 1)]
                rails = [
                    Rail(f"latch {k} was {v}", gate, latches.bits[0, k] == v)
                    for v, gate in enumerate(gates)
                    if gate is not None
                ]
                if len(rails) == 2:
                    layer.latches.append(Latch(f"latch {k}", writes[k][0] + writes[k][1], rails))
                    signals |= {rail.signal: old[k] == v for v, rail in enumerate(rails)}
                    waiting.remove(k)
                else:  # The value to write is no single gate, so a layer is spent on it.
                    for v in (0, 1):
                        layer.logic[f"latch {k} takes {v}"] = writes[k][v]
                        signals[f"latch {k} takes {v}"] = fired[v]
            assert layer.latches or layer.logic, "the earlier latches decide the next one"
            layers.append(layer)


class _Signals:
    """The signals that a layer can read. Moves on which they all agree are one *case*."""

    def __init__(self, signals: dict[str, Bools], spend: Callable[[int], None]) -> None:
        self.names, self.spend = list(signals), spend
        by_move = np.array(list(signals.values())).T
        first, self.case_of = row_classes(np.packbits(by_move, axis=1))
        self.table = by_move[first]  # (cases, signals)

    def _cases(self, moves: Bools) -> Bools:
        cases = np.zeros(len(self.table), dtype=bool)
        cases[self.case_of[moves]] = True
        return cases

    def separate(self, on: Bools, off: Bools) -> bool:
        """Whether the signals tell these moves apart. If so, they have a ``cover``."""
        return not (self._cases(on) & self._cases(off)).any()

    def fired(self, gates: list[Gate]) -> Bools:
        """The moves on which one of ``gates`` fires."""
        cases = np.zeros(len(self.table), dtype=bool)
        for gate in gates:
            cases |= self._fires(gate)
        return cases[self.case_of]

    def _fires(self, gate: Gate) -> Bools:
        return np.asarray(~self.table[:, [self.names.index(name) for name in gate]].any(axis=1))

    def gate(self, on: Bools, off: Bools) -> Gate | None:
        """One gate that fires on all the moves ``on`` and none of ``off``, if there is one."""
        silent = np.asarray(~self.table[self._cases(on)].any(axis=0))
        shut = self.table[self._cases(off)]
        return self._fewest(silent, shut) if shut[:, silent].any(axis=1).all() else None

    def cover(self, on: Bools, off: Bools) -> list[Gate]:
        """Gates of which just one fires on each of the moves ``on``, and none on those ``off``."""
        wanted, barred, gates = self._cases(on), self._cases(off), []
        while wanted.any():
            shut, silent = self.table[barred], np.ones(len(self.names), dtype=bool)
            for case in self.table[wanted]:
                self.spend(0)
                fewer = silent & ~case
                if (fewer != silent).any() and shut[:, fewer].any(axis=1).all():
                    silent = fewer
            gates.append(self._fewest(silent, shut))
            fires = self._fires(gates[-1])
            assert (wanted & fires).any(), "of two cases, each has a signal that the other lacks"
            wanted, barred = wanted & ~fires, barred | fires
            self.spend(1)
        return gates

    def _fewest(self, usable: Bools, shut: Bools) -> Gate:
        """Few of the ``usable`` signals, of which one is on in each row of ``shut``."""
        chosen = []
        while len(shut):
            chosen.append(int((shut.sum(axis=0) * usable).argmax()))
            shut = shut[~shut[:, chosen[-1]]]
        return tuple(self.names[signal] for signal in chosen)


def _pruned(layers: list[Layer]) -> list[Layer]:
    """Only what the labels depend on."""
    read, kept = set(layers[-1].logic), []
    for layer in reversed(layers):
        logic = {signal: gates for signal, gates in layer.logic.items() if signal in read}
        latches = [
            latch._replace(rails=rails)
            for latch in layer.latches
            if (rails := [rail for rail in latch.rails if rail.signal in read])
        ]
        for latch in latches:
            read.update(*latch.enables, *(rail.gate for rail in latch.rails))
        for gates in logic.values():
            read.update(*gates)
        if latches or logic:
            kept.append(Layer(latches, logic))
    return kept[::-1]
