"""Networks whose units are not plainly on or off, so that patterns cannot prove them."""

import numpy as np

import hardwire as hw
from tests.small_machines import rebuilt

EVERYTHING = hw.DFA({"q": {"0": "q", "1": "q"}}, start="q", accepting=["q"])


def random_net(memory, activation, units=5, *, seed=0, dtype="float32", hidden=0, labels=2):
    normal = np.random.default_rng(seed).normal
    weights = {"h0": normal(size=units) / 2, "bias": normal(size=units)}
    if memory == "slsocc":
        weights["W"] = normal(size=(units, units, 2)) / units**0.5
    else:
        weights["W_in"], square = normal(size=(units, 2)), normal(size=(units, units)) / units**0.5
        lower = {"W_lower": np.tril(square, -1), "w_self": np.diag(square)}
        weights |= lower if memory == "lrsi" else {"W_rec": square}
    if hidden:
        weights |= {"W_hidden": normal(size=(hidden, units)), "b_hidden": normal(size=hidden)}
    weights |= {"W_out": normal(size=(labels, hidden or units)), "b_out": normal(size=labels)}
    names = {} if labels == 2 else {"output_labels": list("abcdefg"[:labels])}
    return hw.from_weights(
        weights, memory, activation=activation, alphabet="01", dtype=dtype, **names
    )


def softened(net):
    """``net`` with one more unit, which nothing else reads and which is neither on nor off."""
    weights, size = net.weights(), net.units
    grown = {}
    for name, array in weights.items():
        axes = {"W_rec": (0, 1), "W": (0, 1), "W_lower": (0, 1), "W_out": (1,), "b_out": ()}
        if "W_hidden" in weights:
            axes |= {"W_hidden": (1,), "b_hidden": (), "W_out": ()}
        padding = [(0, int(axis in axes.get(name, (0,)))) for axis in range(array.ndim)]
        grown[name] = np.pad(array, padding)
    # It settles in the middle, though its pattern says that it alternates.
    loop = {
        "slfocc": ("W_rec", (size, size)),
        "slsocc": ("W", (size, size)),
        "lrsi": ("w_self", size),
    }
    name, place = loop[net.memory]
    grown[name][place], grown["bias"][size] = -0.6, 0.2
    return rebuilt(net, grown)


def one_unit(activation, *, start, loop, push, above, dtype="float64"):
    """h = f(loop * h + push[letter]). It accepts while h > ``above``."""
    weights = {"h0": [start], "W_rec": [[loop]], "W_in": [push], "bias": [0]}
    weights |= {"W_out": [[0], [1]], "b_out": [0, -above]}
    return hw.from_weights(weights, activation=activation, alphabet="01", dtype=dtype)
