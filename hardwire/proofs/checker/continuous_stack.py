"""The checks for a stack network whose stack is continuous.

Such a stack is a pile of segments, each a length of one symbol, on an endless bottom. A push adds
a segment, and a pop removes a length from the top. The network reads the mix of symbols in the top
unit of depth. A unit's exact sum is linear in that read, so over a polytope of mixes it lies
between its values at the corners. Rounding is bounded for all mixes at once.

**Lemma (the plain stack).** Suppose that, whenever at most ρ < 1/2 of the read is off the true top,
the network makes the controller's step, and a push or a pop has a length in [1 - d, 1]. Then it is
right on every run with at most ρ/d pushes.

*Proof.* Let e be the stack's real height less the number of symbols on it. A push lowers e by at
most d, and a pop raises it by at most d. (A pop that meets the bottom empties the stack, and sets e
to 0.) Let the true top be symbol number n, pushed when e was e0, and let m be the least e since.
That symbol still fills the heights from n - 1 + e0 to n + m, and the read covers those from
n - 1 + e to n + e. So the read misses it by at most max(e0, e) - m. That is at most d times the
pushes, which are no fewer than the pops. On an empty stack the read misses the bottom by e, which
has the same bound. So a symbol keeps 1 - ρ of its length, and a popped one leaves at most ρ: the
segments longer than 1/2, which a run reports, are the machine's stack. ∎

**Lemma (the coloured stack).** The network has each stack symbol in three colours. The bottom has
colour 0. Colours are counted modulo 3, and R is 3/32. A pile *stands for* the stack s_1 ... s_h,
with s_h on top, if from the bottom up it is

    layer 0           the bottom
    layer i = 1..h    a residue of at most R, of any symbols in colour i; and on that
                      a cell of s_i in colour i, whose length is from 24/32 to 25/32
    the cover         a residue of at most R, of any symbols in colour h + 1.

Each working state of the network is a ``Phase``: a state of the controller, a colour, and perhaps a
push or a pop that it still owes. Suppose that the controller never pops its bottom, and that on
every letter, from anywhere in the box of a phase of colour c, the next tick does the following.

1. *It owes nothing.* For each symbol s, on every read of a pile whose top layer has colour c and
   the cell s (or is the bottom, if c is 0): it moves the input as the controller does on s, keeps
   the stack, and enters the phase of colour c that has the controller's next state and owes its
   push or pop.
2. *It owes a push of s.* On any read: it pushes from 24/32 to 25/32 of s in colour c + 1.
3. *It owes a pop.* For each x from 24/32 to 31/32, on every read with x in the colours c and c + 1
   and the rest in colour c - 1: it pops from x - R to x.

In 2 and 3 it holds the input, and enters the phase that has the same state, owes nothing, and has
the colour c + 1 or c - 1. A halting state that owes nothing is an ending, and has no colour. Then
the network makes each step of the controller in one or two ticks, on every word.

*Proof.* By induction on the ticks, the pile stands for the controller's stack before the push or
pop that is owed, and the phase has colour h. That is so at the start, where h is 0. For h > 0, let
x be the thickness of layer h and the cover together, so 24/32 <= x <= 25/32 + 2R = 31/32. The read
holds all of those two. Its other 1 - x <= 8/32 lies within the cell of layer h - 1, or within the
bottom. So the three parts of the read have the three colours, and 1 or 3 applies. For h = 0 the
read is the cover and the bottom, and no pop is owed.

- A tick of kind 1 leaves the pile as it is.
- After a push, the cover is the residue of a new layer h + 1, whose colour it has, and the new
  segment is that layer's cell. The new cover is empty.
- A pop of at most x leaves layer h - 1 whole. A pop of at least x - R removes the cover, which is
  thinner than that, and leaves at most R of layer h. That has colour h, so it is the new cover.

Cells are longer than 1/2 and residues are shorter, so a run reports the machine's stack. ∎

``_ColouredSweep`` checks 1, 2 and 3 in its methods ``decide``, ``push`` and ``pop``. The ledger
checks that every tick ends in the box of its phase, and ``checker.lowering`` that the controller
never pops its bottom.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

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

_COLOURS = 3
_BOTTOM = 0
_SHORTEST_CELL, _LONGEST_CELL, _RESIDUE = 24 / 32, 25 / 32, 3 / 32
# The lemma's x, cut into slices at the multiples of 1/128, which floats hold exactly.
_THICKNESSES = np.linspace(_SHORTEST_CELL, _LONGEST_CELL + 2 * _RESIDUE, 29).tolist()
_LENGTH_ERROR = 2.0 ** (2 - LENGTH_BITS)  # From the stack's rounding of a length, and from ours.

Mix = Sequence[tuple[float, Sequence[int]]]  # Shares of the read, each spread over some symbols.


class Phase(NamedTuple):
    """What a state unit of a self-correcting network stands for.

    It owes a push of the controller's symbol ``write`` if ``move`` is +1, and a pop if it is -1.
    """

    state: int
    colour: int
    move: int = 0
    write: int = KEEP


class _Blends:
    """The images of every working state's box on one letter, for mixed reads."""

    def __init__(self, net: StackNet, letter: int, invariant: Invariant, fmt: Format) -> None:
        box = flushed(invariant.boxes(np.arange(len(net.wiring.states))), fmt)
        tops = range(net.wiring.sizes[1])
        # The exact sums when the read is all one symbol: (symbols, states, units).
        pure = [sums(*net.affine((letter, top)), box, FORMATS["exact"]) for top in tops]
        self.lows = np.array([ends.low for ends in pure])
        self.highs = np.array([ends.high for ends in pure])

        magnitude = np.maximum(-box.low, box.high)
        weight = abs(net.w.fill) + float(np.abs(net.w.values.astype(np.float64)).max(initial=0))
        # The shares of a read total 1, so this bounds the total size of each unit's terms.
        self.size = weight * magnitude.sum(axis=1).max() + np.abs(net.bias.astype(np.float64))
        # Each symbol and state unit gives two terms: the matrix's fill, and the stored value. The
        # 4 more are the bias, two roundings of the read (it may be narrowed in two stages), and
        # the rounding of its product with a state unit.
        terms = 2.0 * len(tops) * (magnitude != 0).sum(axis=1).max() + 4
        self.count = np.full(net.units, terms)
        self.reach = max(weight, 1.0) * max(float(magnitude.max()), 1.0)
        self.fmt = fmt

    def image(self, states: list[int] | slice, corners: Sequence[Mix]) -> Box:
        """The units after a tick from each of ``states``, for every read between ``corners``."""
        lows, highs = self.lows[:, states], self.highs[:, states]
        # A share that is spread over some symbols gives at least the least of their sums.
        low = [sum(share * lows[some].min(axis=0) for share, some in mix) for mix in corners]
        high = [sum(share * highs[some].max(axis=0) for share, some in mix) for mix in corners]
        exact = Box(np.min(low, axis=0), np.max(high, axis=0))
        slack = own_error(self.count, self.size)
        z = computed(
            exact, self.size, self.count, slack=slack, step=0, reach=self.reach, fmt=self.fmt
        )
        return enclose("sigmoid", z.low, z.high, self.fmt)


