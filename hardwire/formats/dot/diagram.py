"""The states and moves of a graph."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hardwire.formats.dot.decoration import is_invisible, is_unseen, without_decoration
from hardwire.formats.dot.graph import Attributes, Edge, Graph, Html
from hardwire.formats.dot.labels import Label, drawn, require_few_lines
from hardwire.formats.options import Options
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_MARK_THE_START = "Mark it with an edge such as '__start0 -> s0'."


class Move(NamedTuple):
    source: str
    label: Label
    target: str
    line: int


class Moves(NamedTuple):
    each: list[Move]
    labels: dict[Label, int]  # Each distinct label, and the line where it first stands.


@dataclass(frozen=True, slots=True)
class Diagram:
    states: dict[str, Attributes]
    starts: list[str]
    accepting: list[str]
    arrows: list[Edge]

    def texts(self) -> Iterator[str]:
        """Each distinct label of an arrow, as it is drawn."""
        seen = set()
        for arrow in self.arrows:
            if (label := label_of(arrow)) not in seen:
                seen.add(label)
                require_few_lines(label, arrow.line)
                yield drawn(label).strip()

    def moves(self, read: Callable[[str, int], list[Label]]) -> Moves:
        """``read`` gives the moves in one label, which stands on the given line."""
        moves, labels = list[Move](), dict[Label, int]()
        known: dict[tuple[str, bool], list[Label]] = {}
        for arrow in self.arrows:
            source, target, _, line = arrow
            text = label_of(arrow)
            if (key := (text, isinstance(text, Html))) not in known:
                known[key] = read(text, line)
                for label in known[key]:
                    labels.setdefault(label, line)
            if not known[key]:
                raise HardwireError(
                    f"line {line}: the edge from {source!r} to {target!r} has no input in its "
                    'label. Give it one, as in [label="a"].'
                )
            if len(moves) > len(self.arrows):
                limits.EXPANSION.check(len(moves) - len(self.arrows), f"line {line}: the label")
            moves += [Move(source, label, target, line) for label in known[key]]
        return Moves(moves, labels)


def label_of(edge: Edge) -> str:
    return edge.attributes.get("label") or edge.attributes.get("xlabel", "")


def read_diagram(graph: Graph, options: Options) -> Diagram:
    nodes, visible = without_decoration(graph)
    edges = list(_as_drawn(visible))
    markers = _start_markers(nodes, edges, options)
    for edge in edges:
        if edge.target in markers:
            raise HardwireError(
                f"line {edge.line}: an edge enters the start marker {edge.target!r}."
            )
    arrows = [edge for edge in edges if edge.source not in markers]
    states = {name: node for name, node in nodes.items() if name not in markers}
    starts = [edge.target for edge in edges if edge.source in markers]
    if not starts:
        starts = _hidden_starts(graph, states, options)
    if not starts:
        starts = [_implied_start(states, arrows, bool(markers), options)]
    _doubt_hidden_edges(graph, options)
    accepting = [name for name, node in states.items() if _accepts(node)]
    return Diagram(states, list(dict.fromkeys(starts)), accepting, arrows)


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


def _start_markers(nodes: dict[str, Attributes], edges: list[Edge], options: Options) -> set[str]:
    """``__start0`` and its like; or else, as people draw it, a node that only points at a state."""
    if markers := {name for name in nodes if name.startswith("__start")}:
        return markers
    markers = {edge.source for edge in edges} - {edge.target for edge in edges}
    for edge in edges:
        if edge.source in markers:
            node, label = nodes[edge.source], label_of(edge).strip().lower()
            if _accepts(node) or (label and not (is_unseen(node) and label == "start")):
                markers.remove(edge.source)
    if visible := sorted(name for name in markers if not is_unseen(nodes[name])):
        options.doubt(
            "marker",
            f"the node {visible[0]!r} has only edges with no label, so it is taken to mark the "
            "start state. If it is a state, label its edges; if not, give it shape=none.",
        )
    return markers


def _hidden_starts(graph: Graph, states: dict[str, Attributes], options: Options) -> list[str]:
    """With no visible arrow into a start state, a marker's invisible one is the best sign."""
    edges = [
        edge
        for edge in graph.edges
        if is_invisible(edge.attributes) and edge.source not in states and edge.target in states
    ]
    marked = [edge.target for edge in edges if re.match("(?i)_*(?:start|init)", edge.source)]
    if marked or not edges:
        return marked
    options.doubt(
        "start",
        f"no visible edge marks the start state, so it is taken to be {edges[0].target!r}, from "
        f"the invisible edge on line {edges[0].line}. {_MARK_THE_START}",
    )
    return [edges[0].target]


def _implied_start(
    states: dict[str, Attributes], arrows: list[Edge], marked: bool, options: Options
) -> str:
    if marked or not arrows:
        raise HardwireError(f"there is no start state. {_MARK_THE_START}")
    start = arrows[0].source
    if states[start].get("color", "").lower() != "red":
        options.doubt(
            "start",
            f"no start state is marked, so it is taken to be {start!r}, where the first edge "
            f"begins. {_MARK_THE_START}",
        )
    return start


def _doubt_hidden_edges(graph: Graph, options: Options) -> None:
    if graph.hidden:
        edge = graph.hidden[0]
        cause = "the graph is 'strict'" if graph.strict else "another edge has the same 'key'"
        options.doubt(
            "strict",
            f"line {edge.line}: the edge from {edge.source!r} to {edge.target!r} with the label "
            f"{label_of(edge)[:60]!r} is left out, as in Graphviz, because {cause}. To keep "
            "several edges between two nodes, remove that word.",
        )
