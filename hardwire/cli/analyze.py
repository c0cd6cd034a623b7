"""``hardwire analyze``."""

from collections.abc import Callable
from typing import Any

import click

from hardwire.api.analyze import DEFAULT_SECONDS, analyze
from hardwire.api.source import Source
from hardwire.cli.common import emit, example, json_option
from hardwire.cli.many import is_many, report_batch, sources_options
from hardwire.cli.proof_files import proof_note, proof_option, require_proof_name
from hardwire.memories import canonical
from hardwire.support.errors import HardwireError


@click.command(
    "analyze",
    epilog=example(
        "hardwire analyze tomita4",
        "hardwire analyze s3 --details",
        "hardwire analyze --regex '(0|1)*11' --memory wit",
        "hardwire analyze parity --code 0=01 --code 1=10",
    ),
)
@click.option("--memory", help="Ask about this memory alone.")
@click.option(
    "--seconds",
    type=float,
    default=DEFAULT_SECONDS,
    help=f"The time for all the searches together (default {DEFAULT_SECONDS:g}).",
)
@click.option(
    "--code",
    "codes",
    metavar="STATE=BITS",
    multiple=True,
    help="Ask about an encoding of your own. Give this once for each state.",
)
@click.option(
    "--all-certificates", is_flag=True, help="With --json, list every Farkas certificate."
)
@click.option(
    "--details", is_flag=True, help="Give each reason and witness in full, and the encodings."
)
@proof_option
@sources_options("[SOURCE]...")
@json_option
def command(
    names: tuple[str, ...],
    source_named: Callable[[str | None], Source],
    jobs: int,
    memory: str | None,
    seconds: float,
    codes: tuple[str, ...],
    all_certificates: bool,
    details: bool,
    proof: str | None,
    as_json: bool,
) -> None:
    """Say which memories can hold a machine: with how many units, or why not.

    SOURCE is a file, a catalogue name or a bbchallenge one-liner. Several, or a folder, give one
    summary table. The exit status is 0 whatever the table says. With --memory it is 1 unless that
    memory is possible.
    """
    source = source_named(names[0] if names else None)
    settings: dict[str, Any] = {
        "memory": memory,
        "seconds": seconds,
        "encoding": _encoding(codes) if codes else None,
        "all_certificates": all_certificates,
    }
    require_proof_name(proof, is_many(names, source.regex), source)
    if is_many(names, source.regex):
        report_batch("analyze", names, as_json, jobs=jobs, **source.options, **settings)
    machine = source.machine()
    analysis, note = analyze(machine, **settings), ""
    if proof is not None:
        from hardwire.api.proof_file import write_witness

        witnesses = [finding.witness for finding in analysis.memories.values()]
        note = proof_note(proof, write_witness(machine, witnesses, proof))
    emit(as_json, analysis, (analysis.details() if details else str(analysis)) + note)
    if memory is not None and analysis.memories[canonical(memory)].verdict != "possible":
        raise click.exceptions.Exit(1)


def _encoding(codes: tuple[str, ...]) -> dict[str, str]:
    encoding: dict[str, str] = {}
    for text in codes:
        state, equals, bits = text.rpartition("=")
        if not equals:
            raise HardwireError(f"--code {text!r} has no '='. Write it like --code even=01.")
        if state in encoding:
            raise HardwireError(f"--code gives {state!r} twice. Give each state one code.")
        encoding[state] = bits.strip()
    return encoding
