"""The automaton that a wired network seems to follow, whatever its memory. Nothing is proved."""

from hardwire.automata.table import Table
from hardwire.budget import Budget
from hardwire.errors import HardwireError
from hardwire.networks.base import Net
from hardwire.networks.cascade import CascadeNet
from hardwire.proofs import cascade
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.search import patterns


def pattern_automaton(net: Net, budget: Budget) -> Table | None:
    """The automaton on the patterns of on-units, unless there are too many or no such thing."""
    try:
        if isinstance(net, CascadeNet):
            with budget.search("reading the cascade", "moves") as spend:
                return cascade.find(net, spend).automaton(net)
        if net.memory in ("slfocc", "slsocc"):
            return patterns.find(net).automaton(net)
    except (Rejected, HardwireError):
        pass
    return None
