"""The states and labelled arrows of a JFLAP file, from either of its two schemas."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from hardwire.automata.names import fresh_name
from hardwire.formats.jflap.tree import line_of, parse_tree
from hardwire.formats.recognise import infinite_words
from hardwire.support import limits
from hardwire.support.errors import HardwireError
from hardwire.support.text import LAMBDA_SIGNS

_TYPES = {
    **{name: name for name in ("fa", "moore", "mealy", "pda", "turing")},
    **{"turingbb": "turing", "fsa": "fa", "moore_machine": "moore", "mealy_machine": "mealy"},
    **{"re": "re", "regex": "re"},
}
_NOT_MACHINES = {
    "grammar": "a grammar. Convert it to an automaton in JFLAP",
    "lsystem": "an L-system. Give an automaton",
    "block_tm": "a Turing machine made of building blocks. Redraw it with plain states",
}
_NOT_READ = ("read", "input", "label", "symbol")  # In the wrong case, or from another editor.
_PARTS_OF = {"pop": "pda", "push": "pda", "write": "turing", "move": "turing"}
_WRAPPERS = ("editor_panel", "transition_graph", "block_tm_graph", "block_editor_panel")


class Arrow(NamedTuple):
    """The parts of a label are named as in version 7, and for tape t as ``read{t}``, from 0."""

    source: str
    target: str
    label: dict[str, str]
    line: int


@dataclass(slots=True, kw_only=True)
class Drawing:
    """``declared`` holds JFLAP 8's alphabets and special symbols, under the names it gives them."""

    type: str
    version_8: bool
    names: dict[str, str] = field(default_factory=dict)  # By id.
    start: str = ""
    accepting: list[str] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    arrows: list[Arrow] = field(default_factory=list)
    tapes: int = 1
    expression: str = ""
    declared: dict[str, list[str]] = field(default_factory=dict)
    _spellings: dict[str, re.Pattern[str]] = field(default_factory=dict)
    _in_long_labels: int = 0

    def symbols(self, text: str, alphabet: str) -> list[str]:
        """A label's characters, or in JFLAP 8 the longest declared symbols that spell it."""
        if len(text) > 20:
            self._in_long_labels += len(text)
            limits.EXPANSION.check(self._in_long_labels, f"the label {text[:20]!r}...")
        known = self.declared.get(alphabet, [])
        if self.version_8 and text in LAMBDA_SIGNS and text not in known:
            return []
        spelling = self._spellings.get(alphabet)
        return spelling.findall(text) if spelling else list(text)

    def alphabet(self, used: set[str], given: tuple[str, ...] | None) -> tuple[str, ...]:
        """``given``, or else the symbols that are used or declared."""
        declared = self.declared.get("tape_alph" if self.type == "turing" else "input_alph", [])
        return tuple(sorted(used.union(declared) - {""})) if given is None else given

    def _declare(self, name: str, symbols: list[str]) -> None:
        limits.SYMBOLS.check(len(symbols), f"the {name}")
        self.declared[name] = symbols
        if longer := sorted((s for s in symbols if len(s) > 1), key=len, reverse=True):
            single = "." if " " in symbols else r"\S"
            self._spellings[name] = re.compile("|".join([*map(re.escape, longer), single]))

    def _name_states(self, states: list[Element]) -> None:
        """JFLAP lets two states share a name, so a repeated one gains its id."""
        limits.STATES.check(len(states), "the machine")
        taken: set[str] = set()
        for state in states:
            number = _id(state)
            if not number or number in self.names:
                fault = (
                    f"the id {number!r} belongs to two states" if number else "a state has no id"
                )
                raise HardwireError(f"line {line_of(state)}: {fault}. Give each its own.")
            name = state.get("name") or state.findtext("name") or f"q{number}"
            self.names[number] = fresh_name(f"{name}#{number}", taken) if name in taken else name
            taken.add(self.names[number])

    def _state(self, parent: Element, tag: str) -> str:
        """The name of the state that a child such as <from> refers to."""
        child = parent if tag == "." else parent.find(tag)
        if child is None:
            raise HardwireError(f"line {line_of(parent)}: <{parent.tag}> has no <{tag}>. Add one.")
        if (number := _id(child)) not in self.names:
            raise HardwireError(
                f"line {line_of(child)}: <{child.tag}> refers to the id {number!r}, which no "
                "state has. It must be a state's id, not its name."
            )
        return self.names[number]

    def _set_start(self, starts: list[Element]) -> None:
        if not starts:
            raise HardwireError(
                "there is no initial state, so no start state. In JFLAP, right-click a state "
                "and choose Initial."
            )
        if len(starts) > 1:
            raise HardwireError(f"line {line_of(starts[1])}: a second initial state. Keep one.")
        self.start = self._state(starts[0], ".")

    def _add_arrow(self, transition: Element) -> dict[str, str]:
        label: dict[str, str] = {}
        for part in transition:
            key = "read" if part.tag == "input" else part.tag
            if key in ("from", "to"):
                continue
            if part.text and _PARTS_OF.get(key, self.type) != self.type:
                raise HardwireError(
                    f"line {line_of(part)}: <{key}> belongs to the type {_PARTS_OF[key]!r}, but "
                    f"this file's is {self.type!r}. Correct <type>."
                )
            if self.type == "turing" and key in ("read", "write", "move"):
                tape = part.get("tape")
                key += "0" if tape is None else str(_tape_count(tape, part, self.tapes) - 1)
            if key in label or "\n" in (part.text or ""):
                fault = "is given twice" if key in label else "holds a line break"
                raise HardwireError(f"line {line_of(part)}: <{part.tag}> {fault}. Remove that.")
            label[key] = part.text or ""
        has_read = "read" in label or "read0" in label
        if not has_read and (ignored := sorted(key for key in label if key.lower() in _NOT_READ)):
            raise HardwireError(
                f"line {line_of(transition)}: the transition has <{ignored[0]}>, which JFLAP "
                "ignores, and no <read>. Put its symbol in <read>."
            )
        ends = self._state(transition, "from"), self._state(transition, "to")
        self.arrows.append(Arrow(*ends, label, line_of(transition)))
        return label


