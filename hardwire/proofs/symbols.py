"""A question about a large alphabet, asked of one symbol from each class that acts alike.

This is trusted. The classes come from the network's stored weights and the machine's own table,
and never from a builder: see ``support.sharing.side_by_side`` for why that is enough.
"""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias, TypeGuard, cast

from hardwire.automata.finite import DFA, FiniteMachine, Mealy, Moore
from hardwire.automata.machine import Machine
from hardwire.memories import lookup, resolve
from hardwire.networks.base import Net
from hardwire.networks.lookup import LookupNet
from hardwire.proofs.checker.domain import ALL_WORDS, Domain
from hardwire.results import Verdict
from hardwire.support.sharing import FEW_SYMBOLS, Shared, side_by_side

Stored: TypeAlias = Net | Shared[Any]


@dataclass(frozen=True, slots=True, eq=False)
class Narrowed:
    """A network and a machine that agree just if those with all ``symbols`` do."""

    net: Net
    machine: Machine
    symbols: int

    def widen(self, verdict: Verdict) -> Verdict:
        """The verdict on these two, as one on the whole alphabet."""
        classes = len(self.net.alphabet)
        if classes == self.symbols or verdict.status not in ("certified", "bounded"):
            return verdict
        alike = f"symbols: {self.symbols:,}, of which {classes:,} differ in weights or moves"
        return replace(verdict, details=(*verdict.details, alike))


def narrowed(stored: Stored, machine: Machine, domain: Domain = ALL_WORDS) -> Narrowed:
    """A DFA of the words that count may tell any symbols apart, so with one they all stay."""
    symbols = len(stored.alphabet)
    if symbols > FEW_SYMBOLS and is_tabled(machine) and domain.within is None:
        if not isinstance(stored, Shared) and looks_up_letters(stored):
            stored = stored.shared()
        if isinstance(stored, Shared) and looks_up_letters(stored.narrow):
            net, small = side_by_side(stored, machine.shared())
            return Narrowed(net, cast(Machine, small), symbols)
    return Narrowed(stored.widened() if isinstance(stored, Shared) else stored, machine, symbols)


def as_kept(stored: Stored) -> Net:
    """The weights as they are stored, in which symbols may share a letter."""
    return stored.narrow if isinstance(stored, Shared) else stored


def is_tabled(machine: Machine) -> TypeGuard[FiniteMachine]:
    """Whether its tables are all that there is to it. A stochastic one also has probabilities."""
    return type(machine) in (DFA, Moore, Mealy)


def looks_up_letters(net: Net) -> TypeGuard[LookupNet]:
    """By exact type, since a subclass's equation may see more of a letter."""
    entry = lookup(net.memory)
    known = map(resolve, (entry.net, *entry.variants.values()))
    return isinstance(net, LookupNet) and type(net) in known
