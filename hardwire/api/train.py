"""Training any of the thesis's designs, on a machine or on labelled words."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hardwire.api.machines import as_machine
from hardwire.api.network import Network
from hardwire.api.training import Training
from hardwire.automata.machine import has_room
from hardwire.data.sample import Sample
from hardwire.encodings.request import Built, Recipe
from hardwire.memories import unaliased
from hardwire.networks.floats import dtype_name
from hardwire.storage.bundle import bare, wrap
from hardwire.support.errors import require_absent, require_whole
from hardwire.support.extras import require
from hardwire.training import choosing, datasets, initial
from hardwire.training.curve import Epoch
from hardwire.training.memories import trained_by
from hardwire.training.starts import Chance
from hardwire.training.tasks import Task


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
    from hardwire.training.fitting import fit
    from hardwire.training.loop import Schedule, usual_max_units

    if isinstance(source, Sample):
        require_absent("a source that is a sample", words=words)
        machine, words = None, source
    else:
        machine = as_machine(source)
    choices = {
        "memory": unaliased(memory),
        "output_layers": output_layers,
        "rule": rule,
        "growth": growth,
    }
    given = None if start is None else Built(bare(start), Recipe(fixed=start._recipe.fixed))
    chosen = choosing.choose(design, choices, machine, words, given)
    settings = choosing.settings(
        chosen, epochs=epochs, batch_size=batch_size, learning_rate=learning_rate, noise=noise
    )
    if chosen.growth == "fixed":
        require_absent("a network of fixed size", max_units=max_units)
    seed, dtype = require_whole("seed", seed), None if dtype is None else dtype_name(dtype)
    task = trained_by(chosen).task(machine)
    words, test = datasets.plan(task, chosen, words, test, hold_out, seed, sampling)

    chance = Chance(np.random.default_rng(seed))
    shape: dict[str, Any] = {"units": units, "window": window, "activation": activation}
    if given is None:
        built = initial.blank(chosen, task, words, chance, **shape, dtype=dtype)
    else:
        require_absent("a given start", **shape)
        built = initial.resumed(given, chosen, task, dtype)
    datasets.require_fit(built.net, task, words, "the sample")
    if test is not None:
        datasets.require_fit(built.net, task, test, "the test")
    if max_units is None:
        max_units = usual_max_units(built)
    max_units = require_whole("max_units", max_units, built.net.units or 1)

    schedule = Schedule(design=chosen, shuffle=bool(shuffle), max_units=max_units, **settings)
    fitted = fit(built, task, words, schedule, chance, seed=seed, on_epoch=on_epoch)
    if machine is not None and not (task.is_comparable and has_room(chosen.network, machine)):
        machine = None  # verify could not compare the two, so the network does not keep it.
    training = Training(
        network=wrap(fitted.built.net, machine, fitted.built.recipe),
        design=chosen,
        curve=fitted.curve,
        best_epoch=fitted.best_epoch,
        ending=fitted.ending,
        words=words,
        test=test,
    )
    try:
        return _tested(training, task)
    except KeyboardInterrupt:
        return replace(training, ending="interrupted")


def _tested(training: Training, task: Task) -> Training:
    net, test = bare(training.network), training.test
    if test is None or training.ending == "interrupted":
        return training
    return replace(
        training,
        test_accuracy=float(np.mean(task.marks(net, test))),
        probability_error=task.probability_error(net, training.words.words + test.words),
    )
