"""The check that a controller is the user's machine: that the two give the same run on every word.

A Turing controller is compared with the machine row by row.

A pushdown controller is checked in two parts. The first is about the *uncut* controller, which may
go on for ever. It is run on symbolic input and stack, from each state that stands for one of the
machine's, until it is in such a state again or halts. Each path must be exactly what the machine
does next on the symbols that the path saw. By induction the two run alike, so the uncut controller
goes on for ever just when the machine's lambda moves do.

The second part is about the rows from which that happens, which the ``Summaries`` claim to know.
A row's summary follows from those of the rows that come next, and each must be what so follows. A
finite summary then counts more steps than those that it rests on, so it is true by induction. An
endless one rests on another endless one, so the run never ends. The controller itself must be the
uncut one, with just the endless rows sent to an ending.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hardwire.automata.controller import NEVER, STOPS, Controller, Summaries
from hardwire.automata.pushdown import BOTTOM, DPDA
from hardwire.automata.turing import SHIFTS, TuringMachine
from hardwire.device_layout import KEEP, NAMELESS, UNBOUNDED, Device, Ending
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.support.arrays import Bools


def check_turing(machine: TuringMachine, controller: Controller) -> None:
    """Return only if ``controller`` makes the moves of ``machine``, and halts as it does."""
    wiring, tape = controller.wiring, controller.wiring.devices[0]
    stuck, names = len(wiring.names) - 1, wiring.names[:-1]  # The last ending is for no move.
    symbols = list(machine.alphabet)
    if machine._has_wildcards:
        symbols.append(NAMELESS)
    entered = [Ending(state, verdict, "entered") for state, verdict in machine._verdicts.items()]
    _require(
        wiring.devices == (Device("tape", tape.symbols),) * machine.tapes
        and tape.symbols[0] == machine.blank
        and sorted(tape.symbols) == sorted(symbols)
        and wiring.endings == (*entered, Ending(wiring.names[-1], machine._stuck_verdict, "stuck"))
        and sorted(names) == sorted(machine.states)
        and 0 <= controller.start < stuck
        and names[controller.start] == machine.start,
        "its tapes or its states differ",
    )
    number = {name: state for state, name in enumerate(names)}
    column = {symbol: index for index, symbol in enumerate(tape.symbols)}
    for row in np.ndindex(len(wiring.states), *wiring.sizes):
        state, *shown = row
        # To the machine, None is any symbol that it does not name.
        seen = [None if tape.symbols[s] == NAMELESS else tape.symbols[s] for s in shown]
        move = machine._move_on(names[state], seen)
        if move is None:
            wanted = (stuck, [KEEP] * machine.tapes, [0] * machine.tapes)
        else:
            writes = [KEEP if symbol is None else column[symbol] for symbol in move.write]
            wanted = (number[move.target], writes, [SHIFTS[shift] for shift in move.move])
        found = (
            controller.target.item(row),
            controller.write[row].tolist(),
            controller.move[row].tolist(),
        )
        _require(found == wanted, f"a move of state {names[state]!r} differs")


def check_pushdown(
    machine: DPDA,
    controller: Controller,
    uncut: Controller,
    stands_for: tuple[str | None, ...],
    summaries: Summaries,
) -> None:
    """Return only if ``controller`` always halts, with the verdict and the stack of ``machine``."""
    _check_tables(machine, controller, uncut, len(stands_for), summaries.exit == NEVER)
    _check_commands(uncut)
    _check_summaries(uncut, summaries)
    steps, _ = summaries.per_symbol()
    allowed = controller.wiring.steps_per_symbol or 0
    _require(min(steps, UNBOUNDED) <= allowed, "it is not given enough steps")

    paths = _Paths(machine, uncut, stands_for)
    openings = [_Path(uncut.start, text=(), consumed=0, cells=(BOTTOM,), stack=(BOTTOM,))]
    if stands_for[uncut.start] is None:  # It has the initial stack to push first.
        openings = list(paths.onward(openings[0]))
    for path in openings:
        found = paths.outcome(path), path.consumed, path.stack
        _require(found == (machine.start, 0, (*machine.initial_stack, BOTTOM)), "its start differs")
    for number, state in enumerate(stands_for):
        if state is not None:
            for path in paths.onward(_Path(number, text=(), consumed=0, cells=(), stack=())):
                _require(paths.is_right(state, path), f"a move of state {state!r} differs")


def _check_tables(
    machine: DPDA, controller: Controller, uncut: Controller, working: int, endless: Bools
) -> None:
    """``controller`` is ``uncut``, with the ``endless`` rows sent to a third ending."""
    wiring = controller.wiring
    symbols = [(NAMELESS, *machine.alphabet), (BOTTOM, *machine.stack_alphabet)]
    endings = [(True, "entered"), (False, "stuck")]
    loop = working + len(endings)
    if endless.any():
        endings.append((False, "loop"))
    cut = uncut.diverted(endless, loop)
    _require(
        [device.symbols for device in wiring.devices] == symbols
        and [(ending.accept, ending.cause) for ending in wiring.endings] == endings
        and len(wiring.states) == working
        and uncut.target.shape == (working, *wiring.sizes)
        and ((uncut.target >= 0) & (uncut.target < loop)).all()
        and controller.start == uncut.start
        and 0 <= uncut.start < working
        and np.array_equal(controller.target, cut.target)
        and np.array_equal(controller.write, cut.write)
        and np.array_equal(controller.move, cut.move),
        "its devices, its endings or its tables differ",
    )


def _check_commands(uncut: Controller) -> None:
    """The tables are indexed [state, letter, top]. Letter 0 is the end, and top 0 the bottom."""
    advance, action = uncut.move[..., 0], uncut.move[..., 1]
    written, pushed = uncut.write[..., 0], uncut.write[..., 1]
    passes_the_end, pops_the_bottom = advance[:, 0].any(), (action[:, :, 0] < 0).any()
    _require(
        np.isin(advance, (0, 1)).all()
        and np.isin(action, (-1, 0, 1)).all()
        and not passes_the_end
        and not pops_the_bottom
        and (written == KEEP).all()
        and (pushed[action > 0] > 0).all()
        and (pushed[action <= 0] == KEEP).all(),
        "it gives a command that a device cannot obey",
    )


def _check_summaries(uncut: Controller, summaries: Summaries) -> None:
    _require((summaries.exit >= NEVER).all(), "its lambda runs are not as claimed")
    for row in np.ndindex(*uncut.target.shape):
        _, letter, top = row
        advance, action = uncut.move[row].tolist()
        after, steps, pushes = uncut.target.item(row), 1, 0
        if advance or after >= len(uncut.target):
            after = STOPS
        # The cells that must still go after this step, before the row's own top cell has gone.
        if action > 0:
            pushes, cells = 1, [uncut.write[row][1], top]
        elif action == 0:
            cells = [top]
        else:
            cells = []
        for cell in cells:
            if after < 0:  # It is STOPS or NEVER, and not a state.
                break
            inner = (after, letter, cell)
            after = summaries.exit.item(inner)
            steps += summaries.steps[inner]
            pushes += summaries.pushes[inner]
        counted = steps >= 1 and summaries.steps[row] == steps and summaries.pushes[row] == pushes
        _require(
            summaries.exit[row] == after and (after == NEVER or counted),
            "its lambda runs are not as claimed",
        )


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
        self.top_names = list(self.tops)
        self.outcomes = (*stands_for, True, False)  # The two endings follow the working states.
        self.only_pushes = [self._only_pushes(state) for state in range(len(stands_for))]

    def _only_pushes(self, state: int) -> bool:
        """Whether this state is in mid-move, and makes the same push whatever it is shown."""
        target, write, move = self.table.target, self.table.write, self.table.move
        return (
            self.stands_for[state] is None
            and move[state, 0, 0].tolist() == [0, 1]
            and all((part[state] == part[state, 0, 0]).all() for part in (target, write, move))
        )

    def outcome(self, path: _Path) -> str | bool | None:
        """The machine's state, or the verdict, or None in mid-move."""
        return self.outcomes[path.state]

    def onward(self, first: _Path) -> Iterator[_Path]:
        """Every way to go on, for at least one step, until there is an outcome.

        A path branches when the controller looks at a symbol that it has not seen yet.
        """
        pending = [(first, 0)]
        while pending:
            path, steps = pending.pop()
            _require(steps <= len(self.stands_for), "it never finishes a move")
            looks = not self.only_pushes[path.state]
            if looks and path.consumed == len(path.text):
                for letter in self.letters:
                    pending.append((path._replace(text=(*path.text, letter)), steps))
            elif looks and not path.stack:
                for top in self.tops:
                    pending.append((path._replace(cells=(*path.cells, top), stack=(top,)), steps))
            else:
                path = self._stepped(path)
                if self.outcome(path) is None:
                    pending.append((path, steps + 1))
                else:
                    yield path

    def _stepped(self, path: _Path) -> _Path:
        state, text, consumed, cells, stack = path
        if self.only_pushes[state]:
            row = (state, 0, 0)  # Any of its rows will do.
        else:
            row = (state, self.letters[text[consumed]], self.tops[stack[0]])
        advance, action = self.table.move[row].tolist()
        if action > 0:
            stack = (self.top_names[self.table.write[row][1]], *stack)
        elif action < 0:
            stack = stack[1:]
        return _Path(self.table.target.item(row), text, consumed + advance, cells, stack)

    def is_right(self, state: str, path: _Path) -> bool:
        """Whether the machine does just this, on every input and stack that begin as seen."""
        text, cells, outcome = path.text, path.cells, self.outcome(path)
        at_the_end, is_empty = text[0] == NAMELESS, cells[0] == BOTTOM
        if at_the_end and self.machine._qualifies(state, is_empty):
            return outcome is True and path.stack == cells
        for move in self.machine._moves_on(state, text[0], cells[0]):
            if _agree(move.read, text) and _agree(move.sees, cells):
                # The move may apply, so the path must have seen enough to know that it does.
                applies = len(move.read) <= len(text) and len(move.sees) <= len(cells)
                stack = move.push + cells[len(move.pop or ()) :]
                wanted = move.target, len(move.read), stack
                return applies and (outcome, path.consumed, path.stack) == wanted
        return outcome is False and path.stack == cells


def _agree(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether one of the two begins the other."""
    return one[: len(other)] == other[: len(one)]


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Rejected(f"the controller is not the machine: {otherwise}")
