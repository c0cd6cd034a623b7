"""The one error that every refusal is, the one warning, and the usual checks on arguments."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import isfinite
from numbers import Integral, Real
from typing import TypeGuard


class HardwireError(Exception):
    """A refusal. Its message names the culprit, the place and the remedy."""


class NotCertified(HardwireError):
    """The input is sound, but no network that was tried could be proved right."""


class NetworkFault(HardwireError):
    """A run broke down in a way that right weights never would."""


class UnknownSymbol(HardwireError):
    """A word has a string that is not in the alphabet."""


class Impossible(HardwireError):
    """No network of the kind asked for can hold the machine. ``witness`` shows why."""

    def __init__(self, message: str, witness: object = None) -> None:
        super().__init__(message)
        self.witness = witness


class HardwireWarning(UserWarning):
    """The input was followed to the letter, but its author probably meant something else."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put ``place``, such as a file's name, in front of any refusal."""
    try:
        yield
    except UnknownSymbol as error:
        raise UnknownSymbol(f"{place}: {error}") from None
    except HardwireError as error:
        raise HardwireError(f"{place}: {error}") from None


def listing(items: Sequence[object], most: int = 12) -> str:
    """``items`` for a message: quoted, and cut short when there are many."""
    shown = ", ".join(repr(item) for item in items[:most])
    return f"[{shown}]" if len(items) <= most else f"[{shown}, ... {len(items) - most:,} more]"


def require_absent(subject: str, **keywords: object) -> None:
    for name, value in keywords.items():
        if value is not None:
            raise HardwireError(f"{name} does not apply to {subject}. Leave it out.")


def require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    """Refuse ``value`` unless it is one of ``choices``."""
    # Not anything that compares equal: numpy's float32 equals "float32", and is no name.
    if not isinstance(value, str | Integral | None) or value not in choices:
        raise HardwireError(f"{name} cannot be {value!r:.100}. Choose from {listing(choices, 40)}.")


def require_whole(name: str, value: object, least: int = 0) -> int:
    """``value`` as an int. Refuse it unless it is a whole number from ``least`` up."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise HardwireError(f"{name} is {value!r:.60}. Give a whole number, {least:,} or more.")
    return int(value)


def require_number(name: str, value: object) -> float:
    """``value`` as a float. Refuse it unless it is a finite number from 0 up."""
    if not _is_number(value) or float(value) < 0:
        raise HardwireError(f"{name} is {value!r:.60}. Give a number, 0 or more.")
    return float(value)


def require_positive(name: str, value: object) -> float:
    """``value`` as a float. Refuse it unless it is a finite number above 0."""
    if not _is_number(value) or float(value) <= 0:
        raise HardwireError(f"{name} is {value!r:.60}. Give a positive number.")
    return float(value)


def require_share(name: str, value: object) -> float:
    """``value`` as a float. Refuse it unless it is a number from 0 to 1."""
    if not _is_number(value) or not 0 <= float(value) <= 1:
        raise HardwireError(f"{name} is {value!r:.60}. Give a number from 0 to 1.")
    return float(value)


def _is_number(value: object) -> TypeGuard[Real]:
    """Whether ``value`` is a real number that a float has room for."""
    try:
        return isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)
    except OverflowError:
        return False
