"""A network from a file that may be hardwire's own, or someone's checkpoint."""

from typing import Any

from hardwire.api.network import Network, load
from hardwire.automata.machine import Machine
from hardwire.export.folders import WEIGHTS, is_model_folder
from hardwire.export.importing.files import is_checkpoint
from hardwire.support.errors import HardwireError
from hardwire.support.files import PathLike, require_path

# The keywords of from_torch that describe a checkpoint, and the commands' flags for them.
FLAGS = {
    "alphabet": "--symbols",
    "pad": "--pad",
    "bos": "--bos",
    "eos": "--eos",
    "activation": "--activation",
    "head_activations": "--head-activations",
    "output_labels": "--outputs",
}


def open_network(path: PathLike, machine: Machine | None = None, **description: Any) -> Network:
    """A saved network, or a checkpoint with its ``description``, whose keywords are in ``FLAGS``.

    A checkpoint's input rows are by default the alphabet of ``machine``.
    """
    file = require_path(path)
    if file.name == WEIGHTS and is_model_folder(file.parent) and is_checkpoint(file):
        path = file.parent  # The weights of a model for transformers need their config.
    if not is_checkpoint(path):
        require_no_description(path, **description)
        return load(path)
    from hardwire.api.from_torch import from_checkpoint

    return from_checkpoint(path, None if machine is None else machine.alphabet, **description)


def require_no_description(subject: object, **description: Any) -> None:
    if given := [name for name, value in description.items() if value is not None]:
        raise HardwireError(
            f"{subject}: {FLAGS[given[0]]} describes a checkpoint, and this is none. Leave it out."
        )
