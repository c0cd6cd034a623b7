"""The finding for each memory: decide, then build and certify if the budget allows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from hardwire import compiler
from hardwire.analysis.findings import FewestUnits, Finding
from hardwire.automata.finite import DFA, FiniteMachine, Mealy, Moore, lower
from hardwire.automata.lowering import controller_size
from hardwire.automata.machine import Machine
from hardwire.automata.monoid import find_cycle
from hardwire.automata.pushdown import DPDA
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.automata.turing import TuringMachine
from hardwire.automata.windows import least_window, window_units
from hardwire.automata.witnesses import Counting, Cycle, Lookalikes
from hardwire.encodings import window as windows
from hardwire.encodings.cascade import build as cascades
from hardwire.encodings.fewest import build as smallest
from hardwire.encodings.fewest.search import fewest
from hardwire.encodings.request import Built, Request
from hardwire.memories import MEMORIES
from hardwire.proofs import attempts, verdicts
from hardwire.proofs.symbols import as_kept
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.errors import HardwireError, Impossible

_BUILD_SHARE = 1 / 6  # The most of a compile's time that was measured to go on building.


@dataclass(frozen=True, slots=True)
class Question:
    """Can ``memory`` hold ``machine``? If it is known to be ``star_free``, it has no cycle."""

    machine: Machine
    memory: str
    budget: Budget
    star_free: bool = False

    @property
    def finite(self) -> FiniteMachine:
        assert isinstance(self.machine, FiniteMachine)
        return self.machine

    @property
    def request(self) -> Request:
        return Request(memory=self.memory, dtype=MEMORIES[self.memory].dtype)


def unknown(reason: object) -> Finding:
    return Finding(verdict="unknown", reason=str(reason))


def _guaranteed(memory: str, obstacle: object) -> Finding:
    reason = f"{MEMORIES[memory].guarantee}. None was certified here, because {obstacle}"
    return Finding(verdict="possible", basis="theorem", reason=reason)


def universal_finding(question: Question) -> Finding:
    """For a memory that holds every machine of this class.

    A compile cannot be stopped, so it is started only if it should end in time.
    """
    machine, memory, budget = question.machine, question.memory, question.budget
    if isinstance(machine, Moore | Mealy) and MEMORIES[memory].holds != "finite":
        return unknown("it is built only to give one verdict, and this machine gives many outputs")
    needed, left = _compile_seconds(machine, memory), budget.left
    late = f"that needs about {needed:,.1f} s. For more time, {budget.remedy}."
    if needed * _BUILD_SHARE >= left:
        return _guaranteed(memory, late)
    try:
        request = replace(question.request, budget=budget)
        net, _, verdict = compiler.build(machine, request, certify=needed < left)
    except HardwireError as error:
        return _guaranteed(memory, error)
    units = as_kept(net).counted_units
    if verdict:
        return Finding(verdict="possible", basis="certified", units=units)
    return replace(_guaranteed(memory, late), units=units)


def _compile_seconds(machine: Machine, memory: str) -> float:
    """Fitted to the slowest memory of each class, on DFAs of up to 40,000 moves and 200 symbols."""
    moves = lower(machine).delta.size if isinstance(machine, FiniteMachine) else len(machine.moves)
    if MEMORIES[memory].holds == "finite":
        return moves * (len(machine.alphabet) + 8) / 1e6
    seconds = moves * (moves + 1000) / (8e6 if MEMORIES[memory].holds == "pushdown" else 8e5)
    if isinstance(machine, DPDA | TuringMachine):  # A few moves can make a large table.
        states, rows = controller_size(machine)
        return max(seconds, states * rows * (states + 200) / 1e6)
    return seconds


def cascade_finding(question: Question) -> Finding:
    nets = cascades.networks(lower(question.finite), question.request, question.budget)
    return unless_cycle(question, partial(find_cycle, even=True), nets)


def unless_cycle(
    question: Question, find: Callable[[Table, Budget], Cycle | None], nets: Iterable[Built]
) -> Finding:
    """For a memory that holds just the machines in which ``find`` finds nothing.

    ``nets`` are the candidates for such a machine. They must be built only when asked for.
    """
    try:
        cycle = None if question.star_free else find(lower(question.finite), question.budget)
    except OutOfBudget as error:
        return unknown(error)
    if cycle is not None:
        return _impossible(question, cycle)
    return _certified(question, nets)


def window_finding(question: Question) -> Finding:
    table, budget = lower(question.finite), question.budget
    feedback = MEMORIES[question.memory].part("net").feedback
    try:
        window = least_window(table, budget, feedback=feedback)
    except OutOfBudget as error:
        return unknown(error)
    if isinstance(window, Lookalikes):
        return _impossible(question, window)
    finding = _certified(question, windows.candidates(table, window, question.request, budget))
    return replace(finding, window=window, units=finding.units or window_units(window, table))


def fewest_units(machine: DFA | Moore | Mealy, memory: str, budget: Budget) -> FewestUnits:
    found = fewest(reduced(lower(machine))[0], smallest.KINDS[memory], budget)
    if found.net is None:
        return FewestUnits(at_least=found.at_least, reason=found.reason)
    request = Question(machine, memory, budget).request
    for built in smallest.candidates(lower(machine), found, request, budget):
        if attempts.direct(built.net, machine, built.net.dtype).verdict:
            return FewestUnits(
                at_least=found.at_least,
                at_most=found.units,
                reason=found.reason,
                constant_unit=built.net.units != found.units,
            )
    reason = f"a network of {found.units} units was found, but not certified"
    return FewestUnits(at_least=found.at_least, reason=reason)


def ruled_out(answer: Impossible, reason: str) -> Finding:
    """The only finding that says impossible. It takes an answer from the verdict module."""
    assert isinstance(answer.witness, Cycle | Lookalikes | Counting)
    return Finding(verdict="impossible", witness=answer.witness, reason=reason)


def _impossible(question: Question, witness: Cycle | Lookalikes) -> Finding:
    answer = verdicts.impossible(question.memory, question.finite, witness)
    reason = witness.explain(question.machine.alphabet)
    moral = MEMORIES[question.memory].part("limitation").moral
    return ruled_out(answer, f"{reason}, and {moral}" if moral else reason)


def _certified(question: Question, nets: Iterable[Built]) -> Finding:
    """For a memory that has been shown to hold the machine."""
    reason, budget = None, question.budget
    try:
        for built in nets:
            verdict = attempts.direct(built.net, question.machine, built.net.dtype, budget).verdict
            if verdict:
                return Finding(verdict="possible", basis="certified", units=built.net.units)
            reason = verdict.reason
            if not budget.left:
                break
    except HardwireError as error:
        return _guaranteed(question.memory, error)
    return _guaranteed(question.memory, reason)
