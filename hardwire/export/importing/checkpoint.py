"""Finding a model's parts in a state dict, by their keys and shapes.

Every weight must find a place, and in only one way. Nothing is guessed.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, pairwise, permutations
from typing import Any, TypeVar

import numpy as np

from hardwire.export.importing.assemble import Inputs
from hardwire.export.importing.model import (
    GATES,
    OTHER_MODELS,
    Linear,
    Model,
    Recurrent,
    copied,
)
from hardwire.export.importing.ties import shared_memory
from hardwire.networks.activations import ACTIVATIONS
from hardwire.networks.head import SOFTMAXES
from hardwire.support.arrays import Array
from hardwire.support.errors import HardwireError, listing, require_choice

Part = TypeVar("Part", Recurrent, Linear)

_CELL_KEY = re.compile(r"(.*\.|)(?:weight|bias)_(?:ih|hh)(_l(?:0|[1-9][0-9]{0,5})|)", re.DOTALL)
_LINEAR_KEY = re.compile(r"(.*\.|)(?:weight|bias)", re.DOTALL)
_BY_MODULES = "Load it into your model, and give hw.from_torch the modules."
_SIGNS = {
    r"_(ih|hh)_l\d+_reverse$": f"is of a bidirectional layer. {OTHER_MODELS}",
    r"weight_hr_l\d+$": f"is of an LSTM with a projection. {OTHER_MODELS}",
    r"(weight|bias)\w*_(orig|mask|g|v|u|raw)$|(^|\.)parametrizations\.": (
        f"is of a pruned, normalised or parametrised layer. {_BY_MODULES}"
    ),
}
_MOST_FAMILIES, _DEEPEST = 6, 3
_NOTHING = ("identity", "none", "linear")


def state_dict_in(content: Any) -> dict[str, Any]:
    """The model's tensors, which a training checkpoint keeps beside the optimiser's and others."""
    if not isinstance(content, Mapping):
        raise HardwireError(f"it holds a {type(content).__name__}, and no state_dict.")
    found = dict(_state_dicts(content, "", _DEEPEST))
    if len(found) > 1:
        raise HardwireError(
            f"there are several models, under {listing(list(found))}. Save one of them alone, or "
            "give hw.from_torch its state_dict."
        )
    if not found:
        raise HardwireError(
            f"no key is a recurrent layer's, as weight_hh_l0 is. The keys are "
            f"{listing(list(content))}. {OTHER_MODELS}"
        )
    return next(iter(found.values()))


def unread(content: Mapping[Any, Any], state: Mapping[str, Any]) -> list[str]:
    """Where ``content`` has floats besides ``state`` and an optimiser's. A layer is refused."""
    seen = {id(tensor) for tensor in state.values()}
    places: dict[str, None] = {}
    # Each entry has its path, and the part of that which a verdict names.
    queue = deque((str(key), str(key), value) for key, value in content.items())
    while queue:
        path, place, value = queue.popleft()
        if id(value) in seen:
            continue
        if _is_tensor(value):
            if value.ndim > 1 and _has_place(path):
                raise HardwireError(
                    f"{path} is a layer's, and lies apart from the model's other weights. Save "
                    "the state_dict of the whole model, and no other layer."
                )
            if "float" in str(value.dtype):
                places[place] = None
        elif isinstance(value, Mapping) and "param_groups" not in value:
            seen.add(id(value))
            is_in_use = any(id(inner) in seen for inner in value.values() if _is_tensor(inner))
            for key, inner in value.items():
                queue.append((f"{path}.{key}", f"{path}.{key}" if is_in_use else place, inner))
        elif isinstance(value, list | tuple):
            seen.add(id(value))
            queue.extend((f"{path}.{number}", place, inner) for number, inner in enumerate(value))
    return list(places)


def _is_tensor(value: Any) -> bool:
    return isinstance(value, np.ndarray) or hasattr(value, "detach")


