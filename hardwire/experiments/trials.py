"""One training run of an experiment."""

from collections.abc import Callable
from typing import Any

from hardwire.api.train import train
from hardwire.api.training import Training
from hardwire.automata.machine import Machine


def trained(machine: Machine, done: Callable[[int], object], **options: Any) -> Training:
    """``train``, except that Ctrl-C ends the whole experiment. ``done`` counts the run."""
    training = train(machine, **options)
    if training.ending == "interrupted":
        raise KeyboardInterrupt
    done(1)
    return training
