"""Cascade-correlation (Fahlman 1991): a cascade grows by the best of a pool of candidate units."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

from hardwire.encodings.request import Built
from hardwire.export.modules.base import Weights
from hardwire.networks.cascade import CascadeNet
from hardwire.training.batches import Batch
from hardwire.training.growth import enlarged, one_unit, plain_fields
from hardwire.training.learners import FiniteLearner, Learner, State
from hardwire.training.starts import Chance

_CANDIDATES = 16  # They are trained side by side, at nearly the cost of one.


class Pool(Learner):
    """Cascade-correlation's candidates: units with a self-loop that see the input and the cascade.

    Each learns to raise S = Σ_o |Σ_t v(t) e_o(t)|, where v is its value and e_o is output o's
    error less its mean. Given the signs inside the bars, S is a sum over time, so every weight
    rule applies. A batch shows the pool its inputs, and holds e as its targets.
    """

    def __init__(self, cascade: Learner, outputs: int, chance: Chance) -> None:
        self.module, h0 = cascade.module, cascade.module.h0
        sources = len(self.module.alphabet) + len(h0)
        shapes = {"W": (_CANDIDATES, sources), "w_self": (_CANDIDATES,), "bias": (_CANDIDATES,)}
        self.helpers = {
            name: h0.new_tensor(chance.within(1, *shape), requires_grad=True)
            for name, shape in shapes.items()
        }
        self.noisy, self.signs = h0.new_ones(_CANDIDATES), h0.new_ones(_CANDIDATES, outputs)

    def parameters(self) -> list[Tensor]:
        return list(self.helpers.values())

    def weights(self) -> Weights:
        return {"h0": torch.zeros_like(self.noisy), **self.helpers}

    def step(self, state: State, batch: Batch, time: int, weights: Weights) -> State:
        fed = linear(batch.shown[time], weights["W"], weights["bias"])
        before = batch.shaken(state[0], time)
        return (self.module.activate(torch.addcmul(fed, weights["w_self"], before)),)

    def judge(self, seen: Tensor, batch: Batch, weights: Weights) -> tuple[Tensor, Tensor]:
        return -(seen * linear(batch.targets, self.signs)).sum(-1), batch.known > 0

    @torch.no_grad()
    def correlate(self, batches: Sequence[Batch]) -> Tensor:
        """Bring the signs up to date, and give each candidate's S."""
        values = (self.unroll(batch, self.weights(), self.step) for batch in batches)
        pairs = zip(values, batches, strict=True)
        sums = torch.stack([torch.einsum("twc,two->co", v, b.targets) for v, b in pairs]).sum(0)
        self.signs = sums.sign()
        return sums.abs().sum(1)


def residuals(cascade: FiniteLearner, batches: Sequence[Batch]) -> list[Batch]:
    """The batches as a pool sees them."""
    weights, pooled = cascade.weights(), []
    with torch.no_grad():
        for batch in batches:
            units = cascade.unroll(batch, weights, cascade.step)
            errors = cascade.module.scores(units, weights).softmax(-1) - batch.targets
            shown = torch.cat([cascade.inputs(batch.shown), units], -1)
            pooled.append(Batch(shown, errors * batch.known[..., None], batch.known, batch.inside))
    targets = sum(int(b.known.count_nonzero()) for b in pooled)
    mean = sum(b.targets.sum((0, 1)) for b in pooled) / targets
    return [b._replace(targets=b.targets - mean * b.known[..., None]) for b in pooled]


def recruited(
    built: Built,
    batches: Sequence[Batch],
    chance: Chance,
    teach: Callable[[Pool, Sequence[Batch]], None],
) -> Built:
    """The cascade with the best of a pool of candidates on top, once ``teach`` has trained them."""
    cascade = FiniteLearner(built)
    pool = Pool(cascade, len(built.net.output_labels), chance)
    pooled = residuals(cascade, batches)
    teach(pool, pooled)
    best = int(pool.correlate(pooled).argmax())
    found = {name: weight[best].numpy(force=True) for name, weight in pool.helpers.items()}
    grown = enlarged(built, one_unit(cascade.module.template), chance)
    arrays, symbols = grown.net.weights(), len(built.net.alphabet)
    arrays["W_in"][-1], arrays["W_lower"][-1, :-1] = np.split(found["W"], [symbols])
    arrays["w_self"][-1], arrays["bias"][-1] = found["w_self"], found["bias"]
    return replace(grown, net=CascadeNet.from_arrays(arrays, **plain_fields(grown.net)))
