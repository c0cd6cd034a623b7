"""Proves or refutes a continuous-time network against a finite machine.

The weights are read as a table of neurons. The checker proves that the network follows that
table, and the table is then compared with the machine.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, product
from time import monotonic

import numpy as np

from hardwire.automata.equivalence import compare
from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.table import Table
from hardwire.networks.ctrn import ContinuousNet
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.ctrn import NeuronTable, Proof, check
from hardwire.results import Verdict
from hardwire.simulation import ctrn as simulation
from hardwire.support.arrays import Ints
from hardwire.support.errors import HardwireError
from hardwire.words import decode

# The totals of ε over all neurons to try. The first leaves room for both a margin and errors.
_LEAKS = (0.02, 0.005, 0.05, 0.15, 0.4, 1e-3, 1e-5)
_ASSUMPTION = "the exact solution of the equation on the stored parameters, not an integrator's"
_SHORT_WORDS = 2048  # Words tried in order of length, before long random ones join them.


def prove(net: ContinuousNet, machine: FiniteMachine, arithmetic: str) -> Verdict:
    """A proof for words of every length. It is about real numbers, whatever ``arithmetic``."""
    simulation.reader_of(net)
    table = lower(machine).in_order(net.alphabet)
    try:
        neurons, proof = _first_proof(net)
    except Rejected as rejection:
        return Verdict(status="unknown", arithmetic="exact", reason=str(rejection))
    followed = Table(
        alphabet=net.alphabet,
        labels=net.output_labels,
        names=net.unit_names,
        delta=neurons.successor,
        output=neurons.output,
        start=neurons.start,
    )
    if (word := compare(followed, table).word) is not None:
        return Verdict(
            status="refuted", arithmetic="exact", counterexample=word, assumptions=(_ASSUMPTION,)
        )
    # A sum has a weight for each neuron, an input weight and a threshold, each times at most 1.
    # A score has fewer, and two scores can move towards each other.
    noise = 0.99 * min(proof.room, proof.margin / 2) / (net.units + 2)
    return Verdict(
        status="certified",
        arithmetic="exact",
        margin=proof.margin if len(net.output_labels) > 1 else None,
        noise=noise,
        delay_tolerance=_delay_tolerance(net, neurons),
        assumptions=(_ASSUMPTION,),
        details=() if arithmetic in ("exact", "float64") else (f"parameters: in {arithmetic}",),
    )


def _first_proof(net: ContinuousNet) -> tuple[NeuronTable, Proof]:
    neurons, rejections = _read_neurons(net), []
    for leak in _LEAKS:
        neurons = replace(neurons, epsilon=leak / net.units)
        try:
            return neurons, check(net, neurons)
        except Rejected as rejection:
            rejections.append(rejection)
    raise rejections[0]


def _read_neurons(net: ContinuousNet) -> NeuronTable:
    """A guess: a neuron's symbol is its strongest input, and so on for successors and labels."""
    n, p, out = net.units, len(net.alphabet), simulation.reader_of(net).out
    successor = np.zeros((n, p), dtype=np.int64)
    if p:
        rising = np.argsort(net.w.nearest, kind="stable")
        targets = net.targets[rising]
        successor[net.sources[rising], net.v.nearest.argmax(axis=1)[targets]] = targets
    # The label that leads when this neuron alone is at +1.
    matrix, quiet = out.weights, out.apply(-np.ones((1, n)))[0]
    scores = quiet[matrix.rows] + 2 * matrix.values
    rising = np.argsort(scores, kind="stable")
    rising = rising[scores[rising] > quiet.max()]
    output = np.full(n, quiet.argmax())
    output[matrix.columns[rising]] = matrix.rows[rising]
    start = int(net.history.nearest.argmax())
    return NeuronTable(start=start, successor=successor, output=output, epsilon=0.0)


def _delay_tolerance(net: ContinuousNet, neurons: NeuronTable) -> float:
    """The most thousandths by which every delay may move, found a bit at a time."""
    proved = 0
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):
        try:
            check(net, neurons, (proved + bit) / 1000)
        except Rejected:
            continue
        proved += bit
    return proved / 1000


def investigate(
    net: ContinuousNet, machine: FiniteMachine, arithmetic: str, seconds: float
) -> Verdict:
    """Integrate words, the short ones first, until one is wrong or the time is up."""
    verdict, deadline = prove(net, machine, arithmetic), monotonic() + seconds
    if verdict.status != "unknown":
        return verdict
    table, tried = lower(machine).in_order(net.alphabet), 0
    for letters in _words(table):
        try:
            wrong = _wrong_prefix(net, table, letters)
        except HardwireError as error:
            return replace(verdict, reason=f"{verdict.reason}; {error}")
        if wrong is not None:
            word = decode(wrong.tolist(), net.alphabet)
            return Verdict(status="refuted", arithmetic="float64", counterexample=word)
        tried += 1
        if monotonic() > deadline:
            break
    return replace(verdict, reason=f"{verdict.reason}; none of {tried:,} words tried was wrong")


def _words(table: Table) -> Iterator[Ints]:
    """All short words, then ever longer random ones that keep out of the sinks while they can."""
    p, left = len(table.alphabet), _SHORT_WORDS
    for length in range(12 if p else 1):
        if (left := left - p**length) < 0:
            break
        yield from (np.array(word, dtype=np.int32) for word in product(range(p), repeat=length))
    random, sinks = np.random.default_rng(0), np.zeros(len(table.delta), dtype=bool)
    sinks[table.sinks()] = True
    for trial in count() if p else ():
        state, letters = table.start, []
        for draw in random.random(min(8 + trial, 1000)).tolist():
            choices = np.flatnonzero(~sinks[table.delta[state]]) if draw > 0.01 else np.arange(0)
            letters.append(random.choice(choices if len(choices) else p))
            state = table.delta[state, letters[-1]]
        yield np.array(letters)


def _wrong_prefix(net: ContinuousNet, table: Table, letters: Ints) -> Ints | None:
    """The shortest prefix that is wrong by far more than two integrations differ."""
    wanted = table.output_among(net.output_labels)[table.walk(letters)]
    out = simulation.reader_of(net).out

    def scores(tolerance: float) -> np.ndarray:
        return np.concatenate([out.apply(y) for y in simulation.states(net, letters, tolerance)])

    rough = scores(simulation.TOLERANCE)
    if (rough.argmax(axis=1) == wanted).all():
        return None
    fine = scores(1e-12)
    shortfall = fine.max(axis=1) - fine[np.arange(len(wanted)), wanted]
    clear = (wanted < 0) | (shortfall > 100 * abs(fine - rough).max(axis=1))
    wrong = np.flatnonzero(clear & (rough.argmax(axis=1) != wanted))
    return letters[: wrong[0]] if len(wrong) else None
