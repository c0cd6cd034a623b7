"""A predictor fails after a possible prefix where a probability is off, or a symbol misjudged."""

import numpy as np

from hardwire.automata.finite import FiniteMachine
from hardwire.networks.predictor import PredictorNet
from hardwire.proofs.checker.predictor import Generator, generator_of
from hardwire.proofs.failures import Failure
from hardwire.simulation.predictor import scores
from hardwire.support.arrays import Array, Bools, Floats, Ints
from hardwire.words import encode


def confirm(
    net: PredictorNet, machine: FiniteMachine, arithmetic: str, word: tuple[str, ...]
) -> Failure | None:
    if arithmetic != net.dtype:  # A run in floats refutes nothing about real arithmetic.
        return None
    generator, letters = generator_of(net, machine), encode(word, net.alphabet)
    state = generator.start
    for letter in letters.tolist():
        if not generator.possible[state, letter]:
            return None
        state = generator.delta[state, letter]
    (error,), (fails,) = faults(net, scores(net, letters)[-1:], np.array([state]), generator)
    if not fails:
        return None
    fault = "a symbol scores on the wrong side of the cutoff"
    if error > net.tolerance:
        fault = f"a probability is off by {error:.3g}, over {net.tolerance:g}"
    return Failure(arithmetic, f"after this prefix, {fault}")


def faults(
    net: PredictorNet, said: Array, states: Ints, machine: Generator
) -> tuple[Floats, Bools]:
    """Each row's largest error, and whether the row breaks the network's claim."""
    errors = abs(net.probabilities(said).astype(np.float64) - machine.chances[states]).max(axis=1)
    misjudged = (net.possible(said) != machine.possible[states]).any(axis=1)
    return errors, misjudged | (errors > net.tolerance)
