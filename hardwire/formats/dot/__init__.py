"""Automata drawn in DOT, as AALpy, LearnLib and the Automata Wiki draw them."""

import re
from collections.abc import Iterator

from hardwire.automata.machine import Machine
from hardwire.automata.pushdown import DPDA
from hardwire.formats.dot.diagram import Diagram, read_diagram
from hardwire.formats.dot.kinds import evident_kind, refuse_probabilities, state_outputs
from hardwire.formats.dot.labels import Label, stack_action
from hardwire.formats.dot.syntax import parse_graph
from hardwire.formats.likely_mistakes import names_lambda
from hardwire.formats.machine_builder import MachineBuilder
from hardwire.formats.options import Options, option
from hardwire.support import limits
from hardwire.support.errors import HardwireError

_LOOKS_LIKE_A_SET = re.compile(r"\[\w-\w\]|\w\.\.\w|0-9|a-z|A-Z|\w(?: ?\| ?\w)+")
_FIRST_WORD = re.compile(r'-> *+"?\w++"? *+\[ *+label *+= *+"?(\w++)')


def parse(text: str, options: Options) -> Machine:
    _refuse_huge_alphabet(text)
    diagram = read_diagram(parse_graph(text), options)
    refuse_probabilities(diagram, options)
    kind = options.kind or evident_kind(diagram, options)
    if kind == "dpda":
        return _visibly_pushdown(diagram, options)
    builder = MachineBuilder(diagram.states)
    inputs = {label: _inputs(label, line, kind, options) for label, line in diagram.labels.items()}
    listed = sum(len(inputs[move.label]) - 1 for move in diagram.moves)
    limits.EXPANSION.check(listed, "the lists in the labels")
    for source, label, target, line in diagram.moves:
        for symbol in inputs[label]:
            builder.add(source, symbol, target, label.output or "" if kind == "mealy" else "", line)
    if kind == "mealy":
        return builder.mealy(diagram.starts, options.alphabet)
    if kind == "moore":
        return builder.moore(diagram.starts, state_outputs(diagram), options.alphabet)
    return builder.acceptor(diagram.starts, diagram.accepting, options.alphabet)


def _refuse_huge_alphabet(text: str) -> None:
    """Before the slow parse: labels that begin with different words have different inputs."""
    if text.count("->") > (most := limits.SYMBOLS.value):
        words = set()
        for edge in _FIRST_WORD.finditer(text):
            words.add(edge[1])
            if len(words) > most:
                limits.SYMBOLS.check(len(words), "the alphabet")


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


def _visibly_pushdown(diagram: Diagram, options: Options) -> DPDA:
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
        states=list(diagram.states),
    )
