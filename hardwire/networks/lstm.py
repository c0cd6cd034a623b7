"""The long short-term memory, as ``torch.nn.LSTM`` defines it."""

from collections.abc import Sequence
from dataclasses import dataclass

from hardwire.networks.ops import L, Ops, V
from hardwire.networks.stock import CellType, Gates, StockNet


def _update(ops: Ops[V, L], gates: Gates[V, L], state: Sequence[V]) -> Sequence[V]:
    h, c = state
    admit, forget, offer, show = ops.split(gates.total(range(4), h), gates.size, 4)
    kept = ops.multiply(ops.activate("sigmoid", forget), c)
    written = ops.multiply(ops.activate("sigmoid", admit), ops.activate("tanh", offer))
    c = ops.add(kept, written)
    return [ops.multiply(ops.activate("sigmoid", show), ops.activate("tanh", c)), c]


LSTM_CELL = CellType(
    module="LSTM", gates=("input", "forget", "cell", "output"), states=("h", "c"), update=_update
)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LSTMNet(StockNet):
    """``c = f * c + i * g`` and ``h = o * tanh(c)``, with gates i, f, o and a tanh g."""

    memory = "lstm"
    cell_types = {"lstm": LSTM_CELL}  # noqa: RUF012  (It is a class variable.)
