"""Fine-tuning a network until boxes prove it right.

Each pair of a state and the last letter gets a box. Once the network is right on short words, boxes
and weights are trained together, on no words at all: one step must take each box inside its
successor, and the right label must lead throughout each box.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardwire.networks import evaluate
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.proof import NO_CLAIM
from hardwire.proofs.search import recent
from hardwire.support.arrays import Floats, Ints
from hardwire.training.spans import Span, SpanOps
from hardwire.training.tuning import Tuning
from hardwire.training.warmup import warmed_up

_GAP = 0.05  # By which an image must lie inside its box. It is also a box's least radius.
_BOX_RATE = 0.02
_KEEPING_COST = 0.1
_TRY_EVERY = 25  # Steps.
_RETURN_STEPS = 300  # After the first proof, in which the weights are drawn back.
_PULL = 0.025  # The share of its way back that a weight goes in the last of them. It grows from 0.
_WALKS, _WALK_LENGTH = 16, 12  # Short random words from each node's word, to place the first boxes.
_RANGES = {"tanh": (-1.0, 1.0), "sigmoid": (0.0, 1.0), "relu": (0.0, np.inf)}


class Stage(NamedTuple):
    """One attempt, from the original weights.

    Attributes:
        damping: Adam's ε. A large one keeps still the weights that matter little.
        keeping: The logit above which a gate that keeps an old value is penalised. Left alone,
            training drives such a gate to 1, where no gradient leads back.
    """

    steps: int
    rate: float
    damping: float
    keeping: float


STAGES = (
    Stage(steps=400, rate=0.01, damping=0.05, keeping=1.5),
    Stage(steps=600, rate=0.01, damping=1e-3, keeping=0.5),
    Stage(steps=1_000_000, rate=0.02, damping=1e-3, keeping=-1.0),
)


def candidates(
    net: FiniteNet, goal: Goal, seed: int, spend: Callable[[int], None]
) -> Iterator[tuple[FiniteNet, Iterator[FiniteNet]]]:
    """Networks of the same shapes, until ``spend`` raises.

    Each comes with those that training would go on to, if it now drew the weights back to ``net``.
    """
    nodes = recent.finest_graph(goal, deepest=1)
    label, random = recent.labels_of(goal, nodes, net.output_labels), np.random.default_rng(seed)
    net = warmed_up(net, nodes, label, random, spend)
    middles = _typical_states(net, nodes, random)
    for stage in STAGES:
        trainer = _Trainer(net, nodes, torch.from_numpy(label), middles, stage)
        for candidate in trainer.run(stage.steps, 0.0, spend):
            yield candidate, trainer.run(_RETURN_STEPS, _PULL, spend)


def _typical_states(net: FiniteNet, nodes: recent.Graph, random: np.random.Generator) -> Floats:
    """For each node, the median of the units over some words that reach it."""
    count, letters = nodes.successor.shape
    first = np.repeat(evaluate.start(net), count, axis=0)
    is_reached = np.arange(count) == 0
    for source, row in enumerate(nodes.successor):  # The nodes are in breadth-first order.
        new = np.flatnonzero(~is_reached[row])
        if len(new):
            first[row[new]] = evaluate.step(net, first[[source] * len(new)], new)
            is_reached[row[new]] = True
    at: Ints = np.tile(np.arange(count), _WALKS)
    states = first[at]
    places: list[Ints] = [np.arange(count)]
    seen = [first]
    for _ in range(_WALK_LENGTH):
        chosen = random.integers(letters, size=len(at))
        at = nodes.successor[at, chosen]
        states = evaluate.step(net, states, chosen)
        places.append(at)
        seen.append(states)
    place, state = np.concatenate(places), np.concatenate(seen).astype(np.float64)
    return np.array([np.median(state[place == node], axis=0) for node in range(count)])


class _Trainer:
    def __init__(
        self, net: FiniteNet, nodes: recent.Graph, label: Tensor, middles: Floats, stage: Stage
    ) -> None:
        self.net, self.label, self.keeping = net, label, stage.keeping
        self.tuning = Tuning(net)
        self.weights = self.tuning.weights
        self.original = {name: leaf.detach().clone() for name, leaf in self.weights.items()}
        # Node 0 is the start, which the weights decide.
        self.middle, self.radius = _leaf(middles[1:]), _leaf(np.full(middles[1:].shape, 2 * _GAP))
        count, letters = nodes.successor.shape
        self.source = torch.arange(count).repeat_interleave(letters)
        self.letter = torch.arange(letters).repeat(count)
        self.target = torch.from_numpy(nodes.successor.ravel())
        self.least = torch.full((net.units,), -torch.inf)
        self.most = torch.full((net.units,), torch.inf)
        outputs = list(net.switches)
        self.least[outputs], self.most[outputs] = _RANGES[net.activation]
        self.optimizer = torch.optim.Adam(
            [
                {"params": list(self.weights.values()), "lr": stage.rate, "eps": stage.damping},
                {"params": [self.middle, self.radius], "lr": _BOX_RATE},
            ],
            fused=True,
        )

    def run(self, steps: int, pull: float, spend: Callable[[int], None]) -> Iterator[FiniteNet]:
        for step in range(1, steps + 1):
            self._step()
            if pull:
                for name, weights in self.weights.items():
                    weights.data.lerp_(self.original[name], pull * step / steps)
            spend(1)
            if step % _TRY_EVERY == 0:
                yield self.tuning.network()

    def _step(self) -> None:
        self.optimizer.zero_grad()
        with torch.enable_grad():
            self._loss().backward()  # type: ignore[no-untyped-call]
        self.tuning.restrict_gradients()
        self.optimizer.step()
        self.radius.data.clamp_(min=_GAP)

    def _loss(self) -> Tensor:
        ops = SpanOps(self.weights)
        start = self.net.start(ops)
        low = torch.cat([start.low.reshape(1, -1), self.middle - self.radius])
        high = torch.cat([start.high.reshape(1, -1), self.middle + self.radius])
        # No unit leaves its activation's range, however far its box reaches.
        reach = Span(low.clamp(self.least, self.most), high.clamp(self.least, self.most))
        sources = Span(reach.low[self.source], reach.high[self.source], is_carried=True)
        image = self.net.step(ops, sources, self.letter)
        outside = torch.cat([low[self.target] - image.low, image.high - high[self.target]])
        loss: Tensor = (outside + _GAP).relu().norm()
        for logit in ops.keeping:
            loss = loss + _KEEPING_COST * (logit - self.keeping).relu().norm()
        return loss + self._shortfall(self.net.logits(ops, reach))

    def _shortfall(self, scores: Span) -> Tensor:
        """How far, on average, the right label is from leading by 1."""
        claimed = self.label != NO_CLAIM
        label = self.label[claimed, None]
        rivals = scores.high[claimed].scatter(1, label, -torch.inf).amax(1)
        leads = scores.low[claimed].gather(1, label)[:, 0] - rivals
        return (1 - leads).relu().mean()


def _leaf(array: Floats) -> Tensor:
    return torch.tensor(array.astype(np.float32), requires_grad=True)
