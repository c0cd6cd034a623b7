"""What words teach a network, and how the network is then marked."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np

from hardwire.automata.finite import Mealy, Moore, lower
from hardwire.automata.machine import Machine
from hardwire.automata.stochastic import StochasticDFA, distributions
from hardwire.automata.turing import TuringMachine
from hardwire.data.sample import Label, Sample
from hardwire.device_layout import DeviceLayout
from hardwire.encodings import tape
from hardwire.encodings.request import Request
from hardwire.networks.base import FiniteNet, Net
from hardwire.networks.devices import DeviceNet
from hardwire.networks.predictor import PredictorNet
from hardwire.networks.stack import StackNet
from hardwire.networks.tape import TapeNet
from hardwire.results import ACCEPTOR_LABELS
from hardwire.simulation import devices, predictor
from hardwire.simulation.finite import last_labels
from hardwire.support.errors import HardwireError
from hardwire.training import lessons
from hardwire.training.lessons import MOST_MOVES, Lesson, label_name
from hardwire.words import Word, encode, encode_many

Labels = tuple[str | None, ...]


def output_labels(words: Sample, machine: Machine | None) -> Labels:
    """An acceptor's two labels, or a transducer's outputs and then None."""
    if isinstance(machine, Moore | Mealy):
        return lower(machine).labels
    said = {label for row in (words.labels, *(words.outputs or ())) for label in row}
    outputs = sorted(label for label in said if isinstance(label, str))
    return (*outputs, None) if outputs else ACCEPTOR_LABELS


class Task:
    """The usual task: to give the label of each word, and of each prefix if the sample has them.

    Attributes:
        machine: What the words are drawn from and marked by, if there is one.
        mix: The mix of words to draw, if it is not a balance of the labels.
        labels_prefixes: Whether the drawn words get a label for every prefix.
        needs: For a message, what a word must have in order to teach anything.
        test_count: How many test words to draw.
        wiring: The devices and endings that a new network must have, if the task decides them.
    """

    mix: str | None = None
    labels_prefixes = True
    needs = "a label"
    test_count = 500
    wiring: DeviceLayout | None = None

    def __init__(self, machine: Machine | None) -> None:
        self.machine = machine

    def require_sampling(self, keywords: Mapping[str, Any]) -> None:
        """Refuse the keywords of ``sample`` that ask for labels which this task cannot use."""
        if keywords.get("actions"):
            raise HardwireError("push and pop labels teach only a cpa. Leave out actions.")

    def instructive(self, words: Sample) -> list[int]:
        """The places of the words that have something to teach."""
        along = words.outputs or [()] * len(words)
        if any(isinstance(label, str) for row in along for label in row):
            return list(range(len(words)))  # Among a transducer's outputs, None is a label too.
        return [at for at in range(len(words)) if {words.labels[at], *along[at]} != {None}]

    def can_mark(self, label: Label) -> bool:
        """Whether a test word with this label has a right answer."""
        return label is not None

    def alphabet(self, words: Sample) -> tuple[str, ...]:
        """A new network's symbols. A Turing machine has more on its tape than in its input."""
        if self.machine is None or isinstance(self.machine, TuringMachine):
            return words.alphabet
        return self.machine.alphabet

    def output_labels(self, words: Sample) -> Labels:
        """A new network's outputs."""
        return output_labels(words, self.machine)

    def word_labels(self, net: Net) -> Labels:
        """The labels that ``net`` can give to a word."""
        return net.output_labels

    def require_start(self, net: Net) -> None:
        """Refuse a given network that cannot learn this task."""

    def lessons(self, words: Sample, net: Net) -> Iterator[Lesson]:
        return lessons.labelling(words, net)

    def marks(self, net: Net, words: Sample) -> list[bool]:
        """Whether ``net`` is right on each word, when it is really run."""
        said = last_labels(cast(FiniteNet, net), *encode_many(words.words, net.alphabet)).tolist()
        pairs = zip(said, words.labels, strict=True)
        return [net.output_labels[output] == label_name(label) for output, label in pairs]

    def probability_error(self, net: Net, words: Iterable[Word]) -> float | None:
        """The largest error of a probability on ``words``, if the outputs are probabilities."""
        return None

    @property
    def is_comparable(self) -> bool:
        """Whether the network's outputs are of the kind that the machine gives."""
        return True


class StackTask(Task):
    """To accept or reject each word, once it has ended."""

    labels_prefixes = False

    def require_sampling(self, keywords: Mapping[str, Any]) -> None:
        """It can use every kind of label."""

    def instructive(self, words: Sample) -> list[int]:
        return [at for at, label in enumerate(words.labels) if label is not None]

    def output_labels(self, words: Sample) -> Labels:
        return _only_verdicts(StackNet.memory, super().output_labels(words))

    def lessons(self, words: Sample, net: Net) -> Iterator[Lesson]:
        return lessons.labelling_at_the_end(words, cast(StackNet, net))

    def marks(self, net: Net, words: Sample) -> list[bool]:
        pairs = zip(words.words, words.labels, strict=True)
        return [_verdict(cast(StackNet, net), word) == label for word, label in pairs]

    @property
    def is_comparable(self) -> bool:
        return not isinstance(self.machine, Moore | Mealy)


