"""Automata drawn in DOT, by people and by AALpy, LearnLib, automata-lib, ltlf2dfa and MONA."""

import re
from dataclasses import replace

from hardwire.automata.machine import Machine
from hardwire.formats.dot import kinds, pushdown, tools
from hardwire.formats.dot.diagram import Diagram, Moves, read_diagram
from hardwire.formats.dot.labels import Label, drawn, moves_of
from hardwire.formats.dot.syntax import parse_graph
from hardwire.formats.labels import interpret
from hardwire.formats.labels.bits import are_patterns
from hardwire.formats.likely_mistakes import silent_labels
from hardwire.formats.machine_builder import MachineBuilder
from hardwire.formats.options import Options, option
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_FIRST_WORD = re.compile(r'-> *+"?\w++"? *+\[ *+label *+= *+"?(\w++)')


def parse(text: str, options: Options) -> Machine:
    _refuse_huge_alphabet(text)
    graph = parse_graph(text)
    tools.refuse_infinite_words(graph, options)
    diagram = tools.with_flexfringe_verdicts(read_diagram(graph, options), options)
    if options.labels is None and tools.is_by_mona(graph, diagram, options):
        options = replace(options, labels="guards")
    if pushdown.is_textbook(diagram, options):
        return pushdown.textbook(diagram, options)
    if options.labels == "guards" and are_patterns(list(diagram.texts())):
        moves = diagram.moves(_whole)  # Its lines are tracks, not moves.
    else:
        moves = diagram.moves(lambda label, line: moves_of(label, line, options))
    kinds.refuse_probabilities(moves, options)
    kind = options.kind or kinds.evident_kind(diagram, moves, options)
    if kind == "dpda":
        return pushdown.visibly(diagram, moves, options)
    return _finite(diagram, moves, kind, options)


def _refuse_huge_alphabet(text: str) -> None:
    """Before the slow parse: labels that begin with different words have different inputs."""
    if text.count("->") > (most := limits.SYMBOLS.value):
        words = set()
        for edge in _FIRST_WORD.finditer(text):
            words.add(edge[1])
            if len(words) > most:
                limits.SYMBOLS.check(len(words), "the alphabet")


def _whole(label: str, line: int) -> list[Label]:
    text = drawn(label).strip()
    return [Label(text, text, None)]


def _finite(diagram: Diagram, moves: Moves, kind: str, options: Options) -> Machine:
    inputs = {label: _inputs(label, line, kind, options) for label, line in moves.labels.items()}
    listed = sum(len(inputs[move.label]) - 1 for move in moves.each)
    limits.EXPANSION.check(listed, "the lists in the labels")
    lines = {s: line for label, line in reversed(moves.labels.items()) for s in inputs[label]}
    silent = silent_labels(lines, kind, options)
    builder = MachineBuilder(diagram.states)
    for source, label, target, line in moves.each:
        output = label.output if kind == "mealy" else None
        for symbol in inputs[label]:
            builder.add(source, "" if symbol in silent else symbol, target, output or "", line)
    interpret(builder, options, options.alphabet)
    if kind == "mealy":
        kinds.doubt_outputs(moves, options)
        return builder.mealy(diagram.starts, options.alphabet)
    if kind == "moore":
        return builder.moore(diagram.starts, kinds.state_outputs(diagram), options.alphabet)
    return builder.acceptor(diagram.starts, diagram.accepting, options.alphabet)


def _inputs(label: Label, line: int, kind: str, options: Options) -> list[str]:
    if kind != "mealy":
        return options.alternatives(label.text, line, "one symbol")
    if label.output is None:
        raise HardwireError(
            f"line {line}: the label {label.text!r} has no output. Write it as 'input/output'."
        )
    literally = "one symbol"
    if label.input.count(",") == 1 and options.kind is None:
        literally += f" (for a stack action, give {option('kind', 'dpda')})"
    return options.alternatives(label.input, line, literally)
