"""The one loop that runs every network with a stack or a tape. It holds no table of moves."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable

import numpy as np

from hardwire.device_layout import NAMELESS, Ending
from hardwire.networks.devices import WiredNet
from hardwire.results import Cells, Run, Trace, run_from_tapes, step_limit
from hardwire.support import limits
from hardwire.support.arrays import Array
from hardwire.support.errors import NetworkFault
from hardwire.support.progress import progress
from hardwire.words import Word, encode_openly

_REPORT_TICKS = 256


class Execution(ABC):
    """A network at work on one word.

    Attributes:
        recent: The units after the last few ticks, the newest last.
        letters: The word, as symbols of device 0.
    """

    def __init__(self, net: WiredNet, word: Word) -> None:
        self.wiring, self.ticks_per_step, self.ticks = net.wiring, net.ticks, 0
        self.unit_names, first = net.unit_names, net.wiring.devices[0]
        self.word, letters = encode_openly(word, net.alphabet, first.is_open)
        column = {symbol: index for index, symbol in enumerate(first.symbols)}
        self.letters = np.array([column.get(s, 0) for s in (*net.alphabet, NAMELESS)])[letters]
        self.recent: deque[Array] = deque(maxlen=net.ticks + 1)

    @abstractmethod
    def tick(self) -> None:
        """Show the network the devices, update its units, and obey its commands."""

    @abstractmethod
    def contents(self, device: int) -> tuple[list[int], int, int]:
        """A stack's symbols, top first. Or a tape's, with the first one's cell and the head's."""

    @abstractmethod
    def narrate(self) -> tuple[str, str | None]:
        """For a trace: what the network was shown on the last tick, and what it said."""

    def advance(self, ticks: int) -> None:
        """Make at least one tick, and at most ``ticks``. Stop if the network halts."""
        for _ in range(min(ticks, _REPORT_TICKS)):
            self.tick()
            if self.ending() is not None:
                break

    def ending(self) -> Ending | None:
        """The halting state whose unit is on, if there is one."""
        first = len(self.wiring.states)
        units = self.recent[-1][first : first + len(self.wiring.endings)].tolist()
        return self.wiring.endings[units.index(max(units))] if max(units) > 0.5 else None

    def state(self, steps_ago: int) -> str:
        units = self.recent[max(len(self.recent) - 1 - steps_ago * self.ticks_per_step, 0)]
        return self.wiring.names[int(units[: len(self.wiring.names)].argmax())]

    def memories(self) -> tuple[Cells, ...]:
        """The stack, or each tape. A symbol that the network sees as "other" keeps its name."""
        found = []
        for number, device in enumerate(self.wiring.devices):
            if device.kind == "stack":
                symbols = tuple(device.symbols[s] for s in self.contents(number)[0])
                found.append(Cells(kind="stack", symbols=symbols))
            elif device.kind == "tape":
                cells, offset, head = self.contents(number)
                names = (
                    device.symbols[s] or self._original(i) for i, s in enumerate(cells, offset)
                )
                found.append(Cells(kind="tape", symbols=tuple(names), offset=offset, head=head))
        return tuple(found)

    def _original(self, cell: int) -> str:
        if not 0 <= cell < len(self.word):
            raise NetworkFault("the network made up a tape symbol, so its weights are wrong.")
        return self.word[cell]


def drive(
    execution: Execution, max_steps: int | None, watch: Callable[[], None] | None = None
) -> Run:
    """Run until the network halts or is out of steps. ``watch`` is called after every tick."""
    wiring, pace, budget = execution.wiring, execution.ticks_per_step, step_limit(max_steps)
    if wiring.steps_per_symbol is not None:
        budget = wiring.steps_per_symbol * (len(execution.letters) + 1)
    with progress("running", unit="step") as report:
        while execution.ending() is None and execution.ticks < budget * pace:
            before = execution.ticks // pace
            execution.advance(1 if watch else budget * pace - execution.ticks)
            report(execution.ticks // pace - before)
            if watch:
                watch()
    ending, steps = execution.ending(), -(-execution.ticks // pace)
    if wiring.kind != "turing":
        if ending is None:
            raise NetworkFault(
                f"the network did not halt in the {budget:,} steps that its machine can need on "
                "this word, so it has gone wrong. Check it with verify."
            )
        known = wiring.kind == "pushdown" and ending.cause != "loop"
        return Run(accept=ending.accept, stack=execution.memories()[0].symbols if known else None)
    tapes, stuck = execution.memories(), ending is not None and ending.cause == "stuck"
    # Finding no move takes the network a step, but is not a move of the machine.
    extra = 1 if stuck else 0
    state, steps = execution.state(steps_ago=extra), max(steps - extra, 0)
    if ending is None:  # It is out of steps. But if the next would find no move, it has halted.
        while execution.ending() is None and execution.ticks < (budget + 1) * pace:
            execution.tick()
        following = execution.ending()
        ending = following if following is not None and following.cause == "stuck" else None
    accept = None if ending is None else ending.accept
    return run_from_tapes(
        Run(accept=accept, halts=ending is not None, steps=steps, state=state),
        [list(tape.symbols) for tape in tapes],
        [(tape.head or 0) - tape.offset for tape in tapes],
        wiring.devices[0].symbols[0],
    )


def record(execution: Execution, max_steps: int | None) -> Trace:
    """Run, and keep the units and the devices at every tick."""
    values, memories = [execution.recent[-1]], [execution.memories()]
    inputs, outputs, held = [""], list[str | None]([None]), 0

    def watch() -> None:
        nonlocal held
        values.append(execution.recent[-1])
        memories.append(execution.memories())
        held += len(values[-1]) + sum(len(cells.symbols) for cells in memories[-1])
        limits.TRACE.check(held, "a trace of this run (lower max_steps, or shorten the word)")
        (shown, said), ending = execution.narrate(), execution.ending()
        inputs.append(shown)
        outputs.append(", ".join(filter(None, [said, ending.name if ending else None])) or None)

    run = drive(execution, max_steps, watch)
    return Trace(
        unit_names=execution.unit_names,
        values=np.array(values),
        inputs=tuple(inputs),
        outputs=tuple(outputs),
        memories=() if execution.wiring.kind == "finite" else tuple(memories),
        run=run,
    )
