"""``hardwire train``."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hardwire.api.hint import hint
from hardwire.api.network import Network, load
from hardwire.api.source import Source
from hardwire.api.train import train
from hardwire.api.training import Training
from hardwire.automata.machine import Machine
from hardwire.cli.common import (
    emit,
    example,
    json_option,
    require_network_name,
    require_new,
    source_options,
)
from hardwire.data.files import FORMATS, files_of, holds_words
from hardwire.data.sample import Sample
from hardwire.data.sampling.drawing import MIXES, ORDERS
from hardwire.support.errors import HardwireError
from hardwire.support.signals import sigterm_as_interrupt
from hardwire.training.designs import DESIGNS, GROWTHS, RULES
from hardwire.training.memories import TRAINABLE
from hardwire.training.tasks import output_labels
from hardwire.words import parse

_STATUS = {"diverged": 1, "interrupted": 130}


@click.command(
    "train",
    epilog=example(
        "hardwire train tomita4 --design second-order -o net.safetensors",
        "hardwire sample parity -n 200 --max-length 8 -o words.csv",
        "hardwire train words.csv --memory slsocc -o parity.safetensors",
    ),
)
@click.option("-o", "--output", metavar="FILE", help="Save the best network in this file.")
@click.option("--design", type=click.Choice(list(DESIGNS), False), help="A design of the thesis.")
@click.option("--memory", help=f"One of {', '.join(TRAINABLE)}.")
@click.option("--output-layers", type=int, help="0, 1 or 2.")
@click.option("--rule", type=click.Choice(list(RULES), False), help="The weight rule.")
@click.option("--growth", type=click.Choice(GROWTHS, False), help="Whether to add units.")
@click.option("--start", metavar="NET", help="Go on from this saved network.")
@click.option("--hints", metavar="MACHINE", help="Start from this partial machine, weakly wired.")
@click.option("--strength", type=float, help="With --hints: how strongly to wire.  [default: 4]")
@click.option("--words", metavar="FILE", help="Train on these labelled words.")
@click.option("--test", metavar="FILE", help="Test on these, not on longer words.")
@click.option("--hold-out", type=float, help="The share of a file to test on.  [default: 0.2]")
@click.option("-n", "--count", type=int, help="How many words to draw from the machine.")
@click.option("--max-length", type=int, help="The longest word to draw.  [default: 10]")
@click.option("--mix", type=click.Choice(MIXES), help="Which labels to draw.")
@click.option("--order", type=click.Choice(ORDERS), help="How to present the drawn words.")
@click.option("--phase", "phases", type=int, multiple=True, help="A length that ends a phase.")
@click.option("--dead", is_flag=True, default=None, help="Teach when a prefix is beyond saving.")
@click.option("--actions", is_flag=True, default=None, help="Teach a cpa when to push and pop.")
@click.option("--symbols", help="A Turing machine's input symbols, typed as a word.")
@click.option("--shuffle", is_flag=True, help="Present the words in a new order each epoch.")
@click.option("--units", type=int, help="The state units. With --hints, the spare ones.")
@click.option("--window", type=int, help="The length of a wit's or a ciir's window.")
@click.option("--max-units", type=int, help="The size at which growth stops.")
@click.option("--activation", help="sigmoid (the default), tanh or relu.")
@click.option("--dtype", help="float32 (the default) or float64.")
@click.option("--epochs", type=int, help="The most passes over the words.")
@click.option("--batch-size", type=int, help="The words for each change of the weights.")
@click.option("--learning-rate", type=float, help="Adam's step size.")
@click.option("--noise", type=float, help="The noise added to the state in training.")
@click.option("--seed", default=0, help="The random seed.")
@click.option("--curve", metavar="FILE", help="Draw the learning curve, as .svg or .png.")
@source_options
@json_option
def command(
    source: Source,
    output: str | None,
    start: str | None,
    hints: str | None,
    strength: float | None,
    words: str | None,
    test: str | None,
    symbols: str | None,
    curve: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Train a network, and test it on longer words than it saw.

    SOURCE is a machine, or a file of labelled words. Ctrl-C saves the best network so far. The
    exit status is 1 if the error stops being a number, and the best network is saved then too.
    """
    require_network_name(output)
    for path in (output, curve):
        require_new(path, start, hints, *files_of(source.name), *files_of(words), *files_of(test))
        if path is not None and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            raise HardwireError(f"{path}: this is a folder. Name a file in it.")
    if curve is not None:
        from hardwire.pictures.picture import require_drawable

        require_drawable(curve)
        if output is not None and Path(curve).resolve() == Path(output).resolve():
            raise HardwireError(f"{curve}: the network is saved there. Name another file.")
    settings = {name: value for name, value in settings.items() if value not in (None, ())}
    network = None if start is None else load(start)
    subject = _subject(source, words, network)
    if words is not None and not isinstance(subject, Sample):
        settings["words"] = Sample.read(words, alphabet=subject.alphabet)
    if test is not None:
        settings["test"] = Sample.read(test, alphabet=(network or subject).alphabet)
    if symbols is not None:
        settings["alphabet"] = parse(symbols, subject.alphabet)
    if hints is not None and start is not None:
        raise HardwireError("--hints and --start are two starts. Give one.")
    if hints is not None:
        network = _hinted(hints, strength, subject, settings)
    elif strength is not None:
        raise HardwireError("--strength does not apply without --hints. Leave it out.")
    with sigterm_as_interrupt():
        training = train(subject, start=network, **settings)
    if output is not None:
        training.network.save(output)
    saved = f"saved to {output}" if output else "not saved: give -o FILE to keep the network"
    emit(as_json, {**_facts(training), "output": output}, f"{training}\n{saved}")
    if curve is not None:
        from hardwire.api.draw import draw

        draw(training).save(curve)
    sys.exit(_STATUS.get(training.ending, 0))


