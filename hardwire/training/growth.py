"""The growth rules (thesis, section 2.5.4): one more unit, with the old weights kept."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

from hardwire.device_layout import DeviceLayout
from hardwire.encodings.request import Built
from hardwire.export.modules.base import Weights
from hardwire.networks.base import Net
from hardwire.networks.devices import WiredNet
from hardwire.networks.window import WindowNet, window_names
from hardwire.support.arrays import Array
from hardwire.training.batches import Batch
from hardwire.training.learners import FiniteLearner, Learner, State
from hardwire.training.starts import Chance, assemble

_SMALL = 0.1  # A new weight moves a sum by at most this, so what was learned survives.
_CANDIDATES = 16  # They are trained side by side, at nearly the cost of one.

# The axes of each array that run over the units.
_UNIT_AXES = {
    **dict.fromkeys(("h0", "bias", "w_self", "W_in", "W_read", "W_back"), (0,)),
    **dict.fromkeys(("W", "W_rec", "W_lower"), (0, 1)),
}


def increment(net: Net) -> int:
    """The units that one step of growth adds."""
    return len(net.alphabet) if isinstance(net, WindowNet) else 1


def enlarged(built: Built, chance: Chance) -> Built:
    """The network with one more state unit, or with a window one symbol longer.

    A new weight is small, except among weights that are all fixed, where it is fixed at zero.
    """
    net, fixed = built.net, dict(built.recipe.fixed)
    names = _names(net)
    at, count = len(net.wiring.states) if isinstance(net, WiredNet) else net.units, increment(net)
    name = next(f"h{k}" for k in range(net.units + 1) if f"h{k}" not in net.unit_names)
    names["unit_names"] = (*net.unit_names[:at], name, *net.unit_names[at:])
    arrays, blank = net.weights(), {"h0"}
    if isinstance(net, WiredNet):
        names["wiring"] = replace(net.wiring, states=(*net.wiring.states, name))
    if isinstance(net, WindowNet):
        at, blank = net.input_units, {"h0", "W_in", "W_back"}
        names["unit_names"] = window_names(
            names["alphabet"], names["output_labels"], net.input_window + 1, net.output_window
        )
        del arrays["W_shift"]
    reader = "W_hidden" if "W_hidden" in arrays else "W_out"
    for key, array in arrays.items():
        mask = fixed.get(key, np.full(array.shape, key in blank))
        for axis in (1,) if key == reader else _UNIT_AXES.get(key, ()):
            held = mask.all(axis, keepdims=True) & (mask.shape[axis] > 0 or key in blank)
            held = held.repeat(count, axis)
            array = _spliced(array, chance.within(_SMALL, *held.shape) * ~held, at, axis)
            mask = _spliced(mask, held, at, axis)
        arrays[key] = np.tril(array, -1) if key == "W_lower" else array
        if key in fixed:
            fixed[key] = mask
    recipe = replace(built.recipe, fixed=tuple(fixed.items()))
    return Built(assemble(net.memory, arrays, **names), recipe)


def _names(net: Net) -> dict[str, Any]:
    """The fields that are not weights or sizes."""
    values = {field.name: getattr(net, field.name) for field in fields(net)}
    return {k: v for k, v in values.items() if isinstance(v, str | float | tuple | DeviceLayout)}


def _spliced(array: Array, part: Array, at: int, axis: int) -> Array:
    before, after = np.split(array, [at], axis)
    return np.concatenate([before, part, after], axis)


class Pool(Learner):
    """Cascade-correlation's candidates: units with a self-loop that see the input and the cascade.

    Each learns to raise S = Σ_o |Σ_t v(t) e_o(t)|, where v is its value and e_o is output o's
    error less its mean (Fahlman 1991). Given the signs inside the bars, S is a sum over time, so
    every weight rule applies. A batch shows the pool its inputs, and holds e as its targets.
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
    grown = enlarged(built, chance)
    arrays, symbols = grown.net.weights(), len(built.net.alphabet)
    arrays["W_in"][-1], arrays["W_lower"][-1, :-1] = np.split(found["W"], [symbols])
    arrays["w_self"][-1], arrays["bias"][-1] = found["w_self"], found["bias"]
    return replace(grown, net=assemble("lrsi", arrays, **_names(grown.net)))
