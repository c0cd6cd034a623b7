"""The witness if there is one, else the smaller of the circuits."""

from collections.abc import Iterator

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.monoid import find_cycle
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.budget import Budget
from hardwire.encodings.cascade.circuit import Circuit, candidates
from hardwire.encodings.cascade.latches import holonomy, thermometer
from hardwire.encodings.cascade.wiring import wire
from hardwire.encodings.fewest import build as fewest
from hardwire.encodings.request import Built, Request
from hardwire.errors import HardwireError, Impossible

# Configurations for each state from which the thermometer is taken without a comparison. On
# MLRegTest's piecewise-testable file, holonomy has 5 for each and already 2.6 times the units.
_OUTGROWN = 8


def build(
    machine: FiniteMachine, request: Request, budget: Budget | None = None
) -> Iterator[Built]:
    """Cascades for ``machine`` at rising gains."""
    if request.activation == "relu":
        raise HardwireError(
            "a cascade's latches need a bounded activation. Use 'sigmoid' or 'tanh', not 'relu'."
        )
    table, budget = lower(machine), budget or Budget.default()
    if cycle := find_cycle(table, budget, even=True):
        raise Impossible(
            f"no cascade can hold this machine: {cycle.explain(table.alphabet)}. A cascade always "
            "settles when it is fed a loop of even length over and over. Use memory 'slfocc'.",
            cycle,
        )
    if request.fewest_units:
        yield from fewest.build(machine, request, budget)
        return
    small, classes = reduced(table)
    layers = 1 if request.output_layers is None else request.output_layers
    circuit = smallest_circuit(small, layers, budget)
    assert circuit is not None, "a machine with no forbidden cycle has a cascade"
    yield from candidates(circuit, table, classes, request, ())


def smallest_circuit(table: Table, output_layers: int, budget: Budget) -> Circuit | None:
    """A threshold cascade for a minimal machine, or None if the decomposition meets a cycle."""
    if ordered := thermometer(table):
        found = [ordered, holonomy(table, budget, clocked=False, most=_OUTGROWN * len(table.delta))]
    else:
        found = [holonomy(table, budget, clocked=False) or holonomy(table, budget, clocked=True)]
    circuits = [wire(item, len(table.labels), output_layers, budget) for item in found if item]
    return min(circuits, key=lambda circuit: len(circuit.needed()), default=None)
