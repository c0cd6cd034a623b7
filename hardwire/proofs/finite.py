"""The verdict on a first- or second-order network, from its patterns of on-units."""

import numpy as np

from hardwire.automata.equivalence import compare
from hardwire.automata.finite import FiniteMachine, lower
from hardwire.networks.base import FiniteNet
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected, assumptions
from hardwire.proofs.checker.patterns import Obligations, check_pairs
from hardwire.proofs.search.patterns import find
from hardwire.results import Verdict

_NOISE_EXPONENTS = (-40.0, 8.0)
_NOISE_HALVINGS = 8  # The tolerance is then found to within 14%.
_NOISE_ROUNDS = 24


@np.errstate(over="ignore", invalid="ignore")  # An infinity or a NaN is rejected in the end.
def prove(net: FiniteNet, machine: FiniteMachine, arithmetic: str) -> Verdict:
    """Certify ``net``, or refute it if it provably follows another automaton."""
    table = lower(machine).in_order(net.alphabet)
    try:
        certificate = find(net)
        obligations = Obligations(net, certificate, FORMATS[arithmetic])
        invariant = obligations.check()
        automaton = certificate.automaton(net)
        comparison = compare(automaton, table)
        if comparison.word is not None:
            return Verdict(status="refuted", arithmetic=arithmetic, counterexample=comparison.word)
        check_pairs(automaton, table, comparison.pairs)
    except Rejected as refusal:
        return Verdict(status="unknown", arithmetic=arithmetic, reason=str(refusal))
    on, off = (f"[{low + 0:.6g}, {high + 0:.6g}]" for low, high in invariant.levels)
    return Verdict(
        status="certified",
        arithmetic=arithmetic,
        margin=invariant.margin,
        noise=_tolerated_noise(obligations),
        assumptions=assumptions(arithmetic, net.activation),
        details=(
            f"invariant: {certificate.patterns.shape[0]:,} patterns, on in {on} and off in {off}",
        ),
    )


def _tolerated_noise(obligations: Obligations) -> float:
    """A change to every weight and bias at once for which the same certificate was checked."""
    low, high = _NOISE_EXPONENTS
    tolerated = 0.0
    for _ in range(_NOISE_HALVINGS):
        middle = (low + high) / 2
        noise = float(f"{2**middle:.2g}")  # What is printed is what was proved.
        try:
            obligations.check(noise, _NOISE_ROUNDS)
            low, tolerated = middle, noise
        except Rejected:
            high = middle
    return tolerated
