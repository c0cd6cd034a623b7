"""The gated recurrent unit, as ``torch.nn.GRU`` defines it."""

from collections.abc import Sequence
from dataclasses import dataclass

from hardwire.networks.ops import L, Ops, V
from hardwire.networks.stock import CellType, Gates, StockNet

_RESET_AND_UPDATE, _NEW = range(0, 2), range(2, 3)


def _update(ops: Ops[V, L], gates: Gates[V, L], state: Sequence[V]) -> Sequence[V]:
    (h,) = state
    opened = ops.activate("sigmoid", gates.total(_RESET_AND_UPDATE, h))
    reset, update = ops.split(opened, gates.size, 2)
    recalled = ops.multiply(reset, ops.sum(*gates.from_state(_NEW, h)))
    new = ops.activate("tanh", ops.sum(*gates.from_input(_NEW), recalled))
    return [ops.blend(update, h, new)]


GRU_CELL = CellType(module="GRU", gates=("reset", "update", "new"), update=_update)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class GRUNet(StockNet):
    """``h = z * h + (1 - z) * tanh(W_in @ x + b_in + r * (W_hn @ h + b_hn))``, with gates r, z."""

    memory = "gru"
    cell_types = {"gru": GRU_CELL}  # noqa: RUF012  (It is a class variable.)
