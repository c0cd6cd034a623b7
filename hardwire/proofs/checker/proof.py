"""What a search hands to the checker, and what the checker hands back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from hardwire.automata.table import Table
from hardwire.networks.base import Net
from hardwire.proofs.checker.arithmetic import Format
from hardwire.support.arrays import Ints

Spend: TypeAlias = Callable[[int], object]

NO_CLAIM = -1  # In place of a label or a successor of which a proof says nothing.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Automaton:
    """States with a ``successor`` for each letter, and the index of the network's ``label``."""

    successor: Ints
    label: Ints
    start: int

    def table(self, net: Net) -> Table:
        """The same as a table, if it makes every claim."""
        return Table(
            alphabet=net.alphabet,
            labels=net.output_labels,
            names=(),
            delta=self.successor,
            output=self.label,
            start=self.start,
        )


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Proved:
    """What the checker has confirmed. The other fields are those of a ``Verdict``.

    Attributes:
        follows: The network says what this automaton says, which has yet to be compared with the
            machine. None means that the network was proved against the machine itself.
        covers_scans: Every step was noted by ``scans.Scans``, and composing them never rounds.
    """

    follows: Automaton | None
    assumptions: tuple[str, ...]
    covers_scans: bool = False
    max_length: int | None = None
    margin: float | None = None
    noise: float | None = None
    delay_tolerance: float | None = None
    probability_error: float | None = None
    details: tuple[str, ...] = ()


class Proof(ABC):
    """A proposal, none of which is believed, together with the trusted code that checks it.

    Attributes:
        covers: The classes whose equations the argument takes for granted. A subclass may have
            another equation, so it does not count. None is for an argument that interprets the
            equation itself.
        arithmetic: What the proof is about, if that does not depend on the format asked for.
    """

    __slots__ = ()

    covers: ClassVar[tuple[type[Net], ...] | None]
    arithmetic: ClassVar[str | None] = None
    title: ClassVar[str] = "the proof"

    def __init_subclass__(cls) -> None:
        if not cls.__module__.startswith(f"{__package__}."):
            raise TypeError("only the checker may define a kind of proof")

    @abstractmethod
    def confirm(self, net: Any, machine: Any, fmt: Format, spend: Spend) -> Proved:
        """Return only if the proof holds. ``spend`` is told of the work done, and may raise."""
