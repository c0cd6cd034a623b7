"""Pushdown automata and Turing machines in our own format: ``moves`` is a list of mappings."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from hardwire.automata.pushdown import DPDA
from hardwire.automata.turing import Pattern, TuringMachine
from hardwire.formats.documents import Section, suggestion
from hardwire.formats.labels.structure import is_name
from hardwire.formats.likely_mistakes import doubt_blank, names_lambda
from hardwire.formats.native.values import alphabet_of, misshapen, require_keys, text_at, texts_at
from hardwire.formats.options import Options, option
from hardwire.support.text import LAMBDA_SIGNS

_SHIFTS = {"l": "L", "left": "L", "r": "R", "right": "R", "s": "S", "stay": "S"}


def is_misleading(text: str) -> bool:
    """Whether ``text`` looks like no symbol, or like a list, rather than like what it spells."""
    listed = len(text) > 1 and (" " in text or "," in text)
    return listed or text in ("~", "null") or names_lambda(text)


def pushdown(document: Section, options: Options) -> DPDA:
    require_keys(document, ("moves",), ("accepting", "accept_by", "initial_stack"))
    alphabet = alphabet_of(document, options)
    known = set(alphabet or ())

    def word(section: Section, key: str) -> list[str]:
        """A list of symbols, or a string of them. A string in the alphabet is one symbol."""
        if section.get(key, "") is None:  # A bare '#' begins a comment, and leaves nothing.
            raise misshapen(section, key, "symbols, with punctuation in quotes, or '' for none")
        if not isinstance(value := section.get(key), str):
            return texts_at(section, key)
        if value in known:
            return [value] if key == "read" else list(value)
        if value in LAMBDA_SIGNS:
            return []
        looks_like_more = key == "read" and value and not is_name(value)
        if (is_misleading(value) or looks_like_more) and options.labels != "literal":
            options.doubt(
                "word",
                f"{section.place(key)}{key!r} has {value[:60]!r}, in which each character is a "
                "symbol. Write '' for no symbol, or give a list such as [A, Z].",
            )
        return list(value)

    def pop(move: Section) -> list[str] | None:
        if move.get("if_empty", "false") == "false":
            return word(move, "pop")
        if move["if_empty"] != "true" or word(move, "pop"):
            raise misshapen(
                move, "if_empty", "true or false; a move on an empty stack pops nothing"
            )
        return None

    moves = [
        (text_at(m, "from"), word(m, "read"), pop(m), text_at(m, "to"), word(m, "push"))
        for m in _moves(document, (), ("read", "pop", "push", "if_empty"))
    ]
    stack = word(document, "initial_stack") if "initial_stack" in document else ["Z"]
    accepting = texts_at(document, "accepting")
    stated = text_at(document, "accept_by") if "accept_by" in document else ""
    mode = options.accept_by or stated
    if not mode and not accepting:
        options.doubt(
            "accept_by",
            "no state accepts, so the language is empty. To accept by empty stack, add "
            f"'accept_by: empty_stack', or give {option('accept_by', 'empty_stack')}.",
        )
    machine = DPDA(
        moves,
        start=text_at(document, "start"),
        accepting=accepting,
        accept_by=mode or "final_state",
        initial_stack=stack if options.initial_stack is None else options.initial_stack,
        alphabet=alphabet,
        states=texts_at(document, "states") or None,
    )
    _doubt_names(document, machine, None if "empty_stack" in mode else accepting, options)
    return machine


def turing(document: Section, options: Options) -> TuringMachine:
    require_keys(document, ("moves",), ("blank", "accepting", "rejecting", "halting", "tapes"))
    tapes = text_at(document, "tapes") if "tapes" in document else None
    if tapes is not None and not (tapes.isdecimal() and len(tapes) < 10):
        raise misshapen(document, "tapes", "a whole number")
    machine = TuringMachine(
        [_tape_move(move) for move in _moves(document, ("read", "move"), ("write",))],
        start=text_at(document, "start"),
        blank=options.blank or (text_at(document, "blank") if "blank" in document else "_"),
        accepting=texts_at(document, "accepting") if "accepting" in document else None,
        rejecting=texts_at(document, "rejecting"),
        halting=texts_at(document, "halting"),
        tapes=None if tapes is None else int(tapes),
        alphabet=alphabet_of(document, options),
        states=texts_at(document, "states") or None,
    )
    _doubt_names(document, machine, machine._verdicts, options)
    if "blank" not in document:
        doubt_blank(machine, options)
    if options.alphabet is None and "alphabet" not in document:
        misleading = [
            symbol
            for symbol in machine.alphabet
            if symbol != machine.blank and (is_misleading(symbol) or not is_name(symbol))
        ]
        if misleading and options.labels != "literal":
            options.doubt(
                "symbol",
                f"{misleading[0][:60]!r} is read as one tape symbol. Write [a, b] to read "
                "either, and {} to read anything or keep the cell. For a symbol, list it under "
                "'alphabet'.",
            )
    return machine


def _doubt_names(
    document: Section, machine: DPDA | TuringMachine, ends: Iterable[str] | None, options: Options
) -> None:
    """Catch a slip in a state's name. ``ends`` need no moves; None means that no state does."""
    if "states" in document:
        return
    entered = {machine.start, *(move.target for move in machine.moves)}
    left = set(machine.states if ends is None else ends).union(m.state for m in machine.moves)
    loose = [q for q in machine.states if q not in entered or q not in left]
    if loose:
        name = loose[0]
        options.doubt(
            "state",
            f"no move {'leaves' if name in entered else 'enters'} the state {name!r}. "
            f"{suggestion(name, [q for q in machine.states[:1000] if q != name])}"
            "If that is meant, list all the states under 'states'.",
        )