def _subject(source: Source, words: str | None, start: Network | None) -> Machine | Sample:
    """The machine if one is named, and else the labelled words."""
    listed = _holds_words(source)
    if source.given and not listed:
        return source.machine()
    if (listed and words is not None) or (not listed and words is None):
        raise HardwireError("name a machine, or one file of labelled words, or one of each.")
    source.allow_only("labelled words", "format", "alphabet")
    options = {"alphabet": None if start is None else start.alphabet, **source.options}
    return Sample.read(words or source.name or "", **options)


def _holds_words(source: Source) -> bool:
    if source.name is None or source.regex is not None:
        return False
    if "format" in source.options:
        return source.options["format"] in FORMATS
    return holds_words(source.name)


def _hinted(
    name: str, strength: float | None, subject: Machine | Sample, settings: dict[str, Any]
) -> Network:
    """The network of ``--hints``. It takes the settings that are about a new network."""
    source = Source(name, None, {})
    machine = source.machine()
    if set(machine.alphabet) < set(subject.alphabet) and os.path.isfile(name):  # noqa: PTH113
        machine = replace(source, options={"alphabet": subject.alphabet}).machine()
    design = DESIGNS.get(settings.get("design", ""))
    options = {key: settings.pop(key) for key in settings.keys() & {"activation", "dtype"}}
    if strength is not None:
        options["strength"] = strength
    if isinstance(subject, Sample):
        labels = output_labels(subject, None)
    else:
        labels = output_labels(Sample([]), subject)
    if None in labels:  # A transducer may have outputs that its known part does not give.
        options["output_labels"] = labels
    memory = settings.get("memory", None if design is None else design.memory)
    spare = settings.pop("units", 2)
    return hint(machine, memory, spare_units=spare, seed=settings["seed"], **options)


def _facts(training: Training) -> dict[str, Any]:
    names = ("design", "ending", "best_epoch", "test_accuracy", "probability_error", "curve")
    return {
        "units": training.network.units,
        "words": len(training.words),
        "accuracy": training.curve[training.best_epoch].accuracy,
        "test_words": len(training.test or ()),
        **{name: getattr(training, name) for name in names},
    }
