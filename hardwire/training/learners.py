"""Each torch module as the weight rules see it: a step, and an error at each time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, linear, one_hot

from hardwire.encodings.request import Built
from hardwire.export.modules import module_for
from hardwire.export.modules.base import Weights
from hardwire.export.modules.stack import StackState
from hardwire.networks.activations import off_value
from hardwire.training.batches import Batch
from hardwire.training.curve import Epoch
from hardwire.training.lessons import commands
from hardwire.training.starts import ALWAYS_ON

State: TypeAlias = tuple[Tensor, ...]  # The units come first.


class Learner(ABC):
    """A module, and the extra units that exist only while it learns.

    Attributes:
        helpers: The weights of the dead-state unit and of auto-association's extraction units.
        goal: The error for each target at which words count as learned.
        noisy: 1 for each unit that takes noise in training.
    """

    module: Any
    goal = 0.02

    def __init__(self, built: Built) -> None:
        self.module = module_for(built.net, dict(built.recipe.fixed))
        h0, units = self.module.h0, built.net.units
        rebuilt = units + self.inputs(self._nothing_shown()).shape[-1]
        shapes = {"dead": 1, "extract": rebuilt}
        self.helpers = {
            f"{kind}_{name}": h0.new_zeros(shape, requires_grad=True)
            for name, rows in shapes.items()
            for kind, shape in (("W", (rows, units)), ("b", (rows,)))
        }
        self.noisy = torch.ones_like(h0)

    def parameters(self) -> list[Tensor]:
        return [p for p in (*self.module.parameters(), *self.helpers.values()) if p.requires_grad]

    def weights(self) -> Weights:
        return {**self.module.weights(), **self.helpers}

    def start(self, words: int, weights: Weights) -> State:
        return (weights["h0"].expand(words, -1),)

    @abstractmethod
    def step(self, state: State, batch: Batch, time: int, weights: Weights) -> State:
        """The state at ``time``, from the one before."""

    def forced_step(self, state: State, batch: Batch, time: int, weights: Weights) -> State:
        """The same step, with the last targets in place of the outputs that are fed back."""
        raise NotImplementedError

    def observe(self, state: State) -> Tensor:
        """All that the error needs of a state, (words, ...). It starts with the units."""
        return state[0]

    @abstractmethod
    def judge(self, seen: Tensor, batch: Batch, weights: Weights) -> tuple[Tensor, Tensor]:
        """The outputs' error, and whether they are right, each (times, words)."""

    def errors(self, seen: Tensor, batch: Batch, weights: Weights) -> Tensor:
        """The error wherever there is a target, and the dead-state unit's (section 6.3.2)."""
        errors = self.judge(seen, batch, weights)[0] * batch.known
        if batch.dead is not None:
            units = seen[..., : len(self.noisy)]
            said = linear(units, weights["W_dead"], weights["b_dead"])[..., 0]
            errors = errors + _cross_entropy(said, batch.dead) * batch.inside
        return errors

    def merit(self, epoch: Epoch) -> tuple[float, ...]:
        """What decides which epoch's network is kept."""
        return epoch.accuracy, -epoch.error

    def unroll(self, batch: Batch, weights: Weights, step: Callable[..., State]) -> Tensor:
        """What is observed at each time, (times, words, ...)."""
        state = self.start(batch.words, weights)
        seen = [self.observe(state)]
        for time in range(1, len(batch.shown)):
            state = step(state, batch, time, weights)
            seen.append(self.observe(state))
        return torch.stack(seen)

    def inputs(self, shown: Tensor) -> Tensor:
        """The input units."""
        return one_hot(shown, len(self.module.alphabet)).to(self.module.h0.dtype)

    def _nothing_shown(self) -> Tensor:
        return torch.zeros(0, dtype=torch.long)


