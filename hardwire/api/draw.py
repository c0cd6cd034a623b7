"""A picture of anything that has one."""

from collections.abc import Iterable
from dataclasses import replace

from hardwire.api.compile import compile
from hardwire.api.machines import as_machine
from hardwire.pictures import request
from hardwire.pictures.picture import Picture
from hardwire.pictures.scene import MAX_STEPS, Scene, Witness
from hardwire.proofs.verdicts import require_comparable
from hardwire.results import Verdict
from hardwire.support.errors import (
    HardwireError,
    Impossible,
    require_whole,
)
from hardwire.support.extras import require
from hardwire.words import Word


def draw(
    subject: object,
    word: Word | Verdict | Witness | Impossible | None = None,
    *,
    view: str | Iterable[str] | None = None,
    max_steps: int = MAX_STEPS,
    max_states: int | None = None,
    around: str | None = None,
    units: Iterable[str | int] | None = None,
    against: object = None,
) -> Picture:
    """Draw a machine, a network, a trace, a trajectory, an analysis, a training or an extraction.

    The picture shows itself in a notebook, and ``save`` writes it as SVG or PNG. It needs the
    ``plots`` extra, and a state diagram needs Graphviz.

    Args:
        subject: What to draw. A machine is compiled first if a view needs its network.
        word: A word to highlight and to run. In its place you may give a refuted verdict, a
            witness from ``analyze``, or the ``Impossible`` that ``compile`` raised.
        view: One or several of ``diagram``, ``weights``, ``run``, ``tape``, ``trajectory``,
            ``curve``, ``memories``, ``settling`` and ``margin``. The default suits the subject.
        max_steps: The most moves of a Turing machine.
        max_states: How many states a diagram shows. The default is as many as stay readable.
        around: The state that a partial diagram starts from.
        units: The units to show, by name or by number.
        against: The machine that a network should follow, if it is not its own.
    """
    require("matplotlib", "a picture")
    from hardwire.pictures.views import compose

    scene = _scene(subject)
    if against is not None:
        if scene.network is None:
            raise HardwireError("against is for a network. Leave it out, or compile the machine.")
        scene = replace(scene, machine=as_machine(against))
        require_comparable(scene.network._net, as_machine(against))
    scene = request.with_word(scene, word)
    views = request.wanted_views(scene, view)
    if scene.network is None and scene.machine is not None and request.OF_A_NETWORK & set(views):
        network = compile(scene.machine, "ctrn" if "trajectory" in views else None)
        scene = scene.including(network)
    request.require_views(
        scene, views, word=word, max_states=max_states, around=around, units=units
    )
    if "settling" in views and scene.network is None:
        machine, length = request.stand_in_machine(scene)
        stand_in = compile(machine, scene.refused or "lrsi")
        scene = replace(scene, stand_in=stand_in, right_up_to=length)
    scene = replace(
        scene,
        max_steps=require_whole("max_steps", max_steps),
        max_states=None if max_states is None else require_whole("max_states", max_states, 1),
        around=None if around is None else request.state_number(scene, around),
        units=None if units is None else request.unit_numbers(scene, units),
    )
    return compose(scene, views)


def _scene(subject: object) -> Scene:
    if (scene := Scene.of(subject)) is not None:
        return scene
    if isinstance(subject, Verdict | Witness | Impossible):
        raise HardwireError(
            "a verdict or a witness is drawn on its machine. Give both, as in draw(machine, this)."
        )
    try:
        return Scene(machine=as_machine(subject))
    except HardwireError:
        if type(subject).__module__.partition(".")[0] in ("automata", "aalpy"):
            raise
    advice = " For a file, use read or load first." if isinstance(subject, str) else ""
    raise HardwireError(
        f"cannot draw a {type(subject).__name__}. Give a machine, a network, or the whole of what "
        f"trace, integrate, analyze, train or extract gives.{advice}"
    )
