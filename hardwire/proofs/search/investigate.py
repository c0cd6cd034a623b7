"""The slower searches on a finite-state network that the quick proof did not settle."""

import time
from collections.abc import Callable, Generator, Iterator
from itertools import islice

from hardwire.automata.finite import FiniteMachine
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.arithmetic import Format, Rejected
from hardwire.proofs.checker.domain import Domain
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.failures.finite import confirm
from hardwire.proofs.search import Proposals, boxes, layers
from hardwire.proofs.search.counterexamples import long_words, short_words
from hardwire.proofs.search.runs import Runner
from hardwire.proofs.verdicts import Counterexample
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.words import decode

_HEAD_START = 128  # Steps of the long words, in which most wrong networks fail.
_PROVING = 4  # Seconds for the proof to each second for the long words.
_NARROW = 20  # Units up to which plain boxes are not enough cheaper to be tried as well.

_Spend = Callable[[int], None]


class _Fails(Exception):
    """The network really fails on the word that is the argument."""


def investigate(
    net: FiniteNet, machine: FiniteMachine, fmt: Format, budget: Budget, domain: Domain
) -> Proposals:
    """A word on which ``net`` really fails, or an invariant."""
    goal = Goal.of(net, machine, domain)
    runnable = net.astype("float64") if fmt.name == "exact" else net
    shortest, reason = True, "no invariant of boxes was found"

    def report(letters: list[int]) -> None:
        nonlocal shortest
        if not domain.has_room(len(letters)):
            return
        if (word := domain.completed(decode(letters, net.alphabet), net.alphabet)) is not None:
            failure = confirm(runnable, machine, runnable.dtype, word)  # A batch rounds otherwise.
            if failure and (not failure.is_only_at_start or domain.holds(())):
                shortest = shortest and len(word) == len(letters)
                raise _Fails(word)
        shortest = False  # A batch reports one word, and another in it may really have failed.

    with budget.search("verifying", "steps") as spend:
        try:
            _exhaust(short_words(Runner(runnable, goal, report)), spend)
            shortest, refuter = False, long_words(Runner(runnable, goal, report))
            _exhaust(islice(refuter, _HEAD_START), spend)
            try:
                provers = [
                    boxes.find(Runner(runnable, goal, report), dynamics)
                    for dynamics in _kinds_of_region(net, fmt)
                ]
                if goal.longest is not None:
                    provers.append(layers.find(goal, Dynamics(net, fmt)))
                yield _race(provers, refuter, spend)
                reason = "the checker did not confirm the invariant that was found"
            except Rejected as refusal:
                reason = str(refusal)
            _exhaust(refuter, spend)
        except _Fails as failure:
            yield Counterexample(failure.args[0], shortest)
        except OutOfBudget:
            reason += f", and no counterexample was found. For more time, {budget.remedy}"
    raise Rejected(reason)


def _exhaust(search: Iterator[object], spend: _Spend) -> None:
    for _ in search:
        spend(1)


def _kinds_of_region(net: FiniteNet, fmt: Format) -> list[Dynamics]:
    best = Dynamics(net, fmt)
    costly = best.generators and net.units > _NARROW
    return [Dynamics(net, fmt, affine=False), best] if costly else [best]


def _race(
    provers: list[Generator[None, None, Invariant]], refuter: Iterator[object], spend: _Spend
) -> Invariant:
    """Advance whichever search has had the least time, until a prover returns or all give up."""
    used, refuting = dict.fromkeys(provers, 0.0), 0.0
    while True:
        prover, began = min(used, key=used.__getitem__), time.monotonic()
        if _PROVING * refuting < sum(used.values()):
            next(refuter, None)
            refuting += time.monotonic() - began
        else:
            try:
                next(prover)
                used[prover] += time.monotonic() - began
            except StopIteration as end:
                invariant: Invariant = end.value
                return invariant
            except Rejected:
                del used[prover]
                if not used:
                    raise
        spend(1)
