"""The weights that a model holds once, and uses under several keys."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from hardwire.networks.stock import Tie
from hardwire.support.arrays import Array, Ints


class _Layout(NamedTuple):
    """Where a tensor lies in memory, in bytes."""

    device: str
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def bounds(self) -> tuple[int, int]:
        reaches = [(size - 1) * step for size, step in zip(self.shape, self.strides, strict=True)]
        low = self.address + sum(reach for reach in reaches if reach < 0)
        return low, self.address + sum(reach for reach in reaches if reach > 0)

    def addresses(self) -> Ints:
        addresses = np.array(self.address, dtype=np.int64)
        for size, step in zip(self.shape, self.strides, strict=True):
            addresses = addresses[..., None] + step * np.arange(size)
        return addresses.ravel()


def _layout(tensor: Any) -> _Layout:
    if isinstance(tensor, np.ndarray):
        return _Layout("cpu", tensor.ctypes.data, tensor.shape, tensor.strides)
    strides = tuple(step * tensor.element_size() for step in tensor.stride())
    return _Layout(str(tensor.device), tensor.data_ptr(), tuple(tensor.shape), strides)


def _is_strided(tensor: Any) -> bool:
    return isinstance(tensor, np.ndarray) or str(tensor.layout) == "torch.strided"


def shared_memory(tensors: Mapping[str, Any]) -> tuple[Tie, ...]:
    """One tensor may be another, or its transpose, or some of its rows."""
    layouts = {key: _layout(tensor) for key, tensor in tensors.items() if _is_strided(tensor)}
    bounds = {key: layout.bounds() for key, layout in layouts.items()}
    ties = []
    for one, other in combinations(layouts, 2):
        is_apart = bounds[one][1] < bounds[other][0] or bounds[other][1] < bounds[one][0]
        if is_apart or layouts[one].device != layouts[other].device:
            continue
        addresses = layouts[one].addresses(), layouts[other].addresses()
        shared, *entries = np.intersect1d(*addresses, return_indices=True)
        if len(shared):
            ties.append(Tie(keys=(one, other), entries=np.array(entries)))
    return tuple(ties)


def equal_arrays(arrays: Mapping[str, Array]) -> Iterator[Tie]:
    """The ties that may have been: a copy of a state dict no longer shares any memory.

    An array that is one number throughout is taken for a default, and not for a copy.
    """
    varied = {key: array for key, array in arrays.items() if (array != array.flat[0]).any()}
    for (one, left), (other, right) in combinations(varied.items(), 2):
        for arranged in (np.asarray, np.transpose):
            if np.array_equal(left, arranged(right)):
                theirs = arranged(np.arange(right.size).reshape(right.shape)).ravel()
                yield Tie(keys=(one, other), entries=np.array([np.arange(left.size), theirs]))
                break
