"""``hardwire show``."""

import re
from typing import Any

import click

from hardwire.api.checkpoints import require_no_description
from hardwire.api.compile import compile
from hardwire.api.draw import draw
from hardwire.api.network import Network
from hardwire.api.source import Source, flag
from hardwire.automata.machine import Machine
from hardwire.automata.turing import TuringMachine
from hardwire.cli.checkpoints import checkpoint_options
from hardwire.cli.common import emit, example, json_option, require_new, source_options
from hardwire.cli.summaries import machine_facts, machine_text, network_facts
from hardwire.pictures.picture import require_drawable
from hardwire.pictures.scene import MAX_STEPS, Scene
from hardwire.storage.bundle import wrap
from hardwire.support.errors import HardwireError, require_positive
from hardwire.words import parse

_VIEWS = ("diagram", "weights", "run", "tape", "trajectory", "memories", "settling", "margin")
_SINGULAR = {"views": "view", "units": "unit"}  # Flags that may be repeated.
_TIMES = 4000  # In a trajectory: several for each pixel.


@click.command(
    "show",
    epilog=example(
        "hardwire show tomita4",
        "hardwire show tomita4 --view weights -o weights.svg",
        "hardwire show anbn --word aabb -o run.png",
        "hardwire show bb4 --view tape -o beaver.png",
    ),
)
@click.option("-o", "--output", metavar="FILE", help="Draw a picture, as .svg or .png.")
@click.option(
    "--view",
    "views",
    multiple=True,
    metavar="VIEW",
    help=f"{', '.join(_VIEWS)}. Give several with commas.",
)
@click.option("--word", help="Highlight this word, and run it.")
@click.option("--why-not", metavar="MEMORY", help="Show why this memory cannot hold it.")
@click.option("--against", metavar="SOURCE", help="Highlight where a network fails this machine.")
@click.option("--memory", help="Compile the machine into this memory first.")
@click.option("--max-steps", type=int, help=f"A Turing machine's moves.  [default: {MAX_STEPS}]")
@click.option("--max-states", type=int, help="How many states a diagram shows.")
@click.option("--around", metavar="STATE", help="Where a partial diagram starts.")
@click.option(
    "--unit", "units", multiple=True, metavar="NAME|I:J", help="Show only these units. Repeat it."
)
@click.option("--until", type=float, metavar="T", help="Where a trajectory ends.  [default: 10]")
@source_options
@checkpoint_options
@json_option
def command(
    source: Source, output: str | None, description: dict[str, Any], as_json: bool, **options: Any
) -> None:
    """Describe a machine, a saved network or a checkpoint, or draw it with -o.

    SOURCE is a file, a catalogue name or a bbchallenge one-liner. A machine is compiled first if a
    view needs its network.
    """
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if output is None and (pictorial := [name for name in given if name != "memory"]):
        option = _SINGULAR.get(pictorial[0], pictorial[0])
        raise HardwireError(f"{flag(option)} is for a picture. Add -o picture.svg.")
    if output is not None:
        require_drawable(output)
        require_new(output, source, given.get("against"))
    if "against" in given:
        reading = source.options if source.is_network else {}  # They are the first machine's.
        given["against"] = Source(given["against"], None, reading).machine()
    if source.is_network and "memory" not in given:
        subject: Any = source.network(given.get("against"), **description)
    else:
        require_no_description(source.name or "--regex", **description)
        subject = _subject(source, given.pop("memory", None), "until" in given)
    is_network = isinstance(subject, Network)
    if output is None:
        facts = network_facts(subject) if is_network else machine_facts(subject)
        emit(as_json, facts, str(subject) if is_network else machine_text(subject))
        return
    picture = _picture(subject, **given)
    picture.save(output)
    facts = {"output": output, "captions": picture.captions}
    emit(as_json, facts, "\n".join([*picture.captions, f"saved to {output}"]))


def _subject(source: Source, memory: str | None, continuous: bool) -> Any:
    """A machine or a network."""
    try:
        machine = source.machine()
    except HardwireError as refusal:
        from hardwire.api.ctrn import CTRN

        try:  # The file may hold a continuous-time network's parameters instead.
            return CTRN.read(source.name or "")
        except HardwireError:
            if continuous:
                raise
            raise refusal from None
    return machine if memory is None else compile(machine, memory)


def _picture(
    subject: Any,
    *,
    views: tuple[str, ...] = (),
    units: tuple[str, ...] = (),
    word: str | None = None,
    why_not: str | None = None,
    against: Machine | None = None,
    until: float | None = None,
    **settings: Any,
) -> Any:
    if sum(value is not None for value in (word, why_not, against, until)) > 1:
        raise HardwireError("give only one of --word, --why-not, --against and --until.")
    names = " ".join(views).lower().replace(",", " ").split()
    scene = Scene().including(subject)
    lit: Any = None
    if word is not None:
        blank = scene.machine.blank if isinstance(scene.machine, TuringMachine) else None
        lit = parse(word, subject.alphabet, blank)
    elif against is not None:
        subject, lit = _refuted(subject, against)
    elif until is not None:
        subject = _integrated(scene, until)
    if why_not is not None or "memories" in names:
        subject = _analysed(scene.machine, why_not, names)
        found = Scene().including(subject)
        names = names or [view for view in ("diagram", "settling") if view in found.views]
        if "settling" in names and "memories" not in names and _is_of(scene, found.refused):
            subject, lit = scene.network, found.witness  # The user's network needs no stand-in.
    chosen = [item for text in units for item in _units(text)] if units else None
    return draw(subject, lit, view=names or None, units=chosen, **settings)


def _is_of(scene: Scene, memory: str | None) -> bool:
    return scene.network is not None and scene.network.memory == memory


def _refuted(subject: Any, machine: Machine) -> tuple[Network, Any]:
    from hardwire.api.verify import verify

    network = subject if isinstance(subject, Network) else compile(subject)
    verdict = verify(network, machine)
    return wrap(network._stored, machine), verdict


def _analysed(machine: Any, memory: str | None, views: list[str]) -> Any:
    from hardwire.api.analyze import analyze

    if machine is None:
        raise HardwireError("this network has no machine to analyse. Name a machine.")
    if not {"diagram", "memories", "settling"}.issuperset(views):
        raise HardwireError(
            "an analysis has the views diagram, memories and settling. Draw the rest apart."
        )
    return analyze(machine, memory)


def _integrated(scene: Scene, until: float) -> Any:
    if not scene.continuous:
        raise HardwireError("--until is for a continuous-time network. Add --memory ctrn.")
    require_positive("--until", until)
    return scene.network.integrate([until * step / _TIMES for step in range(_TIMES + 1)])


def _units(text: str) -> Any:
    """I:J is the units from I up to, but without, J."""
    bounds = re.fullmatch(r"(\d{1,7}):(\d{1,7})", text)
    return range(int(bounds[1]), int(bounds[2])) if bounds else [text]
