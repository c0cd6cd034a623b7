"""A star-free machine as a stock Mamba, from the layers of ``nor_layers``.

The stream holds a large constant, which all but fixes the norm's divisor, and then the signals.
Each is exactly 0 or about 1. With S the distance at which the activations reach exactly 0:

- A gate is a channel, u = SiLU(S - 4S · the forbidding signals). It is exactly 0 or about S, so
  errors do not grow with depth.
- A rail is a channel's scan state, with Δ = softplus(3 · the enabling gates - S) and A = -1. Either
  Δ = 0 and it holds, or exp(ΔA) = 0 and it is overwritten with ΔBu.
- The convolution delays a latch's gates by one step, so the stream shows its old value. A gate
  that fires only on the convolution's zero padding writes the start.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.monoid import find_cycle
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.encodings.diagonal import decided, decompositions
from hardwire.encodings.nor_layers import ALWAYS, Gate, Layer, label_signal, lay_out, letter_signal
from hardwire.encodings.request import Built, Recipe, Request
from hardwire.networks.mamba import MambaNet
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints
from hardwire.support.budget import Budget, require_room
from hardwire.support.text import counted

_CONSTANT = 128.0  # A thousand signals that are on change the norm's divisor by 3%.
_GATE = 32.0  # The output gate z, at which SiLU(z) is z.
_PASSED = 32.0  # What an open channel passes to that gate. No product then nears float16's limits.
_LEAD = 16.0  # The right label's logit. Every other token's is 0.


class _Timing(Enum):
    """When a gate fires: on this letter, a step late, or a step late and at the first step too."""

    NOW, LATE, PRIMED = range(3)


@dataclass(frozen=True, slots=True)
class _Channel:
    """A gate. It may add to the time step ``enables``, store at step ``held_by``, feed a signal."""

    name: str
    gate: Gate
    timing: _Timing
    enables: int | slice | None = None
    held_by: int | None = None
    feeds: str | None = None


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    return decided(lower(machine), request, partial(find_cycle, even=False), network)


def network(table: Table, dtype: str, budget: Budget) -> Built | None:
    """The Mamba with the fewer layers, or None if the decomposition meets a cycle."""
    small, classes = reduced(table)
    if len(table.labels) == 1:  # A label is judged by its lead, so it needs a rival.
        table = replace(table, labels=(*table.labels, "unused"))
    found = decompositions(small, budget, toggles=False)
    plans = [lay_out(latches, len(table.labels), budget) for latches in found]
    if not plans:
        return None
    net = _wired([_channels(layer) for layer in min(plans, key=len)], table, classes, dtype)
    size = f"{counted(len(net.blocks), 'layer')}, on a stream of width {net.width:,}"
    return Built(net, Recipe(facts=(size,)))


def _wired(layers: list[list[_Channel]], table: Table, classes: Ints, dtype: str) -> MambaNet:
    """``classes`` gives each symbol's letter. The labels' signals come last in the stream."""
    symbols, labels = len(table.alphabet), len(table.labels)
    signals = [ALWAYS, *map(letter_signal, np.unique(classes).tolist())]
    signals += [c.feeds for layer in layers[:-1] for c in layer if c.feeds is not None]
    signals += map(label_signal, range(labels))
    place = {signal: number for number, signal in enumerate(dict.fromkeys(signals))}
    width, rows = len(place), 3 * sum(map(len, layers)) + 2 * symbols + labels
    require_room(limits.WEIGHTS, rows * width, "the Mamba")
    embedding, lm_head = np.zeros((width, symbols)), np.zeros((symbols + labels, width))
    embedding[0], embedding[1 + classes, np.arange(symbols)] = _CONSTANT, 1
    lm_head[symbols:, -labels:] = _LEAD * np.eye(labels)
    # The norm divides by about constant / √width, and its weight undoes that.
    norm = np.full(width, _CONSTANT / width**0.5)
    arrays = {"embedding": embedding, "norm_f": norm, "lm_head": lm_head}
    shut, names = 1024.0 if dtype == "float64" else 128.0, []
    for number, channels in enumerate(layers):
        own = {"norm": norm, **_mixer(channels, place, shut)}
        arrays |= {f"{name}_l{number}": array for name, array in own.items()}
        names += [f"{number}: {part} {c.name}" for part in ("window", "state") for c in channels]
    opening = _LEAD * (np.arange(labels) == table.output[table.start])
    arrays["h0"] = np.append(np.zeros(len(names)), opening)
    names += [f"logit {'(none)' if label is None else label}" for label in table.labels]
    return MambaNet.from_arrays(
        arrays,
        alphabet=table.alphabet,
        output_labels=table.labels,
        unit_names=tuple(names),
        dtype=dtype,
    )


def _channels(layer: Layer) -> list[_Channel]:
    """The first is always open, and gives B and C."""
    channels = [_Channel("constant", (), _Timing.PRIMED)]
    if layer.latches:
        channels.append(_Channel("start", (ALWAYS,), _Timing.PRIMED, enables=slice(-2)))
    for step, latch in enumerate(layer.latches):
        for number, gate in enumerate(latch.enables):
            name = f"{latch.name} enable {number}"
            channels.append(_Channel(name, gate, _Timing.LATE, enables=step))
        for signal, gate, is_on_at_start in latch.rails:
            timing = _Timing.PRIMED if is_on_at_start else _Timing.LATE
            channels.append(_Channel(signal, gate, timing, held_by=step, feeds=signal))
    for signal, gates in layer.logic.items():
        for number, gate in enumerate(gates):
            channels.append(_Channel(f"{signal} gate {number}", gate, _Timing.NOW, feeds=signal))
    return channels


def _mixer(channels: list[_Channel], place: dict[str, int], shut: float) -> dict[str, Any]:
    """One layer's arrays. ``shut`` is S."""
    size, width = len(channels), len(place)
    rank = 1 + max(channel.held_by or 0 for channel in channels)
    in_proj, out_proj = np.zeros((2 * size, width)), np.zeros((width, size))
    x_proj, dt_proj, skip = np.zeros((rank + 2, size)), np.zeros((size, rank)), np.zeros(size)
    in_proj[size:, 0] = _GATE / _CONSTANT
    # An overwritten rail passes CΔBu = 2S²BC, so B = C = 4/S make that _PASSED.
    x_proj[rank:, 0] = (_PASSED / 2) ** 0.5 / shut**2
    for number, channel in enumerate(channels):
        in_proj[number] = _drive(channel, place, shut)
        if channel.enables is not None:
            x_proj[channel.enables, number] = 1
        if channel.held_by is not None:
            dt_proj[number, channel.held_by] = 3
        elif channel.feeds is not None:
            skip[number] = _PASSED / shut
        if channel.feeds is not None:
            out_proj[place[channel.feeds], number] = 1 / (_PASSED * _GATE)
    is_now = np.array([channel.timing is _Timing.NOW for channel in channels])
    is_primed = np.array([channel.timing is _Timing.PRIMED for channel in channels])
    return {
        "in_proj": in_proj,
        "conv_last": 1.0 * ~is_now,
        "conv_now": 1.0 * is_now,
        "conv_bias": np.where(is_primed, shut, -shut),
        "x_proj": x_proj,
        "dt_proj": dt_proj,
        "dt_bias": np.full(size, -shut),
        "a_log": np.zeros(size),
        "skip": skip,
        "out_proj": out_proj,
    }


def _drive(channel: _Channel, place: dict[str, int], shut: float) -> Floats:
    """A gate's row of ``in_proj``. With the convolution's bias, an open gate's sum is S."""
    row = np.zeros(len(place))
    row[[place[signal] for signal in channel.gate]] = -4 * shut
    if channel.timing is not _Timing.PRIMED:
        row[0] += 2 * shut
    row[0] /= _CONSTANT
    return row
