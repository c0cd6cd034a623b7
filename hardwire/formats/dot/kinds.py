"""Which kind of machine a diagram holds. Its labels and shapes decide."""

import re
from collections import defaultdict

from hardwire.formats.dot.diagram import Diagram
from hardwire.formats.dot.labels import (
    below_name,
    output_after,
    shown,
    stack_action,
)
from hardwire.formats.options import Options, option
from hardwire.support.errors import HardwireError

_CHANCE = r"(1|1\.0*|0?\.\d+|\d(?:\.\d+)?e-\d+)"
_WITH_CHANCE, _ONLY_CHANCE = re.compile(rf":\s*+{_CHANCE}$"), re.compile(_CHANCE)


def refuse_probabilities(diagram: Diagram, options: Options) -> None:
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


def evident_kind(diagram: Diagram, options: Options) -> str:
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


def _separator(diagram: Diagram) -> str | None:
    """The sign between name and output that every state's label has, if there is one."""
    labels = [shown(node.get("label", "")) for node in diagram.states.values()]
    signs = [sign for sign in "|/" if all(sign in label for label in labels)]
    return min(signs, key=labels[0].index, default=None)


def state_outputs(diagram: Diagram) -> dict[str, str]:
    labels = {q: shown(node["label"]) for q, node in diagram.states.items() if "label" in node}
    if separator := _separator(diagram):
        return {state: output_after(separator, label) for state, label in labels.items()}
    for sign in ("|", " / "):
        # If some labels are 'name|output', a state whose label is not has no output.
        if found := {q: label for q, label in labels.items() if sign in label}:
            return found
    below = {q: rest for q, label in labels.items() if (rest := below_name(q, label)) is not None}
    return below or labels
