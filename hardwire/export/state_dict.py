"""A network's weights under the keys of the model that it was read from."""

from typing import Any

import numpy as np
from torch import Tensor

from hardwire.export.modules.tensors import to_tensor
from hardwire.export.stock import stock_modules
from hardwire.export.stock_form import stock_form
from hardwire.networks.imported_rnn import ImportedRNN
from hardwire.networks.stock import Origin, StockNet
from hardwire.storage.bundle import Bundle, bare
from hardwire.support.errors import HardwireError


def state_dict(network: Bundle) -> dict[str, Tensor]:
    net = bare(network)
    if isinstance(net, ImportedRNN):
        net = net.original
    if isinstance(net, StockNet) and net.origin is not None:
        return {key: to_tensor(array) for key, array in _arrays(net, net.origin).items()}
    rnn, head = stock_modules(stock_form(network))
    return dict(rnn.state_dict(prefix="rnn.")) | dict(head.state_dict(prefix="head."))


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
