"""The searches for a next-symbol predictor's proof, and for a prefix on which it fails."""

import numpy as np

from hardwire.automata.finite import FiniteMachine
from hardwire.automata.graphs import pair_levels
from hardwire.networks import evaluate
from hardwire.networks.predictor import PredictorNet
from hardwire.proofs.checker.arithmetic import Format, Rejected
from hardwire.proofs.checker.domain import Domain
from hardwire.proofs.checker.predictor import Generator, PredictorProof, generator_of, memory_of
from hardwire.proofs.failures.predictor import faults
from hardwire.proofs.search import GaveUp, Proposals
from hardwire.proofs.search.patterns import find
from hardwire.proofs.verdicts import Counterexample
from hardwire.support.arrays import Ints, row_classes
from hardwire.support.budget import Budget
from hardwire.words import decode

_BEAM = 1 << 13  # Unit values kept at each length of the search for a counterexample.
_LONGEST = 2_000
_MOST_PAIRS = 8  # For each pattern and state. A network that tracks the machine needs about one.


def propose(net: PredictorNet, machine: FiniteMachine, fmt: Format, budget: Budget) -> Proposals:
    generator, certificate = generator_of(net, machine), find(memory_of(net))
    yield PredictorProof(certificate, _pairs(certificate.successor, generator))


def investigate(
    net: PredictorNet, machine: FiniteMachine, fmt: Format, budget: Budget, domain: Domain
) -> Proposals:
    """Run the network on possible prefixes, shortest first, keeping a random beam of them."""
    if fmt.name != net.dtype:
        return
    generator, random = generator_of(net, machine), np.random.default_rng(0)
    beam = max(_BEAM // max(net.units, 1), 16)
    units, states = evaluate.start(net), np.array([generator.start])
    words: Ints = np.zeros((1, 0), dtype=np.int32)
    worst, is_exhaustive = 0.0, True
    while True:
        errors, wrong = faults(net, evaluate.scores(net, units), states, generator)
        worst = max(worst, float(errors.max()))
        for place in np.flatnonzero(wrong)[:8]:
            yield Counterexample(decode(words[place].tolist(), net.alphabet), is_exhaustive)
        source, letter = np.nonzero(generator.possible[states, :-1])
        if not len(source) or words.shape[1] in (_LONGEST, domain.max_length) or not budget.left:
            break
        if wrong.any() or len(source) > beam:
            is_exhaustive = False
        chosen = np.sort(random.permutation(len(source))[:beam])
        source, letter = source[chosen], letter[chosen]
        units = evaluate.step(net, units[source], letter)
        states = generator.delta[states[source], letter]
        fresh = np.sort(row_classes(np.column_stack([units.astype(np.float64), states]))[0])
        units, states = units[fresh], states[fresh]
        words = np.column_stack([words[source[fresh]], letter[fresh]])
    tested = (
        f"on prefixes of up to {words.shape[1]:,} symbols, the largest error seen was {worst:.2g}"
    )
    raise GaveUp("", f"tested, not proved: {tested}")


def _pairs(successor: Ints, machine: Generator) -> Ints:
    """The pairs that words reach, less those of the dead state."""
    keys: list[int] = []
    for level in pair_levels(successor, machine.delta, (len(successor) - 1, machine.start)):
        keys += level
        if len(keys) > _MOST_PAIRS * (len(successor) + len(machine.delta)):
            raise Rejected("the patterns of on-units do not follow the machine's states")
    pairs = np.column_stack(np.divmod(keys, len(machine.delta)))
    return pairs[pairs[:, 1] < len(machine.possible)]
