"""Which kind of machine a diagram holds. Its labels and shapes decide."""

import re
from collections import defaultdict

from hardwire.formats.dot.diagram import Diagram, Moves
from hardwire.formats.dot.graph import Html
from hardwire.formats.dot.labels import (
    below_name,
    is_list_of_moves,
    output_after,
    shown,
    stack_action,
    without_entities,
)
from hardwire.formats.options import Options, option
from hardwire.support.errors import HardwireError

_CHANCE = r"(1|1\.0*|0?\.\d+|\d(?:\.\d+)?e-\d+)"
_WITH_CHANCE, _ONLY_CHANCE = re.compile(rf":\s*+{_CHANCE}$"), re.compile(_CHANCE)
_SPACED_SLASH_FIRST = re.compile(r"(?s)[^/]+ / (?!.* / ).*")
_TAPE_ACTION = re.compile(r"\(?\S{1,5}? *+[,;/ ] *+[LRSN←→]\)?")


def refuse_probabilities(moves: Moves, options: Options) -> None:
    """AALpy writes ``in:0.8`` and ``in/out:0.8``, and for a Markov chain ``0.8``."""
    labels = moves.labels
    chances = {label: float(m[1]) for label in labels if (m := _WITH_CHANCE.search(label.text))}
    doubtful = [label for label, chance in chances.items() if chance < 1]
    everywhere = len(chances) == len(labels)
    if all(_ONLY_CHANCE.fullmatch(label.text) for label in labels):
        totals: dict[str, float] = defaultdict(float)
        for move in moves.each:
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


def evident_kind(diagram: Diagram, moves: Moves, options: Options) -> str:
    plain = [label for label in moves.labels if label.output is None]
    split = [label for label in moves.labels if label.output is not None]
    if split and all(map(stack_action, split)):
        if plain or diagram.accepting:
            return "dpda"
        raise _ambiguous("every label pushes or pops, but no state accepts", "dpda", "mealy")
    if split and plain:
        raise _ambiguous(
            f"line {moves.labels[plain[0]]}: the label {plain[0].text!r} has no output, but "
            f"{split[0].text!r} on line {moves.labels[split[0]]} has one. Write every label as "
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


def doubt_outputs(moves: Moves, options: Options) -> None:
    """Warn if a Mealy machine's labels could be split elsewhere, or belong to another kind."""
    if options.labels == "literal":
        return
    for label, line in moves.labels.items():
        if label.in_two_lines or "/" not in (label.output or "") or label.input in options.listed:
            continue
        if not _SPACED_SLASH_FIRST.fullmatch(label.text) and not is_list_of_moves(label.text):
            options.doubt(
                "slashes",
                f"line {line}: the label {label.text[:60]!r} has several slashes, and is split at "
                f"the first, so its input is {label.input[:60]!r}. For another split, list the "
                "inputs in alphabet= (--alphabet). For this one, give "
                f"{option('labels', 'literal')}.",
            )
            break
    outputs = [label.output or "" for label in moves.labels]
    if options.kind is None and outputs and all(map(_TAPE_ACTION.fullmatch, outputs)):
        label, line = next(iter(moves.labels.items()))
        options.doubt(
            "tape",
            f"line {line}: the label {label.text[:60]!r} looks like a Turing machine's, but is "
            "read as an input and an output. Give a Turing machine in another format, such as "
            f"JFLAP's. For a Mealy machine, give {option('kind', 'mealy')}.",
        )


def state_outputs(diagram: Diagram) -> dict[str, str]:
    return {
        state: output
        if isinstance(diagram.states[state]["label"], Html)
        else without_entities(output)
        for state, output in _written_outputs(diagram).items()
    }


def _written_outputs(diagram: Diagram) -> dict[str, str]:
    labels = {q: shown(node["label"]) for q, node in diagram.states.items() if "label" in node}
    if separator := _separator(diagram):
        return {state: output_after(separator, label) for state, label in labels.items()}
    for sign in ("|", " / "):
        # If some labels are 'name|output', a state whose label is not has no output.
        if found := {q: label for q, label in labels.items() if sign in label}:
            return found
    below = {q: rest for q, label in labels.items() if (rest := below_name(q, label)) is not None}
    return below or labels
