"""The weight rules (thesis, section 2.5.3). Each adds its gradient to the learner's parameters.

A rule sees a learner only through ``start``, ``step``, ``observe`` and ``errors``, so it works on
any memory. The error is the sum of ``errors`` over the times and the words of a batch.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor
from torch.nn.functional import linear

from hardwire.export.modules.base import Weights
from hardwire.support import limits
from hardwire.training.batches import Batch
from hardwire.training.learners import Learner, StackLearner, State

Rule = Callable[[Learner, Batch], None]

_BESIDE = ("_dead", "_extract")  # These weights read the state, and never change it.


def through_time(learner: Learner, batch: Batch) -> None:
    """The full gradient, by unrolling the whole word and going back through it."""
    _descend(learner, batch, learner.step)


def truncated(learner: Learner, batch: Batch) -> None:
    """The gradient through the last step alone. The state before it counts as an input."""
    _descend(learner, batch, partial(_cut_step, learner))


def teacher_forcing(learner: Learner, batch: Batch) -> None:
    """The full gradient of the run in which each output fed back is replaced by its target."""
    _descend(learner, batch, learner.forced_step)


def auto_associative(learner: Learner, batch: Batch, *, joint: bool) -> None:
    """Linear extraction units rebuild each step's input and last state from its new state.

    Half their squared error trains the memory, through one step. The task's error trains the
    output function and, if ``joint``, the memory too.
    """
    weights = learner.weights()
    seen = learner.unroll(batch, weights, partial(_cut_step, learner))
    units = seen[..., : len(weights["h0"])]
    wanted = torch.cat([learner.inputs(batch.shown[1:]), units[:-1].detach()], -1)
    rebuilt = linear(units[1:], weights["W_extract"], weights["b_extract"])
    misses = (rebuilt - wanted).square().sum(-1) * batch.inside[1:] / 2
    task = learner.errors(seen if joint else seen.detach(), batch, weights)
    _backward(task.sum() + misses.sum())


def stack_learning(learner: Learner, batch: Batch) -> None:
    """The full gradient of the error plus a term on the stack's last length l.

    On a legal word the term is l²/2. Alone, that is least when the stack is never used. So an
    illegal word adds (y - l)²/2 while l is below the output y.
    """
    learner = cast(StackLearner, learner)  # Every other memory refuses this rule.
    weights = learner.weights()
    seen = learner.unroll(batch, weights, learner.step)
    output, length = learner.output(seen), learner.length(seen)
    legal = batch.targets[..., 1]
    excess = legal * length + (1 - legal) * (output - length).relu()
    _backward((learner.errors(seen, batch, weights) + batch.known * excess.square() / 2).sum())


def real_time(learner: Learner, batch: Batch) -> None:
    """The full gradient, carried forwards, so that no earlier state is kept.

    The sensitivity S = d(state)/d(weights) obeys S' = (∂f/∂state) S + ∂f/∂weights. That is one
    forward-mode derivative of the step for each weight, and all are taken at once.
    """
    tracked = {name: w for name, w in learner.weights().items() if w.requires_grad}
    tracked = {name: w for name, w in tracked.items() if not name.endswith(_BESIDE)}
    constant = {name: w.detach() for name, w in learner.weights().items()}
    weights = {name: constant[name] for name in tracked}
    sizes = [w.numel() for w in weights.values()]
    count, state = sum(sizes), learner.start(batch.words, constant)
    entries = count * (count + batch.words * state[0].shape[1])
    limits.BATCH.check(entries, "real-time learning (the rule bptt gives the same gradient)")
    basis = torch.split(torch.eye(count, dtype=state[0].dtype), sizes, 1)
    directions = {
        n: e.reshape(count, *weights[n].shape) for n, e in zip(weights, basis, strict=True)
    }
    state = tuple(part.contiguous() for part in state)
    sensitivity = tuple(part.new_zeros(count, *part.shape) for part in state)
    gradient = state[0].new_zeros(count)

    def advance(varied: Weights, before: State) -> tuple[State, Tensor]:
        after = learner.step(before, batch, time, constant | varied) if time else before
        return after, learner.observe(after)

    def along(direction: Weights, change: State) -> tuple[tuple[State, Tensor], ...]:
        return torch.func.jvp(advance, (weights, state), (direction, change))

    shared: Any = None, 0  # The state is the same in every direction.
    for time in range(len(batch.shown)):
        carried = torch.func.vmap(along, out_dims=shared)(directions, sensitivity)
        (state, seen), (sensitivity, slopes) = carried
        seen = seen.detach().requires_grad_()
        error = learner.errors(seen[None], batch.at(time), learner.weights()).sum()
        _backward(error)  # What the weights do to the error directly, in the output function.
        assert seen.grad is not None
        gradient += (slopes * seen.grad).sum((1, 2))
    for weight, part in zip(tracked.values(), torch.split(gradient, sizes), strict=True):
        torch.autograd.backward(weight, part.view(weight.shape))


def _cut_step(learner: Learner, state: State, batch: Batch, time: int, weights: Weights) -> State:
    return learner.step(tuple(part.detach() for part in state), batch, time, weights)


def _descend(learner: Learner, batch: Batch, step: Callable[..., State]) -> None:
    weights = learner.weights()
    _backward(learner.errors(learner.unroll(batch, weights, step), batch, weights).sum())


def _backward(error: Tensor) -> None:
    if error.requires_grad:  # On the empty word, a 0-layer output involves no weight.
        torch.autograd.backward(error)


RULES: dict[str, Rule] = {
    "bptt": through_time,
    "rtrl": real_time,
    "teacher-forcing": teacher_forcing,
    "truncated": truncated,
    "auto-associative": partial(auto_associative, joint=False),
    "auto-associative-joint": partial(auto_associative, joint=True),
    "stack": stack_learning,
}