def _moves(
    document: Section, required: Sequence[str], optional: Sequence[str]
) -> Iterator[Section]:
    moves = document["moves"] or []
    if not isinstance(moves, list) or not all(isinstance(move, Section) for move in moves):
        raise misshapen(document, "moves", "a list of mappings, each like '- {from: p, to: q}'")
    for number, move in enumerate(moves, 1):
        move.require_keys(f"move {number}", ("from", *required, "to"), optional)
        yield move


def _tape_move(move: Section) -> tuple[str, list[Pattern], list[str | None], list[str], str]:
    """With a list of directions, ``read`` and ``write`` are lists too: an item for each tape."""
    shifts = [_SHIFTS.get(shift.lower(), "") for shift in texts_at(move, "move")]
    if not shifts or not all(shifts):
        raise misshapen(move, "move", "L, R or S, or a list with one for each tape")

    def per_tape(key: str) -> list[Any]:
        if key not in move:
            return [{}] * len(shifts)
        if not isinstance(move["move"], list):
            return [move[key]]
        if not isinstance(move[key], list) or len(move[key]) != len(shifts):
            raise misshapen(move, key, f"a list of {len(shifts)} items, one for each tape")
        return list(move[key])

    def pattern(read: Any) -> Pattern:
        negated = isinstance(read, dict) and set(read) <= {"any_but"}
        symbols = read.get("any_but", []) if negated else read
        symbols = symbols if isinstance(symbols, list) else [symbols]
        if not all(symbol and isinstance(symbol, str) for symbol in symbols):
            raise misshapen(
                move, "read", "a symbol, a list of them, {any_but: [...]}, or {} for any"
            )
        return Pattern(tuple(symbols), negated)

    writes = per_tape("write")
    if not all(write == {} or (write and isinstance(write, str)) for write in writes):
        raise misshapen(move, "write", "a symbol, or {} to keep the cell")
    reads = [pattern(read) for read in per_tape("read")]
    written = [None if write == {} else write for write in writes]
    return text_at(move, "from"), reads, written, shifts, text_at(move, "to")
