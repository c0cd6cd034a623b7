"""The state diagram. Of a large machine, it shows the part near the highlight or the start."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, groupby
from math import hypot
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.patches import Ellipse, FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path

from hardwire.pictures.graph import Graph, Move
from hardwire.pictures.highlight import Highlight
from hardwire.pictures.layout import Route, Size, lay_out
from hardwire.pictures.panel import Panel
from hardwire.pictures.style import GREY, INK, ORANGE, PAPER, SIZE, SMALL, width_of
from hardwire.pictures.wording import short
from hardwire.support.arrays import Floats
from hardwire.support.text import counted

# By default a diagram stops growing at these. Past them, labels cannot be matched to arrows.
_STATES, _ARROWS, _LINES = 30, 48, 100
_LABEL_LINES, _LIST_LINES, _LABEL_LETTERS = 10, 3, 36  # For an arrow, a list and a line.
_LEADING, _LABEL_SIZE = 10.5, 8.5
_CROWD = 6  # Arrows into a dead state from which they hide the rest.
_LOOP_WIDTH = 110
_RING = 6  # How much wider an accepting state's outer ring is.
_FILLED = "#f6dcc7"

Lines: TypeAlias = list[tuple[str, str]]  # Each is a text and its colour.


class Arrow(NamedTuple):
    """All the moves from one state to another."""

    source: int
    target: int
    lines: Lines


class _Node(NamedTuple):
    """Where and how a state is drawn. It is ``cut`` if it has arrows that are not shown."""

    middle: Floats
    size: Size
    cut: bool
    filled: bool
    loop: Lines


def draw_diagram(
    panel: Panel, graph: Graph, lit: Highlight, around: int | None, max_states: int | None
) -> None:
    states, arrows, notes = _choose(graph, lit, around, max_states)
    # Other arrows would cross the wide label of a loop, so that is written inside its state.
    inner = {
        source: lines
        for source, target, lines in arrows
        if source == target and _label_size(lines)[0] > _LOOP_WIDTH
    }
    if inner:
        notes.append("A move that is written inside a state returns to it.")
    arrows = [a for a in arrows if a.source != a.target or a.source not in inner]
    sizes = {state: _node_size(graph, state, inner.get(state)) for state in states}
    edges = [(*arrow[:2], _label_size(arrow.lines)) for arrow in arrows]
    places, routes = lay_out(sizes, set(inner), edges, graph.start)
    for arrow, route in zip(arrows, routes, strict=False):
        _draw_arrow(panel, route, arrow.lines)
    if graph.start in states:
        _draw_arrow(panel, routes[-1], [])
    for state, cut in states.items():
        node = _Node(places[state], sizes[state], cut, state in lit.filled, inner.get(state, []))
        _draw_state(panel, graph, state, node)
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
        most = max_states or _STATES // 2
        from_start, from_end = most // 2, most - most // 2
        path = path[:from_start] + path[-from_end:]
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
    for state in shown:
        if max_states is not None or state in lit.states or state == around:
            continue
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
        label = move.effect, lit.colours.get(move[:2]), move.key if alone else None
        groups[move.target][label].append(move)
    arrows = {}
    for target, labels in groups.items():
        lines: Lines = []
        for number, moves in enumerate(labels.values()):
            if len(lines) >= _LABEL_LINES:
                rest = sum(map(len, list(labels.values())[number:]))
                lines.append((f"and {counted(rest, 'more move')}", GREY))
                break
            key, effect = moves[0][:2], moves[0].effect
            step = f"  {lit.steps[key]}" if key in lit.steps else ""
            texts = _listed([move.read for move in moves], effect + step)
            lines += [(text, lit.colours.get(key, INK)) for text in texts]
        arrows[target] = Arrow(state, target, lines)
    return arrows


def _listed(reads: Sequence[str], effect: str) -> list[str]:
    """Symbols between commas, with ranges such as a–z. Too many for a few lines are counted."""
    items: list[tuple[str, int]] = []
    for _, pairs in groupby(enumerate(reads), lambda pair: _run_of(*pair)):
        run = [read for _, read in pairs]
        items += [(f"{run[0]}–{run[-1]}", len(run))] if len(run) > 3 else [(r, 1) for r in run]
    lines, left = [items[0][0]], len(reads) - items[0][1]
    for item, count in items[1:]:
        if len(lines[-1]) + len(item) + 2 <= _LABEL_LETTERS:
            lines[-1] += f", {item}"
        elif len(lines) < _LIST_LINES:
            lines[-1:] = [f"{lines[-1]},", item]
        else:
            lines[-1] += f" (+{left:,} more)"
            break
        left -= count
    if len(lines[-1] + effect) > _LABEL_LETTERS + 8 and len(effect) > 8:
        return [*lines, effect.strip()]
    return [*lines[:-1], lines[-1] + effect]


def _run_of(position: int, read: str) -> tuple[str, int]:
    """Equal for consecutive numbers, and for consecutive letters."""
    if read.isascii() and read.isdecimal() and str(int(read)) == read:
        return "number", int(read) - position
    return ("letter", ord(read) - position) if len(read) == 1 and read.isalpha() else ("", position)


def _label_size(lines: Lines) -> Size:
    width = max(width_of(text, _LABEL_SIZE) for text, _ in lines)
    return width, _LEADING * len(lines) + 2


def _node_size(graph: Graph, state: int, loop: Lines | None) -> Size:
    remark, ring = graph.remark(state), _RING if graph.accepts(state) else 0
    width = max(width_of(short(graph.names[state])), width_of(remark, SMALL))
    height = 38 if remark else 28
    if loop:
        across, down = _label_size(loop)
        return max(width, across) + 16 + ring, height + down + ring
    return max(width * (1.25 if remark else 1.1) + 12, height) + ring, height + ring


def _draw_state(panel: Panel, graph: Graph, state: int, node: _Node) -> None:
    x, y = node.middle
    rings = (0, _RING) if graph.accepts(state) else (0,)
    for ring in rings:
        width, height = node.size[0] - ring, node.size[1] - ring
        style: dict[str, Any] = {
            "facecolor": _FILLED if node.filled else PAPER,
            "edgecolor": ORANGE if node.filled else INK,
            "linestyle": (0, (3, 2)) if node.cut else "-",
            "zorder": 3,
        }
        corner = (x - width / 2, y - height / 2)
        rounded = f"round,pad=0,rounding_size={9 - ring / 2}"
        panel.add(
            FancyBboxPatch(corner, width, height, rounded, **style)
            if node.loop
            else Ellipse((x, y), width, height, **style)
        )
    remark = graph.remark(state)
    if node.loop:
        _draw_label(panel, x, y + (15 if remark else 10), node.loop)
        y -= _label_size(node.loop)[1] / 2
    name, weight = short(graph.names[state]), "bold" if node.loop else "normal"
    panel.text(x, y - 5 if remark else y, name, SIZE, ha="center", weight=weight)
    if remark:
        panel.text(x, y + 6, remark, SMALL, ha="center", color=GREY)


def _draw_arrow(panel: Panel, route: Route, lines: Lines) -> None:
    lit = bool(lines) and lines[0][1] != INK
    colour, codes = lines[0][1] if lit else GREY, [Path.CURVE4] * (len(route.spline) - 1)
    path = Path(route.spline, [Path.MOVETO, *codes])
    panel.add(PathPatch(path, fill=False, edgecolor=colour, linewidth=2 if lit else 0.9))
    base = route.spline[-1]
    dx, dy = route.tip - base
    side = np.array([-dy, dx]) * (3.4 if lit else 2.5) / (hypot(dx, dy) or 1)
    panel.add(Polygon([base + side, route.tip, base - side], color=colour, linewidth=0.5, zorder=3))
    x, y = route.label
    if lines:  # Graphviz lets other arrows cross the label of a loop.
        width, height = _label_size(lines)
        corner = x - width / 2, y - height / 2 + 2
        panel.box(*corner, width, height - 4, facecolor="white", alpha=0.8, zorder=2)
    _draw_label(panel, x, y, lines)


def _draw_label(panel: Panel, x: float, y: float, lines: Lines) -> None:
    for row, (text, ink) in enumerate(lines):
        middle = y + _LEADING * (row - (len(lines) - 1) / 2)
        panel.text(x, middle, text, _LABEL_SIZE, ha="center", color=ink)
