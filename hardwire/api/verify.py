"""The verdict on any network."""

from dataclasses import replace

from hardwire.api.machines import as_machine, require_room
from hardwire.api.network import Network
from hardwire.automata.finite import DFA, Mealy, Moore
from hardwire.memories import lookup
from hardwire.networks.floats import DTYPES, dtype_name
from hardwire.proofs.direct import direct_proof
from hardwire.results import Verdict, is_acceptor
from hardwire.storage.bundle import bare
from hardwire.support.budget import Budget
from hardwire.support.errors import (
    HardwireError,
    Impossible,
    listing,
    require_choice,
    require_number,
)

DEFAULT_SECONDS = 8.0

_DIRECT_SHARE = 0.75


def verify(
    net: Network,
    machine: object = None,
    *,
    dtype: str | None = None,
    seconds: float | None = None,
) -> Verdict:
    """Prove from its weights that ``net`` behaves like ``machine``, or find a word where it fails.

    Args:
        net: Any network: compiled, loaded, trained or made from weights.
        machine: The default is the one that ``net`` was compiled from.
        dtype: The format that the verdict is about, with the weights rounded to it. ``exact`` is
            real arithmetic on the stored weights. The default is the network's own.
        seconds: The time after which the answer is unknown. Left out, it is 8, but the direct proof
            that ``compile`` uses may take as long as it may there. 0 tries only that proof.
    """
    weights = bare(net)
    if machine is None and net.machine is None:
        raise HardwireError(
            "this network has no machine of its own. Give one to verify it against (--against)."
        )
    target, entry = as_machine(net.machine if machine is None else machine), lookup(net.memory)
    arithmetic = net.dtype if dtype is None else dtype_name(dtype)
    require_choice("dtype", arithmetic, (*DTYPES, "exact"))
    budget = Budget.of(DEFAULT_SECONDS if seconds is None else require_number("seconds", seconds))
    try:
        require_room(net.memory, target)
    except Impossible as error:
        raise HardwireError(f"cannot compare the two: {error}") from None
    _require_same_kind(net, target)
    if arithmetic != "exact":
        try:
            weights = weights.astype(arithmetic)
        except HardwireError as error:
            reason = f"the weights do not fit: {error}"
            return Verdict(status="unknown", arithmetic=arithmetic, reason=reason)
    direct = direct_proof(
        weights, target, arithmetic, budget.share(_DIRECT_SHARE) if seconds else None
    )
    if direct.status != "unknown" or not budget.seconds:
        return direct
    left = max(budget.left, (1 - _DIRECT_SHARE) * budget.seconds)
    searched: Verdict = entry.part("investigate")(weights, target, arithmetic, left)
    if searched.status != "unknown":
        return searched
    reasons = dict.fromkeys(filter(None, (direct.reason, searched.reason)))
    return replace(searched, reason="; ".join(reasons))


def _require_same_kind(net: Network, machine: object) -> None:
    """The proofs compare labels, which an acceptor's run and a transducer's report differently."""
    if is_acceptor(net.output_labels):
        if isinstance(machine, Moore | Mealy):
            raise HardwireError(
                "cannot compare the two: the network accepts or rejects, and the machine gives "
                "outputs. Give an acceptor, or name the network's output_labels as the machine's."
            )
    elif isinstance(machine, DFA) and net.output_labels and net.memory != "predictor":
        raise HardwireError(
            f"cannot compare the two: the network's outputs are {listing(net.output_labels)}, and "
            "the machine accepts or rejects. An acceptor's output_labels are 'reject' and 'accept'."
        )
