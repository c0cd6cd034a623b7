"""The signatures of tools whose drawings mean more than they show."""

import re
from dataclasses import replace

from hardwire.formats.dot.diagram import Diagram
from hardwire.formats.dot.graph import Graph
from hardwire.formats.dot.labels import drawn
from hardwire.formats.labels.bits import are_patterns
from hardwire.formats.options import Options, option
from hardwire.formats.recognise import infinite_words

# Spot puts the acceptance condition, and its name in brackets, in the graph's label.
_CONDITION = re.compile(
    r"\[((?:gen\. )?(?:co-)?B(?:ü|u|ue)chi|(?:gen\. )?Rabin|Streett|parity|Fin-less|all\]|none\])"
    r"|\b(?:Inf|Fin)\(!?[^\s()]{1,3}\)"
)
_MARKS = re.compile(r"\n(?:\{\d++(?:,\d++)*+\}|[⓿❶-❿]++)$")
_TITLE = re.compile(r"(?i)b(?:ü|u|ue)chi|(?:rabin|streett|muller|omega|ω)[- ]automat")
_ENDINGS = re.compile(r"#\d++\s++fin:((?:\s*+\d{1,9}:\d{1,18}\s*+,)*+)")


def refuse_infinite_words(graph: Graph, options: Options) -> None:
    title = drawn(graph.root.label)
    marker = graph.nodes.get("I", {})
    by_spot = marker.get("style") == "invis" and marker.get("width") == "0"
    advice = " If it is meant for finite words, print it with Spot's --dot=A."
    if _CONDITION.search(title):
        name = re.search(r"\[([^][]{1,40})\]", title)
        raise infinite_words(
            f"Spot's drawing of the kind {name[0] if name else title[:40]}", advice
        )
    if by_spot:
        labels = [part.get("label", "") for part in graph.nodes.values()]
        labels += [edge.attributes.get("label", "") for edge in graph.edges]
        if any(_MARKS.search(drawn(label)) for label in set(labels)):
            raise infinite_words("Spot's drawing with sets of Büchi acceptance")
    hint = _TITLE.search(f"{graph.root.name} {title}")
    if options.kind is None and (hint or (by_spot and options.labels == "guards")):
        cause = f"the title says {hint[0]!r}" if hint else "this is drawn as Spot draws"
        options.doubt(
            "infinite",
            f"{cause}, so it may be an automaton on infinite words, but it is read as one on "
            f"finite words. If that is meant, give {option('kind', 'nfa')}.",
        )


def is_by_mona(graph: Graph, diagram: Diagram, options: Options) -> bool:
    """Whether MONA or ltlf2dfa wrote the labels. People also copy their header for plain symbols.

    Both write complete automata, so some label is a negation, ``true``, or bits with an X.
    """
    if graph.root.name != "MONA_DFA":
        return False
    texts = list(diagram.texts())
    unlisted = [text for text in texts if text not in options.listed]
    if are_patterns(texts):
        return any("X" in text or "\n" in text for text in unlisted)
    return any(text == "true" or "~" in text for text in unlisted)


def with_flexfringe_verdicts(diagram: Diagram, options: Options) -> Diagram:
    """FlexFringe draws no accepting state. It counts the words of each type that end in a state."""
    if diagram.accepting or options.kind not in (None, "dfa", "nfa"):
        return diagram
    accepting, is_counted = [], False
    for name, node in diagram.states.items():
        if endings := _ENDINGS.search(drawn(node.get("label", ""))):
            is_counted = True
            counts = {kind: int(count) for kind, count in re.findall(r"(\d+):(\d+)", endings[1])}
            if 2 * counts.get("1", 0) > sum(counts.values()):
                accepting.append(name)
    if not is_counted:
        return diagram
    options.doubt(
        "flexfringe",
        "this is FlexFringe's drawing, in which 'fin:' counts the words that end in a state. A "
        "state is taken to accept if most of them have the type 1. To choose otherwise, give the "
        "accepting states shape=doublecircle.",
    )
    return replace(diagram, accepting=accepting)
