"""Taking a machine from a user."""

from hardwire.automata.machine import Machine


def as_machine(machine: object) -> Machine:
    """One of ours as it is, or automata-lib's or AALpy's converted."""
    if isinstance(machine, Machine):
        return machine
    from hardwire.formats.objects import convert

    return convert(machine)
