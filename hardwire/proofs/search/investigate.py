"""The slower searches on a finite-state network that the quick proof did not settle."""

import time
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import islice, takewhile

from hardwire.automata.finite import FiniteMachine
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.arithmetic import Format, Rejected
from hardwire.proofs.checker.domain import Domain
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.search import Proposals, boxes, ellipsoids, layers, recent
from hardwire.proofs.search.counterexamples import likely_words, long_words, short_words
from hardwire.proofs.search.runs import Runner
from hardwire.proofs.search.suspects import Settled, Suspects
from hardwire.support.budget import Budget, OutOfBudget

_LAST_STEPS = 128  # In which a narrow failure may yet give way to a clear one.
_SHORTENING = 0.1  # The share of the time left in which a counterexample is made shorter.

_Spend = Callable[[int], None]
_Prover = Generator[None, None, Invariant]


def investigate(
    net: FiniteNet, machine: FiniteMachine, fmt: Format, budget: Budget, domain: Domain
) -> Proposals:
    """A word on which ``net`` really fails, or an invariant."""
    goal = Goal.of(net, machine, domain)
    runnable = net.astype("float64") if fmt.name == "exact" else net
    suspects, reason = Suspects(runnable, machine, goal, domain), "no invariant was found"
    runner = partial(Runner, runnable, goal, suspects.report)
    with budget.search("verifying", "steps") as spend:
        try:
            _exhaust(short_words(runner()), spend)
            suspects.in_order = False
            _exhaust(likely_words(runner()), spend)
            refuter = long_words(runner())
            if suspects.best is None:
                try:
                    yield _race(_provers(net, fmt, goal, runner), refuter, spend)
                    reason = "the checker did not confirm the invariant that was found"
                except Rejected as refusal:
                    reason = str(refusal)
            _exhaust(takewhile(lambda _: suspects.best is None, refuter), spend)
            _exhaust(islice(refuter, _LAST_STEPS), spend)
        except Settled:
            suspects.shorten(budget.share(_SHORTENING))
        except OutOfBudget:
            reason += f", and no counterexample was found. For more time, {budget.remedy}"
    if suspects.best is not None:
        yield suspects.best
    raise Rejected(reason)


def _provers(
    net: FiniteNet, fmt: Format, goal: Goal, runner: Callable[[], Runner]
) -> dict[_Prover, float]:
    """Each with its share of the time, where the long words have 1."""
    provers = {
        boxes.find(runner(), Dynamics(net, fmt, affine=False)): 1.0,
        recent.find(Dynamics(net, fmt, affine=False), goal): 6.0,
        ellipsoids.find(runner(), fmt): 6.0,
    }
    if goal.longest is not None:
        provers[layers.find(goal, Dynamics(net, fmt))] = 6.0
    return provers


def _exhaust(search: Iterator[object], spend: _Spend) -> None:
    for _ in search:
        spend(1)


def _race(provers: dict[_Prover, float], refuter: Iterator[object], spend: _Spend) -> Invariant:
    """Advance whichever search is most behind its share, until a prover returns or all give up."""
    used, refuting = dict.fromkeys(provers, 0.0), 0.0
    while True:
        prover, began = min(used, key=used.__getitem__), time.monotonic()
        if refuting < used[prover]:
            next(refuter, None)
            refuting += time.monotonic() - began
        else:
            try:
                next(prover)
                used[prover] += (time.monotonic() - began) / provers[prover]
            except StopIteration as end:
                invariant: Invariant = end.value
                return invariant
            except Rejected:
                del used[prover]
                if not used:
                    raise
        spend(1)
