"""The checks for a stack network whose stack is continuous.

The read is then a mix of symbols. A unit's exact sum is linear in the read, so over a polytope
of mixes it lies between its values at the corners. Rounding is bounded for all mixes at once.

**Plain.** Suppose that at most ρ of the read is off the true top. If the network is then right,
and each push and pop has a length in [1 - d, 1], it stays so for ρ/d pushes. Let e be the real
height less the ideal one: a push lowers it, and a pop raises it, by at most d. If the top was
pushed at e0, and m is the least e since, the read misses it by at most max(e0, e) - m <= d pushes.
A cell keeps at least 1 - ρ of its length, and a popped one at most ρ, so ρ < 1/2 tells them apart.

**Self-correcting.** Layer i of the stack has colour i mod 3. It is at most ``_RESIDUE`` of any
symbols, under a cell whose length is in ``_CELL``. Layer 0 is the endless bottom. At most
``_RESIDUE`` of the next colour lies on the top layer, so the read sees three layers, of different
colours. A deciding state must act rightly on every such read. A push must have a length in
``_CELL``. A pop must leave between 0 and ``_RESIDUE`` of the top layer. Each keeps the invariant,
and the pair makes one step of the controller, so the network is right on every word.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

import numpy as np

from hardwire.automata.controller import Controller
from hardwire.device_layout import KEEP, UNBOUNDED
from hardwire.networks.stack import LENGTH_BITS, StackNet
from hardwire.proofs.checker.arithmetic import (
    FORMATS,
    Box,
    Format,
    Rejected,
    computed,
    enclose,
    flushed,
    own_error,
)
from hardwire.proofs.checker.boxes import sums
from hardwire.proofs.checker.controller import Invariant, Ledger, require_wiring

_CELL, _RESIDUE = (24 / 32, 25 / 32), 3 / 32
_SLICES = np.linspace(_CELL[0], _CELL[1] + 2 * _RESIDUE, 29)  # Multiples of 1/128.
_LENGTH_ERROR = 2.0 ** (2 - LENGTH_BITS)  # From the stack's rounding of a length, and from ours.

Mix = Sequence[tuple[float, Sequence[int]]]  # Shares of the read, each spread over some symbols.


class _Blends:
    """The images of every working state's box on one letter, for mixed reads."""

    def __init__(self, net: StackNet, letter: int, invariant: Invariant, fmt: Format) -> None:
        box = flushed(invariant.boxes(np.arange(len(net.wiring.states))), fmt)
        tops = range(net.wiring.sizes[1])
        self.exact = np.array([sums(*net.affine((letter, k)), box, FORMATS["exact"]) for k in tops])
        magnitude = np.maximum(-box.low, box.high)
        weight = abs(net.w.fill) + float(np.abs(net.w.values.astype(np.float64)).max(initial=0))
        self.size = weight * magnitude.sum(axis=1).max() + np.abs(net.bias.astype(np.float64))
        # Fill and exception are two terms. The 4 are the bias, and the roundings of the read
        # (two, if it is narrowed in two stages) and of its product with a state unit.
        self.count = 2.0 * len(tops) * (magnitude != 0).sum(axis=1).max() + 4 + 0 * self.size
        self.reach, self.fmt = max(weight, 1.0) * max(float(magnitude.max()), 1.0), fmt

    def image(self, states: list[int] | slice, corners: Sequence[Mix]) -> Box:
        """The units after a tick, for every read in the hull of ``corners``."""
        lows, highs = self.exact[:, 0, states], self.exact[:, 1, states]
        low = [sum(share * lows[some].min(axis=0) for share, some in c if share) for c in corners]
        high = [sum(share * highs[some].max(axis=0) for share, some in c if share) for c in corners]
        exact = Box(np.min(low, axis=0), np.max(high, axis=0))
        slack = own_error(self.count, self.size)
        z = computed(
            exact, self.size, self.count, slack=slack, step=0, reach=self.reach, fmt=self.fmt
        )
        return enclose("sigmoid", *z, self.fmt)


def sweep_blurred(
    net: StackNet, controller: Controller, blur: float, invariant: Invariant, fmt: Format
) -> Ledger:
    """Push every box through every step, with up to ``blur`` of the read on wrong symbols."""
    require_wiring(net, controller)
    if not 0 < blur < 0.5:
        raise Rejected("the blur must be between 0 and 1/2")
    ledger, (letters, tops) = Ledger(net, controller.start, invariant, fmt), net.wiring.sizes
    for letter in range(letters):
        blends = _Blends(net, letter, invariant, fmt)
        for top in range(tops):
            box = blends.image(slice(None), [[(1 - blur, [top]), (blur, list(range(tops)))]])
            ledger.command(box, controller.write[:, letter, top], controller.move[:, letter, top])
            ledger.arrive(box, controller.target[:, letter, top])
    return ledger


