"""The third-order network with its differentiable stack (thesis, section 2.5.1)."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import linear, logsigmoid

from hardwire.automata.machine import Machine
from hardwire.export.modules.base import Weights
from hardwire.export.modules.stacks import DiscreteStack, ExactStack, SoftStack, Stack
from hardwire.export.modules.wired import Wired
from hardwire.networks.devices import POP_BELOW, PUSH_ABOVE
from hardwire.networks.stack import StackNet
from hardwire.results import DEFAULT_MAX_STEPS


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

    @property
    def stack_type(self) -> type[Stack]:
        if self.training:
            return SoftStack
        return ExactStack if self.template.has_continuous_stack else DiscreteStack

    def start(self, batch: int, weights: Weights) -> StackState:
        """The state on the empty word."""
        h = weights["h0"].expand(batch, -1)
        empty = self.stack_type.empty(h, self.template.ports[1].writes)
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
        allowed = 1
        if net.wiring.steps_per_symbol != 1:
            cells = state.stack.symbols.shape[1]
            allowed = min((net.wiring.steps_per_symbol or 1) * cells, DEFAULT_MAX_STEPS)
        for _ in range(allowed):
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
        port, stack = self.template.ports[1], state.stack
        sums = self.sums(state.h, shown, stack.read(port.writes).to(state.h.dtype), weights)
        h, writes = sums.sigmoid(), slice(port.write, port.write + port.writes)
        unit = h[:, port.forward]
        if port.writes and self.training:
            action = 2 * unit - 1
            acts = live & (action.abs() > self.dead_zone)
            stack = stack.act(action * acts, logsigmoid(sums[:, writes]).softmax(1))
        elif port.writes:
            # As in a run, the unit itself is read: 2u - 1 would round in the network's floats.
            acts = live & ((unit > PUSH_ABOVE) | (unit < POP_BELOW))
            if self.template.has_continuous_stack:
                unit = unit.double()
            pushed = self.one_hot(h[:, writes].argmax(1), port.writes)
            stack = stack.act((2 * unit - 1) * acts, pushed)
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
