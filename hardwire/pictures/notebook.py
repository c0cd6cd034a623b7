"""How machines, networks, verdicts and analyses show themselves in a notebook."""

from base64 import b64encode
from html import escape

from hardwire.pictures.scene import Scene
from hardwire.pictures.wording import outcome
from hardwire.results import Verdict
from hardwire.support.errors import HardwireError
from hardwire.support.extras import require

_BORDERS = {"certified": "#009e73", "bounded": "#0072b2", "refuted": "#d55e00", "unknown": "grey"}


def mime_bundle(subject: object) -> dict[str, object]:
    """A machine or a trace is its picture. Anything else is its summary, and then its picture.

    A picture that cannot be drawn gives way to the reason: displaying a value must never fail.
    """
    scene = Scene.of(subject)
    if scene is None:
        page, border = str(subject), "grey"
        if isinstance(subject, Verdict):
            if subject.status == "refuted":
                page += "\nTo see it on the machine: hw.draw(machine, verdict)"
            border = _BORDERS[subject.status]
        return {"text/plain": str(subject), "text/html": _block(page, border)}
    summary = None if subject is scene.machine or subject is scene.trace else str(subject)
    text = summary or (
        repr(subject) if scene.trace is None else f"<Trace: {outcome(scene.trace.run)}>"
    )
    try:
        require("matplotlib", "a picture")
        from hardwire.pictures.views import compose

        # The summary of an analysis already lists the memories.
        views = [view for view in scene.usual_views if view != "memories"]
        svg = compose(scene, views).svg()
    except HardwireError as error:
        return {"text/plain": f"{text}\n\nNo picture: {error}"}
    if summary is None:
        return {"text/plain": text, "image/svg+xml": svg}
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    image = f'<img alt="{views[0]}" style="max-width: 100%" src="{source}">'
    return {"text/plain": text, "text/html": _block(summary, "transparent") + image}


def _block(text: str, border: str) -> str:
    style = f"border-left: 4px solid {border}; padding-left: 0.7em; white-space: pre-wrap"
    # MathJax leaves a pre alone, so a name such as $x$ stays text.
    return f'<pre style="{style}">{escape(text)}</pre>'
