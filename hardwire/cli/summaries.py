"""Machines, networks and runs, as the commands print them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hardwire.api.network import Network, largest_weight
from hardwire.automata.finite import DFA, FiniteMachine, Mealy, Moore
from hardwire.automata.machine import Machine, describe
from hardwire.automata.pushdown import DPDA
from hardwire.results import Cells, Run, Trace, verdict_name
from hardwire.support.text import plain, table_lines
from hardwire.words import spell

_ROWS = 60  # Rows of a machine's table that are printed.
_ACTIVE = 6  # Units named on one line of a trace.
_CELLS = 24  # Cells shown on either side of a head, or from the top of a stack.
_SPACED = ("accept",)  # Any alphabet with a long symbol makes ``spell`` put in spaces.


def machine_facts(machine: Machine) -> dict[str, Any]:
    facts = {
        "class": type(machine).__name__,
        "states": len(machine.states),
        "alphabet": machine.alphabet,
        "start": machine.start,
        "description": describe(machine),
    }
    if isinstance(machine, DPDA):
        facts["accept_by"] = machine.accept_by
    return facts


def network_facts(network: Network) -> dict[str, Any]:
    names = ("memory", "units", "activation", "dtype", "bounds", "epsilon", "gain")
    verdict = network.certificate
    return {
        **{name: getattr(network, name) for name in (*names, "alphabet", "output_labels")},
        "largest_weight": largest_weight(network),
        "facts": network._recipe.facts,
        "machine": None if network.machine is None else machine_facts(network.machine),
        "status": "unknown" if verdict is None else verdict.status,
        "certificate": verdict,
    }


def machine_text(machine: Machine) -> str:
    """The description, and the first rows of the table of moves."""
    lines = [describe(machine), f"start: {machine.start}"]
    if isinstance(machine, FiniteMachine):
        rows, total = _state_rows(machine), len(machine.states)
    else:
        if machine.accepting:
            lines.append(f"accepting: {', '.join(machine.accepting)}")
        rows = [f"  {move.state}: {move}" for move in machine.moves[:_ROWS]]
        total = len(machine.moves)
    lines += rows
    if total > len(rows):
        lines.append(f"  ... and {total - len(rows):,} more")
    return "\n".join(map(plain, lines))


def _state_rows(machine: DFA | Moore | Mealy) -> list[str]:
    marks = {}
    if isinstance(machine, DFA):
        marks = dict.fromkeys(machine.accepting, " (accepting)")
    elif isinstance(machine, Moore):
        marks = {state: f" / {output}" for state, output in machine.outputs.items()}
    rows = []
    for state, moves in list(machine.transitions.items())[:_ROWS]:
        shown = (
            f"{a} → {to if isinstance(to, str) else ' / '.join(to)}" for a, to in moves.items()
        )
        rows.append(f"  {state}{marks.get(state, '')}: {', '.join(shown)}")
    return rows


def run_text(run: Run, alphabet: Sequence[str]) -> str:
    if run.outputs is not None:
        said = spell(run.outputs, _SPACED)
        if run.stuck_at is None:
            return said
        stuck = f"(stuck at symbol {run.stuck_at})"
        return f"{said} {stuck}" if run.outputs else stuck
    verdict = verdict_name(run)
    if run.halts is None:
        return verdict
    tapes = ", ".join(f"tape {spell(tape, alphabet)}" for tape in run.tapes or ())
    if not run.halts:
        return f"still running after {run.steps:,} moves (raise --max-steps)"
    return plain(f"{verdict} after {run.steps:,} moves in state {run.state}, {tapes}")


def trace_lines(trace: Trace) -> Iterator[str]:
    """A line for each tick: what was shown, what was said, the memory and the units that are on."""
    kinds = [cells.kind for cells in trace.memories[0]] if trace.memories else []
    rows = [("tick", "input", "output", *kinds, "active units")]
    for tick, row in enumerate(trace.values):
        values = row.astype(np.float64)
        on = np.flatnonzero(values > 0.5).tolist()
        units = [f"{trace.unit_names[unit]}={values[unit]:.3f}" for unit in on[:_ACTIVE]]
        if len(on) > _ACTIVE:
            units.append(f"(+{len(on) - _ACTIVE} more)")
        memory = map(_cells_text, trace.memories[tick] if trace.memories else ())
        cells = (
            str(tick),
            trace.inputs[tick],
            trace.outputs[tick] or "-",
            *memory,
            "  ".join(units),
        )
        rows.append(tuple(map(plain, cells)))
    yield from table_lines(rows)


def _cells_text(cells: Cells) -> str:
    head = 0 if cells.head is None else cells.head - cells.offset
    begin, end = max(head - _CELLS, 0), head + _CELLS
    shown = [
        f"[{symbol}]" if cells.head is not None and place == head else symbol
        for place, symbol in enumerate(cells.symbols[begin:end], begin)
    ]
    if begin > 0:
        shown.insert(0, "…")
    if end < len(cells.symbols):
        shown.append("…")
    return " ".join(shown) or "(empty)"
