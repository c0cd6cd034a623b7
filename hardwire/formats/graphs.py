"""A networkx graph as a machine: one that ``to_networkx`` made, or a user's own."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from numbers import Number
from typing import Any, NamedTuple

import numpy as np

from hardwire.automata.machine import Machine
from hardwire.automata.pushdown import DPDA
from hardwire.automata.stochastic import StochasticDFA
from hardwire.automata.turing import TuringMachine
from hardwire.formats.labels import interpret
from hardwire.formats.likely_mistakes import acceptance_mode, names_lambda, silent_labels
from hardwire.formats.machine_builder import MachineBuilder
from hardwire.formats.object_names import as_text, distinct_names, spelling
from hardwire.formats.options import KINDS, Options
from hardwire.support import limits
from hardwire.support.errors import HardwireError, listing, require_choice

# What people call each attribute.
_START = ("start", "initial", "is_start", "is_initial", "start_state", "initial_state")
_ACCEPTING = (
    *("accepting", "final", "accept", "is_accepting", "is_final"),
    *("accepting_states", "final_states", "accept_states"),
)
_LABEL = ("symbol", "symbols", "input", "letter", "label")  # A label may be only a caption.
_FLAGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False, "": False}


class _Edge(NamedTuple):
    source: str
    target: str
    key: Any
    data: Mapping[str, Any]

    def __str__(self) -> str:
        return f"the edge from {self.source!r} to {self.target!r}"

    def require(self, name: str) -> Any:
        if name not in self.data:
            raise HardwireError(f"{self} has no attribute {name!r}. Give every edge one.")
        return self.data[name]


class _Graph:
    """A graph whose nodes have the names of states."""

    def __init__(self, graph: Any, options: Options) -> None:
        if not graph.is_directed():
            raise HardwireError("the graph has no directions. Give a DiGraph or a MultiDiGraph.")
        limits.STATES.check(len(graph), "the graph")
        self.settings: Mapping[str, Any] = graph.graph
        markers = [node for node in graph if _is_marker(graph, node)]
        states = graph.nodes.keys() - markers
        self.names = distinct_names((node, node) for node in graph if node in states)
        self.nodes = {name: graph.nodes[node] for node, name in self.names.items()}
        if graph.is_multigraph():
            edges = graph.edges(keys=True, data=True)
        else:
            edges = ((source, target, 0, data) for source, target, data in graph.edges(data=True))
        self.edges = [
            _Edge(self.names[source], self.names[target], key, data)
            for source, target, key, data in edges
            if source in states
        ]
        pointed_at = [self.names[node] for marker in markers for node in graph.successors(marker)]
        self.starts = list(dict.fromkeys([*(self.marked(_START) or ()), *pointed_at]))
        if not self.starts:
            raise HardwireError(
                "the graph has no start state. Mark it, as in graph.add_node(state, start=True)."
            )
        self.alphabet = options.alphabet
        if self.alphabet is None and "alphabet" in self.settings:
            symbols = self.settings["alphabet"]
            is_set = isinstance(symbols, set | frozenset)
            self.alphabet = tuple(
                sorted(map(as_text, symbols)) if is_set else map(as_text, symbols)
            )

    def marked(self, spellings: tuple[str, ...]) -> list[str] | None:
        """The states that have this flag, or that the graph lists. None if nothing mentions it."""
        found, is_mentioned = [], False
        for spelled in spellings:
            if spelled in self.settings:
                found += self._listed(spelled)
                is_mentioned = True
            for name, node in self.nodes.items():
                if spelled in node:
                    is_mentioned = True
                    if _flag(node[spelled], spelled, name):
                        found.append(name)
        return list(dict.fromkeys(found)) if is_mentioned else None

    def _listed(self, attribute: str) -> list[str]:
        value = self.settings[attribute]
        is_one = not isinstance(value, list | set | tuple | frozenset) or (
            isinstance(value, Hashable) and value in self.names
        )
        nodes = [value] if is_one else value
        if unknown := [node for node in nodes if node not in self.names]:
            raise HardwireError(
                f"the graph's {attribute!r} names {listing(unknown)}, which it has no node for."
            )
        return sorted(self.names[node] for node in nodes)

    def only_start(self) -> str:
        if len(self.starts) > 1:
            raise HardwireError(f"the graph has the start states {listing(self.starts)}. Keep one.")
        return self.starts[0]

    def in_order_of_keys(self) -> list[_Edge]:
        """``to_networkx`` numbers the moves with their keys, as a graph forgets their order."""
        if all(isinstance(edge.key, int) for edge in self.edges):
            return sorted(self.edges, key=lambda edge: edge.key)
        return self.edges


def from_graph(source: Any, options: Options) -> Machine:
    graph = _Graph(source, options)
    kind = graph.settings.get("kind") or _evident_kind(graph, options)
    require_choice("the graph's kind", kind, (*KINDS, "stochastic"))
    if kind == "dpda":
        return _pushdown(graph, options)
    if kind == "tm":
        return _turing(graph, options)
    if kind == "stochastic":
        return _stochastic(graph)
    return _finite(graph, kind, options)


def _is_marker(graph: Any, node: Hashable) -> bool:
    """A node that only points at the start, as in a drawing. It is unseen, or named for that."""
    data = graph.nodes[node]
    is_unseen = str(data.get("shape", "circle")).lower() in ("none", "point", "plaintext")
    if "start" in data or not (is_unseen or str(node).startswith("__start")):
        return False
    labels = [_first(edge, _LABEL) for _, _, edge in graph.out_edges(node, data=True)]
    return graph.in_degree(node) == 0 and all(label in (None, "", '""') for label in labels)


def _first(data: Mapping[str, Any], spellings: tuple[str, ...]) -> Any:
    return next((data[name] for name in spellings if name in data), None)


def _flag(value: object, attribute: str, state: str) -> bool:
    """A flag that has been through a file is text, and the text "False" must not count as true."""
    if isinstance(value, str) and value.strip('"').lower() in _FLAGS:
        return _FLAGS[value.strip('"').lower()]
    if value is None or (isinstance(value, Number | np.bool_) and value in (0, 1)):
        return bool(value)
    raise HardwireError(f"the node {state!r} has {attribute}={value!r:.60}. Give True or False.")


def _evident_kind(graph: _Graph, options: Options) -> str:
    given = {name for edge in graph.edges for name in edge.data}
    if "probability" in given:
        return "stochastic"
    if options.kind is not None:
        return options.kind
    if "move" in given:
        return "tm"
    if given & {"pop", "push"}:
        return "dpda"
    if "output" in given:
        return "mealy"
    return "moore" if any("output" in node for node in graph.nodes.values()) else "dfa"


def _labels(edge: _Edge) -> Iterable[Any]:
    """An edge's symbol, or its several. A multigraph may keep the symbol as the edge's key."""
    label = _first(edge.data, _LABEL)
    if label is None and isinstance(edge.key, str):
        label = edge.key
    if label is None:
        raise HardwireError(
            f"{edge} has no symbol. Give it one, as in graph.add_edge(p, q, label='a'), or '' for "
            "a move that reads nothing."
        )
    if isinstance(label, set | frozenset):
        return sorted(label, key=as_text)
    return label if isinstance(label, list) else [label]


def _finite(graph: _Graph, kind: str, options: Options) -> Machine:
    options = replace(options, alphabet=graph.alphabet)
    spell = spelling((label for edge in graph.edges for label in _labels(edge)), "symbol")
    moves = [
        (edge, symbol)
        for edge in graph.edges
        for label in _labels(edge)
        for symbol in options.alternatives(spell(label), 0, "one symbol")
    ]
    silent = silent_labels({symbol: 0 for _, symbol in moves}, options.kind or kind, options)
    builder = MachineBuilder(graph.nodes)
    for edge, symbol in moves:
        output = as_text(edge.require("output")) if kind == "mealy" else ""
        builder.add(edge.source, "" if symbol in silent else symbol, edge.target, output)
    interpret(builder, options, graph.alphabet)
    if kind == "mealy":
        spelling((edge.data["output"] for edge, _ in moves), "output")
        return builder.mealy(graph.starts, graph.alphabet)
    if kind == "moore":
        outputs = {name: node["output"] for name, node in graph.nodes.items() if "output" in node}
        spell = spelling(outputs.values(), "output")
        return builder.moore(
            graph.starts, {q: spell(o) for q, o in outputs.items()}, graph.alphabet
        )
    accepting = graph.marked(_ACCEPTING)
    if accepting is None:
        accepting = [q for q, node in graph.nodes.items() if node.get("shape") == "doublecircle"]
        if not accepting:
            raise HardwireError(
                "no node says whether it accepts, and none has an output. Mark each accepting "
                "state, as in graph.add_node(state, accepting=True)."
            )
    return builder.acceptor(graph.starts, accepting, graph.alphabet)


def _stochastic(graph: _Graph) -> StochasticDFA:
    transitions: dict[str, dict[str, str]] = {state: {} for state in graph.nodes}
    chances: dict[str, dict[str | None, Any]] = {}
    for edge in graph.edges:
        for symbol in map(as_text, _labels(edge)):
            if symbol in transitions[edge.source]:
                raise HardwireError(f"state {edge.source!r} has two moves on {symbol!r}. Keep one.")
            transitions[edge.source][symbol] = edge.target
            chances.setdefault(edge.source, {})[symbol] = edge.require("probability")
    for state, node in graph.nodes.items():
        if "ending" in node:
            chances.setdefault(state, {})[None] = node["ending"]
    return StochasticDFA(
        transitions, start=graph.only_start(), probabilities=chances, alphabet=graph.alphabet
    )


def _pushdown(graph: _Graph, options: Options) -> DPDA:
    moves = []
    for edge in graph.in_order_of_keys():
        reads = [edge.data["read"]] if "read" in edge.data else [_one(s) for s in _labels(edge)]
        pop, push = edge.data.get("pop", ""), edge.data.get("push", "")
        moves += [(edge.source, read, pop, edge.target, push) for read in reads]
    accepting = graph.marked(_ACCEPTING) or []
    stated = options.accept_by or graph.settings.get("accept_by")
    stack = graph.settings.get("initial_stack", "Z")
    machine = DPDA(
        moves,
        start=graph.only_start(),
        accepting=accepting,
        accept_by=stated or acceptance_mode(accepting, options),
        initial_stack=stack if options.initial_stack is None else options.initial_stack,
        alphabet=graph.alphabet,
        states=list(graph.nodes),
    )
    if graph.alphabet is None:
        symbols = (*machine.alphabet, *machine.stack_alphabet)
        if signs := [symbol for symbol in symbols if names_lambda(symbol)]:
            options.doubt("lambda", f"{signs[0]!r} is read as a symbol. For nothing, write ''.")
    return machine


def _one(symbol: object) -> list[str]:
    return [as_text(symbol)] if symbol != "" else []


def _turing(graph: _Graph, options: Options) -> TuringMachine:
    moves = [
        (
            edge.source,
            edge.require("read"),
            edge.require("write"),
            edge.require("move"),
            edge.target,
        )
        for edge in graph.in_order_of_keys()
    ]
    return TuringMachine(
        moves,
        start=graph.only_start(),
        blank=options.blank or graph.settings.get("blank", "_"),
        accepting=graph.marked(_ACCEPTING),
        rejecting=graph.marked(("rejecting",)) or (),
        halting=graph.marked(("halting",)) or (),
        tapes=graph.settings.get("tapes"),
        alphabet=graph.alphabet,
        states=list(graph.nodes),
    )