def sweep_blurred(
    net: StackNet, controller: Controller, blur: float, invariant: Invariant, fmt: Format
) -> Ledger:
    """Push every box through every step, with up to ``blur`` of the read on wrong symbols."""
    require_wiring(net, controller)
    if not 0 < blur < 0.5:
        raise Rejected("the blur must be between 0 and 1/2")
    ledger = Ledger(net, controller.start, invariant, fmt)
    letters, tops = net.wiring.sizes
    for letter in range(letters):
        blends = _Blends(net, letter, invariant, fmt)
        for top in range(tops):
            blurred = [(1 - blur, [top]), (blur, list(range(tops)))]
            box = blends.image(slice(None), [blurred])
            ledger.command(box, controller.write[:, letter, top], controller.move[:, letter, top])
            ledger.arrive(box, controller.target[:, letter, top])
    return ledger


def covered_length(ledger: Ledger, blur: float, pushes_per_symbol: int) -> int:
    """The longest words on which the blur cannot pass ``blur``, from a closed ledger.

    A word of length L has at most ``pushes_per_symbol`` × (L + 1) pushes, counting its end.
    """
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

    ``phases`` says what each state unit stands for, in the fields of :class:`Phase`. It is only a
    claim: a wrong one makes the check fail.
    """
    claimed = [Phase(*phase) for phase in phases]
    _require_coloured_wiring(net, controller, claimed)
    sweep = _ColouredSweep(net, controller, claimed, invariant, fmt)
    alike: dict[tuple[int, int], list[int]] = defaultdict(list)
    for unit, phase in enumerate(claimed[: len(net.wiring.states)]):
        alike[phase.colour, phase.move].append(unit)
    for letter in range(net.wiring.sizes[0]):
        blends = _Blends(net, letter, invariant, fmt)
        for (colour, move), units in alike.items():
            if move > 0:
                sweep.push(blends, units, colour)
            elif move < 0:
                sweep.pop(blends, units, colour)
            else:
                sweep.decide(blends, units, colour, letter)
    return sweep.ledger


def _require_coloured_wiring(net: StackNet, controller: Controller, phases: list[Phase]) -> None:
    """It is the controller's wiring, with each stack symbol three times, and twice the steps."""
    plain, wiring = controller.wiring, net.wiring
    letters, tops = plain.devices[0].symbols, plain.devices[1].symbols
    coloured = (tops[_BOTTOM], *(symbol for symbol in tops[1:] for _ in range(_COLOURS)))
    endings = [Phase(state, 0) for state in range(len(plain.states), len(plain.names))]
    steps = min(2 * (plain.steps_per_symbol or 0), UNBOUNDED)
    if not (
        wiring.kind == plain.kind
        and [device.symbols for device in wiring.devices] == [letters, coloured]
        and wiring.endings == plain.endings
        and phases[len(wiring.states) :] == endings
        and (wiring.steps_per_symbol or 0) >= steps
    ):
        raise Rejected("the network's states, devices or symbols are not those of this machine")


