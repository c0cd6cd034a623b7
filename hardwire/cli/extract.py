"""``hardwire extract``."""

import sys
from typing import Any

import click

from hardwire.api.checkpoints import open_network
from hardwire.api.extract import DEFAULT_SECONDS, extract
from hardwire.cli.checkpoints import checkpoint_options
from hardwire.cli.common import emit, example, json_option, require_new
from hardwire.cli.summaries import machine_facts
from hardwire.formats.write import machine_suffix, write


@click.command(
    "extract",
    epilog=example(
        "hardwire compile tomita4 -o net.safetensors",
        "hardwire extract net.safetensors -o machine.yaml",
    ),
)
@click.argument("net")
@click.option("-o", "--output", metavar="FILE", help="Write the machine, as .yaml or .json.")
@click.option("--seconds", default=DEFAULT_SECONDS, help="The budget for learning and proving.")
@click.option("--max-states", type=int, help="Stop before a machine has more states.")
@checkpoint_options
@json_option
def command(
    net: str,
    output: str | None,
    seconds: float,
    max_states: int | None,
    description: dict[str, Any],
    as_json: bool,
) -> None:
    """Recover a finite machine from a saved network or a checkpoint, and try to prove it.

    The machine is written even if it is not proved, but the exit status is then 1.
    """
    require_new(output, net)
    if output is not None:
        machine_suffix(output)  # Refuse before the search, not after it.
    found = extract(open_network(net, **description), seconds=seconds, max_states=max_states)
    if output is not None:
        write(found.machine, output)
    facts = {
        "proved": found.proved,
        "method": found.method,
        "stopped": found.stopped,
        "machine": machine_facts(found.machine),
        "verdict": found.verdict,
        "output": output,
    }
    emit(as_json, facts, str(found) + (f"\nwritten to {output}" if output else ""))
    sys.exit(0 if found else 1)
