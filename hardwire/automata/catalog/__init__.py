"""Well-known machines by name, and seeded random ones."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from hardwire.automata.catalog import finite
from hardwire.automata.catalog.chains import chain
from hardwire.automata.catalog.finite import random_dfa, random_mealy, random_moore
from hardwire.automata.catalog.pushdown import random_dpda
from hardwire.automata.catalog.turing import random_turing
from hardwire.support.errors import HardwireError, listing

if TYPE_CHECKING:
    from hardwire.automata.machine import Machine

__all__ = [
    "chain",
    "get",
    "names",
    "random_dfa",
    "random_dpda",
    "random_mealy",
    "random_moore",
    "random_turing",
]

_SHELVES = ("finite", "tasks", "pushdown", "turing", "stochastic")


def _makers() -> dict[str, Callable[..., Machine]]:
    """Each shelf's ``MACHINES``. A name with N and K is a family, whose maker takes the numbers."""
    shelves = [import_module(f"{__name__}.{shelf}") for shelf in _SHELVES]
    return {name: make for shelf in shelves for name, make in shelf.MACHINES.items()}


def names() -> tuple[str, ...]:
    """The names that :func:`get` knows. N and K stand for numbers, as in ``mod5``."""
    return tuple(_makers())


def get(name: str) -> Machine:
    """The machine called ``name``, such as ``tomita4``, ``mod5``, ``anbn`` or ``bb4``."""
    wanted = str(name).strip().lower()
    makers = finite.MACHINES if wanted in finite.MACHINES else _makers()
    for pattern, make in makers.items():
        if match := re.fullmatch(re.sub("[NK]", "([1-9][0-9]{0,11})", pattern), wanted):
            return make(*map(int, match.groups()))
    close = difflib.get_close_matches(wanted, makers, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else f"It has {listing(names(), 60)}."
    raise HardwireError(f"the catalogue has no machine called {name!r}. {advice}")
