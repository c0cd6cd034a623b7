"""Bare weights together with their machine and their recipe."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from hardwire.automata.machine import Machine
from hardwire.encodings.request import Recipe
from hardwire.memories import lookup
from hardwire.networks.base import Net
from hardwire.proofs.checker.domain import ALL_WORDS, Domain
from hardwire.proofs.symbols import Stored, as_kept, narrowed
from hardwire.results import Verdict
from hardwire.support.display import Displayable
from hardwire.support.errors import HardwireError
from hardwire.support.sharing import Shared

if TYPE_CHECKING:
    from hardwire.proofs.attempts import Outcome
    from hardwire.proofs.checker.invariant import Invariant


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Bundle(Displayable):
    """What exports, pictures and training need of a user's network.

    Attributes:
        machine: The machine that the network is meant to behave like, or None.
    """

    _stored: Stored
    machine: Machine | None
    _recipe: Recipe
    _invariant: "Invariant | None" = (
        None  # One that took a search to find. It is checked on each use.
    )
    _proved_against: Machine | None = None  # The last machine that verify certified it for.

    @classmethod
    def _wrap(
        cls,
        net: Stored,
        machine: Machine | None = None,
        recipe: Recipe | None = None,
        certificate: Verdict | None = None,
        invariant: "Invariant | None" = None,
    ) -> Self:
        """``certificate`` must be the checker's own verdict on this ``net`` and ``machine``."""
        bundle = cls.__new__(cls)
        vars(bundle).update(
            _stored=net, machine=machine, _recipe=recipe or Recipe(), _invariant=invariant
        )
        if certificate is not None:
            vars(bundle)["certificate"] = certificate
        return bundle

    @cached_property
    def _net(self) -> Net:
        """The network with weights of its own for every symbol."""
        stored = self._stored
        return stored.widened() if isinstance(stored, Shared) else stored

    @property
    def _narrow(self) -> Net:
        return as_kept(self._stored)

    @cached_property
    def certificate(self) -> Verdict | None:
        """The checker's verdict on these weights and ``machine``, or None without a machine.

        It is never taken from a file. It runs none of the slower searches of ``verify``, but
        confirms an invariant that they have found.
        """
        if self.machine is None:
            return None
        from hardwire.proofs.attempts import direct

        asked = narrowed(self._stored, self.machine)
        return asked.widen(
            direct(asked.net, asked.machine, self.dtype, known=self._invariant).verdict
        )

    def _decide(
        self, machine: Machine, arithmetic: str, seconds: float | None, domain: Domain = ALL_WORDS
    ) -> "Outcome":
        """Try every search, and keep a proof that is about these very weights and all words."""
        from hardwire.proofs.attempts import decide

        asked = narrowed(self._stored, machine, domain)
        outcome = decide(asked.net, asked.machine, arithmetic, seconds, self._invariant, domain)
        outcome = replace(outcome, verdict=asked.widen(outcome.verdict))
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
        return self._wrap(self._stored, other, self._recipe, invariant=self._invariant)

    @property
    def memory(self) -> str:
        """The architecture, such as ``slfocc``."""
        return self._narrow.memory

    @property
    def alphabet(self) -> tuple[str, ...]:
        """The input symbols, in the order of the one-hot input."""
        return self._stored.alphabet

    @property
    def output_labels(self) -> tuple[str | None, ...]:
        """The outputs, in the order of the scores. None is a transducer's "no output"."""
        return self._narrow.output_labels

    @property
    def unit_names(self) -> tuple[str, ...]:
        """What each unit stands for."""
        return self._narrow.unit_names

    @property
    def units(self) -> int:
        """The number of units. An LSTM's has an h and a c, and so two of the ``unit_names``."""
        return self._narrow.counted_units

    @property
    def activation(self) -> str:
        """The units' activation function."""
        return self._narrow.activation

    @property
    def dtype(self) -> str:
        """The format that the weights are stored and run in."""
        return self._narrow.dtype

    def weights(self, sparse: bool = False) -> dict[str, Any]:
        """Copies of the weights by name: dense arrays, or scipy matrices if ``sparse``."""
        return self._net.weights(sparse)

    def _scene(self) -> dict[str, object]:
        return {"machine": self.machine, "network": self}


def wrap(
    net: Stored,
    machine: Machine | None = None,
    recipe: Recipe | None = None,
    certificate: Verdict | None = None,
    invariant: "Invariant | None" = None,
) -> Any:
    """``net`` as the class that users get for its memory."""
    wrapper = lookup(as_kept(net).memory).part("wrapper")
    return wrapper._wrap(net, machine, recipe, certificate, invariant)


def bare(network: object) -> Net:
    """The weights inside a user's network."""
    return require_network(network)._net


def require_network(network: object) -> Bundle:
    if not isinstance(network, Bundle):
        raise HardwireError(
            f"a {type(network).__name__} is not a hardwire network. "
            "Make one with compile, load, from_weights or from_torch."
        )
    return network
