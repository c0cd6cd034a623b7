"""The activations, in the array's own arithmetic."""

from collections.abc import Callable

import numpy as np

from hardwire.networks.floats import accumulator
from hardwire.support.arrays import Array


def sigmoid(z: Array) -> Array:
    """A 16-bit result is rounded once, as in torch and in the kernels."""
    wide = z.astype(accumulator(z.dtype), copy=False)
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray(1 / (1 + np.exp(-wide)), dtype=z.dtype)


def relu(z: Array) -> Array:
    return np.asarray(np.maximum(z, z.dtype.type(0)))


def softplus(z: Array) -> Array:
    return np.asarray(np.logaddexp(z, z.dtype.type(0)))


# Those that a user may choose for a network's units.
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "relu": relu,
}
FUNCTIONS: dict[str, Callable[[Array], Array]] = ACTIVATIONS | {"exp": np.exp, "softplus": softplus}


def off_value(activation: str) -> float:
    """The ideal value of a unit that is off. One that is on is 1."""
    return -1.0 if activation == "tanh" else 0.0