def read_drawing(text: str) -> Drawing:
    root = parse_tree(text)
    if root.tag != "structure":
        tag = root.tag.rpartition("}")[2]
        what = "a picture (SVG)" if tag == "svg" else f"XML with the root <{tag}>"
        raise HardwireError(f"this is {what}, not a JFLAP file. Give the machine's own file.")
    if (acceptance := root.find("acc")) is not None:  # GOAL's files have the same root.
        condition = acceptance.get("type", "").title()
        if condition not in ("", "Classic"):
            raise infinite_words(f"GOAL's {condition[:40]} automaton")
        raise HardwireError("this is GOAL's file, not JFLAP's. Export the automaton as DOT.")
    while root.get("type") in _WRAPPERS and (inner := root.find("structure")) is not None:
        root = inner
    kind = (root.findtext("type") or root.get("type") or "").strip().lower()
    if kind not in _TYPES:
        what = "a pumping lemma" if "pumping" in kind else f"a structure of the type {kind!r}"
        what = _NOT_MACHINES.get(kind.replace("-", ""), f"{what}. Give an automaton")
        raise HardwireError(f"this JFLAP file cannot be compiled: it holds {what}.")
    drawing = Drawing(type=_TYPES[kind], version_8=root.find("type") is None)
    if drawing.type == "re":
        _read_expression(root, drawing)
        return drawing
    if (tapes := root.find(".//tapes" if drawing.version_8 else "tapes")) is not None:
        drawing.tapes = _tape_count(tapes.text or "", tapes, None)
    if drawing.version_8:
        _read_version_8(root, drawing)
    else:
        _read_version_7(root, drawing)
    return drawing


def _read_expression(root: Element, drawing: Drawing) -> None:
    for part in root.findall("structure"):
        if part.get("type") == "input_alph":
            drawing._declare("input_alph", [item.text for item in part if item.text])
    expressions = [element for element in root.iter() if element.tag in ("expression", "exp")]
    if len(expressions) > 1:
        raise HardwireError(f"line {line_of(expressions[1])}: a second expression. Keep one.")
    if expressions:  # An editor may put the text on a line of its own.
        drawing.expression = "".join(expressions[0].itertext()).strip()


