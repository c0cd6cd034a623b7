"""The views, and how a picture is put together from them."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from hardwire.automata.finite import FiniteMachine
from hardwire.automata.machine import Machine
from hardwire.automata.witnesses import Cycle
from hardwire.memories import MEMORIES
from hardwire.pictures import highlight
from hardwire.pictures.curve import draw_curve
from hardwire.pictures.diagram import draw_diagram
from hardwire.pictures.graph import graph_of
from hardwire.pictures.grids import NAMED
from hardwire.pictures.layout import NoLayout
from hardwire.pictures.margin import draw_margin
from hardwire.pictures.panel import Panel, arrange
from hardwire.pictures.picture import Picture
from hardwire.pictures.run import draw_run
from hardwire.pictures.scene import Scene
from hardwire.pictures.settling import draw_settling
from hardwire.pictures.spacetime import draw_spacetime
from hardwire.pictures.style import ANSWERS, GREY, house_style
from hardwire.pictures.trajectory import draw_trajectory
from hardwire.pictures.weights import draw_weights
from hardwire.pictures.wording import outcome, quoted, short
from hardwire.support import limits
from hardwire.support.repeats import readable
from hardwire.support.text import counted

_DETAIL = 20  # The units of a large network whose weights are also drawn by name.
_SAMPLES = 40  # Times in a trajectory for each symbol.
_UNTIL = 10  # The end of a trajectory that reads no word.
_KINDS = {
    "Moore": "Moore machine",
    "Mealy": "Mealy machine",
    "StochasticDFA": "Stochastic DFA",
    "TuringMachine": "Turing machine",
}


def compose(scene: Scene, views: Sequence[str]) -> Picture:
    """Without Graphviz, a note stands in for the diagram, unless that is the only view."""
    figure = Figure(dpi=72)
    FigureCanvasAgg(figure)
    panels: list[Panel] = []

    def new_panel(title: str) -> Panel:
        panels.append(Panel(figure, title))
        return panels[-1]

    with house_style():
        for view in views:
            try:
                _VIEWS[view](scene, new_panel)
            except NoLayout as error:
                if len(views) == 1:
                    raise
                panels[-1].notes.append(f"Not drawn: {error}")
        arrange(figure, panels)
    return Picture(figure, [line for panel in panels for line in (panel.title, *panel.notes)])


NewPanel = Callable[[str], Panel]


def _diagram(scene: Scene, new_panel: NewPanel) -> None:
    machine = cast(Machine, scene.machine)
    graph, lit = graph_of(machine), highlight.Highlight()
    if scene.witness is not None:
        lit = highlight.of_witness(graph, machine, scene.witness, scene.max_steps)
    elif scene.word is not None:
        lit = highlight.of_word(graph, machine, scene.word, scene.max_steps)
    lit.notes = [*scene.notes, *lit.notes]
    kind = _KINDS.get(type(machine).__name__, type(machine).__name__)
    panel = new_panel(f"{kind} with {counted(len(machine.states), 'state')}")
    draw_diagram(panel, graph, lit, scene.around, scene.max_states)


def _weights(scene: Scene, new_panel: NewPanel) -> None:
    net, units = scene.network._net, scene.units
    title = f"Weights of the {MEMORIES[net.memory].title}"
    if units is not None:
        draw_weights(new_panel(f"{title}: {len(units):,} of {net.units:,} units"), net, units)
        return
    draw_weights(new_panel(f"{title}: {counted(net.counted_units, 'unit')}"), net, None)
    if net.units > NAMED:
        # A gated unit has several rows, and each must have room for its name.
        rows = [list(owners).count(0) for owners in net.axes().owners.values()]
        shown = min(_DETAIL, NAMED // max(rows, default=1))
        panel = new_panel(f"The first {shown} units")
        draw_weights(panel, net, np.arange(shown))
        panel.notes[:] = [*(n for n in panel.notes if "slices" in n), "To see others, set units."]


def _run(scene: Scene, new_panel: NewPanel) -> None:
    trace, title = scene.trace, "Network's run"
    if trace is None:
        network, word = scene.network, scene.word or ()
        limits.TRACE.check(
            (len(word) + 1) * len(network.unit_names), "a picture of a run on this word"
        )
        trace = network.trace(word, max_steps=scene.max_steps)
        title = f"{title} on {quoted(word, network.alphabet)}"
    draw_run(new_panel(f"{title}: {outcome(trace.run)}"), trace, scene.units, scene.blank)


def _tape(scene: Scene, new_panel: NewPanel) -> None:
    network, word = scene.network, scene.word or ()
    run = network.run(word, max_steps=scene.max_steps)
    start = quoted(word, network.alphabet) if word else "a blank tape"
    draw_spacetime(new_panel(f"From {start}: {outcome(run)}"), network._net, word, run)


def _trajectory(scene: Scene, new_panel: NewPanel) -> None:
    network, word, path, strobe, title = scene.network, scene.word, scene.trajectory, 1.0, ""
    if path is None:
        end, rows = len(word) if word else _UNTIL, limits.TRACE.value // network.units
        times = np.linspace(0, end, max(min(max(_SAMPLES * end, 400), 40_000, rows), 2) + 1)
        path = network.integrate(times, word=word, tolerance=1e-7)
    if word:
        strobe = float(network._net.reader.strobe)
        title = f" on {quoted(word, network.alphabet)}: {outcome(network.run(word))}"
    panel = new_panel(f"Trajectory of {counted(len(path.unit_names), 'neuron')}{title}")
    values = np.asarray(path)
    draw_trajectory(panel, path.times, values, path.unit_names, scene.units, word or (), strobe)


def _curve(scene: Scene, new_panel: NewPanel) -> None:
    training = scene.training
    title = f"Training: {training.ending} at epoch {training.curve[-1].epoch:,}"
    draw_curve(new_panel(title), training.curve, training.best_epoch)


def _memories(scene: Scene, new_panel: NewPanel) -> None:
    panel = new_panel("Which memories can hold it")
    for row, (name, finding) in enumerate(scene.analysis.memories.items()):
        y, colour = 16 * row, ANSWERS.get(finding.verdict, GREY)
        panel.text(0, y, name, weight="bold")
        panel.text(95, y, MEMORIES[name].title, color=GREY)
        panel.text(275, y, finding.verdict, color=colour)
        if finding.units is not None:
            panel.text(335, y, counted(finding.units, "unit"))


def _settling(scene: Scene, new_panel: NewPanel) -> None:
    machine, cycle = cast(Machine, scene.machine), cast(Cycle, scene.witness)
    network = scene.network if scene.stand_in is None else scene.stand_in
    title = MEMORIES[network.memory].title
    panel = new_panel(f"The machine and the {title}, on {cycle.words(machine.alphabet)}")
    if scene.stand_in is not None:
        note = (
            "This network was compiled to be right on every word of up to "
            f"{counted(scene.right_up_to, 'symbol')}."
        )
        if scene.refused is not None:
            note += " A larger one could last longer, but would fail too."
        panel.notes.append(note)
    draw_settling(panel, machine, network, cycle, scene.right_up_to // len(cycle.loop))


def _margin(scene: Scene, new_panel: NewPanel) -> None:
    network, word = scene.network, scene.word or ()
    limits.TRACE.check((len(word) + 1) * len(network.unit_names), "a picture of a run on this word")
    panel = new_panel(f"Margin on {short(readable(word), 70)}")
    draw_margin(panel, cast(FiniteMachine, scene.machine), network, word, scene.units)


_VIEWS = {
    "diagram": _diagram,
    "weights": _weights,
    "run": _run,
    "tape": _tape,
    "trajectory": _trajectory,
    "curve": _curve,
    "memories": _memories,
    "settling": _settling,
    "margin": _margin,
}
