"""Habits of writing that several formats take literally, and that deserve a warning."""

import html

from hardwire.automata.turing import TuringMachine
from hardwire.formats.options import LAMBDA_SIGNS, Options, option

_LAMBDA_NAMES = frozenset({*LAMBDA_SIGNS, "eps", "epsilon", "lambda", "varepsilon"})


def names_lambda(text: str) -> bool:
    """Whether ``text`` is how someone might write the empty word: ε, eps, <eps>, &lambda;."""
    return len(text) < 16 and html.unescape(text).strip("<>$\\").lower() in _LAMBDA_NAMES


def doubt_blank(machine: TuringMachine, options: Options) -> None:
    """A machine that never reads its blank, but reads a usual sign for one, has the wrong blank."""
    read = {s for move in machine.moves for pattern in move.read for s in pattern.symbols}
    if options.blank is None and machine.blank not in read and not machine.has_wildcards:
        for habit in [s for s in (*"□⊔␣ #_B", *LAMBDA_SIGNS, "blank") if s in read][:1]:
            options.doubt(
                "blank",
                f"no move reads the blank, {machine.blank!r}, but some read {habit!r}. If that is "
                f"meant as the blank, give {option('blank', habit)}.",
            )
