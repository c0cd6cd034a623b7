"""Any finite-state proof as an invariant in which every node is a plain box."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hardwire.automata.machine import Machine
from hardwire.networks.base import FiniteNet
from hardwire.networks.cascade import CascadeNet
from hardwire.proofs import attempts
from hardwire.proofs.checker import cascade, patterns
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Format
from hardwire.proofs.checker.domain import Domain
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.checker.proof import Automaton, Proof
from hardwire.support import limits
from hardwire.support.arrays import Bools, Floats, Ints
from hardwire.support.budget import Budget


def confirmed_boxes(
    net: FiniteNet, machine: Machine, arithmetic: str, proof: Proof | None, domain: Domain
) -> Invariant | None:
    """Boxes that the general checker accepts, from ``proof`` or else from a new search."""
    budget, fmt = Budget.default(), FORMATS[arithmetic]

    def proofs() -> Iterator[Proof | None]:
        yield proof
        yield attempts.direct(net, machine, arithmetic, budget, domain=domain).proof
        yield attempts.by_recent_letters(net, machine, arithmetic, budget, domain).proof

    for candidate in proofs():
        boxes = _as_boxes(net, candidate, fmt)
        if boxes and attempts.judged(net, machine, arithmetic, boxes, budget, domain).verdict:
            return boxes
    return None


def _as_boxes(net: FiniteNet, proof: Proof | None, fmt: Format) -> Invariant | None:
    """A proof about one symbol of each class does not fit the whole alphabet, and gives None."""
    if not isinstance(proof, Invariant | patterns.Certificate | cascade.Certificate):
        return None
    if proof.successor.shape[1] != len(net.alphabet):
        return None
    limits.DENSE.check(len(proof.label) * net.units, "the boxes of a proof file")
    if isinstance(proof, Invariant):
        return _with_images_boxed(net, replace(proof, affine=False, ellipsoids=None), fmt)
    if isinstance(proof, patterns.Certificate):
        on, off = patterns.Obligations(net, proof, fmt).check().levels
        levels = Box(*np.array([off, on]).T)
        return _of_patterns(net, proof.patterns.dense() != 0, levels, proof.automaton)
    assert isinstance(net, CascadeNet)
    levels = cascade.check(net, proof, fmt, lambda _: None)[0]
    return _of_patterns(net, proof.patterns, levels, proof.automaton)


def _of_patterns(net: FiniteNet, is_on: Bools, levels: Box, automaton: Automaton) -> Invariant:
    """The start is the automaton's last state, and becomes the first box."""

    def ends(off_and_on: Floats) -> Floats:
        off, on = off_and_on
        return np.vstack([net.h0.astype(np.float64), np.where(is_on, on, off)])

    return Invariant(
        low=ends(levels.low),
        high=ends(levels.high),
        successor=np.roll(automaton.successor, 1, axis=0) + 1,
        label=np.roll(automaton.label, 1),
    )


@np.errstate(all="ignore")
def _with_images_boxed(net: FiniteNet, invariant: Invariant, fmt: Format) -> Invariant:
    """A node that stands for the image of one move gets that image's box."""
    count, dynamics = len(invariant.low), Dynamics(net, fmt, affine=False)
    low, high = np.zeros((2, len(invariant.label), net.units))
    low[:count], high[:count] = invariant.low, invariant.high
    nodes: Ints = np.arange(count)
    while len(nodes):
        rows, letters = np.nonzero(invariant.successor[nodes] >= count)
        sources = nodes[rows]
        nodes = invariant.successor[sources, letters]
        for begin in range(0, len(nodes), dynamics.batch):
            part = slice(begin, begin + dynamics.batch)
            region = dynamics.region(Box(low[sources[part]], high[sources[part]]))
            low[nodes[part]], high[nodes[part]] = dynamics.step(region, letters[part]).box
    return replace(invariant, low=low, high=high)
