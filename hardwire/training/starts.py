"""The networks that training starts from: small random weights, or a given network's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np

from hardwire.automata.lowering import ACCEPT, REJECT
from hardwire.device_layout import NAMELESS, Device, DeviceLayout
from hardwire.encodings.request import Built, Recipe
from hardwire.networks.activations import off_value
from hardwire.networks.base import FiniteNet, Net
from hardwire.networks.cascade import CascadeNet
from hardwire.networks.devices import layout
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.predictor import PredictorNet
from hardwire.networks.second_order import SecondOrderNet
from hardwire.networks.stack import StackNet
from hardwire.networks.tape import TapeNet
from hardwire.networks.window import FeedbackWindowNet, InputWindowNet, window_names
from hardwire.support import limits
from hardwire.support.arrays import Array, Floats
from hardwire.support.errors import HardwireError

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


@dataclass(frozen=True, slots=True, kw_only=True)
class Blank:
    """What a new network is to be like. Each memory reads the fields that apply to it.

    Attributes:
        units: The state units, or the hidden ones of a window.
        opening: The label of the empty word, which a 0-layer output takes from ``h0``.
        wiring: The devices and endings of a tape network.
    """

    alphabet: tuple[str, ...]
    output_labels: tuple[str | None, ...]
    activation: str
    dtype: str
    units: int
    window: int = 1
    output_layers: int = 1
    opening: int = 0
    wiring: DeviceLayout | None = None
    chance: Chance

    @property
    def names(self) -> dict[str, Any]:
        """The fields that it shares with a network."""
        shared = ("alphabet", "output_labels", "activation", "dtype")
        return {name: getattr(self, name) for name in shared}


def output_layers(built: Built) -> int:
    """The output function of a given network. It has 0 layers if training may not change it."""
    arrays, fixed = built.net.arrays(), dict(built.recipe.fixed)
    if "W_hidden" in arrays:
        return 2
    if "W_out" not in arrays or (np.all(fixed.get("W_out", False)) and _picks_units(built.net)):
        return 0
    return 1


def with_output_layers(built: Built, wanted: int) -> Built:
    """An output that only picks out units may be freed, to make it a layer, or fixed again."""
    net, layers = built.net, output_layers(built)
    if wanted == layers:
        return built
    fixed = {name: mask for name, mask in built.recipe.fixed if name not in ("W_out", "b_out")}
    if wanted == 0 and _picks_units(net):
        fixed |= _fixed_output(net.weights())
    elif (layers, wanted) != (0, 1):
        raise HardwireError(
            f"the design has a {wanted}-layer output, but the start has a {layers}-layer "
            f"one. Set output_layers to {layers}."
        )
    return Built(net, Recipe(fixed=tuple(fixed.items())))


def _picks_units(net: Net) -> bool:
    """Whether each score is a unit of its own."""
    weights = net.weights()
    picks = weights["W_out"] != 0
    one_each = (picks.sum(1) == 1).all() and (picks.sum(0) <= 1).all()
    return bool("W_hidden" not in weights and one_each and (weights["W_out"] >= 0).all())


def _fixed_output(arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {name: np.ones(arrays[name].shape, dtype=bool) for name in ("W_out", "b_out")}


def first_order(blank: Blank) -> Built:
    return with_output(FirstOrderNet, _first_order_arrays(blank), blank)


def predictor(blank: Blank) -> Built:
    return with_output(PredictorNet, _first_order_arrays(blank), blank)


def _first_order_arrays(blank: Blank) -> dict[str, Array]:
    units, chance = blank.units, blank.chance
    return {
        "W_in": chance.within(1, units, len(blank.alphabet)),
        "W_rec": chance.layer(units, units),
        "bias": np.zeros(units),
        "h0": np.zeros(units),
    }


def second_order(blank: Blank) -> Built:
    units = blank.units
    arrays = {
        "W": 2 * blank.chance.layer(units, units, len(blank.alphabet)),
        "bias": np.zeros(units),
        "h0": np.ones(units),  # From zero, the network would not see its first symbol.
    }
    return with_output(SecondOrderNet, arrays, blank)


def cascade(blank: Blank) -> Built:
    arrays = _first_order_arrays(blank)
    arrays["W_lower"] = np.tril(arrays.pop("W_rec"), -1)
    arrays["w_self"] = blank.chance.within(1, blank.units)
    return with_output(CascadeNet, arrays, blank)


def input_window(blank: Blank) -> Built:
    arrays, names = _window_arrays(blank, outputs=0)
    return with_output(InputWindowNet, arrays, blank, names, hidden=blank.units)


def feedback_window(blank: Blank) -> Built:
    arrays, names = _window_arrays(blank, outputs=blank.window)
    input_units = blank.window * len(blank.alphabet)
    arrays["W_back"] = np.eye(len(names), len(blank.output_labels), -input_units)
    return with_output(FeedbackWindowNet, arrays, blank, names, hidden=blank.units)


def _window_arrays(blank: Blank, outputs: int) -> tuple[dict[str, Array], tuple[str, ...]]:
    symbols, labels = len(blank.alphabet), len(blank.output_labels)
    limits.WEIGHTS.check((blank.window * (symbols + labels)) ** 2, "the window")
    names = window_names(blank.alphabet, blank.output_labels, blank.window, outputs)
    return {"W_in": np.eye(len(names), symbols), "h0": np.zeros(len(names))}, names


def with_output(
    kind: type[FiniteNet],
    arrays: dict[str, Array],
    blank: Blank,
    unit_names: tuple[str, ...] | None = None,
    hidden: int | None = None,
) -> Built:
    """A finite-state network from its memory's ``arrays``, under a new output function."""
    units, labels, chance = len(arrays["h0"]), len(blank.output_labels), blank.chance
    features, fixed = units, {}
    if blank.output_layers == 2:
        # The hidden layer never grows, so it must not start as small as a growing memory does.
        features = hidden or max(units, _LEAST_HIDDEN)
        arrays |= {"W_hidden": 2 * chance.layer(features, units), "b_hidden": np.zeros(features)}
    arrays |= {"W_out": chance.layer(labels, features), "b_out": np.zeros(labels)}
    if blank.output_layers == 0:
        if units < labels:
            raise HardwireError(
                f"a 0-layer output needs a unit for each of the {labels} labels. Raise units."
            )
        # The last units are the outputs, since those of a cascade see the most.
        off = off_value(blank.activation)
        arrays["W_out"] = np.eye(labels, units, units - labels) * _PICK / (1 - off)
        arrays["h0"][-labels:] = np.where(np.arange(labels) == blank.opening, 1, off)
        fixed = _fixed_output(arrays)
    net = kind.from_arrays(arrays, unit_names=unit_names or _numbered(units), **blank.names)
    return Built(net, Recipe(fixed=tuple(fixed.items())))


