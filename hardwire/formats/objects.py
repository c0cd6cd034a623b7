"""Machines from automata-lib, AALpy and networkx. They are told by class name, not by import."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from hardwire.automata.machine import Machine
from hardwire.automata.pushdown import DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.formats.graphs import from_graph
from hardwire.formats.labels import interpret
from hardwire.formats.machine_builder import MachineBuilder
from hardwire.formats.object_names import as_text, distinct_names, exact_text, spelling
from hardwire.formats.options import Options
from hardwire.support.errors import HardwireError


def convert(source: object, options: Options | None = None) -> Machine:
    """``source`` as one of our machines. One of ours is returned as it is."""
    if isinstance(source, Machine):
        return source
    if options is None:
        machine = convert(source, options := Options())
        options.warn(f"the {type(source).__name__}")
        return machine
    for cls in type(source).__mro__:
        library = cls.__module__.partition(".")[0]
        if converter := _CONVERTERS.get((library, cls.__name__)):
            try:
                return converter(source, options)
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise HardwireError(
                    f"this {cls.__name__} is not well formed: {error!r}. Check it in its library."
                ) from None
    advice = "To use a file, read it first, with hardwire.read."
    if type(source).__module__.startswith("aalpy."):
        advice = "A nondeterministic or probabilistic model cannot be compiled."
    raise HardwireError(
        f"a {type(source).__name__} is not a machine that hardwire takes. It takes its own, "
        "automata-lib's DFA, NFA, DPDA and Turing machines, AALpy's Dfa, MooreMachine, "
        f"MealyMachine and Vpa, and networkx's directed graphs. {advice}"
    )


def _read_guards(builder: MachineBuilder, options: Options) -> None:
    """These libraries' symbols are symbols for certain, so none gets a warning for its look."""
    if options.labels == "guards":
        interpret(builder, options, options.alphabet)


def _automata_lib(source: Any, symbols: Iterable[Any], options: Options) -> Any:
    """State names and the alphabet, in an order that no hash decides."""
    states = sorted(source.states, key=lambda q: (len(name := as_text(q)), name, exact_text(q)))
    alphabet = sorted(map(spelling(symbols, "symbol"), symbols))
    given = options.alphabet
    return distinct_names((q, q) for q in states), alphabet if given is None else given


def _acceptor(source: Any, options: Options, several: bool) -> Machine:
    names, alphabet = _automata_lib(source, source.input_symbols, options)
    builder = MachineBuilder(names.values())
    for state, name in names.items():
        for symbol, targets in source.transitions.get(state, {}).items():
            for target in targets if several else [targets]:
                builder.add(name, as_text(symbol), names[target])
    accepting = [names[state] for state in source.final_states]
    _read_guards(builder, options)
    return builder.acceptor([names[source.initial_state]], accepting, alphabet)


def _pushdown(source: Any, options: Options, several: bool) -> DPDA:
    names, alphabet = _automata_lib(source, source.input_symbols, options)
    spell = spelling(source.stack_symbols, "stack symbol")
    moves = [
        (name, [as_text(a)] if a != "" else [], [spell(top)], names[to], list(map(spell, push)))
        for state, name in names.items()
        for a, by_top in source.transitions.get(state, {}).items()
        for top, results in by_top.items()
        for to, push in (results if several else [results])
    ]
    mode, bottom = source.acceptance_mode, [spell(source.initial_stack_symbol)]
    return DPDA(
        sorted(moves),
        start=names[source.initial_state],
        accepting=[names[state] for state in source.final_states],
        accept_by=options.accept_by or ("final_state_or_empty_stack" if mode == "both" else mode),
        initial_stack=bottom if options.initial_stack is None else options.initial_stack,
        alphabet=alphabet,
        states=names.values(),
    )