def _own_tensors(content: Mapping[Any, Any]) -> dict[str, Any]:
    named = {key: value for key, value in content.items() if isinstance(key, str)}
    tensors = {key: value for key, value in named.items() if _is_tensor(value)}
    if any(map(_has_place, tensors)):
        for key, value in named.items():
            is_setting = value is None or isinstance(value, bool | str)
            if key not in tensors and _has_place(key) and not is_setting:
                raise HardwireError(
                    f"{key} is a {type(value).__name__}. Give every weight as a tensor or an array."
                )
    return tensors


def _is_recurrent(tensors: Iterable[str]) -> bool:
    return any(re.search(r"(weight|bias)_(ih|hh)", key) for key in tensors)


def _state_dicts(
    content: Mapping[Any, Any], place: str, depth: int
) -> Iterable[tuple[str, dict[str, Any]]]:
    if _is_recurrent(own := _own_tensors(content)):
        yield place, own
        return
    inner = {key: value for key, value in content.items() if isinstance(value, Mapping)}
    parts = {key: _own_tensors(value) for key, value in inner.items()}
    parts = {key: own for key, own in parts.items() if _is_recurrent(own) or _has_layer(own)}
    # Modules that were saved side by side, as {"rnn": ..., "head": ...}, are one model.
    is_whole = [_is_recurrent(own) and _has_layer(own) for own in parts.values()]
    if any(map(_is_recurrent, parts.values())) and sum(is_whole) < min(len(parts), 2):
        weights = {key: value for key, value in own.items() if value.ndim}
        yield place, weights | {f"{n}.{k}": v for n, part in parts.items() for k, v in part.items()}
    elif depth:
        for key, value in inner.items():
            yield from _state_dicts(value, f"{place}.{key}".removeprefix("."), depth - 1)


def _has_layer(tensors: Iterable[str]) -> bool:
    return any(map(_LINEAR_KEY.fullmatch, tensors))


def read_model(
    state: Mapping[str, Any], inputs: Inputs, activation: Any, head_activations: Any
) -> Model:
    _refuse_by_sign(state)
    arrays = {key: copied(key, value) for key, value in state.items()}
    others = {k: a for k, a in arrays.items() if a.dtype.kind in "iub" and not _has_place(k)}
    tensors = {key: array for key, array in arrays.items() if key not in others}
    if strays := [key for key in tensors if not _has_place(key)]:
        raise _no_place(strays)
    recurrent = _in_order(_recurrent(tensors, activation), lambda part: _widths(tensors, part))
    linears = _linears(tensors)
    embedding = _embedding(tensors, linears, recurrent, inputs)
    linears = [linear for linear in linears if f"{linear.prefix}weight" != embedding]
    if not linears:
        raise HardwireError(
            f"there is no head: no Linear among the keys {listing(list(tensors))}. Save the "
            "state_dict of the whole model."
        )
    size = _widths(tensors, recurrent[-1])[1]
    head = _head(_in_order(linears, lambda part: _widths(tensors, part), size), head_activations)
    assumed = _wiring(inputs, embedding, recurrent, head)
    if others:
        assumed += (f"it makes no use of {listing(list(others))}",)
    return Model(
        tensors=tensors,
        embedding=embedding,
        recurrent=tuple(recurrent),
        head=head,
        assumed=assumed,
        tied=shared_memory({key: state[key] for key in tensors}),
        others=others,
    )


def _has_place(key: str) -> bool:
    return bool(_CELL_KEY.fullmatch(key) or _LINEAR_KEY.fullmatch(key))


def _no_place(keys: Sequence[str]) -> HardwireError:
    return HardwireError(
        f"{listing(keys)} cannot be placed in an embedding, an RNN, GRU or LSTM, or a Linear. "
        "Remove what the model does not use, and give a learnt start as h0=. For other layers, "
        f"{OTHER_MODELS}"
    )


def _refuse_by_sign(keys: Iterable[str]) -> None:
    for key in keys:
        for sign, cause in _SIGNS.items():
            if re.search(sign, key):
                raise HardwireError(f"{key} {cause}")


