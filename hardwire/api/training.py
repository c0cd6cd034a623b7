"""The result of a training run, and how it prints."""

from dataclasses import dataclass

from hardwire.api.network import Network
from hardwire.data.sample import Sample
from hardwire.support.display import Displayable
from hardwire.training.curve import Epoch, curve_lines, percent
from hardwire.training.designs import Design

_ENDINGS = {
    "learned": "learned the training words by epoch {}",
    "exhausted": "ended at the last epoch, {}",
    "interrupted": "interrupted after epoch {}",
    "diverged": "stopped after epoch {}, because the error is no longer a number",
}


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Training(Displayable):
    """What ``train`` gives. ``print`` shows the curve and a summary. Nothing here is proved.

    Attributes:
        network: The network of ``best_epoch``: the most accurate, and then of the least error.
        design: The ``memory``, ``output_layers``, ``rule`` and ``growth`` that were used.
        curve: The ``epoch``, ``error``, ``accuracy``, ``units`` and ``phase`` after each epoch,
            on the training words. Epoch 0 is the start.
        ending: ``learned``, ``exhausted`` (no epoch was left), ``interrupted`` or ``diverged``.
        words: The training words.
        test: The test words, if there are any.
        test_accuracy: The share of ``test`` that is right. None if it was not measured.
        probability_error: For a predictor of a stochastic machine, the largest error of a
            probability after any possible prefix of ``words`` or ``test``.
    """

    network: Network
    design: Design
    curve: tuple[Epoch, ...]
    best_epoch: int
    ending: str
    words: Sample
    test: Sample | None
    test_accuracy: float | None = None
    probability_error: float | None = None

    def __repr__(self) -> str:
        return f"<Training, {self.ending} at epoch {self.curve[-1].epoch}: {self.network!r}>"

    def __str__(self) -> str:
        last, best = self.curve[-1].epoch, self.curve[self.best_epoch]
        lines = [str(self.design), *curve_lines(self.curve, self.best_epoch)]
        lines.append(_ENDINGS[self.ending].format(f"{last:,}"))
        lines.append(f"training: {percent(best.accuracy)} of {_extent(self.words)}")
        if self.test is None or self.test_accuracy is None:
            cause = "no word was held out" if self.test is None else "it was interrupted"
            return "\n".join([*lines, f"test: none, because {cause}"])
        lines.append(f"test: {percent(self.test_accuracy)} of {_extent(self.test)}")
        if self.probability_error is not None:
            lines.append(
                f"largest error of a probability on those words: {self.probability_error:.3g}"
            )
        return "\n".join(lines)

    def _scene(self) -> dict[str, object]:
        return {**self.network._scene(), "training": self}


def _extent(words: Sample) -> str:
    lengths = [len(word) for word in words.words]
    return f"{len(words):,} words of length {min(lengths):,} to {max(lengths):,}"
