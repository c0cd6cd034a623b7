"""Training any of the thesis's designs, on a machine or on labelled words."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from hardwire.api import course
from hardwire.api.compile import compile
from hardwire.api.machines import as_machine, has_room
from hardwire.api.network import Network
from hardwire.api.predictor import Predictor
from hardwire.automata.finite import Mealy, Moore
from hardwire.automata.machine import Machine, kind_of
from hardwire.automata.stochastic import StochasticDFA
from hardwire.display import Displayable
from hardwire.encodings.request import Built, Recipe
from hardwire.errors import (
    HardwireError,
    HardwireWarning,
    listing,
    require_choice,
    require_number,
    require_whole,
)
from hardwire.export.bundle import bare, wrap
from hardwire.extras import require
from hardwire.formats.samples.sample import Sample
from hardwire.memories import DEFAULT_MEMORY
from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.base import Net
from hardwire.networks.devices import DeviceNet
from hardwire.networks.floats import dtype_name
from hardwire.progress import progress
from hardwire.results import ACCEPTOR_LABELS
from hardwire.training import lessons, starts
from hardwire.training.curve import Epoch
from hardwire.training.designs import WINDOWS, WIRED, Design, choose, usual_settings

_DTYPES = ("float32", "float64")
_GROWTH_STEPS = 16
_CURVE_ROWS = 10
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
        shown = sorted({*np.linspace(0, last, _CURVE_ROWS).round().astype(int), best.epoch})
        lines = [str(self.design), "epoch     error  accuracy  units"]
        lines += [
            f"{e.epoch:5}  {e.error:8.4f}  {_percent(e.accuracy):>8}  {e.units:5}"
            + "  kept" * (e is best)
            for e in (self.curve[at] for at in shown)
        ]
        lines.append(_ENDINGS[self.ending].format(f"{last:,}"))
        lines.append(f"training: {_percent(best.accuracy)} of {_extent(self.words)}")
        if self.test is None or self.test_accuracy is None:
            cause = "no word was held out" if self.test is None else "it was interrupted"
            return "\n".join([*lines, f"test: none, because {cause}"])
        lines.append(f"test: {_percent(self.test_accuracy)} of {_extent(self.test)}")
        if self.probability_error is not None:
            lines.append(
                f"largest error of a probability on those words: {self.probability_error:.3g}"
            )
        return "\n".join(lines)


def _percent(share: float) -> str:
    """Rounded down, so that 100% means every word."""
    return f"{int(1000 * share + 1e-9) / 10:.1f}%"


def _extent(words: Sample) -> str:
    lengths = [len(word) for word in words.words]
    return f"{len(words):,} words of length {min(lengths):,} to {max(lengths):,}"


def train(
    source: object,
    design: str | None = None,
    *,
    memory: str | None = None,
    output_layers: int | None = None,
    rule: str | None = None,
    growth: str | None = None,
    start: Network | None = None,
    words: Sample | None = None,
    test: Sample | None = None,
    hold_out: float | None = None,
    units: int | None = None,
    window: int | None = None,
    max_units: int | None = None,
    activation: str | None = None,
    dtype: str | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    noise: float | None = None,
    shuffle: bool = False,
    seed: int = 0,
    on_epoch: Callable[[Epoch], object] | None = None,
    **sampling: Any,
) -> Training:
    """Train a network, and test it on longer words. The same arguments give the same weights.

    Ctrl-C ends the training, and so does an error that is no longer a number. The best network
    so far is returned all the same, and ``ending`` says what happened.

    Args:
        source: A machine, or a ``Sample`` of labelled words.
        design: One of the thesis's eleven, such as ``srn`` or ``rcc``. The next four keywords
            change it, or the usual design for the source.
        memory: Any of the thesis's seven, or ``predictor`` for the chances of the next symbol.
        output_layers: 0, 1 or 2.
        rule: ``bptt``, ``rtrl``, ``teacher-forcing``, ``truncated``, ``auto-associative``,
            ``auto-associative-joint`` or ``stack``.
        growth: ``fixed`` or ``incremental``.
        start: A network to go on from, such as a ``hint``. Its fixed weights stay fixed.
        words: With a machine, the words to train on instead of drawn ones.
        test: The words to test on, instead of longer ones that are drawn or held out.
        hold_out: Without a machine or ``test``, the share of the words to keep for the test. The
            longest are kept. The default is 0.2.
        units: The state units to begin with. For a window, the units of the hidden layer.
        window: How many symbols a ``wit`` holds, and also how many outputs a ``ciir`` does.
        max_units: The size at which growth stops.
        activation: ``sigmoid`` (the default), ``tanh`` or ``relu``.
        dtype: ``float32`` (the default) or ``float64``.
        epochs: The most passes over the words.
        batch_size: The words for each change of the weights.
        learning_rate: Adam's step size.
        noise: The standard deviation of what is added to the state at each step of training.
            It pushes the units to saturate, so that long words are right too.
        shuffle: Present the words in a new order each epoch, not in the sample's.
        on_epoch: Called with each entry of the curve as it is made.
        sampling: Keywords of ``sample``, such as ``count``, ``max_length``, ``order`` or ``dead``.
    """
    require("torch", "training")
    if isinstance(source, Sample):
        _refuse("a source that is a sample", words=words)
        machine, words = None, source
    else:
        machine = as_machine(source)
    choices = {"memory": memory, "output_layers": output_layers, "rule": rule, "growth": growth}
    given = None if start is None else Built(bare(start), Recipe(fixed=start._recipe.fixed))
    chosen = _design(design, choices, machine, words, given)
    settings = _settings(
        chosen, epochs=epochs, batch_size=batch_size, learning_rate=learning_rate, noise=noise
    )
    if chosen.growth == "fixed":
        _refuse("a network of fixed size", max_units=max_units)
    seed, dtype = require_whole("seed", seed), None if dtype is None else dtype_name(dtype)
    words, test = _course(machine, chosen, words, test, hold_out, seed, sampling)

    chance = starts.Chance(np.random.default_rng(seed))
    teacher = _teacher(machine, chosen, given)
    if given is None:
        built = _blank(chosen, machine, words, teacher, chance, units, window, activation, dtype)
    else:
        _refuse("a given start", units=units, window=window, activation=activation)
        built = starts.resumed(replace(given, net=_trainable(given.net, dtype)), chosen)
    for name, sample in (("the sample", words), ("the test", test)):
        if sample is not None:
            course.require_fit(wrap(built.net), sample, name)
    phases = _phases(words, built.net, teacher)
    _warn_if_sorted(words, settings["batch_size"], shuffle)

    from hardwire.training.growth import increment
    from hardwire.training.loop import Schedule, Trainer

    most = built.net.units + _GROWTH_STEPS * increment(built.net)
    if max_units is not None:
        most = require_whole("max_units", max_units, built.net.units or 1)
    schedule = Schedule(design=chosen, shuffle=bool(shuffle), max_units=most, **settings)
    with progress("training", schedule.epochs, "epoch") as advance:

        def report(epoch: Epoch) -> None:
            advance(int(epoch.epoch > 0))
            if on_epoch is not None:
                on_epoch(epoch)

        trainer = Trainer(schedule, chance, report)
        ending = trainer.run(built, phases)
    if trainer.best is None:
        raise HardwireError("the start's error is not a number. Start from smaller weights.")
    if ending == "diverged":
        message = (
            f"the error is no longer a number (NaN) in epoch {len(trainer.curve):,}, so training "
            "stopped with its best network. Lower the learning rate."
        )
        warnings.warn(message, HardwireWarning, stacklevel=2)
    built, best = trainer.best
    recipe = replace(built.recipe, facts=(f"trained: {chosen}; seed {seed}, epoch {best.epoch}",))
    training = Training(
        network=wrap(built.net, machine if _comparable(built.net, machine) else None, recipe),
        design=chosen,
        curve=tuple(trainer.curve),
        best_epoch=best.epoch,
        ending=ending,
        words=words,
        test=test,
    )
    try:
        return training if ending == "interrupted" else _tested(training, machine)
    except KeyboardInterrupt:
        return replace(training, ending="interrupted")


def _refuse(subject: str, **keywords: object) -> None:
    for name, value in keywords.items():
        if value is not None:
            raise HardwireError(f"{name} does not apply to {subject}. Leave it out.")


def _design(
    name: str | None,
    choices: dict[str, Any],
    machine: Machine | None,
    words: Sample | None,
    start: Built | None,
) -> Design:
    """What was not chosen follows the start, or else the source."""
    fallback = "slfocc" if machine is None else DEFAULT_MEMORY[kind_of(machine)]
    unlabelled = isinstance(words, Sample) and {*words.labels} == {None} and not words.outputs
    predicts = choices["memory"] is None and (unlabelled or isinstance(machine, StochasticDFA))
    if start is not None:
        predicts = start.net.memory == "predictor"
        fallback = "slfocc" if predicts else start.net.memory
        if name is None and choices["output_layers"] is None:
            choices = choices | {"output_layers": starts.output_layers(start)}
    design = choose(name, fallback, **choices)
    if predicts and (start is not None or (design.memory == "slfocc" and design.output_layers)):
        return choose(name, fallback, **choices, predicts=True)
    return design


def _settings(design: Design, **given: Any) -> dict[str, Any]:
    usual = usual_settings(design)
    values = {name: usual[name] if value is None else value for name, value in given.items()}
    return {
        "epochs": require_whole("epochs", values["epochs"]),
        "batch_size": require_whole("batch_size", values["batch_size"], 1),
        **{name: require_number(name, values[name]) for name in ("learning_rate", "noise")},
    }


def _course(
    machine: Machine | None,
    design: Design,
    words: Sample | None,
    test: Sample | None,
    hold_out: float | None,
    seed: int,
    sampling: Mapping[str, Any],
) -> tuple[Sample, Sample | None]:
    """The training words and the test words."""
    for name in sampling:
        if name not in course.SAMPLING:
            raise HardwireError(
                f"train has no keyword {name!r}. See help(hardwire.train). Besides its own, it "
                f"takes those of sample: {listing(course.SAMPLING, 20)}."
            )
    drawn = words is None
    if words is None:
        assert machine is not None
        words = course.drawn(machine, design, seed, sampling)
    else:
        _refuse("words that are given, only to drawn ones", **sampling)
    if sampling.get("actions") and design.memory != "cpa":
        raise HardwireError("push and pop labels teach only a cpa. Leave out actions.")
    if sampling.get("dead") and design.predicts:
        raise HardwireError("a predictor sees no dead prefix. Leave out dead.")
    words = course.usable(words, design)
    if machine is not None and not drawn:
        course.warn_if_at_odds(machine, words)
    if test is None and machine is None:
        share = 0.2 if hold_out is None else require_number("hold_out", hold_out)
        if share >= 1:
            raise HardwireError(f"hold_out is {hold_out!r}. Give a share from 0 to below 1.")
        words, test = course.split(words, share, seed)
    else:
        _refuse("training that has a machine or a test", hold_out=hold_out)
    if test is None and machine is not None:
        return words, course.longer(machine, words, design, seed)
    return words, None if test is None else course.testable(test, design)


def _teacher(machine: Machine | None, design: Design, start: Built | None) -> DeviceNet | None:
    """The wired network whose commands a tape network learns to give."""
    if design.memory != "ctm":
        return None
    if machine is None:
        raise HardwireError(
            "a ctm learns from a machine's moves, which labelled words do not show. Give a machine."
        )
    teacher = bare(compile(machine, "ctm", certify=False))
    assert isinstance(teacher, DeviceNet)
    if start is not None and isinstance(start.net, DeviceNet):
        ours, theirs = start.net.wiring, teacher.wiring
        if (ours.devices, ours.endings) != (theirs.devices, theirs.endings):
            raise HardwireError(
                "the start has other symbols or halting states than this machine. "
                "Start from a network that was made for it."
            )
    return teacher


def _blank(
    design: Design,
    machine: Machine | None,
    words: Sample,
    teacher: DeviceNet | None,
    chance: starts.Chance,
    units: int | None,
    window: int | None,
    activation: str | None,
    dtype: str | None,
) -> Built:
    usual, activation, dtype = usual_settings(design), activation or "sigmoid", dtype or "float32"
    require_choice("dtype", dtype, _DTYPES)
    require_choice(
        f"the activation of a {design.memory}",
        activation,
        ("sigmoid",) if design.memory in WIRED else tuple(ACTIVATIONS),
    )
    if design.memory not in WINDOWS:
        _refuse(f"the memory {design.memory}", window=window)
    elif design.output_layers == 1:
        _refuse("a window with no hidden layer", units=units)
    alphabet = words.alphabet if machine is None or teacher is None else machine.alphabet
    if machine is not None and kind_of(machine) != "turing":
        alphabet = machine.alphabet
    if not alphabet:
        raise HardwireError("the words have no symbols, so there is nothing to learn.")
    labels = (*alphabet, None) if design.predicts else course.output_labels(words, machine)
    if design.memory in WIRED and labels != ACCEPTOR_LABELS:
        raise HardwireError(f"a {design.memory} only accepts or rejects. Use a finite memory.")
    names = {
        "alphabet": alphabet,
        "output_labels": labels,
        "activation": activation,
        "dtype": dtype,
    }
    if units is None:
        units = max(usual["units"], (len(labels) + 1) * (design.output_layers == 0))
    units = require_whole("units", units, int(not design.is_cascade_correlation))
    if teacher is not None:
        return starts.tape(teacher.wiring, units, chance, **names)
    if design.memory == "cpa":
        return starts.pushdown(units, chance, **names)
    window = require_whole("window", usual["window"] if window is None else window, 1)
    return starts.finite(design, units, window, _opening(words, labels), chance, **names)


def _opening(words: Sample, labels: tuple[str | None, ...]) -> int:
    """The empty word's label if the sample shows it, and else the first."""
    rows = zip(words.words, words.labels, strict=True)
    said = [row[0] for row in words.outputs or ()] + [label for word, label in rows if not word]
    names = [name for name in map(lessons.label_name, said) if name in labels]
    return labels.index(names[0]) if names else 0