def _coloured(symbol: int, colour: int) -> int:
    """The network's symbol for one of the controller's, other than the bottom."""
    return 1 + _COLOURS * (symbol - 1) + colour % _COLOURS


class _ColouredSweep:
    """The lemma's three conditions. Each method checks one, for state ``units`` of one colour."""

    def __init__(
        self,
        net: StackNet,
        controller: Controller,
        phases: list[Phase],
        invariant: Invariant,
        fmt: Format,
    ) -> None:
        self.controller, self.phases = controller, phases
        self.action = net.ports[1].forward
        self.units = {phase: unit for unit, phase in enumerate(phases)}
        self.ledger = Ledger(net, self._unit(Phase(controller.start, 0)), invariant, fmt)

    def decide(self, blends: _Blends, units: list[int], colour: int, letter: int) -> None:
        """Condition 1."""
        table, states = self.controller, [self.phases[unit].state for unit in units]
        for top in range(table.wiring.sizes[1]):
            if top == _BOTTOM and colour != 0:
                continue
            rows = (states, letter, top)
            advances, moves = table.move[rows].T
            targets, writes = table.target[rows], table.write[rows][:, 1]
            steps = zip(targets.tolist(), moves.tolist(), writes.tolist(), strict=True)
            after = [Phase(target, colour, move, write) for target, move, write in steps]
            box = blends.image(units, list(self._reads(top, colour)))
            self._expect(box, after, advance=advances)

    def push(self, blends: _Blends, units: list[int], colour: int) -> None:
        """Condition 2."""
        anything = self._symbols(0) + self._symbols(1) + self._symbols(2)
        box = blends.image(units, [[(1.0, anything)]])
        pushed = [_coloured(self.phases[unit].write, colour + 1) for unit in units]
        self._expect(box, self._paid(units, colour + 1), move=1, write=pushed)
        least, most = self._lengths(box, move=1)
        if not ((least >= _SHORTEST_CELL) & (most <= _LONGEST_CELL)).all():
            raise Rejected("a push can have the wrong length")

    def pop(self, blends: _Blends, units: list[int], colour: int) -> None:
        """Condition 3. Each slice of x is held to its worse end."""
        upper, lower = self._symbols(colour) + self._symbols(colour + 1), self._symbols(colour - 1)
        for thinnest, thickest in pairwise(_THICKNESSES):
            box = blends.image(units, [[(x, upper), (1 - x, lower)] for x in (thinnest, thickest)])
            self._expect(box, self._paid(units, colour - 1), move=-1)
            least, most = self._lengths(box, move=-1)
            if not ((least >= thickest - _RESIDUE) & (most <= thinnest)).all():
                raise Rejected("a pop can leave too much or too little")

    def _reads(self, top: int, colour: int) -> Iterator[Mix]:
        """The corners of the reads of a pile whose top layer has ``colour`` and holds ``top``."""
        above, here, below = (self._symbols(colour + shift) for shift in (1, 0, -1))
        for cover in (0, _RESIDUE):
            if top == _BOTTOM:
                yield [(cover, above), (1 - cover, [_BOTTOM])]
                continue
            shown = [_coloured(top, colour)]
            for cell, residue in product((_SHORTEST_CELL, _LONGEST_CELL), (0, _RESIDUE)):
                rest = 1 - cover - cell - residue
                yield [(cover, above), (cell, shown), (residue, here), (rest, below)]

    def _symbols(self, colour: int) -> list[int]:
        """The network's stack symbols of one colour."""
        plain = range(1, self.controller.wiring.sizes[1])
        symbols = [_coloured(symbol, colour) for symbol in plain]
        # If the machine has no stack symbol, the bottom stands in. That only allows more reads.
        if colour % _COLOURS == 0 or not symbols:
            symbols.append(_BOTTOM)
        return symbols

    def _paid(self, units: list[int], colour: int) -> list[Phase]:
        """The phases that follow a push or a pop: the same states, which now owe nothing."""
        return [Phase(self.phases[unit].state, colour % _COLOURS) for unit in units]

    def _unit(self, phase: Phase) -> int:
        if phase.state >= len(self.controller.wiring.states) and phase.move == 0:
            phase = phase._replace(colour=0)  # An ending is listed once, under colour 0.
        if phase not in self.units:
            raise Rejected("the network lacks a state")
        return self.units[phase]

    def _expect(
        self,
        box: Box,
        phases: list[Phase],
        advance: ArrayLike = 0,
        move: int = 0,
        write: ArrayLike = KEEP,
    ) -> None:
        """Each row of ``box`` must give these commands, and enter its phase."""
        writes, moves = np.full((len(phases), 2), KEEP), np.full((len(phases), 2), 0)
        moves[:, 0] = advance
        writes[:, 1], moves[:, 1] = write, move
        self.ledger.command(box, writes, moves)
        self.ledger.arrive(box, np.array([self._unit(phase) for phase in phases]))

    def _lengths(self, box: Box, move: int) -> Box:
        """Bounds on the length of each row's push, 2u - 1, or of its pop, 1 - 2u."""
        low, high = 2 * box.low[:, self.action] - 1, 2 * box.high[:, self.action] - 1
        if move < 0:
            low, high = -high, -low
        return Box(low - _LENGTH_ERROR, high + _LENGTH_ERROR)
