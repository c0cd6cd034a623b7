"""What a network is shown at each time of a word, and what it should answer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hardwire.data.sample import Label, Sample
from hardwire.networks.base import Net
from hardwire.networks.devices import DeviceNet
from hardwire.networks.stack import StackNet
from hardwire.simulation.devices import DiscreteExecution
from hardwire.support import limits
from hardwire.support.arrays import Array, Bools, Ints
from hardwire.support.errors import HardwireError, listing
from hardwire.words import Word, encode, spell

_ACTIONS = {"push": 1.0, "pop": -1.0, "keep": 0.0}
MOST_MOVES = 10_000  # Of a machine that is being imitated. Autograd keeps every tick.


class Lesson(NamedTuple):
    """One word. Each array has a row for each time, and at time 0 nothing has been shown yet.

    Attributes:
        shown: The symbol that leads to this time. For a tape network, one for each device.
        targets: What each output should be.
        known: Whether there is a target at this time.
        dead: Whether no continuation can be accepted.
        actions: What the stack should do: 1 to push, -1 to pop, or 0.
    """

    shown: Ints
    targets: Array
    known: Bools
    dead: Bools | None = None
    actions: Array | None = None


def label_name(label: Label) -> str | None:
    """A sample's label as a network's output label."""
    if isinstance(label, bool):
        return "accept" if label else "reject"
    return label


def labelling(sample: Sample, net: Net) -> Iterator[Lesson]:
    """Each word's label, and its prefixes' if the sample has them."""
    index = {label: number for number, label in enumerate(net.output_labels)}
    for number, word in enumerate(sample.words):
        said = [None] * len(word) + [sample.labels[number]]
        known = np.array([label is not None for label in said])
        if sample.outputs is not None:
            # Among a transducer's outputs, None is not "unknown" but "no output".
            said = list(sample.outputs[number])
            if sample.labels[number] is not None:
                said[-1] = sample.labels[number]
            known = np.array([label is not None or None in index for label in said])
        targets = np.zeros((len(said), len(index)), dtype=bool)
        for time in np.flatnonzero(known):
            if (name := label_name(said[time])) not in index:
                raise HardwireError(
                    f"word {number} has the label {name!r}, but the network's outputs are "
                    f"{listing(net.output_labels)}."
                )
            targets[time, index[name]] = True
        dead = None if sample.dead is None else np.array(sample.dead[number])
        yield Lesson(np.append(0, encode(word, net.alphabet)), targets, known, dead)


def labelling_at_the_end(sample: Sample, net: StackNet) -> Iterator[Lesson]:
    """A stack network is shown the end of the word too, and gives its one verdict after that."""
    for number, lesson in enumerate(labelling(sample, net)):
        yield _with_end(lesson, net, sample.actions[number] if sample.actions else None)


def _with_end(lesson: Lesson, net: StackNet, actions: tuple[str, ...] | None) -> Lesson:
    symbols = np.array([net.wiring.devices[0].symbols.index(s) for s in net.alphabet])
    last = np.arange(len(lesson.shown) + 1) == len(lesson.shown)
    return Lesson(
        shown=np.append(symbols[lesson.shown], 0),
        targets=last[:, None] & lesson.targets[-1],
        known=last & lesson.known[-1],
        dead=None if lesson.dead is None else np.append(lesson.dead, lesson.dead[-1]),
        actions=None if actions is None else np.array([0, *map(_ACTIONS.get, actions), 0.0]),
    )


def predicting(sample: Sample, net: Net) -> Iterator[Lesson]:
    """The target after each prefix is the next symbol, or the end (thesis, section 6.4.5)."""
    choices = np.arange(len(net.alphabet) + 1)
    for word in sample.words:
        letters = encode(word, net.alphabet)
        targets = np.append(letters, choices[-1])[:, None] == choices
        yield Lesson(np.append(0, letters), targets, np.ones(len(targets), dtype=bool))


def commands(net: DeviceNet) -> slice:
    """The units that halt the network or command a device."""
    return slice(len(net.wiring.states), net.ports[-1].write + net.ports[-1].writes)


def imitating(sample: Sample, teacher: DeviceNet) -> Iterator[Lesson]:
    """What a wired network reads and commands at each tick. Its states are not shown."""
    made: dict[Word, Lesson] = {}
    ticks = 0
    for word in sample.words:
        if word not in made:
            made[word] = _demonstration(teacher, word)
        ticks += len(made[word].shown)
        limits.SAMPLE.check(ticks, "the machine's runs on these words")
        yield made[word]


def _demonstration(teacher: DeviceNet, word: Word) -> Lesson:
    execution, outputs = DiscreteExecution(teacher, word), commands(teacher)
    shown, targets = [(0,) * len(teacher.ports)], [teacher.h0[outputs]]
    while execution.ending() is None:
        if execution.ticks == MOST_MOVES * teacher.ticks:
            raise HardwireError(
                f"the machine is still running after {MOST_MOVES:,} moves on the word "
                f"{spell(word, teacher.alphabet)!r}. Train on words on which it halts sooner."
            )
        with np.errstate(over="ignore"):
            execution.tick()
        shown.append(execution.shown)
        targets.append(execution.recent[-1][outputs])
    return Lesson(np.array(shown), np.array(targets) > 0.5, np.arange(len(shown)) > 0)
