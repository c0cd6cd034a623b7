"""The three activations, in the array's own arithmetic."""

from collections.abc import Callable

import numpy as np

from hardwire.support.arrays import Array


def sigmoid(z: Array) -> Array:
    one = z.dtype.type(1)
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray(one / (one + np.exp(-z)))


def relu(z: Array) -> Array:
    return np.asarray(np.maximum(z, z.dtype.type(0)))


ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "relu": relu,
}


def off_value(activation: str) -> float:
    """The ideal value of a unit that is off. One that is on is 1."""
    return -1.0 if activation == "tanh" else 0.0
