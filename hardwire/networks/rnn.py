"""The plain recurrent layer, as ``torch.nn.RNN`` defines it."""

from collections.abc import Sequence
from dataclasses import dataclass

from hardwire.networks.ops import L, Ops, V
from hardwire.networks.stock import CellType, Gates, StockNet


def _rnn_cell(activation: str) -> CellType:
    """``torch.nn.RNN``'s layer. Its input may be any vector, and it has two biases."""

    def update(ops: Ops[V, L], gates: Gates[V, L], state: Sequence[V]) -> Sequence[V]:
        return [ops.activate(activation, gates.total(range(1), state[0]))]

    options = (("nonlinearity", activation),)
    return CellType(module="RNN", options=options, gates=("sum",), update=update)


RNN_CELLS = {activation: _rnn_cell(activation) for activation in ("tanh", "relu")}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RNNNet(StockNet):
    """A first-order network in the layout of ``torch.nn.RNN``."""

    memory = "slfocc"
    cell_types = RNN_CELLS
