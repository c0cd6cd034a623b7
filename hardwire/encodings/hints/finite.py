"""Hints for the first- and second-order memories (thesis, sections 5.6.1 to 5.6.3).

A known move gives its target the sum +H and every other state -H, as in section 4.5.1. An unknown
move has no weights, and the bias then shares the activity evenly among the states. With Giles and
Omlin's bias of -H/2 and one weight H, a network at H = 4 forgets even the moves that it was given.
"""

from dataclasses import dataclass, replace
from math import prod

import numpy as np

from hardwire.automata.finite import FiniteMachine
from hardwire.encodings.hints.knowledge import Knowledge, knowledge
from hardwire.encodings.hints.request import SURE, Hinted, Hinting, require_size
from hardwire.networks.base import FiniteNet
from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.second_order import SecondOrderNet
from hardwire.support.arrays import Bools, Floats, Ints


@dataclass(frozen=True, slots=True, eq=False)
class HintedArrays:
    """The arrays of a network in float64, and for each a mask of the entries that are fixed."""

    unit_names: tuple[str, ...]
    arrays: dict[str, Floats]
    fixed: dict[str, Bools]


def second_order(machine: FiniteMachine, hinting: Hinting) -> Hinted:
    """One unit for each state. The rule for (q, a) is the column ``W[:, q, a]``."""
    known = knowledge(machine, hinting)
    states, letters = len(known.names), len(known.alphabet)
    units = states + hinting.spare_units
    hinted = blank_arrays(known, hinting, known.names, np.arange(states), W=(units, units, letters))
    prior = hinting.prior(units)
    hinted.arrays["W"][:, :states] = rule_sums(known, units, hinting.strength, prior)
    hinted.arrays["bias"][:] = prior
    hinted.fixed["W"][:, :states] = known.fixed[:, :-1]
    hinted.fixed["bias"][:] = known.fixed[:, :-1].any()
    return _finished(SecondOrderNet, hinted, known, hinting)


def first_order(machine: FiniteMachine, hinting: Hinting) -> Hinted:
    """Theorem 4-3's unit for each state and letter. Every other letter vetoes it."""
    known = knowledge(machine, hinting)
    if hinting.free_half is None:
        prior = hinting.prior(len(known.names) + hinting.spare_units)
        hinted = _split(known, hinting, hinting.strength, prior)
    else:
        hinted = _pair(known, hinting)
    return _finished(FirstOrderNet, hinted, known, hinting)


def _finished(
    kind: type[FiniteNet], hinted: HintedArrays, known: Knowledge, hinting: Hinting
) -> Hinted:
    """The network of these logistic weights, with noise and with the activation asked for."""
    hinted = replace(hinted, arrays=hinting.shaken(hinted.arrays, hinted.fixed))
    if hinting.activation == "tanh":
        hinted = _with_tanh(hinted)
    net = kind.from_arrays(
        hinted.arrays,
        alphabet=known.alphabet,
        output_labels=known.labels,
        unit_names=hinted.unit_names,
        activation=hinting.activation,
        dtype=hinting.dtype,
    )
    return Hinted(net, hinted.fixed, known.summary)


def _pair(known: Knowledge, hinting: Hinting) -> HintedArrays:
    """Frasconi's two memories, which meet only in the output: one wired and fixed, one free.

    The wired half is saturated, and after an unknown move all its units stay off. In a cascade, a
    free unit sees only itself and the free units before it.
    """
    hinted = _split(known, hinting, SURE, -SURE)
    arrays, fixed = hinted.arrays, hinted.fixed
    wired = len(hinted.unit_names) - hinting.spare_units
    for name in ("W_in", "W_rec", "bias"):
        arrays[name][wired:], fixed[name][:wired], fixed[name][wired:] = 0, True, False
    fixed["W_rec"][wired:, :wired] = True
    if hinting.free_half == "cascade":
        fixed["W_rec"][wired:, wired:] = ~np.tri(hinting.spare_units, dtype=bool)
    return hinted


