"""The user's continuous-time network."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from hardwire.api.network import Network
from hardwire.networks.ctrn import GAIN, ContinuousNet, Input
from hardwire.networks.reals import Reals, rational
from hardwire.simulation.ctrn import reader_of, signals
from hardwire.simulation.ctrn.trajectory import Trajectory, integrate
from hardwire.support.errors import HardwireError
from hardwire.support.files import PathLike
from hardwire.words import Word, encode

if TYPE_CHECKING:
    from hardwire.data.sample import Sample
    from hardwire.training.generators import GeneratorClassifier


class CTRN(Network):
    """A continuous-time recurrent network with delays::

        k_i y_i'(t) = -y_i(t) + tanh(gain (Σ_j w_ij y_j(t - tau_ij) + Σ_a v_ia x_a(t) - theta_i))

    Strings such as ``"0.1"`` or ``"1/3"``, and Fractions, are exact. A float is the binary number
    that it holds. One number for ``theta``, ``k``, ``tau`` or ``history`` stands for all.

    Args:
        w: The weights, with a row for each target neuron.
        theta: The thresholds.
        k: The time constants, which are positive.
        tau: The delay of each connection, which is 0 or more.
        gain: The slope of the sigmoid.
        history: The constant value of y up to time 0.
        v: The input weights, with a row for each neuron and a column for each input line.
        inputs: The input x, as (time, levels) pairs. It is 0 before the first.
        unit_names: A name for each neuron.

    >>> CTRN(w=[[0]], theta=0, k=1).integrate([1], digits=30)[0, 0] < 0.368
    True
    """

    def __init__(
        self,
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
    ) -> None:
        net = ContinuousNet.from_parameters(
            w=w, theta=theta, k=k, tau=tau, gain=gain, history=history,
            v=v, inputs=inputs, unit_names=unit_names,
        )  # fmt: skip
        vars(self).update(vars(self._wrap(net)))

    @property
    def gain(self) -> float:
        """The slope of the sigmoid."""
        return float(self._equation.gain.nearest)

    @property
    def _equation(self) -> ContinuousNet:
        return cast(ContinuousNet, self._net)

    @classmethod
    def read(cls, path: PathLike) -> CTRN:
        """The network in a YAML or JSON file, whose keys are this class's keywords."""
        from hardwire.formats.ctrn import read_ctrn

        return cls._wrap(read_ctrn(path))

    def integrate(
        self,
        times: Any,
        *,
        digits: int | None = None,
        word: Word | None = None,
        inputs: Any = None,
        method: str | None = None,
        tolerance: float | None = None,
        step: float | None = None,
    ) -> Trajectory:
        """y at each of ``times``: an array with a row for each time and a column for each neuron.

        The array also has ``times``, ``unit_names``, ``method``, ``digits`` and ``error_bound``.
        With ``digits``, no value is further than ``error_bound`` from the exact solution, and
        ``digits`` is proved. Where no proof is found, ``error_bound`` is None, and ``digits`` is
        what two runs agree on. If that is fewer than were asked for, there is a warning. So there
        is if a value is too small to resolve, and is given as 0.

        Args:
            times: Numbers from 0 up, in any order.
            digits: The significant digits wanted, as mpmath numbers. Without it, float64.
            word: For a compiled network, the word to read. Symbol m ends at time m.
            inputs: (time, levels) pairs, in place of the network's own.
            method: ``adaptive`` or ``rk4`` in float64; ``taylor`` or ``chebyshev`` with digits.
            tolerance: The error that ``adaptive`` allows in one step. The default is 1e-12.
            step: The fixed step of ``rk4``. The default is 0.1.
        """
        net = self._equation
        if word is None:
            signal = signals.held(net, net.inputs if inputs is None else Input.of(inputs))
        elif inputs is None:
            signal = signals.strobed(net, reader_of(net).strobe, encode(word, net.alphabet))
        else:
            raise HardwireError("a word is an input too. Give word or inputs, but not both.")
        return integrate(
            signal, times, digits=digits, method=method, tolerance=tolerance, step=step
        )

    def round_delays(self, grid: Any) -> CTRN:
        """Another network, whose delays are the nearest multiples of ``grid``, such as "0.01".

        Few distinct sums of delays mean few jump points, which high precision needs. A float
        ``grid`` is read as it prints. The result gets a certificate of its own.
        """
        size = rational("grid", str(grid) if isinstance(grid, float) else grid)
        if size <= 0:
            raise HardwireError(f"grid is {float(size):g}, but must be positive.")
        net = self._equation
        tau = Reals.of("tau", [round(delay / size) * size for delay in net.tau.fractions()])
        return self._wrap(replace(net, tau=tau, dtype="exact"), self.machine)

    @staticmethod
    def learn(
        examples: Sample | Mapping[Any, bool | str] | PathLike,
        *,
        alphabet: Iterable[str] | None = None,
        repeats: int = 10,
        evaluations: int = 10_000,
        seed: int = 0,
    ) -> GeneratorClassifier:
        """Chen and Wermter's method: a classifier with ``predict(words)`` and ``votes(words)``.

        Each word gets ``repeats`` networks, each annealed for ``evaluations`` trials to generate
        it. A feed-forward net learns the labels from the networks' parameters.

        Args:
            examples: A mapping from words to labels, a ``Sample``, or a file that holds one.
            alphabet: The symbols, if the words to predict have more than the examples do.
        """
        from hardwire.data.sample import Sample
        from hardwire.training.generators import learn

        if isinstance(examples, Mapping):
            sample = Sample(examples, examples.values(), alphabet=alphabet)
        elif isinstance(examples, Sample):
            symbols = examples.alphabet if alphabet is None else alphabet
            sample = Sample(examples.words, examples.labels, alphabet=symbols)
        elif isinstance(examples, str | os.PathLike):
            sample = Sample.read(examples, alphabet=alphabet)
        else:
            raise HardwireError(
                "examples must map words to labels, or be a Sample or the path of one, "
                f"but a {type(examples).__name__} was given."
            )
        return learn(sample, repeats=repeats, evaluations=evaluations, seed=seed)

    def _scene(self) -> dict[str, object]:
        return {**super()._scene(), "continuous": True}
