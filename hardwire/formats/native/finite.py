"""Finite machines in our own format: ``transitions`` maps each state and symbol to a result."""

from collections.abc import Iterator, Sequence
from typing import Any

from hardwire.automata.finite import DFA, Mealy, Moore
from hardwire.automata.stochastic import StochasticDFA
from hardwire.formats.documents import Section, suggestion
from hardwire.formats.labels import interpret
from hardwire.formats.labels.structure import doubt_structure
from hardwire.formats.likely_mistakes import lambda_moves, names_lambda
from hardwire.formats.machine_builder import MachineBuilder
from hardwire.formats.native.values import (
    alphabet_of,
    entries,
    misshapen,
    require_keys,
    section_at,
    text_at,
    texts_at,
)
from hardwire.formats.options import Options, at
from hardwire.support import limits
from hardwire.support.errors import HardwireError, listing
from hardwire.support.text import LAMBDA_SIGNS


def acceptor(document: Section, options: Options) -> DFA:
    require_keys(document, ("transitions", "accepting"), ())
    builder, nondeterministic = _with_states(document), document["kind"] == "nfa"
    listed, alphabet = len(builder.states), alphabet_of(document, options)
    silent = _silent_labels(document, alphabet or (), options)
    for state, symbol, row, key in _moves(document, options):
        if not nondeterministic and (not symbol or not isinstance(row[key], str)):
            raise misshapen(row, key, "a symbol and one next state, or else say 'kind: nfa'")
        if row[key] is None:
            raise misshapen(row, key, "a list of next states, and put a space after each ':'")
        for target in texts_at(row, key) if nondeterministic else (row[key],):
            builder.add(
                state, "" if symbol in silent else symbol, target, "", row.lines.get(key, 0)
            )
    _doubt_lambda(builder.labels, alphabet or (), options)
    starts = texts_at(document, "start") if nondeterministic else [text_at(document, "start")]
    accepting = texts_at(document, "accepting")
    if not starts:
        raise misshapen(document, "start", "a start state")
    _check_names(document, builder, listed, {"start": starts, "accepting": accepting}, options)
    interpret(builder, options, alphabet)
    return builder.acceptor(starts, accepting, alphabet)


def _silent_labels(document: Section, alphabet: Sequence[str], options: Options) -> set[str]:
    """The signs that read nothing, in an NFA."""
    if document["kind"] != "nfa":
        return set()
    labels = {symbol for _, symbol, _, _ in _moves(document, options)}
    return lambda_moves(labels.intersection(LAMBDA_SIGNS).difference(alphabet), labels, options)


def _doubt_lambda(labels: dict[str, int], alphabet: Sequence[str], options: Options) -> None:
    listed = set(alphabet)
    signs = [label for label in labels if label not in listed and names_lambda(label)]
    if signs and options.labels != "literal":
        options.doubt(
            "lambda",
            f"{at(labels[signs[0]])}{signs[0]!r} is read as a symbol. For a move that reads "
            "nothing, write '' and 'kind: nfa'. For a symbol, list it under 'alphabet'.",
        )


def moore(document: Section, options: Options) -> Moore:
    require_keys(document, ("transitions", "outputs"), ())
    said = section_at(document, "outputs")
    outputs = {state: text_at(said, key) for state, key in entries(said)}
    builder, start = _with_states(document, *outputs), text_at(document, "start")
    listed = len(builder.states)
    for state, symbol, row, key in _moves(document, options):
        builder.add(state, symbol, text_at(row, key), "", row.lines.get(key, 0))
    _check_names(document, builder, listed, {"start": [start], "outputs": list(outputs)}, options)
    alphabet = alphabet_of(document, options)
    interpret(builder, options, alphabet)
    return builder.moore([start], outputs, alphabet)


def mealy(document: Section, options: Options) -> Mealy:
    require_keys(document, ("transitions",), ())
    builder, start = _with_states(document), text_at(document, "start")
    listed = len(builder.states)
    for state, symbol, row, key in _moves(document, options):
        builder.add(state, symbol, *_pair(row, key, "output"), row.lines.get(key, 0))
    _check_names(document, builder, listed, {"start": [start]}, options)
    alphabet = alphabet_of(document, options)
    interpret(builder, options, alphabet)
    return builder.mealy([start], alphabet)


def stochastic(document: Section, options: Options) -> StochasticDFA:
    require_keys(document, ("transitions",), ("ending",))
    transitions: dict[str, dict[str, str]] = {state: {} for state in _with_states(document).states}
    chances: dict[str, dict[str | None, str]] = {}
    labels: dict[str, int] = {}
    for state, symbol, row, key in _moves(document, options):
        labels.setdefault(symbol, row.lines.get(key, 0))
        transitions[state][symbol], chance = _pair(row, key, "probability")
        chances.setdefault(state, {})[symbol] = chance
    ending = section_at(document, "ending")
    for state, key in entries(ending):
        chances.setdefault(state, {})[None] = text_at(ending, key)
    start, alphabet = text_at(document, "start"), alphabet_of(document, options)
    doubt_structure(labels, options, alphabet or ())
    return StochasticDFA(transitions, start=start, probabilities=chances, alphabet=alphabet)


def _with_states(document: Section, *also: str) -> MachineBuilder:
    rows = [state for state, _ in entries(section_at(document, "transitions"))]
    return MachineBuilder([*texts_at(document, "states"), *rows, *also])


def _moves(document: Section, options: Options) -> Iterator[tuple[str, str, Section, Any]]:
    """Each state and symbol, with the row and key under which the result stands."""
    transitions = section_at(document, "transitions")
    copies = 0
    for state, state_key in entries(transitions):
        row = section_at(transitions, state_key)
        if isinstance(state_key, tuple):
            copies += sum(len(key) if isinstance(key, tuple) else 1 for key in row)
            limits.EXPANSION.check(copies, f"{transitions.place(state_key)}the row")
        for symbol, key in entries(row):
            if "," in symbol and "alphabet" not in document:
                for item in options.alternatives(symbol, row.lines.get(key, 0), "one symbol"):
                    yield state, item, row, key
            else:
                yield state, symbol, row, key


def _pair(row: Section, key: Any, second: str) -> tuple[str, str]:
    match row[key]:
        case [str(target), str(other)]:
            return target, other
    raise misshapen(row, key, f"[next state, {second}]")


def _check_names(
    document: Section,
    builder: MachineBuilder,
    listed: int,
    named: dict[str, list[str]],
    options: Options,
) -> None:
    """Catch a slip in a state's name. The first ``listed`` states have rows, or are declared."""
    states = list(builder.states)
    known = set(texts_at(document, "states")) if "states" in document else builder.states
    for key, names in {"transitions": states, **named}.items():
        for name in names:
            if name not in known and states:
                raise HardwireError(
                    f"{document.place(key)}{key!r} names the state {name!r}, which is not among "
                    f"{listing([q for q in states if q in known])}. "
                    f"{suggestion(name, [q for q in states[:1000] if q in known])}"
                    "Correct the name, or list the state."
                )
    meant = set(named.get("accepting", ()))
    only_targets = [state for state in states[listed:] if state not in meant]
    if only_targets:
        name = only_targets[0]
        options.doubt(
            "state",
            f"the state {name!r} is only ever a target, so it has no moves. "
            f"{suggestion(name, states[: min(listed, 1000)])}If it is meant, give it an empty row.",
        )
