"""Re-checking the witnesses that a memory cannot hold a machine, by running the machine.

A loop is repeated until the states repeat, so each check covers every number of turns. The
machine need not be minimal.

A user sees nothing after the symbol on which a transducer gets stuck, and a network is free from
there on. So a witness proves nothing if one of its words goes on after that symbol.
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
    state = _run_midway(table, table.start, prefix)[-1]
    turn_of: dict[int, int] = {}
    said: list[str | None] = []
    while state not in turn_of:
        turn_of[state] = len(said)
        said.append(table.label(_run_to_end(table, state, suffix)[-1]))
        state = _run_midway(table, state, loop)[-1]
    # From here on, ``cycle`` repeats for ever. A period that divides its length and fits one more
    # copy of it therefore fits all the outputs.
    cycle = said[turn_of[state] :]
    said += cycle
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
    one = _run_midway(table, table.start, left)[-1]
    two = _run_midway(table, table.start, right)[-1]
    met = set()
    while (one, two) not in met:
        met.add((one, two))
        end_one, end_two = _run_to_end(table, one, suffix), _run_to_end(table, two, suffix)
        turn_one, turn_two = _run_midway(table, one, loop), _run_midway(table, two, loop)
        if table.label(end_one[-1]) == table.label(end_two[-1]):
            raise Rejected("the two words can end in the same output")
        earlier_one, earlier_two = turn_one + end_one[:-1], turn_two + end_two[:-1]
        if witness.same_outputs and (table.output[earlier_one] != table.output[earlier_two]).any():
            raise Rejected("an earlier output tells the two words apart")
        one, two = turn_one[-1], turn_two[-1]


def _letters(table: Table, *words: tuple[str, ...]) -> list[list[int]]:
    return [encode(word, table.alphabet).tolist() for word in words]


def _run_midway(table: Table, state: int, letters: list[int]) -> list[int]:
    """``state``, and the state after each letter. More letters follow, so none may get stuck."""
    states = [state]
    for letter in letters:
        states.append(table.delta.item(states[-1], letter))
        if table.label(states[-1]) is None:
            raise Rejected("a word of the witness goes on after the machine is stuck")
    return states


def _run_to_end(table: Table, state: int, letters: list[int]) -> list[int]:
    """The same for the last letters of a word. The very last may get stuck."""
    states = _run_midway(table, state, letters[:-1])
    if letters:
        states.append(table.delta.item(states[-1], letters[-1]))
    return states
