"""``hardwire show``."""

import click

from hardwire.cli.common import Source, emit, example, json_option, source_options
from hardwire.cli.summaries import machine_facts, machine_text, network_facts


@click.command("show", epilog=example("hardwire show tomita4"))
@source_options
@json_option
def command(source: Source, as_json: bool) -> None:
    """Describe a machine or a saved network."""
    if source.is_network:
        network = source.network()
        emit(as_json, network_facts(network), str(network))
    else:
        machine = source.machine()
        emit(as_json, machine_facts(machine), machine_text(machine))
