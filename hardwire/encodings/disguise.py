"""Shuffled units, decoys and noise for a first- or second-order network."""

from typing import TypeAlias

import numpy as np

from hardwire.support.arrays import Array, Floats

Arrays: TypeAlias = dict[str, Floats]

_LAYERS = (("W_in", "W_rec", "W", "bias"), ("W_hidden", "b_hidden"), ("W_out", "b_out"))


def camouflage(
    weights: dict[str, Array], decoys: int, random: np.random.Generator
) -> tuple[Arrays, Arrays, tuple[int | None, ...]]:
    """The padded and shuffled weights, a draw of noise for them, and where each unit came from.

    A decoy has a real unit's incoming weights, with the letters rotated, and no outgoing ones.
    Its sums are therefore ones that the real unit could have, so it saturates as well as that
    does, but it turns on in the wrong states. Noise is in units of its layer's largest weight.
    """
    arrays = {name: array.astype(np.float64) for name, array in weights.items()}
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
    return arrays, jitter, tuple(int(unit) if unit < units else None for unit in order)
