"""A network's weights under the keys of the model that it was read from."""

import io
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
from hardwire.networks.imported_rnn import ImportedRNN
from hardwire.networks.stock import Origin, StockNet
from hardwire.storage.bundle import Bundle, bare
from hardwire.support.errors import HardwireError
from hardwire.support.files import PathLike, write_bytes


def checkpoint_form(network: Bundle) -> Bundle:
    """The network whose weights a state dict holds. Only an imported one is always itself."""
    return network if _imported(network) else stock_form(network)


def state_dict(network: Bundle) -> dict[str, Tensor]:
    if (imported := _imported(network)) is not None:
        warn_of_reduced_precision(network.dtype)
        return {key: to_tensor(array) for key, array in _arrays(*imported).items()}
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


def _imported(network: Bundle) -> tuple[StockNet, Origin] | None:
    net = bare(network)
    if isinstance(net, ImportedRNN):
        net = net.original
    return (net, net.origin) if isinstance(net, StockNet) and net.origin is not None else None


def _arrays(net: StockNet, origin: Origin) -> dict[str, Any]:
    weights, keys = net.weights(), dict(origin.keys)
    for name in net.absent:
        if name != "h0" and weights[name].any():
            raise HardwireError(f"the model has no place for {name}, which is no longer zero.")
    table = "weight_ih_l0" if net.embedding is None else "embedding"
    columns = dict(zip(net.alphabet, weights[table].T, strict=True))
    columns |= {token.name: token.vector for token in net.tokens}
    by_row = np.stack([columns[row] for row in origin.rows])
    weights[table] = by_row.T if net.embedding is None else by_row
    # The embedding comes first, as it does in the model.
    arrays = {keys[name]: array for name, array in weights.items() if name in keys}
    for one, other in origin.tied:
        if one in arrays and other in arrays and not np.array_equal(arrays[one], arrays[other]):
            raise HardwireError(f"the model ties {one} to {other}, but they are no longer equal.")
    return arrays | {key: array.copy() for key, array in origin.others}
