"""A picture of anything that has one."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral

import numpy as np

from hardwire.api.compile import compile
from hardwire.api.machines import as_machine
from hardwire.automata.pushdown import DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.pictures.picture import Picture
from hardwire.pictures.scene import MAX_STEPS, Scene, Witness, word_of
from hardwire.results import Verdict
from hardwire.support.arrays import Ints
from hardwire.support.errors import (
    HardwireError,
    Impossible,
    listing,
    require_choice,
    require_whole,
)
from hardwire.support.extras import require
from hardwire.words import Word

VIEWS = ("diagram", "weights", "run", "tape", "trajectory", "curve", "memories")
_OF_A_NETWORK = {"weights", "run", "tape", "trajectory"}
_WITH_A_WORD: dict[type, list[str]] = {DPDA: ["diagram", "run"], TuringMachine: ["diagram", "tape"]}


def draw(
    subject: object,
    word: Word | Verdict | Witness | Impossible | None = None,
    *,
    view: str | Iterable[str] | None = None,
    max_steps: int = MAX_STEPS,
    max_states: int | None = None,
    around: str | None = None,
    units: Iterable[str | int] | None = None,
) -> Picture:
    """Draw a machine, a network, a trace, a trajectory, an analysis, a training or an extraction.

    The picture shows itself in a notebook, and ``save`` writes it as SVG or PNG. It needs the
    ``plots`` extra, and a state diagram needs Graphviz.

    Args:
        subject: What to draw. A machine is compiled first if a view needs its network.
        word: A word to highlight and to run. In its place you may give a refuted verdict, a
            witness from ``analyze``, or the ``Impossible`` that ``compile`` raised.
        view: One or several of ``diagram``, ``weights``, ``run``, ``tape``, ``trajectory``,
            ``curve`` and ``memories``. The default suits the subject.
        max_steps: The most moves of a Turing machine.
        max_states: How many states a diagram shows. The default is as many as stay readable.
        around: The state that a partial diagram starts from.
        units: The units to show, by name or by number.
    """
    require("matplotlib", "a picture")
    from hardwire.pictures.views import compose

    scene = _with_word(_scene(subject), word)
    views = None if view is None else _views(view)
    if views is None and scene.network is None and scene.word is not None and not scene.witness:
        views = _WITH_A_WORD.get(type(scene.machine))
    if scene.network is None and scene.machine is not None and _OF_A_NETWORK & set(views or ()):
        scene = _compiled(scene, views or [])
    views = views or scene.usual_views
    for name in views:
        if name not in scene.views:
            raise HardwireError(f"{_NEEDS[name]}. The views here are {listing(scene.views)}.")
    if "run" in views and scene.word is None and scene.trace is None and not scene.has_tape:
        raise HardwireError("the view 'run' needs a word. Give one; the empty word is ''.")
    _require_use(views, {"diagram", "run", "tape", "trajectory"}, word=word)
    _require_use(views, {"diagram"}, max_states=max_states, around=around)
    _require_use(views, {"weights", "run", "trajectory"}, units=units)
    scene = replace(
        scene,
        max_steps=require_whole("max_steps", max_steps),
        max_states=None if max_states is None else require_whole("max_states", max_states, 1),
        around=None if around is None else _state(scene, around),
        units=None if units is None else _units(scene, units),
    )
    return compose(scene, views)


_NEEDS = {
    "diagram": "the view 'diagram' needs a machine, and this has none",
    "weights": "the view 'weights' needs a network",
    "run": "the view 'run' needs a trace, or a network that reads words",
    "tape": "the view 'tape' needs a Turing machine or its network",
    "trajectory": "the view 'trajectory' needs a continuous-time network",
    "curve": "the view 'curve' needs what train gives",
    "memories": "the view 'memories' needs what analyze gives",
}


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
    advice = " For a file, use read or load first." * isinstance(subject, str)
    raise HardwireError(
        f"cannot draw a {type(subject).__name__}. Give a machine, a network, or the whole of what "
        f"trace, integrate, analyze, train or extract gives.{advice}"
    )


def _with_word(scene: Scene, given: object) -> Scene:
    if given is None:
        return scene
    if scene.machine is None and scene.network is None:
        raise HardwireError("a trace or a trajectory already has its input. Leave out word.")
    scene = replace(scene, witness=None, notes=())
    if isinstance(given, Impossible):
        if not isinstance(given.witness, Witness):
            raise HardwireError(f"this refusal has no witness to draw: {given}")
        given = given.witness
    if isinstance(given, Witness):
        return replace(scene, witness=given, word=word_of(given))
    if isinstance(given, Verdict):
        if given.counterexample is None:
            return replace(
                scene, notes=(f"The verdict is {given.status}, with no counterexample.",)
            )
        notes = ("The network is wrong on this counterexample.",)
        return replace(scene, word=given.counterexample, notes=notes)
    word = tuple(given) if isinstance(given, Iterable) else None
    if word is None or not all(isinstance(symbol, str) for symbol in word):
        raise HardwireError(f"{given!r:.60} is not a word. Give a string, or a list of symbols.")
    return replace(scene, word=word)


def _views(view: object) -> list[str]:
    names = list(view) if isinstance(view, Iterable) and not isinstance(view, str) else [view]
    for name in names:
        require_choice("view", name, VIEWS)
    return list(dict.fromkeys(map(str, names)))


def _compiled(scene: Scene, views: list[str]) -> Scene:
    memory = "ctrn" if "trajectory" in views else None
    return replace(scene, network=compile(scene.machine, memory=memory))


def _require_use(views: list[str], users: set[str], **options: object) -> None:
    for name, value in options.items():
        if value is not None and users.isdisjoint(views):
            raise HardwireError(
                f"{name} does nothing in the views {listing(views)}. Leave it out, or add one of "
                f"{listing(sorted(users))}."
            )


def _state(scene: Scene, name: object) -> int:
    states = () if scene.machine is None else scene.machine.states
    if name not in states:
        raise HardwireError(f"around is {name!r}, but the states are {listing(states)}.")
    return states.index(name)


def _units(scene: Scene, wanted: object) -> Ints:
    sources = (scene.network, scene.trace, scene.trajectory)
    names = next(source for source in sources if source is not None).unit_names
    items = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    index, chosen = {name: unit for unit, name in enumerate(names)}, dict[int, None]()
    for item in items:
        unit = item
        if isinstance(item, str):
            unit = index.get(item, int(item) if item.isdecimal() and len(item) < 12 else None)
        if not isinstance(unit, Integral) or not 0 <= int(unit) < len(names):
            raise HardwireError(
                f"there is no unit {item!r:.60}. Give numbers from 0 to {len(names) - 1:,}, or "
                f"names from {listing(names)}."
            )
        chosen[int(unit)] = None
    if not chosen:
        raise HardwireError("units is empty. Give one or more, or leave it out.")
    return np.array(list(chosen))
