"""What the commands share: naming a machine or a network, and printing."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click

from hardwire.api.source import Source, flag
from hardwire.support.errors import HardwireError, Impossible
from hardwire.support.files import descriptor_named
from hardwire.support.text import plain
from hardwire.words import parse

Command = Callable[..., Any]

_STANDARD_OUTPUT = 1
_OTHER_WRITERS = {
    **dict.fromkeys((".onnx", ".pt", ".pth", ".npz"), "export"),
    **dict.fromkeys((".svg", ".png"), "show"),
}
_VALUATION = r"\{[\w,]*+\}"  # The commas in {a,b} do not separate symbols.
_VALUATIONS = re.compile(rf"{_VALUATION}(?:[ ,]++{_VALUATION})++")
_READER_FLAGS = {
    "format": "The file's format, if its content does not show it.",
    "kind": "dfa, nfa, moore, mealy, dpda or tm, if the file does not say.",
    "alphabet": "Widen or order the alphabet: 01, or 'SYN ACK', or a JSON list.",
    "accept_by": "final_state, empty_stack, final_state_and_empty_stack or "
    "final_state_or_empty_stack.",
    "comma_labels": "Whether a label such as a,b is literal or lists alternatives.",
    "labels": "Whether labels such as 'a & !b' are guards, or literal symbols.",
    "initial_stack": "What a pushdown automaton's stack starts with.",
    "blank": "A Turing machine's blank symbol.",
}
_PATTERN_OPTIONS = (
    click.option("--regex", metavar="PATTERN", help="Use this regular expression."),
    click.option("--tokens", is_flag=True, help="Each word of --regex is one symbol."),
    click.option(
        "--vocabulary",
        metavar="FILE",
        help="Take the alphabet from a file: one symbol a line, or a tokenizer's vocab.json.",
    ),
)


def reader_options(command: Command) -> Command:
    """Add --regex and the readers' flags. The command gets ``source_named(name)``."""

    @wraps(command)
    def gathered(
        *, regex: str | None, tokens: bool, vocabulary: str | None, **arguments: Any
    ) -> Any:
        options = {name: arguments.pop(f"read_{name}") for name in _READER_FLAGS}
        options = {name: value for name, value in options.items() if value is not None}
        if "alphabet" in options and vocabulary is not None:
            raise HardwireError("--alphabet and --vocabulary both give the symbols. Keep one.")
        if "alphabet" in options:
            options["alphabet"] = typed_alphabet(options["alphabet"], tokens)
        if vocabulary is not None:
            from hardwire.formats.vocabulary import read_vocabulary

            options["alphabet"] = read_vocabulary(vocabulary)
        if tokens:
            options["tokens"] = True
        return command(source_named=lambda name: Source(name, regex, options), **arguments)

    decorated: Command = gathered
    for name, text in reversed(_READER_FLAGS.items()):
        decorated = click.option(flag(name), f"read_{name}", help=text)(decorated)
    for option in reversed(_PATTERN_OPTIONS):
        decorated = option(decorated)
    return decorated


def source_options(command: Command) -> Command:
    """Add the SOURCE argument and :func:`reader_options`. The command gets ``source``."""

    @wraps(command)
    def named(
        *, source: str | None, source_named: Callable[[str | None], Source], **rest: Any
    ) -> Any:
        return command(source=source_named(source), **rest)

    return click.argument("source", required=False)(reader_options(named))


def typed_alphabet(text: str, tokens: bool) -> tuple[str, ...]:
    """A JSON list, or symbols between commas or spaces, or else one for each character."""
    if text.lstrip().startswith('["'):
        return parse(text, ("several",))
    if _VALUATIONS.fullmatch(text):
        return tuple(re.findall(_VALUATION, text))
    items = text.replace(",", " ").split()
    return tuple(items if len(items) > 1 or tokens else text)


def _remember_json(context: click.Context, _: click.Parameter, wanted: bool) -> bool:
    context.meta["json"] = wanted
    return wanted


json_option = click.option(
    "--json", "as_json", is_flag=True, callback=_remember_json, help="Print one JSON value."
)


def example(*lines: str) -> str:
    """An epilog of commands that run, in this order, in an empty folder."""
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def to_json(value: object) -> str:
    return json.dumps(_builtins(value))


def _builtins(value: Any) -> Any:
    if is_dataclass(value):
        return {
            f.name: _builtins(getattr(value, f.name)) for f in fields(value) if f.name[0] != "_"
        }
    if isinstance(value, Mapping):
        return {key: _builtins(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return _builtins(value.tolist())
    if isinstance(value, list | tuple):
        return [_builtins(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)


def emit(as_json: bool, value: object, text: str) -> None:
    """Print ``value`` as JSON, or else ``text``, with its control characters made harmless.

    Where the command's file goes to standard output, this goes to standard error.
    """
    report = to_json(value) if as_json else "\n".join(map(plain, text.split("\n")))
    click.echo(report, err=click.get_current_context().meta.get("output is taken", False))


def report_no(answer: HardwireError) -> None:
    """Print an "impossible" or a "not certified": an answer, not a fault in the input."""
    status = "impossible" if isinstance(answer, Impossible) else "not certified"
    value = {"status": status, "reason": str(answer), "witness": getattr(answer, "witness", None)}
    emit(click.get_current_context().meta.get("json", False), value, f"{status}: {answer}")


def require_new(output: str | os.PathLike[str] | None, *inputs: object) -> None:
    """Refuse, before any work, to write over an input or into a folder that is not there."""
    if output is None:
        return
    if output == "-":
        raise HardwireError("'-' is not standard output here. Write /dev/stdout, or ./-.")
    if descriptor_named(output) == _STANDARD_OUTPUT:
        click.get_current_context().meta["output is taken"] = True
    if not os.path.isdir(Path(output).parent):  # noqa: PTH112
        raise HardwireError(f"{output}: cannot write it: its folder does not exist. Create it.")
    for given in inputs:
        path = given.name if isinstance(given, Source) else given
        exists = isinstance(path, str | os.PathLike) and all(map(os.path.exists, (path, output)))
        if exists and Path(output).samefile(str(path)):
            raise HardwireError(f"{output}: this is also an input. Name another output file.")


def require_network_name(output: str | None) -> None:
    """Refuse to save a network under a name that promises another format."""
    if other := _OTHER_WRITERS.get(Path(output or "").suffix.lower()):
        raise HardwireError(
            f"{output}: this command writes a safetensors file. Name it so, and give that to "
            f"'hardwire {other}'."
        )
