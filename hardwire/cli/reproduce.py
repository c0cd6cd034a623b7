"""``hardwire reproduce``."""

import click

from hardwire.cli.common import emit, example, json_option
from hardwire.experiments import EXPERIMENTS, reproduce

_LISTING = "\n".join(f"{name:<14}{about}" for name, (_, about) in EXPERIMENTS.items())


@click.command(
    "reproduce",
    help=f"Repeat a published experiment, with its figures beside ours.\n\n\b\n{_LISTING}",
    epilog=example("hardwire reproduce chen-wermter --quick"),
)
@click.argument("name", metavar="EXPERIMENT", type=click.Choice(list(EXPERIMENTS), False))
@click.option("--quick", is_flag=True, help="Run a smaller, noisier version.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="The random seed.")
@json_option
def command(name: str, quick: bool, seed: int, as_json: bool) -> None:
    report = reproduce(name, seed=seed, quick=quick)
    emit(as_json, report, str(report))
