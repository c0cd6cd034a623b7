"""Someone's model in their own terms: their tensors by their keys, and how those are wired."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hardwire.networks.floats import DTYPES, dtype_name
from hardwire.networks.stock import Tie
from hardwire.support.arrays import Array
from hardwire.support.errors import HardwireError

OTHER_MODELS = "hw.from_function takes any model: it can refute and extract, but never certify."
GATES = {"tanh": 1, "relu": 1, "gru": 3, "lstm": 4}
CELL_ARRAYS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


@dataclass(frozen=True, slots=True)
class Recurrent:
    """An RNN, GRU or LSTM, or a cell. ``kind`` is a key of ``GATES``.

    Its keys are ``prefix``, one of ``CELL_ARRAYS``, and then a layer's ending, such as ``_l0``.
    """

    kind: str
    prefix: str
    endings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Linear:
    """The keys are ``prefix`` and then ``weight``, and perhaps ``bias``."""

    prefix: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Model:
    """The parts, in the order in which they are applied.

    Attributes:
        embedding: The key of the embedding, or None for one-hot input.
        head: Linear layers, and the names of the functions around them.
        others: Buffers of whole numbers, which no part reads.
    """

    tensors: Mapping[str, Array]
    embedding: str | None
    recurrent: tuple[Recurrent, ...]
    head: tuple[Linear | str, ...]
    assumed: tuple[str, ...] = ()
    tied: tuple[Tie, ...] = ()
    others: Mapping[str, Array] = field(default_factory=dict)


def copied(key: str, value: Any) -> Array:
    """A copy of a tensor or an array, bit for bit."""
    if isinstance(value, np.ndarray):
        return np.array(value, dtype=value.dtype.newbyteorder("="), order="C")
    import torch

    from hardwire.export.modules.tensors import to_array

    if type(value) not in (torch.Tensor, torch.nn.Parameter):
        # Such a class can change any operation that it takes part in, as quantised tensors do.
        raise HardwireError(
            f"{key} is a {type(value).__name__}, and no plain tensor. {OTHER_MODELS}"
        )
    name = dtype_name(value.dtype)
    try:
        if name in DTYPES:
            return to_array(value.detach().to_dense())
        return np.array(value.numpy(force=True))
    except (RuntimeError, TypeError, ValueError):
        raise HardwireError(
            f"{key} holds no plain numbers: it is {name}, on the device {value.device}. Give a "
            "model that has been loaded, and not quantised."
        ) from None
