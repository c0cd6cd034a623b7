"""CTRN, the continuous-time recurrent network: a delay differential equation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from typing import Any, Self

import numpy as np

from hardwire.networks.base import Given, Layer, Net
from hardwire.networks.floats import DTYPES, rounded
from hardwire.networks.matrix import Matrix
from hardwire.networks.reals import Reals, rational
from hardwire.support.arrays import Array, Floats, Ints, boundaries
from hardwire.support.errors import HardwireError, listing

GAIN = 1.5  # Chen and Wermter's.
_PARAMETERS = ("w", "tau", "theta", "k", "gain", "history", "v")


@dataclass(frozen=True, kw_only=True, eq=False)
class Input:
    """A piecewise-constant x(t): ``levels[m]`` from ``times[m]`` on, and 0 before the first."""

    times: Reals
    levels: Reals

    def __post_init__(self) -> None:
        if len(self.levels.shape) != 2 or self.times.shape != self.levels.shape[:1]:
            raise HardwireError("inputs must give each time a list with a level for each line.")
        times = self.times.fractions()
        for index, time in enumerate(times):
            if time < 0 or (index and time <= times[index - 1]):
                raise HardwireError(
                    f"inputs[{index}] is at time {float(time):g}. The times of the inputs must "
                    "increase, from 0 or later."
                )

    @classmethod
    def of(cls, given: Any) -> "Input":
        """From (time, levels) pairs, or a mapping from times to levels."""
        try:
            pairs = list(given.items() if isinstance(given, Mapping) else given)
            times, levels = zip(*pairs, strict=True)
            if any(isinstance(pair, str) for pair in pairs):
                raise TypeError
        except (TypeError, ValueError):
            raise HardwireError(
                "inputs must be (time, levels) pairs, such as [(0, [1]), (2, [0])]."
            ) from None
        rows = [row if isinstance(row, list | tuple | np.ndarray) else [row] for row in levels]
        return cls(times=Reals.of("the times of inputs", times), levels=Reals.of("inputs", rows))


@dataclass(frozen=True, kw_only=True, eq=False)
class Reader:
    """How a network reads a word, and what it answers.

    Symbol m, counted from 1, raises its own input line to 1 from time m - ``strobe`` to m. The
    output after it is the label with the highest score in ``out`` applied to y(m).
    """

    strobe: Fraction
    out: Layer

    def __post_init__(self) -> None:
        if not Fraction(1, 10**6) <= self.strobe <= 1:
            raise HardwireError("strobe is a share of each symbol's time: give from 1e-6 to 1.")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ContinuousNet(Net):
    """``k_i y_i' = -y_i + tanh(gain (Σ_j w_ij y_j(t - tau_ij) + Σ_a v_ia x_a(t) - theta_i))``.

    Up to time 0, y is the constant ``history``. Connection e, with weight ``w[e]`` and delay
    ``tau[e]``, comes from neuron ``sources[e]``. Those into neuron i are ``first[i]:first[i + 1]``.
    Every parameter is an exact rational, and ``dtype`` names a format that holds them all.
    """

    memory = "ctrn"

    first: Ints
    sources: Ints
    w: Reals
    tau: Reals
    theta: Reals
    k: Reals
    gain: Reals
    history: Reals
    v: Reals
    inputs: Input | None = None
    reader: Reader | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        n, edges = self.units, self.sources.shape
        if not n or self.activation != "tanh" or self.dtype not in (*DTYPES, "exact"):
            raise HardwireError("a CTRN has one neuron or more, the activation tanh and a dtype.")
        lines = len(self.alphabet) if self.reader else (*self.v.shape, 0, 0)[1]
        shapes = (edges, edges, (n,), (n,), (), (n,), (n, lines))
        for name, shape in zip(_PARAMETERS, shapes, strict=True):
            values: Reals = getattr(self, name)
            values.require_shape(name, shape)
            values.require(name, np.isfinite(values.nearest), "it must be finite")
            if self.dtype != "exact":
                held = rounded(values.nearest, self.dtype).astype(np.float64) == values.nearest
                if values.exact or not held.all():
                    raise HardwireError(f"{name} holds a number that {self.dtype} does not.")
        self._matrix(self.w).validate("w", (n, n), "float64")
        require_delays(self.tau)
        self.k.require("k", self.k.nearest > 0, "a time constant must be positive")
        self.gain.require("gain", self.gain.nearest > 0, "the gain must be positive")
        if self.inputs:
            self.require_lines(self.inputs)
        if self.reader:
            if self.inputs:
                raise HardwireError("inputs must be left out of a network that reads words.")
            if not self.output_labels:
                raise HardwireError("output_labels is empty. A network needs at least one output.")
            self.reader.out.validate("out", (len(self.output_labels), n), "float64")

    def require_lines(self, inputs: Input) -> None:
        """Refuse an input that does not have a level for each column of ``v``."""
        levels = inputs.levels
        levels.require("inputs", np.isfinite(levels.nearest), "it must be finite")
        if levels.shape[1] != self.v.shape[1]:
            raise HardwireError(
                f"inputs has {levels.shape[1]} levels at each time, but v has {self.v.shape[1]} "
                "columns. Give v a row for each neuron and a column for each input line."
            )

    @property
    def targets(self) -> Ints:
        """The neuron that each connection feeds."""
        return np.repeat(np.arange(self.units), np.diff(self.first))

    def _matrix(self, values: Reals) -> Matrix:
        return Matrix(
            width=self.units, first=self.first, columns=self.sources, values=values.nearest
        )

    def arrays(self) -> dict[str, Array | Matrix]:
        arrays: dict[str, Array | Matrix] = {
            name: getattr(self, name).nearest for name in _PARAMETERS
        }
        arrays |= {"w": self._matrix(self.w), "tau": self._matrix(self.tau)}
        if self.reader:
            out, strobe = self.reader.out, np.array(float(self.reader.strobe))
            arrays |= {"strobe": strobe, "W_out": out.weights, "b_out": out.bias}
        return arrays

    def astype(self, dtype: str) -> Self:
        """The same network with its parameters and its readout rounded to ``dtype``."""
        if dtype in (self.dtype, "exact"):
            return replace(self, dtype=dtype)

        def cast(values: Floats) -> Floats:
            return rounded(values, dtype).astype(np.float64)

        changes: dict[str, Any] = {
            name: Reals(cast(getattr(self, name).nearest)) for name in _PARAMETERS
        }
        if self.reader:
            out = self.reader.out
            weights = out.weights.astype(dtype).astype("float64")
            changes["reader"] = replace(
                self.reader, out=Layer(weights=weights, bias=cast(out.bias))
            )
        return replace(self, **changes, dtype=dtype)

    @classmethod
    def from_parameters(
        cls,
        *,
        w: Any,
        theta: Any,
        k: Any,
        tau: Any = 0,
        gain: Any = GAIN,
        history: Any = 1,
        v: Any = None,
        inputs: Any = None,
        unit_names: Sequence[str] | None = None,
        **rest: Any,
    ) -> Self:
        """From a user's numbers. One number for theta, k, tau or history stands for all."""
        weights = Reals.of("w", w)
        if len(weights.shape) != 2 or not 0 < weights.shape[0] == weights.shape[1]:
            raise HardwireError(
                f"w has shape {weights.shape}, but must be square, with a row for each neuron."
            )
        n, present = weights.shape[0], np.flatnonzero(weights.nearest)
        delays = Reals.of("tau", tau)
        require_delays(delays)
        vectors = {"theta": theta, "k": k, "history": history}
        lines = Reals.of("v", np.zeros((n, 0)) if v is None else v)
        if lines.shape == (n,):
            lines = lines.take(np.arange(n)[:, None])
        parts: dict[str, Any] = {
            name: Reals.of(name, given).spread(name, (n,)) for name, given in vectors.items()
        }
        parts |= {"alphabet": (), "output_labels": (), "activation": "tanh", "dtype": "exact"}
        return cls(
            first=boundaries(np.bincount(present // n, minlength=n)),
            sources=present % n,
            w=weights.take(present),
            tau=delays.spread("tau", (n, n)).take(present),
            gain=Reals.of("gain", gain),
            v=lines,
            inputs=None if inputs is None else Input.of(inputs),
            unit_names=_names(unit_names, n),
            **(parts | rest),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any], **names: Any) -> Self:
        """The inverse of :meth:`weights`, for a network that reads words."""
        wanted = (*_PARAMETERS, "strobe", "W_out", "b_out")
        if set(arrays) != set(wanted):
            raise HardwireError(
                f"a ctrn network's arrays are {listing(wanted)}, not {listing(list(arrays))}."
            )
        reader = Reader(
            strobe=rational("strobe", np.asarray(arrays["strobe"]).tolist()),
            out=Given(arrays, "float64").layer("out"),
        )
        names = {field.name: names[field.name] for field in fields(Net)}
        net = cls.from_parameters(
            **{name: arrays[name] for name in _PARAMETERS},
            **names | {"dtype": "exact", "activation": "tanh"},
            reader=reader,
        )
        return net.astype(names["dtype"])


def require_delays(tau: Reals) -> None:
    tau.require("tau", tau.nearest >= 0, "a delay cannot be negative")


def _names(given: Any, count: int) -> tuple[str, ...]:
    if given is None:
        return tuple(f"y{index}" for index in range(count))
    texts = isinstance(given, list | tuple) and all(isinstance(name, str) for name in given)
    if not texts or not len(given) == len(set(given)) == count:
        raise HardwireError(f"unit_names must be a list of {count} distinct strings.")
    return tuple(given)
