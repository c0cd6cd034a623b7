"""The busy beaver community's one-line Turing machines, such as ``1RB1LB_1LA1RZ``."""

import re
from string import ascii_uppercase

from hardwire.automata.turing import TuringMachine
from hardwire.formats.lines import quoted, records
from hardwire.formats.options import Options
from hardwire.support.errors import HardwireError

_TRIPLE = r"(?:[0-9][LR][A-Z]|---)"
_MACHINE = re.compile(rf"{_TRIPLE}++(?:_{_TRIPLE}++)*+")


def parse(text: str, options: Options) -> TuringMachine:
    found = [(line, _code(line, fields)) for line, fields in records(text, "#")]
    if len(found) != 1:
        advice = f"Give one as the source, as in {found[0][1][:80]!r}" if found else "Add one"
        raise HardwireError(f"the file lists {len(found):,} machines. {advice}.")
    line, code = found[0]
    rows = [re.findall("...", row) for row in code.split("_")]
    width = len(rows[0])
    states, symbols = ascii_uppercase[: len(rows)], "0123456789"[:width]
    moves = []
    for state, row in zip(states, rows, strict=True):
        if len(row) != width:
            raise HardwireError(
                f"line {line}: state A has {width} moves, but state {state} has {len(row)}. "
                "Give each a move for every symbol, or '---'."
            )
        for symbol, (write, shift, target) in zip(symbols, row, strict=True):
            if write not in symbols + "-":
                raise HardwireError(
                    f"line {line}: state {state} writes {write}, but the symbols are 0 to "
                    f"{width - 1}. Give each state a move for every symbol."
                )
            if write != "-":
                moves.append((state, symbol, write, shift, target))
    halting = sorted({move[4] for move in moves}.difference(states))
    if len(halting) > 1:
        options.doubt(
            "halting",
            f"the states {' and '.join(halting)} have no moves, so each of them halts. "
            "Is a state missing, or the '_' between two?",
        )
    return TuringMachine(
        moves,
        start="A",
        blank=options.blank or "0",
        halting=halting,
        alphabet=sorted({*symbols, options.blank or "0"})
        if options.alphabet is None
        else options.alphabet,
        states=[*states, *halting],
    )


def _code(line: int, fields: list[str]) -> str:
    """The machine on a line. Text may follow it, such as ``Halt 107 13``, but no more moves."""
    code = fields[0].upper().rstrip(",;")
    if code.count("_") >= len(ascii_uppercase) or re.match(f"{_TRIPLE}{{11}}", code):
        raise HardwireError(f"line {line}: this notation has at most 26 states and 10 symbols.")
    more = any(re.match(rf"_|{_TRIPLE}", field.upper()) for field in fields[1:2])
    if more or not _MACHINE.fullmatch(code):
        raise HardwireError(
            f"line {line}: {quoted(fields)} is not a machine such as 1RB1LB_1LA1RZ. Each move is "
            "a digit, L or R, and a state; '_' separates the states, with no spaces."
        )
    return code
