"""A network from a torch module: one of ours, or anyone's ``torch.nn.RNN``."""

from collections.abc import Iterable
from typing import Any

from hardwire.api.network import Network
from hardwire.api.weights import from_weights
from hardwire.encodings.request import Recipe
from hardwire.results import ACCEPTOR_LABELS
from hardwire.storage.bundle import wrap
from hardwire.support.errors import HardwireError
from hardwire.support.extras import require


def from_torch(
    module: Any,
    *,
    head: Any = None,
    alphabet: Iterable[str] | None = None,
    output_labels: Iterable[str | None] | None = None,
    h0: Any = None,
    embedding: Any = None,
) -> Network:
    """A network with a copy of a module's present weights, in its present dtype.

    Nothing is certified until ``verify``. A module from ``export.to_torch`` needs no other
    argument, and keeps its machine and its fixed weights.

    Args:
        module: One of ours, or a ``torch.nn.RNN`` of one layer and one direction, or an
            ``RNNCell``.
        head: The ``torch.nn.Linear`` that scores the labels. If it has one output, that is the
            score of the second label, against 0 for the first.
        alphabet: The symbol for each column of the one-hot input.
        output_labels: The default is ``("reject", "accept")``.
        h0: The start vector that the module was run from. The default is zeros.
        embedding: A ``torch.nn.Embedding`` that stood in for the one-hot input.
    """
    require("torch", "reading a torch module")
    from hardwire.export.modules.base import Trainable
    from hardwire.export.stock import stock_weights

    if not isinstance(module, Trainable):
        weights, activation = stock_weights(module, head, h0, embedding)
        if alphabet is None:
            raise HardwireError("a stock module does not know its symbols. Give alphabet=.")
        if output_labels is None and len(weights["W_out"]) != len(ACCEPTOR_LABELS):
            raise HardwireError(
                f"the head has {len(weights['W_out']):,} outputs. Name them with output_labels=."
            )
        labels = ACCEPTOR_LABELS if output_labels is None else output_labels
        return from_weights(weights, activation=activation, alphabet=alphabet, output_labels=labels)
    if any(part is not None for part in (head, alphabet, output_labels, h0, embedding)):
        raise HardwireError("this module knows its own head and names. Pass the module alone.")
    recipe = Recipe(fixed=tuple(module.masks().items()))
    network: Network = wrap(module.to_net(), module.machine, recipe)
    return network
