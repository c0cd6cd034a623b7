"""The float formats that a network can be stored and run in."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hardwire.support.arrays import Array
from hardwire.support.errors import HardwireError, require_choice

DTYPES = ("float32", "float64", "float16", "bfloat16")


def dtype_name(dtype: object) -> str:
    """Our name for a format that a user gives by name, or as numpy's or torch's type."""
    return str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")


def numpy_type(dtype: str) -> np.dtype[Any]:
    require_choice("dtype", dtype, DTYPES)
    if dtype == "bfloat16":
        import ml_dtypes  # noqa: F401  (It teaches numpy the name.)
    return np.dtype(dtype)


def accumulator(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type that sums are formed in. Like torch and numpy, we use float32 for 16 bits."""
    return dtype if dtype.itemsize > 2 else np.dtype(np.float32)


def rounded(values: ArrayLike, dtype: str) -> Array:
    """A fresh array of ``values`` in ``dtype``. One that overflows becomes infinite."""
    with np.errstate(over="ignore"):
        return np.asarray(values).astype(numpy_type(dtype), order="C")


def fits(values: ArrayLike, dtype: str) -> bool:
    """Whether weights of these sizes can be stored."""
    return bool(np.isfinite(rounded(values, dtype)).all())


def require_weights(name: str, array: Array, shape: tuple[int, ...], dtype: str) -> None:
    """Refuse, by name, an array of the wrong shape or type, or with a NaN or an infinity."""
    if array.shape != shape:
        raise HardwireError(f"{name} has shape {array.shape}, but this network needs {shape}.")
    if array.dtype != numpy_type(dtype):
        raise HardwireError(f"{name} is {array.dtype}, but this network is {dtype}.")
    if not np.isfinite(array).all():
        raise HardwireError(f"{name} holds a NaN, or a value too large for {dtype}.")
