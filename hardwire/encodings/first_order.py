"""A finite machine as a first-order network (SLFOCC), by splitting its states."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.table import Table
from hardwire.encodings import bounds, finite, tight
from hardwire.encodings.connections import connections, from_every_unit
from hardwire.encodings.request import Built, Request
from hardwire.networks.activations import off_value
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.floats import numpy_type, rounded
from hardwire.support import limits
from hardwire.support.arrays import Bools, Ints, boundaries, hashes
from hardwire.support.errors import HardwireError


def build(machine: FiniteMachine, request: Request) -> Iterator[Built]:
    if request.output_layers == 0:
        raise HardwireError(
            "a first-order memory needs an output layer: by Theorem 4-9, no state unit can equal "
            "the output of parity. Use 1 or 2 output layers, or the memory slsocc."
        )
    states, letters = lower(machine).delta.shape
    weights = states * letters * (letters + 3) + len(lower(machine).labels)
    return finite.candidates(machine, request, thesis=by_theorem, tight=by_gates, weights=weights)


def by_theorem(table: Table, request: Request) -> Iterator[Built]:
    """Theorem 4-3: unit ``q * p + a`` is on when letter a has just led to state q.

    It has weight c from that letter, and c/M from each of the M units of the states that a
    leads to q. The bias asks for both. A unit that no move reaches has only the bias -c.
    """
    (states, letters), dtype = table.delta.shape, request.dtype
    units, layers = states * letters, request.output_layers or 1
    state_of, letter_of = np.divmod(np.arange(units), letters)
    target = table.delta.ravel().astype(np.int64) * letters + letter_of
    move, columns = from_every_unit(state_of, states, state_of)
    rows, fan_in = target[move], np.bincount(target, minlength=units) * letters
    names = tuple(f"{state}|{symbol}" for state in table.names for symbol in table.alphabet)
    memory_bound = bounds.split_bound(int(fan_in.max()))
    output_bound = finite.thesis_output_bound(table, state_of, layers)
    for epsilon, gain, output_gain, recipe in bounds.choices(request, memory_bound, output_bound):
        bias = np.where(fan_in > 0, bounds.split_bias(epsilon, np.maximum(fan_in, 1)), -1)
        memory = connections(units, rows, columns, gain / fan_in[rows], gain * bias)
        outputs = finite.thesis_output_layers(table, state_of, layers, epsilon, output_gain)
        if not all(part.fits(dtype) for part in (memory, *outputs)):
            return
        w_in = np.zeros((units, letters), dtype=numpy_type(dtype))
        w_in[np.arange(units), letter_of] = np.where(fan_in > 0, gain, 0)
        net = FirstOrderNet(
            **finite.shared_fields(table, request, outputs),
            unit_names=names,
            h0=rounded(np.arange(units) == table.start * letters, dtype),
            w_in=w_in,
            w_rec=memory.matrix(dtype),
            bias=rounded(memory.bias, dtype),
        )
        yield Built(net, recipe)


def by_gates(table: Table, request: Request) -> Iterator[Built]:
    """One unit for each state and each set of states that some letters lead to it from.

    The unit is a gate on the units of those states, and every other letter vetoes it.
    """
    state_of, allowed, targets, sources = _split(table)
    units, dtype, activation = len(state_of), request.dtype, request.activation
    move, columns = from_every_unit(state_of, len(table.delta), sources)
    start = np.full(units, off_value(activation))
    start[np.argmax(state_of == table.start)] = 1
    names = _names(table, state_of, allowed)
    if activation != "sigmoid":
        names, allowed = (*names, "started"), np.vstack([allowed, np.ones_like(allowed[:1])])
    for gate in tight.gates(request, units):
        memory = gate.any_of((units, units), targets[move], columns)
        outputs = tight.output_layers(table, gate, state_of, request.output_layers or 1)
        h0 = start
        if activation != "sigmoid":  # Stock RNN modules start from zero.
            memory, outputs[0] = memory.from_zero(start), outputs[0].from_zero(start)
            memory = replace(memory, bias=np.append(memory.bias, gate.drive))
            h0 = np.zeros(units + 1)
        if all(part.fits(dtype) for part in (memory, *outputs)):
            net = FirstOrderNet(
                **finite.shared_fields(table, request, outputs),
                unit_names=names,
                h0=rounded(h0, dtype),
                w_in=np.where(allowed, rounded(0, dtype), rounded(gate.veto, dtype)),
                w_rec=memory.matrix(dtype),
                bias=rounded(memory.bias, dtype),
            )
            yield Built(net, gate.recipe)


def _split(table: Table) -> tuple[Ints, Bools, Ints, Ints]:
    """Each unit's state and letters; and each pair of a unit and a state that feeds it."""
    needed, (states, letters) = tight.needs_units(table), table.delta.shape
    source, letter = np.nonzero(needed[:, None] & needed[table.delta])
    # An arrival is a state, with a letter that leads to it.
    key = table.delta[source, letter].astype(np.int64) * letters + letter
    entered = np.bincount(key, minlength=table.delta.size) > 0
    arrivals, arrival_of = np.flatnonzero(entered), (np.cumsum(entered) - 1)[key]
    state, last = np.divmod(arrivals, max(letters, 1))
    # Arrivals share a unit if they agree in a hash of their state and their sources.
    digest = hashes(state + states)
    np.add.at(digest, arrival_of, hashes(source.astype(np.int64)))
    group = np.unique(digest, return_inverse=True)[1]
    # The first arrival of each group stands for it, and its sources feed the group's unit.
    leader = np.full(len(group), len(group))
    np.minimum.at(leader, group, np.arange(len(group)))
    leads = leader[group] == np.arange(len(group))
    unit_of, state_of = (np.cumsum(leads) - 1)[leader[group]], state[leads]
    if table.start not in state_of:
        state_of = np.append(state_of, table.start)
    limits.WEIGHTS.check(len(state_of) * letters, "the network")
    allowed = np.zeros((len(state_of), letters), dtype=bool)
    allowed[unit_of, last] = True
    feeds = leads[arrival_of]
    return state_of, allowed, unit_of[arrival_of[feeds]], source[feeds]


def _names(table: Table, state_of: Ints, allowed: Bools) -> tuple[str, ...]:
    """``state|letters``, with a long list of letters cut short."""
    counts = allowed.sum(axis=1)
    symbols = [table.alphabet[a] for a in np.nonzero(allowed)[1].tolist()]

    def several(first: int, count: int) -> str:
        shown = symbols[first : first + min(count, 3)]
        if count > 3:
            shown.append(f"+{count - 3}")
        return ",".join(shown)

    parts = zip(state_of.tolist(), boundaries(counts).tolist(), counts.tolist(), strict=False)
    names = table.names
    return tuple(
        f"{names[state]}|{symbols[first] if count == 1 else several(first, count)}"
        for state, first, count in parts
    )
