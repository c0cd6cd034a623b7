"""Morphett's Turing machine simulator: lines of ``state read write move next``."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from hardwire.automata.turing import Pattern, TuringMachine
from hardwire.formats.lines import quoted, records
from hardwire.formats.options import Options
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_ANY, _START = "*", "0"
_SHIFTS = {"l": "L", "r": "R", _ANY: "S"}


class _Action(NamedTuple):
    write: str
    shift: str
    target: str
    line: int


def parse(text: str, options: Options) -> TuringMachine:
    blank = options.blank or "_"
    rules = _rules(text, blank, options)
    targets = [action.target for row in rules.values() for action in row.values()]
    states = [state for state in dict.fromkeys([_START, *rules, *targets]) if state != _ANY]
    stopping = [state for state in states if state.lower().startswith("halt")]
    if _START not in rules and _ANY not in rules:
        options.doubt(
            "start",
            f"the simulator starts in state '0', which has no rule. To start in {states[1]!r}, "
            f"add the rule '0 * * * {states[1]}'.",
        )
    shared = rules.get(_ANY, {})
    limits.EXPANSION.check(len(shared) * len(states), "the rules for every state")
    verdicts = {state: state[4:].lower().strip("-_") for state in stopping}
    accepting, rejecting = ([q for q in stopping if verdicts[q] == v] for v in ("accept", "reject"))
    named = {s for row in rules.values() for read, does in row.items() for s in (read, does.write)}
    if not any(_ANY in row for row in rules.values()):
        sample = re.search(r";[^;\n]*\$INITIAL_TAPE:?(.*)", text)
        named.update(re.sub(r"[\s_]", "", sample[1]) if sample else "")
    return TuringMachine(
        [
            (state, read, None if write == _ANY else write, shift, state if to == _ANY else to)
            for state in states
            if state not in verdicts
            for read, (write, shift, to, _) in _resolved(rules.get(state, {}), shared)
        ],
        start=_START,
        blank=blank,
        accepting=accepting if accepting or rejecting else None,
        rejecting=rejecting,
        halting=[state for state in stopping if verdicts[state] not in ("accept", "reject")],
        alphabet=sorted(named - {_ANY} | {blank}) if options.alphabet is None else options.alphabet,
        states=states,
    )


def _rules(text: str, blank: str, options: Options) -> dict[str, dict[str, _Action]]:
    rules: dict[str, dict[str, _Action]] = defaultdict(dict)
    for line, fields in records(text, ";"):
        if len(fields) < 5 or fields[5:] not in ([], ["!"]):
            raise HardwireError(
                f"line {line}: {quoted(fields)} is not a rule, 'state read write move next'. "
                "Separate the five fields with spaces, and put ';' before a remark."
            )
        state, read, write, shift, target = fields[:5]
        if len(read) > 1 or len(write) > 1 or shift.lower() not in _SHIFTS:
            raise HardwireError(
                f"line {line}: in {quoted(fields)}, the read and the write must be one character "
                "each, and the move 'l', 'r' or '*'."
            )
        read, write = (blank if symbol == "_" else symbol for symbol in (read, write))
        action = _Action(write, _SHIFTS[shift.lower()], target, line)
        if (earlier := rules[state].get(read, action))[:3] != action[:3]:
            options.doubt(
                "twice",
                f"lines {earlier.line} and {line} both give a rule for state {state!r} on "
                f"{read!r}. The later one wins, as in the simulator's deterministic mode.",
            )
        rules[state][read] = action
    if not rules:
        raise HardwireError("there are no rules. Add lines of 'state read write move next'.")
    return rules


def _resolved(
    own: dict[str, _Action], shared: dict[str, _Action]
) -> Iterator[tuple[str | Pattern, _Action]]:
    """One state's moves. The priority is exact, (state, *), (*, symbol) and then (*, *)."""
    row = own if _ANY in own else own | {a: does for a, does in shared.items() if a not in own}
    exact = [symbol for symbol in row if symbol != _ANY]
    for symbol, action in row.items():
        yield TuringMachine.any_but(*exact) if symbol == _ANY else symbol, action
