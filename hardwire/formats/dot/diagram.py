"""The states and moves of a graph, told from what is there only for the drawing."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hardwire.formats.dot.labels import (
    Label,
    moves_of,
)
from hardwire.formats.dot.syntax import Attributes, Edge, Graph, Html
from hardwire.formats.options import Options
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_UNSEEN_SHAPES = ("none", "point", "plain", "plaintext")


class Move(NamedTuple):
    source: str
    label: Label
    target: str
    line: int


@dataclass(frozen=True, slots=True)
class Diagram:
    states: dict[str, Attributes]
    starts: list[str]
    accepting: list[str]
    moves: list[Move]
    labels: dict[Label, int]  # Each distinct label, and the line where it first stands.


def read_diagram(graph: Graph, options: Options) -> Diagram:
    graph.edges = list(_as_drawn(graph.edges))
    markers = _start_markers(graph, options)
    starts, moves, labels = [], list[Move](), dict[Label, int]()
    known: dict[tuple[str, bool], list[Label]] = {}
    for source, target, attributes, line in graph.edges:
        text = attributes.get("label", "")
        if target in markers:
            raise HardwireError(f"line {line}: an edge enters the start marker {target!r}.")
        if source in markers:
            starts.append(target)
            continue
        if (key := (text, isinstance(text, Html))) not in known:
            known[key] = moves_of(text, line, options)
            for label in known[key]:
                labels.setdefault(label, line)
        if not known[key] and "invis" not in attributes.get("style", ""):
            raise HardwireError(
                f"line {line}: the edge from {source!r} to {target!r} has no input in its label. "
                'Give it one, as in [label="a"].'
            )
        if len(moves) > len(graph.edges):
            limits.EXPANSION.check(len(moves) - len(graph.edges), f"line {line}: the label")
        moves += [Move(source, label, target, line) for label in known[key]]
    states = {name: node for name, node in graph.nodes.items() if name not in markers}
    if not starts:
        starts = [_implied_start(states, moves, bool(markers), options)]
    accepting = [name for name, node in states.items() if _accepts(node)]
    return Diagram(states, list(dict.fromkeys(starts)), accepting, moves, labels)


def _as_drawn(edges: list[Edge]) -> Iterator[Edge]:
    """A move goes where its arrow points, which ``dir`` may turn round."""
    for edge in edges:
        direction = edge.attributes.get("dir")
        if direction != "back":
            yield edge
        if direction in ("back", "both"):
            yield edge._replace(source=edge.target, target=edge.source)


def _accepts(node: Attributes) -> bool:
    return node.get("shape", "").lower().startswith("double") or node.get("peripheries") == "2"


def _start_markers(graph: Graph, options: Options) -> set[str]:
    """``__start0`` and its like; or else, as people draw it, a node that only points at a state."""
    if markers := {name for name in graph.nodes if name.startswith("__start")}:
        return markers
    markers = {edge.source for edge in graph.edges} - {edge.target for edge in graph.edges}
    for source, _, attributes, _ in graph.edges:
        if source in markers:
            node, label = graph.nodes[source], attributes.get("label", "").strip().lower()
            if _accepts(node) or (label and not (_is_unseen(node) and label == "start")):
                markers.remove(source)
    for name in sorted(name for name in markers if not _is_unseen(graph.nodes[name]))[:1]:
        options.doubt(
            "marker",
            f"the node {name!r} has only edges with no label, so it is taken to mark the start "
            "state. If it is a state, label its edges; if not, give it shape=none.",
        )
    return markers


def _is_unseen(node: Attributes) -> bool:
    return node.get("shape", "").lower() in _UNSEEN_SHAPES or "invis" in node.get("style", "")


def _implied_start(
    states: dict[str, Attributes], moves: list[Move], marked: bool, options: Options
) -> str:
    remedy = "Mark it with an edge such as '__start0 -> s0'."
    if marked or not moves:
        raise HardwireError(f"there is no start state. {remedy}")
    start = moves[0].source
    if states[start].get("color", "").lower() != "red":
        options.doubt(
            "start",
            f"no start state is marked, so it is taken to be {start!r}, where the first edge "
            f"begins. {remedy}",
        )
    return start
