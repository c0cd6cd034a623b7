"""``hardwire compile``."""

from collections.abc import Callable
from typing import Any

import click

from hardwire.api.compile import compile
from hardwire.api.source import Source
from hardwire.cli.common import emit, example, json_option, require_network_name, require_new
from hardwire.cli.many import is_many, report_batch, sources_options
from hardwire.cli.proof_files import proof_note, proof_option, require_proof_name
from hardwire.cli.summaries import network_facts
from hardwire.memories import NAMES


@click.command(
    "compile",
    epilog=example(
        "hardwire compile tomita4 -o net.safetensors",
        "hardwire compile --regex '(0|1)*11' --activation tanh --dtype bfloat16",
        "hardwire compile tomita1 tomita2 parity -o nets --jobs 1",
    ),
)
@click.option("-o", "--output", metavar="PATH", help="Save in this file, or many in this folder.")
@click.option("--memory", help=f"One of {', '.join(NAMES)}.")
@click.option("--bounds", help="thesis or tight.")
@click.option("--activation", default="sigmoid", help="sigmoid (the default), tanh or relu.")
@click.option("--dtype", help="float32 (the default), float64, float16, bfloat16 or exact.")
@click.option("--epsilon", type=float, help="The thesis's tolerance ε.")
@click.option("--gain", type=float, help="The thesis's gain c.")
@click.option("--output-layers", type=int, help="0, 1 or 2.")
@click.option("--smallest-weights", is_flag=True, help="Search for the smallest that certify.")
@click.option("--fewest-units", is_flag=True, help="Search for the smallest network.")
@click.option("--minimize", is_flag=True, help="Build from the minimal machine.")
@click.option("--stack", help="discrete (the default), continuous or self-correcting.")
@click.option("--max-length", type=int, help="Settle for a proof up to this length.")
@click.option("--certify/--no-certify", default=True, help="Whether to insist on a proof.")
@proof_option
@sources_options("[SOURCE]...")
@json_option
def command(
    names: tuple[str, ...],
    source_named: Callable[[str | None], Source],
    jobs: int,
    output: str | None,
    proof: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Wire a machine into a network, and prove it right on every input.

    SOURCE is a file, a catalogue name or a bbchallenge one-liner. Several, or a folder, give one
    summary table.
    """
    source = source_named(names[0] if names else None)
    require_proof_name(proof, is_many(names, source.regex), source, output)
    if is_many(names, source.regex):
        report_batch(
            "compile", names, as_json, jobs=jobs, output=output, **source.options, **settings
        )
    require_new(output, source)
    require_network_name(output)
    machine = source.machine()
    if proof is None:
        network = compile(machine, **settings)
    else:
        from hardwire.api.proof_file import compile_with_proof

        network = compile_with_proof(machine, proof, **settings)
    if output is not None:
        network.save(output)
    text = str(network) + (f"\nsaved to {output}" if output else "") + proof_note(proof, True)
    emit(as_json, {**network_facts(network), "output": output}, text)
