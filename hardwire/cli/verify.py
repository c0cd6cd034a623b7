"""``hardwire verify``."""

import sys
from collections.abc import Callable
from typing import Any

import click

from hardwire.api.checkpoints import open_network
from hardwire.api.proof_file import prove
from hardwire.api.source import Source, flag
from hardwire.api.verify import ask
from hardwire.cli.checkpoints import checkpoint_options
from hardwire.cli.common import emit, example, json_option
from hardwire.cli.many import is_many, report_batch, sources_options
from hardwire.cli.proof_files import proof_note, proof_option, require_proof_name
from hardwire.export.folders import is_model_folder
from hardwire.proofs.attempts import DEFAULT_SECONDS
from hardwire.support.errors import HardwireError


@click.command(
    "verify",
    epilog=example(
        "hardwire compile tomita4 --bounds tight -o net.safetensors",
        "hardwire verify net.safetensors --dtype bfloat16",
    ),
)
@click.option("--against", metavar="SOURCE", help="The machine, if not the one in the file.")
@click.option("--dtype", help="The format to prove it in, or exact for real arithmetic.")
@click.option("--seconds", type=float, help=f"The time to search (default {DEFAULT_SECONDS:g}).")
@click.option("--min-length", default=0, metavar="N", help="Leave out the shorter words.")
@click.option("--max-length", type=int, metavar="N", help="Leave out the longer words.")
@click.option("--within", metavar="SOURCE", help="Leave out the words that this DFA rejects.")
@proof_option
@sources_options("NET...", required=True)
@checkpoint_options
@json_option
def command(
    names: tuple[str, ...],
    jobs: int,
    against: str | None,
    dtype: str | None,
    seconds: float | None,
    min_length: int,
    max_length: int | None,
    within: str | None,
    proof: str | None,
    source_named: Callable[[str | None], Source],
    description: dict[str, Any],
    as_json: bool,
) -> None:
    """Prove a saved network right from its weights, or find a word on which it fails.

    NET may also be a .pt or .safetensors checkpoint of an RNN, a GRU or an LSTM. Several files, or
    a folder, give one summary table.
    """
    source = source_named(against)
    if source.options and not source.given:
        raise HardwireError(f"{flag(next(iter(source.options)))} is for the machine of --against.")
    machine = source.machine() if source.given else None
    settings: dict[str, Any] = {
        "dtype": dtype,
        "min_length": min_length,
        "max_length": max_length,
        "within": None if within is None else Source(within, None, {}).machine(),
    }
    is_batch = is_many(names) and (len(names) > 1 or not is_model_folder(names[0]))
    require_proof_name(proof, is_batch, source, within, *names)
    if is_batch:
        settings["seconds"] = seconds
        report_batch(
            "verify", names, as_json, jobs=jobs, machine=machine, **settings, **description
        )
    question = ask(open_network(names[0], machine, **description), machine, **settings)
    verdict = question.answer(seconds).verdict if proof is None else prove(question, seconds, proof)
    emit(as_json, verdict, str(verdict) + proof_note(proof, bool(verdict)))
    sys.exit(0 if verdict else 1)