def _split(known: Knowledge, hinting: Hinting, strength: float, prior: float) -> HintedArrays:
    states, letters = len(known.names), len(known.alphabet)
    wired, units = states * letters, states * letters + hinting.spare_units
    state_of, letter_of = np.divmod(np.arange(wired), letters)
    require_size(units * units)
    names = tuple(f"{state}|{symbol}" for state in known.names for symbol in known.alphabet)
    hinted = blank_arrays(
        known, hinting, names, state_of, W_in=(units, letters), W_rec=(units, units)
    )
    arrays, fixed = hinted.arrays, hinted.fixed
    moves = rule_sums(known, states, strength, prior)
    arrays["W_rec"][:wired, :wired] = moves[state_of[:, None], state_of, letter_of[:, None]]
    arrays["W_in"][:wired] = -2 * strength * (1 - np.eye(letters)[letter_of])
    arrays["bias"][:] = prior
    fixed["W_rec"][:wired, :wired] = known.fixed[state_of, letter_of[:, None]]
    fixed["W_in"][:wired] = fixed["bias"][:wired] = known.fixed[:, :-1].any()
    return hinted


def rule_sums(known: Knowledge, targets: int, strength: float, prior: float) -> Floats:
    """What each rule adds to the prior: [target, state, letter]."""
    leads_to = np.arange(targets)[:, None, None] == known.answers[:, :-1]
    return known.certainty[:, :-1] * (np.where(leads_to, strength, -strength) - prior)


def blank_arrays(
    known: Knowledge,
    hinting: Hinting,
    names: tuple[str, ...],
    state_of: Ints,
    **shapes: tuple[int, ...],
) -> HintedArrays:
    """A network that has only its start and its readout. ``state_of`` is for the named units."""
    units, labels = len(names) + hinting.spare_units, len(known.labels)
    shapes |= {"bias": (units,), "W_out": (labels, units), "b_out": (labels,)}
    require_size(sum(map(prod, shapes.values())))
    arrays = {name: np.zeros(shape) for name, shape in shapes.items()}
    fixed = {name: np.zeros(shape, dtype=bool) for name, shape in shapes.items()}
    arrays["h0"] = np.zeros(units)
    arrays["h0"][np.argmax(state_of == known.start)] = 1
    wired = np.arange(len(names))
    scores = hinting.strength * known.certainty[state_of, -1]
    arrays["W_out"][known.answers[state_of, -1], wired] = scores
    fixed["W_out"][:, wired] = known.fixed[state_of, -1]
    fixed["b_out"][:] = known.fixed[:, -1].any()
    return HintedArrays(
        (*names, *(f"spare {k}" for k in range(hinting.spare_units))), arrays, fixed
    )


def _with_tanh(hinted: HintedArrays) -> HintedArrays:
    """The same function on the units g = 2h - 1, since tanh(z/2) = 2σ(z) - 1.

    What that adds to a second-order unit's bias depends on the letter, so it comes from one more
    unit, which is fixed at 1.
    """
    old, fixed = hinted.arrays, hinted.fixed
    new = {"h0": 2 * old["h0"] - 1, "W_out": old["W_out"] / 2, "bias": old["bias"] / 2}
    new["b_out"] = old["b_out"] + new["W_out"].sum(axis=1)
    if "W" not in old:
        new |= {"W_in": old["W_in"] / 2, "W_rec": old["W_rec"] / 4}
        new["bias"] += new["W_rec"].sum(axis=1)
        return replace(hinted, arrays=new)
    new["W"] = np.concatenate([old["W"], old["W"].sum(axis=1, keepdims=True)], axis=1) / 4
    by_letter = fixed["W"].any(axis=1, keepdims=True)
    fixed = fixed | {"W": np.concatenate([fixed["W"], by_letter], axis=1)}
    for name, axis, value in (("W", 0, 0), ("bias", 0, SURE), ("W_out", 1, 0), ("h0", 0, 1)):
        one_more = [(0, 0)] * new[name].ndim
        one_more[axis] = (0, 1)
        new[name] = np.pad(new[name], one_more, constant_values=value)
        if name in fixed:
            fixed[name] = np.pad(fixed[name], one_more, constant_values=True)
    return HintedArrays((*hinted.unit_names, "constant"), new, fixed)
