"""Which memories can hold a machine."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hardwire.analysis import deciding
from hardwire.analysis.codes import encoding_findings, read_codes
from hardwire.analysis.findings import Analysis, Finding
from hardwire.api.machines import as_machine, has_room
from hardwire.automata.finite import DFA, FiniteMachine, Mealy, Moore, lower
from hardwire.automata.monoid import find_cycle, monoid_size
from hardwire.automata.pushdown import DPDA
from hardwire.automata.reduced import reduced
from hardwire.automata.turing import TuringMachine
from hardwire.encodings.fewest.build import KINDS as SEARCHED
from hardwire.memories import MEMORIES
from hardwire.proofs.checker.witnesses import check_cycle
from hardwire.proofs.search.counting import find_counting
from hardwire.support.budget import Budget, OutOfBudget
from hardwire.support.errors import HardwireError, require_choice, require_positive

DEFAULT_SECONDS = 12.0
_EXTRA = 1 / 8  # The most of the whole budget that one fact besides the verdicts may take.


def analyze(
    machine: object,
    memory: str | None = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    encoding: Mapping[str, str | Sequence[int]] | None = None,
    all_certificates: bool = False,
) -> Analysis:
    """For each memory: possible with so many units, impossible with a witness, or unknown.

    Args:
        machine: One of hardwire's machines, or one from automata-lib or AALpy.
        memory: Ask about this memory alone, which then gets more of the time.
        seconds: The time for all the searches together. What does not fit is answered unknown.
        encoding: A binary code for each state, such as ``{"even": "0", "odd": "1"}``, to ask about
            instead of all the shortest codes.
        all_certificates: List the Farkas certificate of every refuted encoding, not the first 24.
    """
    seconds = require_positive("seconds", seconds)
    if memory is not None:
        require_choice("memory", memory, deciding.NAMES)
    source = as_machine(machine)
    names = deciding.NAMES if memory is None else (memory,)
    if isinstance(source, FiniteMachine):
        return _finite(source, names, encoding, all_certificates, seconds)
    if encoding is not None:
        raise HardwireError("only a finite machine has a binary encoding. Leave out encoding.")
    return _infinite(source, names, Budget.of(seconds))


def _finite(
    machine: DFA | Moore | Mealy,
    names: tuple[str, ...],
    encoding: object,
    all_certificates: bool,
    seconds: float,
) -> Analysis:
    """Each search gets a share of what is left. Encodings and fewest units come last."""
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
    found = {}
    for name in sorted(names, key=lambda name: (MEMORIES[name].holds != "finite", name == "lrsi")):
        share = budget.share(3 / 4 if name == "lrsi" or len(names) == 1 else 1 / 4)
        if name == "lrsi":
            found[name] = deciding.cascade_finding(machine, share, star_free=bool(star_free))
        elif name in ("wit", "ciir"):
            found[name] = deciding.window_finding(machine, name, share)
        else:
            found[name] = deciding.universal_finding(machine, name, share)
    binary = encoding_findings(
        least if codes is None else table, codes, all_certificates, budget.share(1 / 2)
    )
    for name in names:
        if name in SEARCHED and found[name].verdict == "possible":
            share = extra() if len(names) > 1 else budget.share(1)
            bounds = deciding.fewest_units(machine, name, share)
            found[name] = replace(found[name], fewest_units=bounds)
    return Analysis(
        star_free=star_free,
        memories={name: found[name] for name in names},
        binary_encoding=binary,
        minimal_states=len(least.delta),
        monoid_size=size,
        cycle=cycle,
        notes=tuple(notes),
        _machine=machine,
        _own_encoding=codes is not None,
    )


def _infinite(machine: DPDA | TuringMachine, names: tuple[str, ...], budget: Budget) -> Analysis:
    """A machine with a stack or a tape may not need it, so its class alone rules nothing out."""
    weaker = deciding.unknown(
        "it does not take a Turing machine, and whether a weaker machine would do is undecidable"
    )
    if isinstance(machine, DPDA):
        weaker = _regularity(machine, budget.share(1 / 4))
    found = {}
    for name in names:
        if has_room(name, machine):
            found[name] = deciding.universal_finding(machine, name, budget.share(1 / 2))
        elif name == "ctrn" and weaker.witness:
            found[name] = deciding.unknown(
                "the language is not regular, and only finite machines have a construction"
            )
        else:
            found[name] = weaker
    return Analysis(star_free=False if weaker.witness else None, memories=found, _machine=machine)


def _regularity(machine: DPDA, budget: Budget) -> Finding:
    try:
        witness, outcome = find_counting(machine, budget), "no short words show that it is not"
    except OutOfBudget as error:
        witness, outcome = None, str(error)
    if witness is None:
        return deciding.unknown(f"it needs the language to be regular, and {outcome}")
    reason = f"{witness.explain(machine.alphabet)}, which floats cannot do without end"
    return Finding(verdict="impossible", witness=witness, reason=reason)
