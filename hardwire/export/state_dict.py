"""A network's weights under the keys of the model that it was read from."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from hardwire.export.importing.files import require_checkpoint_name
from hardwire.export.modules.tensors import to_tensor
from hardwire.export.precision import warn_of_reduced_precision
from hardwire.export.stock import stock_modules
from hardwire.export.stock_form import stock_form
from hardwire.networks.base import Net
from hardwire.networks.stock import Origin, StockNet
from hardwire.storage.bundle import Bundle, bare
from hardwire.support.arrays import Array
from hardwire.support.errors import HardwireError
from hardwire.support.files import PathLike, write_bytes


def checkpoint_form(network: Bundle) -> Bundle:
    """The network whose weights a state dict holds. Only an imported one is always itself."""
    return network if imported(bare(network)) else stock_form(network)


def state_dict(network: Bundle) -> dict[str, Tensor]:
    if (model := imported(bare(network))) is not None:
        warn_of_reduced_precision(network.dtype)
        return {key: to_tensor(array) for key, array in _arrays(*model).items()}
    rnn, head = stock_modules(stock_form(network))
    return dict(rnn.state_dict(prefix="rnn.")) | dict(head.state_dict(prefix="head."))


def write(network: Bundle, path: PathLike) -> None:
    require_checkpoint_name(path)
    tensors = {key: tensor.contiguous() for key, tensor in state_dict(network).items()}
    if Path(path).suffix.lower() == ".safetensors":
        content = safetensors.torch.save(tensors, metadata={"format": "pt"})
    else:
        torch.save(tensors, stream := io.BytesIO())
        content = stream.getvalue()
    write_bytes(path, content)


def imported(net: Net) -> tuple[StockNet, Origin] | None:
    """The model that ``net`` was read from, if any."""
    model = net.as_imported()
    return None if model is None or model.origin is None else (model, model.origin)


def laid_out(net: StockNet, origin: Origin, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Arrays with the names and shapes of ``net.weights()``, as the model holds them."""
    table, keys = net.looked_up, dict(origin.keys)
    columns = dict(zip(net.alphabet, arrays[table].T, strict=True))
    columns |= {token.name: arrays[token.roles[0]] for token in net.tokens}
    by_row = np.stack([columns[row] for row in origin.rows])
    # The embedding comes first, as it does in the model.
    arrays = {**arrays, table: by_row.T if net.embedding is None else by_row}
    return {keys[name]: array for name, array in arrays.items() if name in keys}


def _arrays(net: StockNet, origin: Origin) -> dict[str, Any]:
    weights = net.weights()
    for name in net.absent:
        if name != "h0" and weights[name].any():
            raise HardwireError(f"the model has no place for {name}, which is no longer zero.")
    arrays = laid_out(net, origin, weights)
    for tie in origin.tied:
        if not np.array_equal(*tie.among(arrays)):
            one, other = tie.keys
            raise HardwireError(f"the model ties {one} to {other}, but they are no longer equal.")
    return arrays | {key: array.copy() for key, array in origin.others}
