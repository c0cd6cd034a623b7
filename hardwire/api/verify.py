"""The verdict on any network."""

import math
from dataclasses import replace
from numbers import Real

from hardwire.api.machines import as_machine, require_room
from hardwire.api.network import Network
from hardwire.errors import HardwireError, Impossible, require_choice
from hardwire.export.bundle import bare
from hardwire.memories import lookup
from hardwire.networks.floats import DTYPES
from hardwire.results import Verdict

DEFAULT_SECONDS = 8.0


def verify(
    net: Network,
    machine: object = None,
    *,
    dtype: str | None = None,
    seconds: float = DEFAULT_SECONDS,
) -> Verdict:
    """Prove from its weights that ``net`` behaves like ``machine``, or find a word where it fails.

    Args:
        net: Any network: compiled, loaded, trained or made from weights.
        machine: The default is the one that ``net`` was compiled from.
        dtype: The format that the verdict is about, with the weights rounded to it. ``exact`` is
            real arithmetic on the stored weights. The default is the network's own.
        seconds: The budget for the searches that follow if the direct proof fails.
    """
    weights = bare(net)
    if machine is None and net.machine is None:
        raise HardwireError(
            "this network has no machine of its own. Give one to verify it against (--against)."
        )
    target, entry = as_machine(net.machine if machine is None else machine), lookup(net.memory)
    arithmetic = net.dtype if dtype is None else dtype
    require_choice("dtype", arithmetic, (*DTYPES, "exact"))
    if not isinstance(seconds, Real) or not 0 <= float(seconds) < math.inf:
        raise HardwireError(f"seconds is {seconds!r}. Give a number, 0 or more.")
    try:
        require_room(net.memory, target)
    except Impossible as error:
        raise HardwireError(f"cannot compare the two: {error}") from None
    if arithmetic != "exact":
        try:
            weights = weights.astype(arithmetic)
        except HardwireError as error:
            reason = f"the weights do not fit: {error}"
            return Verdict(status="unknown", arithmetic=arithmetic, reason=reason)
    direct: Verdict = entry.part("prove")(weights, target, arithmetic)
    if direct.status != "unknown" or not seconds:
        return direct
    searched: Verdict = entry.part("investigate")(weights, target, arithmetic, seconds)
    if searched.status != "unknown":
        return searched
    reasons = dict.fromkeys(filter(None, (direct.reason, searched.reason)))
    return replace(searched, reason="; ".join(reasons))
