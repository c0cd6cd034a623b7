"""The searches for a continuous-time network's proof, and for a word on which it fails."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, product

import numpy as np

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.table import Table
from hardwire.networks.ctrn import ContinuousNet
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.arithmetic import Format, Rejected
from hardwire.proofs.checker.ctrn import NeuronTable
from hardwire.proofs.checker.ctrn_proof import PulseProof
from hardwire.proofs.checker.domain import Domain
from hardwire.proofs.failures.ctrn import wrong_prefixes
from hardwire.proofs.search import Proposals
from hardwire.proofs.verdicts import Counterexample
from hardwire.simulation import ctrn as simulation
from hardwire.support.arrays import Bools, Ints, batches, boundaries, spans
from hardwire.support.budget import Budget
from hardwire.support.errors import HardwireError
from hardwire.words import decode

# The totals of ε over all neurons to try. The first leaves room for both a margin and errors.
_LEAKS = (0.02, 0.005, 0.05, 0.15, 0.4, 1e-3, 1e-5)
_BATCH = 1 << 20  # Pairs of a connection and a symbol that are in memory at once.
_SHORT_WORDS = 2048  # Words tried in order of length, before long random ones join them.


def propose(net: ContinuousNet, machine: FiniteMachine, fmt: Format, budget: Budget) -> Proposals:
    neurons = _read_neurons(net)
    lower(machine).in_order(net.alphabet)  # Another alphabet is an error, not a failed proof.
    for leak in _LEAKS:
        yield PulseProof(replace(neurons, epsilon=leak / net.units))


def _read_neurons(net: ContinuousNet) -> NeuronTable:
    """A guess at the table that the network follows."""
    n, out = net.units, simulation.reader_of(net).out
    successor = _successors(net)
    # The label that leads when this neuron alone is at +1.
    matrix, quiet = out.weights, out.apply(-np.ones((1, n)))[0]
    scores = quiet[matrix.rows] + 2 * matrix.values
    rising = np.argsort(scores, kind="stable")
    rising = rising[scores[rising] > quiet.max()]
    output = np.full(n, quiet.argmax())
    output[matrix.columns[rising]] = matrix.rows[rising]
    start = int(net.history.nearest.argmax())
    return NeuronTable(start=start, successor=successor, output=output, epsilon=0.0)


def _successors(net: ContinuousNet) -> Ints:
    """For each neuron and symbol, the neuron that it feeds most, of those that own the symbol."""
    successor = np.zeros(net.v.shape, dtype=np.int64)
    if not net.alphabet:
        return successor
    own = _own_symbols(net)
    counts, letters = own.sum(axis=1), np.nonzero(own)[1]
    first = boundaries(counts)
    rising = np.argsort(net.w.nearest, kind="stable")
    sources, targets = net.sources[rising], net.targets[rising]
    for batch in batches(counts[targets], _BATCH):
        place, item = spans(first, targets[batch])
        successor[sources[batch][place], letters[item]] = targets[batch][place]
    return successor


def _own_symbols(net: ContinuousNet) -> Bools:
    """Each neuron's strongest input, and any other with which the peak of a pulse fires it."""
    n, w, v = net.units, net.w.nearest, net.v.nearest
    strongest = np.zeros(n)
    np.maximum.at(strongest, net.targets, w)
    with np.errstate(over="ignore", invalid="ignore"):
        peak = -np.expm1(-float(simulation.reader_of(net).strobe) / net.k.nearest.max())
        lacking = net.theta.nearest + np.bincount(net.targets, w, n) - 2 * strongest * peak
    own: Bools = v > lacking[:, None]
    own[np.arange(n), v.argmax(axis=1)] = True
    return own


def investigate(
    net: ContinuousNet, machine: FiniteMachine, fmt: Format, budget: Budget, domain: Domain
) -> Proposals:
    """Integrate words, the short ones first, until one is wrong or the time is up."""
    goal, tried, doubted = Goal.of(net, machine, domain), 0, False
    for letters, in_order in _words(lower(machine).in_order(net.alphabet)):
        try:
            wrong, clearly = wrong_prefixes(net, goal, letters)
        except HardwireError as error:
            raise Rejected(str(error)) from None
        if clearly.any():
            word = decode(letters[: clearly.argmax()].tolist(), net.alphabet)
            yield Counterexample(word, is_shortest=in_order and not doubted)
        doubted = doubted or bool(wrong.any())
        tried += 1
        if not budget.left:
            break
    raise Rejected(f"none of {tried:,} words tried was wrong")


def _words(table: Table) -> Iterator[tuple[Ints, bool]]:
    """All short words, then ever longer random ones that keep out of the sinks while they can.

    With each comes whether all the shorter words came before it.
    """
    p, left = len(table.alphabet), _SHORT_WORDS
    for length in range(12 if p else 1):
        left -= p**length
        if left < 0:
            break
        for word in product(range(p), repeat=length):
            yield np.array(word, dtype=np.int32), True
    if not p:
        return
    random, sinks = np.random.default_rng(0), np.zeros(len(table.delta), dtype=bool)
    sinks[table.sinks()] = True
    for trial in count():
        state, letters = table.start, []
        for draw in random.random(min(8 + trial, 1000)).tolist():
            choices = np.flatnonzero(~sinks[table.delta[state]]) if draw > 0.01 else np.arange(0)
            letters.append(random.choice(choices if len(choices) else p))
            state = table.delta[state, letters[-1]]
        yield np.array(letters), False
