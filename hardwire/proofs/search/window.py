"""A window's proof needs no search. The checker splits the cases itself."""

from hardwire.automata.finite import FiniteMachine, lower
from hardwire.automata.graphs import reachable
from hardwire.networks.window import WindowNet
from hardwire.proofs.checker.arithmetic import Format
from hardwire.proofs.checker.window_proof import WindowProof
from hardwire.proofs.search import Proposals
from hardwire.support.budget import Budget


def propose(net: WindowNet, machine: FiniteMachine, fmt: Format, budget: Budget) -> Proposals:
    table = lower(machine)
    yield WindowProof(reachable(table.delta, table.start))
