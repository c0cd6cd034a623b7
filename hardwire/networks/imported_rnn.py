"""Someone's one-layer ``torch.nn.RNN``: a first-order network that keeps their arithmetic."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from hardwire.networks.first_order import FirstOrderNet
from hardwire.networks.floats import accumulator, rounded
from hardwire.networks.matrix import Matrix
from hardwire.networks.ops import L, Ops, V
from hardwire.networks.rnn import RNNNet
from hardwire.networks.stock import StockNet
from hardwire.support.arrays import Array, Ints
from hardwire.support.errors import HardwireError


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ImportedRNN(FirstOrderNet):
    """Runs and proofs are about ``original``, with its embedding and its two biases.

    The first-order arrays fold the embedding into ``W_in`` and add the biases. That is the same
    function in real arithmetic, but it rounds differently.
    """

    original: RNNNet

    def __post_init__(self) -> None:
        super().__post_init__()
        names = ("alphabet", "output_labels", "unit_names", "dtype")
        if any(getattr(self, name) != getattr(self.original, name) for name in names):
            raise HardwireError("the network and the model that it was read from do not match.")

    @classmethod
    def of(cls, original: RNNNet) -> Self:
        (cell,), dtype = original.cells, original.dtype
        wide = accumulator(cell.weight_ih.dtype)
        w_in = cell.weight_ih.astype(wide)
        if original.embedding is not None:
            w_in = w_in @ original.embedding.astype(wide)
        with np.errstate(over="ignore"):
            bias = cell.bias_ih.astype(wide) + cell.bias_hh.astype(wide)
        return cls(
            **original.with_every_logit().shared_fields(),
            w_in=rounded(w_in, dtype),
            w_rec=cell.weight_hh,
            bias=rounded(bias, dtype),
            original=original,
        )

    def start(self, ops: Ops[V, L]) -> V:
        return self.original.start(ops)

    def step(self, ops: Ops[V, L], h: V, letters: L) -> V:
        return self.original.step(ops, h, letters)

    def scores(self, ops: Ops[V, L], h: V) -> V:
        return self.original.scores(ops, h)

    def parameters(self) -> dict[str, Array | Matrix]:
        return self.original.parameters()

    @property
    def looked_up(self) -> str:
        return self.original.looked_up

    def on_letters(self, letters: Ints, alphabet: tuple[str, ...]) -> Self:
        return self.of(self.original.on_letters(letters, alphabet))

    @property
    def caveats(self) -> tuple[str, ...]:
        return self.original.caveats

    def as_imported(self) -> StockNet | None:
        return self.original.as_imported()

    def folded(self) -> FirstOrderNet:
        return FirstOrderNet(
            **self.shared_fields(), w_in=self.w_in, w_rec=self.w_rec, bias=self.bias
        )

    @property
    def ends_in_softmax(self) -> bool:
        return self.original.ends_in_softmax

    def with_arrays(self, arrays: Mapping[str, Any], dtype: str) -> Any:
        """The arrays of ``parameters()`` make another such model, and folded ones a folded one."""
        if "W_in" in arrays:
            return self.folded().with_arrays(arrays, dtype)
        return self.of(self.original.with_arrays(arrays, dtype))

    def applied_weights(self) -> dict[str, Array]:
        return self.original.applied_weights()

    def astype(self, dtype: str) -> Self:
        return self if dtype == self.dtype else self.of(self.original.astype(dtype))

    def stock_obstacles(self) -> list[str]:
        return self.original.stock_obstacles()

    def as_stock(self) -> RNNNet:
        return self.original
