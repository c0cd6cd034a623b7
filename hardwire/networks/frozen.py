"""Weights that stay as they were proved, through a copy too."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


class Frozen:
    """A dataclass whose arrays are read-only.

    numpy makes a copied array writable, and changed weights would outlive their certificate. So a
    copy or a pickle freezes them again, goes through the constructor, and leaves caches behind.
    """

    def __reduce__(self: Any) -> tuple[Callable[..., Any], tuple[type, dict[str, Any]]]:
        parts = {field.name: getattr(self, field.name) for field in fields(self) if field.init}
        return _construct, (type(self), parts)


def _construct(kind: type, parts: dict[str, Any]) -> Any:
    _freeze(tuple(parts.values()))
    return kind(**parts)


def _freeze(value: object) -> None:
    if isinstance(value, np.ndarray):
        value.setflags(write=False)
    elif isinstance(value, tuple):
        for item in value:
            _freeze(item)
    elif is_dataclass(value):
        _freeze(tuple(getattr(value, field.name) for field in fields(value)))
