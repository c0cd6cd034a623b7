"""Leaving out what is in a graph only for the drawing: invisible edges, titles and legends."""

import re
from collections import defaultdict

from hardwire.formats.dot.graph import Attributes, Edge, Graph
from hardwire.formats.dot.labels import drawn

_UNSEEN_SHAPES = ("none", "point", "plain", "plaintext")
_TEXT_SHAPES = ("note", "underline")
_LEGEND = re.compile(r"(?i)(?:cluster[-_ ]?)?(?:legend[ae]?|key)[-_ ]?\d*+\s*+(?:[:\n]|$)")


def is_invisible(attributes: Attributes) -> bool:
    return "invis" in attributes.get("style", "")


def is_unseen(node: Attributes) -> bool:
    """Whether a node is drawn without the outline that a state has."""
    return node.get("shape", "").lower() in _UNSEEN_SHAPES or is_invisible(node)


def without_decoration(graph: Graph) -> tuple[dict[str, Attributes], list[Edge]]:
    """The nodes and the visible edges, less the text and legends that no edge joins to the rest."""
    edges = [edge for edge in graph.edges if not is_invisible(edge.attributes)]
    apart = _not_joined(_text_and_legends(graph), edges)
    kept = [edge for edge in edges if edge.source not in apart]
    if not apart or not kept:  # The machine itself may be drawn without outlines.
        return graph.nodes, edges
    return {name: node for name, node in graph.nodes.items() if name not in apart}, kept


def _text_and_legends(graph: Graph) -> set[str]:
    found = {
        name
        for name, node in graph.nodes.items()
        if is_unseen(node)
        or node.get("shape", "").lower() in _TEXT_SHAPES
        or _is_legend(name, node.get("label", ""))
    }
    for subgraph in graph.subgraphs:
        if _is_legend(subgraph.name, subgraph.label):
            found.update(subgraph.members)
    return {name for name in found if not name.startswith("__start")}


def _is_legend(name: str, label: str) -> bool:
    if _LEGEND.match(name):
        return True
    lowered = label.lower()  # Looking for the word is far quicker than drawing every label.
    return ("legend" in lowered or "key" in lowered) and bool(_LEGEND.match(drawn(label).strip()))


def _not_joined(nodes: set[str], edges: list[Edge]) -> set[str]:
    """Those of ``nodes`` from which no path, in either direction, leads to any other node."""
    neighbours = defaultdict(list)
    for source, target, _, _ in edges:
        if source in nodes or target in nodes:
            neighbours[source].append(target)
            neighbours[target].append(source)
    apart, waiting = set(nodes), [name for name in neighbours if name not in nodes]
    while waiting:
        joined = apart.intersection(neighbours[waiting.pop()])
        apart -= joined
        waiting += joined
    return apart