def _read_version_7(root: Element, drawing: Drawing) -> None:
    """Versions 4 to 7. Only direct children count, since a building block nests a machine."""
    automata = root.findall("automaton") or [root]
    if len(automata) > 1:
        raise HardwireError(f"line {line_of(automata[1])}: a second <automaton>. Keep one.")
    automaton = automata[0]
    states = [child for child in automaton if child.tag in ("state", "block")]
    drawing._name_states(states)
    _refuse_building_blocks([*automaton, *(c for c in root if c is not automaton)], states, drawing)
    _refuse_what_is_overlooked(root, automaton)
    drawing._set_start([state for state in states if state.find("initial") is not None])
    for state, name in zip(states, drawing.names.values(), strict=True):
        drawing.outputs[name] = state.findtext("output") or ""
        if state.find("final") is not None:
            drawing.accepting.append(name)
    for transition in automaton.findall("transition"):
        label = drawing._add_arrow(transition)
        if transition.get("block") == "true":
            for tape in range(drawing.tapes):
                label.update({f"write{tape}": "~", f"move{tape}": "S"})


def _refuse_what_is_overlooked(root: Element, automaton: Element) -> None:
    """A file that a script wrote may say things that JFLAP would silently read otherwise."""
    parts = set(automaton)
    for transition in root.iter("transition"):
        if transition not in parts:
            raise HardwireError(
                f"line {line_of(transition)}: this <transition> is out of place. Put it directly "
                f"in <{automaton.tag}>, beside the states."
            )
    for flag in (*root.iter("initial"), *root.iter("final")):
        if (flag.text or "").strip().lower() in ("false", "0", "no"):
            raise HardwireError(
                f"line {line_of(flag)}: JFLAP makes a state {flag.tag} whatever <{flag.tag}> "
                "holds. If it is not, remove the tag."
            )


def _refuse_building_blocks(parts: list[Element], states: list[Element], drawing: Drawing) -> None:
    """Version 6 writes every state as a block. A real one has a tag that names a machine."""
    if drawing.type != "turing":
        return
    machines = [p.tag for p in parts if any(c.tag in ("state", "block", "automaton") for c in p)]
    tags = {(state.findtext("tag") or "").strip(): state for state in states}
    blocks = [*machines, *(tag for tag in tags if tag.lower().endswith(".jff"))]
    if blocks:
        tag, place = blocks[0], "the machine has"
        if tag in tags:
            place = f"line {line_of(tags[tag])}: state {drawing._state(tags[tag], '.')!r} is"
        raise HardwireError(
            f"{place} the building block {tag!r}, and building blocks are not supported. "
            "Draw its states in the main machine."
        )


def _read_version_8(root: Element, drawing: Drawing) -> None:
    parts = {part.get("type", ""): list(part) for part in root.findall("structure")}
    for name, items in parts.items():
        if name.endswith(("_alph", "_symbol")):
            drawing._declare(name, [item.text for item in items if item.text])
    drawing._name_states(parts.get("state_set", []))
    drawing._set_start([state for state in parts.get("start_state", []) if _id(state)])
    drawing.accepting = [drawing._state(state, ".") for state in parts.get("final_states", [])]
    said: dict[tuple[str, str], str] = {}
    for entry in parts.get("output_set", []):
        key = drawing._state(entry, "state"), entry.findtext("input") or ""
        if said.setdefault(key, output := entry.findtext("output") or "") != output:
            raise HardwireError(
                f"line {line_of(entry)}: the machine is nondeterministic: state {key[0]!r} has "
                f"the outputs {said[key]!r} and {output!r}. Keep one."
            )
    drawing.outputs = {state: said.get((state, ""), "") for state in drawing.names.values()}
    for transition in parts.get("transition_set", []):
        label = drawing._add_arrow(transition)
        label["transout"] = said.get((drawing.arrows[-1].source, label.get("read", "")), "")


def _id(element: Element) -> str:
    """An id is an attribute up to version 7, a child in version 8, and the text of a reference."""
    return (element.get("id") or element.findtext("id") or element.text or "").strip()


def _tape_count(text: str, element: Element, most: int | None) -> int:
    if not re.fullmatch(r"\s*[1-9][0-9]{0,8}\s*", text) or (most and int(text) > most):
        span = f"from 1 to {most}, as <tapes> says" if most else "from 1"
        raise HardwireError(f"line {line_of(element)}: tape {text!r} must be a number {span}.")
    limits.TAPES.check(int(text), "the machine")
    return int(text)
