"""Asking about every memory, and sharing the time between the questions."""

from dataclasses import replace

from hardwire.analysis import deciding
from hardwire.analysis.codes import encoding_findings, read_codes
from hardwire.analysis.deciding import Question
from hardwire.analysis.findings import Analysis, Finding
from hardwire.analysis.groups import simple_groups
from hardwire.automata.finite import DFA, Mealy, Moore, lower
from hardwire.automata.machine import has_room
from hardwire.automata.monoid import find_cycle, monoid_size
from hardwire.automata.pushdown import DPDA
from hardwire.automata.reduced import reduced
from hardwire.automata.turing import TuringMachine
from hardwire.automata.witnesses import Counting
from hardwire.encodings.fewest.build import KINDS as SEARCHED
from hardwire.memories import MEMORIES
from hardwire.proofs import verdicts
from hardwire.proofs.checker.witnesses import check_cycle
from hardwire.proofs.search.counting import find_counting
from hardwire.support.budget import Budget, OutOfBudget

NAMES = tuple(name for name, entry in MEMORIES.items() if "analyze" not in entry.refusals)
_EXTRA = 1 / 8  # The most of the whole budget that one fact besides the verdicts may take.


def of_finite(
    machine: DFA | Moore | Mealy,
    names: tuple[str, ...],
    encoding: object,
    all_certificates: bool,
    seconds: float,
) -> Analysis:
    """Each search gets a share of what is left.

    The classical memories come first, then encodings and fewest units, then the groups, and then
    the other memories. A memory that is asked about alone comes first, whichever it is.
    """
    table = lower(machine)
    codes = None if encoding is None else read_codes(encoding, table)
    small, classes = reduced(table)
    least = replace(small, alphabet=table.alphabet, delta=small.delta[:, classes])
    budget, notes = Budget.of(seconds), []

    def extra() -> Budget:
        return Budget.of(min(budget.left, _EXTRA * seconds))

    try:
        cycle = find_cycle(table, budget.share(1 / 2), even=False)
        star_free: bool | None = cycle is None
    except OutOfBudget as error:
        cycle, star_free = None, None
        notes.append(str(error))
    if cycle is not None:
        check_cycle(table, cycle, even=False)
    try:
        size = monoid_size(table, extra())
    except OutOfBudget as error:
        size = None
        notes.append(str(error))

    def answer(name: str, at_least: float = 0) -> Finding:
        entry = MEMORIES[name]
        share = budget.share(3 / 4 if len(names) == 1 else max(entry.effort, at_least))
        finding: Finding = entry.part("finding")(Question(machine, name, share, bool(star_free)))
        return finding

    classical = [name for name in names if MEMORIES[name].is_classical or len(names) == 1]
    classical.sort(key=lambda name: (MEMORIES[name].holds != "finite", MEMORIES[name].effort))
    found = {name: answer(name) for name in classical}
    binary = encoding_findings(
        least if codes is None else table, codes, all_certificates, budget.share(1 / 2)
    )
    for name in classical:
        if name in SEARCHED and found[name].verdict == "possible":
            share = extra() if len(names) > 1 else budget.share(1)
            bounds = deciding.fewest_units(machine, name, share)
            found[name] = replace(found[name], fewest_units=bounds)
    try:
        groups = [] if star_free else simple_groups(table, extra())
    except OutOfBudget as error:
        groups = None
        notes.append(str(error))
    others = [name for name in names if name not in classical]
    for place, name in enumerate(others):
        found[name] = answer(name, at_least=1 / (len(others) - place))
    return Analysis(
        star_free=star_free,
        memories={name: found[name] for name in names},
        binary_encoding=binary,
        minimal_states=len(least.delta),
        monoid_size=size,
        cycle=cycle,
        solvable=None if groups is None else all(group.is_cyclic for group in groups),
        simple_groups=None if groups is None else tuple(group.name for group in groups),
        notes=tuple(notes),
        _machine=machine,
        _own_encoding=codes is not None,
    )


def of_infinite(machine: DPDA | TuringMachine, names: tuple[str, ...], budget: Budget) -> Analysis:
    """A machine with a stack or a tape may not need it, so its class alone rules nothing out."""
    witness = None
    doubt = (
        "it does not take a Turing machine, and whether a weaker machine would do is undecidable"
    )
    if isinstance(machine, DPDA):
        witness, doubt = _regularity(machine, budget.share(1 / 4))
    found = {}
    for name in names:
        if has_room(name, machine):
            found[name] = deciding.universal_finding(Question(machine, name, budget.share(1 / 2)))
        elif witness is None or not isinstance(machine, DPDA):
            found[name] = deciding.unknown(doubt)
        elif MEMORIES[name].is_finite_state:
            reason = f"{witness.explain(machine.alphabet)}, which floats cannot do without end"
            found[name] = deciding.ruled_out(verdicts.not_regular(name, machine, witness), reason)
        else:
            found[name] = deciding.unknown(
                "the language is not regular, and only finite machines have a construction"
            )
    return Analysis(star_free=False if witness else None, memories=found, _machine=machine)


def _regularity(machine: DPDA, budget: Budget) -> tuple[Counting | None, str]:
    """A witness that the language is not regular, and what to say if there is none."""
    try:
        witness, outcome = find_counting(machine, budget), "no short words show that it is not"
    except OutOfBudget as error:
        witness, outcome = None, str(error)
    return witness, f"it needs the language to be regular, and {outcome}"
