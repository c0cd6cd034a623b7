"""Machines as networkx graphs. ``formats.graphs`` reads them back."""

from typing import TYPE_CHECKING, Any, TypeAlias

from hardwire.support import limits

if TYPE_CHECKING:
    from networkx import MultiDiGraph

MultiGraph: TypeAlias = "MultiDiGraph"


def empty_graph(machine: Any, kind: str, moves: int, **settings: object) -> MultiGraph:
    """A node for each of the machine's states, and the settings that belong to no node or edge."""
    import networkx

    limits.ITEMS.check(moves, "the graph")  # An edge takes hundreds of bytes.
    graph: MultiGraph = networkx.MultiDiGraph(kind=kind, alphabet=machine.alphabet, **settings)
    graph.add_nodes_from((state, {"start": state == machine.start}) for state in machine.states)
    return graph


def mark(graph: MultiGraph, flag: str, states: tuple[str, ...]) -> None:
    """Give every node the attribute ``flag``, which is true for ``states``."""
    chosen = set(states)
    for state, node in graph.nodes.items():
        node[flag] = state in chosen
