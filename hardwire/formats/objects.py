"""Machines from automata-lib and AALpy. They are told by class name, so neither is imported."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

from hardwire.automata.machine import Machine
from hardwire.automata.names import fresh_name
from hardwire.automata.pushdown import DPDA
from hardwire.automata.turing import TuringMachine
from hardwire.formats.machine_builder import MachineBuilder
from hardwire.formats.options import Options
from hardwire.support.errors import HardwireError


def convert(source: object, options: Options | None = None) -> Machine:
    """``source`` as one of our machines. One of ours is returned as it is."""
    if isinstance(source, Machine):
        return source
    for cls in type(source).__mro__:
        library = cls.__module__.partition(".")[0]
        if converter := _CONVERTERS.get((library, cls.__name__)):
            try:
                return converter(source, options or Options())
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise HardwireError(
                    f"this {cls.__name__} is not well formed: {error!r}. Check it in its library."
                ) from None
    advice = "To use a file, read it first, with hardwire.read."
    if type(source).__module__.startswith("aalpy."):
        advice = "A nondeterministic or probabilistic model cannot be compiled."
    raise HardwireError(
        f"a {type(source).__name__} is not a machine that hardwire takes. It takes its own, "
        "automata-lib's DFA, NFA, DPDA and Turing machines, and AALpy's Dfa, MooreMachine, "
        f"MealyMachine and Vpa. {advice}"
    )


def _text(value: object) -> str:
    """A readable name, which does not depend on the order of a set."""
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(_text, value))) + "}"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(_text, value)) + (",)" if len(value) == 1 else ")")
    return str(value)


def _exact(value: object) -> str:
    """Like ``repr``, with sets in order. It breaks ties between values that have one name."""
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(_exact, value))) + "}"
    return f"({', '.join(map(_exact, value))})" if isinstance(value, tuple) else repr(value)


def _distinct(labels: Iterable[tuple[Hashable, object]]) -> dict[Any, str]:
    """A name for each key. A string keeps its own, so 0 beside "0" becomes 0'."""
    given = dict(labels)
    taken: set[str] = set()
    names = {}
    for number, key in enumerate(sorted(given, key=lambda key: not isinstance(given[key], str))):
        name = _text(given[key])
        name = f"{name}#{number}" if name in taken and f"{name}'" in taken else name
        names[key] = fresh_name(name, taken)
        taken.add(names[key])
    return {key: names[key] for key in given}


def _symbols(values: Iterable[Any], role: str) -> Callable[[Any], str]:
    """How to spell symbols or outputs, once it is clear that no two would be spelled alike."""
    seen: dict[str, Any] = {}
    for value in values:
        if seen.setdefault(name := _text(value), value) != value:
            raise HardwireError(
                f"the {role}s {seen[name]!r} and {value!r} would both be the string {name!r}. "
                "Rename one."
            )
    return _text


def _automata_lib(source: Any, symbols: Iterable[Any], options: Options) -> Any:
    """State names and the alphabet, in an order that no hash decides."""
    states = sorted(source.states, key=lambda q: (len(name := _text(q)), name, _exact(q)))
    alphabet = sorted(map(_symbols(symbols, "symbol"), symbols))
    given = options.alphabet
    return _distinct((q, q) for q in states), alphabet if given is None else given


def _acceptor(source: Any, options: Options, several: bool) -> Machine:
    names, alphabet = _automata_lib(source, source.input_symbols, options)
    builder = MachineBuilder(names.values())
    for state, name in names.items():
        for symbol, targets in source.transitions.get(state, {}).items():
            for target in targets if several else [targets]:
                builder.add(name, _text(symbol), names[target])
    accepting = [names[state] for state in source.final_states]
    return builder.acceptor([names[source.initial_state]], accepting, alphabet)


def _pushdown(source: Any, options: Options, several: bool) -> DPDA:
    names, alphabet = _automata_lib(source, source.input_symbols, options)
    spell = _symbols(source.stack_symbols, "stack symbol")
    moves = [
        (name, [_text(a)] if a != "" else [], [spell(top)], names[to], list(map(spell, push)))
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
                reads = [_text(symbol) for symbol in (read if tapes else [read])]
                writes = [_text(symbol) for symbol, _ in actions]
                shifts = ["S" if shift == "N" else shift for _, shift in actions]
                moves.append((name, reads, writes, shifts, names[target]))
    return TuringMachine(
        sorted(moves),
        start=names[source.initial_state],
        blank=options.blank or _text(source.blank_symbol),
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
    if "" in map(_symbols(symbols, "symbol"), symbols):
        raise HardwireError("a symbol is empty. A deterministic machine reads a symbol each move.")
    return states, _distinct((id(state), state.state_id) for state in states)


def _learned(source: Any, options: Options, kind: str) -> Machine:
    states, names = _aalpy(source, lambda target: [target])
    builder, starts = MachineBuilder(names.values()), [names[id(source.initial_state)]]
    for state in states:
        for symbol, target in state.transitions.items():
            if target is not None:
                output = _text(state.output_fun[symbol]) if kind == "mealy" else ""
                builder.add(names[id(state)], _text(symbol), names[id(target)], output)
    if kind == "mealy":
        _symbols((output for state in states for output in state.output_fun.values()), "output")
        return builder.mealy(starts, options.alphabet)
    if kind == "moore":
        spell = _symbols((state.output for state in states), "output")
        return builder.moore(
            starts, {names[id(q)]: spell(q.output) for q in states}, options.alphabet
        )
    accepting = [names[id(state)] for state in states if state.is_accepting]
    return builder.acceptor(starts, accepting, options.alphabet)


def _visibly_pushdown(source: Any, options: Options) -> DPDA:
    states, names = _aalpy(source, lambda moves: [move.target_state for move in moves])
    moves = [(q, a, move) for q in states for a, row in q.transitions.items() for move in row]
    spell = _symbols((move.stack_guard for _, _, move in moves if move.action), "stack symbol")
    declared = [*source.input_alphabet.get_merged_alphabet(), *(a for _, a, _ in moves)]
    return DPDA(
        [
            (
                names[id(state)],
                [_text(symbol)],
                [spell(move.stack_guard)] * (move.action == "pop"),
                names[id(move.target_state)],
                [spell(move.stack_guard)] * (move.action == "push"),
            )
            for state, symbol, move in moves
        ],
        start=names[id(source.initial_state)],
        accepting=[names[id(state)] for state in states if state.is_accepting],
        accept_by=options.accept_by or "final_state_and_empty_stack",
        initial_stack=options.initial_stack or "",
        alphabet=set(map(_text, declared)) if options.alphabet is None else options.alphabet,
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
}
