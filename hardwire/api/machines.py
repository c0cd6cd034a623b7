"""Taking a machine from a user, and matching it to a memory."""

from hardwire.automata.machine import KINDS, Machine, kind_of
from hardwire.memories import MEMORIES, lookup
from hardwire.support.errors import Impossible

_NEEDS = {"pushdown": ("a pushdown automaton", "stack"), "turing": ("a Turing machine", "tape")}


def as_machine(machine: object) -> Machine:
    """One of ours as it is, or automata-lib's or AALpy's converted."""
    if isinstance(machine, Machine):
        return machine
    from hardwire.formats.objects import convert

    return convert(machine)


def has_room(memory: str, machine: Machine) -> bool:
    """Whether ``memory`` is for machines of this class, or of a stronger one."""
    return KINDS.index(kind_of(machine)) <= KINDS.index(lookup(memory).holds)


def require_room(memory: str, machine: Machine) -> None:
    """Refuse a machine of a stronger class than ``memory`` is for."""
    if not has_room(memory, machine):
        able = [name for name in MEMORIES if has_room(name, machine)]
        name, device = _NEEDS[kind_of(machine)]
        raise Impossible(
            f"the {lookup(memory).title} ({memory}) has no {device}, "
            f"so it does not take {name}. Use the memory {' or '.join(able)}."
        )
