"""The generic algorithm of the thesis's Table 2-6: change the weights, and grow when that stalls."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import cycle, islice

import torch

from hardwire import limits
from hardwire.encodings.request import Built
from hardwire.training.batches import Batch, batches
from hardwire.training.blank import Chance
from hardwire.training.curve import Epoch
from hardwire.training.designs import Design
from hardwire.training.growth import Pool, enlarged, recruited
from hardwire.training.learners import Learner, learner_for
from hardwire.training.lessons import Lesson
from hardwire.training.rules import RULES

TUNE = dict(goal=0.01, patience=60, gain=0.9, rounds=6, b2=0.99)
_JUDGED_AT_ONCE = 512
_OUTPUT_ARRAYS = ("W_hidden", "b_hidden", "W_out", "b_out")


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """How to train. ``max_units`` counts all the units, as ``Net.units`` does."""

    design: Design
    epochs: int
    batch_size: int
    learning_rate: float
    noise: float
    max_units: int


class Diverged(Exception):
    """The error or its gradient is no longer a number."""


@dataclass(slots=True)
class Trainer:
    """One run of training. ``best`` and ``curve`` are sound whenever it is stopped."""

    best: Built
    schedule: Schedule
    chance: Chance
    report: Callable[[Epoch], object]
    curve: list[Epoch] = field(default_factory=list)
    best_epoch: int = 0

    def run(self, phases: Sequence[Sequence[Lesson]]) -> str:
        """Train on the first phase, then on the first two, and so on. Say how it ended."""
        try:
            with _one_thread():
                return self._run(phases)
        except KeyboardInterrupt:
            return "interrupted"
        except Diverged:
            return "diverged"

    def _run(self, phases: Sequence[Sequence[Lesson]]) -> str:
        built, schedule, dtype = self.best, self.schedule, getattr(torch, self.best.net.dtype)
        lessons = [lesson for phase in phases for lesson in phase]
        ticks = max(len(lesson.shown) for lesson in lessons)
        words = min(len(lessons), max(schedule.batch_size, _JUDGED_AT_ONCE))
        limits.DENSE.check(ticks * words * built.net.units, "a batch of these words")
        everything, count = batches(lessons, _JUDGED_AT_ONCE, dtype), 0
        for number, phase in enumerate(phases):
            count += len(phase)
            presented = batches(lessons[:count], schedule.batch_size, dtype)
            # Each phase may use an equal share of the epochs that are left.
            done = max(len(self.curve) - 1, 0)
            last = done + (schedule.epochs - done) // (len(phases) - number)
            while True:
                may_grow = schedule.design.growth != "fixed" and built.net.units < schedule.max_units
                learner = self._learner(built)
                ending = self._stage(learner, presented, everything, count, last, may_grow)
                built = replace(built, net=learner.module.to_net())
                if ending != "stalled":
                    break
                if schedule.design.is_cascade_correlation:
                    built = recruited(built, presented, self.chance, self._teach)
                else:
                    built = enlarged(built, self.chance)
                self._fixed = built.recipe
        return ending
