"""A Mamba's arrays under transformers' keys.

There every layer has the same sizes, so layers are padded with channels and time steps whose
weights are all 0. Such a channel has u = SiLU(0) = 0, so its state stays 0 in any scan, and each
sum that it enters gains a term that is 0. So the padding changes nothing, and reading takes it off.
"""

from collections.abc import Mapping

import numpy as np

from hardwire.export.folders.config import Config
from hardwire.networks.floats import require_weights
from hardwire.networks.mamba import MambaNet
from hardwire.support import limits
from hardwire.support.arrays import Array
from hardwire.support.errors import HardwireError, listing

_EMBEDDING, _NORM, _HEAD = "backbone.embeddings.weight", "backbone.norm_f.weight", "lm_head.weight"


def _shapes(config: Config) -> dict[str, tuple[int, ...]]:
    """The tensors of one layer, by the ends of their keys."""
    width, channels, rank = config.hidden_size, config.channels, config.time_step_rank
    return {
        "norm.weight": (width,),
        "mixer.in_proj.weight": (2 * channels, width),
        "mixer.conv1d.weight": (channels, 1, 2),
        "mixer.conv1d.bias": (channels,),
        "mixer.x_proj.weight": (rank + 2, channels),
        "mixer.dt_proj.weight": (channels, rank),
        "mixer.dt_proj.bias": (channels,),
        "mixer.A_log": (channels, 1),
        "mixer.D": (channels,),
        "mixer.out_proj.weight": (width, channels),
    }


def _all_shapes(config: Config) -> dict[str, tuple[int, ...]]:
    table = config.vocab_size, config.hidden_size
    shapes = {_EMBEDDING: table, _NORM: table[1:], _HEAD: table}
    for layer in range(config.num_hidden_layers):
        shapes |= {f"backbone.layers.{layer}.{k}": shape for k, shape in _shapes(config).items()}
    return shapes


def _places(
    config: Config, channels: int, rank: int
) -> dict[str, tuple[str, tuple[Array | int | slice, ...]]]:
    """Where each array of a layer with these sizes lies: the end of a key, and an index."""
    own = slice(channels)
    with_gates = np.append(np.arange(channels), config.channels + np.arange(channels))
    with_b_and_c = np.append(np.arange(rank), config.time_step_rank + np.arange(2))
    return {
        "norm": ("norm.weight", (slice(None),)),
        "in_proj": ("mixer.in_proj.weight", (with_gates,)),
        "conv_last": ("mixer.conv1d.weight", (own, 0, 0)),
        "conv_now": ("mixer.conv1d.weight", (own, 0, 1)),
        "conv_bias": ("mixer.conv1d.bias", (own,)),
        "x_proj": ("mixer.x_proj.weight", (with_b_and_c, own)),
        "dt_proj": ("mixer.dt_proj.weight", (own, slice(rank))),
        "dt_bias": ("mixer.dt_proj.bias", (own,)),
        "a_log": ("mixer.A_log", (own, 0)),
        "skip": ("mixer.D", (own,)),
        "out_proj": ("mixer.out_proj.weight", (slice(None), own)),
    }


def stock_tensors(net: MambaNet, config: Config) -> dict[str, Array]:
    shapes = _all_shapes(config)
    limits.WEIGHTS.check(sum(int(np.prod(s)) for s in shapes.values()), "the stock Mamba")
    tensors = {key: np.zeros(shape, dtype=net.h0.dtype) for key, shape in shapes.items()}
    arrays, symbols = net.weights(), len(net.alphabet)
    tensors[_EMBEDDING][:symbols] = arrays["embedding"].T
    tensors[_NORM][:], tensors[_HEAD][:] = arrays["norm_f"], arrays["lm_head"]
    for layer, block in enumerate(net.blocks):
        for name, (key, index) in _places(config, block.channels, block.rank).items():
            tensors[f"backbone.layers.{layer}.{key}"][index] = arrays[f"{name}_l{layer}"]
    return tensors


def own_arrays(
    tensors: Mapping[str, Array], config: Config, symbols: int, dtype: str
) -> dict[str, Array]:
    """All but ``h0``. The labels' embeddings are left out, since no word holds a label."""
    if config.num_hidden_layers > len(tensors):
        raise HardwireError("it has fewer layers than the config says. Export it again.")
    shapes = _all_shapes(config)
    if odd := sorted(shapes.keys() ^ tensors.keys()):
        raise HardwireError(f"it and the config disagree on the keys {listing(odd)}.")
    for key, shape in shapes.items():
        require_weights(key, tensors[key], shape, dtype)
    arrays = {"embedding": tensors[_EMBEDDING][:symbols].T}
    arrays |= {"norm_f": tensors[_NORM], "lm_head": tensors[_HEAD]}
    for layer in range(config.num_hidden_layers):
        own = {key: tensors[f"backbone.layers.{layer}.{key}"] for key in _shapes(config)}
        for name, (key, index) in _places(config, *_sizes_in_use(own, config)).items():
            arrays[f"{name}_l{layer}"] = own[key][index]
    return arrays


def _sizes_in_use(layer: Mapping[str, Array], config: Config) -> tuple[int, int]:
    """The channels and time steps, up to the last of each that has a weight other than 0."""
    used = {key.removeprefix("mixer."): tensor != 0 for key, tensor in layer.items()}
    by_channel = [
        *np.split(used["in_proj.weight"], 2),
        *(used[key].T for key in ("x_proj.weight", "out_proj.weight")),
        *(used[key] for key in ("conv1d.weight", "conv1d.bias", "dt_proj.weight", "dt_proj.bias")),
        *(used[key] for key in ("A_log", "D")),
    ]
    channels = np.hstack([part.reshape(config.channels, -1) for part in by_channel]).any(axis=1)
    steps = used["x_proj.weight"][:-2].any(axis=1) | used["dt_proj.weight"].any(axis=0)
    last_channel, last_step = (np.flatnonzero(part).max(initial=0) for part in (channels, steps))
    return int(last_channel) + 1, int(last_step) + 1
