"""What there is to draw, and which views that allows. This needs no matplotlib."""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

from hardwire.automata.finite import FiniteMachine
from hardwire.automata.machine import Machine
from hardwire.automata.witnesses import Counting, Cycle, Lookalikes
from hardwire.memories import lookup
from hardwire.networks.devices import wiring_of
from hardwire.results import Trace
from hardwire.simulation.ctrn.trajectory import Trajectory
from hardwire.support.arrays import Ints
from hardwire.support.display import Drawable

Witness: TypeAlias = Cycle | Lookalikes | Counting

MAX_STEPS = 1000
_SHORT_WORD = 8  # Symbols in which no drift can show.


@dataclass(frozen=True, slots=True, kw_only=True)
class Scene:
    """What a ``Drawable`` value says of itself, and what the user chose to see of that.

    ``network``, ``analysis`` and ``training`` are of the classes that users hold, which this
    package cannot import. The network is ``continuous`` if it runs in continuous time.
    It ``is_refuted`` if ``word`` is a counterexample.
    ``refused`` is the memory that the ``witness`` rules out, if that is known. A ``stand_in`` is a
    network that was made for the view ``settling``, and is right up to the length ``right_up_to``.
    """

    machine: Machine | None = None
    network: Any = None
    continuous: bool = False
    trace: Trace | None = None
    trajectory: Trajectory | None = None
    analysis: Any = None
    training: Any = None
    word: tuple[str, ...] | None = None
    witness: Witness | None = None
    refused: str | None = None
    stand_in: Any = None
    right_up_to: int = 0
    is_refuted: bool = False
    notes: tuple[str, ...] = ()
    max_steps: int = MAX_STEPS
    max_states: int | None = None
    around: int | None = None
    units: Ints | None = None

    @classmethod
    def of(cls, subject: Any) -> Self | None:
        """None if ``subject`` is nothing of ours that has a picture."""
        fields: dict[str, Any] = subject._scene() if isinstance(subject, Drawable) else {}
        return cls(**fields) if fields else None

    def including(self, other: Drawable) -> Self:
        fields: dict[str, Any] = other._scene()
        return replace(self, **fields)

    @property
    def blank(self) -> str | None:
        """The blank of the network's tape, or None if it works no tape."""
        wiring = None if self.network is None else wiring_of(self.network._net)
        return None if wiring is None else wiring.blank

    @property
    def views(self) -> list[str]:
        """Those that can be drawn."""
        network, has_tape = self.network is not None, self.blank is not None
        reads_words = network and bool(self.network.output_labels)
        able = {
            "diagram": self.machine is not None,
            "weights": network,
            "run": self.trace is not None or has_tape or reads_words,
            "tape": has_tape,
            "trajectory": self.trajectory is not None or self.continuous,
            "curve": self.training is not None,
            "memories": self.analysis is not None,
            "settling": isinstance(self.witness, Cycle) and isinstance(self.machine, FiniteMachine),
            "margin": self._has_margin,
        }
        return [view for view, can in able.items() if can]

    @property
    def _has_margin(self) -> bool:
        if self.word is None or self.network is None:
            return False
        return isinstance(self.machine, FiniteMachine) and lookup(self.network.memory).has_boxes

    @property
    def usual_views(self) -> list[str]:
        if self.is_refuted and self._has_margin:
            wanted = ["diagram", "run" if len(self.word or ()) <= _SHORT_WORD else "margin"]
        elif self.word is not None and self.network is not None:
            wanted = ["diagram", "trajectory" if self.continuous else "run"]
        elif self.training is not None:
            wanted = ["curve"]
        elif self.network is not None:
            wanted = ["diagram", "weights"]
        else:
            wanted = ["diagram", "run", "trajectory", "memories"]
        return [view for view in wanted if view in self.views]


def word_of(witness: Witness, times: int = 2) -> tuple[str, ...]:
    """One of the words that the witness is about."""
    if isinstance(witness, Counting):
        rise = witness.prefix + witness.up * times + witness.middle
        return rise + witness.down * times + witness.suffix
    prefix = witness.prefix if isinstance(witness, Cycle) else witness.left
    return prefix + witness.loop * times + witness.suffix
