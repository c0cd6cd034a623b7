"""Chen and Wermter's method: classify a word by the parameters of networks that generate it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from hardwire.data.sample import Sample
from hardwire.support.arrays import Floats, Ints
from hardwire.support.errors import HardwireError
from hardwire.training import annealing, feedforward
from hardwire.words import Word, encode


@dataclass(frozen=True, slots=True, kw_only=True)
class Generators:
    """How words become vectors: ``repeats`` fits of ``evaluations`` trials each."""

    alphabet: tuple[str, ...]
    repeats: int
    evaluations: int
    seed: int

    def __post_init__(self) -> None:
        for name, least in (("repeats", 1), ("evaluations", 1), ("seed", 0)):
            value = getattr(self, name)
            whole = isinstance(value, Integral) and not isinstance(value, bool)
            if not whole or not least <= int(value) < 2**63:
                raise HardwireError(f"{name} is {value!r}. Give a whole number, {least} or more.")

    def fit(self, words: Iterable[Word]) -> tuple[Floats, Floats]:
        """The vectors, (words, repeats, parameters), and whether each generates its word."""
        return annealing.fit(
            [encode(word, self.alphabet) for word in words],
            len(self.alphabet) + 1,
            repeats=int(self.repeats),
            evaluations=int(self.evaluations),
            seed=int(self.seed),
        )


@dataclass(frozen=True, slots=True, kw_only=True, eq=False, repr=False)
class GeneratorClassifier:
    """Labels words by a vote over the networks that are fitted to each. Nothing is certified.

    Attributes:
        labels: The labels, the commonest in training first. A tie goes to the earlier one.
        training_accuracy: The share of the training vectors that are classified rightly.
        generating: The share of the training networks that do generate their word.
    """

    labels: tuple[bool | str, ...]
    training_accuracy: float
    generating: float
    _generators: Generators
    _net: feedforward.FeedForward

    @property
    def hidden_units(self) -> int:
        """The width of the feed-forward net."""
        return len(self._net.hidden)

    def votes(self, words: Iterable[Word]) -> Ints:
        """The votes for each label, (words, labels). Each word is annealed anew."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            raise HardwireError(f"{words!r:.60} is not a list of words. Put one word in a list.")
        classes = self._net.classify(self._generators.fit(words)[0])
        return np.asarray((classes[:, :, None] == np.arange(len(self.labels))).sum(axis=1))

    def predict(self, words: Iterable[Word]) -> list[bool | str]:
        """The label with the most votes, for each word."""
        return [self.labels[index] for index in self.votes(words).argmax(axis=1).tolist()]

    def __repr__(self) -> str:
        return (
            f"<GeneratorClassifier with {self.hidden_units} hidden units, "
            f"right on {self.training_accuracy:.0%} of its training vectors>"
        )


def learn(sample: Sample, *, repeats: int, evaluations: int, seed: int) -> GeneratorClassifier:
    """Fit networks to the labelled words of ``sample``, and train a classifier on them."""
    generators = Generators(
        alphabet=sample.alphabet, repeats=repeats, evaluations=evaluations, seed=seed
    )
    said: dict[Word, bool | str] = {}
    for word, label in zip(sample.words, sample.labels, strict=True):
        if label is not None and said.setdefault(word, label) != label:
            raise HardwireError(
                f"the word {list(word)} is labelled both {said[word]!r} and {label!r}. Keep one."
            )
    given = list(said.values())
    labels = sorted(dict.fromkeys(given), key=lambda label: -given.count(label))
    if len(labels) < 2:
        raise HardwireError("learning needs words with at least two different labels.")
    vectors, generating = generators.fit(said)
    classes = [labels.index(label) for label in given]
    net, accuracy = classifier(vectors, classes, np.random.default_rng(seed))
    return GeneratorClassifier(
        labels=tuple(labels),
        training_accuracy=accuracy,
        generating=float(generating.mean()),
        _generators=generators,
        _net=net,
    )


def classifier(
    vectors: Floats, classes: Sequence[int], random: np.random.Generator
) -> tuple[feedforward.FeedForward, float]:
    """A net that gives each word's vectors the word's class, and the share that it gets right."""
    flat, wanted = vectors.reshape(-1, vectors.shape[2]), np.repeat(classes, vectors.shape[1])
    net = feedforward.train(flat, wanted, max(classes) + 1, random)
    return net, float((net.classify(flat) == wanted).mean())
