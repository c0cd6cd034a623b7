"""Automata drawn in DOT, as AALpy, LearnLib and the Automata Wiki draw them.

The file does not say which kind of machine it holds, so the labels and shapes decide.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hardwire import limits
from hardwire.automata.machine import Machine
from hardwire.automata.pushdown import DPDA
from hardwire.errors import HardwireError
from hardwire.formats.dot.labels import (
    Label,
    below_name,
    moves_of,
    output_after,
    shown,
    stack_action,
)
from hardwire.formats.dot.syntax import Attributes, Edge, Graph, Html, parse_graph
from hardwire.formats.doubts import names_lambda
from hardwire.formats.draft import Draft
from hardwire.formats.options import Options, option

_CHANCE = r"(1|1\.0*|0?\.\d+|\d(?:\.\d+)?e-\d+)"
_WITH_CHANCE, _ONLY_CHANCE = re.compile(rf":\s*+{_CHANCE}$"), re.compile(_CHANCE)
_LOOKS_LIKE_A_SET = re.compile(r"\[\w-\w\]|\w\.\.\w|0-9|a-z|A-Z|\w(?: ?\| ?\w)+")
_FIRST_WORD = re.compile(r'-> *+"?\w++"? *+\[ *+label *+= *+"?(\w++)')
_UNSEEN_SHAPES = ("none", "point", "plain", "plaintext")


class _Move(NamedTuple):
    source: str
    label: Label
    target: str
    line: int


@dataclass(frozen=True, slots=True)
class _Diagram:
    states: dict[str, Attributes]
    starts: list[str]
    accepting: list[str]
    moves: list[_Move]
    labels: dict[Label, int]  # Each distinct label, and the line where it first stands.


def parse(text: str, options: Options) -> Machine:
    _refuse_huge_alphabet(text)
    diagram = _diagram(parse_graph(text), options)
    _refuse_probabilities(diagram, options)
    kind = options.kind or _kind(diagram, options)
    if kind == "dpda":
        return _visibly_pushdown(diagram, options)
    draft = Draft(diagram.states)
    inputs = {label: _inputs(label, line, kind, options) for label, line in diagram.labels.items()}
    listed = sum(len(inputs[move.label]) - 1 for move in diagram.moves)
    limits.EXPANSION.check(listed, "the lists in the labels")
    for source, label, target, line in diagram.moves:
        for symbol in inputs[label]:
            draft.add(source, symbol, target, label.output or "" if kind == "mealy" else "", line)
    if kind == "mealy":
        return draft.mealy(diagram.starts, options.alphabet)
    if kind == "moore":
        return draft.moore(diagram.starts, _state_outputs(diagram), options.alphabet)
    return draft.acceptor(diagram.starts, diagram.accepting, options.alphabet)


def _refuse_huge_alphabet(text: str) -> None:
    """Before the slow parse: labels that begin with different words have different inputs."""
    if text.count("->") > (most := limits.SYMBOLS.value):
        words = set()
        for edge in _FIRST_WORD.finditer(text):
            words.add(edge[1])
            if len(words) > most:
                limits.SYMBOLS.check(len(words), "the alphabet")


def _diagram(graph: Graph, options: Options) -> _Diagram:
    """Tell the states and moves from what is there only for the drawing."""
    graph.edges = list(_as_drawn(graph.edges))
    markers = _start_markers(graph, options)
    starts, moves, labels = [], list[_Move](), dict[Label, int]()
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
        moves += [_Move(source, label, target, line) for label in known[key]]
    states = {name: node for name, node in graph.nodes.items() if name not in markers}
    if not starts:
        starts = [_implied_start(states, moves, bool(markers), options)]
    accepting = [name for name, node in states.items() if _accepts(node)]
    return _Diagram(states, list(dict.fromkeys(starts)), accepting, moves, labels)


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
    states: dict[str, Attributes], moves: list[_Move], marked: bool, options: Options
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


def _refuse_probabilities(diagram: _Diagram, options: Options) -> None:
    """AALpy writes ``in:0.8`` and ``in/out:0.8``, and for a Markov chain ``0.8``."""
    labels = diagram.labels
    chances = {label: float(m[1]) for label in labels if (m := _WITH_CHANCE.search(label.text))}
    doubtful = [label for label, chance in chances.items() if chance < 1]
    everywhere = len(chances) == len(labels)
    if all(_ONLY_CHANCE.fullmatch(label.text) for label in labels):
        totals: dict[str, float] = defaultdict(float)
        for move in diagram.moves:
            totals[move.source] += float(move.label.text)
        if all(abs(total - 1) < 0.05 for total in totals.values()):  # AALpy rounds to 2 places.
            doubtful = [label for label in labels if "." in label.text]
    elif everywhere and options.kind is None and not doubtful:
        first = next(iter(labels))
        cause = f"line {labels[first]}: the label {first.text!r} may end in a probability"
        raise _ambiguous(cause, "mealy", "moore", "dfa")
    if doubtful and (everywhere or options.kind is None):
        raise HardwireError(
            f"line {labels[doubtful[0]]}: the label {doubtful[0].text!r} gives a probability, so "
            "this is a Markov decision process or another probabilistic model. Only a "
            "deterministic machine can be compiled."
        )


def _kind(diagram: _Diagram, options: Options) -> str:
    plain = [label for label in diagram.labels if label.output is None]
    split = [label for label in diagram.labels if label.output is not None]
    if split and all(map(stack_action, split)):
        if plain or diagram.accepting:
            return "dpda"
        raise _ambiguous("every label pushes or pops, but no state accepts", "dpda", "mealy")
    if split and plain:
        raise _ambiguous(
            f"line {diagram.labels[plain[0]]}: the label {plain[0].text!r} has no output, but "
            f"{split[0].text!r} on line {diagram.labels[split[0]]} has one. Write every label as "
            "'input/output'. Or else a slash is part of a symbol",
            "dfa",
            "moore",
        )
    separator = _separator(diagram)
    if split or separator:
        kind = "mealy" if split else "moore"
        records = any("record" in node.get("shape", "").lower() for node in diagram.states.values())
        if (diagram.accepting and not records) or (split and records and separator):
            options.doubt(
                "kind",
                f"the labels are those of a {kind.title()} machine, but the shapes are not. If "
                f"it is another kind, give {option('kind', 'moore' if records else 'dfa')}.",
            )
        return kind
    for name, node in diagram.states.items():
        if "record" in node.get("shape", "").lower() and "|" in node.get("label", ""):
            raise _ambiguous(
                f"the state {name!r} has an output, but others have none", "moore", "dfa"
            )
    if not diagram.accepting:
        for name, node in diagram.states.items():
            label = shown(node.get("label", ""))
            if label not in ("", "\\N") and label.lstrip("sq") != name.lstrip("sq"):
                cause = f"no state accepts, and the label {label!r} of {name!r} may be an output"
                raise _ambiguous(cause, "moore", "dfa")
        options.doubt(
            "kind",
            "no state has shape=doublecircle, so the language is empty. If the states' labels "
            f"are outputs, give {option('kind', 'moore')}.",
        )
    return "dfa"


def _ambiguous(cause: str, *kinds: str) -> HardwireError:
    choices = " or ".join(option("kind", kind) for kind in kinds)
    return HardwireError(f"{cause}. Say which kind of machine this is, with {choices}.")


def _separator(diagram: _Diagram) -> str | None:
    """The sign between name and output that every state's label has, if there is one."""
    labels = [shown(node.get("label", "")) for node in diagram.states.values()]
    signs = [sign for sign in "|/" if all(sign in label for label in labels)]
    return min(signs, key=labels[0].index, default=None)


