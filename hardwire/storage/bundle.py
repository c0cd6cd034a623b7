"""Bare weights together with their machine and their recipe."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from hardwire.automata.machine import Machine
from hardwire.encodings.request import Recipe
from hardwire.memories import lookup
from hardwire.networks.base import Net
from hardwire.proofs.checker.domain import ALL_WORDS, Domain
from hardwire.proofs.checker.invariant import Invariant
from hardwire.results import Verdict
from hardwire.support.display import Displayable
from hardwire.support.errors import HardwireError

if TYPE_CHECKING:
    from hardwire.proofs.attempts import Outcome


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Bundle(Displayable):
    """What exports, pictures and training need of a user's network.

    Attributes:
        machine: The machine that the network is meant to behave like, or None.
    """

    _net: Net
    machine: Machine | None
    _recipe: Recipe
    _invariant: Invariant | None = (
        None  # One that took a search to find. It is checked on each use.
    )
    _proved_against: Machine | None = None  # The last machine that verify certified it for.

    @classmethod
    def _wrap(
        cls,
        net: Net,
        machine: Machine | None = None,
        recipe: Recipe | None = None,
        certificate: Verdict | None = None,
        invariant: Invariant | None = None,
    ) -> Self:
        """``certificate`` must be the checker's own verdict on this ``net`` and ``machine``."""
        bundle = cls.__new__(cls)
        vars(bundle).update(
            _net=net, machine=machine, _recipe=recipe or Recipe(), _invariant=invariant
        )
        if certificate is not None:
            vars(bundle)["certificate"] = certificate
        return bundle

    @cached_property
    def certificate(self) -> Verdict | None:
        """The checker's verdict on these weights and ``machine``, or None without a machine.

        It is never taken from a file. It runs none of the slower searches of ``verify``, but
        confirms an invariant that they have found.
        """
        if self.machine is None:
            return None
        from hardwire.proofs.attempts import direct

        return direct(self._net, self.machine, self.dtype, known=self._invariant).verdict

    def _decide(
        self, machine: Machine, arithmetic: str, seconds: float | None, domain: Domain = ALL_WORDS
    ) -> "Outcome":
        """Try every search, and keep a proof that is about these very weights and all words."""
        from hardwire.proofs.attempts import decide

        outcome = decide(self._net, machine, arithmetic, seconds, self._invariant, domain)
        if outcome.verdict and arithmetic == self.dtype and domain == ALL_WORDS:
            vars(self)["_proved_against"] = machine
            if outcome.worth_keeping not in (None, self._invariant):
                vars(self)["_invariant"] = outcome.worth_keeping
                vars(self).pop("certificate", None)
            if machine is self.machine:
                vars(self)["certificate"] = outcome.verdict
        return outcome

    def _as_proved(self) -> Self:
        """The same network with the machine that it was proved right for, if that is another."""
        other = self._proved_against
        if other is None or other is self.machine or self.certificate:
            return self
        return self._wrap(self._net, other, self._recipe, invariant=self._invariant)

    @property
    def memory(self) -> str:
        """The architecture, such as ``slfocc``."""
        return self._net.memory

    @property
    def alphabet(self) -> tuple[str, ...]:
        """The input symbols, in the order of the one-hot input."""
        return self._net.alphabet

    @property
    def output_labels(self) -> tuple[str | None, ...]:
        """The outputs, in the order of the scores. None is a transducer's "no output"."""
        return self._net.output_labels

    @property
    def unit_names(self) -> tuple[str, ...]:
        """What each unit stands for."""
        return self._net.unit_names

    @property
    def units(self) -> int:
        """The number of units."""
        return self._net.units

    @property
    def activation(self) -> str:
        """The units' activation function."""
        return self._net.activation

    @property
    def dtype(self) -> str:
        """The format that the weights are stored and run in."""
        return self._net.dtype

    def weights(self, sparse: bool = False) -> dict[str, Any]:
        """Copies of the weights by name: dense arrays, or scipy matrices if ``sparse``."""
        return self._net.weights(sparse)

    def _scene(self) -> dict[str, object]:
        return {"machine": self.machine, "network": self}


def wrap(
    net: Net,
    machine: Machine | None = None,
    recipe: Recipe | None = None,
    certificate: Verdict | None = None,
    invariant: Invariant | None = None,
) -> Any:
    """``net`` as the class that users get for its memory."""
    return lookup(net.memory).part("wrapper")._wrap(net, machine, recipe, certificate, invariant)


def bare(network: object) -> Net:
    """The weights inside a user's network."""
    if not isinstance(network, Bundle):
        raise HardwireError(
            f"a {type(network).__name__} is not a hardwire network. "
            "Make one with compile, load, from_weights or from_torch."
        )
    return network._net
