"""The verdict on any network."""

from hardwire.api.machines import as_machine
from hardwire.api.network import Network
from hardwire.networks.floats import DTYPES, dtype_name
from hardwire.results import Verdict
from hardwire.storage.bundle import bare
from hardwire.support.errors import HardwireError, require_choice, require_number


def verify(
    net: Network,
    machine: object = None,
    *,
    dtype: str | None = None,
    seconds: float | None = None,
) -> Verdict:
    """Prove from its weights that ``net`` behaves like ``machine``, or find a word where it fails.

    The network keeps a proof that is found, for its ``certificate``, its file and its exports.

    Args:
        net: Any network: compiled, loaded, trained or made from weights.
        machine: The default is the one that ``net`` was compiled from.
        dtype: The format that the verdict is about, with the weights rounded to it. ``exact`` is
            real arithmetic on the stored weights. The default is the network's own.
        seconds: The time after which the answer is unknown. Left out, it is 8, but the direct proof
            that ``compile`` uses may take as long as it may there. 0 tries only that proof.
    """
    bare(net)
    if machine is None and net.machine is None:
        raise HardwireError(
            "this network has no machine of its own. Give one to verify it against (--against)."
        )
    target = as_machine(net.machine if machine is None else machine)
    arithmetic = net.dtype if dtype is None else dtype_name(dtype)
    require_choice("dtype", arithmetic, (*DTYPES, "exact"))
    if seconds is not None:
        seconds = require_number("seconds", seconds)
    return net._decide(target, arithmetic, seconds).verdict
