"""To and from the recurrent layers that torch ships, with a ``torch.nn.Linear`` head."""

from typing import Any

import torch
from torch import Tensor, nn

from hardwire.export.modules.tensors import dtype_name, to_array, to_tensor
from hardwire.networks.base import FiniteNet
from hardwire.storage.bundle import Bundle, bare
from hardwire.support.arrays import Array
from hardwire.support.errors import HardwireError
from hardwire.support.files import PathLike, replacing


def stock_modules(network: Bundle) -> tuple[nn.RNNBase, nn.Linear]:
    """The two modules for a network that ``stock_form`` gave. No weight is rounded."""
    net = bare(network)
    assert isinstance(net, FiniteNet)
    stock = net.as_stock()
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


def stock_weights(rnn: Any, head: Any, h0: Any, embedding: Any) -> tuple[dict[str, Array], str]:
    """The arrays and the activation of the first-order network that anyone's modules make."""
    _require_stock(rnn, head, embedding)
    suffix = "_l0" if isinstance(rnn, nn.RNN) else ""
    w_in, w_rec = (getattr(rnn, f"weight_{part}{suffix}") for part in ("ih", "hh"))
    biases = [getattr(rnn, f"bias_{part}{suffix}") for part in ("ih", "hh") if rnn.bias]
    tensors = [w_in, head.weight, *([] if embedding is None else [embedding.weight])]
    if len(formats := sorted(set(map(dtype_name, tensors)))) > 1:
        raise HardwireError(f"the modules mix {' and '.join(formats)}. Call .to(dtype) on each.")
    if embedding is not None:
        w_in = w_in @ embedding.weight.to(w_in.device).T
    w_out = head.weight
    b_out = w_out.new_zeros(len(w_out)) if head.bias is None else head.bias
    if len(w_out) == 1:
        w_out, b_out = (torch.cat([torch.zeros_like(part), part]) for part in (w_out, b_out))
    zeros = w_rec.new_zeros(len(w_rec))
    weights = {"W_in": w_in, "W_rec": w_rec, "bias": sum(biases, zeros), "W_out": w_out}
    weights |= {"b_out": b_out, "h0": zeros if h0 is None else _start(h0, zeros)}
    return {name: to_array(tensor) for name, tensor in weights.items()}, rnn.nonlinearity


def _start(h0: Any, zeros: Tensor) -> Tensor:
    try:
        return torch.as_tensor(h0, dtype=zeros.dtype).reshape(zeros.shape)
    except (RuntimeError, TypeError, ValueError):
        raise HardwireError(f"h0 must be {len(zeros):,} numbers, one for each unit.") from None


def _require_stock(rnn: Any, head: Any, embedding: Any) -> None:
    if not isinstance(rnn, nn.RNN | nn.RNNCell):
        raise HardwireError(
            f"from_torch cannot read this {type(rnn).__name__}. Give a module from to_torch, or "
            "the torch.nn.RNN of your model with head= and alphabet=. For arrays, use from_weights."
        )
    if isinstance(rnn, nn.RNN) and (rnn.num_layers != 1 or rnn.bidirectional):
        raise HardwireError(
            f"the RNN has num_layers={rnn.num_layers} and bidirectional={rnn.bidirectional}. "
            "Only one layer in one direction is a first-order memory."
        )
    if not isinstance(head, nn.Linear):
        raise HardwireError("a stock RNN has no outputs. Give its torch.nn.Linear as head=.")
    if embedding is not None and not (
        isinstance(embedding, nn.Embedding)
        and embedding.embedding_dim == rnn.input_size
        and embedding.max_norm is None
    ):
        raise HardwireError(
            f"embedding must be a torch.nn.Embedding of width {rnn.input_size}, without max_norm."
        )
