"""The third-order network with its differentiable stack (thesis, section 2.5.1)."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import linear, logsigmoid, pad

from hardwire.automata.machine import Machine
from hardwire.export.modules.base import Weights
from hardwire.export.modules.wired import Wired
from hardwire.networks.devices import PUSH_ABOVE
from hardwire.networks.stack import StackNet
from hardwire.results import DEFAULT_MAX_STEPS


class Stack(NamedTuple):
    """A batch of continuous stacks: piles of segments, each a length of some mix of symbols.

    Attributes:
        depths: How far down each segment ends, top first: (batch, segments).
        symbols: What each segment holds, (batch, segments, symbols without the bottom).
    """

    depths: Tensor
    symbols: Tensor

    @property
    def height(self) -> Tensor:
        """The length of each stack, which stack learning drives to zero on a legal word."""
        return self.depths[:, -1]

    def read(self) -> Tensor:
        """The mix of symbols in the top unit of depth. Symbol 0, the bottom, fills the rest."""
        ends = pad(self.depths.clamp(max=1), (1, 0))
        mix = (ends.diff(dim=1)[:, :, None] * self.symbols).sum(1)
        return torch.cat([1 - ends[:, -1:], mix], 1)

    def act(self, action: Tensor, pushed: Tensor) -> "Stack":
        """Push the length ``action``, (batch,), of ``pushed``, or pop if it is negative."""
        depths = (self.depths + action[:, None]).relu()
        if not (action > 0).any():
            return Stack(depths, self.symbols)
        return Stack(
            torch.cat([action[:, None].relu(), depths], 1),
            torch.cat([pushed[:, None], self.symbols], 1),
        )


class StackState(NamedTuple):
    """The units, (batch, units); the scores at the last tick, (batch, 2); and the stacks."""

    h: Tensor
    verdicts: Tensor
    stack: Stack


class Pushdown(Wired):
    """CPA. In training mode the stack is continuous; in eval mode it is the network's own.

    The action a = 2u - 1 pushes a segment of length a, or pops the length -a. In training mode it
    does so once its size passes ``dead_zone``, and what it pushes is the mix of the write units.
    Whether to advance the input, and whether to halt, are never differentiable.
    """

    template: StackNet

    def __init__(self, net: StackNet, machine: Machine | None = None) -> None:
        super().__init__(net, machine)
        # The thesis's "small constant" hides the error in a compiled keep. A network that has yet
        # to learn its actions needs none, because no gradient reaches an action inside it.
        self.dead_zone = 0.0 if machine is None else 0.1

    def start(self, batch: int, weights: Weights) -> StackState:
        """The state on the empty word."""
        h, kinds = weights["h0"].expand(batch, -1), self.template.ports[1].writes
        empty = Stack(h.new_zeros(batch, 1), h.new_zeros(batch, 1, kinds))
        return StackState(h, self.verdicts(2 * h - 1), empty)

    def step(self, state: StackState, letters: Tensor, weights: Weights) -> StackState:
        """Tick on one more symbol of each word, until the input advances or the network halts."""
        return self._phase(state, self._symbol_of[letters], weights)

    def scores(self, state: StackState, weights: Weights) -> Tensor:
        """The scores if the word ends here, (batch, 2)."""
        return self.finish(state, weights).verdicts

    def finish(self, state: StackState, weights: Weights) -> StackState:
        """Tick on the end of the input, until the network halts."""
        return self._phase(state, self._symbol_of.new_zeros(len(state.h)), weights)

    def _phase(self, state: StackState, shown: Tensor, weights: Weights) -> StackState:
        # A wired network spends at most steps_per_symbol on each cell that it pops. A trained
        # one that dawdles longer is moved on.
        net, waiting = self.template, ~self._halted(state.h)
        allowed = (net.wiring.steps_per_symbol or 1) * state.stack.depths.shape[1]
        for _ in range(1 if net.wiring.steps_per_symbol == 1 else min(allowed, DEFAULT_MAX_STEPS)):
            if not waiting.any():
                break
            state = self.tick(state, shown, weights, waiting)
            advanced = (state.h[:, net.ports[0].forward] > 0.5) & (shown > 0)
            waiting = waiting & ~advanced & ~self._halted(state.h)
        return state

    def sums(self, h: Tensor, shown: Tensor, read: Tensor, weights: Weights) -> Tensor:
        """The sums whose logistic is the next h. ``shown`` are symbols of the input device."""
        x = self.one_hot(shown, self.template.wiring.sizes[0])
        products = (
            h[:, : self.template.states, None, None] * (x[..., None] * read[:, None])[:, None]
        )
        return linear(products.flatten(1), weights["W"].flatten(1), weights["bias"])

    def tick(self, state: StackState, shown: Tensor, weights: Weights, live: Tensor) -> StackState:
        """One tick of the rows that are ``live``."""
        port, sums = self.template.ports[1], self.sums(state.h, shown, state.stack.read(), weights)
        h, writes = sums.sigmoid(), slice(port.write, port.write + port.writes)
        action = 2 * h[:, port.forward] - 1
        acts = action.abs() > (self.dead_zone if self.training else 2 * PUSH_ABOVE - 1)
        if not self.training and self.template.stack == "discrete":
            action = action.sign()
        stack = state.stack
        if port.writes and self.training:
            stack = stack.act(action * (acts & live), logsigmoid(sums[:, writes]).softmax(1))
        elif port.writes:
            pushed = self.one_hot(h[:, writes].argmax(1), port.writes)
            stack = stack.act(action * (acts & live), pushed)
        verdicts = self.verdicts(sums).where(live[:, None], state.verdicts)
        return StackState(h.where(live[:, None], state.h), verdicts, stack)

    def _prefix_scores(self, tokens: Tensor, lengths: Tensor) -> Tensor:
        weights = self.weights()
        state = self.start(len(tokens), weights)
        scores = [self.scores(state, weights)]
        for at, letters in enumerate(tokens.unbind(1)):
            state = self.step(state, letters, weights)
            scores.append(self.scores(state, weights).where(at < lengths[:, None], scores[-1]))
        return torch.stack(scores, 1)
