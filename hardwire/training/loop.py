"""The thesis's generic algorithm (Table 2-6): change the weights, and grow when that stalls."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import torch
from torch import Tensor

from hardwire.encodings.request import Built
from hardwire.support import limits
from hardwire.training.batches import Batch, batches
from hardwire.training.correlation import Pool, recruited
from hardwire.training.curve import Epoch
from hardwire.training.designs import Design
from hardwire.training.growth import Addition, enlarged
from hardwire.training.learners import Learner
from hardwire.training.lessons import Lesson
from hardwire.training.memories import learner_for, trainable
from hardwire.training.rules import RULES
from hardwire.training.starts import Chance
from hardwire.training.threads import one_thread

# `reproduce designs` measures how well the next four do.
_PATIENCE = 60  # Updates without a fall of a tenth in the error, after which a network grows.
_OUTPUT_PATIENCE = 15  # The same in cascade-correlation, where only the output function learns.
_POOL_UPDATES = 150
_BETAS = 0.9, 0.99  # A short memory for the gradient's size, which falls as the units saturate.

_GROWTH_STEPS = 16  # The most that a network grows by, unless it is given a size to stop at.
_JUDGED_AT_ONCE = 512
_TICK_COST = 1000  # Autograd's record of one tick takes as much memory as this many units do.
_OUTPUT_ARRAYS = ("W_hidden", "b_hidden", "W_out", "b_out")


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """How to train. ``max_units`` counts all the units, as ``Net.units`` does."""

    design: Design
    epochs: int
    batch_size: int
    learning_rate: float
    noise: float
    shuffle: bool
    max_units: int


def usual_max_units(built: Built) -> int:
    return built.net.units + _GROWTH_STEPS * _addition(built).count


def _addition(built: Built) -> Addition:
    return trainable(built.net.memory).addition(built.net)


class Best(NamedTuple):
    built: Built
    epoch: Epoch


class _Diverged(Exception):
    """The error or its gradient is no longer a number."""


@dataclass(slots=True)
class _Plateau:
    """Notices when ``patience`` updates have not lowered a measure by a tenth."""

    patience: int
    level: float = math.inf
    waited: int = 0

    def reached(self, measure: float, updates: int) -> bool:
        self.waited += updates
        if measure < 0.9 * self.level:
            self.level, self.waited = measure, 0
        return self.waited >= self.patience


@dataclass(slots=True)
class Trainer:
    """One run of training. ``best`` and ``curve`` are sound whenever it is stopped."""

    schedule: Schedule
    chance: Chance
    report: Callable[[Epoch], object]
    curve: list[Epoch] = field(default_factory=list)
    best: Best | None = None

    def run(self, built: Built, phases: Sequence[Sequence[Lesson]]) -> str:
        """Train on the first phase, then on the first two, and so on. Say how it ended."""
        try:
            with one_thread(), torch.enable_grad():
                return self._run(built, phases)
        except KeyboardInterrupt:
            if self.best is None:
                raise
            return "interrupted"
        except _Diverged:
            return "diverged"

    def _run(self, built: Built, phases: Sequence[Sequence[Lesson]]) -> str:
        schedule, dtype = self.schedule, getattr(torch, built.net.dtype)
        lessons = [lesson for phase in phases for lesson in phase]
        everything = batches(lessons, self._judged_at_once(lessons, built), dtype)
        if not built.net.units and schedule.design.is_cascade_correlation:
            # The first unit can be made at once. Until then only the outputs' biases could learn,
            # and they do not change the centred error that a candidate follows.
            built = self._grown(built, phases[0])
        self._record(built, learner_for(built), everything, 1)
        count, ending = 0, "exhausted"
        for number, phase in enumerate(phases, 1):
            count += len(phase)
            # Each phase may use an equal share of the epochs that are left.
            done = self.curve[-1].epoch
            last = done + (schedule.epochs - done) // (len(phases) - number + 1)
            while True:
                built, ending = self._stage(built, lessons[:count], everything, number, last)
                if ending != "stalled":
                    break
                built = self._grown(built, lessons[:count])
        return ending

    def _grown(self, built: Built, lessons: Sequence[Lesson]) -> Built:
        if not self.schedule.design.is_cascade_correlation:
            return enlarged(built, _addition(built), self.chance)
        presented = batches(lessons, self.schedule.batch_size, getattr(torch, built.net.dtype))
        return recruited(built, presented, self.chance, self._teach)

    def _judged_at_once(self, lessons: Sequence[Lesson], built: Built) -> int:
        ticks, size = max(len(lesson.shown) for lesson in lessons), self.schedule.batch_size
        width = max(built.net.units, len(built.net.output_labels))
        limits.BATCH.check(
            ticks * max(min(size, len(lessons)) * width, _TICK_COST),
            f"a batch with a run of {ticks - 1:,} ticks (use shorter words, or a smaller batch)",
        )
        return min(max(limits.BATCH.value // (ticks * width), 1), max(size, _JUDGED_AT_ONCE))

    def _stage(
        self,
        built: Built,
        lessons: Sequence[Lesson],
        everything: Sequence[Batch],
        phase: int,
        last: int,
    ) -> tuple[Built, str]:
        """Change the weights until ``lessons`` are learned, epoch ``last`` ends, or that stalls."""
        schedule, learner, ending = self.schedule, learner_for(built), "exhausted"
        plateau = _Plateau(_PATIENCE)
        if schedule.design.is_cascade_correlation:
            plateau = _Plateau(_OUTPUT_PATIENCE)
            for name, weight in learner.module.named_parameters():
                weight.requires_grad_(name.startswith(_OUTPUT_ARRAYS))
            learner.noisy.zero_()  # A frozen unit cannot adapt to noise. It had it in the pool.
        room = built.net.units + _addition(built).count <= schedule.max_units
        optimiser = self._optimiser(learner)
        presented = batches(lessons, schedule.batch_size, learner.noisy.dtype)
        for epoch in range(self.curve[-1].epoch, last):
            if schedule.shuffle:
                mixed = [lessons[at] for at in self.chance.random.permutation(len(lessons))]
                presented = batches(mixed, schedule.batch_size, learner.noisy.dtype)
            # The rate falls to zero over the second half, so that the last epochs settle.
            share = min(2 * (1 - epoch / schedule.epochs), 1)
            optimiser.param_groups[0]["lr"] = share * schedule.learning_rate
            self._present(learner, optimiser, presented)
            error, accuracy = self._record(built, learner, everything, phase, len(lessons))
            if accuracy == 1 and self._is_steady(learner, everything, len(lessons), error):
                ending = "learned"
                break
            stalled = plateau.reached(error, len(presented)) and epoch + 1 < last
            if stalled and room and schedule.design.growth != "fixed":
                ending = "stalled"
                break
        return replace(built, net=learner.module.to_net()), ending

    def _is_steady(
        self, learner: Learner, judged: Sequence[Batch], count: int, error: float
    ) -> bool:
        """Whether the error is small, even with noise. Then long words tend to be right too."""
        if error <= learner.goal and self.schedule.noise:
            error = _mean(_measure(learner, [self._shaken(learner, b) for b in judged]), count)[0]
        return error <= learner.goal

    def _record(
        self, built: Built, learner: Learner, judged: Sequence[Batch], phase: int, count: int = 1
    ) -> tuple[float, float]:
        """Extend the curve. Give the error and the accuracy on the first ``count`` words."""
        measures = _measure(learner, judged)
        epoch = Epoch(len(self.curve), *_mean(measures, None), built.net.units, phase)
        finite = all(weight.isfinite().all() for weight in learner.parameters())
        if not (finite and math.isfinite(epoch.error)):
            raise _Diverged
        self.curve.append(epoch)
        if self.best is None or learner.merit(epoch) > learner.merit(self.best.epoch):
            self.best = Best(replace(built, net=learner.module.to_net()), epoch)
        self.report(epoch)
        return _mean(measures, count)

    def _optimiser(self, learner: Learner) -> torch.optim.Adam:
        rate = self.schedule.learning_rate
        return torch.optim.Adam(learner.parameters(), rate, _BETAS, fused=True)

    def _present(
        self, learner: Learner, optimiser: torch.optim.Adam, given: Sequence[Batch]
    ) -> None:
        """One pass, with a change of the weights after each batch."""
        rule, parameters = RULES[self.schedule.design.rule], learner.parameters()
        learner.module.train()
        for batch in given:
            optimiser.zero_grad()
            rule(learner, self._shaken(learner, batch))
            # A gradient through many steps can explode. Allow it a length of 1 for each target.
            most = max(int(batch.known.count_nonzero()), batch.words)
            if not torch.nn.utils.clip_grad_norm_(parameters, most).isfinite():
                raise _Diverged
            optimiser.step()

    def _shaken(self, learner: Learner, batch: Batch) -> Batch:
        if not self.schedule.noise:
            return batch
        noise = self.chance.random.standard_normal((*batch.known.shape, len(learner.noisy)))
        return batch._replace(
            noise=self.schedule.noise * learner.noisy.new_tensor(noise) * learner.noisy
        )

    def _teach(self, pool: Pool, pooled: Sequence[Batch]) -> None:
        optimiser = self._optimiser(pool)
        for _ in range(math.ceil(_POOL_UPDATES / len(pooled))):
            pool.correlate(pooled)
            self._present(pool, optimiser, pooled)


@torch.no_grad()
def _measure(learner: Learner, judged: Sequence[Batch]) -> Tensor:
    """Each word's error, number of targets and of wrong outputs, as the network really runs."""
    learner.module.eval()
    weights, columns = learner.weights(), []
    for batch in judged:
        errors, right = learner.judge(learner.unroll(batch, weights, learner.step), batch, weights)
        known = batch.known > 0
        totals = errors.where(known, 0).sum(0), known.sum(0), (known & ~right).sum(0)
        columns.append(torch.stack([total.double() for total in totals]))
    return torch.cat(columns, 1)


def _mean(measures: Tensor, count: int | None) -> tuple[float, float]:
    """The error for each target and the accuracy, on the first ``count`` words."""
    errors, targets, wrong = measures[:, :count]
    return float(errors.sum() / targets.sum()), float((wrong == 0).double().mean())
