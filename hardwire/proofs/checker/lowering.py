"""The check that a controller is the user's machine: that the two give the same run on every word.

A Turing controller is compared with the machine row by row.

A pushdown controller is run on symbolic input and stack, from each state that stands for one of
the machine's, until it is in such a state again or halts. Each path must be exactly what the
machine does next on the symbols that the path saw. By induction the two run alike, so the
controller goes on for ever just when the machine's lambda moves do. The summaries say from which
rows that is. They are checked against their defining equations: the finite ones are then true by
induction on their steps, and each endless one leads to another. Those rows go to an ending.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hardwire.automata.controller import NEVER, STOPS, Controller, Summaries
from hardwire.automata.pushdown import BOTTOM, DPDA
from hardwire.automata.turing import SHIFTS, TuringMachine
from hardwire.device_layout import KEEP, NAMELESS, UNBOUNDED, Device, Ending
from hardwire.proofs.checker.arithmetic import Rejected

_TABLES = ("target", "write", "move")


def check_turing(machine: TuringMachine, controller: Controller) -> None:
    """Return only if ``controller`` makes the moves of ``machine``, and halts as it does."""
    wiring, tape = controller.wiring, controller.wiring.devices[0]
    stuck, names = len(wiring.names) - 1, wiring.names[:-1]
    entered = [Ending(state, verdict, "entered") for state, verdict in machine._verdicts.items()]
    _require(
        wiring.devices == (Device("tape", tape.symbols),) * machine.tapes
        and tape.symbols[0] == machine.blank
        and sorted(tape.symbols)
        == sorted([*machine.alphabet, *[NAMELESS] * machine._has_wildcards])
        and wiring.endings == (*entered, Ending(wiring.names[-1], machine._stuck_verdict, "stuck"))
        and sorted(names) == sorted(machine.states)
        and 0 <= controller.start < stuck
        and names[controller.start] == machine.start,
        "its tapes or its states differ",
    )
    number, column = ({x: i for i, x in enumerate(items)} for items in (names, tape.symbols))
    for row in np.ndindex(len(wiring.states), *wiring.sizes):
        move = machine._move_on(names[row[0]], [tape.symbols[s] or None for s in row[1:]])
        wanted = (stuck, [KEEP] * machine.tapes, [0] * machine.tapes)
        if move is not None:
            writes = [KEEP if symbol is None else column[symbol] for symbol in move.write]
            wanted = (number[move.target], writes, [SHIFTS[shift] for shift in move.move])
        found = (
            controller.target.item(row),
            controller.write[row].tolist(),
            controller.move[row].tolist(),
        )
        _require(found == wanted, f"a move of state {names[row[0]]!r} differs")


def check_pushdown(
    machine: DPDA,
    controller: Controller,
    uncut: Controller,
    stands_for: tuple[str | None, ...],
    summaries: Summaries,
) -> None:
    """Return only if ``controller`` always halts, with the verdict and the stack of ``machine``."""
    wiring, working = controller.wiring, len(stands_for)
    endless, (advance, action) = summaries.exit == NEVER, np.moveaxis(uncut.move, -1, 0)
    cut = uncut.diverted(endless, working + 2)
    endings = [(True, "entered"), (False, "stuck"), *[(False, "loop")] * bool(endless.any())]
    _require(
        [device.symbols for device in wiring.devices]
        == [(NAMELESS, *machine.alphabet), (BOTTOM, *machine.stack_alphabet)]
        and [(ending.accept, ending.cause) for ending in wiring.endings] == endings
        and uncut.target.shape == (len(wiring.states), *wiring.sizes) == (working, *wiring.sizes)
        and ((uncut.target >= 0) & (uncut.target < working + 2)).all()
        and 0 <= controller.start == uncut.start < working
        and all(np.array_equal(getattr(controller, n), getattr(cut, n)) for n in _TABLES),
        "its devices, its endings or its tables differ",
    )
    _require(
        np.isin(advance, (0, 1)).all()
        and np.isin(action, (-1, 0, 1)).all()
        and not (advance[:, 0].any() or (action[:, :, 0] < 0).any())
        and (uncut.write[..., 0] == KEEP).all()
        and np.where(action > 0, uncut.write[..., 1] > 0, uncut.write[..., 1] == KEEP).all(),
        "it gives a command that a device cannot obey",
    )
    _check_summaries(uncut, summaries)
    _require(
        min(summaries.per_symbol()[0], UNBOUNDED) <= (wiring.steps_per_symbol or 0),
        "it is not given enough steps",
    )
    paths = _Paths(machine, uncut, stands_for)
    first = _Path(uncut.start, (), 0, (BOTTOM,), (BOTTOM,))
    for path in [first] if stands_for[uncut.start] is not None else paths.onward(first):
        found = paths.outcome(path), path.consumed, path.stack
        _require(found == (machine.start, 0, (*machine.initial_stack, BOTTOM)), "its start differs")
    for k, state in enumerate(stands_for):
        if state is not None:
            for path in paths.onward(_Path(k, (), 0, (), ())):
                _require(paths.is_right(state, path), f"a move of state {state!r} differs")


def _check_summaries(uncut: Controller, summaries: Summaries) -> None:
    for row in np.ndindex(*uncut.target.shape):
        advance, action = uncut.move[row].tolist()
        after, steps, pushes = uncut.target.item(row), 1, int(action > 0)
        if advance or after >= len(uncut.target):
            after = STOPS
        for cell in {1: (uncut.write[row][1], row[2]), 0: (row[2],), -1: ()}[action]:
            if after >= 0:
                inner = (after, row[1], cell)
                after = summaries.exit.item(inner)
                steps, pushes = steps + summaries.steps[inner], pushes + summaries.pushes[inner]
        counted = summaries.steps[row] == steps >= 1 and summaries.pushes[row] == pushes
        sound = summaries.exit[row] == after >= NEVER and (after == NEVER or counted)
        _require(sound, "its lambda runs are not as claimed")


class _Path(NamedTuple):
    """The controller has seen the input ``text`` and the ``cells`` of the stack, top first.

    It has ``consumed`` some of the text, and turned the cells into ``stack``.
    """

    state: int
    text: tuple[str, ...]
    consumed: int
    cells: tuple[str, ...]
    stack: tuple[str, ...]


class _Paths:
    def __init__(self, machine: DPDA, uncut: Controller, stands_for: tuple[str | None, ...]):
        self.machine, self.table, self.stands_for = machine, uncut, stands_for
        self.letters = {a: i for i, a in enumerate((NAMELESS, *machine.alphabet))}
        self.tops = {s: i for i, s in enumerate((BOTTOM, *machine.stack_alphabet))}
        self.top_names, self.outcomes = list(self.tops), (*stands_for, True, False)
        # A state in mid-move whose rows are all one push need not be shown anything.
        parts = [getattr(uncut, name) for name in _TABLES]
        self.blind = [
            state is None
            and uncut.move[k, 0, 0].tolist() == [0, 1]
            and all((part[k] == part[k, 0, 0]).all() for part in parts)
            for k, state in enumerate(stands_for)
        ]

    def outcome(self, path: _Path) -> str | bool | None:
        """The machine's state, or the verdict, or None in mid-move."""
        return self.outcomes[path.state]

    def onward(self, first: _Path) -> Iterator[_Path]:
        """Every way to go on, for at least one step, until there is an outcome."""
        pending = [(first, 0)]
        while pending:
            (state, text, consumed, cells, stack), steps = pending.pop()
            path, blind = _Path(state, text, consumed, cells, stack), self.blind[state]
            _require(steps <= len(self.stands_for), "it never finishes a move")
            if not blind and consumed == len(text):
                pending += [(path._replace(text=(*text, a)), steps) for a in self.letters]
            elif not blind and not stack:
                pending += [
                    (path._replace(cells=(*cells, s), stack=(s,)), steps) for s in self.tops
                ]
            else:
                shown = (0, 0) if blind else (self.letters[text[consumed]], self.tops[stack[0]])
                row = (state, *shown)
                advance, action = self.table.move[row].tolist()
                if action:
                    pushed = self.top_names[self.table.write[row][1]]
                    stack = (pushed, *stack) if action > 0 else stack[1:]
                path = _Path(self.table.target.item(row), text, consumed + advance, cells, stack)
                if path.state < len(self.stands_for) and self.stands_for[path.state] is None:
                    pending.append((path, steps + 1))
                else:
                    yield path

    def is_right(self, state: str, path: _Path) -> bool:
        """Whether the machine does just this, on every input and stack that begin as seen."""
        text, cells = path.text, path.cells
        if text[0] == NAMELESS and self.machine._qualifies(state, cells[0] == BOTTOM):
            return (self.outcome(path), path.stack) == (True, cells)
        for move in self.machine._moves_from[state]:
            read, sees = move.read, move.sees
            if read[: len(text)] == text[: len(read)] and sees[: len(cells)] == cells[: len(sees)]:
                wanted = move.target, len(read), move.push + cells[len(move.pop or ()) :]
                seen = len(read) <= len(text) and len(sees) <= len(cells)
                return seen and (self.outcome(path), path.consumed, path.stack) == wanted
        return (self.outcome(path), path.stack) == (False, cells)


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Rejected(f"the controller is not the machine: {otherwise}")
