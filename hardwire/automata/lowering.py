"""From a machine to its controller. ``proofs.checker.lowering`` checks the result."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from hardwire.automata.controller import NEVER, Controller, Summaries, summarise
from hardwire.automata.finite import DFA
from hardwire.automata.pushdown import BOTTOM, DPDA, without_stack
from hardwire.automata.turing import SHIFTS, TuringMachine
from hardwire.device_layout import KEEP, NAMELESS, UNBOUNDED, Device, DeviceLayout, Ending
from hardwire.support import limits
from hardwire.support.errors import HardwireError

ACCEPT = Ending("ACCEPT", True, "entered")
REJECT = Ending("REJECT", False, "stuck")
LOOP = Ending("LOOP", False, "loop")


@dataclass(frozen=True, slots=True, eq=False)
class Lowered:
    """A controller and, for a pushdown automaton, the evidence that it is right.

    Attributes:
        uncut: The controller before its endless runs were diverted to ``LOOP``.
        summaries: Those of ``uncut``.
        stands_for: The machine's state for each working state, or None in the middle of a move.
    """

    controller: Controller
    uncut: Controller | None = None
    summaries: Summaries | None = None
    stands_for: tuple[str | None, ...] = ()


def lower_to_controller(machine: object) -> Lowered:
    """The controller of a DFA, a DPDA or a Turing machine."""
    if isinstance(machine, TuringMachine):
        return Lowered(_lower_turing(machine))
    if isinstance(machine, DPDA):
        return _lower_pushdown(machine, "pushdown")
    if isinstance(machine, DFA):
        return _lower_pushdown(without_stack(machine), "finite")
    raise HardwireError(
        f"a {type(machine).__name__} machine gives an output for each symbol, but a network with "
        "a stack, a tape or registers gives one verdict. Use the memory slfocc or slsocc."
    )


def _lower_turing(machine: TuringMachine) -> Controller:
    """The table is the transition function. A row with no move is stuck."""
    marks = [symbol for symbol in machine.alphabet if symbol != machine.blank]
    symbols = (machine.blank, *marks)
    if machine._has_wildcards:
        symbols = (*symbols, NAMELESS)
    endings = [Ending(state, verdict, "entered") for state, verdict in machine._verdicts.items()]
    wiring = DeviceLayout(
        kind="turing",
        devices=(Device("tape", symbols),) * machine.tapes,
        states=tuple(state for state in machine.states if state not in machine._verdicts),
        endings=(*endings, Ending("STUCK", machine._stuck_verdict, "stuck")),
    )
    number = {state: k for k, state in enumerate(wiring.names[:-1])}
    column = {symbol: s for s, symbol in enumerate(symbols)}
    table = Controller.idle(wiring, number[machine.start], target=len(number))
    for move in (move for state in wiring.states for move in machine._moves_from[state]):
        listed = [[column[symbol] for symbol in read.symbols] for read in move.read]
        seen = [
            sorted(set(column.values()).difference(some)) if read.negated else some
            for read, some in zip(move.read, listed, strict=True)
        ]
        rows = np.ix_([number[move.state]], *seen)
        table.target[rows] = number[move.target]
        table.write[rows] = [KEEP if symbol is None else column[symbol] for symbol in move.write]
        table.move[rows] = [SHIFTS[shift] for shift in move.move]
    return table


class _Place(NamedTuple):
    """A state of a pushdown controller, which moves each device by at most one symbol a step.

    It still ``owes`` pushes (top first) before it is in ``state``. Or it has begun a longer move
    out of ``state``, and has ``read`` and ``popped`` what every move that may yet apply needs.
    """

    state: str | Ending
    owes: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    popped: tuple[str, ...] = ()

    @property
    def is_mid_move(self) -> bool:
        return bool(self.owes or self.read or self.popped)

    def __str__(self) -> str:
        parts = zip(("owes", "read", "popped"), self[1:], strict=True)
        name = self.state if isinstance(self.state, str) else self.state.name
        return name + "".join(f" {verb} {' '.join(symbols)}" for verb, symbols in parts if symbols)


class _Step(NamedTuple):
    place: _Place
    advance: bool = False
    action: int = 0
    pushed: str | None = None


def _lower_pushdown(machine: DPDA, kind: str) -> Lowered:
    _require_short_moves(machine)
    letters, tops = (NAMELESS, *machine.alphabet), (BOTTOM, *machine.stack_alphabet)
    places = [_Place(machine.start, machine.initial_stack)]
    # The two endings are numbered from the end, since the places are not yet counted.
    number = {places[0]: 0, _Place(ACCEPT): -2, _Place(REJECT): -1}
    column = {None: KEEP} | {symbol: s for s, symbol in enumerate(tops)}

    def row(step: _Step) -> tuple[int, ...]:
        if step.place not in number:
            number[step.place] = len(places)
            places.append(step.place)
        return number[step.place], KEEP, column[step.pushed], step.advance, step.action

    rows = []
    for place in places:  # Grows as new places are reached.
        limits.CONTROLLER_ROWS.check(len(places) * len(letters) * len(tops), "the controller")
        if place.owes or isinstance(place.state, Ending):  # It pushes, whatever it is shown.
            rows += [row(_pushing(place.state, place.owes))] * (len(letters) * len(tops))
        else:
            rows += [row(_step(machine, place, *shown)) for shown in product(letters, tops)]
    table = np.array(rows, dtype=np.int32).reshape(len(places), len(letters), len(tops), 5)
    wiring = DeviceLayout(
        kind=kind,
        devices=(Device("input", letters), Device("stack", tops)),
        states=tuple(map(str, places)),
        endings=(ACCEPT, REJECT),
        steps_per_symbol=UNBOUNDED,
    )
    target = table[..., 0] % len(wiring.names)
    uncut = Controller(
        wiring=wiring, start=0, target=target, write=table[..., 1:3], move=table[..., 3:]
    )
    summaries = summarise(uncut)
    endless = summaries.exit == NEVER
    wiring = replace(
        wiring,
        endings=(ACCEPT, REJECT, LOOP) if endless.any() else (ACCEPT, REJECT),
        steps_per_symbol=min(summaries.per_symbol()[0], UNBOUNDED),
    )
    controller = replace(uncut.diverted(endless, len(places) + 2), wiring=wiring)
    stands_for = tuple(None if place.is_mid_move else str(place) for place in places)
    return Lowered(controller, uncut, summaries, stands_for)


def controller_size(machine: DPDA | TuringMachine) -> tuple[int, int]:
    """About how many states the controller will have, and how many rows each has."""
    if isinstance(machine, TuringMachine):
        return len(machine.states), len(machine.alphabet) ** machine.tapes
    waiting = sum(max(length - 2, 0) for length in _lengths(machine))
    rows = (len(machine.alphabet) + 1) * (len(machine.stack_alphabet) + 1)
    return len(machine.states) + waiting, rows


def _lengths(machine: DPDA) -> list[int]:
    """The length of each distinct word that the machine reads, pops or pushes at once."""
    parts = {part for move in machine.moves for part in (move.read, move.sees, move.push)}
    return [len(part) for part in (*parts, machine.initial_stack)]


def _require_short_moves(machine: DPDA) -> None:
    """A move of n symbols passes through n places, which remember n/2 of them on average."""
    lengths = _lengths(machine)
    owed = sum(length * (length - 1) // 2 for length in lengths)
    limits.OWED.check(owed, f"a machine that moves {max(lengths):,} symbols at once")


def _step(machine: DPDA, place: _Place, letter: str, top: str) -> _Step:
    """One row of the table, for a place that owes nothing."""
    state, _, read, popped = place
    assert isinstance(state, str)
    if letter == NAMELESS and not (read or popped) and machine._qualifies(state, top == BOTTOM):
        return _Step(_Place(ACCEPT))
    first_letter, first_top = (*read, letter)[0], (*popped, top)[0]
    moves = [
        move
        for move in machine._moves_on(state, first_letter, first_top)
        if _fits(move.read, read, letter) and _fits(move.sees, popped, top)
    ]
    if not moves:
        return _pushing(REJECT, popped)  # Put back what the unfinished move took.
    advance = all(len(move.read) > len(read) for move in moves)
    pop = all(len(move.pop or ()) > len(popped) for move in moves)
    move = moves[0]
    if len(move.read) > len(read) + 1 or len(move.sees) > len(popped) + 1:
        # The move needs more, so take a symbol now. `advance` or `pop` holds, because a move that
        # needs no more input would clash with one that needs no more of the stack.
        if advance:
            read = (*read, letter)
        if pop:
            popped = (*popped, top)
        return _Step(_Place(state, (), read, popped), advance, -1 if pop else 0)
    if not pop:
        return _pushing(move.target, move.push, advance)
    if move.push[-1:] == (top,):  # It would put the top straight back, so leave that there.
        return _pushing(move.target, move.push[:-1], advance)
    return _Step(_Place(move.target, move.push), advance, -1)


def _pushing(state: str | Ending, owes: tuple[str, ...], advance: bool = False) -> _Step:
    if not owes:
        return _Step(_Place(state), advance)
    return _Step(_Place(state, owes[:-1]), advance, 1, owes[-1])


def _fits(wanted: tuple[str, ...], taken: tuple[str, ...], shown: str) -> bool:
    """Whether a move that needs ``wanted`` may apply, when ``taken`` is followed by ``shown``."""
    return wanted[: len(taken) + 1] in (taken, (*taken, shown))
