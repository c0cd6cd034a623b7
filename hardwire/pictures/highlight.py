"""Which moves and states of a diagram a word or a witness lights up."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice

from hardwire.automata.finite import FiniteMachine
from hardwire.automata.machine import Machine
from hardwire.automata.turing import TuringMachine
from hardwire.automata.witnesses import Counting, Cycle, Lookalikes
from hardwire.pictures.graph import Graph, Move
from hardwire.pictures.scene import Witness, word_of
from hardwire.pictures.style import BLUE, GREEN, ORANGE
from hardwire.pictures.wording import outcome, quoted, short
from hardwire.support.errors import HardwireError
from hardwire.words import Word

_STEPS = "①②③④⑤⑥⑦⑧⑨⑩"
_MOVES = 200_000  # Moves that are followed, since lambda moves and loops can go on and on.


@dataclass(slots=True)
class Highlight:
    """Moves go by (source, key). ``states`` are in the order that they were visited."""

    colours: dict[tuple[int, int], str] = field(default_factory=dict)
    steps: dict[tuple[int, int], str] = field(default_factory=lambda: defaultdict(str))
    states: dict[int, None] = field(default_factory=dict)
    filled: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)

    def paint(self, moves: list[Move], colour: str) -> None:
        """A move that is already orange stays so."""
        for move in moves:
            if self.colours.get(move[:2]) != ORANGE:
                self.colours[move[:2]] = colour
            self.states.update({move.source: None, move.target: None})


def of_word(graph: Graph, machine: Machine, word: Word, max_steps: int) -> Highlight:
    run, lit = machine.run(word, max_steps=max_steps), Highlight()
    most = min(max_steps, _MOVES) if isinstance(machine, TuringMachine) else _MOVES
    moves = list(islice(graph.walk(word), most))
    lit.paint(moves, ORANGE)
    if len(moves) <= len(_STEPS):
        for step, move in zip(_STEPS, moves, strict=False):
            lit.steps[move[:2]] += step
    note = f"Orange: the machine's moves on {quoted(word, machine.alphabet)}"
    if len(moves) == _MOVES:
        note += f", up to move {_MOVES:,}"
    else:
        last = moves[-1].target if moves else graph.start
        lit.filled.add(last)
        lit.states.pop(last, None)  # So that it is the last in order.
        lit.states[last] = None
        stuck = isinstance(machine, FiniteMachine) and len(moves) < len(word)
        note += ", up to the filled state"
        if stuck:
            note += f", which has no move on {short(word[len(moves)])}"
    lit.notes.append(f"{note}. Result: {outcome(run)}.")
    return lit


def of_witness(graph: Graph, machine: Machine, witness: Witness, max_steps: int) -> Highlight:
    claim = f"Witness: {witness.explain(machine.alphabet)}."
    if isinstance(witness, Counting):
        lit = of_word(graph, machine, word_of(witness), max_steps)
        lit.notes.insert(0, claim)
        return lit
    if not isinstance(machine, FiniteMachine):
        raise HardwireError("this witness is about a finite machine. Draw it on that machine.")
    lit = Highlight(notes=[claim])
    prefixes = (witness.prefix,) if isinstance(witness, Cycle) else (witness.left, witness.right)
    for prefix in prefixes:
        _paint_loop(lit, graph, machine, prefix, witness)
    legend = "Orange: the loop, which starts from each filled state."
    if BLUE in lit.colours.values():
        legend += " Blue: the way there."
    if GREEN in lit.colours.values():
        legend += " Green: the suffix."
    lit.notes.append(legend)
    if isinstance(witness, Cycle):
        runs = (machine.run(word_of(witness, k)) for k in range(4))
        lit.notes.append(f"For k = 0, 1, 2, 3: {', '.join(map(outcome, runs))}.")
    return lit


def _paint_loop(
    lit: Highlight,
    graph: Graph,
    machine: FiniteMachine,
    prefix: tuple[str, ...],
    witness: Cycle | Lookalikes,
) -> None:
    """Repeat the loop until it starts from a state that it has started from before."""
    column = {symbol: letter for letter, symbol in enumerate(machine.alphabet)}
    machine.run(prefix + witness.loop + witness.suffix)  # Refuses another machine's symbols.

    def follow(state: int, word: Word, colour: str) -> int:
        for symbol in word:
            if state < 0 or (target := machine.table.item(state, column[symbol])) < 0:
                return -1
            lit.paint([Move(state, column[symbol], target, "")], colour)
            state = target
        return state

    state, starts = follow(graph.start, prefix, BLUE), dict[int, None]()
    while state >= 0 and state not in starts and len(starts) * len(witness.loop) < _MOVES:
        starts[state] = None
        state = follow(state, witness.loop, ORANGE)
    lit.filled.update(starts)
    for start in islice(starts, _MOVES // (len(witness.suffix) + 1)):
        follow(start, witness.suffix, GREEN)
