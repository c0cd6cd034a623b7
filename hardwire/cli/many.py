"""Many sources for one command, and the table that sums them up."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NoReturn

import click

from hardwire.cli.common import Command, emit, reader_options
from hardwire.cli.summaries import network_facts
from hardwire.support.errors import HardwireError
from hardwire.support.repeats import readable
from hardwire.support.signals import sigterm_as_interrupt
from hardwire.support.text import plain, table_lines

if TYPE_CHECKING:
    from hardwire.api.batch import Outcome

_YES = ("certified", "analyzed", "possible", "skipped")
_BRIEF = {"possible": "yes", "impossible": "no", "unknown": "unknown"}


def sources_options(metavar: str, required: bool = False) -> Callable[[Command], Command]:
    """Add the sources, --jobs and the readers' flags: ``names``, ``jobs`` and ``source_named``."""
    names = click.argument("names", nargs=-1, metavar=metavar, required=required)
    jobs = click.option(
        "-j", "--jobs", default=1, help="Processes for many sources, or -1 for one on each core."
    )
    return lambda command: names(jobs(reader_options(command)))


def is_many(names: tuple[str, ...], regex: str | None = None) -> bool:
    if names and regex is not None:
        raise HardwireError("give files or catalogue names, or else --regex PATTERN, not both.")
    return len(names) > 1 or any(map(os.path.isdir, names))


def report_batch(task: str, names: tuple[str, ...], as_json: bool, **keywords: Any) -> NoReturn:
    """Run the batch, print a row for each source, and exit with the worst status."""
    from hardwire.api.batch import batch

    # Without workers, SIGTERM is left to end the process at once, even inside a solver.
    with nullcontext() if keywords["jobs"] == 1 else sigterm_as_interrupt():
        outcomes = batch(task, names, **keywords)
    rows = [(plain(o.source), o.status, plain(_gist(task, o))) for o in outcomes]
    counts = Counter(outcome.status for outcome in outcomes)
    lines = [
        *table_lines([("source", "status", "details"), *rows]),
        ", ".join(f"{count:,} {status}" for status, count in counts.items()),
    ]
    for outcome in outcomes:
        for doubt in outcome.warnings:
            click.echo(plain(f"warning: {outcome.source}: {doubt}"), err=True)
    if task == "compile" and as_json:
        outcomes = [replace(o, result=o.result and network_facts(o.result)) for o in outcomes]
    emit(as_json, outcomes, "\n".join(lines))
    # A network that compile hands over is what was asked for, even if it is not certified.
    done = all(o.status in _YES or (task == "compile" and o.result) for o in outcomes)
    if "error" in counts:
        sys.exit(2)
    sys.exit(0 if done else 1)


def _gist(task: str, outcome: "Outcome") -> str:
    result = outcome.result
    if outcome.reason is not None:
        return outcome.reason
    if task == "compile":
        saved = f", saved to {outcome.output}" if outcome.output else ""
        return f"{result.memory}, {result.units:,} units in {result.dtype}{saved}"
    if task == "analyze":
        return ", ".join(
            f"{name} {found.units or _BRIEF[found.verdict]}"
            for name, found in result.memories.items()
        )
    if result.counterexample is not None:
        return f"counterexample {readable(result.counterexample)}"
    margin = "" if result.margin is None else f", margin {result.margin:.3g}"
    return str(result.reason or f"in {result.arithmetic}{margin}")
