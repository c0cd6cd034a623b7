"""Warnings for text that probably means something else, such as ``eps`` used as a symbol."""

import html
import re
from collections.abc import Collection, Mapping
from unicodedata import is_normalized, normalize

from hardwire.automata.turing import TuringMachine
from hardwire.formats.options import Options, at, option
from hardwire.support.text import LAMBDA_SIGNS

_LAMBDA_NAMES = frozenset({*LAMBDA_SIGNS, "eps", "epsilon", "lambda", "varepsilon"})
_ALSO_LETTERS = frozenset("ɛƐєЄԑꞓ")  # Of phonetics, and of Ukrainian and other languages.


def names_lambda(text: str) -> bool:
    """Whether ``text`` is how someone might write the empty word: ε, ɛ, eps, <eps>, &lambda;."""
    if len(text) >= 16:
        return False
    name = html.unescape(text).strip("<>$\\")
    return name in _LAMBDA_NAMES or name.lower() in _LAMBDA_NAMES


def lambda_moves(signs: set[str], labels: Collection[str], options: Options) -> set[str]:
    """Those of an NFA's ``signs`` that read nothing. Beside ə or ж, ɛ and є are letters too."""
    letters = signs & _ALSO_LETTERS
    others = (label for label in labels if len(label) == 1 and label not in LAMBDA_SIGNS)
    if not letters or not any(label.isalpha() and not label.isascii() for label in others):
        return signs
    options.doubt(
        "lambda",
        f"{min(letters)!r} is read as a symbol, like the letters beside it. For a move that reads "
        "nothing, write ε. For a symbol, list it in alphabet= (--alphabet).",
    )
    return signs - letters


def silent_labels(labels: Mapping[str, int], kind: str, options: Options) -> set[str]:
    """The labels that read nothing in a drawing of this ``kind``. Each label maps to its line."""
    signs = {label for label in labels if names_lambda(label) and label not in options.listed}
    if kind == "nfa":
        return lambda_moves(signs, labels, options)
    if signs and options.kind != "dfa" and options.labels != "literal":
        sign = min(signs, key=lambda sign: (labels[sign], sign))
        remedy = f"If it marks a move that reads nothing, give {option('kind', 'nfa')}."
        if kind != "dfa":
            remedy = f"A {kind.title()} machine reads one on every move."
        options.doubt("lambda", f"{at(labels[sign])}{sign!r} is read as a symbol. {remedy}")
    return set()


def acceptance_mode(accepting: Collection[str], options: Options) -> str:
    """How a drawn pushdown automaton accepts, which its file does not record."""
    if options.accept_by is not None:
        return options.accept_by
    if accepting:
        return "final_state"
    options.doubt(
        "accept_by",
        "no state is final, so the automaton accepts by empty stack. To say so, give "
        f"{option('accept_by', 'empty_stack')}.",
    )
    return "empty_stack"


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
    if options.blank is not None or machine.blank in read or machine._has_wildcards:
        return
    usual = [sign for sign in (*"□⊔␣ #_B", *LAMBDA_SIGNS, "blank") if sign in read]
    if usual:
        options.doubt(
            "blank",
            f"no move reads the blank, {machine.blank!r}, but some read {usual[0]!r}. If that is "
            f"meant as the blank, give {option('blank', usual[0])}.",
        )
