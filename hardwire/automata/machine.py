"""Any machine, and its class."""

from typing import TypeAlias

from hardwire.automata.finite import DFA, FiniteMachine, Mealy, Moore, lower
from hardwire.automata.graphs import reachable
from hardwire.automata.pushdown import DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.memories import lookup
from hardwire.support.errors import listing
from hardwire.support.sharing import FEW_SYMBOLS
from hardwire.support.text import counted

Machine: TypeAlias = DFA | Moore | Mealy | DPDA | TuringMachine

KINDS = ("finite", "pushdown", "turing")  # The weakest first.


def kind_of(machine: Machine) -> str:
    if isinstance(machine, FiniteMachine):
        return "finite"
    return "pushdown" if isinstance(machine, DPDA) else "turing"


def has_room(memory: str, machine: Machine) -> bool:
    """Whether ``memory`` is for machines of this class, or of a stronger one."""
    return KINDS.index(kind_of(machine)) <= KINDS.index(lookup(memory).holds)


def describe(machine: Machine) -> str:
    """One line on a machine, with whatever would surprise its author."""
    name = type(machine).__name__.replace("TuringMachine", "Turing")
    name += " machine" * isinstance(machine, Moore | Mealy | TuringMachine)
    facts = [
        f"{name} with {counted(len(machine.states), 'state')} over {listing(machine.alphabet)}"
    ]
    if isinstance(machine, DPDA):
        facts.append(f"accepts by {machine.accept_by}")
    elif isinstance(machine, TuringMachine):
        facts += [f"blank {machine.blank!r}"] + [f"{machine.tapes} tapes"] * (machine.tapes > 1)
    else:
        if isinstance(machine, DFA) and len(machine.alphabet) > FEW_SYMBOLS:
            machine = machine.shared().narrow
        table = lower(machine)
        if (machine.table < 0).any():
            facts.append("partial")
        if len(table.delta) != len(machine.states):
            facts.append(f"n = {len(table.delta):,} as a complete Moore machine")
        if isinstance(machine, DFA) and not table.output[reachable(table.delta, table.start)].any():
            facts.append("its language is empty")
    return "; ".join(facts)
