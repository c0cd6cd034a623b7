"""The witness if there is one, else the smaller of the circuits."""

from collections.abc import Iterator

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.monoid import find_cycle
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.encodings.cascade.circuit import Circuit, candidates
from hardwire.encodings.cascade.gates import wire
from hardwire.encodings.cascade.latches import holonomy, thermometer
from hardwire.encodings.request import Built, Obstructed, Request
from hardwire.support.budget import Budget
from hardwire.support.errors import HardwireError

# Where a thermometer is at hand, holonomy is given up once it has this many more configurations
# than states. With 127 more, on MLRegTest's piecewise-testable file, it has over twice the units.
_SURPLUS = 300


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    """Cascades for ``machine`` at rising gains."""
    if request.activation == "relu":
        raise HardwireError(
            "a cascade's latches need a bounded activation. Use 'sigmoid' or 'tanh', not 'relu'."
        )
    table, budget = lower(machine), Budget.default()
    if cycle := find_cycle(table, budget, even=True):
        raise Obstructed(cycle)
    if request.fewest_units:
        from hardwire.encodings.fewest import build as fewest  # It loads scipy's solvers.

        yield from fewest.build(machine, request, budget)
        return
    yield from networks(table, request, budget)


def networks(table: Table, request: Request, budget: Budget) -> Iterator[Built]:
    """The same, for a machine that is known to have no forbidden cycle."""
    small, classes = reduced(table)
    layers = 1 if request.output_layers is None else request.output_layers
    circuit = smallest_circuit(small, layers, budget)
    assert circuit is not None, "a machine with no forbidden cycle has a cascade"
    yield from candidates(circuit, table, classes, request)


def smallest_circuit(table: Table, output_layers: int, budget: Budget) -> Circuit | None:
    """A threshold cascade for a minimal machine, or None if the decomposition meets a cycle."""
    if ordered := thermometer(table):
        found = [ordered, holonomy(table, budget, clocked=False, most=len(table.delta) + _SURPLUS)]
    else:
        found = [holonomy(table, budget, clocked=False) or holonomy(table, budget, clocked=True)]
    circuits = [wire(item, len(table.labels), output_layers, budget) for item in found if item]
    return min(circuits, key=lambda circuit: len(circuit.needed()), default=None)
