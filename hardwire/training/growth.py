"""The growth rules (thesis, section 2.5.4): more units, with the old weights kept."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from hardwire.encodings.request import Built
from hardwire.networks.base import FiniteNet, Net
from hardwire.networks.devices import DeviceNet
from hardwire.networks.window import WindowNet, window_names
from hardwire.support.arrays import Array
from hardwire.training.starts import Chance

_SMALL = 0.1  # A new weight moves a sum by at most this, so what was learned survives.

# The axes of each array that run over the units.
_UNIT_AXES = {
    **dict.fromkeys(("h0", "bias", "w_self", "W_in", "W_read", "W_back"), (0,)),
    **dict.fromkeys(("W", "W_rec", "W_lower"), (0, 1)),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Addition:
    """One step of growth: ``count`` new units, before unit ``at``.

    Attributes:
        make: Makes the larger network from its arrays and its fields.
        fields: The fields that change.
        constant: The arrays that never learn, whose new entries are 0.
        derived: The arrays that the network works out for itself.
    """

    at: int
    count: int
    make: Callable[..., Net]
    fields: dict[str, Any]
    constant: tuple[str, ...] = ("h0",)
    derived: tuple[str, ...] = ()


def one_unit(net: FiniteNet) -> Addition:
    """A unit after the others."""
    names = (*net.unit_names, _fresh_name(net))
    return Addition(at=net.units, count=1, make=net.from_arrays, fields={"unit_names": names})


def one_state(net: DeviceNet) -> Addition:
    """A working state after the others, and so before the endings and the commands."""
    at, name = len(net.wiring.states), _fresh_name(net)
    changes = {
        "unit_names": (*net.unit_names[:at], name, *net.unit_names[at:]),
        "wiring": replace(net.wiring, states=(*net.wiring.states, name)),
    }
    return Addition(at=at, count=1, make=net.assembled, fields=changes)


def longer_window(net: WindowNet) -> Addition:
    """A place for one more symbol, at the old end of the window on the input."""
    names = window_names(net.alphabet, net.output_labels, net.input_window + 1, net.output_window)
    return Addition(
        at=net.input_units,
        count=len(net.alphabet),
        make=net.from_arrays,
        fields={"unit_names": names},
        constant=("h0", "W_in", "W_back"),
        derived=("W_shift",),
    )


def enlarged(built: Built, addition: Addition, chance: Chance) -> Built:
    """A new weight is small, except among weights that are all fixed: there it is fixed at zero."""
    net, fixed = built.net, dict(built.recipe.fixed)
    arrays = {name: w for name, w in net.weights().items() if name not in addition.derived}
    reader = "W_hidden" if "W_hidden" in arrays else "W_out"  # The layer that reads the units.
    for name, array in arrays.items():
        constant = name in addition.constant
        mask = fixed.get(name, np.full(array.shape, constant))
        axes = (1,) if name == reader else _UNIT_AXES.get(name, ())
        for axis in axes:
            # Before the first unit, an axis is empty, which does not make its weights fixed.
            held = mask.all(axis, keepdims=True) & (constant or mask.shape[axis] > 0)
            held = held.repeat(addition.count, axis)
            fresh = chance.within(_SMALL, *held.shape) * ~held
            array = _spliced(array, fresh, addition.at, axis)
            mask = _spliced(mask, held, addition.at, axis)
        arrays[name] = np.tril(array, -1) if name == "W_lower" else array
        if name in fixed:
            fixed[name] = mask
    grown = addition.make(arrays, **plain_fields(net) | addition.fields)
    return Built(grown, replace(built.recipe, fixed=tuple(fixed.items())))


def plain_fields(net: Net) -> dict[str, Any]:
    """The fields that are not weights, sizes or wiring."""
    values = {field.name: getattr(net, field.name) for field in fields(net)}
    return {name: value for name, value in values.items() if isinstance(value, str | float | tuple)}


def _fresh_name(net: Net) -> str:
    return next(f"h{k}" for k in range(net.units + 1) if f"h{k}" not in net.unit_names)


def _spliced(array: Array, part: Array, at: int, axis: int) -> Array:
    before, after = np.split(array, [at], axis)
    return np.concatenate([before, part, after], axis)
