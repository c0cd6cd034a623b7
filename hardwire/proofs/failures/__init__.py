"""Confirming a counterexample, by running the network and the machine on it.

Each module has ``confirm(net, machine, arithmetic, word) -> Failure | None``. They are trusted,
and so are the simulators that they call, for a refutation only.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Failure:
    """The arithmetic in which the network fails, and what goes wrong if that is not plain.

    ``is_unfinished`` means that both were still running when they were compared.
    ``is_only_at_start`` means that they differ only in what they say before the first symbol.
    """

    arithmetic: str
    reason: str | None = None
    is_unfinished: bool = False
    is_only_at_start: bool = False
