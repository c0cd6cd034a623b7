"""The finding for each memory: decide, then build and certify if the budget allows."""

from collections.abc import Iterable
from dataclasses import replace

from hardwire.analysis.findings import FewestUnits, Finding
from hardwire.api.compile import compile
from hardwire.automata.finite import FiniteMachine, Mealy, Moore, lower
from hardwire.automata.machine import Machine
from hardwire.automata.monoid import find_cycle
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.automata.windows import least_window, window_units
from hardwire.automata.witnesses import Cycle, Lookalikes
from hardwire.encodings import window as windows
from hardwire.encodings.cascade import build as cascades
from hardwire.encodings.fewest import build as smallest
from hardwire.encodings.fewest.search import fewest
from hardwire.encodings.request import Built, Request
from hardwire.memories import MEMORIES
from hardwire.proofs.checker.witnesses import check_cycle, check_lookalikes
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.errors import HardwireError

_BUILD_SHARE = 1 / 6  # The most of a compile's time that was measured to go on building.

_GUARANTEES = {
    "slfocc": "state splitting holds any finite machine (Theorem 4-3)",
    "slsocc": "one unit for each state holds any finite machine (section 4.5.1)",
    "ctrn": "a clocked network holds any finite machine",
    "cpa": "its controller holds any finite machine, and with the stack any pushdown automaton",
    "ctm": "its controller holds any finite machine, and with the tape any Turing machine",
    "rational": "saturated-linear units hold any machine, in exact arithmetic",
    "lrsi": "a cascade holds any machine that has no forbidden cycle",
    "wit": "the last few symbols decide the output",
    "ciir": "the last few symbols and outputs decide the next output",
}
NAMES = tuple(name for name in MEMORIES if name in _GUARANTEES)


def unknown(reason: object) -> Finding:
    return Finding(verdict="unknown", reason=str(reason))


def _guaranteed(memory: str, obstacle: object) -> Finding:
    reason = f"{_GUARANTEES[memory]}. None was certified here, because {obstacle}"
    return Finding(verdict="possible", basis="theorem", reason=reason)


def universal_finding(machine: Machine, memory: str, budget: Budget) -> Finding:
    """For a memory that holds every machine of this class.

    A compile cannot be stopped, so it is started only if it should end in time.
    """
    if isinstance(machine, Moore | Mealy) and MEMORIES[memory].holds != "finite":
        return unknown("it is built only to give one verdict, and this machine gives many outputs")
    needed, left = _compile_seconds(machine, memory), budget.left
    late = f"that needs about {needed:,.1f} s. For more time, {budget.remedy}."
    if needed * _BUILD_SHARE >= left:
        return _guaranteed(memory, late)
    try:
        units = compile(machine, memory, certify=needed < left).units
    except HardwireError as error:
        return _guaranteed(memory, error)
    if needed < left:
        return Finding(verdict="possible", basis="certified", units=units)
    return replace(_guaranteed(memory, late), units=units)


def _compile_seconds(machine: Machine, memory: str) -> float:
    """Fitted to the slowest memory of each class, on DFAs of up to 40,000 moves and 200 symbols."""
    moves = lower(machine).delta.size if isinstance(machine, FiniteMachine) else len(machine.moves)
    if MEMORIES[memory].holds == "finite":
        return moves * (len(machine.alphabet) + 8) / 1e6
    return moves * (moves + 1000) / (8e6 if memory == "cpa" else 8e5)


def cascade_finding(machine: FiniteMachine, budget: Budget, *, star_free: bool) -> Finding:
    """A machine that is known to be ``star_free`` has no cycle at all, so none is looked for."""
    table = lower(machine)
    try:
        cycle = None if star_free else find_cycle(table, budget, even=True)
    except OutOfBudget as error:
        return unknown(error)
    if cycle is not None:
        check_cycle(table, cycle, even=True)
        return _impossible(cycle, table, ", and a cascade always settles on a loop of even length")
    return _certified(machine, "lrsi", cascades.networks(table, _request("lrsi"), budget), budget)


def window_finding(machine: FiniteMachine, memory: str, budget: Budget) -> Finding:
    table = lower(machine)
    try:
        window = least_window(table, budget, feedback=memory == "ciir")
    except OutOfBudget as error:
        return unknown(error)
    if isinstance(window, Lookalikes):
        check_lookalikes(table, window)
        return _impossible(window, table, "")
    nets = windows.candidates(table, window, _request(memory), budget)
    finding = _certified(machine, memory, nets, budget)
    return replace(finding, window=window, units=finding.units or window_units(window, table))


def fewest_units(machine: FiniteMachine, memory: str, budget: Budget) -> FewestUnits:
    found = fewest(reduced(lower(machine))[0], smallest.KINDS[memory], budget)
    if found.net is None:
        return FewestUnits(at_least=found.at_least, reason=found.reason)
    prove = MEMORIES[memory].part("prove")
    for built in smallest.candidates(lower(machine), found, _request(memory), budget):
        if prove(built.net, machine, built.net.dtype):
            return FewestUnits(
                at_least=found.at_least,
                at_most=found.units,
                reason=found.reason,
                constant_unit=built.net.units != found.units,
            )
    reason = f"a network of {found.units} units was found, but not certified"
    return FewestUnits(at_least=found.at_least, reason=reason)


def _request(memory: str) -> Request:
    return Request(memory=memory, dtype=MEMORIES[memory].dtype)


def _impossible(witness: Cycle | Lookalikes, table: Table, moral: str) -> Finding:
    reason = witness.explain(table.alphabet) + moral
    return Finding(verdict="impossible", witness=witness, reason=reason)


def _certified(
    machine: FiniteMachine, memory: str, nets: Iterable[Built], budget: Budget
) -> Finding:
    """For a memory that has been shown to hold the machine."""
    verdict, prove = None, MEMORIES[memory].part("prove")
    try:
        for built in nets:
            if verdict := prove(built.net, machine, built.net.dtype, budget):
                return Finding(verdict="possible", basis="certified", units=built.net.units)
            if not budget.left:
                break
    except HardwireError as error:
        return _guaranteed(memory, error)
    return _guaranteed(memory, getattr(verdict, "reason", None))
