"""The verdict on a saturated-linear network."""

from hardwire.encodings.devices import Acceptor
from hardwire.encodings.rational import safe_depth
from hardwire.networks.rational import RationalNet
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected, assumptions
from hardwire.proofs.checker.rational import check_rational
from hardwire.proofs.lowering import checked_controller
from hardwire.results import Verdict


def prove(net: RationalNet, machine: Acceptor, arithmetic: str) -> Verdict:
    """Only exact arithmetic can be certified: a float has room for only so many symbols."""
    try:
        check_rational(net, checked_controller(net, machine).controller)
    except Rejected as refusal:
        return Verdict(status="unknown", arithmetic=arithmetic, reason=str(refusal))
    if arithmetic == "exact":
        return Verdict(
            status="certified",
            arithmetic=arithmetic,
            assumptions=assumptions(arithmetic, net.activation),
            details=("invariant: the registers hold the exact code of the machine's memory",),
        )
    base = max(group[0].base for group in net.registers)
    depth = safe_depth(base, len(net.registers), FORMATS[arithmetic].precision)
    reason = (
        f"the weights are right in exact arithmetic, but a register in {arithmetic} has room for "
        f"only about {depth} symbols. A run that would lose digits stops with an error"
    )
    return Verdict(status="unknown", arithmetic=arithmetic, reason=reason)
