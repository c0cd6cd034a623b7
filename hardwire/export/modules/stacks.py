"""The stacks that a third-order module works, each for a batch of words.

None keeps its depth in the network's own floats, where 256 + 1 can be 256. ``read`` gives the mix
of symbols on top, with symbol 0 for the bottom. ``act`` takes each row's signed action, which is 0
to keep the stack, and the mix of the other symbols that a push would store.
"""

from typing import NamedTuple, Self, TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad


class SoftStack(NamedTuple):
    """The thesis's stack as training sees it: a pile of segments, each a length of some mix.

    Attributes:
        depths: How far down each segment ends, top first: (batch, segments). Like any long sum,
            they are kept in float32 or wider.
        symbols: What each segment holds, (batch, segments, symbols without the bottom).
    """

    depths: Tensor
    symbols: Tensor

    @classmethod
    def empty(cls, h: Tensor, kinds: int) -> Self:
        wide = torch.promote_types(h.dtype, torch.float32)
        return cls(h.new_zeros(len(h), 1, dtype=wide), h.new_zeros(len(h), 1, kinds))

    @property
    def height(self) -> Tensor:
        """The length of each stack, which stack learning drives to zero on a legal word."""
        return self.depths[:, -1]

    def read(self, kinds: int) -> Tensor:
        ends = pad(self.depths.clamp(max=1), (1, 0))
        mix = (ends.diff(dim=1)[:, :, None] * self.symbols).sum(1)
        return torch.cat([1 - ends[:, -1:], mix], 1)

    def act(self, action: Tensor, pushed: Tensor) -> "SoftStack":
        depths = (self.depths + action[:, None]).relu()
        if not (action > 0).any():
            return SoftStack(depths, self.symbols)
        return SoftStack(
            torch.cat([action[:, None].relu(), depths], 1),
            torch.cat([pushed[:, None], self.symbols], 1),
        )


class ExactStack(NamedTuple):
    """The continuous stack that a certificate is about, which loses nothing at any depth.

    As in a run, every length is a multiple of 2^-52, and at most 1. float64 holds each sum of such
    lengths up to 2. No deeper one matters, because a read or a pop reaches only 1 down.

    Attributes:
        lengths: Each segment's own length, top first: (batch, segments).
        symbols: What each segment holds, (batch, segments, symbols without the bottom).
    """

    lengths: Tensor
    symbols: Tensor

    @classmethod
    def empty(cls, h: Tensor, kinds: int) -> Self:
        lengths = h.new_zeros(len(h), 1, dtype=torch.float64)
        return cls(lengths, lengths.new_zeros(len(h), 1, kinds))

    @property
    def height(self) -> Tensor:
        return self.lengths.sum(1)

    def read(self, kinds: int) -> Tensor:
        return SoftStack(self.lengths.cumsum(1), self.symbols).read(kinds)

    def act(self, action: Tensor, pushed: Tensor) -> "ExactStack":
        length = (1 + action.double().abs()[:, None]) - 1  # The sum rounds it to a multiple.
        pushes, pops = action[:, None] > 0, action[:, None] < 0
        depths = self.lengths.cumsum(1)
        reached = pops & (depths - self.lengths < length)
        lengths = torch.where(reached, (depths - length).relu(), self.lengths)
        if not pushes.any():
            return ExactStack(lengths, self.symbols)
        return ExactStack(
            torch.cat([length.where(pushes, 0), lengths], 1),
            torch.cat([pushed.double()[:, None], self.symbols], 1),
        )


class DiscreteStack(NamedTuple):
    """A stack of whole symbols, all in integers.

    Attributes:
        height: How many symbols each stack holds, (batch,).
        symbols: The bottom and then the symbols above it, (batch, cells). What lies above a
            stack's height is left over, and is never read.
    """

    height: Tensor
    symbols: Tensor

    @classmethod
    def empty(cls, h: Tensor, kinds: int) -> Self:
        height = h.new_zeros(len(h), dtype=torch.long)
        return cls(height, height.new_zeros(len(h), 1))

    def read(self, kinds: int) -> Tensor:
        return one_hot(self.symbols.gather(1, self.height[:, None])[:, 0], 1 + kinds)

    def act(self, action: Tensor, pushed: Tensor) -> "DiscreteStack":
        height = (self.height + action.sign().long()).relu()
        if not (action > 0).any():
            return DiscreteStack(height, self.symbols)
        # Every row writes just above its old top, which only a row that pushes will see.
        cell, symbol = self.height[:, None] + 1, pushed.argmax(1, keepdim=True) + 1
        return DiscreteStack(height, pad(self.symbols, (0, 1)).scatter(1, cell, symbol))


Stack: TypeAlias = SoftStack | ExactStack | DiscreteStack