def _turing(source: Any, options: Options, several: bool) -> TuringMachine:
    names, alphabet = _automata_lib(source, source.tape_symbols, options)
    tapes, moves = getattr(source, "n_tapes", None), []
    for state, name in names.items():
        for read, results in source.transitions.get(state, {}).items():
            for target, *action in results if several else [results]:
                actions = action[0] if tapes else [action]
                reads = [as_text(symbol) for symbol in (read if tapes else [read])]
                writes = [as_text(symbol) for symbol, _ in actions]
                shifts = ["S" if shift == "N" else shift for _, shift in actions]
                moves.append((name, reads, writes, shifts, names[target]))
    return TuringMachine(
        sorted(moves),
        start=names[source.initial_state],
        blank=options.blank or as_text(source.blank_symbol),
        accepting=[names[state] for state in source.final_states],
        tapes=tapes,
        alphabet=alphabet,
        states=names.values(),
    )


def _aalpy(source: Any, target_of: Callable[[Any], list[Any]]) -> tuple[list[Any], dict[int, str]]:
    """The states, listed or only reachable, and their names by ``id``. Ids may repeat."""
    found = {id(state): state for state in (*source.states, source.initial_state)}
    states = list(found.values())
    for state in states:  # The list grows as it is read.
        for target in (t for move in state.transitions.values() for t in target_of(move)):
            if target is not None and id(target) not in found:
                found[id(target)] = target
                states.append(target)
    symbols = [symbol for state in states for symbol in state.transitions]
    if "" in map(spelling(symbols, "symbol"), symbols):
        raise HardwireError("a symbol is empty. A deterministic machine reads a symbol each move.")
    return states, distinct_names((id(state), state.state_id) for state in states)


def _learned(source: Any, options: Options, kind: str) -> Machine:
    states, names = _aalpy(source, lambda target: [target])
    builder, starts = MachineBuilder(names.values()), [names[id(source.initial_state)]]
    for state in states:
        for symbol, target in state.transitions.items():
            if target is not None:
                output = as_text(state.output_fun[symbol]) if kind == "mealy" else ""
                builder.add(names[id(state)], as_text(symbol), names[id(target)], output)
    _read_guards(builder, options)
    if kind == "mealy":
        spelling((output for state in states for output in state.output_fun.values()), "output")
        return builder.mealy(starts, options.alphabet)
    if kind == "moore":
        spell = spelling((state.output for state in states), "output")
        return builder.moore(
            starts, {names[id(q)]: spell(q.output) for q in states}, options.alphabet
        )
    accepting = [names[id(state)] for state in states if state.is_accepting]
    return builder.acceptor(starts, accepting, options.alphabet)


def _visibly_pushdown(source: Any, options: Options) -> DPDA:
    states, names = _aalpy(source, lambda moves: [move.target_state for move in moves])
    moves = [(q, a, move) for q in states for a, row in q.transitions.items() for move in row]
    spell = spelling((move.stack_guard for _, _, move in moves if move.action), "stack symbol")
    declared = [*source.input_alphabet.get_merged_alphabet(), *(a for _, a, _ in moves)]
    return DPDA(
        [
            (
                names[id(state)],
                [as_text(symbol)],
                [spell(move.stack_guard)] if move.action == "pop" else [],
                names[id(move.target_state)],
                [spell(move.stack_guard)] if move.action == "push" else [],
            )
            for state, symbol, move in moves
        ],
        start=names[id(source.initial_state)],
        accepting=[names[id(state)] for state in states if state.is_accepting],
        accept_by=options.accept_by or "final_state_and_empty_stack",
        initial_stack=options.initial_stack or "",
        alphabet=set(map(as_text, declared)) if options.alphabet is None else options.alphabet,
        states=names.values(),
    )


# automata-lib's nondeterministic classes list several results where the others have one.
_CONVERTERS: dict[tuple[str, str], Callable[[Any, Options], Machine]] = {
    ("automata", "DFA"): partial(_acceptor, several=False),
    ("automata", "NFA"): partial(_acceptor, several=True),
    ("automata", "DPDA"): partial(_pushdown, several=False),
    ("automata", "NPDA"): partial(_pushdown, several=True),
    ("automata", "DTM"): partial(_turing, several=False),
    ("automata", "NTM"): partial(_turing, several=True),
    ("aalpy", "Dfa"): partial(_learned, kind="dfa"),
    ("aalpy", "MooreMachine"): partial(_learned, kind="moore"),
    ("aalpy", "MealyMachine"): partial(_learned, kind="mealy"),
    ("aalpy", "Vpa"): _visibly_pushdown,
    ("networkx", "Graph"): from_graph,
}