def _trainable(net: Net, dtype: str | None) -> Net:
    dtype = dtype or (net.dtype if net.dtype in _DTYPES else "float32")
    require_choice("dtype", dtype, _DTYPES)
    return net.astype(dtype)


def _phases(words: Sample, net: Net, teacher: DeviceNet | None) -> list[list[lessons.Lesson]]:
    if teacher is not None:
        if words.dead or words.actions:
            raise HardwireError("a ctm is shown every move. Leave out the dead and action labels.")
        taught = lessons.imitating(words, teacher)
    elif net.memory == "predictor":
        taught = lessons.predicting(words, net)
    else:
        taught = lessons.labelling(words, net)
    pairs = sorted(zip(words.phases or [1] * len(words), taught, strict=True), key=lambda p: p[0])
    return [[lesson for _, lesson in group] for _, group in groupby(pairs, lambda p: p[0])]


def _warn_if_sorted(words: Sample, batch_size: int, shuffle: bool) -> None:
    kinds = len(set(words.labels))
    if (
        not shuffle
        and 1 < kinds == len(list(groupby(words.labels)))
        and len(words) > 2 * batch_size
    ):
        message = "the words are sorted by label, and are presented in that order. Try shuffle."
        warnings.warn(message, HardwireWarning, stacklevel=3)


def _comparable(net: Net, machine: Machine | None) -> bool:
    """Whether ``verify`` can compare the two. If not, the network is saved without the machine."""
    if machine is None or net.memory == "predictor":
        return isinstance(machine, StochasticDFA)
    roomy = has_room(net.memory, machine)
    return roomy and not (net.memory in WIRED and isinstance(machine, Moore | Mealy))


def _tested(training: Training, machine: Machine | None) -> Training:
    network, test = training.network, training.test
    if test is None:
        return training
    error = None
    if isinstance(network, Predictor) and isinstance(machine, StochasticDFA):
        error = course.probability_error(network, training.words.words + test.words, machine)
    right = course.accuracy(network, test, machine)
    return replace(training, test_accuracy=right, probability_error=error)
