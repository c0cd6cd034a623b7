"""Reading back one of our own modules, to which its user may have added hooks or a subclass."""

import torch
from torch.nn.utils.parametrize import type_before_parametrizations

from hardwire.export.importing.model import OTHER_MODELS
from hardwire.export.importing.probes import Stage, evaluating, is_close, oddity, reweight
from hardwire.export.modules import module_for
from hardwire.export.modules.base import Trainable
from hardwire.memories import lookup
from hardwire.networks.base import Net
from hardwire.support.errors import HardwireError

_WORDS, _LENGTH = 16, 12


def read_back(module: Trainable) -> tuple[Net, list[str]]:
    """The weights that it will next use, and what is unusual about it but changes no probe word."""
    with evaluating([module]):
        reweight(module)
        net = module.to_net()
        plain = lookup(net.memory).part("module")
        cause = oddity(Stage("the module", module, plain))
        if cause is None and type_before_parametrizations(module) is not plain:
            cause = "a class of its own"
        if cause is None:
            return net, []
        symbols = len(net.alphabet)
        words = max(_WORDS, -(-symbols // _LENGTH)) if symbols else 0
        order = torch.randperm(words * _LENGTH, generator=torch.Generator().manual_seed(0))
        tokens = (order % symbols).reshape(words, _LENGTH)
        try:
            wanted = module_for(net).to(module.h0.device).eval()(tokens)
            is_same = is_close(module(tokens), wanted)
        except Exception as error:  # It is the user's code that runs here.
            raise HardwireError(
                f"the module has {cause}, and fails on a probe word ({error}). {OTHER_MODELS}"
            ) from None
    if not is_same:
        raise HardwireError(
            f"the module has {cause}, and on a probe word it is not what its weights say. "
            f"{OTHER_MODELS}"
        )
    return net, [f"the module has {cause}"]
