"""A partial finite machine as rules, each with its certainty. A missing move is unknown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hardwire.automata.finite import DFA, FiniteMachine, Mealy, Moore
from hardwire.encodings.hints.request import Hinting
from hardwire.results import ACCEPTOR_LABELS
from hardwire.support import limits
from hardwire.support.arrays import Bools, Floats, Ints
from hardwire.support.errors import HardwireError, listing

Labels = tuple[str | None, ...]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Knowledge:
    """A Moore machine with gaps.

    Row q of ``answers`` holds the state that each letter leads to, and then q's output. What is
    unknown has the certainty 0.
    """

    names: tuple[str, ...]
    alphabet: tuple[str, ...]
    labels: Labels
    start: int
    answers: Ints
    certainty: Floats
    fixed: Bools

    @property
    def summary(self) -> str:
        moves = self.certainty[:, :-1]
        return f"{np.count_nonzero(moves):,} of {moves.size:,} moves are wired"


def knowledge(machine: FiniteMachine, hinting: Hinting) -> Knowledge:
    """A rule is named (state, symbol) for a move, and by the state alone for its output."""
    number = {state: q for q, state in enumerate(machine.states)}
    column = {symbol: a for a, symbol in enumerate(machine.alphabet)}
    known = np.c_[machine.table >= 0, np.ones(len(number), dtype=bool)]

    def find(rule: Any) -> tuple[int, int]:
        match rule:
            case str(state) if state in number and not isinstance(machine, Mealy):
                return number[state], -1
            case (str(state), str(symbol)) if state in number and symbol in column:
                if known[number[state], column[symbol]]:
                    return number[state], column[symbol]
        outputs = "" if isinstance(machine, Mealy) else ", or a state for its output"
        raise HardwireError(
            f"the machine has no rule {rule!r:.80}. Name one of its moves as (state, symbol)"
            f"{outputs}. Its states are {listing(machine.states)}."
        )

    certainty, fixed = hinting.weigh(known, find)
    names, source, delta, said = _as_moore(machine)
    labels = _labels(machine, said, hinting.output_labels)
    place = {label: k for k, label in enumerate(labels)}
    answers = np.c_[delta, [place[label] for label in said]]
    certainty, fixed = certainty[source], fixed[source]
    start = number[machine.start]
    if isinstance(machine, Mealy):
        # An output belongs to its move. Of a state that no known move enters, none is known.
        certainty[:, -1] = [label is not None for label in said]
        certainty[0, -1], start = 1, 0
        fixed[delta[fixed[:, :-1]], -1] = True
    return Knowledge(
        names=names,
        alphabet=machine.alphabet,
        labels=labels,
        start=start,
        answers=answers,
        certainty=certainty,
        fixed=fixed,
    )


def _as_moore(machine: FiniteMachine) -> tuple[tuple[str, ...], Ints, Ints, Sequence[str | None]]:
    """The names of the states, the machine's own state for each, the moves and the outputs.

    Unlike a compiled machine, this keeps the states that no known move reaches, and adds none
    that is dead.
    """
    states = machine.states
    if isinstance(machine, DFA):
        accepting = set(machine.accepting)
        said = ["accept" if state in accepting else "reject" for state in states]
        return states, np.arange(len(states)), machine.table, said
    if isinstance(machine, Moore):
        return states, np.arange(len(states)), machine.table, list(machine.outputs.values())
    moves, number = machine.transitions, {state: q for q, state in enumerate(states)}
    arrivals = [move for row in moves.values() for move in row.values()]
    entered = {state for state, _ in arrivals}
    pairs = [(machine.start, None), *arrivals, *((q, None) for q in states if q not in entered)]
    place = {pair: k for k, pair in enumerate(dict.fromkeys(pairs))}
    limits.TRANSITIONS.check(len(place) * len(machine.alphabet), "the machine")
    source = np.array([number[state] for state, _ in place])
    after = [[place.get(moves[q].get(a, ()), -1) for a in machine.alphabet] for q in states]
    names = tuple(state if label is None else f"{state}/{label}" for state, label in place)
    return names, source, np.array(after, dtype=int)[source], [label for _, label in place]


def _labels(machine: FiniteMachine, said: Sequence[str | None], given: Labels | None) -> Labels:
    if isinstance(machine, DFA):
        if given not in (None, ACCEPTOR_LABELS):
            raise HardwireError("a DFA only rejects or accepts. Leave out output_labels.")
        return ACCEPTOR_LABELS
    used = sorted({label for label in said if label is not None})
    chosen = used if given is None else [label for label in given if label is not None]
    if missing := sorted(set(used) - set(chosen)):
        raise HardwireError(f"the machine gives {listing(missing)}. Add them to output_labels.")
    return (*chosen, None)
