"""Training any of the thesis's designs, on a machine or on labelled words."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from hardwire.api import datasets, initial_network
from hardwire.api.machines import as_machine, has_room
from hardwire.api.network import Network
from hardwire.api.predictor import Predictor
from hardwire.api.training import Training
from hardwire.automata.finite import Mealy, Moore
from hardwire.automata.machine import Machine, kind_of
from hardwire.automata.stochastic import StochasticDFA
from hardwire.data.sample import Sample
from hardwire.encodings.request import Built, Recipe
from hardwire.memories import DEFAULT_MEMORY
from hardwire.networks.base import Net
from hardwire.networks.devices import DeviceNet
from hardwire.networks.floats import dtype_name
from hardwire.storage.bundle import bare, wrap
from hardwire.support.errors import (
    HardwireError,
    HardwireWarning,
    require_absent,
    require_number,
    require_whole,
)
from hardwire.support.extras import require
from hardwire.support.progress import progress
from hardwire.training import lessons, starts
from hardwire.training.curve import Epoch
from hardwire.training.designs import WIRED, Design, choose, usual_settings

_GROWTH_STEPS = 16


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
        require_absent("a source that is a sample", words=words)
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
        require_absent("a network of fixed size", max_units=max_units)
    seed, dtype = require_whole("seed", seed), None if dtype is None else dtype_name(dtype)
    words, test = datasets.plan(machine, chosen, words, test, hold_out, seed, sampling)

    chance = starts.Chance(np.random.default_rng(seed))
    teacher = initial_network.tape_teacher(machine, chosen, given)
    if given is None:
        built = initial_network.blank(
            chosen, machine, words, teacher, chance, units, window, activation, dtype
        )
    else:
        require_absent("a given start", units=units, window=window, activation=activation)
        built = starts.resumed(
            replace(given, net=initial_network.trainable(given.net, dtype)), chosen
        )
    for name, sample in (("the sample", words), ("the test", test)):
        if sample is not None:
            datasets.require_fit(wrap(built.net), sample, name)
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
        error = datasets.probability_error(network, training.words.words + test.words, machine)
    right = datasets.accuracy(network, test, machine)
    return replace(training, test_accuracy=right, probability_error=error)
