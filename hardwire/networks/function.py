"""A model that is known only by its answers. It has no equation, so nothing can be proved of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from hardwire.networks.base import Net
from hardwire.support.errors import HardwireError


def refuse_weights() -> NoReturn:
    raise HardwireError(
        "a function shows no weights, so it can only be run, refuted and extracted. For more, give "
        "hw.from_torch an RNN, a GRU or an LSTM."
    )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class FunctionNet(Net):
    """``accepts`` takes a list of words, each a tuple of symbols, and gives a bool for each."""

    memory = "function"

    accepts: Callable[[list[tuple[str, ...]]], Any]

    def arrays(self) -> NoReturn:
        refuse_weights()

    def astype(self, dtype: str) -> NoReturn:
        refuse_weights()
