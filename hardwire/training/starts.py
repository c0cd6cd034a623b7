"""The networks that training starts from: small random weights, or a given network's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from hardwire.automata.lowering import ACCEPT, REJECT
from hardwire.device_layout import NAMELESS, Device, DeviceLayout
from hardwire.encodings.request import Built, Recipe
from hardwire.memories import lookup
from hardwire.networks.activations import off_value
from hardwire.networks.base import FiniteNet, Net
from hardwire.networks.devices import layout
from hardwire.networks.floats import rounded
from hardwire.networks.matrix import Matrix
from hardwire.networks.stack import StackNet, stack_weights
from hardwire.networks.tape import TapeNet
from hardwire.networks.window import window_names
from hardwire.support import limits
from hardwire.support.arrays import Array, Floats
from hardwire.support.errors import HardwireError
from hardwire.training.designs import WINDOWS, Design

ALWAYS_ON = "always on"

_SURE = 32.0  # σ(32) is 1 in float32, and σ(-32) is 1e-14.
# The gap between two 0-layer scores, when one unit is on and the other off. The error is then
# e^-8, well below the level at which training stops.
_PICK = 8.0
_LEAST_HIDDEN = 8


@dataclass(frozen=True, slots=True)
class Chance:
    """A source of random weights."""

    random: np.random.Generator

    def within(self, bound: float, *shape: int) -> Floats:
        limits.WEIGHTS.check(prod(shape), "the network")
        return self.random.uniform(-bound, bound, shape)

    def layer(self, rows: int, *sources: int) -> Floats:
        """Weights whose sum over the first kind of source has a spread of about 1/2."""
        return self.within(max(sources[0], 1) ** -0.5, rows, *sources)


def assemble(memory: str, arrays: Mapping[str, Array], **fields: Any) -> Net:
    """A network from arrays named as in ``weights()``, and its other fields."""
    if "wiring" not in fields:
        net: Net = lookup(memory).part("net").from_arrays(arrays, **fields)
        return net
    dtype = fields["dtype"]
    fields |= {name: rounded(arrays[name], dtype) for name in ("h0", "bias")}
    if memory == "cpa":
        return StackNet(w=stack_weights(arrays["W"], dtype), **fields)
    w_rec, w_read = (Matrix.from_dense(arrays[name], dtype) for name in ("W_rec", "W_read"))
    return TapeNet(w_rec=w_rec, w_read=w_read, **fields)


def output_layers(built: Built) -> int:
    """The output function of a given network. It has 0 layers if training may not change it."""
    net, fixed = built.net, dict(built.recipe.fixed)
    if not isinstance(net, FiniteNet):
        return 0
    if net.hidden is not None:
        return 2
    return int(not (np.all(fixed.get("W_out", False)) and _picks_units(net)))


def resumed(built: Built, design: Design) -> Built:
    """A given network, to be trained by ``design``."""
    net, layers = built.net, output_layers(built)
    if design.memory != net.memory.replace("predictor", "slfocc"):
        raise HardwireError(
            f"the design has the memory {design.memory}, but the start has {net.memory}. "
            "Leave out the design and the memory, or start from another network."
        )
    if design.output_layers == layers:
        return built
    if (design.output_layers, layers) == (1, 0) or (
        design.output_layers == 0 and _picks_units(net)
    ):
        fixed = {k: mask for k, mask in built.recipe.fixed if k not in ("W_out", "b_out")}
        fixed |= {} if design.output_layers else _fixed_output(net.weights())
        return Built(net, Recipe(fixed=tuple(fixed.items())))
    raise HardwireError(
        f"the design has a {design.output_layers}-layer output, but the start has a {layers}-layer "
        f"one. Set output_layers to {layers}."
    )


def _picks_units(net: Net) -> bool:
    """Whether each score is a unit of its own."""
    weights = net.weights()
    picks = weights["W_out"] != 0
    one_each = (picks.sum(1) == 1).all() and (picks.sum(0) <= 1).all()
    return bool("W_hidden" not in weights and one_each and (weights["W_out"] >= 0).all())


def _fixed_output(arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {name: np.ones(arrays[name].shape, dtype=bool) for name in ("W_out", "b_out")}


def finite(
    design: Design, units: int, window: int, opening: int, chance: Chance, **names: Any
) -> Built:
    """``opening`` is the label of the empty word, which a 0-layer output takes from ``h0``."""
    memory, symbols, labels = design.memory, len(names["alphabet"]), len(names["output_labels"])
    # The hidden layer never grows, so it must not start as small as a growing memory does.
    width, fixed = units if memory in WINDOWS else max(units, _LEAST_HIDDEN), {}
    arrays: dict[str, Array]
    unit_names = tuple(f"h{unit}" for unit in range(units))
    if memory in WINDOWS:
        limits.WEIGHTS.check((window * (symbols + labels)) ** 2, "the window")
        unit_names = window_names(
            names["alphabet"], names["output_labels"], window, window * (memory == "ciir")
        )
        units = len(unit_names)
        arrays = {"W_in": np.eye(units, symbols)}
        if memory == "ciir":
            arrays["W_back"] = np.eye(units, labels, -window * symbols)
    elif memory == "slsocc":
        arrays = {"W": 2 * chance.layer(units, units, symbols), "bias": np.zeros(units)}
    else:
        arrays = {"W_in": chance.within(1, units, symbols), "bias": np.zeros(units)}
        recurrent = chance.layer(units, units)
        if memory == "lrsi":
            arrays |= {"W_lower": np.tril(recurrent, -1), "w_self": chance.within(1, units)}
        else:
            arrays["W_rec"] = recurrent
    # From zero, a second-order network would not see its first symbol.
    arrays["h0"] = np.full(units, float(memory == "slsocc"))
    if design.output_layers == 2:
        arrays |= {"W_hidden": 2 * chance.layer(width, units), "b_hidden": np.zeros(width)}
    arrays["W_out"] = chance.layer(labels, width if design.output_layers == 2 else units)
    arrays["b_out"] = np.zeros(labels)
    if design.output_layers == 0:
        if units < labels:
            raise HardwireError(
                f"a 0-layer output needs a unit for each of the {labels} labels. Raise units."
            )
        # The last units, since those of a cascade see the most.
        off = off_value(names["activation"])
        arrays["W_out"] = np.eye(labels, units, units - labels) * _PICK / (1 - off)
        arrays["h0"][-labels:] = np.where(np.arange(labels) == opening, 1, off)
        fixed = _fixed_output(arrays)
    net = assemble(
        "predictor" if design.predicts else memory, arrays, unit_names=unit_names, **names
    )
    return Built(net, Recipe(fixed=tuple(fixed.items())))


def pushdown(units: int, chance: Chance, **names: Any) -> Built:
    """The thesis's CPA: one tick for each symbol, and a push stores the symbol being read.

    The ``units`` state units and the action learn. So does the verdict, except that a word is
    accepted only on an empty stack. A unit that is always on gives each symbol and top a bias.
    """
    symbols = (NAMELESS, *names["alphabet"])
    wiring = DeviceLayout(
        kind="pushdown",
        devices=(Device("input", symbols), Device("stack", symbols)),
        states=(ALWAYS_ON, *(f"h{unit}" for unit in range(units))),
        endings=(ACCEPT, REJECT),
        steps_per_symbol=1,
    )
    (reader, stack), unit_names = layout(wiring, signed=True)
    accept, reject, learned = units + 1, units + 2, slice(1, units + 1)
    w = chance.within(0.3, len(unit_names), len(wiring.names), len(symbols), len(symbols))
    free = np.zeros(w.shape, dtype=bool)  # [target, source, letter, top]; letter 0 is the end.
    free[learned, :accept, 1:] = free[stack.forward, :accept, 1:] = True
    free[accept, :accept, 0, 0] = True
    w *= free
    w[stack.forward, 0, 1:, 0] += 1  # An empty stack can only be pushed onto.
    w[[accept, reject], 0, 1:] = -_SURE
    # At the end REJECT is always on, so the network halts. It accepts if ACCEPT is higher still.
    w[reject, 0, 0], w[accept, 0, 0, 0] = 1, 1
    w[accept, 0, 0, 1:] = 1 - _PICK
    pushes = np.arange(stack.writes)
    w[stack.write + pushes, 0, 1 + pushes] = 2 * _SURE
    bias = np.zeros(len(unit_names))
    bias[[0, reader.forward]], bias[stack.write :] = _SURE, -_SURE
    bias[learned] = -3  # Nearly off, or the states would learn to count before the stack does.
    free_bias = np.zeros(len(bias), dtype=bool)
    free_bias[learned] = True
    arrays = {"W": w, "bias": bias, "h0": np.arange(len(bias)) == 0}
    net = assemble("cpa", arrays, wiring=wiring, unit_names=tuple(unit_names), **names)
    return Built(net, Recipe(fixed=(("W", ~free), ("bias", ~free_bias))))


def tape(teacher: DeviceLayout, units: int, chance: Chance, **names: Any) -> Built:
    """A network with the teacher's devices and endings, and ``units`` free units for its states.

    A move takes two ticks, so one more unit is wired as a clock. The other weights start large,
    which lets a state outlast a sweep of the head before anything has been learned.
    """
    wiring = replace(teacher, states=("clock", *(f"h{unit}" for unit in range(units))))
    unit_names = layout(wiring, signed=False)[1]
    size = len(unit_names)
    arrays = {
        "W_rec": 4 * chance.layer(size, size),
        "W_read": chance.within(4, size, sum(wiring.sizes)),
        "bias": np.full(size, -1.0),
        "h0": np.zeros(size),
    }
    arrays["W_rec"][0], arrays["W_read"][0] = 0, 0
    arrays["W_rec"][0, 0], arrays["bias"][0] = -2 * _SURE, _SURE
    fixed = {name: np.indices(arrays[name].shape)[0] == 0 for name in ("W_rec", "W_read", "bias")}
    net = assemble("ctm", arrays, wiring=wiring, unit_names=tuple(unit_names), **names)
    return Built(net, Recipe(fixed=tuple(fixed.items())))