def _numbered(units: int) -> tuple[str, ...]:
    return tuple(f"h{unit}" for unit in range(units))


def pushdown(blank: Blank) -> Built:
    """The thesis's CPA: one tick for each symbol, and a push stores the symbol being read.

    The state units and the action learn. So does the verdict, except that a word is
    accepted only on an empty stack. A unit that is always on gives each symbol and top a bias.
    """
    units, chance, symbols = blank.units, blank.chance, (NAMELESS, *blank.alphabet)
    wiring = DeviceLayout(
        kind="pushdown",
        devices=(Device("input", symbols), Device("stack", symbols)),
        states=(ALWAYS_ON, *_numbered(units)),
        endings=(ACCEPT, REJECT),
        steps_per_symbol=1,
    )
    (reader, stack), unit_names = layout(wiring, signed=True)
    accept, reject, learned = units + 1, units + 2, slice(1, units + 1)
    w = chance.within(0.3, len(unit_names), len(wiring.names), len(symbols), len(symbols))
    free = np.zeros(w.shape, dtype=bool)  # [target, source, letter, top]; letter 0 is the end.
    # Unit 0 is the one that is always on, so its weights are the biases.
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
    h0 = np.zeros(len(bias))
    h0[0] = 1
    arrays = {"W": w, "bias": bias, "h0": h0}
    net = StackNet.assembled(arrays, wiring=wiring, unit_names=tuple(unit_names), **blank.names)
    return Built(net, Recipe(fixed=(("W", ~free), ("bias", ~free_bias))))


def tape(blank: Blank) -> Built:
    """A network with the teacher's devices and endings, and free units for its states.

    A move takes two ticks, so one more unit is wired as a clock. The other weights start large,
    which lets a state outlast a sweep of the head before anything has been learned.
    """
    assert blank.wiring is not None
    wiring = replace(blank.wiring, states=("clock", *_numbered(blank.units)))
    chance, unit_names = blank.chance, layout(wiring, signed=False)[1]
    size = len(unit_names)
    arrays = {
        "W_rec": 4 * chance.layer(size, size),
        "W_read": chance.within(4, size, sum(wiring.sizes)),
        "bias": np.full(size, -1.0),
        "h0": np.zeros(size),
    }
    # The clock is unit 0. It sees only itself, and turns on just when it was off.
    arrays["W_rec"][0], arrays["W_read"][0] = 0, 0
    arrays["W_rec"][0, 0], arrays["bias"][0] = -2 * _SURE, _SURE
    fixed = {name: np.indices(arrays[name].shape)[0] == 0 for name in ("W_rec", "W_read", "bias")}
    net = TapeNet.assembled(arrays, wiring=wiring, unit_names=tuple(unit_names), **blank.names)
    return Built(net, Recipe(fixed=tuple(fixed.items())))
