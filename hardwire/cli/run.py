"""``hardwire run``."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from functools import cache
from typing import Any

import click

from hardwire import limits
from hardwire.api.network import Network
from hardwire.cli.common import Source, example, json_option, reader_options, to_json
from hardwire.cli.summaries import run_text, trace_lines
from hardwire.errors import HardwireError
from hardwire.files import reading
from hardwire.results import DEFAULT_MAX_STEPS, Run, Trace
from hardwire.words import Word, parse, spell

_BATCH = 1 << 18  # Characters of a word file that are run together.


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
    naming: Callable[[str | None], Source],
    as_json: bool,
) -> None:
    """Run words through a network.

    NET is a saved network, or a machine, which is compiled first. A WORD is read by characters
    when every symbol is one character. Otherwise it is split at spaces, or given as a JSON list.
    The exit status is 1 if a Turing machine was still running.
    """
    source, texts = naming(None), list(arguments)
    if not source.given and texts:
        source = naming(texts.pop(0))
    network = source.network()
    if not texts and path is None:
        raise HardwireError("give a word, or --words FILE. The empty word is ''.")
    opening, finished, blank = "[", True, getattr(network.machine, "blank", None)
    try:
        for place, batch in _batches(texts, path):
            words = [parse(text, network.alphabet, blank) for text in batch]
            results = _results(network, words, place, trace, max_steps)
            runs = [result.run if isinstance(result, Trace) else result for result in results]
            finished = finished and all(run.halts is not False for run in runs)
            if as_json:
                items = (to_json(_facts(*pair)) for pair in zip(words, results, strict=True))
                click.echo(opening + ",\n".join(items), nl=False)
                opening = ",\n"
            else:
                click.echo("\n".join(_lines(words, results, network.alphabet)))
    finally:
        if as_json and opening != "[":  # Even after a bad line, the output is one JSON value.
            click.echo("]")
    if as_json and opening == "[":
        click.echo("[]")
    sys.exit(0 if finished else 1)


def _batches(
    texts: list[str], path: str | None
) -> Iterator[tuple[Callable[[int], str], list[str]]]:
    """The typed words a batch at a time, with a function that says where each came from."""
    if texts:
        yield lambda index: f"word {index + 1}", texts
    if path is None:
        return
    done = 0
    with reading(path), click.open_file(path, encoding="utf-8-sig") as stream:
        while True:
            lines, size = [], 0
            while size < _BATCH and (line := stream.readline(limits.FILE_BYTES.value + 1)):
                lines.append(line)
                size += len(line) + 16
            if not lines:
                return
            limits.FILE_BYTES.check(len(lines[-1]), f"{path}: line {done + len(lines)}")
            yield (
                lambda index, done=done: f"{path}: line {done + index + 1}",  # type: ignore[misc]
                [line.removesuffix("\n") for line in lines],
            )
            done += len(lines)


def _results(
    network: Network,
    words: Sequence[Word],
    place: Callable[[int], str],
    trace: bool,
    max_steps: int,
) -> Sequence[Run | Trace]:
    if not trace:
        try:
            return network.run_many(words, max_steps=max_steps)
        except HardwireError:
            pass  # Going through them singly finds the word at fault.
    results, one = [], network.trace if trace else network.run
    for index, word in enumerate(words):
        try:
            results.append(one(word, max_steps=max_steps))
        except HardwireError as error:
            raise HardwireError(f"{place(index)}: {error}") from None
    return results


def _facts(word: Word, result: Run | Trace) -> dict[str, Any]:
    if isinstance(result, Run):
        return {"word": word, **{field.name: getattr(result, field.name) for field in fields(Run)}}
    details = {field.name: getattr(result, field.name) for field in fields(Trace)}
    details["values"] = result.values.astype(float)
    return _facts(word, details.pop("run")) | {"trace": details}


def _lines(
    words: Sequence[Word], results: Sequence[Run | Trace], alphabet: Sequence[str]
) -> Iterator[str]:
    text = cache(lambda run: run_text(run, alphabet))
    for word, result in zip(words, results, strict=True):
        if isinstance(result, Trace):
            yield from trace_lines(result)
        run = result.run if isinstance(result, Trace) else result
        yield f"{spell(word, alphabet)}\t{text(run)}"
