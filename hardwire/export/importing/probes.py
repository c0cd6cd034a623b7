"""Comparing modules that have hooks, or a ``forward`` of their own, with their stock classes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.prune import BasePruningMethod
from torch.nn.utils.spectral_norm import SpectralNorm
from torch.nn.utils.weight_norm import WeightNorm

from hardwire.export.importing.assemble import start_of, starts_of
from hardwire.export.importing.model import OTHER_MODELS, Model
from hardwire.export.modules.tensors import dtype_name, to_tensor
from hardwire.support.errors import HardwireError

_WORDS, _LENGTH = 32, 48
_ROUNDINGS = 8  # By which another way to write the same formula may differ.


class Stage(NamedTuple):
    """A module, and the class of torch's that it is taken for."""

    name: str
    module: Any
    stock: type[nn.Module]


def _is_reweighting(hook: object) -> bool:
    """Whether this is one of torch's hooks that only compute a weight."""
    return isinstance(hook, BasePruningMethod) or type(hook) in (WeightNorm, SpectralNorm)


def reweight(module: nn.Module) -> None:
    """Pruning and the old normalisations leave a stale weight until their hooks run."""
    for hook in filter(_is_reweighting, module._forward_pre_hooks.values()):
        hook(module, ())


@contextmanager
def evaluating(modules: Iterable[nn.Module]) -> Iterator[None]:
    """The modules' modes and the random generator are afterwards as they were."""
    modes = {inner: inner.training for module in modules for inner in module.modules()}
    try:
        for module in modes:
            module.training = False
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            yield
    finally:
        for module, mode in modes.items():
            module.training = mode


def compare(roots: Mapping[str, Any], stages: Sequence[Stage], model: Model, h0: Any) -> list[str]:
    """What is unusual about the modules. Any of them that differs on a probe word is refused.

    Each stage gets what the stock stages before it give, so that rounding does not pile up.
    """
    outer = [Stage(*found, nn.Sequential) for found in _sequentials(roots)]
    causes = {stage.name: cause for stage in (*stages, *outer) if (cause := oddity(stage))}
    if not causes:
        return []
    starts = iter(zip(model.recurrent, starts_of(len(model.recurrent), h0), strict=True))
    x, inputs, outputs = _words(stages[0]), {}, {}
    for stage in stages:
        state = None
        if isinstance(stage.module, nn.RNNBase | nn.RNNCellBase):
            state = to_tensor(start_of(model, *next(starts), dtype_name(x))).to(x.device)
        wanted = _run(stage, x, state, is_stock=True)
        if stage.name in causes:
            _require_same(stage, causes[stage.name], x, state, wanted)
        inputs[stage.name], outputs[stage.name] = x, wanted[0]
        x = wanted[0]
    for stage in outer:
        inner = [name for name in inputs if name.startswith(f"{stage.name}.")]
        if stage.name not in causes:
            continue
        if not inner:
            raise HardwireError(
                f"{stage.name} is an empty Sequential with {causes[stage.name]}. {OTHER_MODELS}"
            )
        _require_same(stage, causes[stage.name], inputs[inner[0]], None, [outputs[inner[-1]]])
    return [f"{name} has {cause}" for name, cause in causes.items()]


def _sequentials(parts: Mapping[str, Any]) -> Iterator[tuple[str, nn.Sequential]]:
    for name, part in parts.items():
        if isinstance(part, nn.Sequential):
            yield name, part
        if isinstance(part, nn.Sequential | nn.ModuleList):
            yield from _sequentials({f"{name}.{own}": m for own, m in part._modules.items()})
        elif isinstance(part, list | tuple):
            yield from _sequentials({f"{name}.{own}": m for own, m in enumerate(part)})


