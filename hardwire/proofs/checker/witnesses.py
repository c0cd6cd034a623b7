"""Re-checking the witnesses that a memory cannot hold a machine, by running the machine.

A loop is repeated until the states repeat, so each check covers every number of turns. The
machine need not be minimal.
"""

from hardwire.automata.table import Table
from hardwire.automata.witnesses import Cycle, Lookalikes
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.words import encode


def check_cycle(table: Table, witness: Cycle, *, even: bool) -> None:
    """Return only if the output has least period ``witness.period`` > 1 in the number of loops."""
    if even and len(witness.loop) % 2:
        raise Rejected("the loop has odd length, and a cascade can count positions modulo 2")
    prefix, loop, suffix = _letters(table, witness.prefix, witness.loop, witness.suffix)
    state = _run(table, table.start, prefix)[-1]
    turn_of: dict[int, int] = {}
    said: list[str | None] = []
    while state not in turn_of:
        turn_of[state] = len(said)
        said.append(table.label(_run(table, state, suffix)[-1]))
        state = _run(table, state, loop)[-1]
    cycle = said[turn_of[state] :]
    said += cycle  # The outputs go on like this for ever, so a period that fits here always does.
    divisors = (r for r in range(1, len(cycle) + 1) if len(cycle) % r == 0)
    least = next((r for r in divisors if said[r:] == said[:-r]), None)
    if least is None:
        raise Rejected("the outputs are not periodic from the first turn on")
    if least != witness.period or least == 1:
        raise Rejected(f"the outputs have least period {least}, which proves nothing as claimed")


def check_lookalikes(table: Table, witness: Lookalikes) -> None:
    """Return only if the two words differ in their last output, after any number of loops."""
    left, right, loop, suffix = _letters(
        table, witness.left, witness.right, witness.loop, witness.suffix
    )
    if not loop:
        raise Rejected("the loop is empty")
    pair, met = tuple(_run(table, table.start, word)[-1] for word in (left, right)), set()
    while pair not in met:
        met.add(pair)
        ends, turns = ([_run(table, q, word) for q in pair] for word in (suffix, loop))
        differ = table.output[ends[0]] != table.output[ends[1]]
        if not differ[-1]:
            raise Rejected("the two words can end in the same output")
        apart = differ[:-1].any() or (table.output[turns[0]] != table.output[turns[1]]).any()
        if witness.same_outputs and apart:
            raise Rejected("an earlier output tells the two words apart")
        pair = turns[0][-1], turns[1][-1]


def _letters(table: Table, *words: tuple[str, ...]) -> list[list[int]]:
    return [encode(word, table.alphabet).tolist() for word in words]


def _run(table: Table, state: int, letters: list[int]) -> list[int]:
    states = [state]
    for letter in letters:
        states.append(table.delta.item(states[-1], letter))
    return states
