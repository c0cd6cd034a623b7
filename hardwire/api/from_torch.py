"""A network from torch: a module of ours, or anyone's modules, state dict or checkpoint."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from hardwire.api.network import Network
from hardwire.encodings.request import Recipe
from hardwire.export.importing.assemble import Inputs, assemble
from hardwire.export.importing.checkpoint import read_model, state_dict_in, unread
from hardwire.export.importing.files import read_checkpoint
from hardwire.export.precision import warn_of_reduced_precision
from hardwire.networks.base import FiniteNet
from hardwire.storage.bundle import wrap
from hardwire.support.errors import HardwireError, HardwireWarning, listing, naming, require_absent
from hardwire.support.extras import require
from hardwire.support.files import PathLike


def from_torch(
    module: Any,
    *,
    head: Any = None,
    alphabet: Iterable[str] | None = None,
    output_labels: Iterable[str | None] | None = None,
    h0: Any = None,
    embedding: Any = None,
    pad: str | None = None,
    bos: str | None = None,
    eos: str | None = None,
    activation: str | None = None,
    head_activations: Sequence[str | None] | str | None = None,
) -> Network:
    """A network with a copy of a model's present weights, in their present dtype.

    Nothing is certified until ``verify``. A module from ``export.to_torch`` needs no other
    argument, and keeps its machine and its fixed weights.

    Args:
        module: One of ours. Or an ``nn.RNN``, ``GRU`` or ``LSTM`` of one direction, a cell, or a
            list of them that feed each other. Or a whole model's state dict or checkpoint file.
        head: The ``nn.Linear`` that scores the labels, or a ``Sequential`` with activations. If it
            has one output, that is the logit of the second label, against 0 for the first.
        alphabet: The name of every input row in order, special tokens too.
        output_labels: The default is ``("reject", "accept")``.
        h0: The start that the model is run from, as torch takes it, or a list of those for a list
            of modules. The default is zeros.
        embedding: An ``nn.Embedding``. Without one, the input is one-hot.
        pad: The row for padding, which no word has.
        bos: The row that is read before each word.
        eos: The row that is read after each word.
        activation: For a checkpoint of an ``nn.RNN``, its nonlinearity.
        head_activations: For a checkpoint, the function after each of the head's layers but the
            last, such as ``relu`` or ``identity``, and then any final ``sigmoid`` or ``softmax``.
    """
    special = {"bos": bos, "eos": eos, "pad": pad}
    names = {"alphabet": alphabet, "output_labels": output_labels, "h0": h0}
    functions = {"activation": activation, "head_activations": head_activations}
    if isinstance(module, str | os.PathLike | Mapping):
        require_absent("a checkpoint, which holds the whole model", head=head, embedding=embedding)
        return from_checkpoint(module, None, **special, **names, **functions)
    require("torch", "reading a torch module")
    from hardwire.export.importing.returned import read_back
    from hardwire.export.modules.base import Trainable

    if isinstance(module, Trainable):
        given = (head, embedding, *special.values(), *names.values(), *functions.values())
        if any(part is not None for part in given):
            raise HardwireError("this module knows its own head and names. Pass the module alone.")
        recipe = Recipe(fixed=tuple(module.masks().items()))
        net, unusual = read_back(module)
        _warn_of(unusual, stacklevel=3)
        return _wrapped(net, module.machine, recipe)
    require_absent("modules, which know their own", head_activations=head_activations)
    return _wrapped(_from_modules(module, head, embedding, special, activation, **names))


def from_checkpoint(
    source: PathLike | Mapping[Any, Any], usual_rows: Sequence[str] | None, **description: Any
) -> Network:
    """``usual_rows`` name the input rows, where neither the caller nor the checkpoint does."""
    if isinstance(source, Mapping):
        return _wrapped(_from_content(source, usual_rows, **description))
    content = read_checkpoint(source)
    with naming(source):
        return _wrapped(_from_content(content, usual_rows, **description))


def _wrapped(*parts: Any) -> Network:
    network: Network = wrap(*parts)
    warn_of_reduced_precision(network.dtype)
    return network


def _warn_of(unusual: Iterable[str], stacklevel: int) -> None:
    for fact in unusual:
        warnings.warn(
            f"{fact}. It changed nothing on the probe words, and a verdict assumes that it never "
            "does.",
            HardwireWarning,
            stacklevel=stacklevel,
        )


def _inputs(alphabet: Any, special: Mapping[str, str | None]) -> Inputs:
    if alphabet is None:
        raise HardwireError("a model does not know its symbols. Give alphabet= (--symbols).")
    return Inputs.of(alphabet, **special)


def _from_content(
    content: Any,
    usual_rows: Sequence[str] | None,
    *,
    alphabet: Any = None,
    output_labels: Any = None,
    h0: Any = None,
    activation: Any = None,
    head_activations: Any = None,
    **special: str | None,
) -> FiniteNet:
    state = state_dict_in(content)
    if {"rnn", "head", "nonlinearity", "alphabet", "output_labels"} <= set(content):
        # This is what ``hardwire export`` writes.
        alphabet = content["alphabet"] if alphabet is None else alphabet
        output_labels = content["output_labels"] if output_labels is None else output_labels
        activation = activation or content["nonlinearity"]
    inputs = _inputs(usual_rows if alphabet is None else alphabet, special)
    model = read_model(state, inputs, activation, head_activations)
    if others := unread(content, state):
        model = replace(model, assumed=(*model.assumed, f"it makes no use of {listing(others)}"))
    if h0 is None:
        model = replace(model, assumed=(*model.assumed, "it starts from a state of zeros"))
    return assemble(model, inputs, output_labels, h0)


def _from_modules(
    rnn: Any,
    head: Any,
    embedding: Any,
    special: Mapping[str, str | None],
    activation: str | None,
    alphabet: Any,
    output_labels: Any,
    h0: Any,
) -> FiniteNet:
    from hardwire.export.importing.modules import Modules

    modules = Modules(rnn, head, embedding)
    inputs, model = _inputs(alphabet, special), modules.model()
    net = assemble(model, inputs, output_labels, h0)
    if activation not in (None, net.activation):
        raise HardwireError(f"activation is {activation!r}, but the module's is {net.activation}.")
    unusual = modules.probe(model, h0)
    if not unusual:
        return net
    _warn_of(unusual, stacklevel=4)
    assumed = (*model.assumed, *(f"{fact}, which changes nothing" for fact in unusual))
    return assemble(replace(model, assumed=assumed), inputs, output_labels, h0)
