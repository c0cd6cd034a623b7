"""Warnings for text that probably means something else, such as ``eps`` used as a symbol."""

import html
import re
from unicodedata import is_normalized, normalize

from hardwire.automata.turing import TuringMachine
from hardwire.formats.options import Options, option
from hardwire.support.text import LAMBDA_SIGNS

_LAMBDA_NAMES = frozenset({*LAMBDA_SIGNS, "eps", "epsilon", "lambda", "varepsilon"})


def names_lambda(text: str) -> bool:
    """Whether ``text`` is how someone might write the empty word: ε, ɛ, eps, <eps>, &lambda;."""
    if len(text) >= 16:
        return False
    name = html.unescape(text).strip("<>$\\")
    return name in _LAMBDA_NAMES or name.lower() in _LAMBDA_NAMES


def mixed_accents(text: str) -> str:
    """A warning if one name is written both with é and with e and an accent, or else nothing."""
    if not is_normalized("NFC", text):
        names = set(re.findall(r"[\w\u0300-\u036f\u3099\u309a]+", text))
        for name in sorted(names):
            if (composed := normalize("NFC", name)) != name and composed in names:
                line = text.count("\n", 0, text.index(name)) + 1
                return (
                    f"line {line}: {name[:60]!r} is also written with its accent encoded "
                    "differently, which makes two names. Type both alike."
                )
    return ""


def doubt_blank(machine: TuringMachine, options: Options) -> None:
    """A machine that never reads its blank, but reads a usual sign for one, has the wrong blank."""
    read = {s for move in machine.moves for pattern in move.read for s in pattern.symbols}
    if options.blank is None and machine.blank not in read and not machine._has_wildcards:
        for habit in [s for s in (*"□⊔␣ #_B", *LAMBDA_SIGNS, "blank") if s in read][:1]:
            options.doubt(
                "blank",
                f"no move reads the blank, {machine.blank!r}, but some read {habit!r}. If that is "
                f"meant as the blank, give {option('blank', habit)}.",
            )
