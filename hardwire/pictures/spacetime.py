"""A Turing run's space-time diagram. A long run is sampled, so it needs no trace."""

import numpy as np

from hardwire.memories import lookup
from hardwire.networks.devices import WiredNet
from hardwire.pictures.cells import draw_history
from hardwire.pictures.grids import NAMED
from hardwire.pictures.panel import Panel
from hardwire.pictures.style import GREY, SMALL, width_of
from hardwire.pictures.wording import short
from hardwire.results import Run
from hardwire.simulation.device_loop import Execution
from hardwire.words import Word

_ROWS, _CELLS = 400, 4_000_000  # The most moments that are kept, and cells in all of them.


def draw_spacetime(panel: Panel, net: WiredNet, word: Word, run: Run) -> None:
    """``run`` is the network's run on ``word``, which is made again here with pauses."""
    moves, cells = run.steps or 0, len(word) + sum(map(len, run.tapes or ())) + 1
    rows = min(moves + 1, _ROWS, max(_CELLS // cells, 20))
    steps = np.linspace(0, moves, rows).round().astype(int).tolist()
    execution: Execution = lookup(net.memory).part("simulate").execution(net, word)
    moments, states = [], []
    with np.errstate(over="ignore", invalid="ignore"):
        for step in steps:
            while execution.ticks < step * net.ticks and execution.ending() is None:
                execution.advance(step * net.ticks - execution.ticks)
            moments.append(execution.memories())
            states.append(execution.state(steps_ago=0))
    named = rows == moves + 1 <= NAMED
    height, x = 13 * rows if named else 400, 0.0
    panel.text(-6, -7, "move", SMALL, ha="right", color=GREY)
    numbered = np.linspace(0, rows - 1, rows if named else 9).round().astype(int)
    for row in numbered:
        y = (row + 0.5) * height / rows
        panel.text(-6, y, f"{steps[row]:,}", SMALL, ha="right", color=GREY)
        if named:
            panel.text(2, y, short(states[row]), SMALL)
    if named:
        panel.text(2, -7, "state", SMALL, color=GREY)
        x = max(width_of(short(name), SMALL) for name in ("state", *states)) + 12
    tapes = net.wiring.devices
    for number, tape in enumerate(tapes):
        panel.text(x, -7, net.wiring.title(number), SMALL, color=GREY)
        history, span = [moment[number] for moment in moments], max(480 / len(tapes), 160)
        x += max(draw_history(panel, x, height, history, tape.symbols[0], span), 40) + 16
    panel.notes.append("The head is orange, and blank cells are white.")
    if rows <= moves:
        panel.notes.append(f"This shows {rows} moments of the run, at even steps.")
    if not run.halts:
        panel.notes.append("To see more, raise max_steps.")
