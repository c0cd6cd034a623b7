"""``hardwire sample``."""

import os
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from hardwire.api.source import Source
from hardwire.cli.common import (
    emit,
    example,
    json_option,
    require_new,
    source_options,
    to_json,
)
from hardwire.data.files import FORMATS, files_of, flare, render
from hardwire.data.sample import Sample, columns_of
from hardwire.data.sampling.drawing import MIXES, ORDERS
from hardwire.data.sampling.samples import coverage, sample
from hardwire.support.errors import HardwireError
from hardwire.words import parse


@click.command(
    "sample",
    epilog=example(
        "hardwire sample tomita4 -n 8 --max-length 6 --order lengthening",
        "hardwire sample anbn -n 200 --dead --actions -o train.jsonl",
        "hardwire sample --read train.jsonl -o train.csv",
        "hardwire sample elman --cover --max-length 4 -n 10000",
    ),
)
@click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
@click.option("--to", type=click.Choice(FORMATS), help="The format, if FILE's name does not say.")
@click.option("-n", "--count", type=int, help="How many words to draw.  [default: 1000]")
@click.option("--all", "every", is_flag=True, help="List every word up to --max-length, once.")
@click.option("--min-length", default=0, help="The shortest length.")
@click.option("--max-length", type=int, help="The longest length.  [default: 16]")
@click.option("--mix", type=click.Choice(MIXES), help="Which labels, in which proportion.")
@click.option("--distinct", is_flag=True, help="Do not let words repeat.")
@click.option("--near-misses", default=0.0, help="The share of rejects one edit from acceptance.")
@click.option("--order", type=click.Choice(ORDERS), default="random", help="How to present them.")
@click.option("--phase", "phases", type=int, multiple=True, help="A length that ends a phase.")
@click.option("--outputs", is_flag=True, help="Add the label of every prefix.")
@click.option("--dead", is_flag=True, help="Add whether each prefix is beyond saving.")
@click.option("--actions", is_flag=True, help="Add push and pop labels.")
@click.option("--symbols", help="A Turing machine's input symbols, typed as a word.")
@click.option("--max-steps", default=10_000, help="The most moves of a Turing machine.")
@click.option("--seed", default=0, help="The random seed.")
@click.option("--cover", is_flag=True, help="Say how many draws show every accepted word.")
@click.option("--risk", default=0.01, help="With --cover: the chance of a miss to allow.")
@click.option("--read", "path", metavar="FILE", help="Read a sample file instead of drawing.")
@source_options
@json_option
def command(
    source: Source,
    output: str | None,
    to: str | None,
    count: int | None,
    every: bool,
    symbols: str | None,
    cover: bool,
    risk: float,
    path: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Draw labelled words from a machine, or convert a file of them.

    SOURCE is a file, a catalogue name or a bbchallenge one-liner. By default the labels are
    equally frequent, the lengths are evenly spread, and the output is CSV.
    """
    require_new(output, source, path)
    if path is not None and output is not None:
        for written in (Path(output), *flare.files_of(Path(output))):
            if os.path.lexists(written):
                require_new(written, *files_of(path))
    if cover:
        _refuse_unused("--cover", "output", "to", "every", "symbols", "path", *_drawing(settings))
        lengths = {name: settings[name] for name in ("min_length", "max_length")}
        found = coverage(source.machine(), **lengths, draws=count, risk=risk)
        emit(as_json, found, str(found))
        return
    _refuse_unused("a sample, only to --cover", "risk")
    if as_json and output is None:
        _refuse_unused("--json without --output", "to")
    if path is not None:
        _refuse_unused("--read", "source", "regex", "count", "every", "symbols", *settings)
        others = source.options.keys() - {"format", "alphabet"}
        _refuse_unused("--read", *(f"read_{name}" for name in others))
        words = Sample.read(path, **{k: source.options.get(k) for k in ("format", "alphabet")})
    else:
        if every:
            _refuse_unused("--all", "count")
        machine = source.machine()
        alphabet = None if symbols is None else parse(symbols, machine.alphabet)
        if count is None and not every:
            count = 1000
        words = sample(machine, count, alphabet=alphabet, **settings)
    if output is None:
        click.echo(
            to_json(words) + "\n" if as_json else render(columns_of(words), to or "csv"), nl=False
        )
        return
    words.save(output, format=to)
    facts = {"words": len(words), "accepted": words.labels.count(True), "output": output}
    emit(as_json, facts, f"saved {len(words):,} words to {output}")


def _drawing(settings: dict[str, Any]) -> list[str]:
    return [name for name in settings if name not in ("min_length", "max_length")]


def _refuse_unused(mode: str, *names: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if given and option.name in names:
            raise HardwireError(f"{option.opts[-1]} does not apply to {mode}. Leave it out.")
