"""The slower searches on a finite-state network that the quick proof did not settle."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.table import Table
from hardwire.networks.base import FiniteNet
from hardwire.networks.window import WindowNet
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Rejected, assumptions
from hardwire.proofs.checker.invariant import Certificate, Dynamics, check
from hardwire.proofs.search import boxes
from hardwire.proofs.search.counterexamples import long_words, short_words
from hardwire.proofs.search.runs import Runner
from hardwire.results import Verdict
from hardwire.simulation.finite import run
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.words import encode

NOT_SHORTEST = "a shorter counterexample may exist"

_HEAD_START = 128  # Steps of the long words, in which most wrong networks fail.
_PROVING = 4  # Seconds for the proof to each second for the long words.
_NARROW = 20  # Units up to which plain boxes are not enough cheaper to be tried as well.

_Spend = Callable[[int], None]


class _Fails(Exception):
    """The network really fails on the word that is the argument."""


def investigate(net: FiniteNet, machine: FiniteMachine, arithmetic: str, seconds: float) -> Verdict:
    """Refute ``net`` with a word on which it really fails, or certify it by an invariant."""
    table, budget = lower(machine).in_order(net.alphabet), Budget.of(seconds)
    runnable = net.astype("float64") if arithmetic == "exact" else net
    shortest, reason = True, "no invariant of boxes was found"

    def report(letters: list[int]) -> None:
        nonlocal shortest
        word = tuple(net.alphabet[letter] for letter in letters)
        if run(runnable, word) != machine.run(word):  # A batch may have rounded differently.
            raise _Fails(word)
        shortest = False  # A batch reports one word, and another in it may really have failed.

    with np.errstate(all="ignore"), budget.search("verifying", "steps") as spend:
        try:
            _exhaust(short_words(Runner(runnable, table, report)), spend)
            shortest, refuter = False, long_words(Runner(runnable, table, report))
            _exhaust(islice(refuter, _HEAD_START), spend)
            try:
                provers = {
                    dynamics: boxes.find(Runner(runnable, table, report), dynamics)
                    for dynamics in _kinds_of_region(net, arithmetic)
                }
                return _certified(table, *_race(provers, refuter, spend), spend)
            except Rejected as refusal:
                reason = str(refusal)
            _exhaust(refuter, spend)
        except _Fails as failure:
            (word,) = failure.args
            exact = arithmetic == "exact" and _fails_exactly(net, table, word, spend)
            return Verdict(
                status="refuted",
                arithmetic="exact" if exact else runnable.dtype,
                counterexample=word,
                details=() if shortest else (NOT_SHORTEST,),
            )
        except OutOfBudget:
            reason += f", and no counterexample was found. For more time, {budget.remedy}"
    return Verdict(status="unknown", arithmetic=arithmetic, reason=reason)


def _exhaust(search: Iterator[object], spend: _Spend) -> None:
    for _ in search:
        spend(1)


def _kinds_of_region(net: FiniteNet, arithmetic: str) -> list[Dynamics]:
    if isinstance(net, WindowNet):
        raise Rejected("a window has no other proof")
    best = Dynamics(net, FORMATS[arithmetic])
    costly = best.generators and net.units > _NARROW
    return [Dynamics(net, best.fmt, affine=False), best] if costly else [best]


def _race(
    provers: dict[Dynamics, Generator[None, None, Certificate]],
    refuter: Iterator[object],
    spend: _Spend,
) -> tuple[Dynamics, Certificate]:
    """Advance whichever search has had the least time, until a prover returns or all give up."""
    used, refuting = dict.fromkeys(provers, 0.0), 0.0
    while True:
        dynamics, began = min(used, key=used.__getitem__), time.monotonic()
        if _PROVING * refuting < sum(used.values()):
            next(refuter, None)
            refuting += time.monotonic() - began
        else:
            try:
                next(provers[dynamics])
                used[dynamics] += time.monotonic() - began
            except StopIteration as end:
                return dynamics, end.value
            except Rejected:
                del used[dynamics]
                if not used:
                    raise
        spend(1)


def _certified(table: Table, dynamics: Dynamics, found: Certificate, spend: _Spend) -> Verdict:
    return Verdict(
        status="certified",
        arithmetic=dynamics.fmt.name,
        margin=check(dynamics, table, found, spend),
        assumptions=assumptions(dynamics.fmt.name, dynamics.net.activation),
        details=(f"invariant: {len(found.states):,} boxes",),
    )


def _fails_exactly(net: FiniteNet, table: Table, word: tuple[str, ...], spend: _Spend) -> bool:
    """Whether another label provably wins after ``word`` in real arithmetic too."""
    with suppress(Rejected, OutOfBudget):
        dynamics, start = Dynamics(net, FORMATS["exact"]), net.h0.astype(np.float64)[None]
        region, letters = dynamics.region(Box(start, start)), encode(word, net.alphabet)
        for letter in letters:
            region = dynamics.step(region, letter[None])
            spend(1)
        said = net.astype("float64").scores(region.centre).argmax(axis=1)
        wanted = table.output_among(net.output_labels)[table.walk(letters)[-1]]
        return bool(said[0] != wanted and dynamics.leads(region, said)[0] > 0)
    return False
