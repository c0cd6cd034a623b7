"""``hardwire run``."""

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import click

from hardwire.api.network import Network
from hardwire.api.source import Source
from hardwire.cli.common import example, json_option, reader_options, to_json
from hardwire.cli.summaries import run_text, trace_lines
from hardwire.networks.devices import WiredNet
from hardwire.results import DEFAULT_MAX_STEPS, Run, Trace
from hardwire.storage.bundle import bare
from hardwire.support import limits
from hardwire.support.errors import HardwireError, HardwireWarning, naming, require_whole
from hardwire.support.files import reading
from hardwire.support.progress import progress
from hardwire.words import Word, parse, spell

_BATCH = 1 << 18  # Characters of a word file that are run together.

_Results: TypeAlias = list[tuple[Word, Run | Trace]]


@click.command(
    "run",
    epilog=example(
        "hardwire compile tomita4 -o net.safetensors",
        "hardwire run net.safetensors 1001 10001 ''",
        "hardwire run anbn aabb --trace",
    ),
)
@click.argument("arguments", metavar="NET [WORD]...", nargs=-1)
@click.option("--words", "path", metavar="FILE", help="A word on each line; - is standard input.")
@click.option("--max-steps", default=DEFAULT_MAX_STEPS, help="The most moves of a Turing machine.")
@click.option("--trace", is_flag=True, help="Show the active units, and the stack or tape.")
@reader_options
@json_option
def command(
    arguments: tuple[str, ...],
    path: str | None,
    max_steps: int,
    trace: bool,
    source_named: Callable[[str | None], Source],
    as_json: bool,
) -> None:
    """Run words through a network.

    NET is a saved network, or a machine, which is compiled first. A WORD is read by characters
    when every symbol is one character. Otherwise it is split at spaces, or given as a JSON list.
    A Turing machine refuses a space that could be a blank or a separator. FILE is streamed, and
    an empty line in it is the empty word.

    The exit status is 1 if a Turing machine was still running.
    """
    require_whole("--max-steps", max_steps)
    source, texts = source_named(None), list(arguments)
    if not source.given and texts:
        source = source_named(texts.pop(0))
    network = source.network()
    if not texts and path is None:
        raise HardwireError("give a word, or --words FILE. The empty word is ''.")
    batches = chain(
        [_Batch("word", 1, texts)] if texts else [], [] if path is None else _read(path)
    )
    opening, finished = "[", True
    try:
        for results in (part for it in batches for part in _results(network, it, trace, max_steps)):
            finished = finished and all(_run(result).halts is not False for _, result in results)
            if as_json:
                items = (to_json(_facts(*pair)) for pair in results)
                click.echo(opening + ",\n".join(items), nl=False)
                opening = ",\n"
            else:
                click.echo("\n".join(_lines(results, network.alphabet)))
    finally:
        if as_json and opening != "[":  # Even after a bad line, the output is one JSON value.
            click.echo("]")
    if as_json and opening == "[":
        click.echo("[]")
    sys.exit(0 if finished else 1)


class _Batch(NamedTuple):
    """Typed words, of which the first is called ``place`` ``number`` in a message."""

    place: str
    number: int
    texts: list[str]


def _read(path: str) -> Iterator[_Batch]:
    """Bytes that are not UTF-8 are let through as surrogates, to be refused with their line."""
    if path == "-" and sys.stdin is None:
        raise HardwireError("--words -: standard input is closed. Pipe words in, or name a file.")
    number, longest = 1, limits.FILE_BYTES.value
    with (
        reading(path),
        click.open_file(path, encoding="utf-8-sig", errors="surrogateescape") as stream,
        progress("words", unit="word") as report,
    ):
        most = 1 if stream.isatty() else _BATCH  # Someone who types gets each answer at once.
        while True:
            lines, size = [], 0
            while size < most and (line := stream.readline(longest + 1)):
                lines.append(line.removesuffix("\n"))
                size += len(line) + 16
            if not lines:
                break
            limits.FILE_BYTES.check(len(lines[-1]), f"{path}: line {number + len(lines) - 1}")
            yield _Batch(f"{path}: line", number, lines)
            number += len(lines)
            if not sys.stdout.isatty():  # On a terminal, the results themselves show progress.
                report(len(lines))
    if number == 1:
        warnings.warn(f"{path}: it is empty, so no word was run.", HardwireWarning, stacklevel=1)


def _results(network: Network, batch: _Batch, trace: bool, max_steps: int) -> Iterator[_Results]:
    """The whole batch at once where that is quicker. Otherwise each word as it finishes."""
    net, alphabet = bare(network), network.alphabet
    wiring = net.wiring if isinstance(net, WiredNet) else None
    blank = wiring.devices[0].symbols[0] if wiring and wiring.kind == "turing" else None
    if not trace and wiring is None:
        with suppress(HardwireError):  # Going through them singly finds the word at fault.
            words = [_word(text, alphabet, blank) for text in batch.texts]
            yield list(zip(words, network.run_many(words, max_steps=max_steps), strict=True))
            return
    one = network.trace if trace else network.run
    for number, text in enumerate(batch.texts, batch.number):
        with naming(f"{batch.place} {number}"):
            word = _word(text, alphabet, blank)
            yield [(word, one(word, max_steps=max_steps))]


def _word(text: str, alphabet: Sequence[str], blank: str | None) -> Word:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise HardwireError("this is not UTF-8 text. Save or type it as UTF-8.") from None
    if "\t" in text.strip() and "\t" not in alphabet:  # Or a label would become part of the word.
        raise HardwireError(
            f"{text!r:.60} holds a tab, like a row of a table. Give only the word, with any "
            "symbols that need it separated by spaces."
        )
    return parse(text, alphabet, blank)


def _run(result: Run | Trace) -> Run:
    return result.run if isinstance(result, Trace) else result


def _facts(word: Word, result: Run | Trace) -> dict[str, Any]:
    if isinstance(result, Run):
        return {"word": word, **{field.name: getattr(result, field.name) for field in fields(Run)}}
    details = {field.name: getattr(result, field.name) for field in fields(Trace)}
    details["values"] = result.values.astype(float)
    return _facts(word, details.pop("run")) | {"trace": details}


def _lines(results: _Results, alphabet: Sequence[str]) -> Iterator[str]:
    text = cache(lambda run: run_text(run, alphabet))
    for word, result in results:
        if isinstance(result, Trace):
            yield from trace_lines(result)
        yield f"{spell(word, alphabet)}\t{text(_run(result))}"
