"""``read``: any machine's file to a machine."""

import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from hardwire.automata.finite import DFA, Mealy, Moore
from hardwire.automata.machine import Machine
from hardwire.automata.names import choose_alphabet
from hardwire.automata.pushdown import ACCEPT_BY, DPDA
from hardwire.automata.rows import symbols_of
from hardwire.automata.stochastic import StochasticDFA
from hardwire.automata.turing import TuringMachine
from hardwire.formats.guard import guarded
from hardwire.formats.likely_mistakes import mixed_accents
from hardwire.formats.options import COMMA_LABELS, KINDS, LABELS, Options
from hardwire.formats.recognise import is_one_liner, recognise, refuse_binary
from hardwire.support.errors import (
    HardwireError,
    naming,
    require_absent,
    require_choice,
)
from hardwire.support.files import PathLike, read_text

# The module that has each format's ``parse(text, options)``.
_READERS = {
    "jflap": "jflap",
    "dot": "dot",
    "att": "att",
    "kiss2": "kiss2",
    "table": "table.machine",
    "bbchallenge": "bbchallenge",
    "morphett": "morphett",
    "tmio-yaml": "tmio",
    "hardwire": "native",
}
FORMATS = tuple(_READERS)
_OTHER_NAMES = {
    "kiss": "kiss2",
    "jff": "jflap",
    "tmio": "tmio-yaml",
    "yaml": "hardwire",
    "json": "hardwire",
    **dict.fromkeys(("csv", "tsv", "markdown", "md"), "table"),
    "pda": "dpda",
    "npda": "dpda",
    "turing": "tm",
    "multitape-tm": "tm",
}
_CLASSES = dict(zip(KINDS, (DFA, DFA, Moore, Mealy, DPDA, TuringMachine), strict=True))
_ONLY_FOR = {"accept_by": DPDA, "initial_stack": DPDA, "blank": TuringMachine}


def read(
    source: PathLike | object,
    *,
    format: str | None = None,
    kind: str | None = None,
    alphabet: Iterable[str] | None = None,
    accept_by: str | None = None,
    comma_labels: str | None = None,
    labels: str | None = None,
    initial_stack: Iterable[str] | None = None,
    blank: str | None = None,
) -> Machine:
    """The machine in a file, a bbchallenge one-liner, or an object of another library.

    The libraries are automata-lib, AALpy and networkx.

    An NFA is made deterministic. Where a file says one thing and its author probably meant
    another, it is read as its own tool reads it, and a ``HardwireWarning`` names the option.

    Args:
        format: jflap, dot, att, kiss2, table, bbchallenge, morphett, tmio-yaml or hardwire (our
            own YAML and JSON). Left out, the content decides, whatever the extension.
        kind: dfa, nfa, moore, mealy, dpda or tm, for a file that could be more than one.
        alphabet: The symbols in order. It may hold more than the machine reads.
        accept_by: How a pushdown automaton accepts: final_state, empty_stack,
            final_state_and_empty_stack or final_state_or_empty_stack.
        comma_labels: "alternatives" reads the label ``a,b`` as "a or b". "literal" reads it as
            JFLAP and AALpy do, without the warning.
        labels: "guards" reads each label as a formula such as ``a & !b``, or as bits such as
            ``0X``. "literal" reads each as it stands, with no warning about its look.
        initial_stack: What a pushdown automaton's stack starts as, top first.
        blank: A Turing machine's blank symbol.

    >>> read("1RB1LB_1LA1RZ").run("").steps
    6
    """
    if blank is not None:
        symbols_of([blank], "the blank")
    options = Options(
        kind=_choice("kind", kind, KINDS),
        alphabet=None if alphabet is None else choose_alphabet((), alphabet),
        accept_by=_choice("accept_by", accept_by, ACCEPT_BY),
        comma_labels=_choice("comma_labels", comma_labels, COMMA_LABELS),
        labels=_choice("labels", labels, LABELS),
        initial_stack=None if initial_stack is None else symbols_of(initial_stack, "initial_stack"),
        blank=blank,
    )
    format = _choice("format", format, FORMATS)
    if isinstance(source, Machine) and options != Options(kind=options.kind):
        raise HardwireError("this machine is read already. Give the options with its file.")
    if not isinstance(source, str | os.PathLike):
        from hardwire.formats.objects import convert

        machine = _as_asked(convert(source, options), options)
        options.warn(f"the {type(source).__name__}")
        return machine
    name = os.fsdecode(source)
    if is_one_liner(name) and not os.path.exists(name):  # noqa: PTH110  (Path raises if it is long.)
        text = name
    elif "\n" in name or "\0" in name:
        raise HardwireError(f"{name[:40]!r} is not a path. Save the text to a file, and name that.")
    else:
        refuse_binary(Path(name))
        text = read_text(name)
    with naming(name):
        machine = _as_asked(_parse(text, format, Path(name).suffix, options), options)
    options.warn(name)
    return machine


def _choice(name: str, value: Any, choices: tuple[str, ...]) -> str | None:
    if value is None:
        return None
    chosen = str(value).lower()
    chosen = _OTHER_NAMES.get(chosen, chosen)
    if chosen not in choices:
        chosen = chosen.replace("-", "_")
    if chosen not in choices:
        require_choice(name, value, choices)  # This refuses, quoting the value as it was given.
    return chosen


def _parse(text: str, format: str | None, suffix: str, options: Options) -> Machine:
    if not text or text.isspace():
        raise HardwireError("the file is empty.")

    def parse(text: str) -> Machine:
        reader = import_module(f"hardwire.formats.{_READERS[format or recognise(text, suffix)]}")
        if accents := mixed_accents(text):
            options.doubt("accents", accents)
        try:
            machine: Machine = reader.parse(text, options)
        except HardwireError as error:
            raise HardwireError(f"{error} See {accents}" if accents else str(error)) from None
        return machine

    return guarded(parse, text)


def _as_asked(machine: Machine, options: Options) -> Machine:
    """Refuse an option that the machine cannot honour, rather than ignore it."""
    if options.kind and not isinstance(machine, _CLASSES[options.kind]):
        raise HardwireError(
            f"kind is {options.kind!r}, but this is a {type(machine).__name__}. Leave kind out."
        )
    if isinstance(machine, DPDA | TuringMachine | StochasticDFA):
        options.refuse_guards(f"a {type(machine).__name__}")
    for name, cls in _ONLY_FOR.items():
        if not isinstance(machine, cls):
            require_absent(f"a {type(machine).__name__}", **{name: getattr(options, name)})
    return machine
