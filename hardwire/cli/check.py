"""``hardwire check``."""

import sys

import click

from hardwire.cli.common import example
from hardwire.proofs import standalone


@click.command(
    "check",
    epilog=example(
        "hardwire compile tomita4 --proof proof.json",
        "hardwire check proof.json --word 1000",
    ),
)
@click.argument("path", metavar="FILE.json")
@click.option("--word", help="Also run this word through the recorded equation.")
def command(path: str, word: str | None) -> None:
    """Check a proof file in exact rationals, with a checker that shares no code with the first.

    The exit status is 0 if the proof holds, 1 if it does not, and 2 if this is no proof file.
    """
    options = [] if word is None else [f"--word={word}"]
    sys.exit(standalone.main([*options, "--", path]))
