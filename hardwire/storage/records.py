"""Frozen values as JSON beside named tensors, and back by their type hints. No code is run."""

import json
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from hardwire.support.arrays import Array

_INLINE = 1000  # Longer lists of names go into a tensor, because the header's size is limited.

_hints = cache(get_type_hints)


def pack(value: Any, name: str, tensors: dict[str, Array]) -> Any:
    """``value`` as JSON. Each array is added to ``tensors`` under its path from ``name``."""
    if isinstance(value, np.ndarray):
        tensors[name] = np.asarray(value, order="C")  # safetensors would scramble any other order.
        return {"tensor": name}
    if is_dataclass(value):
        parts = {field.name.lstrip("_"): getattr(value, field.name) for field in fields(value)}
        return {key: pack(part, f"{name}.{key}", tensors) for key, part in parts.items()}
    if isinstance(value, tuple):
        if len(value) > _INLINE and set(map(type, value)) == {str}:
            text = json.dumps(value, separators=(",", ":")).encode()
            return pack(np.frombuffer(text, dtype=np.uint8), name, tensors)
        return [pack(item, f"{name}.{index}", tensors) for index, item in enumerate(value)]
    if isinstance(value, Fraction):
        return [hex(value.numerator), hex(value.denominator)]
    return value.item() if isinstance(value, np.generic) else value


def unpack(kind: Any, data: Any, name: str, tensors: dict[str, Array]) -> Any:
    """The inverse of :func:`pack`, for a value of type ``kind``. Raises ValueError on a misfit."""
    if get_origin(kind) in (UnionType, Union):
        (present,) = set(get_args(kind)) - {NoneType}
        return None if data is None else unpack(present, data, name, tensors)
    if kind in (str, int, bool, float):
        _require(type(data) is kind or (kind is float and type(data) is int), name)
        return data
    if kind is Fraction:
        numerator, denominator = unpack(tuple[str, str], data, name, tensors)
        return Fraction(int(numerator, 16), int(denominator, 16))
    if get_origin(kind) is tuple:
        if isinstance(data, dict):
            data = json.loads(unpack(np.ndarray, data, name, tensors).tobytes())
        _require(isinstance(data, list), name)
        if kind == tuple[str, ...] and set(map(type, data)) <= {str}:
            return tuple(data)
        kinds = get_args(kind)[:1] * len(data) if ... in get_args(kind) else get_args(kind)
        _require(len(kinds) == len(data), name)
        return tuple(unpack(*pair, name, tensors) for pair in zip(kinds, data, strict=True))
    _require(isinstance(data, dict), name)
    if not (isinstance(kind, type) and is_dataclass(kind)):
        _require(isinstance(data.get("tensor"), str) and data["tensor"] in tensors, name)
        return tensors[data["tensor"]]
    known = {field.name.lstrip("_"): field.name for field in fields(kind)}
    _require(data.keys() <= known.keys(), name)
    parts = {
        known[key]: unpack(_hints(kind)[known[key]], part, f"{name}.{key}", tensors)
        for key, part in data.items()
    }
    return getattr(kind, "_restore", kind)(**parts)


def _require(condition: bool, name: str) -> None:
    if not condition:
        raise ValueError(f"{name} is missing, or of the wrong type")
