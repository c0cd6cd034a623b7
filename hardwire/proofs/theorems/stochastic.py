"""Learning a stochastic automaton: Theorems 6-1 to 6-3."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import comb
from typing import Any

import numpy as np
import sympy

from hardwire.automata.catalog.stochastic import reber
from hardwire.automata.stochastic import StochasticDFA, distributions
from hardwire.networks.base import Layer
from hardwire.networks.matrix import Matrix
from hardwire.networks.predictor import PredictorNet
from hardwire.proofs.theorems.algebra import same, size
from hardwire.proofs.theorems.claims import Check, Claim, Trials, require
from hardwire.proofs.theorems.tools import certified

_VISITS = 8
_SYMBOLS = 6
_DEPTH = 8
_ROUNDING = 1e-9  # Far above float64's error in these sums, and far below any real difference.


def merge_chance(visits: Any) -> Any:
    """Two fair samples of N have equal counts with chance Σ C(N, i)² / 4^N = C(2N, N) / 4^N."""
    return sympy.binomial(2 * visits, visits) / sympy.Integer(4) ** visits


def merging_gets_rarer(_: Trials) -> str:
    visits = size("N")
    ratio = sympy.combsimp(sympy.powsimp(merge_chance(visits + 1) / merge_chance(visits)))
    require(sympy.factor(1 - ratio).is_positive, f"one more visit multiplies the chance by {ratio}")
    return (
        "two states with a fair choice, each visited N times, agree with chance C(2N, N)/4^N. One "
        f"more visit multiplies that by {ratio}, which is below 1 for every N."
    )


def _chance_of_merging(first: int, second: int) -> Fraction:
    """Over all samples in which the prefixes a and b are followed so often by a fair x or y."""
    total = 0
    for i, j in product(range(first + 1), range(second + 1)):
        words = ["ax"] * i + ["ay"] * (first - i) + ["bx"] * j + ["by"] * (second - j)
        least = StochasticDFA.from_words(words).minimize()
        if len(set(least.transitions[least.start].values())) == 1:
            total += comb(first, i) * comb(second, j)
    return Fraction(total, 2 ** (first + second))


def all_small_samples(_: Trials) -> str:
    for visits in range(1, _VISITS + 1):
        chance = _chance_of_merging(visits, visits)
        require(chance == merge_chance(visits), f"at N = {visits} they merge with chance {chance}")
    return (
        f"over all samples with N up to {_VISITS}, minimising the prefix tree merges the two "
        f"states with exactly that chance, which falls from 1/2 to {float(chance):.3f}."
    )


def unequal_visits(_: Trials) -> str:
    fewer, more = _chance_of_merging(3, 4), _chance_of_merging(4, 4)
    require(fewer < more, f"the chance falls from {fewer} to {more}")
    return (
        "the proof says that raising either count lowers the chance, from a normal approximation. "
        f"That is only a trend: with 3 and 4 visits the chance is {fewer}, and with 4 and 4 it is "
        f"{more}."
    )


def _losses(chances: Any, outputs: Any) -> tuple[Any, Any]:
    """After one prefix: the expected error on the next symbol, and the distance from ``chances``.

    The last axis is the symbol. The target is one-hot.
    """
    misses = np.eye(chances.shape[-1], dtype=int) - outputs[..., None, :]
    error = (chances * (misses**2).sum(axis=-1)).sum(axis=-1) / 2
    return error, ((chances - outputs) ** 2).sum(axis=-1)


def _symbolic_losses(count: int) -> tuple[Any, Any, Any, Any]:
    free, outputs = sympy.symbols(f"p:{count - 1}"), np.array(sympy.symbols(f"y:{count}"))
    chances = np.array([*free, 1 - sum(free)])
    return chances, outputs, *_losses(chances, outputs)


def error_splits(_: Trials) -> str:
    for count in range(2, _SYMBOLS + 1):
        _, outputs, error, distance = _symbolic_losses(count)
        rest = sympy.expand(error - distance / 2)
        require(not rest.has(*outputs), f"the error exceeds half the distance by {rest}")
    return (
        f"after any prefix, with any probabilities on up to {_SYMBOLS} symbols, the expected error "
        "is half the squared distance from the true prediction, plus a term free of the outputs."
    )


def truth_is_best(_: Trials) -> str:
    for count in range(2, _SYMBOLS + 1):
        chances, outputs, error, _ = _symbolic_losses(count)
        best = sympy.solve([sympy.diff(error, y) for y in outputs], list(outputs))
        convex = sympy.hessian(error, list(outputs)).expand().is_positive_definite
        found = [best[y] for y in outputs]
        require(convex and all(map(same, found, chances)), f"the best outputs are {found}")
    return (
        f"with any probabilities on up to {_SYMBOLS} symbols, the expected error on a fresh next "
        "symbol is strictly convex in the outputs, and least when they are those probabilities."
    )


def _mean_losses(net: PredictorNet, machine: StochasticDFA) -> tuple[float, float]:
    """Both losses over every prefix up to a length, each weighted by its probability."""
    chances = distributions(machine)
    units, states, weights = net.h0[None], np.array([0]), np.ones(1)
    totals, mass = np.zeros(2), 0.0
    for _ in range(_DEPTH + 1):
        totals += np.array(_losses(chances[states], net.probabilities(net.scores(units)))) @ weights
        mass += weights.sum()
        source, letter = np.nonzero(chances[states, :-1])
        weights = weights[source] * chances[states[source], letter]
        units, states = net.step(units[source], letter), machine.table[states[source], letter]
    return totals[0] / mass, totals[1] / mass


def _disturbed(trials: Trials) -> tuple[tuple[float, float], list[tuple[float, float]]]:
    """The losses of the wired Reber predictor, and of copies with noise on their weights."""
    machine, random, losses = reber(), trials.random, []
    net = certified(machine, "predictor")

    def noisy(matrix: Matrix, spread: float) -> Matrix:
        return Matrix.from_dense(matrix.dense() + random.normal(0, spread, matrix.shape), net.dtype)

    for spread in 10 ** random.uniform(-1, 1, trials.count):
        out = Layer(weights=noisy(net.out.weights, spread), bias=net.out.bias)
        losses.append(_mean_losses(replace(net, out=out, w_rec=noisy(net.w_rec, spread)), machine))
    return _mean_losses(net, machine), losses


def same_ranking(trials: Trials) -> str:
    (error, distance), others = _disturbed(trials)
    floor = error - distance / 2
    for error, distance in others:
        require(
            abs(error - distance / 2 - floor) < _ROUNDING, f"a network is off by {error - floor}"
        )
    return (
        f"for {trials.count} disturbed Reber predictors, over all prefixes of up to {_DEPTH} "
        f"symbols, the error was half the distance plus the same {floor:.6f}."
    )


def none_does_better(trials: Trials) -> str:
    (least, _), others = _disturbed(trials)
    best = min(others)[0]
    require(least < best + _ROUNDING, f"a disturbed predictor has the error {best}, not {least}")
    return (
        f"the wired Reber predictor has the mean error {least:.6f}, and the best of {trials.count} "
        f"disturbed copies has {best:.6f}."
    )


CLAIMS = (
    Claim(
        id="6-1",
        statement="As a sample grows, two states of its prefix tree that stand for one state of "
        "the source become less likely to have equal frequencies, and so to be merged.",
        checks=(Check("symbolic", merging_gets_rarer), Check("exhaustive", all_small_samples)),
        errata=(Check("example", unequal_visits),),
    ),
    Claim(
        id="6-2",
        statement="Minimising the expected squared error on the next symbol also minimises the "
        "expected squared distance from the true next-symbol probabilities.",
        checks=(Check("symbolic", error_splits), Check("random trials", same_ranking)),
    ),
    Claim(
        id="6-3",
        statement="Weights that minimise that expected error have the best average performance on "
        "fresh prefixes from the same source.",
        checks=(Check("symbolic", truth_is_best), Check("random trials", none_does_better)),
    ),
)
