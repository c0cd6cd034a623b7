"""``write``: a machine to our own YAML or JSON."""

import json
from typing import Any

from hardwire.automata.finite import DFA, Moore
from hardwire.automata.machine import Machine
from hardwire.automata.pushdown import DPDA, StackMove
from hardwire.automata.stochastic import StochasticDFA
from hardwire.automata.turing import Pattern, TapeMove, TuringMachine
from hardwire.formats.native.moves import is_misleading
from hardwire.formats.objects import convert
from hardwire.support.errors import HardwireError
from hardwire.support.files import PathLike, require_suffix, write_bytes


def write(machine: Machine | object, path: PathLike) -> None:
    """Save ``machine`` in hardwire's own format, from which ``read`` gives it back unchanged.

    The name ends in ``.yaml``, ``.yml`` or ``.json``. An old file goes only once the new is whole.
    """
    document = _document(convert(machine))
    suffix = machine_suffix(path)
    try:
        content = (_json(document) if suffix == ".json" else _yaml(document)).encode()
    except UnicodeEncodeError:
        raise HardwireError(f"{path}: a name or symbol is not valid Unicode text.") from None
    write_bytes(path, content)


def machine_suffix(path: PathLike) -> str:
    return require_suffix(path, "a machine", ".yaml", ".yml", ".json")


def _json(document: dict[str, Any]) -> str:
    """One line for each state's row, or for each move."""
    inline = json.JSONEncoder(ensure_ascii=False).encode

    def block(value: Any, depth: int) -> str:
        indent = "  " * depth
        if isinstance(value, dict) and value and depth < 2:
            lines = [f"{inline(key)}: {block(item, depth + 1)}" for key, item in value.items()]
        elif isinstance(value, list) and value:
            lines = [inline(move) for move in value]
        else:
            return inline(value)
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        return opening + ",".join(f"\n{indent}  {line}" for line in lines) + f"\n{indent}{closing}"

    return block(document, 0) + "\n"


def _yaml(document: dict[str, Any]) -> str:
    """One line for each state's row, or for each move."""
    import yaml

    def node(value: Any, depth: int) -> yaml.Node:
        if isinstance(value, str):
            style = None if value.isprintable() else '"'  # Only that style has escapes.
            return yaml.ScalarNode("tag:yaml.org,2002:str", value, style=style)
        if isinstance(value, dict):
            pairs = [(node(key, 2), node(item, depth + 1)) for key, item in value.items()]
            return yaml.MappingNode("tag:yaml.org,2002:map", pairs, flow_style=depth > 1)
        items = [node(item, depth + 1) for item in value]
        inline = depth > 1 or not any(isinstance(item, dict) for item in value)
        return yaml.SequenceNode("tag:yaml.org,2002:seq", items, flow_style=inline)

    # libyaml is quicker, but where it is missing the bytes would differ.
    return str(
        yaml.serialize(node(document, 0), None, yaml.SafeDumper, allow_unicode=True, width=99)
    )


def _document(machine: Machine) -> dict[str, Any]:
    common = {"alphabet": machine.alphabet, "start": machine.start}
    if isinstance(machine, DPDA):
        return {
            "kind": "dpda",
            **common,
            "states": machine.states,
            "accepting": machine.accepting,
            "accept_by": machine.accept_by,
            "initial_stack": _word(machine.initial_stack),
            "moves": [_stack_move(move) for move in machine.moves],
        }
    if isinstance(machine, TuringMachine):
        stopping = {"rejecting": machine.rejecting, "halting": machine.halting}
        return {
            "kind": "tm",
            **common,
            "states": machine.states,
            "blank": machine.blank,
            **({"tapes": str(machine.tapes)} if machine.tapes > 1 else {}),
            **({} if machine.accepting is None else {"accepting": machine.accepting}),
            **{key: states for key, states in stopping.items() if states},
            "moves": [_tape_move(move) for move in machine.moves],
        }
    rows = machine.transitions
    if isinstance(machine, StochasticDFA):
        chances = machine.probabilities
        rows = {q: {a: (r, str(chances[q][a])) for a, r in row.items()} for q, row in rows.items()}
        ending = {state: str(chances[state][None]) for state in machine.accepting}
        return {"kind": "stochastic", **common, "ending": ending, "transitions": rows}
    if isinstance(machine, DFA):
        return {"kind": "dfa", **common, "accepting": machine.accepting, "transitions": rows}
    if isinstance(machine, Moore):
        return {"kind": "moore", **common, "outputs": machine.outputs, "transitions": rows}
    return {"kind": "mealy", **common, "transitions": rows}


def _word(symbols: tuple[str, ...]) -> str | tuple[str, ...]:
    """A string where it can be read back in only one way, and else a list."""
    text = "".join(symbols)
    return text if len(text) == len(symbols) and not is_misleading(text) else symbols


def _stack_move(move: StackMove) -> dict[str, Any]:
    read = move.read if len(move.read) > 1 else _word(move.read)
    parts = {"read": read, "pop": _word(move.pop or ()), "push": _word(move.push)}
    return {
        "from": move.state,
        **({"if_empty": "true"} if move.pop is None else {}),
        **{key: word for key, word in parts.items() if word},
        "to": move.target,
    }


def _tape_move(move: TapeMove) -> dict[str, Any]:
    def spelled(pattern: Pattern) -> Any:
        if pattern.negated:
            return {"any_but": pattern.symbols} if pattern.symbols else {}
        return pattern.symbols[0] if len(pattern.symbols) == 1 else pattern.symbols

    parts: dict[str, list[Any]] = {
        "read": [spelled(pattern) for pattern in move.read],
        **({"write": [symbol or {} for symbol in move.write]} if any(move.write) else {}),
        "move": list(move.move),
    }
    flat = {key: items if len(items) > 1 else items[0] for key, items in parts.items()}
    return {"from": move.state, **flat, "to": move.target}