def covered_length(ledger: Ledger, blur: float, pushes_per_symbol: int) -> int:
    """The longest words on which the blur cannot pass ``blur``, from a closed ledger."""
    shortfall = Fraction(ledger.shortfall) + Fraction(_LENGTH_ERROR)
    return int(Fraction(blur) / (shortfall * pushes_per_symbol)) - 1


def sweep_coloured(
    net: StackNet,
    controller: Controller,
    phases: Sequence[tuple[int, int, int, int]],
    invariant: Invariant,
    fmt: Format,
) -> Ledger:
    """Push every box through every step of a self-correcting network.

    ``phases`` gives each state unit's controller state, colour, and the move and write it owes.
    Stack symbol s in colour m is the network's symbol 3s - 2 + m.
    """
    base, wiring = controller.wiring, net.wiring
    working, (letters, tops) = len(wiring.states), (device.symbols for device in base.devices)
    number = {phase: j for j, phase in enumerate(phases)}
    endings = [(k, 0, 0, KEEP) for k in range(len(base.states), len(base.names))]
    if not (
        [device.symbols for device in wiring.devices]
        == [letters, (tops[0], *(symbol for symbol in tops[1:] for _ in range(3)))]
        and (wiring.kind, wiring.endings, list(phases[working:]))
        == (base.kind, base.endings, endings)
        and (wiring.steps_per_symbol or 0) >= min(2 * (base.steps_per_symbol or 0), UNBOUNDED)
    ):
        raise Rejected("the network's states, devices or symbols are not those of this machine")

    def unit(k: int, colour: int, move: int = 0, write: int = KEEP) -> int:
        phase = (k, colour if move or k < len(base.states) else 0, move, write)
        if phase not in number:
            raise Rejected("the network lacks a state")
        return number[phase]

    ledger = Ledger(net, unit(controller.start, 0), invariant, fmt)

    def expect(box: Box, states: list[int], advance: Any, move: int, write: Any = KEEP) -> Box:
        """Record a tick for each row. Return bounds on the length of its push or pop."""
        commands = np.zeros((2, len(states), 2), dtype=int)
        commands[0, :, 0], commands[0, :, 1] = KEEP, write
        commands[1, :, 0], commands[1, :, 1] = advance, move
        ledger.command(box, *commands)
        ledger.arrive(box, np.array(states, dtype=int))
        ends = move * (2 * np.array(box)[..., net.ports[1].forward] - 1)
        return Box(ends.min(axis=0, initial=1) - _LENGTH_ERROR, ends.max(axis=0) + _LENGTH_ERROR)

    groups: dict[tuple[int, int], list[int]] = defaultdict(list)
    for j, (_, colour, move, _) in enumerate(phases[:working]):
        groups[colour, move].append(j)
    # The bottom has colour 0. Adding it to an empty colour only allows more reads.
    hues = [[0] * (m == 0) + list(range(1 + m, wiring.sizes[1], 3)) or [0] for m in range(3)]
    for letter in range(len(letters)):
        blends = _Blends(net, letter, invariant, fmt)
        for (colour, move), js in groups.items():
            here, above, below = (hues[(colour + shift) % 3] for shift in range(3))
            ks, _, _, writes = np.array([phases[j] for j in js]).T
            after = (colour + move) % 3
            acted = [unit(k, after) for k in ks.tolist()]
            if move > 0:
                anything = blends.image(js, [[(1.0, here + above + below)]])
                least, most = expect(anything, acted, 0, 1, 3 * writes - 2 + after)
                if not ((least >= _CELL[0]) & (most <= _CELL[1])).all():
                    raise Rejected("a push can have the wrong length")
            elif move < 0:
                for ends in pairwise(_SLICES.tolist()):
                    box = blends.image(js, [[(x, here + above), (1 - x, below)] for x in ends])
                    least, most = expect(box, acted, 0, -1)
                    if not ((most <= ends[0]) & (ends[1] - least <= _RESIDUE)).all():
                        raise Rejected("a pop can leave too much or too little")
            else:
                for top in range(colour != 0, len(tops)):
                    shown, rows = 3 * top - 2 + colour if top else 0, (ks, letter, top)
                    box = blends.image(js, list(_reads(shown, here, above, below)))
                    advance, owed = controller.move[rows].T
                    steps = np.array([controller.target[rows], owed, controller.write[rows][:, 1]])
                    decided = [unit(k, colour, *act) for k, *act in steps.T.tolist()]
                    expect(box, decided, advance, 0)
    return ledger


def _reads(top: int, here: list[int], above: list[int], below: list[int]) -> Iterator[Mix]:
    """The corners of the reads that the invariant allows, when the top cell holds ``top``."""
    for cell, under, over in product(_CELL, (0, _RESIDUE), (0, _RESIDUE)):
        rest = 1 - cell - under - over
        layer = [(cell, [top]), (under, here), (rest, below)] if top else [(1 - over, [0])]
        yield [(over, above), *layer]
