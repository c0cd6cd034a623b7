"""``hardwire export``."""

import os
import sys
from pathlib import Path
from typing import Any, NoReturn

import click

from hardwire import export
from hardwire.api.checkpoints import require_no_description
from hardwire.api.compile import compile
from hardwire.api.network import Network
from hardwire.api.source import Source
from hardwire.api.verify import verify
from hardwire.cli.checkpoints import checkpoint_options
from hardwire.cli.common import emit, example, json_option, require_new, source_options
from hardwire.cli.summaries import network_facts
from hardwire.export.importing.files import require_checkpoint_name
from hardwire.support.errors import HardwireError
from hardwire.support.extras import require

_FORMATS = {".onnx": "onnx", ".pt": "torch", ".pth": "torch", ".npz": "npz"}


@click.command(
    "export",
    epilog=example(
        "hardwire compile tomita4 --activation tanh -o net.safetensors",
        "hardwire export net.safetensors -o net.onnx",
        "hardwire export net.safetensors -o net.pt",
        "hardwire export dyck2 -o dyck.npz",
        "hardwire export flip-flop -o mamba/",
    ),
)
@click.option(
    "-o", "--output", metavar="FILE", required=True, help="A .onnx, .pt or .npz file, or a folder."
)
@click.option("--sparse", is_flag=True, help="In a .npz file, list only the non-zero weights.")
@click.option(
    "--state-dict",
    is_flag=True,
    help="Write a .pt or .safetensors checkpoint, with the keys of the model that was read.",
)
@source_options
@checkpoint_options
@json_option
def command(
    source: Source,
    output: str,
    sparse: bool,
    state_dict: bool,
    description: dict[str, Any],
    as_json: bool,
) -> None:
    """Write a network in a form that needs no hardwire, and give the verdict on what was written.

    SOURCE is a saved network, a checkpoint, or a machine, which is compiled with the default
    settings. A .pt file holds the state dicts of a stock torch.nn.RNN, GRU or LSTM, and of a
    torch.nn.Linear. A folder, whose name ends in / or has no extension, holds a Mamba for
    transformers, and for it a machine is compiled as one. A network that is refuted or unproved is
    written too, but the exit status is then 1.
    """
    require_new(output, source)
    form = _FORMATS.get(Path(output).suffix.lower())
    if output.endswith(("/", os.sep)) or not Path(output).suffix:
        form = "transformers"
    if state_dict:
        require_checkpoint_name(output)
        form = "torch"
    if form is None:
        raise HardwireError(
            f"{output}: the name gives the format. End it in .onnx, .pt or .npz, or in / for a "
            "Mamba's folder."
        )
    if sparse and form != "npz":
        raise HardwireError("--sparse is for .npz files. Leave it out.")
    if form == "transformers":
        _report(_write_folder(source, description, output), form, output, as_json)
    if form != "npz":
        require(form, f"writing {output}")
    network = source.network(**description)
    if state_dict:
        network = _write_checkpoint(network, output)
    elif form == "torch":
        network = _write_stock(network, output)
    elif form == "onnx":
        export.to_onnx(network, output)
    else:
        export.to_npz(network, output, sparse=sparse)
        if network._narrow.folded() is not network._narrow:
            network = network._wrap(network._net.folded(), network.machine, network._recipe)
    verdict = network.certificate
    if verdict is not None and verdict.status == "unknown":
        verdict = verify(network)
        network = network._wrap(network._stored, network.machine, network._recipe, verdict)
    _report(network, form, output, as_json)


def _report(network: Network, form: str, output: str, as_json: bool) -> NoReturn:
    verdict = network.certificate
    facts = {**network_facts(network), "format": form, "output": output}
    emit(as_json, facts, f"{network}\nwritten to {output}")
    sys.exit(int(verdict is not None and verdict.status in ("refuted", "unknown")))


def _write_folder(source: Source, description: dict[str, Any], output: str) -> Network:
    """The network, with the verdict on the folder in place of its own."""
    if source.is_network:
        network = source.network(**description)
    else:
        require_no_description(source.name or "--regex", **description)
        network = compile(source.machine(), "mamba", certify=False)
    verdict = export.to_transformers(network, output)
    return network._wrap(network._stored, network.machine, network._recipe, verdict)


def _write_checkpoint(network: Network, output: str) -> Network:
    from hardwire.export.state_dict import checkpoint_form

    written = checkpoint_form(network)
    export.to_checkpoint(written, output)
    assert isinstance(written, Network)
    return written


def _write_stock(network: Network, output: str) -> Network:
    from hardwire.export.stock import write
    from hardwire.export.stock_form import stock_form

    stock = stock_form(network)
    write(stock, output)
    assert isinstance(stock, Network)
    return stock
