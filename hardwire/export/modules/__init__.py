"""Networks as trainable torch modules. Importing this package imports torch."""

import warnings
from collections.abc import Mapping

from numpy.typing import ArrayLike

from hardwire.automata.machine import Machine
from hardwire.export.modules.base import Trainable
from hardwire.export.modules.finite import Cascade, FirstOrder, SecondOrder, Window
from hardwire.export.modules.stack import Pushdown
from hardwire.export.modules.tape import Registers, Tape
from hardwire.networks.base import Net
from hardwire.storage.bundle import Bundle, bare
from hardwire.support.errors import HardwireError, HardwireWarning

_CLASSES: dict[str, type[Trainable]] = {
    "slfocc": FirstOrder,
    "predictor": FirstOrder,
    "slsocc": SecondOrder,
    "lrsi": Cascade,
    "wit": Window,
    "ciir": Window,
    "cpa": Pushdown,
    "ctm": Tape,
    "rational": Registers,
}


def module_for(
    net: Net, fixed: Mapping[str, ArrayLike] | None = None, machine: Machine | None = None
) -> Trainable:
    """``net`` as a module. ``fixed`` maps the name of an array to a mask, or to True for all."""
    if net.memory not in _CLASSES:
        raise HardwireError(
            f"a {net.memory} network runs in continuous time, so it has no torch module. "
            "Export its arrays with to_npz."
        )
    module = _CLASSES[net.memory](net, machine)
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
    if net.dtype == "exact":
        warnings.warn(
            "torch has no exact arithmetic, so the module runs in float64. Its registers lose "
            "what lies too deep for that.",
            HardwireWarning,
            stacklevel=3,
        )
    return module
