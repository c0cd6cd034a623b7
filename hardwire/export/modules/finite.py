"""The finite-state memories. Their state is one tensor, (batch, units)."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import fields

import torch
from torch import Tensor
from torch.nn.functional import linear

from hardwire.export.modules.base import Trainable, Weights
from hardwire.networks.base import FiniteNet, Net
from hardwire.networks.window import WindowNet
from hardwire.support.arrays import Array

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "sigmoid": torch.sigmoid,
    "tanh": torch.tanh,
    "relu": torch.relu,
}


class Finite(Trainable):
    """``start``, ``step`` and ``scores`` are pure functions of the ``weights()`` given to them."""

    template: FiniteNet

    def activate(self, sums: Tensor) -> Tensor:
        return _ACTIVATIONS[self.template.activation](sums)

    def start(self, batch: int, weights: Weights) -> Tensor:
        """The state on the empty word."""
        return weights["h0"].expand(batch, -1)

    @abstractmethod
    def step(self, state: Tensor, letters: Tensor, weights: Weights) -> Tensor:
        """The state after one more symbol. ``letters`` holds an alphabet index for each row."""

    def scores(self, state: Tensor, weights: Weights) -> Tensor:
        """A score for each label, from states of any leading shape."""
        if "W_hidden" in weights:
            state = self.activate(linear(state, weights["W_hidden"], weights["b_hidden"]))
        return linear(state, weights["W_out"], weights["b_out"])

    def states(self, tokens: Tensor, lengths: Tensor | None = None) -> Tensor:
        """The units after each prefix: (batch, length + 1, units)."""
        return self._states(*self._checked(tokens, lengths), self.weights())

    def _states(self, tokens: Tensor, lengths: Tensor, weights: Weights) -> Tensor:
        states = [self.start(len(tokens), weights)]
        for letters in tokens.unbind(1):
            states.append(self.step(states[-1], letters, weights))
        # Holding the last state here is cheaper than masking each step.
        places = torch.arange(len(states), device=tokens.device).minimum(lengths[:, None])
        return torch.stack(states, 1).take_along_dim(places[..., None], 1)

    def _prefix_scores(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        weights = self.weights()
        return self.scores(self._states(tokens, lengths, weights), weights)

    def _rebuilt(self, arrays: dict[str, Array], dtype: str) -> Net:
        values = {field.name: getattr(self.template, field.name) for field in fields(self.template)}
        names = {key: v for key, v in values.items() if isinstance(v, str | float | tuple)}
        return self.template.from_arrays(arrays, **names | {"dtype": dtype})


class FirstOrder(Finite):
    """SLFOCC: ``h = f(W_in @ x + W_rec @ h + bias)``."""

    def step(self, state: Tensor, letters: Tensor, weights: Weights) -> Tensor:
        fed = weights["W_in"].T.index_select(0, letters)
        return self.activate(linear(state, weights["W_rec"], weights["bias"]) + fed)


class SecondOrder(Finite):
    """SLSOCC: ``h = f(W[:, :, a] @ h + bias)``."""

    def step(self, state: Tensor, letters: Tensor, weights: Weights) -> Tensor:
        products = state[:, :, None] * self.one_hot(letters, len(self.alphabet))[:, None, :]
        return self.activate(linear(products.flatten(1), weights["W"].flatten(1), weights["bias"]))


class Cascade(Finite):
    """LRSI: each unit sees the units before it at this step, and itself at the last."""

    def weights(self) -> Weights:
        weights = super().weights()
        return weights | {"W_lower": weights["W_lower"].tril(-1)}

    def step(self, state: Tensor, letters: Tensor, weights: Weights) -> Tensor:
        fed = weights["W_in"].T.index_select(0, letters)
        sums, units = fed + weights["w_self"] * state + weights["bias"], []
        for unit, outgoing in enumerate(weights["W_lower"].unbind(1)):
            units.append(self.activate(sums[:, unit : unit + 1]))
            sums = torch.addcmul(sums, units[-1], outgoing)
        return torch.cat(units, 1) if units else state


class Window(Finite):
    """WIT and CIIR. A window only copies, so the output layers are all that is trained.

    A CIIR network is fed its winning label, through which no gradient passes. With
    ``soft_feedback`` set, it is fed the softmax of its scores while in training mode.
    """

    template: WindowNet
    _constants = ("h0", "W_in", "W_shift", "W_back")
    soft_feedback = False

    def step(self, state: Tensor, letters: Tensor, weights: Weights) -> Tensor:
        said = None
        if "W_back" in weights:
            scores = self.scores(state, weights)
            soft = self.soft_feedback and self.training
            said = scores.softmax(1) if soft else self.one_hot(scores.argmax(1), scores.shape[1])
        return self.shift(state, letters, said, weights)

    def shift(
        self, state: Tensor, letters: Tensor, said: Tensor | None, weights: Weights
    ) -> Tensor:
        """A step that is told the last output, (batch, labels), as in teacher forcing."""
        state = linear(state, weights["W_shift"]) + weights["W_in"].T.index_select(0, letters)
        return state if said is None else state + linear(said, weights["W_back"])
