"""Runs of the logistic networks that work a stack or tapes, in the network's own arithmetic."""

import sys
from collections.abc import Sequence
from typing import cast

import numpy as np

from hardwire.device_layout import KEEP
from hardwire.networks.devices import ABSENT, POP_BELOW, PUSH_ABOVE, DeviceNet, Port
from hardwire.networks.stack import StackNet
from hardwire.networks.tape import TapeNet
from hardwire.results import Run, Trace
from hardwire.simulation.continuous_stack import ContinuousStack
from hardwire.simulation.device_loop import Execution, drive, record
from hardwire.support import limits
from hardwire.support.arrays import Array
from hardwire.words import Word

_KERNELS = "hardwire.simulation.kernels.devices"
# Loading numba takes as long as this many ticks on numpy, so jobs stay there until they total that.
_PATIENCE = 30_000
_MARGIN = 16  # Free cells on each side, to begin with.

_slow_ticks = 0


def run(net: DeviceNet, word: Word, max_steps: int | None = None) -> Run:
    with np.errstate(over="ignore", invalid="ignore"):
        return drive(execution(net, word), max_steps)


def trace(net: DeviceNet, word: Word, max_steps: int | None = None) -> Trace:
    with np.errstate(over="ignore", invalid="ignore"):
        return record(execution(net, word), max_steps)


def execution(net: DeviceNet, word: Word) -> Execution:
    if net.has_continuous_stack:
        return ContinuousExecution(cast(StackNet, net), word)
    return DiscreteExecution(net, word)


def decode(port: Port, units: Sequence[float]) -> tuple[int, int]:
    """The write and the move that the units command."""
    choices = list(units[port.write : port.write + port.writes])
    strongest = max(choices, default=0.0)
    if port.signed:
        forward, backward = units[port.forward] > PUSH_ABOVE, units[port.forward] < POP_BELOW
    else:
        forward = (strongest if port.forward == ABSENT else units[port.forward]) > 0.5
        backward = port.backward != ABSENT and units[port.backward] > 0.5
    move = 0
    if forward != backward:
        move = 1 if forward else -1
    writes = move > 0 if port.unchanged == ABSENT else not units[port.unchanged] > 0.5
    if writes and choices:
        return port.symbol + choices.index(strongest), move
    return KEEP, move


class DiscreteExecution(Execution):
    """Each device is a row of ``cells`` with a head. Every device starts at column ``origin``.

    A stack grows rightwards from its bottom there, and an input is followed by its end.
    """

    def __init__(self, net: DeviceNet, word: Word) -> None:
        super().__init__(net, word)
        self.net, self.origin = net, _MARGIN
        self.cells = np.zeros((len(net.ports), len(self.letters) + 2 * _MARGIN), dtype=np.int32)
        self.cells[0, _MARGIN:-_MARGIN] = self.letters
        self.heads = [_MARGIN] * len(net.ports)
        self.stacks = [device.kind == "stack" for device in net.wiring.devices]
        self.shown: tuple[int, ...] = ()
        self.commands: list[tuple[int, int]] = []
        self.recent.append(net.h0)

    def tick(self) -> None:
        self.shown = tuple([self.cells.item(*place) for place in enumerate(self.heads)])
        self.recent.append(self._respond())
        units = self.recent[-1].tolist()
        self.commands = [decode(port, units) for port in self.net.ports]
        for device, (write, move) in enumerate(self.commands):
            self._obey(device, write, move)
        self.ticks += 1
        self._make_room()

    def _respond(self) -> Array:
        return self.net.tick(self.recent[-1], self.shown)

    def _obey(self, device: int, write: int, move: int) -> None:
        head = self.heads[device]
        if not self.stacks[device]:
            if write != KEEP:
                self.cells[device, head] = write
            self.heads[device] = head + move
        elif write != KEEP:
            self.cells[device, head + 1] = write
            self.heads[device] = head + 1
        elif move < 0 and head > self.origin:  # The bottom cannot be popped.
            self.heads[device] = head - 1

    def _make_room(self) -> None:
        """Double the rows when a head comes to an end, so that growth costs linear time."""
        width = self.cells.shape[1]
        left = width if min(self.heads) == 0 else 0
        right = width if max(self.heads) == width - 1 else 0
        if left or right:
            limits.CELLS.check(self.cells.size // width * (width + left + right), "this run")
            self.cells = np.pad(self.cells, ((0, 0), (left, right)))
            self.origin, self.heads = self.origin + left, [head + left for head in self.heads]

    def advance(self, ticks: int) -> None:
        global _slow_ticks
        unread = 0 if self.wiring.kind == "turing" else len(self.letters)
        # The kernel has these two equations built in, so a subclass must run by its own tick.
        known = type(self.net) in (StackNet, TapeNet)
        compiled = known and self.net.dtype in ("float32", "float64") and ticks > 1
        if compiled and (_slow_ticks + unread >= _PATIENCE or _KERNELS in sys.modules):
            self.burst(ticks)
        else:
            before = self.ticks
            super().advance(ticks)
            _slow_ticks += self.ticks - before

    def burst(self, ticks: int) -> None:
        """Advance by the compiled loop."""
        from hardwire.simulation.kernels.devices import burst

        done, recent = burst(self.net, self.recent[-1], self.cells, self.heads, self.origin, ticks)
        self.ticks += done
        self.recent.extend(recent)
        self._make_room()

    def contents(self, device: int) -> tuple[list[int], int, int]:
        row, head = self.cells[device], self.heads[device]
        if self.stacks[device]:
            return row[head : self.origin : -1].tolist(), 0, 0
        used = np.append(np.flatnonzero(row), head)
        first, last = int(used.min()), int(used.max())
        return row[first : last + 1].tolist(), first - self.origin, head - self.origin

    def narrate(self) -> tuple[str, str | None]:
        devices, said = self.wiring.devices, []
        for number, (device, (write, move)) in enumerate(zip(devices, self.commands, strict=True)):
            words = []
            if write != KEEP:
                words.append(f"{_WRITES[device.kind]} {device.symbols[write]}")
            if (device.kind, move) in _MOVES:
                words.append(_MOVES[device.kind, move])
            place = f"tape {number} " if device.kind == "tape" and len(devices) > 1 else ""
            said += [place + word for word in words]
        shown = ", ".join(device.label(s) for device, s in zip(devices, self.shown, strict=True))
        return shown, ", ".join(said)


_WRITES = {"stack": "push", "tape": "write"}
_MOVES = {("input", 1): "advance", ("stack", -1): "pop", ("tape", -1): "left", ("tape", 1): "right"}


class ContinuousExecution(DiscreteExecution):
    """The thesis's stack, on which a push or a pop is as long as the action is strong."""

    def __init__(self, net: StackNet, word: Word) -> None:
        super().__init__(net, word)
        self.third_order, self.stack = net, ContinuousStack(net.wiring.sizes[1])

    def advance(self, ticks: int) -> None:
        Execution.advance(self, ticks)

    def _respond(self) -> Array:
        read = self.stack.read()
        self.shown = (self.shown[0], int(read.argmax()))
        return self.third_order.blended_tick(self.recent[-1], self.shown[0], read)

    def _obey(self, device: int, write: int, move: int) -> None:
        if not self.stacks[device]:
            super()._obey(device, write, move)
        elif move:
            length = abs(2 * float(self.recent[-1][self.net.ports[device].forward]) - 1)
            if move < 0:
                self.stack.pop(length)
            elif write != KEEP:
                self.stack.push(write, length)

    def contents(self, device: int) -> tuple[list[int], int, int]:
        return self.stack.cells(), 0, 0
