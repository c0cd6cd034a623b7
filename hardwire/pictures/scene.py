"""What there is to draw, and which views that allows. This needs no matplotlib."""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

from hardwire.automata.machine import Machine
from hardwire.automata.witnesses import Counting, Cycle, Lookalikes
from hardwire.networks.devices import WiredNet
from hardwire.results import Trace
from hardwire.simulation.ctrn.trajectory import Trajectory
from hardwire.storage.bundle import Bundle
from hardwire.support.arrays import Ints

Witness: TypeAlias = Cycle | Lookalikes | Counting

MAX_STEPS = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Scene:
    """A network, an analysis and a training are the classes that users hold, which lie above."""

    machine: Machine | None = None
    network: Any = None
    trace: Trace | None = None
    trajectory: Trajectory | None = None
    analysis: Any = None
    training: Any = None
    word: tuple[str, ...] | None = None
    witness: Witness | None = None
    notes: tuple[str, ...] = ()
    max_steps: int = MAX_STEPS
    max_states: int | None = None
    around: int | None = None
    units: Ints | None = None

    @classmethod
    def of(cls, subject: Any) -> Self | None:
        """None if ``subject`` is nothing of ours that has a picture."""
        if isinstance(subject, Machine):
            return cls(machine=subject)
        if isinstance(subject, Bundle):
            return cls(machine=subject.machine, network=subject)
        if isinstance(subject, Trace):
            return cls(trace=subject)
        if isinstance(subject, Trajectory):
            return cls(trajectory=subject) if hasattr(subject, "times") else None
        if isinstance(network := getattr(subject, "network", None), Bundle):
            training = subject if hasattr(subject, "curve") else None
            return cls(machine=network.machine, network=network, training=training)
        if hasattr(subject, "star_free") and hasattr(subject, "_machine"):
            return cls(machine=subject._machine, analysis=subject)._with_first_witness()
        if hasattr(subject, "proved") and hasattr(subject, "verdict"):
            return cls(machine=subject.machine, word=subject.verdict.counterexample)
        return None

    def _with_first_witness(self) -> Self:
        for name, finding in self.analysis.memories.items():
            if finding.witness is not None:
                notes = (f"No {name} network can hold this machine.",)
                return replace(self, witness=finding.witness, notes=notes)
        if len(self.analysis.memories) == 1:
            return replace(self, notes=(f"The memory {name} is {finding}",))
        return self

    @property
    def has_tape(self) -> bool:
        net = None if self.network is None else self.network._net
        return isinstance(net, WiredNet) and net.wiring.kind == "turing"

    @property
    def views(self) -> list[str]:
        """Those that can be drawn."""
        network, continuous = self.network is not None, self._is_continuous
        reads_words = network and bool(self.network.output_labels)
        able = {
            "diagram": self.machine is not None,
            "weights": network,
            "run": self.trace is not None or self.has_tape or reads_words,
            "tape": self.has_tape,
            "trajectory": self.trajectory is not None or continuous,
            "curve": self.training is not None,
            "memories": self.analysis is not None,
        }
        return [view for view, can in able.items() if can]

    @property
    def usual_views(self) -> list[str]:
        if self.word is not None and self.network is not None:
            wanted = ["diagram", "trajectory" if self._is_continuous else "run"]
        elif self.training is not None:
            wanted = ["curve"]
        elif self.network is not None:
            wanted = ["diagram", "weights"]
        else:
            wanted = self.views
        return [view for view in wanted if view in self.views]

    @property
    def _is_continuous(self) -> bool:
        return self.network is not None and self.network.memory == "ctrn"


def word_of(witness: Witness, times: int = 2) -> tuple[str, ...]:
    """One of the words that the witness is about."""
    if isinstance(witness, Counting):
        rise = witness.prefix + witness.up * times + witness.middle
        return rise + witness.down * times + witness.suffix
    prefix = witness.prefix if isinstance(witness, Cycle) else witness.left
    return prefix + witness.loop * times + witness.suffix
