"""Reading live torch modules: the weights that they will really use."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from torch import Tensor, nn
from torch.nn.utils.parametrize import is_parametrized

from hardwire.export.importing.model import (
    CELL_ARRAYS,
    OTHER_MODELS,
    Linear,
    Model,
    Recurrent,
    copied,
)
from hardwire.export.importing.probes import Stage, compare, evaluating, reweight
from hardwire.export.importing.ties import shared_memory
from hardwire.support.errors import HardwireError

_RECURRENT = (nn.RNN, nn.GRU, nn.LSTM, nn.RNNCell, nn.GRUCell, nn.LSTMCell)
_FUNCTIONS: dict[type[nn.Module], str] = {
    nn.ReLU: "relu",
    nn.Tanh: "tanh",
    nn.Sigmoid: "sigmoid",
    nn.Softmax: "softmax",
    nn.LogSoftmax: "log_softmax",
}
_PASSING = (nn.Identity, nn.Dropout, nn.Dropout1d, nn.AlphaDropout)
_CONTAINERS = (list, tuple, nn.ModuleList, nn.Sequential)


class Modules:
    """Someone's modules, each under the name that it has in ``to_state_dict``."""

    def __init__(self, rnn: Any, head: Any, embedding: Any) -> None:
        self.recurrent = [_recurrent(name, part) for name, part in _leaves("rnn", rnn)]
        if not any(stage.stock in _RECURRENT for stage in self.recurrent):
            raise HardwireError("there is no recurrent module. Give an nn.RNN, GRU or LSTM.")
        self.head = [] if head is None else [_step(*leaf) for leaf in _leaves("head", head)]
        if not any(stage.stock is nn.Linear for stage in self.head):
            raise HardwireError(
                "a recurrent module has no outputs. Give the torch.nn.Linear that scores them, or "
                "a Sequential with one, as head=."
            )
        self.embedding = [] if embedding is None else [_embedding(embedding)]
        self.roots = {"embedding": embedding, "rnn": rnn, "head": head}
        self.stages = [*self.embedding, *self.recurrent, *self.head]

    def model(self) -> Model:
        with self._evaluating():
            tensors = self._tensors()
            arrays = {key: copied(key, tensor) for key, tensor in tensors.items()}
        needs_eval = any(_varies_in_training(stage.module) for stage in self.stages)
        assumed = ["the model is in eval mode"] if needs_eval else []
        for name, module, stock in self.head:
            # On a tensor of three axes, such as h_n, these would compare words or places instead.
            if stock in (nn.Softmax, nn.LogSoftmax) and module.dim in (None, 1):
                assumed.append(f"{name}, with dim={module.dim}, is given a row for each word")
        return Model(
            tensors=arrays,
            embedding="embedding.weight" if self.embedding else None,
            recurrent=tuple(_part(s) for s in self.recurrent if s.stock in _RECURRENT),
            head=tuple(
                Linear(f"{stage.name}.") if stage.stock is nn.Linear else _FUNCTIONS[stage.stock]
                for stage in self.head
                if stage.stock not in _PASSING
            ),
            assumed=tuple(assumed),
            tied=shared_memory(tensors),
        )

    def probe(self, model: Model, h0: Any) -> list[str]:
        """The modules that run code of their own. Each must behave like its stock class."""
        with self._evaluating():
            unusual = compare(self.roots, self.stages, model, h0)
            for key, tensor in self._tensors().items():
                if copied(key, tensor).tobytes() != model.tensors[key].tobytes():
                    raise HardwireError(f"{key} changes when the model is run. {OTHER_MODELS}")
        return unusual

    def _tensors(self) -> dict[str, Tensor]:
        tensors: dict[str, Tensor] = {}
        for name, module, stock in self.stages:
            reweight(module)
            if stock in _RECURRENT:
                names = [array + ending for ending in _endings(module) for array in CELL_ARRAYS]
            else:
                names = ["weight", "bias"] if stock in (nn.Linear, nn.Embedding) else []
            found = {f"{name}.{own}": getattr(module, own, None) for own in names}
            tensors |= {key: tensor for key, tensor in found.items() if tensor is not None}
        return tensors

    def _evaluating(self) -> AbstractContextManager[None]:
        outer = [root for root in self.roots.values() if isinstance(root, nn.Module)]
        return evaluating([*outer, *(stage.module for stage in self.stages)])


