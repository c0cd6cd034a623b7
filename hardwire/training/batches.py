"""Padded batches of lessons."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from hardwire.training.lessons import Lesson


class Batch(NamedTuple):
    """The fields of some lessons, side by side: (times, words, ...). Padding is zero.

    Attributes:
        inside: 1 at the times that the word has.
        noise: What to add to the units before each step, if anything.
    """

    shown: Tensor
    targets: Tensor
    known: Tensor
    inside: Tensor
    dead: Tensor | None = None
    actions: Tensor | None = None
    noise: Tensor | None = None

    @property
    def words(self) -> int:
        return self.shown.shape[1]

    def shaken(self, units: Tensor, time: int) -> Tensor:
        return units if self.noise is None else units + self.noise[time]

    def at(self, time: int) -> "Batch":
        """The batch of that one time."""
        parts: list[Any] = [None if part is None else part[time : time + 1] for part in self]
        return Batch(*parts)


def batches(lessons: Sequence[Lesson], size: int, dtype: torch.dtype) -> list[Batch]:
    """``lessons`` in their order, ``size`` at a time."""
    return [_padded(lessons[at : at + size], dtype) for at in range(0, len(lessons), size)]


def _padded(lessons: Sequence[Lesson], dtype: torch.dtype) -> Batch:
    lengths = np.array([len(lesson.shown) for lesson in lessons])
    inside = np.arange(lengths.max()) < lengths[:, None]
    fields = {"inside": torch.from_numpy(inside.T.copy()).to(dtype)}
    for name, parts in zip(Lesson._fields, zip(*lessons, strict=True), strict=True):
        if parts[0] is not None:
            table = np.zeros((*inside.shape, *parts[0].shape[1:]), dtype=parts[0].dtype)
            table[inside] = np.concatenate(parts)
            tensor = torch.from_numpy(table.swapaxes(0, 1).copy())
            fields[name] = tensor.long() if name == "shown" else tensor.to(dtype)
    return Batch(**fields)
