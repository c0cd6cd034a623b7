"""A network's weights under fine-tuning, kept such that the user's model can hold them."""

import numpy as np
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from torch import Tensor

from hardwire.export.importing.ties import equal_arrays
from hardwire.export.state_dict import imported, laid_out
from hardwire.networks.base import FiniteNet
from hardwire.support.arrays import Array, Ints


class Tuning:
    """``weights`` are float32 leaves for an optimiser.

    A weight that is exactly 0 stays so, which keeps pruning and absent biases. An imported model's
    start stays too, since no checkpoint can carry it back, and its tied weights stay equal.
    """

    def __init__(self, net: FiniteNet) -> None:
        self.net, self.original = net, net.applied_weights()
        self.weights = {
            name: torch.tensor(array.astype(np.float32), requires_grad=True)
            for name, array in self.original.items()
        }
        self.is_free = {name: leaf != 0 for name, leaf in self.weights.items()}
        if imported(net) is not None:
            self.is_free["h0"][:] = False
        self.leaders = _leaders(net, self.original)

    def restrict_gradients(self) -> None:
        """Tied weights each get the sum of their gradients."""
        gradients = []
        for name, leaf in self.weights.items():
            if leaf.grad is None:
                leaf.grad = torch.zeros_like(leaf)
            leaf.grad *= self.is_free[name]
            gradients.append(leaf.grad)
        if self.leaders is not None:
            flat = _joined(gradients)
            sums = torch.zeros_like(flat).index_add_(0, self.leaders, flat)
            _spread(sums[self.leaders], gradients)

    def network(self) -> FiniteNet:
        """With the present weights. One that has not moved keeps the bits that float32 lacks."""
        values = [leaf.detach().clone() for leaf in self.weights.values()]
        if self.leaders is not None:  # Equal steps need not round alike.
            _spread(_joined(values)[self.leaders], values)
        arrays = {}
        for (name, old), new in zip(self.original.items(), values, strict=True):
            is_unmoved = new.numpy() == old.astype(np.float32)
            arrays[name] = np.where(is_unmoved, old.astype(np.float64), new.numpy())
        return self.net.with_arrays(arrays, self.net.dtype)


def _leaders(net: FiniteNet, arrays: dict[str, Array]) -> Tensor | None:
    """With all the weights end to end, the place of the first that each one is tied to."""
    if (model := imported(net)) is None:
        return None
    ties = [*model[1].tied, *equal_arrays(laid_out(*model, arrays))]
    if not ties:
        return None
    places: dict[str, Ints] = {}
    count = 0
    for name, array in arrays.items():
        places[name] = count + np.arange(array.size).reshape(array.shape)
        count += array.size
    by_key = laid_out(*model, places)
    pairs = np.hstack([tie.among(by_key) for tie in ties])
    graph = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(count, count))
    groups = connected_components(graph, directed=False)[1]
    return torch.from_numpy(np.unique(groups, return_index=True)[1][groups])


def _joined(tensors: list[Tensor]) -> Tensor:
    return torch.cat([tensor.flatten() for tensor in tensors])


def _spread(flat: Tensor, tensors: list[Tensor]) -> None:
    for tensor, part in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):  # type: ignore[no-untyped-call]
        tensor.copy_(part.reshape(tensor.shape))
