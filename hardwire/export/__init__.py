"""Networks in forms that other programs can use.

Each function loads its own module, so that compiling a machine imports neither torch nor onnx.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from hardwire.support.extras import require

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from torch import Tensor, nn

    from hardwire.export.modules.base import Trainable
    from hardwire.results import Verdict
    from hardwire.storage.bundle import Bundle
    from hardwire.support.files import PathLike

__all__ = [
    "to_checkpoint",
    "to_npz",
    "to_onnx",
    "to_state_dict",
    "to_stock_torch",
    "to_torch",
    "to_transformers",
]


def to_checkpoint(net: "Bundle", path: "PathLike") -> None:
    """Write ``to_state_dict(net)`` as a .pt or a .safetensors file, whole or not at all."""
    require("torch", "writing a checkpoint")
    from hardwire.export.state_dict import write

    write(net, path)


def to_npz(net: "Bundle", path: "PathLike", *, sparse: bool = False) -> None:
    """Write the arrays of ``net.weights()``, and a JSON text called ``info``, for ``numpy.load``.

    With ``sparse``, each matrix is written as its shape, its coordinates and its values.
    """
    from hardwire.export.npz import write

    write(net, path, sparse)


def to_onnx(net: "Bundle", path: "PathLike") -> None:
    """Write a finite-state network as an ONNX model, with the same weights and dtype.

    Its input is ``tokens``, int64 (batch, length). Its output is ``scores``, (batch, length + 1,
    labels), with the empty prefix first.
    """
    require("onnx", "exporting to ONNX")
    from hardwire.export.onnx_model import write

    write(net, path)


def to_state_dict(net: "Bundle") -> "dict[str, Tensor]":
    """The weights as tensors, for ``load_state_dict`` of the model that ``net`` was read from.

    A checkpoint's keys are kept. Modules give ``embedding.*``, ``rnn.*`` and ``head.*``, and so
    does any other network, as ``to_stock_torch`` makes it.
    """
    require("torch", "exporting to torch")
    from hardwire.export.state_dict import state_dict

    return state_dict(net)


def to_stock_torch(net: "Bundle") -> "tuple[nn.RNNBase, nn.Linear]":
    """A plain ``nn.RNN``, ``GRU`` or ``LSTM``, and a ``Linear``, right from the zero state.

    The layer takes one-hot symbols, (length, batch, symbols). A network that it cannot run as it is
    (sigmoid units, a start that is not zero, another memory) is converted or compiled anew, in the
    same dtype, and a warning says so. If ``net`` is certified, so is the result.

    Raises:
        NotCertified: ``net`` is certified, but no network that stock torch can run is.
    """
    require("torch", "exporting to torch")
    from hardwire.export.stock import stock_modules
    from hardwire.export.stock_form import stock_form

    return stock_modules(stock_form(net))


def to_torch(net: "Bundle", *, fixed: "Mapping[str, ArrayLike] | None" = None) -> "Trainable":
    """A trainable ``torch.nn.Module`` with a copy of the weights, for any discrete memory.

    ``module(tokens, lengths=None)`` gives scores, (batch, length + 1, labels), and
    ``module.encode(words)`` makes its two arguments. ``from_torch`` is the way back.

    Args:
        net: Any network but a continuous-time one.
        fixed: For arrays named as in ``net.weights()``, a mask of the entries that no optimiser
            may change, or True for all. What ``hint`` fixed stays fixed too.
    """
    require("torch", "exporting to torch")
    from hardwire.export.modules import module_of

    return module_of(net, fixed)


def to_transformers(net: "Bundle", path: "PathLike") -> "Verdict | None":
    """Write a Mamba as a folder for ``AutoModelForCausalLM`` and ``AutoTokenizer``, whole or not.

    The tokens are the alphabet and then the labels, spelt ``<out:LABEL>`` and ``<stuck>``. After
    each symbol, the highest logit is the label's. ``load`` reads the folder back.

    Returns:
        The verdict on what was written, or None if ``net`` has no machine. It leaves out the empty
        word, for which the stock model has no output.
    """
    from hardwire.export.folders.mamba import write

    return write(net, path)