def _require_matrix(tensors: Mapping[str, Array], key: str) -> None:
    if key not in tensors:
        raise HardwireError(f"{key} is missing. Save the state_dict of the whole model.")
    if tensors[key].ndim != 2:
        raise _no_place([key])


def _recurrent(tensors: Mapping[str, Array], activation: Any) -> list[Recurrent]:
    found: dict[str, set[str]] = defaultdict(set)
    for match in filter(None, map(_CELL_KEY.fullmatch, tensors)):
        found[match[1]].add(match[2])
    if not found:
        raise _no_place(list(tensors))
    parts = []
    for prefix, own in found.items():
        endings = ("",) if own == {""} else tuple(f"_l{layer}" for layer in range(len(own)))
        has_bias = any(f"{prefix}bias_{s}{end}" in tensors for s in ("ih", "hh") for end in own)
        for ending in endings:
            for side in ("ih", "hh"):
                _require_matrix(tensors, f"{prefix}weight_{side}{ending}")
                if has_bias and (key := f"{prefix}bias_{side}{ending}") not in tensors:
                    raise HardwireError(f"{key} is missing, though the layer has other biases.")
        key = f"{prefix}weight_hh{endings[0]}"
        parts.append(Recurrent(_kind(key, tensors[key], activation), prefix, endings))
    if activation not in (None, "tanh") and not any(part.kind == activation for part in parts):
        raise HardwireError(f"activation={activation!r} is for an nn.RNN, and there is none.")
    return parts


def _kind(key: str, weight_hh: Array, activation: Any) -> str:
    rows, size = weight_hh.shape
    kinds = [kind for kind, gates in GATES.items() if gates * size == rows]
    if not kinds:
        raise HardwireError(
            f"{key} has shape {weight_hh.shape}, which is no RNN's, GRU's or LSTM's. {OTHER_MODELS}"
        )
    if len(kinds) == 1:
        return kinds[0]
    if activation is None:
        raise HardwireError(
            f"{key} is of an nn.RNN, and a checkpoint does not record its nonlinearity. Give "
            "activation= (--activation): 'tanh', which is torch's default, or 'relu'."
        )
    require_choice("activation", activation, kinds)
    return str(activation)


def _linears(tensors: Mapping[str, Array]) -> list[Linear]:
    prefixes = dict.fromkeys(m[1] for m in map(_LINEAR_KEY.fullmatch, tensors) if m)
    for prefix in prefixes:
        _require_matrix(tensors, f"{prefix}weight")
    return [Linear(prefix) for prefix in prefixes]


def _widths(tensors: Mapping[str, Array], part: Recurrent | Linear) -> tuple[int, int]:
    """The widths of what a part reads, and of what it gives."""
    if isinstance(part, Linear):
        gives, reads = tensors[f"{part.prefix}weight"].shape
        return reads, gives
    first, last = f"weight_ih{part.endings[0]}", f"weight_hh{part.endings[-1]}"
    return tensors[part.prefix + first].shape[1], tensors[part.prefix + last].shape[1]


def _embedding(
    tensors: Mapping[str, Array],
    linears: Sequence[Linear],
    recurrent: Sequence[Recurrent],
    inputs: Inputs,
) -> str | None:
    """An embedding looks like a Linear that has no bias. Its shape or its name must tell."""
    width, size = _widths(tensors, recurrent[0])[0], _widths(tensors, recurrent[-1])[1]
    bare = [f"{each.prefix}weight" for each in linears if f"{each.prefix}bias" not in tensors]
    named = [key for key in bare if re.search("emb|wte|lookup", key.lower().split(".")[-2:][0])]
    if len(named) == 1:
        return named[0]
    fitting = [key for key in bare if tensors[key].shape[1] == width]
    if len(linears) == 1 and _widths(tensors, linears[0])[0] == size:
        return None
    if len(fitting) > 1:
        fitting = [key for key in fitting if len(tensors[key]) == len(inputs.rows)] or fitting
    in_head = {size, *(_widths(tensors, linear)[1] for linear in linears)}
    may_be_one_hot = width == len(inputs.rows) and width in in_head
    if len(fitting) > 1 or (fitting and may_be_one_hot):
        raise HardwireError(
            f"{listing(fitting)} could be the embedding, or a Linear without a bias. {_BY_MODULES}"
        )
    return fitting[0] if fitting else None


