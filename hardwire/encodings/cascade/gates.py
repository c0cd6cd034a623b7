"""From latches to threshold units.

A latch is one unit with a self-loop, fed by gates that set or reset it. A gate is a conjunction
of signals, chosen greedily; moves that cannot happen are free. The latches' rule needs the old
values of earlier latches, and a cascade shows only the new ones. Where those will not do, a clock
and two or three more units recover the old value.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial, reduce
from operator import and_, or_

import numpy as np

from hardwire.encodings.cascade.circuit import Circuit, Form, combine, letter
from hardwire.encodings.cascade.latches import Latches
from hardwire.support.arrays import Bools
from hardwire.support.budget import Budget


@dataclass(frozen=True, slots=True, eq=False)
class _Signal:
    """A form that is 1 on the moves in the bit set ``rows``, else 0. Its units are made on use."""

    rows: int
    form: Callable[[], Form]


@dataclass(frozen=True, slots=True)
class _Cube:
    """A conjunction of signals, and of the letter being among ``letters`` unless that is None."""

    rows: int
    signals: tuple[_Signal, ...]
    letters: tuple[int, ...] | None = None

    @property
    def conditions(self) -> int:
        return len(self.signals) if self.letters is None else len(self.signals) + 1


def wire(latches: Latches, labels: int, output_layers: int, budget: Budget) -> Circuit:
    """The circuit of ``latches``. With 0 output layers, it ends in a unit for each label."""
    with budget.search("wiring the cascade", "gates") as spend:
        gates = _Gates(latches, spend)
        for number in range(latches.bits.shape[1]):
            gates.add_latch(number)
        gates.add_readout(labels, output_layers)
    return gates.circuit


class _Gates:
    """Row 0 of every bit set is the start, and row ``1 + c * letters + a`` is a move."""

    def __init__(self, latches: Latches, spend: Callable[[int], None]) -> None:
        self.latches, self.spend, self.circuit = latches, spend, Circuit()
        size, letters = latches.delta.shape
        self.sources = np.append(0, np.repeat(np.arange(size), letters))
        self.targets = np.append(0, latches.delta)
        read = np.append(-1, np.tile(np.arange(letters), size))
        self.by_letter = [_bit_set(read == a) for a in range(letters)]
        self.all = (1 << len(read)) - 1
        self.values: list[_Signal] = []  # The latches and their negations.
        self.free: list[_Signal] = []  # Those, and the old values that are recovered already.
        self.costly: list[_Signal] = []  # The old values that would need new units.
        self.gates: dict[int, Form] = {}
        self.made: list[_Cube] = []  # The gates' cubes, which cost nothing to use again.

    @cached_property
    def clock(self) -> Form:
        return self.circuit.add("clock", combine(plus=1), self_weight=-2)

    def add_latch(self, number: int) -> None:
        column = self.latches.bits[:, number]
        old, new = _bit_set(column[self.sources]), _bit_set(column[self.targets])
        if self.latches.clocked and number == 0:
            self._offer(new, self.clock)
            return
        moves = self.all - 1  # Every row but the start.
        # Either the setting gates overrule the resetting ones, or the other way round. A weak gate
        # may fire wherever a strong one does. Try both ways, and keep the cheaper.
        plans = []
        for sign, wanted, before in ((1, new, old), (-1, ~new, ~old)):
            strong = self._cover(moves & wanted & ~before, moves & ~wanted)
            overruled = reduce(or_, (cube.rows for cube in strong), 0)
            weak = self._cover(moves & ~wanted & before, moves & wanted & ~overruled)
            plans.append((self._cost(strong + weak), sign, strong, weak))
        _, sign, strong, weak = min(plans, key=lambda plan: plan[0])
        terms = [(2 * sign * (len(weak) + 1), self._gate(cube)) for cube in strong]
        terms += [(-2 * sign, self._gate(cube)) for cube in weak]
        name = f"latch {number}"
        value = self.circuit.add(name, combine(*terms, plus=-1), 2, bool(column[0]))
        self._offer(new, value)
        recover = cache(partial(self._old_value, name, value, old, new))
        self.costly += self._both(old, recover)

    def _offer(self, rows: int, form: Form) -> None:
        self.values += (signals := self._both(rows, lambda: form))
        self.free += signals

    def _both(self, rows: int, form: Callable[[], Form]) -> list[_Signal]:
        return [
            _Signal(rows, form),
            _Signal(self.all ^ rows, lambda: combine((-1, form()), plus=1)),
        ]

    def _old_value(self, name: str, value: Form, old: int, new: int) -> Form:
        """One unit copies the value on odd steps, one on even. Their sum is the new plus the old.

        Copying is setting when the value is 1 and resetting when it is 0, and one threshold can do
        both only with a gate. A latch that only ever rises, or only falls, needs no gate.
        """
        made = [signal for signal in self.costly if signal.rows in (old, self.all ^ old)]
        self.free += made
        self.costly = [signal for signal in self.costly if signal not in made]
        odd, add = self.clock, self.circuit.add
        even = combine((-1, odd), plus=1)
        if not old & ~new:
            sums = [combine((2, value), (2, now), plus=-3) for now in (odd, even)]
        elif not new & ~old:
            sums = [combine((2, value), (-2, now), plus=-1) for now in (odd, even)]
        else:
            both = add(f"{name} on an odd step", combine((2, value), (2, odd), plus=-3))
            sums = [
                combine((4, both), (-2, odd), plus=-1),
                combine((4, value), (-4, both), (-2, even), plus=-1),
            ]
        copies = [
            add(f"{name} at the last {step} step", form, 2, bool(new & 1))
            for step, form in zip(("odd", "even"), sums, strict=True)
        ]
        return combine((1, copies[0]), (1, copies[1]), (-1, value))

    def add_readout(self, labels: int, output_layers: int) -> None:
        """The label that would need the most units gets no gates: it wins when none fires."""
        said = self.latches.output[self.targets]
        covers = []
        for label in range(labels):
            rows = _bit_set(said == label)
            covers.append(self._cover(rows, self.all ^ rows, readout=True))
        default = max(range(labels), key=lambda k: (self._cost(covers[k]), len(covers[k])))
        covers[default] = []
        counts = [combine(*((2, self._gate(cube)) for cube in cubes)) for cubes in covers]
        scores = [combine((1, count), plus=-1) for count in counts]
        scores[default] = combine(*((-1, count) for count in counts), plus=1)
        if output_layers == 0:
            scores = [
                self.circuit.add(f"output {label}", form, start=bool(said[0] == label))
                for label, form in enumerate(scores)
            ]
        elif output_layers == 1:
            scores[default] = {}
        self.circuit.scores = scores
        if not self.circuit.units:
            self.circuit.add("unused", combine(plus=-1))

    def _cost(self, cubes: list[_Cube]) -> int:
        """The new units that these cubes need. Recovering an old value takes up to three."""
        gates = [cube for cube in cubes if cube.conditions > 1]
        costly = {signal for cube in cubes for signal in cube.signals} - set(self.free)
        return sum(cube.rows not in self.gates for cube in gates) + 3 * len(costly)

    def _gate(self, cube: _Cube) -> Form:
        forms = [signal.form() for signal in cube.signals]
        if cube.letters is not None:
            forms.append({letter(a): 1 for a in cube.letters})
        if len(forms) <= 1:
            return forms[0] if forms else combine(plus=1)
        if cube.rows not in self.gates:
            total = combine(*((2, form) for form in forms), plus=1 - 2 * len(forms))
            name = f"gate {len(self.gates)}"
            self.made.append(cube)
            self.gates[cube.rows] = self.circuit.add(name, total, start=bool(cube.rows & 1))
        return self.gates[cube.rows]

    def _cover(self, on: int, off: int, *, readout: bool = False) -> list[_Cube]:
        """Cubes that between them fire on every row of ``on``, and on none of ``off``."""
        free = list(self.values if readout else self.free)
        made = [] if readout else [c for c in self.made if c.rows & on and not c.rows & off]
        cubes, left = [], on
        while left:
            self.spend(1)
            seed = left & -left  # The lowest row that is left.
            if fitting := [cube for cube in made if cube.rows & seed]:
                cubes.append(max(fitting, key=lambda cube: (cube.rows & left).bit_count()))
                left &= ~cubes[-1].rows
                continue
            own = None if readout else (seed.bit_length() - 2) % len(self.by_letter)
            cubes.append(cube := self._cube(seed, own, left, off, free))
            free += [signal for signal in cube.signals if signal in self.costly]
            left &= ~cube.rows
        for cube in list(cubes):
            if not on & ~reduce(or_, (other.rows for other in cubes if other is not cube), 0):
                cubes.remove(cube)
        return cubes

    def _cube(self, seed: int, own: int | None, on: int, off: int, free: list[_Signal]) -> _Cube:
        """A cube that holds the row ``seed``, whose letter is ``own``, and much of ``on``."""
        column = self.all if own is None else self.by_letter[own]
        usable = [signal for signal in free if signal.rows & seed]
        # The rows of `off` that no free signal excludes need a costly one.
        stubborn = reduce(and_, (signal.rows for signal in usable), column & off)
        while stubborn:
            options = (signal for signal in self.costly if signal.rows & seed)
            usable.append(best := min(options, key=lambda s: (s.rows & stubborn).bit_count()))
            stubborn &= best.rows
        chosen, rows = [], column
        while wrong := rows & off:
            right, before = rows & on, wrong.bit_count()
            usable = [signal for signal in usable if signal.rows & wrong != wrong]
            best = max(
                usable,
                key=lambda s: (
                    (s.rows & right).bit_count() * (before - (s.rows & wrong).bit_count())
                ),
            )
            chosen.append(best)
            rows &= best.rows
        for signal in sorted(chosen, key=lambda s: s in free):
            if not reduce(and_, (s.rows for s in chosen if s is not signal), column & off):
                chosen.remove(signal)
        rows = reduce(and_, (signal.rows for signal in chosen), self.all)
        if not rows & off:
            return _Cube(rows, tuple(chosen))
        letters = tuple(a for a, read in enumerate(self.by_letter) if not rows & read & off)
        return _Cube(rows & sum(self.by_letter[a] for a in letters), tuple(chosen), letters)


def _bit_set(flags: Bools) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