def _state_outputs(diagram: _Diagram) -> dict[str, str]:
    labels = {q: shown(node["label"]) for q, node in diagram.states.items() if "label" in node}
    if separator := _separator(diagram):
        return {state: output_after(separator, label) for state, label in labels.items()}
    for sign in ("|", " / "):
        # If some labels are 'name|output', a state whose label is not has no output.
        if found := {q: label for q, label in labels.items() if sign in label}:
            return found
    below = {q: rest for q, label in labels.items() if (rest := below_name(q, label)) is not None}
    return below or labels


def _inputs(label: Label, line: int, kind: str, options: Options) -> list[str]:
    if kind == "mealy" and label.output is None:
        raise HardwireError(
            f"line {line}: the label {label.text!r} has no output. Write it as 'input/output'."
        )
    symbols = options.alternatives(
        label.input if kind == "mealy" else label.text, line, "one symbol"
    )
    for symbol in filter(_LOOKS_LIKE_A_SET.fullmatch, symbols if options.alphabet is None else ()):
        options.doubt(
            "set",
            f"line {line}: {symbol[:60]!r} is read as one symbol. If it stands for several, draw "
            "an edge for each. If not, list it in alphabet= (--alphabet).",
        )
    signs = {s for s in symbols if names_lambda(s) and s not in (options.alphabet or ())}
    if kind == "nfa":
        return ["" if symbol in signs else symbol for symbol in symbols]
    if signs and options.kind != "dfa":
        remedy = f"If it marks a move that reads nothing, give {option('kind', 'nfa')}."
        if kind != "dfa":
            remedy = f"A {kind.title()} machine reads one on every move."
        options.doubt("lambda", f"line {line}: {min(signs)!r} is read as a symbol. {remedy}")
    return symbols


def _visibly_pushdown(diagram: _Diagram, options: Options) -> DPDA:
    """AALpy's: the stack starts empty, and must end so in an accepting state."""
    if len(diagram.starts) > 1:
        raise HardwireError("the pushdown automaton has several start states. Keep one.")

    def moves() -> Iterator[tuple[str, list[str], list[str], str, list[str]]]:
        for source, label, target, _ in diagram.moves:
            symbol, action, top = stack_action(label) or (label.text, "", "")
            yield source, [symbol], [top] * (action == "pop"), target, [top] * (action == "push")

    return DPDA(
        moves(),
        start=diagram.starts[0],
        accepting=diagram.accepting,
        accept_by=options.accept_by or "final_state_and_empty_stack",
        initial_stack=options.initial_stack or "",
        alphabet=options.alphabet,
        states=diagram.states,
    )
