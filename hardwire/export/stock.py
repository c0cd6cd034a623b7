"""A network as the recurrent layers that torch ships, with a ``torch.nn.Linear`` head."""

import torch
from torch import nn

from hardwire.export.modules.tensors import to_tensor
from hardwire.export.precision import warn_of_reduced_precision
from hardwire.networks.base import FiniteNet
from hardwire.storage.bundle import Bundle, bare
from hardwire.support.files import PathLike, replacing


def stock_modules(network: Bundle) -> tuple[nn.RNNBase, nn.Linear]:
    """The two modules for a network that ``stock_form`` gave. No weight is rounded."""
    net = bare(network)
    assert isinstance(net, FiniteNet)
    warn_of_reduced_precision(net.dtype)
    stock = net.as_stock().with_every_logit()
    kind, size = stock.cell_types[stock.cells[0].kind], stock.cells[0].size
    weights = {name: to_tensor(array) for name, array in stock.weights().items()}
    # On the meta device nothing is allocated, and the user's random generator is left alone.
    with torch.device("meta"):
        layer = getattr(nn, kind.module)
        rnn = layer(len(net.alphabet), size, num_layers=len(stock.cells), **dict(kind.options))
        head = nn.Linear(size, len(net.output_labels))
    rnn.load_state_dict({name: weights[name] for name in rnn.state_dict()}, assign=True)
    head.load_state_dict({"weight": weights["W_out"], "bias": weights["b_out"]}, assign=True)
    return rnn, head


def write(network: Bundle, path: PathLike) -> None:
    """Save both state dicts, with what it takes to use them, as plain data."""
    rnn, head = stock_modules(network)
    content = {
        "rnn": dict(rnn.state_dict()),
        "head": dict(head.state_dict()),
        "module": type(rnn).__name__,
        "nonlinearity": network.activation,
        "alphabet": list(network.alphabet),
        "output_labels": list(network.output_labels),
    }
    with replacing(path) as scratch, scratch.open("wb") as stream:
        torch.save(content, stream)
