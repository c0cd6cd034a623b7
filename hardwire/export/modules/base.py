"""What every trainable module has: named weights, some of them fixed, and padded batches."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from hardwire.automata.machine import Machine
from hardwire.export.modules.tensors import dtype_name, to_array, to_tensor
from hardwire.networks.base import Net
from hardwire.support.arrays import Array, Bools
from hardwire.support.errors import HardwireError, require_choice
from hardwire.words import Word, encode_many

Weights: TypeAlias = dict[str, Tensor]


class Trainable(nn.Module, ABC):
    """A network whose arrays are parameters, under the names that ``Network.weights`` gives.

    The start vector ``h0`` is a buffer. An array with fixed entries is put together on each use,
    from the buffers ``NAME_fixed`` and ``NAME_mask`` and, unless all are fixed, a parameter
    ``NAME_free``. No optimiser sees those buffers, so none can move a fixed weight.
    """

    h0: Tensor
    _constants: tuple[str, ...] = ("h0",)

    def __init__(self, net: Net, machine: Machine | None = None) -> None:
        super().__init__()
        self.template, self.machine = net, machine
        self.alphabet, self.output_labels = net.alphabet, net.output_labels
        arrays = net.weights()
        self.names = tuple(arrays)
        for name, array in arrays.items():
            if name in self._constants:
                self.register_buffer(name, to_tensor(array))
            else:
                self.register_parameter(name, nn.Parameter(to_tensor(array)))

    def __getattr__(self, name: str) -> Any:
        buffers = vars(self).get("_buffers", {})
        if f"{name}_mask" not in buffers:
            return super().__getattr__(name)
        fixed, free = buffers[f"{name}_fixed"], getattr(self, f"{name}_free")
        return fixed if free is None else torch.where(buffers[f"{name}_mask"], fixed, free)

    def weights(self) -> Weights:
        """The arrays as the network uses them, by name. Gradients flow to the parameters."""
        return {name: getattr(self, name) for name in self.names}

    def fix(self, name: str, mask: ArrayLike = True) -> None:
        """Keep the entries of an array where ``mask`` is true at their present values."""
        require_choice("the name of a fixed array", name, self.names)
        value = getattr(self, name).detach().clone()
        try:
            flags = torch.as_tensor(mask if isinstance(mask, Tensor) else np.array(mask))
            chosen = flags.to(value.device).expand(value.shape).clone()
        except (RuntimeError, TypeError, ValueError):
            chosen = None
        if chosen is None or chosen.dtype != torch.bool:
            raise HardwireError(
                f"the mask for {name} must be True, or booleans of shape {tuple(value.shape)}."
            )
        if name in self._buffers:
            return
        if name in self._parameters:
            self.register_parameter(f"{name}_free", self._parameters.pop(name))
        else:
            chosen |= getattr(self, f"{name}_mask")
        if chosen.all():
            self.register_parameter(f"{name}_free", None)
        self.register_buffer(f"{name}_fixed", value)
        self.register_buffer(f"{name}_mask", chosen)

    def masks(self) -> dict[str, Bools]:
        """Which entries are fixed, for each array that has any."""
        # torch's pruning keeps a buffer of the same name, so the mask alone shows nothing.
        fixed = (name for name in self.names if f"{name}_fixed" in self._buffers)
        found = {name: self._buffers[f"{name}_mask"] for name in fixed}
        return {name: m.numpy(force=True).copy() for name, m in found.items() if m is not None}

    def to_net(self) -> Net:
        """The present weights as a bare network, in the module's present dtype."""
        weights = self.weights()
        formats = sorted({dtype_name(tensor) for tensor in weights.values()})
        if len(formats) > 1:
            raise HardwireError(f"the module mixes {' and '.join(formats)}. Call .to(dtype) first.")
        return self._rebuilt({name: to_array(w) for name, w in weights.items()}, formats[0])

    @abstractmethod
    def _rebuilt(self, arrays: dict[str, Array], dtype: str) -> Net: ...

    def encode(self, words: Iterable[Word]) -> tuple[Tensor, Tensor]:
        """The ``tokens`` and ``lengths`` of a padded batch of words, on the module's device."""
        letters, ends = encode_many(words, self.alphabet)
        lengths = np.diff(ends)
        tokens = np.zeros((len(lengths), lengths.max(initial=0)), dtype=np.int64)
        tokens[np.arange(tokens.shape[1]) < lengths[:, None]] = letters
        return to_tensor(tokens).to(self.h0.device), to_tensor(lengths).to(self.h0.device)

    def forward(self, tokens: Tensor, lengths: Tensor | None = None) -> Tensor:
        """The scores after each prefix, the empty one first: (batch, length + 1, labels).

        ``tokens`` holds alphabet indices, (batch, length). What follows a word's length is
        ignored, and its scores repeat, so ``scores[:, -1]`` is about the whole words.
        """
        return self._prefix_scores(*self._checked(tokens, lengths))

    @abstractmethod
    def _prefix_scores(self, tokens: Tensor, lengths: Tensor) -> Tensor: ...

    def _checked(self, tokens: Tensor, lengths: Tensor | None) -> tuple[Tensor, Tensor]:
        """A valid batch on the module's device, with zeros for its padding."""
        tokens = self._whole("tokens", tokens, 2)
        batch, width = tokens.shape
        lengths = self._whole("lengths", [width] * batch if lengths is None else lengths, 1)
        if len(lengths) != batch or ((lengths < 0) | (lengths > width)).any():
            raise HardwireError(f"lengths must be {batch:,} numbers from 0 to {width:,}.")
        tokens = tokens * (torch.arange(width, device=tokens.device) < lengths[:, None])
        strays = ((tokens < 0) | (tokens >= len(self.alphabet))).nonzero()
        if len(strays):
            word, at = strays[0].tolist()
            raise HardwireError(
                f"word {word} has the index {int(tokens[word, at])} at position {at}, but the "
                f"alphabet has indices 0 to {len(self.alphabet) - 1}. For padding, pass lengths."
            )
        return tokens, lengths

    def _whole(self, name: str, value: object, dimensions: int) -> Tensor:
        try:
            tensor = torch.as_tensor(value, device=self.h0.device)
            if tensor.ndim == dimensions and not (tensor.is_floating_point() and tensor.numel()):
                return tensor.long()
        except (RuntimeError, TypeError, ValueError):
            pass
        raise HardwireError(
            f"{name} must be a {dimensions}-D tensor of integers. "
            "To make tokens and lengths from words, call module.encode(words)."
        )

    def one_hot(self, indices: Tensor, size: int) -> Tensor:
        return (indices[..., None] == torch.arange(size, device=indices.device)).to(self.h0.dtype)

    def extra_repr(self) -> str:
        net = self.template
        return f"{net.memory}, {net.units:,} {net.activation} units"
