"""The finite-state memories. Their state is one tensor, (batch, units)."""

from collections.abc import Iterator
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrize import register_parametrization

from hardwire.export.modules.base import Trainable, Weights
from hardwire.export.modules.torch_ops import TorchOps
from hardwire.networks.base import FiniteNet, Net
from hardwire.networks.lookup import LookupNet
from hardwire.support.arrays import Array
from hardwire.support.errors import HardwireError

_FEW_SYMBOLS = 64


class Finite(Trainable):
    """``start``, ``step`` and ``scores`` are pure functions of the ``weights()`` given to them."""

    template: FiniteNet

    def activate(self, sums: Tensor) -> Tensor:
        return TorchOps({}).activate(self.template.activation, sums)

    def start(self, batch: int, weights: Weights) -> Tensor:
        """The state on the empty word."""
        return self.template.start(TorchOps(weights)).expand(batch, -1)

    def step(self, state: Tensor, letters: Tensor, weights: Weights) -> Tensor:
        """The state after one more symbol. ``letters`` holds an alphabet index for each row."""
        return self.template.step(TorchOps(weights), state, letters)

    def scores(self, state: Tensor, weights: Weights) -> Tensor:
        """A score for each label, from states of any leading shape."""
        return self.template.scores(TorchOps(weights), state)

    def states(self, tokens: Tensor, lengths: Tensor | None = None) -> Tensor:
        """The units after each prefix: (batch, length + 1, units)."""
        return self._states(*self._checked(tokens, lengths), self.weights())

    def _states(self, tokens: Tensor, lengths: Tensor, weights: Weights) -> Tensor:
        states = [self.start(len(tokens), weights)]
        for letters, of_step in self._steps(tokens, weights):
            states.append(self.step(states[-1], letters, of_step))
        # Holding the last state here is cheaper than masking each step.
        places = torch.arange(len(states), device=tokens.device).minimum(lengths[:, None])
        return torch.stack(states, 1).take_along_dim(places[..., None], 1)

    def _steps(self, tokens: Tensor, weights: Weights) -> Iterator[tuple[Tensor, Weights]]:
        """The letters and the weights for each step.

        A lookup's gradient is as large as its table. So a large table is looked up once, for all
        steps, and each step gets a table of its own, with a letter for each word of the batch.
        """
        net = self.template
        is_large = len(self.alphabet) > max(len(tokens), _FEW_SYMBOLS)
        if not (is_large and isinstance(net, LookupNet) and torch.is_grad_enabled()):
            yield from ((letters, weights) for letters in tokens.unbind(1))
            return
        table = weights[net.looked_up].movedim(-1, 0)
        found = table.index_select(0, tokens.T.flatten())
        own = torch.arange(len(tokens), device=tokens.device)
        for of_step in found.reshape(*tokens.T.shape, *table.shape[1:]).unbind(0):
            yield own, weights | {net.looked_up: of_step.movedim(0, -1)}

    def _prefix_scores(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        weights = self.weights()
        return self.scores(self._states(tokens, lengths, weights), weights)

    def _rebuilt(self, arrays: dict[str, Array], dtype: str) -> Net:
        return self.template.with_arrays(arrays, dtype)


class Cascade(Finite):
    """Only the weights below the diagonal count, so the others get no gradient."""

    def weights(self) -> Weights:
        weights = super().weights()
        return weights | {"W_lower": weights["W_lower"].tril(-1)}


class Delta(Finite):
    """The row of ones that adds up a dot product is not a weight, so it is never trained."""

    def step(self, state: Tensor, letters: Tensor, weights: Weights) -> Tensor:
        return super().step(state, letters, weights | {"ones": state.new_ones(1, state.shape[1])})


class Linear(Finite):
    """A linear recurrence. Its matrices are free, until ``use_softmax`` is called."""

    def use_softmax(self) -> Self:
        """Train each column of A as the softmax of free logits. The columns keep their values.

        Call it after ``fix``, and before making the optimiser.
        """
        columns = self.weights()["A"].detach()
        rounding = len(columns) * torch.finfo(columns.dtype).eps
        if not (columns > 0).all() or ((columns.double().sum(0) - 1).abs() > rounding).any():
            raise HardwireError(
                "each column of A must be positive and sum to 1, as a softmax does. Start from "
                "hw.hint, with a lower strength if need be."
            )
        mask = self.masks().get("A")
        if mask is not None and (mask != mask[:1]).any():
            raise HardwireError("part of a column of A is fixed. Fix all of it, or none.")
        for name in {"A", "A_free"}.intersection(dict(self.named_parameters())):
            register_parametrization(self, name, _Columns())
        return self


class _Columns(nn.Module):
    def forward(self, logits: Tensor) -> Tensor:
        return logits.softmax(0)

    def right_inverse(self, columns: Tensor) -> Tensor:
        return columns.log()


class Window(Finite):
    """A window only copies, so the output layers are all that is trained.

    A window on the output is fed its winning label, through which no gradient passes. With
    ``soft_feedback`` set, it is fed the softmax of its scores while in training mode.
    """

    _constants = ("h0", "W_in", "W_shift", "W_back")
    soft_feedback = False

    def step(self, state: Tensor, letters: Tensor, weights: Weights) -> Tensor:
        said = None
        if self.soft_feedback and self.training:
            said = self.scores(state, weights).softmax(1)
        return self.shift(state, letters, said, weights)

    def shift(
        self, state: Tensor, letters: Tensor, said: Tensor | None, weights: Weights
    ) -> Tensor:
        """A step that is told the last output, (batch, labels), as in teacher forcing."""
        return self.template.step(_Told(weights, said), state, letters)


class _Told(TorchOps):
    """Takes ``said``, if there is one, for the winning label."""

    def __init__(self, weights: Weights, said: Tensor | None) -> None:
        super().__init__(weights)
        self.said = said

    def winner(self, scores: Tensor) -> Tensor:
        return super().winner(scores) if self.said is None else self.said