def _in_order(
    parts: Sequence[Part], widths: Callable[[Part], tuple[int, int]], reads: int | None = None
) -> list[Part]:
    """The one order in which each part fits the next. Names that differ in numbers go by those.

    The order of the keys says nothing: safetensors sorts them.
    """
    families: dict[str, list[Part]] = defaultdict(list)
    for part in sorted(parts, key=lambda part: _numbers(part.prefix)):
        families[re.sub(r"_?[0-9]+", "", part.prefix)].append(part)
    orders = [list(chain(*families.values()))]
    if len(families) <= _MOST_FAMILIES:
        orders = [list(chain(*order)) for order in permutations(families.values())]
    fitting = [
        order
        for order in orders
        if reads in (None, widths(order[0])[0])
        and all(widths(one)[1] == widths(other)[0] for one, other in pairwise(order))
    ]
    if len(fitting) > 1 or len(families) > _MOST_FAMILIES:
        names = [_name(part) for part in parts]
        raise HardwireError(f"the shapes do not show the order of {listing(names)}. {_BY_MODULES}")
    return (fitting or orders)[0]  # Where none fits, assembling names the first misfit.


def _numbers(name: str) -> list[tuple[int, str]]:
    return [(len(digits), digits) for digits in re.findall("[0-9]+", name)]


def _name(part: Recurrent | Linear) -> str:
    return part.prefix.removesuffix(".") or "the top level"


def _head(linears: Sequence[Linear], given: Any) -> tuple[Linear | str, ...]:
    """There is a function after each layer but the last, and then any number."""
    gaps = len(linears) - 1
    if isinstance(given, str):
        given = [given] * max(gaps, 1)
    if given is not None and not isinstance(given, list | tuple):
        raise HardwireError(f"head_activations is {given!r:.60}. Give a list of names.")
    names = [_function(name) for name in given or ()]
    if len(names) < gaps:
        raise HardwireError(
            f"the head has the layers {listing([_name(each) for each in linears])}, and a "
            "checkpoint does not record what lies between them. Give head_activations= "
            "(--head-activations): 'relu', 'tanh', 'sigmoid' or 'identity' for each gap, and "
            "then any final 'sigmoid' or 'softmax'."
        )
    steps: list[Linear | str] = []
    for linear, name in zip(linears[:-1], names, strict=False):
        steps += [linear, name]
    steps += [linears[-1], *names[gaps:]]
    return tuple(step for step in steps if step not in _NOTHING)


def _function(given: Any) -> str:
    name = given if isinstance(given, str) else getattr(given, "__name__", type(given).__name__)
    name = name.lower().replace("logsoftmax", "log_softmax").replace("nonetype", "none")
    if name not in _NOTHING:
        require_choice("a head's activation", name, ("identity", *ACTIVATIONS, *SOFTMAXES))
    return name


def _wiring(
    inputs: Inputs,
    embedding: str | None,
    recurrent: Sequence[Recurrent],
    head: Sequence[Linear | str],
) -> tuple[str, ...]:
    steps = ["one-hot input" if embedding is None else f"{embedding} (Embedding)"]
    for part in recurrent:
        title = f"{part.kind} RNN" if part.kind in ACTIVATIONS else part.kind.upper()
        depth = f" of {len(part.endings)} layers" if len(part.endings) > 1 else ""
        steps.append(f"{_name(part)} ({title}{depth})")
    steps.append("the last output")
    steps += [step if isinstance(step, str) else f"{_name(step)} (Linear)" for step in head]
    rows = f"its input rows are {listing(inputs.rows, 24)}"
    for role, when in (("bos", "before"), ("eos", "after")):
        if role in inputs.special:
            rows += f", and {inputs.special[role]!r} is read {when} each word"
    return f"the model is wired, with nothing between, as {' → '.join(steps)}", rows