def _leaves(name: str, part: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(part, _CONTAINERS):
        yield name, part
        return
    if isinstance(part, nn.ModuleList) and _can_be_called(part):
        raise HardwireError(
            f"{name} is a ModuleList with a forward of its own. If it only feeds each module to "
            f"the next, give them as a plain list. Otherwise, {OTHER_MODELS}"
        )
    # named_children() would skip a module that is used twice.
    children = part._modules.items() if isinstance(part, nn.Module) else enumerate(part)
    for own, child in children:
        yield from _leaves(f"{name}.{own}", child)


def _can_be_called(modules: nn.ModuleList) -> bool:
    return any(
        name in vars(modules) or getattr(type(modules), name) is not getattr(nn.ModuleList, name)
        for name in ("forward", "__call__")
    )


def _stock_class(module: Any, choices: Sequence[type[nn.Module]]) -> type[nn.Module] | None:
    return next((choice for choice in choices if isinstance(module, choice)), None)


def _recurrent(name: str, module: Any) -> Stage:
    stock = _stock_class(module, (*_RECURRENT, *_PASSING))
    if stock is None:
        raise HardwireError(
            f"from_torch cannot read this {type(module).__name__}. {_remedy(module)} {OTHER_MODELS}"
        )
    for option in ("bidirectional", "proj_size"):
        if value := getattr(module, option, False):
            raise HardwireError(
                f"{name} has {option}={value}, which from_torch cannot read. {OTHER_MODELS}"
            )
    return Stage(name, module, stock)


def _remedy(module: Any) -> str:
    inner = module.named_modules() if isinstance(module, nn.Module) else ()
    if names := [name for name, part in inner if isinstance(part, _RECURRENT)]:
        return (
            f"Its forward is its own, so give its parts: model.{names[0]}, with head= and perhaps "
            "embedding=. Or give its state_dict()."
        )
    return "Give an nn.RNN, GRU or LSTM, a cell, a list of them, a state_dict or a checkpoint."


def _step(name: str, module: Any) -> Stage:
    stock = _stock_class(module, (nn.Linear, *_FUNCTIONS, *_PASSING))
    if stock is None:
        raise HardwireError(
            f"{name} is a {type(module).__name__}. Give as head= a Linear, or a Sequential of "
            f"Linear, ReLU, Tanh, Sigmoid, Dropout and a last Softmax. {OTHER_MODELS}"
        )
    if stock in (nn.Softmax, nn.LogSoftmax) and module.dim not in (None, -1, 1, 2):
        raise HardwireError(
            f"{name} has dim={module.dim}, so it compares the words of a batch, and not a word's "
            "scores. Use dim=-1."
        )
    return Stage(name, module, stock)


def _embedding(module: Any) -> Stage:
    if not isinstance(module, nn.Embedding):
        raise HardwireError(
            f"embedding is a {type(module).__name__}. Give a torch.nn.Embedding, or leave it out "
            "for one-hot input."
        )
    if module.max_norm is not None:
        raise HardwireError(
            f"the embedding has max_norm={module.max_norm}, so it changes its rows as it is used. "
            "Look every row up once, and set max_norm to None."
        )
    return Stage("embedding", module, nn.Embedding)


def _endings(module: Any) -> tuple[str, ...]:
    if isinstance(module, nn.RNNCellBase):
        return ("",)
    return tuple(f"_l{layer}" for layer in range(module.num_layers))


def _part(stage: Stage) -> Recurrent:
    module = stage.module
    if isinstance(module, nn.RNNBase):
        # forward goes by the mode, even if nonlinearity has been set to something else since.
        kind = module.mode.lower().removeprefix("rnn_")
    elif isinstance(module, nn.RNNCell):
        kind = module.nonlinearity
    else:
        kind = "gru" if stage.stock is nn.GRUCell else "lstm"
    return Recurrent(kind, f"{stage.name}.", _endings(module))


def _varies_in_training(module: nn.Module) -> bool:
    """Dropout does, and so may a weight that is computed, as a spectral norm is."""
    if is_parametrized(module) or module._forward_pre_hooks:
        return True
    if isinstance(module, nn.RNNBase):
        return module.dropout > 0 and module.num_layers > 1
    return isinstance(module, _PASSING) and getattr(module, "p", 0) > 0
