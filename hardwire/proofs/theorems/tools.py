"""What the checks share: the library's builders and checkers, and all the small machines."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from hardwire.automata.finite import FiniteMachine, Moore
from hardwire.automata.machine import Machine
from hardwire.encodings.request import Built, Request
from hardwire.memories import MEMORIES
from hardwire.proofs import verdicts
from hardwire.proofs.attempts import direct
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.patterns import Certificate
from hardwire.proofs.search.patterns import find
from hardwire.proofs.theorems.claims import Failed
from hardwire.results import Verdict

SECONDS = 60  # The budget of a search that takes milliseconds, so that a slow machine cannot fail.


def built(machine: Machine, memory: str, **options: Any) -> Built:
    """The builder's first network: the one with the least gain that the bounds allow."""
    entry = MEMORIES[memory]
    request = Request(
        memory=memory, dtype="exact" if entry.dtype == "exact" else "float64", **options
    )
    first: Built = next(entry.part("build")(machine, request))
    return first


def certify(net: Any, machine: Machine) -> None:
    """Require a certificate for every input, in real arithmetic on the stored weights."""
    verdict = _verdict(net, machine)
    if not verdict:
        refusal = verdict.reason or f"it is wrong on {verdict.counterexample}"
        moves = machine.transitions if isinstance(machine, FiniteMachine) else machine.moves
        raise Failed(f"the {net.memory} network for {moves} is not certified: {refusal}")


def _verdict(net: Any, machine: Machine) -> Verdict:
    if type(net) not in Certificate.covers:
        return direct(net, machine, "exact").verdict
    try:
        proof = replace(find(net), with_noise=False)
    except Rejected as refusal:
        return verdicts.unknown("exact", refusal)
    return verdicts.judge(net, machine, "exact", proof, lambda _: None)


def certified(machine: Machine, memory: str, **options: Any) -> Any:
    net = built(machine, memory, **options).net
    certify(net, machine)
    return net


def small_tables(most: int = 3) -> Iterator[list[tuple[int, ...]]]:
    """Each two-letter transition table whose states are all reachable, once up to their names.

    Read row by row, such a table first mentions its states in order, each before its own row.
    """
    for size in range(1, most + 1):
        for cells in product(range(size), repeat=2 * size):
            if all(state in cells[: 2 * state] for state in range(1, size)):
                firsts = [cells.index(state) for state in range(1, size)]
                if firsts == sorted(firsts):
                    yield list(zip(cells[::2], cells[1::2], strict=True))


def moore(rows: list[tuple[int, ...]], outputs: tuple[int, ...] | None = None) -> Moore:
    """By default each state outputs its own number, so a right output means a right state."""
    moves = {str(q): {str(a): str(r) for a, r in enumerate(row)} for q, row in enumerate(rows)}
    said = range(len(rows)) if outputs is None else outputs
    return Moore(moves, start="0", outputs=dict(zip(moves, map(str, said), strict=True)))


def random_word(machine: Machine, random: np.random.Generator, longest: int) -> list[str]:
    letters = random.integers(len(machine.alphabet), size=random.integers(longest + 1))
    return [machine.alphabet[letter] for letter in letters]