def _cross_entropy(sums: Tensor, targets: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(sums, targets, reduction="none")


def _label_error(scores: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    errors = -(scores.log_softmax(-1) * targets).sum(-1)
    return errors, scores.argmax(-1) == targets.argmax(-1)


class FiniteLearner(Learner):
    """The error is the cross-entropy of the softmax of the scores."""

    goal = 0.005  # Most targets are easy prefixes, so the mean hides the hard ones.

    def step(self, state: State, batch: Batch, time: int, weights: Weights) -> State:
        return (self.module.step(batch.shaken(state[0], time), batch.shown[time], weights),)

    def forced_step(self, state: State, batch: Batch, time: int, weights: Weights) -> State:
        targets, known = batch.targets[time - 1], batch.known[time - 1, :, None] > 0
        picks = (weights["W_out"] != 0).to(targets.dtype)
        off = off_value(self.module.template.activation)
        ideal = off + (1 - off) * targets @ picks
        forced = ideal.where(known & (picks.sum(0) > 0), state[0])
        return self.step((forced,), batch, time, weights)

    def judge(self, seen: Tensor, batch: Batch, weights: Weights) -> tuple[Tensor, Tensor]:
        return _label_error(self.module.scores(seen, weights), batch.targets)


class WindowLearner(FiniteLearner):
    """A window only copies, so its units take no noise."""

    def __init__(self, built: Built) -> None:
        super().__init__(built)
        self.module.soft_feedback = True  # Or no gradient would pass through the outputs.
        self.noisy.zero_()

    def forced_step(self, state: State, batch: Batch, time: int, weights: Weights) -> State:
        targets, known = batch.targets[time - 1], batch.known[time - 1, :, None] > 0
        said = targets.where(known, self.module.scores(state[0], weights).softmax(1))
        return (self.module.shift(state[0], batch.shown[time], said, weights),)


class PredictorLearner(FiniteLearner):
    """Each output is a logistic unit. It is right if it finds the next symbol possible.

    Like the squared error of Theorem 6-2, its cross-entropy is least at the true probability.
    """

    def judge(self, seen: Tensor, batch: Batch, weights: Weights) -> tuple[Tensor, Tensor]:
        scores = self.module.scores(seen, weights)
        possible = (scores * batch.targets).sum(-1) > self.module.template.cutoff
        return _cross_entropy(scores, batch.targets).sum(-1), possible

    def merit(self, epoch: Epoch) -> tuple[float, ...]:
        return (-epoch.error,)  # A network that knows nothing finds everything possible.


class StackLearner(Learner):
    """The stack is continuous while the module is training, and discrete when it is judged.

    The state is the module's, and then the stack's length l. In a network that makes one tick for
    each symbol, l is the sum of the actions, as in the thesis, so a pop of nothing counts too.
    """

    def __init__(self, built: Built) -> None:
        super().__init__(built)
        net = self.module.template
        self.module.dead_zone = 0.0  # Inside a dead zone, an action would get no gradient.
        self.action, self.real_time = net.ports[1].forward, net.wiring.steps_per_symbol == 1
        self.noisy[len(net.wiring.states) :] = 0
        self.noisy[[name == ALWAYS_ON for name in net.unit_names]] = 0
        self.noisy[self.action] = 1
        self.is_action = torch.arange(net.units) == self.action

    def start(self, words: int, weights: Weights) -> State:
        h, verdicts, stack = self.module.start(words, weights)
        return h, verdicts, *stack, h.new_zeros(words, 1)

    def step(self, state: State, batch: Batch, time: int, weights: Weights) -> State:
        if batch.noise is not None:
            # Without noise on its sum, the action settles on fractions that do not bear rounding.
            weights = weights | {"bias": weights["bias"] + batch.noise[time] * self.is_action}
        units, verdicts, *parts, length = state
        before = StackState(batch.shaken(units, time), verdicts, self.module.stack_type(*parts))
        h, verdicts, stack = self.module._phase(before, batch.shown[time], weights)
        if self.real_time:
            length = length + (2 * h[:, self.action, None] - 1)
        else:
            length = stack.height[:, None].to(h.dtype)
        return h, verdicts, *stack, length

    def observe(self, state: State) -> Tensor:
        return torch.cat([state[0], state[1], state[-1]], 1)

    def output(self, seen: Tensor) -> Tensor:
        """How strongly the word is accepted, from 0 to 1."""
        return seen[..., -3:-1].softmax(-1)[..., 1]

    def length(self, seen: Tensor) -> Tensor:
        return seen[..., -1]

    def judge(self, seen: Tensor, batch: Batch, weights: Weights) -> tuple[Tensor, Tensor]:
        return _label_error(seen[..., -3:-1], batch.targets)

    def errors(self, seen: Tensor, batch: Batch, weights: Weights) -> Tensor:
        """With push and pop labels (section 6.3.3), the action has a target too."""
        errors = super().errors(seen, batch, weights)
        if batch.actions is None:
            return errors
        misses = 2 * seen[..., self.action] - 1 - batch.actions
        return errors + misses.square() * batch.inside / 2


class TapeLearner(Learner):
    """The tape follows the teacher's commands, so only the control is learned, as in the thesis.

    The state is the units, and their sums, which the error uses because they do not saturate.
    """

    def __init__(self, built: Built) -> None:
        super().__init__(built)
        self.outputs = commands(self.module.template)

    def start(self, words: int, weights: Weights) -> State:
        units = weights["h0"].expand(words, -1)
        return units, torch.zeros_like(units)

    def step(self, state: State, batch: Batch, time: int, weights: Weights) -> State:
        sums = self.module.sums(batch.shaken(state[0], time), batch.shown[time], weights)
        return sums.sigmoid(), sums

    def forced_step(self, state: State, batch: Batch, time: int, weights: Weights) -> State:
        before, after = state[0][:, : self.outputs.start], state[0][:, self.outputs.stop :]
        forced = torch.cat([before, batch.targets[time - 1], after], 1)
        return self.step((forced,), batch, time, weights)

    def observe(self, state: State) -> Tensor:
        return torch.cat(state, 1)

    def judge(self, seen: Tensor, batch: Batch, weights: Weights) -> tuple[Tensor, Tensor]:
        sums = seen[..., len(self.noisy) :][..., self.outputs]
        right = ((sums > 0) == (batch.targets > 0)).all(-1)
        return _cross_entropy(sums, batch.targets).sum(-1), right

    def inputs(self, shown: Tensor) -> Tensor:
        sizes = self.module.template.wiring.sizes
        return torch.cat([self.module.one_hot(shown[..., d], n) for d, n in enumerate(sizes)], -1)

    def _nothing_shown(self) -> Tensor:
        return torch.zeros(0, len(self.module.template.ports), dtype=torch.long)
