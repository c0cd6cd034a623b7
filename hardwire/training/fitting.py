"""One whole run of training: from the words to the best network, with its progress shown."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby

from hardwire.data.sample import Sample
from hardwire.encodings.request import Built
from hardwire.networks.base import Net
from hardwire.support.errors import HardwireError, HardwireWarning
from hardwire.support.progress import progress
from hardwire.training.curve import Epoch
from hardwire.training.lessons import Lesson
from hardwire.training.loop import Schedule, Trainer
from hardwire.training.starts import Chance
from hardwire.training.tasks import Task


@dataclass(frozen=True, slots=True)
class Fit:
    """The network of ``best_epoch``, the whole curve, and how the run ended."""

    built: Built
    best_epoch: int
    curve: tuple[Epoch, ...]
    ending: str


def fit(
    start: Built,
    task: Task,
    words: Sample,
    schedule: Schedule,
    chance: Chance,
    *,
    seed: int,
    on_epoch: Callable[[Epoch], object] | None,
) -> Fit:
    """Train ``start`` on ``words``. ``seed`` is that of ``chance``, for the network's summary."""
    phases = _phases(words, start.net, task)
    _warn_if_sorted(words, schedule)
    with progress("training", schedule.epochs, "epoch") as advance:

        def report(epoch: Epoch) -> None:
            advance(0 if epoch.epoch == 0 else 1)
            if on_epoch is not None:
                on_epoch(epoch)

        trainer = Trainer(schedule, chance, report)
        ending = trainer.run(start, phases)
    if trainer.best is None:
        raise HardwireError("the start's error is not a number. Start from smaller weights.")
    if ending == "diverged":
        message = (
            f"the error is no longer a number (NaN) in epoch {len(trainer.curve):,}, so training "
            "stopped with its best network. Lower the learning rate."
        )
        warnings.warn(message, HardwireWarning, stacklevel=3)
    built, best = trainer.best
    fact = f"trained: {schedule.design}; seed {seed}, epoch {best.epoch}"
    built = replace(built, recipe=replace(built.recipe, facts=(fact,)))
    return Fit(built, best.epoch, tuple(trainer.curve), ending)


def _phases(words: Sample, net: Net, task: Task) -> list[list[Lesson]]:
    """The lessons of each phase, the first phase first."""
    numbers = words.phases or [1] * len(words)
    phases: dict[int, list[Lesson]] = {number: [] for number in sorted(set(numbers))}
    for number, lesson in zip(numbers, task.lessons(words, net), strict=True):
        phases[number].append(lesson)
    return list(phases.values())


def _warn_if_sorted(words: Sample, schedule: Schedule) -> None:
    kinds, stretches = len(set(words.labels)), len(list(groupby(words.labels)))
    if 1 < kinds == stretches and len(words) > 2 * schedule.batch_size and not schedule.shuffle:
        message = "the words are sorted by label, and are presented in that order. Try shuffle."
        warnings.warn(message, HardwireWarning, stacklevel=4)