class TapeTask(Task):
    """To give, at each tick, the commands of the ``teacher``: the machine's compiled network."""

    machine: Machine
    labels_prefixes = False
    test_count = 100  # The runs are long.

    def __init__(self, machine: Machine | None) -> None:
        if machine is None:
            raise HardwireError(
                "a ctm learns from a machine's moves, which labelled words do not show. "
                "Give a machine."
            )
        super().__init__(machine)
        candidates = tape.build(cast(Any, machine), Request(memory=TapeNet.memory, dtype="float32"))
        self.teacher = cast(TapeNet, next(candidates).net)
        self.wiring = self.teacher.wiring

    def instructive(self, words: Sample) -> list[int]:
        return list(range(len(words)))

    def can_mark(self, label: Label) -> bool:
        return True

    def alphabet(self, words: Sample) -> tuple[str, ...]:
        return self.machine.alphabet

    def output_labels(self, words: Sample) -> Labels:
        return _only_verdicts(TapeNet.memory, super().output_labels(words))

    def require_start(self, net: Net) -> None:
        ours, theirs = cast(TapeNet, net).wiring, self.teacher.wiring
        if (ours.devices, ours.endings) != (theirs.devices, theirs.endings):
            raise HardwireError(
                "the start has other symbols or halting states than this machine. "
                "Start from a network that was made for it."
            )

    def lessons(self, words: Sample, net: Net) -> Iterator[Lesson]:
        if words.dead or words.actions:
            raise HardwireError("a ctm is shown every move. Leave out the dead and action labels.")
        return lessons.imitating(words, self.teacher)

    def marks(self, net: Net, words: Sample) -> list[bool]:
        return [self._imitates(cast(TapeNet, net), word) for word in words.words]

    def _imitates(self, net: TapeNet, word: Word) -> bool:
        """It must also leave a Turing machine's tapes, after as many moves."""
        if not isinstance(self.machine, TuringMachine):
            return _verdict(net, word) == self.machine.run(word).accept
        wanted = self.machine.run(word, max_steps=MOST_MOVES)
        try:
            found = devices.run(net, word, wanted.steps or 0)
        except HardwireError:  # It made up a symbol.
            return False
        return replace(found, state=None) == replace(wanted, state=None)


class PredictionTask(Task):
    """To give the chances of the next symbol. A word with no label counts as accepted."""

    needs = "the label accepted, or none"
    test_count = 100  # Each word is marked at every symbol.

    def __init__(self, machine: Machine | None) -> None:
        super().__init__(machine)
        self.mix = "generated" if isinstance(machine, StochasticDFA) else "accepted"

    def require_sampling(self, keywords: Mapping[str, Any]) -> None:
        super().require_sampling(keywords)
        if keywords.get("dead"):
            raise HardwireError("a predictor sees no dead prefix. Leave out dead.")

    def instructive(self, words: Sample) -> list[int]:
        return [at for at, label in enumerate(words.labels) if label is not False]

    def can_mark(self, label: Label) -> bool:
        return True

    def output_labels(self, words: Sample) -> Labels:
        return (*self.alphabet(words), None)

    def word_labels(self, net: Net) -> Labels:
        return ACCEPTOR_LABELS

    def lessons(self, words: Sample, net: Net) -> Iterator[Lesson]:
        return lessons.predicting(words, net)

    def marks(self, net: Net, words: Sample) -> list[bool]:
        said = [predictor.run(cast(PredictorNet, net), word).accept for word in words.words]
        pairs = zip(said, words.labels, strict=True)
        return [accepts == (label is not False) for accepts, label in pairs]

    def probability_error(self, net: Net, words: Iterable[Word]) -> float | None:
        """It is measured after each prefix that a stochastic machine can generate."""
        machine, net = self.machine, cast(PredictorNet, net)
        if not isinstance(machine, StochasticDFA):
            return None
        table, truth, worst = lower(machine), distributions(machine), 0.0
        columns = [(*machine.alphabet, None).index(label) for label in net.output_labels]
        for word in set(words):
            states = np.array(table.walk(encode(word, machine.alphabet)))
            alive = states < len(truth)
            said = net.probabilities(predictor.scores(net, encode(word, net.alphabet)))
            errors = said[alive].astype(np.float64) - truth[states[alive]][:, columns]
            worst = max(worst, float(abs(errors).max()))
        return worst

    @property
    def is_comparable(self) -> bool:
        return isinstance(self.machine, StochasticDFA)


def _only_verdicts(memory: str, labels: Labels) -> Labels:
    if labels != ACCEPTOR_LABELS:
        raise HardwireError(f"a {memory} only accepts or rejects. Use a finite memory.")
    return labels


def _verdict(net: DeviceNet, word: Word) -> bool | None:
    try:
        return devices.run(net, word).accept
    except HardwireError:  # It did not halt.
        return None
