"""The networks that take a whole word at once, on a tape or in a register."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear, pad

from hardwire.export.modules.base import Weights
from hardwire.export.modules.wired import Wired
from hardwire.networks.devices import ABSENT, Port
from hardwire.networks.rational import RationalNet
from hardwire.networks.tape import TapeNet
from hardwire.support.errors import HardwireError


class WholeWord(Wired):
    """Each prefix is a run of its own, of at most ``max_steps`` moves. ``run`` makes just one."""

    max_steps = 1000  # Autograd keeps every tick of a run.

    def run(self, tokens: Tensor, lengths: Tensor | None = None) -> Tensor:
        """The scores of the whole words, (batch, 2)."""
        tokens, lengths = self._checked(tokens, lengths)
        inside = torch.arange(tokens.shape[1], device=tokens.device) < lengths[:, None]
        return self._run(self._symbol_of[tokens] * inside, self.weights())

    @abstractmethod
    def _run(self, cells: Tensor, weights: Weights) -> Tensor:
        """The scores, from the first device's symbols."""

    def _until_halted(self, h: Tensor, tick: Callable[[Tensor], tuple[Tensor, Tensor]]) -> Tensor:
        """``tick`` gives the next units, and sums that are positive for those that are on."""
        sums = 2 * h - 1
        for _ in range(self.template.ticks * (self.max_steps + 1)):
            done = self._halted(h)[:, None]
            if done.all():
                break
            after, fresh = tick(h)
            h, sums = h.where(done, after), sums.where(done, fresh)
        return self.verdicts(sums)

    def _prefix_scores(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        batch, width = tokens.shape
        ends = torch.arange(width + 1, device=tokens.device).minimum(lengths[:, None])
        scores = self.run(tokens.repeat_interleave(width + 1, 0), ends.flatten())
        return scores.view(batch, width + 1, 2)


class Tape(WholeWord):
    """CTM. As in the thesis, the tape is discrete, and gradients pass through the units only."""

    template: TapeNet

    def sums(self, h: Tensor, shown: Tensor, weights: Weights) -> Tensor:
        """The sums whose logistic is the next h. ``shown`` holds symbols, (batch, devices)."""
        sizes = self.template.wiring.sizes
        read = torch.cat([self.one_hot(shown[:, d], size) for d, size in enumerate(sizes)], 1)
        return linear(h, weights["W_rec"], weights["bias"]) + linear(read, weights["W_read"])

    def _run(self, cells: Tensor, weights: Weights) -> Tensor:
        pairs = zip(self.template.wiring.devices, self.template.ports, strict=True)
        devices = [
            _Cells(device.kind, port, cells if number == 0 else cells[:, :0])
            for number, (device, port) in enumerate(pairs)
        ]

        def tick(h: Tensor) -> tuple[Tensor, Tensor]:
            sums = self.sums(h, torch.cat([device.shown() for device in devices], 1), weights)
            h = sums.sigmoid()
            for device in devices:
                device.obey(h)
            return h, sums

        return self._until_halted(weights["h0"].expand(len(cells), -1), tick)


class _Cells:
    """A batch of inputs, stacks or tapes. A stack's head is its top, and cell 0 its bottom."""

    def __init__(self, kind: str, port: Port, cells: Tensor) -> None:
        self.kind, self.port = kind, port
        self.cells, self.head = pad(cells, (0, 1)), cells.new_zeros(len(cells), 1)

    def shown(self) -> Tensor:
        return self.cells.gather(1, self.head)

    def obey(self, h: Tensor) -> None:
        port, on = self.port, (h > 0.5).long()
        units = slice(port.write, port.write + port.writes)
        if self.kind == "tape":
            self._write(h[:, units], on[:, port.unchanged, None] == 0)
        move = on[:, units].any(1).long() if port.forward == ABSENT else on[:, port.forward]
        if port.backward != ABSENT:
            move = move - on[:, port.backward]
        self.head = self.head + move[:, None]
        if self.kind != "tape":
            self.head = self.head.relu()  # The bottom of a stack cannot be popped.
        width = self.cells.shape[1]
        if ((self.head < 0) | (self.head >= width)).any():
            left = width if self.kind == "tape" else 0
            self.cells, self.head = pad(self.cells, (left, width)), self.head + left
        if self.kind == "stack":
            self._write(h[:, units], move[:, None] > 0)

    def _write(self, units: Tensor, rows: Tensor) -> None:
        if self.port.writes:
            symbols = units.argmax(1, keepdim=True) + self.port.symbol
            self.cells.scatter_(1, self.head, symbols.where(rows, self.shown()))


class Registers(WholeWord):
    """The saturated-linear network, in floats. A register holds as many cells as fit its digits."""

    template: RationalNet
    _constants = ("h0", "W_move")

    def _run(self, cells: Tensor, weights: Weights) -> Tensor:
        register, dtype = self.template.registers[0][0], self.h0.dtype
        room = int(-np.log2(torch.finfo(dtype).eps)) // register.bits
        if cells[:, room:].any():
            raise HardwireError(
                f"a register holds {room} symbols in {dtype}. Use shorter words, or the memory ctm."
            )
        # The code is put together in integers. It fits the digits, so the cast is exact.
        digits = 2 * pad(cells, (0, room))[:, :room]
        shifts = register.bits * torch.arange(room - 1, -1, -1, device=cells.device)
        code = (digits << shifts).sum(1, keepdim=True)
        value = code.to(dtype) * 2.0 ** (-register.bits * room)
        tests = pad(cells, (0, 1))[:, :1] >= torch.arange(1, register.symbols, device=cells.device)
        h = weights["h0"].repeat(len(cells), 1)
        h[:, register.unit : register.thresholds.stop] = torch.cat([value, tests.to(dtype)], 1)

        def tick(h: Tensor) -> tuple[Tensor, Tensor]:
            sums = linear(h, weights["W_rec"], weights["bias"])
            return sums.clamp(0, 1), 2 * sums - 1

        return self._until_halted(h, tick)
