"""``hardwire verify``."""

import sys
from collections.abc import Callable

import click

from hardwire.api.network import load
from hardwire.api.verify import DEFAULT_SECONDS, verify
from hardwire.cli.common import Source, emit, example, json_option, reader_options


@click.command(
    "verify",
    epilog=example(
        "hardwire compile tomita4 --bounds tight -o net.safetensors",
        "hardwire verify net.safetensors --dtype bfloat16",
    ),
)
@click.argument("net")
@click.option("--against", metavar="SOURCE", help="The machine, if not the one in the file.")
@click.option("--dtype", help="The format to prove it in, or exact for real arithmetic.")
@click.option("--seconds", default=DEFAULT_SECONDS, help="The budget for searching.")
@reader_options
@json_option
def command(
    net: str,
    against: str | None,
    dtype: str | None,
    seconds: float,
    naming: Callable[[str | None], Source],
    as_json: bool,
) -> None:
    """Prove a saved network right from its weights, or find a word on which it fails."""
    source = naming(against)
    verdict = verify(
        load(net), source.machine() if source.given else None, dtype=dtype, seconds=seconds
    )
    emit(as_json, verdict, str(verdict))
    sys.exit(0 if verdict else 1)
