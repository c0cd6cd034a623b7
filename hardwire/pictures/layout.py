"""Graphviz places the states and routes the arrows.

It is given numbers and sizes only. No name reaches it, so none can be taken for DOT.
"""

import json
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hardwire.support import limits
from hardwire.support.arrays import Floats
from hardwire.support.errors import HardwireError

Size: TypeAlias = tuple[float, float]

_WIDE = 900  # From this width, top to bottom is tried as well as left to right.


class NoLayout(HardwireError):
    """Graphviz is missing or gave up, so there is no state diagram. Other views can go on."""


class Route(NamedTuple):
    """An arrow: the control points of a cubic spline, its tip, and the middle of its label."""

    spline: Floats
    tip: Floats
    label: Floats


def lay_out(
    nodes: Mapping[int, Size], boxes: set[int], edges: Sequence[tuple[int, int, Size]], start: int
) -> tuple[dict[int, Floats], list[Route]]:
    """The middle of each node and the route of each edge.

    ``boxes`` are the nodes that are not ellipses. If ``start`` is shown, a last route marks it.
    """
    sized = sorted(nodes.items(), key=lambda item: item[0] != start)  # Ranks run from the first.
    lines = [
        "nodesep=0.22 ranksep=0.25 nslimit=20 mclimit=2",
        'node [shape=ellipse fixedsize=true label=""] edge [arrowsize=0.65]',
        *(f"{node} [width={w / 72:.3f} height={h / 72:.3f}]" for node, (w, h) in sized),
        *(f"{node} [shape=box]" for node in sorted(boxes)),
    ]
    if start in nodes:
        lines += ["-1 [width=0.02 height=0.02]", f"-1 -> {start} [id={len(edges)} weight=50]"]
    lines += [
        f'{source} -> {target} [id={number} label=<<table border="0" fixedsize="true" '
        f'width="{ceil(w) + 8}" height="{ceil(h) + 3}" cellpadding="0" cellspacing="0">'
        "<tr><td></td></tr></table>>]"
        for number, (source, target, (w, h)) in enumerate(edges)
    ]
    placed = _placed("LR", lines)
    if _width(placed) > _WIDE:
        placed = min(placed, _placed("TB", lines), key=_width)
    routes = []
    for edge in sorted(placed.get("edges", []), key=lambda edge: int(edge["id"])):
        points = _points(edge["pos"].removeprefix("e,"))
        routes.append(Route(points[1:], points[0], _points(edge.get("lp", "0,0"))[0]))
    return {int(node["name"]): _points(node["pos"])[0] for node in placed["objects"]}, routes


def _placed(direction: str, lines: list[str]) -> Any:
    return json.loads(_dot("\n".join([f"digraph {{ rankdir={direction}", *lines, "}"])))


def _width(placed: Any) -> float:
    return float(placed["bb"].split(",")[2])


def _points(text: str) -> Floats:
    return np.array([point.split(",") for point in text.split()], dtype=np.float64) * (1, -1)


def _dot(source: str) -> bytes:
    if (program := shutil.which("dot")) is None:
        raise NoLayout(
            "a state diagram needs Graphviz, whose program dot was not found. Install it with "
            "apt install graphviz, brew install graphviz, winget install graphviz or "
            "conda install graphviz. The other views do not need it."
        )
    seconds = limits.SEARCH_SECONDS
    try:
        return subprocess.run(
            [program, "-Tjson0"],
            input=source.encode(),
            capture_output=True,
            check=True,
            timeout=seconds.value,
        ).stdout
    except subprocess.TimeoutExpired:
        raise NoLayout(
            f"Graphviz did not place the states within {seconds.value} seconds. Lower "
            f"max_states, or raise the environment variable {seconds.variable}."
        ) from None
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip()[-200:]
        raise NoLayout(f"Graphviz could not place the states ({said}). Lower max_states.") from None
    except OSError as error:
        raise NoLayout(f"{program}: cannot run it: {error.strerror}. Reinstall Graphviz.") from None
