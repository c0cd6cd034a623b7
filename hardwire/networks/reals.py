"""Arrays of exact rational numbers that cost no more than floats where floats are exact."""

import numbers
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from hardwire.support.arrays import Array, Floats, Ints, frozen
from hardwire.support.errors import HardwireError

_EXPONENT = 300  # Decimal exponents within this leave a number normal in float64.


@dataclass(frozen=True, eq=False)
class Reals:
    """The ``nearest`` floats, and the ``exact`` values at the flat ``places`` where they differ."""

    nearest: Floats
    places: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    exact: tuple[Fraction, ...] = ()

    def __post_init__(self) -> None:
        places = frozen(self.places)
        sound = (
            frozen(self.nearest).dtype == np.float64
            and places.dtype.kind == "i"
            and places.shape == (len(self.exact),)
            and (not self.exact or self._exceptions_fit())
        )
        if not sound:
            raise HardwireError("the exact values of an array disagree with its floats.")

    def _exceptions_fit(self) -> bool:
        return (
            0 <= self.places[0] <= self.places[-1] < self.nearest.size
            and bool((self.places[1:] > self.places[:-1]).all())
            and all(map(_in_range, self.exact))
            and self.nearest.ravel()[self.places].tolist() == [float(x) for x in self.exact]
        )

    @classmethod
    def of(cls, name: str, given: Any) -> "Reals":
        """A user's number, or nested lists or an array of them. ``name`` is for messages."""
        given = given.toarray() if hasattr(given, "toarray") else given
        if isinstance(given, np.ndarray) and given.dtype.kind == "f" and given.itemsize <= 8:
            floats = np.array(given, dtype=np.float64, order="C")
            if np.isfinite(floats).all():
                return cls(floats)
        try:
            items = np.array(given, dtype=object)
        except (ValueError, TypeError, RuntimeError):
            raise HardwireError(f"{name} is not a rectangular array of numbers.") from None
        if items.ndim > 2 or any(isinstance(x, list | tuple | np.ndarray) for x in items.flat):
            raise HardwireError(f"{name} is not rectangular, or is nested too deeply.")
        nearest, places, exact = np.empty(items.shape), [], []
        for place, (index, item) in enumerate(np.ndenumerate(items)):
            value = rational(entry(name, index), item)
            nearest[index] = rounded = float(value)
            if rounded.as_integer_ratio() != value.as_integer_ratio():
                places.append(place)
                exact.append(value)
        return cls(nearest, np.array(places, dtype=np.int64), tuple(exact))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.nearest.shape

    def fractions(self) -> Any:
        """The exact values, as nested lists."""
        values = np.array(list(map(Fraction, self.nearest.ravel().tolist())), dtype=object)
        values[self.places] = self.exact
        return values.reshape(self.shape).tolist()

    def take(self, places: Array) -> "Reals":
        """The values at these flat places, in their shape."""
        moved = np.flatnonzero(np.isin(places.ravel(), self.places))
        found = np.searchsorted(self.places, places.ravel()[moved]).tolist()
        return Reals(self.nearest.ravel()[places], moved, tuple(self.exact[i] for i in found))

    def spread(self, name: str, shape: tuple[int, ...]) -> "Reals":
        """One number repeated to ``shape``, or these values if they have that shape."""
        if not self.shape:
            return self.take(np.zeros(shape, dtype=np.int64))
        self.require_shape(name, shape)
        return self

    def require_shape(self, name: str, shape: tuple[int, ...]) -> None:
        if self.shape != shape:
            raise HardwireError(f"{name} has shape {self.shape}, but this network needs {shape}.")

    def require(self, name: str, good: Array, rule: str) -> None:
        """Refuse the first entry that is not ``good``."""
        if not good.all():
            index = np.unravel_index(np.argmin(good), self.shape)
            raise HardwireError(f"{entry(name, index)} is {self.nearest[index]:g}, but {rule}.")


def entry(name: str, index: tuple[Any, ...]) -> str:
    return name + "".join(f"[{i}]" for i in index)


def rational(name: str, item: Any) -> Fraction:
    """The exact value of a number. A float is the binary number that it is; "0.1" is a tenth."""
    try:
        value = _convert(item)
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        shown = "NaN" if isinstance(item, float) and item != item else f"{item!r:.60}"
        raise HardwireError(
            f"{name} is {shown}, which is not a finite number. Write one like 2, 0.25 or 1/3."
        ) from None
    if value is None or not _in_range(value):
        raise HardwireError(
            f"{name} is out of range. Give 0, or a size from 1e-{_EXPONENT} to 1e{_EXPONENT}."
        )
    return value


def _convert(item: Any) -> Fraction | None:
    """None if the exponent is so large that even building the number would take long."""
    if isinstance(item, bool):
        raise TypeError
    if isinstance(item, numbers.Rational):
        return Fraction(int(item.numerator), int(item.denominator))
    if isinstance(item, str):
        if "/" in item:
            return Fraction("/".join(part.strip() for part in item.split("/")))
        item = Decimal(item)
    if isinstance(item, Decimal) and item and abs(item.adjusted()) > _EXPONENT:
        return None
    if hasattr(item, "_mpf_"):
        sign, mantissa, exponent, bits = item._mpf_
        if bits < 0:  # How mpmath marks a NaN or an infinity.
            raise ValueError
        if abs(exponent + bits) > 4 * _EXPONENT:
            return None
        return Fraction(-int(mantissa) if sign else int(mantissa)) * Fraction(2) ** int(exponent)
    return Fraction(*item.as_integer_ratio())


def _in_range(value: Fraction) -> bool:
    """A bit short of float64's range at either end."""
    return abs(value.numerator.bit_length() - value.denominator.bit_length()) <= 1000
