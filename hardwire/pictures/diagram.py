"""The state diagram. Of a large machine, it shows the part near the highlight or the start."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, groupby
from math import hypot
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.patches import Ellipse, PathPatch, Polygon
from matplotlib.path import Path

from hardwire.arrays import Floats
from hardwire.pictures.graph import Graph, Move
from hardwire.pictures.highlight import Highlight
from hardwire.pictures.layout import Route, Size, lay_out
from hardwire.pictures.panel import Panel
from hardwire.pictures.style import GREY, INK, ORANGE, PAPER, SIZE, SMALL, width_of
from hardwire.pictures.wording import counted, short

# By default a diagram stops growing at these. Past them, labels cannot be matched to arrows.
_STATES, _ARROWS, _LINES = 30, 60, 110
_LABEL_LINES, _LABEL_LETTERS = 6, 44  # On one arrow.
_LEADING, _LABEL_SIZE = 10.5, 8.5
_CROWD = 6  # Arrows into a dead state from which they hide the rest.


class Arrow(NamedTuple):
    """All the moves from one state to another. Each line of the label has its colour."""

    source: int
    target: int
    lines: list[tuple[str, str]]


def draw_diagram(
    panel: Panel, graph: Graph, lit: Highlight, around: int | None, max_states: int | None
) -> None:
    states, arrows, notes = _choose(graph, lit, around, max_states)
    sizes = {state: _node_size(graph, state) for state in states}
    edges = [(*arrow[:2], _label_size(arrow)) for arrow in arrows]
    places, routes = lay_out(sizes, edges, graph.start)
    for arrow, route in zip(arrows, routes, strict=False):
        _draw_arrow(panel, route, arrow.lines)
    for route in routes[len(arrows) :]:
        _draw_arrow(panel, route, [])
    for state, cut in states.items():
        _draw_state(panel, graph, state, places[state], sizes[state], cut, state in lit.filled)
    panel.notes += filter(None, [*lit.notes, graph.legend, *notes])


def _choose(
    graph: Graph, lit: Highlight, around: int | None, max_states: int | None
) -> tuple[dict[int, bool], list[Arrow], list[str]]:
    """The states to show, each with whether arrows from it are cut off; the arrows; and notes."""
    arrows_from = cache(lambda state: _arrows(graph, state, lit))
    shown: dict[int, None] = {}
    arrows: list[Arrow] = []
    path, most = list(lit.states), max_states or _STATES
    if len(path) > most:
        path = path[: most // 2] + path[most // 2 - most :]
    first = (path or [graph.start]) if around is None else [around]
    for state in _nearest(graph, first, arrows_from):
        added = [arrow for source in shown if (arrow := arrows_from(source).get(state))]
        added += [a for a in arrows_from(state).values() if a.target in shown or a.target == state]
        lines = sum(len(arrow.lines) for arrow in arrows + added)
        crowded = len(arrows + added) > _ARROWS or lines > _LINES
        if len(shown) == most or (crowded and not max_states and state not in first):
            break
        shown[state] = None
        arrows += added
    notes, hidden = [], set()
    for state in [] if max_states else [s for s in shown if s not in (*lit.states, around)]:
        if graph.is_dead(state) and sum(arrow.target == state for arrow in arrows) > _CROWD:
            hidden.add(state)
            notes.append(f"Moves into the dead state {short(graph.names[state])} are left out.")
    cut = {s: not shown.keys() >= arrows_from(s).keys() for s in shown if s not in hidden}
    if len(shown) < len(graph.names):
        near = "the highlight" if lit.states else "the start"
        near = near if around is None else short(graph.names[around])
        notes.append(
            f"This shows {len(shown):,} of the {len(graph.names):,} states, those nearest {near}. "
            "Dashed states have moves to others. For more, set max_states or around."
        )
    return cut, [arrow for arrow in arrows if arrow.target not in hidden], notes


def _nearest(
    graph: Graph, first: list[int], targets: Callable[[int], Iterable[int]]
) -> Iterator[int]:
    """The states breadth first from ``first``, and then from each that was not reached."""
    seen: set[int] = set()
    for roots in chain([first], ([state] for state in range(len(graph.names)))):
        waiting = deque(state for state in roots if state not in seen)
        seen.update(waiting)
        while waiting:
            yield (state := waiting.popleft())
            waiting += [target for target in targets(state) if target not in seen]
            seen.update(targets(state))


def _arrows(graph: Graph, state: int, lit: Highlight) -> dict[int, Arrow]:
    """By target. Highlighted moves come first in a label, each on a line of its own."""
    groups: dict[int, dict[tuple[object, ...], list[Move]]] = defaultdict(lambda: defaultdict(list))
    for move in sorted(graph.moves(state), key=lambda move: move[:2] not in lit.colours):
        alone = not graph.merges or move[:2] in lit.steps
        groups[move.target][move.effect, lit.colours.get(move[:2]), alone and move.key + 1].append(
            move
        )
    arrows = {}
    for target, labels in groups.items():
        lines = []
        for moves in labels.values():
            key, effect = moves[0][:2], moves[0].effect
            step = f"  {lit.steps[key]}" if key in lit.steps else ""
            texts = _listed([move.read for move in moves], effect + step)
            lines += [(text, lit.colours.get(key, INK)) for text in texts]
        if len(lines) > _LABEL_LINES:
            rest = counted(len(lines) - _LABEL_LINES + 1, "more line")
            lines[_LABEL_LINES - 1 :] = [(f"and {rest}", GREY)]
        arrows[target] = Arrow(state, target, lines)
    return arrows


def _listed(reads: Sequence[str], effect: str) -> list[str]:
    """Symbols between commas, with ranges such as a–z. Too many for a line are counted."""
    items: list[tuple[str, int]] = []
    for _, pairs in groupby(enumerate(reads), lambda pair: _run_of(*pair)):
        run = [read for _, read in pairs]
        items += [(f"{run[0]}–{run[-1]}", len(run))] if len(run) > 3 else [(r, 1) for r in run]
    room = max(_LABEL_LETTERS - len(effect), 24)
    text, left = items[0][0], len(reads) - items[0][1]
    for item, count in items[1:]:
        if len(text) + len(item) + 2 > room:
            return [f"{text} (+{left:,} more){effect}"]
        text, left = f"{text}, {item}", left - count
    return [text + effect]


def _run_of(position: int, read: str) -> tuple[str, int]:
    """Equal for consecutive numbers, and for consecutive letters."""
    if read.isascii() and read.isdecimal() and str(int(read)) == read:
        return "number", int(read) - position
    return ("letter", ord(read) - position) if len(read) == 1 and read.isalpha() else ("", position)


def _label_size(arrow: Arrow) -> Size:
    width = max(width_of(text, _LABEL_SIZE) for text, _ in arrow.lines)
    return width, _LEADING * len(arrow.lines) + 2


def _node_size(graph: Graph, state: int) -> Size:
    remark, ring = graph.remark(state), 6 * graph.accepts(state)
    width = max(width_of(short(graph.names[state])), width_of(remark, SMALL))
    height = 38 if remark else 28
    return max(width * (1.25 if remark else 1.1) + 12, height) + ring, height + ring


def _draw_state(
    panel: Panel, graph: Graph, state: int, place: Floats, size: Size, cut: bool, filled: bool
) -> None:
    x, y = place
    face = to_rgba(ORANGE, 0.22) if filled else PAPER
    line = {"edgecolor": ORANGE if filled else INK, "linewidth": 1}
    panel.add(Ellipse((x, y), *size, facecolor=face, linestyle=(0, (3, 2)) if cut else "-", **line))
    if graph.accepts(state):
        panel.add(Ellipse((x, y), size[0] - 6, size[1] - 6, fill=False, **line))
    remark = graph.remark(state)
    panel.text(x, y - 5 * bool(remark), short(graph.names[state]), SIZE, ha="center")
    if remark:
        panel.text(x, y + 6, remark, SMALL, ha="center", color=GREY)


def _draw_arrow(panel: Panel, route: Route, lines: list[tuple[str, str]]) -> None:
    lit = bool(lines) and lines[0][1] != INK
    colour, codes = lines[0][1] if lit else GREY, [Path.CURVE4] * (len(route.spline) - 1)
    path = Path(route.spline, [Path.MOVETO, *codes])
    panel.add(PathPatch(path, fill=False, edgecolor=colour, linewidth=2 if lit else 0.9))
    base = route.spline[-1]
    dx, dy = route.tip - base
    side = np.array([-dy, dx]) * (3.4 if lit else 2.5) / (hypot(dx, dy) or 1)
    panel.add(Polygon([base + side, route.tip, base - side], color=colour, linewidth=0.5))
    x, y = route.label
    for row, (text, ink) in enumerate(lines):
        height = y + _LEADING * (row - (len(lines) - 1) / 2)
        panel.text(x, height, text, _LABEL_SIZE, ha="center", color=ink)
