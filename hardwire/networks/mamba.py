"""Mamba, as transformers computes it with ``state_size=1`` and ``conv_kernel=2``.

The stock model gives every layer the same sizes. Here each has only the channels that it uses, and
an export pads it with zeros.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import count
from typing import Any, Self

import numpy as np

from hardwire.networks.base import Axes, Given, Layer
from hardwire.networks.floats import require_weights, rounded
from hardwire.networks.linear import NO_ACTIVATION, LinearRecurrence
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, Places, Product, V, Weight, as_places
from hardwire.support.arrays import Array, frozen
from hardwire.support.errors import HardwireError, listing

_STOCK = (
    "the stock model, which has no output for the empty word, is given each symbol's token and "
    "no other, and carries its state from token to token"
)

# The axes of a layer's arrays. A vector has one.
_AXES = {
    "norm": ("stream",),
    "in_proj": ("channels and gates", "stream"),
    "conv_last": ("channels",),
    "conv_now": ("channels",),
    "conv_bias": ("channels",),
    "x_proj": ("steps, B and C", "channels"),
    "dt_proj": ("channels", "steps"),
    "dt_bias": ("channels",),
    "a_log": ("channels",),
    "skip": ("channels",),
    "out_proj": ("stream", "channels"),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Block:
    """One layer. ``conv_last`` and ``conv_now`` are the convolution's taps, and ``skip`` is D."""

    norm: Array
    in_proj: Matrix
    conv_last: Array
    conv_now: Array
    conv_bias: Array
    x_proj: Matrix
    dt_proj: Matrix
    dt_bias: Array
    a_log: Array
    skip: Array
    out_proj: Matrix

    @property
    def channels(self) -> int:
        return self.dt_proj.shape[0]

    @property
    def rank(self) -> int:
        """How many numbers the channels' time steps are made from."""
        return self.dt_proj.shape[1]

    def arrays(self, layer: int) -> dict[str, Array | Matrix]:
        return {f"{field.name}_l{layer}": getattr(self, field.name) for field in fields(self)}

    def axis_names(self, width: int) -> dict[str, list[str]]:
        channels = [f"u{k}" for k in range(self.channels)]
        steps = [f"Δ{k}" for k in range(self.rank)]
        return {
            "stream": [f"x{k}" for k in range(width)],
            "channels": channels,
            "channels and gates": channels + [f"z{k}" for k in range(self.channels)],
            "steps": steps,
            "steps, B and C": [*steps, "B", "C"],
        }

    def validate(self, layer: int, width: int, dtype: str) -> None:
        if not (self.channels and self.rank):
            raise HardwireError(f"dt_proj_l{layer} is empty. A layer needs a channel and a step.")
        names = self.axis_names(width)
        for name, axes in _AXES.items():
            array, shape = getattr(self, name), tuple(len(names[axis]) for axis in axes)
            if len(shape) == 2:
                array.validate(f"{name}_l{layer}", shape, dtype)
            else:
                require_weights(f"{name}_l{layer}", frozen(array), shape, dtype)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MambaNet(LinearRecurrence):
    """The units are each layer's window and scan state, and then a logit for each label.

    The first two start at 0, as in the stock model. That has no logits for the empty word, so here
    ``h0`` holds them. They are the scores, and ``out`` only picks them out.

    Attributes:
        embedding: (width of the stream, symbols).
        lm_head: A row for each token: the symbols, and then the labels.
        is_stock: It was read from a stock model, so a verdict leaves out the empty word.
    """

    memory = "mamba"

    embedding: Matrix
    blocks: tuple[Block, ...]
    norm_f: Array
    lm_head: Matrix
    norm_epsilon: float = 1e-5
    is_stock: bool = False

    def __post_init__(self) -> None:
        width, symbols, labels = self.width, len(self.alphabet), len(self.output_labels)
        if not (self.blocks and width and symbols and labels > 1):
            raise HardwireError("a Mamba needs a layer, a stream, a symbol and two labels.")
        if not 0 < self.norm_epsilon <= 1:
            raise HardwireError(f"the norm's epsilon is {self.norm_epsilon}, and not in (0, 1].")
        self.embedding.validate("embedding", (width, symbols), self.dtype)
        for layer, block in enumerate(self.blocks):
            block.validate(layer, width, self.dtype)
        require_weights("norm_f", frozen(self.norm_f), (width,), self.dtype)
        self.lm_head.validate("lm_head", (symbols + labels, width), self.dtype)
        require_weights("h0", self.h0, (self.visible.stop,), self.dtype)
        if self.h0[: self.visible.start].any():
            raise HardwireError(f"h0 must be 0 but for its last {labels} entries, the logits.")
        super().__post_init__()

    @property
    def width(self) -> int:
        """The width of the residual stream."""
        return self.embedding.shape[0]

    @property
    def shortest_word(self) -> int:
        return 1 if self.is_stock else 0

    @property
    def caveats(self) -> tuple[str, ...]:
        return (_STOCK,) if self.is_stock else ()

    @cached_property
    def slices(self) -> tuple[tuple[range, range], ...]:
        """Where each layer's window and scan state lie among the units."""
        slices, begin = [], 0
        for block in self.blocks:
            middle, end = begin + block.channels, begin + 2 * block.channels
            slices.append((range(begin, middle), range(middle, end)))
            begin = end
        return tuple(slices)

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        stream = ops.column(Weight("embedding"), letters)
        carried: list[V] = []
        for layer, places in enumerate(self.slices):
            window, state = (ops.take(h, part) for part in places)
            x = self._normed(ops, f"norm_l{layer}", stream)
            mixed, window, state = self._mixer(ops, layer, x, window, state)
            stream = ops.add(stream, mixed)
            carried += [window, state]
        logits = ops.sum(Product(Weight("lm_head"), self._normed(ops, "norm_f", stream)))
        symbols, tokens = len(self.alphabet), self.lm_head.shape[0]
        # With the symbols' logits as a floor, a label that leads the labels leads every token.
        of_labels = ops.take(logits, range(symbols, tokens))
        return ops.join(*carried, ops.floored(of_labels, ops.take(logits, range(symbols))))

    def _normed(self, ops: Ops[V, L], weight: str, stream: V) -> V:
        return ops.multiply(ops.vector(Weight(weight)), ops.normalize(stream, self.norm_epsilon))

    def _mixer(self, ops: Ops[V, L], layer: int, x: V, last: V, state: V) -> tuple[V, V, V]:
        """What a layer adds to the stream, and its new window and scan state."""

        def times(name: str, value: V) -> Product[V, L]:
            return Product(Weight(f"{name}_l{layer}"), value)

        def vector(name: str) -> V:
            return ops.vector(Weight(f"{name}_l{layer}"))

        block = self.blocks[layer]
        now, gate = ops.split(ops.sum(times("in_proj", x)), block.channels, 2)
        taps = ops.multiply(vector("conv_last"), last), ops.multiply(vector("conv_now"), now)
        u = ops.silu(ops.sum(*taps, vector("conv_bias")))
        selected = ops.sum(times("x_proj", u))
        steps = ops.take(selected, range(block.rank))
        b, c = ops.split(ops.take(selected, range(block.rank, block.rank + 2)), 1, 2)
        dt = ops.activate("softplus", ops.sum(times("dt_proj", steps), vector("dt_bias")))
        a = ops.multiply(ops.number(-1), ops.activate("exp", vector("a_log")))
        decay = ops.activate("exp", ops.multiply(a, dt))
        state = ops.recur(decay, state, ops.multiply(ops.multiply(dt, b), u))
        y = ops.add(ops.multiply(state, c), ops.multiply(u, vector("skip")))
        return ops.sum(times("out_proj", ops.multiply(y, ops.silu(gate)))), now, state

    def scores(self, ops: Ops[V, L], h: V) -> V:
        return ops.take(h, self.visible)

    @property
    def visible(self) -> range:
        begin = self.slices[-1][1].stop
        return range(begin, begin + len(self.output_labels))

    @property
    def switches(self) -> Places:
        """All but the entries of the windows that the convolution does not read."""
        is_read = np.ones(self.units, dtype=bool)
        for block, (window, _) in zip(self.blocks, self.slices, strict=True):
            is_read[window.start : window.stop] = block.conv_last != 0
        return as_places(np.flatnonzero(is_read).tolist())

    @property
    def breadth(self) -> int:
        """A step works on one layer at a time, and only copies the others' units."""
        channels = max(block.channels for block in self.blocks)
        return max(*self.lm_head.shape, 2 * channels, self.units // 8)

    def arrays(self) -> dict[str, Array | Matrix]:
        arrays: dict[str, Array | Matrix] = {"embedding": self.embedding}
        for layer, block in enumerate(self.blocks):
            arrays |= block.arrays(layer)
        return arrays | {"norm_f": self.norm_f, "lm_head": self.lm_head, "h0": self.h0}

    def axes(self) -> Axes:
        axes = Axes(
            {
                "embedding": ("stream", "symbols"),
                "norm_f": ("stream", ""),
                "lm_head": ("tokens", "stream"),
            },
            {"tokens": self.tokens},
        )
        for layer, block in enumerate(self.blocks):
            names = block.axis_names(self.width)
            own = {axis: axis if axis == "stream" else f"{axis} {layer}" for axis in names}
            axes.names.update({own[axis]: items for axis, items in names.items()})
            for name, (rows, *columns) in _AXES.items():
                axes.of_array[f"{name}_l{layer}"] = own[rows], own[columns[0]] if columns else ""
        return axes

    @property
    def tokens(self) -> tuple[str, ...]:
        """The vocabulary: the alphabet, and then the labels."""
        spelt = ("<stuck>" if label is None else f"<out:{label}>" for label in self.output_labels)
        return (*self.alphabet, *spelt)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **names: Any) -> Self:
        given, labels = Given(arrays, names["dtype"]), np.arange(len(names["output_labels"]))
        shape = len(labels), len(labels)
        picks = Layer(
            weights=Matrix.from_entries(shape, labels, labels, 1, given.dtype),
            bias=rounded(0 * labels, given.dtype),
        )
        names["activation"] = NO_ACTIVATION
        net = cls(**names, **cls._memory_fields(given), h0=given.array("h0", 1), out=picks)
        if extra := sorted(set(arrays) - set(net.arrays())):
            raise HardwireError(f"a mamba network has no array called {listing(extra)}.")
        return net

    @classmethod
    def _memory_fields(cls, given: Given) -> dict[str, Any]:
        blocks = []
        for layer in count():
            if layer and f"in_proj_l{layer}" not in given.arrays:
                break
            parts: dict[str, Any] = {}
            for name, axes in _AXES.items():
                key = f"{name}_l{layer}"
                parts[name] = given.matrix(key) if len(axes) == 2 else given.array(key, 1)
            blocks.append(Block(**parts))
        return {
            "embedding": given.matrix("embedding"),
            "blocks": tuple(blocks),
            "norm_f": given.array("norm_f", 1),
            "lm_head": given.matrix("lm_head"),
        }
