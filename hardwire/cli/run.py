"""``hardwire run``."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import click

from hardwire.api.network import Network
from hardwire.api.source import Source
from hardwire.api.strays import UNKNOWN
from hardwire.cli.checkpoints import checkpoint_options
from hardwire.cli.common import example, json_option, reader_options, to_json
from hardwire.cli.summaries import run_text, trace_lines
from hardwire.data.word_lists import Typed, in_batches, typed_word
from hardwire.networks.devices import wiring_of
from hardwire.results import DEFAULT_MAX_STEPS, Run, Trace
from hardwire.support.errors import HardwireError, HardwireWarning, naming, require_whole
from hardwire.support.files import reading
from hardwire.support.progress import progress
from hardwire.words import Word, spell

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
@click.option(
    "--unknown",
    type=click.Choice(UNKNOWN),
    default="error",
    help="What a symbol outside the alphabet does.",
)
@reader_options
@checkpoint_options
@json_option
def command(
    arguments: tuple[str, ...],
    path: str | None,
    max_steps: int,
    trace: bool,
    unknown: str,
    source_named: Callable[[str | None], Source],
    description: dict[str, Any],
    as_json: bool,
) -> None:
    """Run words through a network.

    NET is a saved network, a checkpoint, or a machine, which is compiled first. A WORD is read by
    characters when every symbol is one character. Otherwise it is split at spaces, or given as a
    JSON list. A Turing machine refuses a space that could be a blank or a separator. FILE is
    streamed, and an empty line in it is the empty word.

    The exit status is 1 if a Turing machine was still running.
    """
    require_whole("--max-steps", max_steps)
    if trace and unknown != "error":
        raise HardwireError("a word with an unknown symbol has no trace. Leave out one option.")
    source, texts = source_named(None), list(arguments)
    if not source.given and texts:
        source = source_named(texts.pop(0))
    network = source.network(**description)
    if not texts and path is None:
        raise HardwireError("give a word, or --words FILE. The empty word is ''.")
    batches: Iterator[Typed] = iter([Typed("word", 1, texts)] if texts else [])
    if path is not None:
        batches = chain(batches, _read(path))
    results_of = partial(_results, network, trace=trace, max_steps=max_steps, unknown=unknown)
    opening, finished = "[", True
    try:
        for results in (part for it in batches for part in results_of(it)):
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


def _read(path: str) -> Iterator[Typed]:
    if path == "-" and sys.stdin is None:
        raise HardwireError("--words -: standard input is closed. Pipe words in, or name a file.")
    if path != "-" and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
        path = str(Path(path, "main.tok"))  # The words of a FLaRe folder.
    empty = True
    with (
        reading(path),
        click.open_file(path, encoding="utf-8-sig", errors="surrogateescape") as stream,
        progress("words", unit="word") as report,
    ):
        for batch in in_batches(stream, path):
            empty = False
            yield batch
            if not sys.stdout.isatty():  # On a terminal, the results themselves show progress.
                report(len(batch.texts))
    if empty:
        warnings.warn(f"{path}: it is empty, so no word was run.", HardwireWarning, stacklevel=1)


def _results(
    network: Network, batch: Typed, trace: bool, max_steps: int, unknown: str
) -> Iterator[_Results]:
    """The whole batch at once where that is quicker. Otherwise each word as it finishes."""
    wiring, alphabet = wiring_of(network._narrow), network.alphabet
    blank = None if wiring is None else wiring.blank
    if not trace and wiring is None:
        with suppress(HardwireError):  # Going through them singly finds the word at fault.
            words = [typed_word(text, alphabet, blank) for text in batch.texts]
            runs = network.run_many(words, max_steps=max_steps, unknown=unknown)
            yield list(zip(words, runs, strict=True))
            return
    one = network.trace if trace else partial(network.run, unknown=unknown)
    for number, text in enumerate(batch.texts, batch.number):
        with naming(f"{batch.place} {number}"):
            word = typed_word(text, alphabet, blank)
            yield [(word, one(word, max_steps=max_steps))]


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
