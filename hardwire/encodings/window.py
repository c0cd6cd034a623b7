"""WIT and CIIR: the least window, and a 2-layer output function that reads it.

The hidden layer is the leaves of a decision tree. The tree asks about the newest place of the
window first, and stops as soon as the output is certain, so a long window need not mean a large
layer. Each leaf is a gate that fires when all of its answers match.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.reduced import reduced
from hardwire.automata.table import Table
from hardwire.automata.windows import Window, least_window, window_units
from hardwire.automata.witnesses import Lookalikes
from hardwire.encodings.request import Built, Obstructed, Recipe, Request
from hardwire.encodings.threshold import Scale, gains
from hardwire.memories import lookup
from hardwire.networks.base import Layer
from hardwire.networks.floats import rounded
from hardwire.networks.matrix import Matrix
from hardwire.networks.window import window_names
from hardwire.support import limits
from hardwire.support.arrays import Bools, Ints, row_classes
from hardwire.support.budget import Budget, require_room
from hardwire.support.errors import HardwireError

_TASK = "the window's output function"
# The answers to one question. Each has the units that show it, and the runs that fit it.
_Answers = list[tuple[list[list[int]], Bools]]
_WEIGHT_BYTES = 100  # A weight, while it is still a tuple in a list.


@dataclass(frozen=True, slots=True)
class _Leaf:
    """The output when each of ``present`` has a unit on and ``absent`` has none."""

    present: tuple[list[int], ...]
    absent: list[int]
    label: int


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    """Window networks for ``machine`` at rising gains."""
    if request.output_layers not in (None, 2):
        raise HardwireError(
            "a window only copies, so its output function needs 2 layers. Leave output_layers out."
        )
    table, budget = lower(machine), Budget.default()
    window = least_window(table, budget, feedback=lookup(request.memory).part("net").feedback)
    if isinstance(window, Lookalikes):
        raise Obstructed(window)
    yield from candidates(table, window, request, budget)


def candidates(table: Table, window: Window, request: Request, budget: Budget) -> Iterator[Built]:
    """The network with this window, which must suffice, at rising gains."""
    if not window_units(window, table):
        window = Window(1)  # A network has at least one unit.
    small, classes = reduced(table)
    leaves = list(_leaves(small, classes, window, budget))
    default = np.bincount([leaf.label for leaf in leaves]).argmax()
    gates = [leaf for leaf in leaves if leaf.label != default]
    shape = len(gates), window_units(window, table)
    # A gate's sum is 1 if all of its answers match, and at most -1 otherwise.
    entries = []
    for row, gate in enumerate(gates):
        entries += [(row, unit, 2) for units in gate.present for unit in units]
        entries += [(row, unit, -2) for unit in gate.absent]
    rows, columns, values = np.array(entries).reshape(-1, 3).T
    bias = np.array([1 - 2 * len(gate.present) for gate in gates])
    said = [gate.label for gate in gates]
    # The default label scores 1, and wins unless a gate gives its own label 2.
    out = Layer(
        weights=Matrix.from_entries(
            (len(table.labels), len(gates)), said, np.arange(len(gates)), 2, "float64"
        ),
        bias=np.where(np.arange(len(table.labels)) == default, 1.0, 0.0),
    )
    names = window_names(table.alphabet, table.labels, window.inputs, window.outputs)
    fact = (
        f"{'the least window' if window.least else 'a window, perhaps not the least'}: {window}; "
        f"hidden units: {len(gates):,}"
    )
    network_class = lookup(request.memory).part("net")
    tried_gains = [1.0] if request.activation == "relu" else gains(2 * len(gates))
    for gain in tried_gains:
        scale = Scale(request.activation, gain, request.dtype)
        weights = Matrix.from_entries(shape, rows, columns, scale.on_inputs(values), request.dtype)
        net = network_class(
            alphabet=table.alphabet,
            output_labels=table.labels,
            unit_names=names,
            activation=request.activation,
            dtype=request.dtype,
            h0=rounded(np.zeros(len(names)), request.dtype),
            hidden=Layer(weights=weights, bias=scale.on_inputs(bias)),
            out=scale.readout(out),
            input_window=window.inputs,
            output_window=window.outputs,
        )
        yield Built(net, Recipe(gain=gain, facts=(fact,)))


def _leaves(table: Table, classes: Ints, window: Window, budget: Budget) -> Iterator[_Leaf]:
    """The tree. ``ends[q, y]`` says that a run from q that fits the answers can end in output y.

    No run goes on from a stuck state, so the windows after one get whatever label is cheapest.
    """
    symbols, labels = len(classes), len(table.labels)
    require_room(limits.SEARCH_BYTES, table.delta.size * labels, _TASK)
    says = table.output[:, None] == np.arange(labels)
    stuck = table.stuck()
    nodes: list[tuple[int, tuple[list[int], ...], Bools]] = [(0, (), says)]
    made = weights = 0
    with budget.search(f"building {_TASK}", "gates") as spend:
        while nodes:
            age, present, ends = nodes.pop()
            possible = np.flatnonzero(ends.any(axis=0)).tolist()
            weights += sum(map(len, present)) + symbols
            held = _WEIGHT_BYTES * weights + len(nodes) * ends.nbytes
            require_room(limits.SEARCH_BYTES, held, _TASK)
            if len(possible) == 1:
                made += 1
                require_room(limits.GATES, made, _TASK)
                spend(1)
                yield _Leaf(present, [], possible[0])
                continue
            assert age < max(window.inputs, window.outputs), "the window suffices"
            inputs = age * symbols + np.arange(symbols)
            outputs = window.inputs * symbols + age * labels + np.arange(labels)
            if ends[table.start].any():  # The word can begin here, and leave this place blank.
                absent = inputs if age < window.inputs else outputs
                yield _Leaf(present, absent.tolist(), int(ends[table.start].argmax()))
            before = ends[table.delta]  # By state, letter and output.
            before[stuck] = False
            by_letter: _Answers = [([], np.asarray(before.any(axis=1)))]
            if age < window.inputs:
                # Letters that leave the same runs possible are one answer.
                first, group = row_classes(before.swapaxes(0, 1).reshape(before.shape[1], -1))
                by_letter = [
                    ([inputs[group[classes] == number].tolist()], before[:, letter])
                    for number, letter in enumerate(first)
                ]
            by_output: _Answers = [([], np.ones_like(says[:, :1]))]
            if age < window.outputs:
                by_output = [([[unit]], says[:, [y]]) for y, unit in enumerate(outputs.tolist())]
            for (read, earlier), (said, fits) in product(by_letter, by_output):
                if (child := earlier & fits).any():
                    nodes.append((age + 1, (*present, *read, *said), child))
