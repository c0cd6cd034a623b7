"""Fine-tuning a trained network into a certified one."""

from hardwire.api.machines import as_machine
from hardwire.api.network import Network
from hardwire.automata.finite import DFA, Mealy, Moore
from hardwire.memories import lookup
from hardwire.networks.base import FiniteNet
from hardwire.storage.bundle import bare
from hardwire.support import extras
from hardwire.support.budget import Budget
from hardwire.support.errors import HardwireError, require_positive, require_whole

DEFAULT_SECONDS = 120.0


def repair(
    net: Network, machine: object = None, *, seed: int = 0, seconds: float = DEFAULT_SECONDS
) -> Network:
    """Fine-tune ``net`` until it is certified against ``machine``, keeping all its shapes.

    ``net`` itself is not changed. The result's ``moved`` says how far its weights are from those
    of ``net``. A weight that is exactly 0 stays 0, but those that a hint fixed may move. An
    imported model keeps its start, and its tied weights stay equal.

    Args:
        net: A finite-state network, such as an imported RNN, GRU or LSTM.
        machine: A finite machine. The default is the network's own.
        seed: The same seed gives the same result on the same computer.
        seconds: The time after which it gives up.

    Raises:
        NotCertified: No certified network was found in the time.
    """
    weights = bare(net)
    if machine is None and net.machine is None:
        raise HardwireError(
            "this network has no machine of its own. Give one to repair it against (--against)."
        )
    target = as_machine(net.machine if machine is None else machine)
    if not lookup(net.memory).has_boxes or not isinstance(target, DFA | Moore | Mealy):
        raise HardwireError(
            "repair takes a recurrent network with weights, such as an RNN, a GRU or an LSTM, "
            "and a finite machine. For any other, compile the machine."
        )
    seed, budget = require_whole("seed", seed), Budget.of(require_positive("seconds", seconds))
    extras.require("torch", "repair")
    from hardwire.training.repair import repaired

    assert isinstance(weights, FiniteNet)
    fixed: Network = repaired(weights, target, net._invariant, seed, budget)
    return fixed
