"""Taking a machine from a user, and matching it to a memory."""

from hardwire.automata.machine import KINDS, Machine, kind_of
from hardwire.errors import Impossible
from hardwire.memories import MEMORIES, lookup

_NEEDS = {"pushdown": ("a pushdown automaton", "stack"), "turing": ("a Turing machine", "tape")}


def as_machine(machine: object) -> Machine:
    """One of ours as it is, or automata-lib's or AALpy's converted."""
    if isinstance(machine, Machine):
        return machine
    from hardwire.formats.objects import convert

    return convert(machine)


def require_room(memory: str, machine: Machine) -> None:
    """Refuse a machine of a stronger class than ``memory`` is for."""
    kind = kind_of(machine)
    able = [name for name, entry in MEMORIES.items() if entry.holds in KINDS[KINDS.index(kind) :]]
    if memory not in able:
        name, device = _NEEDS[kind]
        raise Impossible(
            f"the {lookup(memory).title} ({memory}) has no {device}, "
            f"so it does not take {name}. Use the memory {' or '.join(able)}."
        )
