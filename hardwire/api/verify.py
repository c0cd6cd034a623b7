"""The verdict on any network."""

from dataclasses import dataclass, replace

from hardwire.api.machines import as_machine
from hardwire.api.network import Network
from hardwire.automata.finite import DFA
from hardwire.automata.machine import Machine
from hardwire.networks.floats import DTYPES, dtype_name
from hardwire.proofs.attempts import Outcome
from hardwire.proofs.checker.domain import Domain
from hardwire.results import Verdict
from hardwire.storage.bundle import require_network
from hardwire.support.errors import (
    HardwireError,
    listing,
    require_choice,
    require_number,
    require_whole,
)


def verify(
    net: Network,
    machine: object = None,
    *,
    dtype: str | None = None,
    seconds: float | None = None,
    min_length: int = 0,
    max_length: int | None = None,
    within: object = None,
) -> Verdict:
    """Prove from its weights that ``net`` behaves like ``machine``, or find a word where it fails.

    The network keeps a proof for all words, for its ``certificate``, its file and its exports.

    Args:
        net: Any network: compiled, loaded, trained or made from weights.
        machine: The default is the one that ``net`` was compiled from.
        dtype: The format that the verdict is about, with the weights rounded to it. ``exact`` is
            real arithmetic on the stored weights. The default is the network's own.
        seconds: The time after which the answer is unknown. Left out, it is 8, but the direct proof
            that ``compile`` uses may take as long as it may there. 0 tries only that proof.
        min_length: Shorter words do not count. 1 leaves out the empty word.
        max_length: Longer words do not count, and a proof is ``bounded``.
        within: A DFA. The words that it rejects do not count.
    """
    return ask(net, machine, dtype, min_length, max_length, within).answer(seconds).verdict


@dataclass(frozen=True, slots=True, eq=False)
class Question:
    """The arguments of ``verify``, checked."""

    net: Network
    machine: Machine
    arithmetic: str
    domain: Domain

    def answer(self, seconds: float | None) -> Outcome:
        if seconds is not None:
            seconds = require_number("seconds", seconds)
        outcome = self.net._decide(self.machine, self.arithmetic, seconds, self.domain)
        if outcome.verdict.status != "unknown":
            return outcome
        return replace(outcome, verdict=replace(outcome.verdict, domain=self.domain.description))


def ask(
    net: Network,
    machine: object = None,
    dtype: str | None = None,
    min_length: int = 0,
    max_length: int | None = None,
    within: object = None,
) -> Question:
    require_network(net)
    if machine is None and net.machine is None:
        raise HardwireError(
            "this network has no machine of its own. Give one to verify it against (--against)."
        )
    target = as_machine(net.machine if machine is None else machine)
    arithmetic = net.dtype if dtype is None else dtype_name(dtype)
    if dtype is not None:
        require_choice("dtype", arithmetic, (*DTYPES, "exact"))
    least = 0 if min_length is None else require_whole("min_length", min_length)
    domain = as_domain(net.alphabet, max(least, net._narrow.shortest_word), max_length, within)
    return Question(net, target, arithmetic, domain)


def as_domain(
    alphabet: tuple[str, ...], min_length: int | None, max_length: int | None, within: object
) -> Domain:
    """The words that count, from a user's arguments. A proof about no words is refused."""
    words = None if within is None else as_machine(within)
    if words is not None and not isinstance(words, DFA):
        raise HardwireError(
            f"within is a {type(words).__name__}. Give a DFA, such as hw.from_regex makes."
        )
    if words is not None and (foreign := [a for a in words.alphabet if a not in alphabet]):
        raise HardwireError(
            f"within has the symbols {listing(foreign)}, and the network reads only "
            f"{listing(alphabet)}. Give it the network's symbols."
        )
    domain = Domain(
        min_length=0 if min_length is None else require_whole("min_length", min_length),
        max_length=None if max_length is None else require_whole("max_length", max_length),
        within=words,
    )
    if domain.completed((), alphabet) is None:
        raise HardwireError(
            f"there are no {domain.description}, so there is nothing to verify. Allow more words."
        )
    return domain
