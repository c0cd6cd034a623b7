"""Shuffled units, decoys and noise for a first- or second-order network."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import numpy as np

from hardwire.networks.base import Net
from hardwire.support import limits
from hardwire.support.arrays import Floats
from hardwire.support.errors import HardwireError
from hardwire.support.progress import progress

Arrays: TypeAlias = dict[str, Floats]
_Result = TypeVar("_Result")

_LAYERS = (("W_in", "W_rec", "W", "bias"), ("W_hidden", "b_hidden"), ("W_out", "b_out"))
_EXPONENTS = (-24.0, 0.0)  # From float32's rounding to noise as large as the weights.
_HALVINGS = 9  # The most noise is then found to within 2^(24/512), or 3.3%.

# The memories whose units can be shuffled, each with its weights for so many units and symbols.
_DENSE_WEIGHTS: dict[str, Callable[[int, int], int]] = {
    "slfocc": lambda units, symbols: units * (units + symbols),
    "slsocc": lambda units, symbols: units * units * symbols,
}


@dataclass(frozen=True, slots=True, eq=False)
class Camouflage:
    """The padded and shuffled weights, a draw of noise for them, and where each unit came from."""

    clean: Arrays
    jitter: Arrays
    origins: tuple[int | None, ...]

    def weights(self, noise: float) -> Arrays:
        return {name: array + noise * self.jitter[name] for name, array in self.clean.items()}


def require_shufflable(net: Net) -> None:
    if net.memory not in _DENSE_WEIGHTS:
        raise HardwireError(
            f"the units of a {net.memory} network cannot be shuffled and made dense. "
            f"Compile with the memory {' or '.join(_DENSE_WEIGHTS)}."
        )


def with_most_noise(attempt: Callable[[float], _Result | None]) -> _Result | None:
    """What ``attempt`` gives for the most noise at which it gives anything, found by halving."""
    (low, high), best = _EXPONENTS, None
    with progress("disguising", total=_HALVINGS, unit="proofs") as advance:
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            found = attempt(float(f"{2**middle:.3g}"))
            if found is None:
                high = middle
            else:
                low, best = middle, found
            advance(1)
    return best


def camouflage(net: Net, decoys: int, random: np.random.Generator) -> Camouflage:
    """Add ``decoys`` units, shuffle them all, and draw the noise.

    A decoy has a real unit's incoming weights, with the letters rotated, and no outgoing ones.
    Its sums are therefore ones that the real unit could have, so it saturates as well as that
    does, but it turns on in the wrong states. Noise is in units of its layer's largest weight.
    """
    size = _DENSE_WEIGHTS[net.memory](net.units + decoys, len(net.alphabet))
    limits.WEIGHTS.check(size, "the dense, disguised network")
    arrays = {name: array.astype(np.float64) for name, array in net.weights().items()}
    units = len(arrays["h0"])
    model = np.append(np.arange(units), random.integers(max(units, 1), size=decoys))
    order = random.permutation(units + decoys)
    model, real = model[order], order < units
    for name in ("W_in", "W_rec", "W", "bias", "h0"):
        if name in arrays:
            arrays[name] = arrays[name][model]
    for name in ("W_rec", "W", "W_hidden" if "W_hidden" in arrays else "W_out"):
        if name in arrays:
            arrays[name] = arrays[name][:, model]
            arrays[name][:, ~real] = 0
    lettered = arrays["W" if "W" in arrays else "W_in"]
    for decoy in np.flatnonzero(~real):
        turn = random.integers(1, max(lettered.shape[-1], 2))
        lettered[decoy] = np.roll(lettered[decoy], turn, axis=-1)
    jitter = {"h0": np.zeros(units + decoys)}
    for layer in _LAYERS:
        names = [name for name in layer if name in arrays]
        largest = max((abs(arrays[name]).max(initial=0) for name in names), default=0)
        jitter |= {name: largest * random.standard_normal(arrays[name].shape) for name in names}
    origins = tuple(int(unit) if unit < units else None for unit in order)
    return Camouflage(arrays, jitter, origins)
