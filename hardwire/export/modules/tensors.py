"""Arrays to tensors and back, bit for bit."""

import numpy as np
import torch
from torch import Tensor

from hardwire.networks import floats
from hardwire.support.arrays import Array


def dtype_name(tensor: Tensor) -> str:
    return floats.dtype_name(tensor.dtype)


def to_tensor(array: Array) -> Tensor:
    """A tensor that may share the memory of ``array``. torch does not know numpy's bfloat16."""
    array = np.require(array, requirements=["C", "W"])
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def to_array(tensor: Tensor) -> Array:
    """A copy of a float tensor, from any device."""
    kind = floats.numpy_type(dtype_name(tensor))
    exact = tensor.float() if tensor.dtype == torch.bfloat16 else tensor
    return exact.numpy(force=True).astype(kind)
