"""Someone's stack of cells of several kinds. It goes by the name of its most elaborate cell."""

from dataclasses import dataclass

from hardwire.networks.gru import GRU_CELL
from hardwire.networks.lstm import LSTM_CELL
from hardwire.networks.rnn import RNN_CELLS
from hardwire.networks.stock import StockNet


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MixedGRUNet(StockNet):
    memory = "gru"
    cell_types = RNN_CELLS | {"gru": GRU_CELL}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MixedLSTMNet(StockNet):
    memory = "lstm"
    cell_types = RNN_CELLS | {"gru": GRU_CELL, "lstm": LSTM_CELL}
