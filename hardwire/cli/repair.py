"""``hardwire repair``."""

from collections.abc import Callable
from typing import Any

import click

from hardwire.api.checkpoints import open_network
from hardwire.api.repair import DEFAULT_SECONDS, repair
from hardwire.api.source import Source, flag
from hardwire.cli.checkpoints import checkpoint_options
from hardwire.cli.common import emit, example, json_option, reader_options, require_new
from hardwire.export import to_checkpoint
from hardwire.export.importing.files import is_checkpoint, require_checkpoint_name
from hardwire.support.errors import HardwireError


@click.command(
    "repair",
    epilog=example(
        "hardwire train tomita1 --units 6 --epochs 5 -o trained.safetensors",
        "hardwire repair trained.safetensors --against tomita2 -o fixed.safetensors",
    ),
)
@click.argument("path", metavar="MODEL")
@click.option("--against", metavar="SOURCE", help="The machine, if not the one in the file.")
@click.option("-o", "--output", metavar="FILE", required=True, help="Write the certified model.")
@click.option("--seed", default=0, help="The same seed gives the same weights.")
@click.option("--seconds", default=DEFAULT_SECONDS, help="The time after which it gives up.")
@reader_options
@checkpoint_options
@json_option
def command(
    path: str,
    against: str | None,
    output: str,
    seed: int,
    seconds: float,
    source_named: Callable[[str | None], Source],
    description: dict[str, Any],
    as_json: bool,
) -> None:
    """Fine-tune a trained model until it is certified, keeping all its shapes.

    MODEL is a .pt or .safetensors checkpoint, and the result is then a checkpoint with the same
    keys. A network that hardwire saved gives another such file. Nothing unproved is written.
    """
    source = source_named(against)
    if source.options and not source.given:
        raise HardwireError(f"{flag(next(iter(source.options)))} is for the machine of --against.")
    require_new(output, path, source)
    machine = source.machine() if source.given else None
    net = open_network(path, machine, **description)
    as_checkpoint = is_checkpoint(path)
    if as_checkpoint:
        require_checkpoint_name(output)  # Refuse before the work, not after it.
    elif output.lower().endswith((".pt", ".pth")):
        raise HardwireError(
            f"{output}: {path} is a saved network, and so is its repair. Name a .safetensors "
            "file, and make a checkpoint of that with hardwire export."
        )
    fixed = repair(net, machine, seed=seed, seconds=seconds)
    if as_checkpoint:
        to_checkpoint(fixed, output)
    else:
        fixed.save(output)
    facts = {"certificate": fixed.certificate, "moved": fixed.moved, "output": output}
    lines = [str(fixed.certificate), *fixed._recipe.facts, f"saved to {output}"]
    emit(as_json, facts, "\n".join(lines))
