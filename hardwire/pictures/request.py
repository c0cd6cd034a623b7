"""From the arguments of ``draw`` to a scene and its views, or to the reason against them."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import cast

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.lifting import Lifted, lift
from hardwire.automata.pushdown import DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.automata.unrolling import unrolled
from hardwire.automata.witnesses import Cycle
from hardwire.pictures.scene import Scene, Witness, word_of
from hardwire.results import Verdict
from hardwire.support.arrays import Ints
from hardwire.support.errors import HardwireError, Impossible, listing, require_choice

# Each view, with what it needs.
VIEWS = {
    "diagram": "a machine, and this has none",
    "weights": "a network",
    "run": "a trace, or a network that reads words",
    "tape": "a Turing machine or its network",
    "trajectory": "a continuous-time network",
    "curve": "what train gives",
    "memories": "what analyze gives",
    "settling": "a finite machine, and a witness whose outputs cycle",
    "margin": "a word, a recurrent finite-state network, and a finite machine to hold it against",
}
OF_A_NETWORK = {"weights", "run", "tape", "trajectory", "margin"}

# The views in which each option does something.
_USES = {
    "word": {"diagram", "run", "tape", "trajectory", "settling", "margin"},
    "max_states": {"diagram"},
    "around": {"diagram"},
    "units": {"weights", "run", "trajectory", "margin"},
}
# A stand-in is right for a few loops, unless that would take more states or moves than these. The
# limits keep it readable, and quick to compile.
_RIGHT_LOOPS, _STAND_IN_STATES, _STAND_IN_MOVES = 4, 40, 2000
_WITH_A_WORD: dict[type, list[str]] = {DPDA: ["diagram", "run"], TuringMachine: ["diagram", "tape"]}


def with_word(scene: Scene, given: object) -> Scene:
    """``given`` is a word, or a verdict, a witness or a refusal that holds one."""
    if given is None:
        return scene
    if scene.machine is None and scene.network is None:
        raise HardwireError("a trace or a trajectory already has its input. Leave out word.")
    scene = replace(scene, witness=None, refused=None, notes=())
    if isinstance(given, Impossible):
        if not isinstance(given.witness, Witness):
            raise HardwireError(f"this refusal has no witness to draw: {given}")
        given = given.witness
    if isinstance(given, Witness):
        return replace(scene, witness=given, word=word_of(given))
    if isinstance(given, Verdict):
        if given.counterexample is None:
            notes = (f"The verdict is {given.status}, with no counterexample.",)
            return replace(scene, notes=notes)
        notes = ("The network is wrong on this counterexample.",)
        return replace(scene, word=given.counterexample, notes=notes, is_refuted=True)
    word = tuple(given) if isinstance(given, Iterable) else None
    if word is None or not all(isinstance(symbol, str) for symbol in word):
        raise HardwireError(f"{given!r:.60} is not a word. Give a string, or a list of symbols.")
    return replace(scene, word=word)


def wanted_views(scene: Scene, view: object) -> list[str]:
    """The views that ``view`` names, or the usual ones. Some may need a network to be compiled."""
    names = [] if view is None else _listed(view)
    for name in names:
        require_choice("view", name, tuple(VIEWS))
    if names:
        return list(dict.fromkeys(map(str, names)))
    if scene.network is None and scene.word is not None and scene.witness is None:
        return _WITH_A_WORD.get(type(scene.machine), scene.usual_views)
    return scene.usual_views


def require_views(scene: Scene, views: list[str], **options: object) -> None:
    """Refuse a view that ``scene`` lacks, and an option that none of the ``views`` would use."""
    for name in views:
        if name not in scene.views:
            raise HardwireError(
                f"the view {name!r} needs {VIEWS[name]}. The views here are {listing(scene.views)}."
            )
    if "run" in views and scene.word is None and scene.trace is None and scene.blank is None:
        raise HardwireError("the view 'run' needs a word. Give one; the empty word is ''.")
    for name, value in options.items():
        if value is not None and _USES[name].isdisjoint(views):
            raise HardwireError(
                f"{name} does nothing in the views {listing(views)}. Leave it out, or add one of "
                f"{listing(sorted(_USES[name]))}."
            )


def stand_in_machine(scene: Scene) -> tuple[Lifted, int]:
    """For a stand-in: a machine that agrees with the scene's up to a length, and that length."""
    table = lower(cast(FiniteMachine, scene.machine))
    longest = len(word_of(cast(Cycle, scene.witness), _RIGHT_LOOPS))
    most = min(_STAND_IN_STATES, _STAND_IN_MOVES // max(len(table.alphabet), 1))
    cut, length = unrolled(table, longest, most)
    return lift(cut), length


def state_number(scene: Scene, name: object) -> int:
    states = () if scene.machine is None else scene.machine.states
    if name not in states:
        raise HardwireError(f"around is {name!r}, but the states are {listing(states)}.")
    return states.index(name)


def unit_numbers(scene: Scene, wanted: object) -> Ints:
    """``wanted`` is one unit or several, each by its name or its number."""
    sources = (scene.network, scene.trace, scene.trajectory)
    names = next(source for source in sources if source is not None).unit_names
    index, chosen = {name: unit for unit, name in enumerate(names)}, dict[int, None]()
    for item in _listed(wanted):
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


def _listed(given: object) -> Iterable[object]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
