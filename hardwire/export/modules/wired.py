"""What the modules with a stack or a tape share: the symbols of a word, and the endings."""

import torch
from torch import Tensor

from hardwire.automata.machine import Machine
from hardwire.export.modules.base import Trainable
from hardwire.networks.base import Net
from hardwire.networks.devices import WiredNet
from hardwire.support.arrays import Array


class Wired(Trainable):
    """A label's score is the largest sum among the units of its endings, at the halting tick.

    So a score is positive if its verdict was reached, and a run that has not halted has none.
    """

    template: WiredNet
    _symbol_of: Tensor

    def __init__(self, net: WiredNet, machine: Machine | None = None) -> None:
        super().__init__(net, machine)
        wiring = net.wiring
        place = {symbol: index for index, symbol in enumerate(wiring.devices[0].symbols)}
        symbols = torch.tensor([place[symbol] for symbol in net.alphabet], dtype=torch.long)
        self.register_buffer("_symbol_of", symbols, persistent=False)
        self.endings = slice(len(wiring.states), len(wiring.names))
        self._verdicts = [
            [unit for unit, end in enumerate(wiring.endings, self.endings.start) if end.accept is v]
            for v in (False, True)
        ]

    def _halted(self, h: Tensor) -> Tensor:
        return (h[:, self.endings] > 0.5).any(1)

    def verdicts(self, sums: Tensor) -> Tensor:
        """The scores for reject and accept, from every unit's sum. One with no ending is 0."""
        zero = sums.new_zeros(len(sums))
        return torch.stack([sums[:, on].amax(1) if on else zero for on in self._verdicts], 1)

    def _rebuilt(self, arrays: dict[str, Array], dtype: str) -> Net:
        net = self.template
        return (net if dtype == net.stored_type else net.astype(dtype)).with_weights(arrays)
