"""A graph as Graphviz builds it from DOT's statements. It knows no automata."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import NamedTuple, TypeAlias

from hardwire.support import limits

Attributes: TypeAlias = dict[str, str]


class Html(str):
    """A value written in angle brackets."""


class Edge(NamedTuple):
    source: str
    target: str
    attributes: Attributes
    line: int


@dataclass(slots=True)
class Subgraph:
    """A block of statements. One with a name keeps all this when it is opened again."""

    name: str = ""
    defaults: dict[str, Attributes] = field(
        default_factory=lambda: {"node": {}, "edge": {}, "graph": {}}
    )
    members: dict[str, None] = field(default_factory=dict)
    children: dict[str, "Subgraph"] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return self.defaults["graph"].get("label", "")


@dataclass(slots=True)
class Graph:
    """Nodes are in the order in which they are first named. Attributes may be shared.

    Attributes:
        strict: Whether there is at most one edge from one node to another.
        hidden: The edges whose label a later statement replaced, or that Graphviz left out.
    """

    root: Subgraph
    strict: bool
    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    subgraphs: list[Subgraph] = field(default_factory=list)
    hidden: list[Edge] = field(default_factory=list)
    _place: dict[tuple[str, ...], int] = field(default_factory=dict)
    _copies: int = 0

    def subgraph(self, parent: Subgraph, name: str) -> Subgraph:
        if name in parent.children:
            return parent.children[name]
        self.subgraphs.append(child := Subgraph(name))
        if name:
            parent.children[name] = child
        return child

    def add_edge(self, edge: Edge, defaults: Attributes) -> None:
        """A new edge, unless ``strict`` or its ``key`` makes it one that is there already."""
        given = edge.attributes
        if self.strict or "key" in given:
            identity = edge[:2] if self.strict else (*edge[:2], given["key"])
            place = self._place.setdefault(identity, len(self.edges))
            if place < len(self.edges):
                self._update_edge(place, edge)
                return
        self.edges.append(edge._replace(attributes=defaults | given) if defaults else edge)

    def _update_edge(self, place: int, later: Edge) -> None:
        earlier = self.edges[place]
        if later.attributes.get("key") not in (None, earlier.attributes.get("key")):
            self.hidden.append(later)
            return
        label = earlier.attributes.get("label")
        if label and later.attributes.get("label", label) != label:
            self.hidden.append(earlier)
        self.edges[place] = later._replace(attributes=earlier.attributes | later.attributes)

    def join(
        self, groups: Iterable[Collection[str]], given: Attributes, defaults: Attributes, line: int
    ) -> None:
        """Add an edge from each node of a group to each node of the next."""
        for sources, targets in pairwise(groups):
            count = len(sources) * len(targets)
            if count == 0:
                continue
            if count > 1:
                self._copies += count
                limits.EXPANSION.check(self._copies, "an edge between groups of nodes")
            for source, target in product(sources, targets):
                self.add_edge(Edge(source, target, given, line), defaults)
