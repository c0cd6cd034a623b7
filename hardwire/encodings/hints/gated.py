"""Hints for torch's LSTM and GRU, which run from the zero state.

A unit stands for a state and the letter that led there. One gate reads the letter, and is nearly
sure. Another reads the last state, and is soft, so that gradients flow through it. The start state
is "no other state", so its rules lie in the biases, and the weights hold the differences from them.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hardwire.automata.finite import FiniteMachine
from hardwire.encodings.hints.finite import rule_sums
from hardwire.encodings.hints.knowledge import Knowledge, knowledge
from hardwire.encodings.hints.request import Hinted, Hinting, require_size
from hardwire.networks.gru import GRUNet
from hardwire.networks.lstm import LSTMNet
from hardwire.networks.stock import StockNet
from hardwire.support.arrays import Array, Bools, Floats, Ints

# These are shares of the strength. They gave the quickest learning of those tried.
_LSTM_SURE, _LSTM_VOTE = 3.0, 3 / 8
_GRU_SURE, _GRU_VOTE, _GRU_SUM = 2.0, 1 / 8, 3 / 16
_GRU_NOISE = 0.1  # The share of the noise that its wired units get, since their sums are small.


def lstm(machine: FiniteMachine, hinting: Hinting) -> Hinted:
    """The input gate reads the state, and the output gate the letter. The cell keeps nothing."""
    known, strength = knowledge(machine, hinting), hinting.strength
    admit, forget, offer, show = range(4)
    layer = _Layer.blank(known, hinting, 4, on=np.tanh(1 / (1 + np.exp(-strength))))
    prior = hinting.prior(len(known.names))
    layer.read_state(admit, prior + rule_sums(known, len(known.names), strength, prior))
    layer.read_letter(show, _LSTM_SURE * strength)
    layer.set_bias(forget, -_LSTM_SURE * strength)
    layer.set_bias(offer, _LSTM_SURE * strength)
    layer.vote(_LSTM_VOTE * strength)
    return layer.finished(LSTMNet, hinting, noise_share=1)


def gru(machine: FiniteMachine, hinting: Hinting) -> Hinted:
    """The reset gate reads the letter, and the new gate the state, where tanh is nearly linear.

    Nothing then damps an error, so the network drifts from the machine on long words. A reset gate
    that also reads the state cures that, but then learning is no quicker than with no hint.
    """
    known, strength = knowledge(machine, hinting), hinting.strength
    reset, update, new = range(3)
    states, level = len(known.names), _GRU_SUM * strength
    layer = _Layer.blank(known, hinting, 3, on=np.tanh(max(level, 0.5)))
    leads_to = np.arange(states)[:, None, None] == known.answers[:, :-1]
    certainty = known.certainty[:, :-1]
    layer.read_state(new, level * (certainty * leads_to + (1 - certainty) / states))
    layer.read_letter(reset, _GRU_SURE * strength)
    layer.set_bias(update, -_GRU_SURE * strength)
    layer.vote(_GRU_VOTE * strength)
    return layer.finished(GRUNet, hinting, noise_share=_GRU_NOISE)


@dataclass(frozen=True, slots=True, eq=False)
class _Layer:
    """torch's arrays, with the gates on a first axis of their own. A unit that is on is ``on``."""

    known: Knowledge
    on: float
    state_of: Ints
    letter_of: Ints
    arrays: dict[str, Floats]
    fixed: dict[str, Bools]

    @classmethod
    def blank(cls, known: Knowledge, hinting: Hinting, gates: int, on: float) -> Self:
        letters, labels = len(known.alphabet), len(known.labels)
        wired = len(known.names) * letters
        size = wired + hinting.spare_units
        require_size(gates * size * (size + letters) + labels * size)
        shapes = {
            "weight_ih_l0": (gates, size, letters),
            "weight_hh_l0": (gates, size, size),
            "bias_ih_l0": (gates, size),
            "bias_hh_l0": (gates, size),
            "W_out": (labels, size),
            "b_out": (labels,),
        }
        arrays = {name: np.zeros(shape) for name, shape in shapes.items()}
        fixed = {name: np.zeros(shape, dtype=bool) for name, shape in shapes.items()}
        state_of, letter_of = np.divmod(np.arange(wired), letters)
        # A rule is what every gate of its letter's units makes of its state's units.
        rules = known.fixed[state_of, letter_of[:, None]]
        fixed["weight_hh_l0"][:, :wired, :wired] = rules
        for name in ("weight_ih_l0", "bias_ih_l0", "bias_hh_l0"):
            fixed[name][:, :wired] = rules.any()
        fixed["W_out"][:, :wired] = known.fixed[state_of, -1]
        fixed["b_out"][:] = known.fixed[:, -1].any()
        return cls(known, on, state_of, letter_of, arrays, fixed)

    @property
    def wired(self) -> int:
        return len(self.state_of)

    def read_state(self, gate: int, sums: Floats) -> None:
        """``sums[target, state, letter]`` is what the gate of a unit gets in each state."""
        weights, bias = self._from_start(sums[self.state_of, :, self.letter_of])
        self.arrays["weight_hh_l0"][gate, : self.wired, : self.wired] = weights
        self.arrays["bias_hh_l0"][gate, : self.wired] = bias

    def read_letter(self, gate: int, size: float) -> None:
        is_own = self.letter_of[:, None] == np.arange(len(self.known.alphabet))
        self.arrays["weight_ih_l0"][gate, : self.wired] = np.where(is_own, size, -size)

    def set_bias(self, gate: int, value: float) -> None:
        self.arrays["bias_ih_l0"][gate, : self.wired] = value

    def vote(self, lead: float) -> None:
        """Each state's output leads the other labels by ``lead``."""
        says = np.arange(len(self.known.labels))[:, None] == self.known.answers[:, -1]
        weights, bias = self._from_start(lead * self.known.certainty[:, -1] * (says - 0.5))
        self.arrays["W_out"][:, : self.wired], self.arrays["b_out"][:] = weights, bias

    def _from_start(self, by_state: Floats) -> tuple[Floats, Floats]:
        """The weights on the wired units, and the biases, for sums given as (rows, states)."""
        at_start = by_state[:, self.known.start]
        return (by_state[:, self.state_of] - at_start[:, None]) / self.on, at_start

    def finished(self, kind: type[StockNet], hinting: Hinting, noise_share: float) -> Hinted:
        known = self.known
        names = [f"{state}|{symbol}" for state in known.names for symbol in known.alphabet]
        names += [f"spare {k}" for k in range(hinting.spare_units)]
        (cell_type,) = kind.cell_types.values()
        if "c" in cell_type.states:
            names += [f"cell {name}" for name in names]
        arrays = replace(hinting, noise=noise_share * hinting.noise).shaken(self.arrays, self.fixed)
        for name, noisy in hinting.shaken(self.arrays, self.fixed).items():
            if name.endswith("_l0"):
                arrays[name][:, self.wired :] = noisy[:, self.wired :]
        net = kind.from_arrays(
            _in_rows(arrays) | {"h0": np.zeros(len(names))},
            alphabet=known.alphabet,
            output_labels=known.labels,
            unit_names=tuple(names),
            activation="tanh",
            dtype=hinting.dtype,
        )
        return Hinted(net, _in_rows(self.fixed), known.summary)


def _in_rows(arrays: dict[str, Array]) -> dict[str, Array]:
    """The gates one above another, as torch has them."""
    return {name: np.concatenate(a) if name.endswith("_l0") else a for name, a in arrays.items()}
