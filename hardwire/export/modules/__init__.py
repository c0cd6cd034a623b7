"""Networks as trainable torch modules. Importing this package imports torch."""

import warnings
from collections.abc import Mapping

from numpy.typing import ArrayLike

from hardwire.automata.machine import Machine
from hardwire.export.modules.base import Trainable
from hardwire.export.precision import warn_of_reduced_precision
from hardwire.memories import lookup
from hardwire.networks.base import Net
from hardwire.storage.bundle import Bundle, bare
from hardwire.support.errors import HardwireError, HardwireWarning


def module_for(
    net: Net, fixed: Mapping[str, ArrayLike] | None = None, machine: Machine | None = None
) -> Trainable:
    """``net`` as a module. ``fixed`` maps the name of an array to a mask, or to True for all."""
    entry = lookup(net.memory)
    entry.require("torch")
    module: Trainable = entry.part("module")(net.folded(), machine)
    for name, mask in (fixed or {}).items():
        module.fix(name, mask)
    return module


def module_of(network: Bundle, fixed: Mapping[str, ArrayLike] | None = None) -> Trainable:
    """A user's network as a module, which keeps its machine and its fixed weights."""
    net = bare(network)
    if not isinstance(fixed, Mapping | None):
        raise HardwireError('fixed must map names of arrays to masks, as in {"W_rec": True}.')
    module = module_for(net, dict(network._recipe.fixed), network.machine)
    for name, mask in (fixed or {}).items():
        module.fix(name, mask)
    warn_of_reduced_precision(net.dtype)
    if net.dtype == "exact":
        warnings.warn(
            "torch has no exact arithmetic, so the module runs in float64. Its registers lose "
            "what lies too deep for that.",
            HardwireWarning,
            stacklevel=3,
        )
    return module
