"""The proof of a continuous-time network, whose argument is in ``ctrn``."""

from dataclasses import dataclass

from hardwire.networks.ctrn import ContinuousNet
from hardwire.proofs.checker.arithmetic import Format, Rejected
from hardwire.proofs.checker.ctrn import NeuronTable, check
from hardwire.proofs.checker.proof import Automaton, Proof, Proved, Spend

_ASSUMPTION = "the exact solution of the equation on the stored parameters, not an integrator's"


@dataclass(frozen=True, eq=False)
class PulseProof(Proof):
    """One pulse travels along a table of neurons. This is about real numbers, in any format."""

    covers = (ContinuousNet,)
    arithmetic = "exact"

    neurons: NeuronTable

    def confirm(self, net: ContinuousNet, machine: object, fmt: Format, spend: Spend) -> Proved:
        neurons = self.neurons
        margin, room = check(net, neurons)
        # A sum has a weight for each neuron, an input weight and a threshold, each times at most 1.
        # A score has fewer, and two scores can move towards each other.
        noise = 0.99 * min(room, margin / 2) / (net.units + 2)
        return Proved(
            follows=Automaton(
                successor=neurons.successor, label=neurons.output, start=neurons.start
            ),
            margin=margin if len(net.output_labels) > 1 else None,
            noise=noise,
            delay_tolerance=self._delay_tolerance(net),
            assumptions=(_ASSUMPTION,),
            details=() if fmt.name in ("exact", "float64") else (f"parameters: in {fmt.name}",),
        )

    def _delay_tolerance(self, net: ContinuousNet) -> float:
        """The most thousandths by which every delay may move, found a bit at a time."""
        proved = 0
        for bit in (128, 64, 32, 16, 8, 4, 2, 1):
            try:
                check(net, self.neurons, (proved + bit) / 1000)
            except Rejected:
                continue
            proved += bit
        return proved / 1000
