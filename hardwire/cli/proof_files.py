"""The flag ``--proof``, which ``verify``, ``compile`` and ``analyze`` share."""

from pathlib import Path

import click

from hardwire.cli.common import require_new
from hardwire.support.errors import HardwireError

proof_option = click.option(
    "--proof", metavar="FILE.json", help="Write the proof or the witness, for hardwire check."
)


def require_proof_name(proof: str | None, is_batch: bool, *other_files: object) -> None:
    """Refuse before the work, not after it."""
    if proof is None:
        return
    if is_batch:
        raise HardwireError("--proof is for one machine or network. Name only one.")
    require_new(proof, *other_files)
    if any(isinstance(name, str) and Path(name) == Path(proof) for name in other_files):
        raise HardwireError(f"{proof}: this is named twice. Give the proof a file of its own.")


def proof_note(proof: str | None, is_written: bool) -> str:
    """A last line for the answer."""
    if proof is None:
        return ""
    if is_written:
        return f"\nproof written to {proof}"
    return f"\nthere is no proof to write, so {proof} was left alone"
