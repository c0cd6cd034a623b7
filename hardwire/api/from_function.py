"""Any model at all, known only by its answers."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from hardwire.api.network import Network
from hardwire.automata.finite import DFA
from hardwire.automata.machine import Machine
from hardwire.automata.names import choose_alphabet
from hardwire.automata.pushdown import DPDA
from hardwire.networks.function import FunctionNet, refuse_weights
from hardwire.proofs import verdicts
from hardwire.proofs.attempts import DEFAULT_SECONDS, Outcome
from hardwire.proofs.checker.arithmetic import Rejected
from hardwire.proofs.checker.domain import ALL_WORDS, Domain
from hardwire.results import ACCEPTOR_LABELS
from hardwire.support.budget import Budget
from hardwire.support.errors import HardwireError, listing
from hardwire.support.files import PathLike
from hardwire.support.text import plain

_ITS_OWN = "its own"  # As in "refuted in its own arithmetic".


class Function(Network):
    """A user's function in the place of a network. No proof is ever put to the checker for it."""

    _net: FunctionNet

    def _decide(
        self, machine: Machine, arithmetic: str, seconds: float | None, domain: Domain = ALL_WORDS
    ) -> Outcome:
        from hardwire.proofs.search.function import counterexample

        if arithmetic != self.dtype:
            raise HardwireError("a function does its own arithmetic. Leave out dtype.")
        if not isinstance(machine, DFA | DPDA):
            raise HardwireError(
                f"a function accepts or rejects, and the machine is a {type(machine).__name__}. "
                "Give a DFA or a DPDA."
            )
        if set(machine.alphabet) != set(self.alphabet):
            raise HardwireError(
                f"the alphabets differ: {listing(self.alphabet)} against the machine's "
                f"{listing(machine.alphabet)}. Give both the same symbols, with alphabet=."
            )
        budget = Budget.of(DEFAULT_SECONDS if seconds is None else seconds)
        try:
            found = counterexample(self._net, machine, budget, domain)
        except Rejected as refusal:
            return Outcome(verdicts.unknown(arithmetic, refusal))
        return Outcome(verdicts.refute(self._net, machine, arithmetic, found, domain))

    def save(self, path: PathLike) -> NoReturn:
        refuse_weights()

    def _scene(self) -> dict[str, object]:
        return {}

    def __repr__(self) -> str:
        return plain(f"<function over {listing(self.alphabet)}>")

    def __str__(self) -> str:
        over = plain(listing(self.alphabet))
        return f"function over {over}\nnever certified: it can be refuted and extracted"


def from_function(
    accepts: Callable[[list[tuple[str, ...]]], Any], *, alphabet: Iterable[str]
) -> Network:
    """Any model as a black box, which ``verify`` can refute and ``extract`` can learn from.

    It is never certified, since no number of tests is a proof.

    Args:
        accepts: It takes a list of words of any lengths, each a tuple of symbols, and gives a bool
            for each. An array or a tensor of bools will do.
        alphabet: The symbols.
    """
    if not callable(accepts):
        raise HardwireError(
            f"a {type(accepts).__name__} is not a function. Give one from a list of words to a "
            "list of bools."
        )
    if alphabet is None:
        raise HardwireError("a function does not know its symbols. Give alphabet=.")
    net = FunctionNet(
        alphabet=choose_alphabet((), alphabet),
        output_labels=ACCEPTOR_LABELS,
        unit_names=(),
        activation="unknown",
        dtype=_ITS_OWN,
        accepts=accepts,
    )
    return Function._wrap(net)