def oddity(stage: Stage) -> str | None:
    module, everywhere = stage.module, nn.modules.module
    for name in ("forward", "__call__", "_call_impl", "permute_hidden", "__iter__"):
        stock = getattr(stage.stock, name, None)
        if stock and (name in vars(module) or getattr(type(module), name) is not stock):
            return f"a {name} of its own"
    before = [hook for hook in module._forward_pre_hooks.values() if not _is_reweighting(hook)]
    for_all = everywhere._global_forward_hooks or everywhere._global_forward_pre_hooks
    return "a forward hook" if before or module._forward_hooks or for_all else None


def _words(first: Stage) -> Tensor:
    """The probe words as the first stage takes them, (length, words, ...). No row is left out."""
    module, is_embedding = first.module, first.stock is nn.Embedding
    if not is_embedding and not hasattr(module, "input_size"):
        raise HardwireError(f"{first.name} comes before the first recurrent module. Leave it out.")
    rows = module.num_embeddings if is_embedding else module.input_size
    words = max(_WORDS, -(-rows // _LENGTH))
    order = torch.randperm(words * _LENGTH, generator=torch.Generator().manual_seed(0))
    weight = next(module.parameters())
    tokens = (order % rows).reshape(_LENGTH, words)
    tokens = torch.cat([tokens, tokens[:1].expand(_LENGTH, -1)], 1)  # One symbol, over and over.
    tokens = tokens.to(weight.device)
    return tokens if is_embedding else nn.functional.one_hot(tokens, rows).to(weight.dtype)


def _run(stage: Stage, x: Tensor, state: Tensor | None, is_stock: bool) -> list[Tensor]:
    """All that the stage gives. The first is what the next reads, (length, words, width)."""
    module = stage.module

    def call(*arguments: Any) -> Any:
        return stage.stock.forward(module, *arguments) if is_stock else module(*arguments)

    x = x.clone()  # A module may work in place.
    if state is None and stage.stock is nn.Embedding:
        return [call(x)]
    if state is None:
        if getattr(module, "dim", None) == 2:
            return [call(x)]
        return [call(x.flatten(0, 1)).unflatten(0, x.shape[:2])]
    vectors = [v[:, None].repeat(1, x.shape[1], 1) for v in state.unbind(1)]
    if isinstance(module, nn.RNNBase):
        given = x.transpose(0, 1) if module.batch_first else x
        # A model that starts from zero usually leaves the argument out.
        start = [tuple(vectors) if len(vectors) == 2 else vectors[0]] if state.any() else []
        each, last = call(given, *start)
        return [each.transpose(0, 1) if module.batch_first else each, *last]
    vectors = [v[0] for v in vectors]
    history: list[Tensor] = []
    for row in x:
        new = None
        if not history and not state.any():  # A cell too may have a start of its own.
            with suppress(TypeError):
                new = call(row)
        if new is None:
            new = call(row, tuple(vectors) if len(vectors) == 2 else vectors[0])
        vectors = list(new) if len(vectors) == 2 else [new]
        history.append(vectors[0])
    return [torch.stack(history), *vectors]


def _require_same(
    stage: Stage, cause: str, x: Tensor, state: Tensor | None, wanted: Sequence[Tensor]
) -> None:
    subject, stock = f"{stage.name} has {cause}", f"a plain nn.{stage.stock.__name__}"
    try:
        found = _run(stage, x, state, is_stock=False)
        is_same = all(is_close(*pair) for pair in zip(found, wanted, strict=True))
    except Exception as error:  # It is the user's code that runs here.
        raise HardwireError(
            f"{subject}, and cannot be called like {stock} ({error}). {OTHER_MODELS}"
        ) from None
    if not is_same:
        raise HardwireError(f"{subject}, and on a probe word it is not {stock}. {OTHER_MODELS}")


def is_close(found: Tensor, wanted: Tensor) -> bool:
    if found.shape != wanted.shape or found.dtype != wanted.dtype:
        return False
    size = float(wanted.nan_to_num(0, 0, 0).abs().max())
    slack = _ROUNDINGS * torch.finfo(wanted.dtype).eps * size
    return torch.allclose(found, wanted, rtol=0, atol=slack, equal_nan=True)
