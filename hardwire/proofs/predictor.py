"""The verdict on a next-symbol predictor.

It is right if, after every prefix that the machine can generate, each probability is within the
network's tolerance, and just the possible symbols score above its cutoff.
"""

import math
import time
from dataclasses import replace

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.graphs import pair_levels
from hardwire.automata.stochastic import distributions, require_stochastic, support
from hardwire.networks.predictor import PredictorNet
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected, assumptions
from hardwire.proofs.checker.predictor import Generator, check, memory_of
from hardwire.proofs.search.patterns import find
from hardwire.results import Verdict
from hardwire.simulation.predictor import scores
from hardwire.support.arrays import Array, Bools, Floats, Ints, row_classes

_BEAM = 1 << 13  # Unit values kept at each length of the search for a counterexample.
_LONGEST = 2_000
_MOST_PAIRS = 8  # For each pattern and state. A network that tracks the machine needs about one.


@np.errstate(over="ignore", invalid="ignore")  # An infinity or a NaN is rejected in the end.
def prove(net: PredictorNet, machine: FiniteMachine, arithmetic: str) -> Verdict:
    generator = _generator(net, machine)
    try:
        certificate = find(memory_of(net))
        pairs = _pairs(certificate.successor, generator)
        error, margin = check(net, certificate, pairs, generator, FORMATS[arithmetic])
        bound = _rounded_up(error)
        if not error <= net.tolerance:
            raise Rejected(
                f"the error of the probabilities is bounded only by {bound:.2g}, not by the "
                f"tolerance {net.tolerance:g}. A larger epsilon or a wider dtype may do"
            )
        if not margin > 0:
            raise Rejected("a symbol may score on the wrong side of the cutoff")
    except Rejected as refusal:
        return Verdict(status="unknown", arithmetic=arithmetic, reason=str(refusal))
    assumed = assumptions(arithmetic, net.activation) + assumptions(arithmetic, "sigmoid")
    return Verdict(
        status="certified",
        arithmetic=arithmetic,
        margin=margin,
        probability_error=min(bound, net.tolerance),
        assumptions=tuple(dict.fromkeys(assumed)),
        details=(f"the network's tolerance is {net.tolerance:g}",),
    )


def investigate(
    net: PredictorNet, machine: FiniteMachine, arithmetic: str, seconds: float
) -> Verdict:
    """Run the network on possible prefixes, shortest first, keeping a random beam of them."""
    unknown = prove(net, machine, arithmetic)
    if arithmetic == "exact":  # A float run refutes nothing about real arithmetic.
        return unknown
    generator, random = _generator(net, machine), np.random.default_rng(0)
    deadline, beam = time.monotonic() + seconds, max(_BEAM // max(net.units, 1), 16)
    units, states = net.h0[None], np.array([generator.start])
    words: Ints = np.zeros((1, 0), dtype=np.int32)
    worst = 0.0
    while True:
        errors, wrong = _faults(net, net.scores(units), states, generator)
        worst = max(worst, float(errors.max()))
        for place in np.flatnonzero(wrong)[:8]:
            # A batch may round otherwise than one word does, so confirm it as a user would.
            alone = scores(net, words[place])[-1:]
            (error,), (fails,) = _faults(net, alone, states[place : place + 1], generator)
            if fails:
                fault = "a symbol scores on the wrong side of the cutoff"
                if error > net.tolerance:
                    fault = f"a probability is off by {error:.3g}, over {net.tolerance:g}"
                return Verdict(
                    status="refuted",
                    arithmetic=arithmetic,
                    counterexample=tuple(net.alphabet[a] for a in words[place].tolist()),
                    reason=f"after this prefix, {fault}",
                )
        source, letter = np.nonzero(generator.possible[states, :-1])
        if not len(source) or words.shape[1] == _LONGEST or time.monotonic() > deadline:
            break
        chosen = np.sort(random.permutation(len(source))[:beam])
        source, letter = source[chosen], letter[chosen]
        units, states = net.step(units[source], letter), generator.delta[states[source], letter]
        fresh = np.sort(row_classes(np.column_stack([units.astype(np.float64), states]))[0])
        units, states = units[fresh], states[fresh]
        words = np.column_stack([words[source[fresh]], letter[fresh]])
    tested = (
        f"on prefixes of up to {words.shape[1]:,} symbols, the largest error seen was {worst:.2g}"
    )
    return replace(unknown, details=(f"tested, not proved: {tested}",))


def _generator(net: PredictorNet, machine: FiniteMachine) -> Generator:
    machine = require_stochastic(machine)
    table = lower(machine).in_order(net.alphabet)
    column = {symbol: number for number, symbol in enumerate((*machine.alphabet, None))}
    order = [column[label] for label in net.output_labels]
    return Generator(
        delta=table.delta,
        start=table.start,
        possible=support(machine)[:, order],
        chances=distributions(machine)[:, order],
    )


def _pairs(successor: Ints, machine: Generator) -> Ints:
    """The pairs that words reach, less those of the dead state."""
    keys: list[int] = []
    for level in pair_levels(successor, machine.delta, (len(successor) - 1, machine.start)):
        keys += level
        if len(keys) > _MOST_PAIRS * (len(successor) + len(machine.delta)):
            raise Rejected("the patterns of on-units do not follow the machine's states")
    pairs = np.column_stack(np.divmod(keys, len(machine.delta)))
    return pairs[pairs[:, 1] < len(machine.possible)]


def _faults(
    net: PredictorNet, said: Array, states: Ints, machine: Generator
) -> tuple[Floats, Bools]:
    """Each row's largest error, and whether the row breaks the network's claim."""
    errors = abs(net.probabilities(said).astype(np.float64) - machine.chances[states]).max(axis=1)
    misjudged = (net.possible(said) != machine.possible[states]).any(axis=1)
    return errors, misjudged | (errors > net.tolerance)


def _rounded_up(value: float) -> float:
    """``value`` to two digits, so that what is printed is still a bound."""
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return float(f"{(math.floor(value / step * (1 + 1e-9)) + 1) * step:.2g}")
