"""The finite controller that pushdown automata and Turing machines are lowered to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from hardwire.device_layout import KEEP, DeviceLayout
from hardwire.support import limits
from hardwire.support.arrays import Array, Ints

STOPS, NEVER = -1, -2
_PLAIN_ROWS = 64  # Up to this many rows of a state get a rule each.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Controller:
    """A total table, indexed by a working state and then by the symbol that each device shows.

    ``target`` holds the next state. ``write`` and ``move`` hold the commands, and have one more
    axis, for the device that gets them.
    """

    wiring: DeviceLayout
    start: int
    target: Ints
    write: Ints
    move: Ints

    @classmethod
    def idle(cls, wiring: DeviceLayout, start: int, target: int) -> "Controller":
        """A table to fill in, whose every row goes to ``target`` and does nothing."""
        shape = (len(wiring.states), *wiring.sizes)
        limits.CONTROLLER_ROWS.check(max(shape[0], 1) * prod(wiring.sizes), "the controller")
        commands = (*shape, len(wiring.devices))
        return cls(
            wiring=wiring,
            start=start,
            target=np.full(shape, target, dtype=np.int32),
            write=np.full(commands, KEEP, dtype=np.int32),
            move=np.zeros(commands, dtype=np.int8),
        )

    def diverted(self, rows: Array, target: int) -> "Controller":
        """The controller in which the chosen ``rows`` go to ``target`` and do nothing."""
        return replace(
            self,
            target=np.where(rows, target, self.target),
            write=np.where(rows[..., None], KEEP, self.write),
            move=np.where(rows[..., None], 0, self.move),
        )


@dataclass(frozen=True, slots=True)
class Rule:
    """A row of the table. ``tests`` maps each device that it looks at to a symbol."""

    state: int
    tests: dict[int, int]
    target: int
    write: Ints
    move: Ints

    def name(self, wiring: DeviceLayout) -> str:
        seen = ", ".join(wiring.devices[d].label(s) for d, s in self.tests.items())
        return f"{wiring.states[self.state]} on {seen if self.tests else 'anything'}"


def rules(controller: Controller) -> Iterator[Rule]:
    """The rows of the table, with the devices left out that make no difference to them."""
    for state in range(len(controller.target)):
        parts = controller.target[state], controller.write[state], controller.move[state]
        yield from _rules(state, {}, parts)


def _rules(state: int, tests: dict[int, int], parts: Sequence[Ints]) -> Iterator[Rule]:
    """The rules for the ``parts`` of a state's table that pass ``tests``."""
    sizes = parts[0].shape
    watched = [d for d in range(len(sizes)) if any(np.diff(p, axis=d).any() for p in parts)]
    if len(watched) > 2 and prod(sizes[d] for d in watched) > _PLAIN_ROWS:
        # With many tapes, most rows are alike once a few of the tapes have been looked at.
        device = watched[0]
        for symbol in range(sizes[device]):
            rest = [part.take([symbol], axis=device) for part in parts]
            yield from _rules(state, tests | {device: symbol}, rest)
        return
    for shown in np.ndindex(*(size if d in watched else 1 for d, size in enumerate(sizes))):
        target, write, move = (part[shown] for part in parts)
        yield Rule(state, tests | {d: shown[d] for d in watched}, int(target), write, move)


@dataclass(frozen=True, slots=True, eq=False)
class Summaries:
    """For each row of a pushdown controller, the run from there while the top cell lasts.

    ``exit`` is the state that follows the cell's removal. It is ``STOPS`` if the run first
    advances the input or halts, and ``NEVER`` if it goes on for ever. ``steps`` and ``pushes``
    count what a finite run does, in Python integers, since they can be exponentially large.
    """

    exit: Ints
    steps: Array
    pushes: Array

    def per_symbol(self) -> tuple[int, int]:
        """Bounds on the steps and the pushes for each symbol of a word, and for its end.

        While the input rests on one symbol, the run is some summaries that each remove a cell,
        and then one that stops, or the one step into a loop's ending. Only a summary that stops
        leaves new cells, so its pushes bound the removals for each symbol, taken over a word.
        """
        stops, removes = self.exit == STOPS, self.exit >= 0
        cells = self.pushes[stops].max(initial=0)
        steps = self.steps[stops].max(initial=1) + cells * self.steps[removes].max(initial=0)
        return int(steps), int(cells * (1 + self.pushes[removes].max(initial=0)))


def summarise(controller: Controller) -> Summaries:
    """Follow every row, depth first. A row met again before it has finished never finishes."""
    shape = controller.target.shape
    found = Summaries(np.full(shape, NEVER), np.zeros(shape, object), np.zeros(shape, object))
    begun: set[tuple[int, ...]] = set()
    for first in np.ndindex(*shape):
        if first in begun:
            continue
        pending = [first]
        while pending:
            row = pending[-1]
            begun.add(row)
            target, (_, letter, top) = controller.target.item(row), row
            advance, action = controller.move[row].tolist()
            after = STOPS if advance or target >= shape[0] else target
            steps, pushes = 1, 0
            # The cells that must still go after this step, before the row's own top has gone.
            if action > 0:
                pushes, cells = 1, [controller.write.item((*row, 1)), top]
            elif action == 0:
                cells = [top]
            else:
                cells = []
            for cell in cells:
                if after < 0:
                    break
                inner = (after, letter, cell)
                if inner not in begun:
                    pending.append(inner)
                    break
                after = found.exit.item(inner)
                steps, pushes = steps + found.steps[inner], pushes + found.pushes[inner]
            if pending[-1] is row:  # It waits for no other row.
                found.exit[row], found.steps[row], found.pushes[row] = after, steps, pushes
                pending.pop()
    return found
