"""Learning a stochastic automaton: Theorems 6-1 to 6-3."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import comb
from typing import Any

import numpy as np
import sympy

from hardwire.automata.catalog.stochastic import reber
from hardwire.automata.stochastic import StochasticDFA, distributions
from hardwire.networks import evaluate
from hardwire.networks.base import Layer
from hardwire.networks.matrix import Matrix
from hardwire.networks.predictor import PredictorNet
from hardwire.proofs.theorems.algebra import same, size
from hardwire.proofs.theorems.claims import Check, Claim, Trials, require
from hardwire.proofs.theorems.tools import certified

_VISITS = 8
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


def _are_merged(first: int, second: int, i: int, j: int) -> bool:
    """Whether the library merges two states that chose x on i and on j of their visits."""
    words = ["ax"] * i + ["ay"] * (first - i) + ["bx"] * j + ["by"] * (second - j)
    least = StochasticDFA.from_words(words).minimize()
    moves = least.transitions[least.start]
    return bool(moves["a"] == moves["b"])


def _are_close(first: int, second: int, i: int, j: int) -> bool:
    """The thesis's looser test: the two frequencies differ by no more than their granularity."""
    granularity = Fraction(1, 2 * first) + Fraction(1, 2 * second)
    return abs(Fraction(i, first) - Fraction(j, second)) <= granularity


def _chance(event: Callable[[int, int, int, int], bool], first: int, second: int) -> Fraction:
    """Over all samples in which two states, visited so often, each make a fair choice of x or y."""
    total = 0
    for i, j in product(range(first + 1), range(second + 1)):
        if event(first, second, i, j):
            total += comb(first, i) * comb(second, j)
    return Fraction(total, 2 ** (first + second))


def all_small_samples(_: Trials) -> str:
    for visits in range(1, _VISITS + 1):
        chance = _chance(_are_merged, visits, visits)
        require(chance == merge_chance(visits), f"at N = {visits} they merge with chance {chance}")
    return (
        f"over all samples with N up to {_VISITS}, minimising the prefix tree merges the two "
        f"states with exactly that chance, which falls from 1/2 to {float(chance):.3f}."
    )


def unequal_visits(_: Trials) -> str:
    fewer, more = (3, 4), (5, 5)
    merged = _chance(_are_merged, *fewer), _chance(_are_merged, *more)
    close = _chance(_are_close, *fewer), _chance(_are_close, *more)
    for before, after in (merged, close):
        require(before < after, f"the chance falls from {before} to {after}")
    return (
        f"two states with a fair choice merge with chance {merged[0]} after {fewer[0]} and "
        f"{fewer[1]} visits, and with the higher chance {merged[1]} after {more[0]} and {more[1]}. "
        f"Within the thesis's tolerance, their frequencies agree with chance {close[0]} and then "
        f"{close[1]}, which is higher too. The proof's normal approximation shows only a trend."
    )


def _losses(chances: Any, outputs: Any) -> tuple[Any, Any]:
    """After one prefix: the expected error on the next symbol, and the distance from ``chances``.

    The last axis is the symbol. The target is one-hot.
    """
    misses = np.eye(chances.shape[-1], dtype=int) - outputs[..., None, :]
    error = (chances * (misses**2).sum(axis=-1)).sum(axis=-1) / 2
    return error, ((chances - outputs) ** 2).sum(axis=-1)


def _error_of_one_output(chance: Any, output: Any) -> Any:
    """Its target is 1 if its own symbol comes next, and 0 for any other, however many there are."""
    return (chance * (1 - output) ** 2 + (1 - chance) * output**2) / 2


def error_splits(_: Trials) -> str:
    chance, output = sympy.symbols("p y")
    rest = sympy.factor(_error_of_one_output(chance, output) - (chance - output) ** 2 / 2)
    require(not rest.has(output), f"the error exceeds half the distance by {rest}")
    return (
        "after any prefix, an output y for a symbol of probability p has the expected error "
        f"(p - y)²/2 plus {rest}, which is free of y. The error and the squared distance are sums "
        "over the outputs, so this covers any number of symbols."
    )


def truth_is_best(_: Trials) -> str:
    chance, output = sympy.symbols("p y")
    error = _error_of_one_output(chance, output)
    require(sympy.expand(error.diff(output, 2)).is_positive, "the error is not strictly convex")
    (best,) = sympy.solve(error.diff(output), output)
    require(same(best, chance), f"the best output is {best}")
    return (
        "each output's expected error on a fresh next symbol is strictly convex, and least at its "
        "symbol's probability. The error is their sum, so this covers any number of symbols."
    )


def _mean_losses(net: PredictorNet, machine: StochasticDFA) -> tuple[float, float]:
    """Both losses over every prefix up to a length, each weighted by its probability."""
    chances = distributions(machine)
    units, states, weights = net.h0[None], np.array([0]), np.ones(1)
    totals, mass = np.zeros(2), 0.0
    for _ in range(_DEPTH + 1):
        totals += (
            np.array(_losses(chances[states], net.probabilities(evaluate.scores(net, units))))
            @ weights
        )
        mass += weights.sum()
        source, letter = np.nonzero(chances[states, :-1])
        weights = weights[source] * chances[states[source], letter]
        units, states = (
            evaluate.step(net, units[source], letter),
            machine.table[states[source], letter],
        )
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
    best = min(error for error, _ in others)
    require(least < best + _ROUNDING, f"a disturbed predictor has the error {best}, not {least}")
    return (
        f"the wired Reber predictor has the mean error {least:.6f}, and the best of {trials.count} "
        f"disturbed copies has {best:.6f}."
    )


CLAIMS = (
    Claim(
        id="6-1",
        statement="As their numbers of visits rise, two states of a sample's prefix tree that "
        "stand for one state of the source become less likely to have matching frequencies, and so "
        "to be merged.",
        refutation=Check("example", unequal_visits),
        correction="For a fair choice of two symbols, the chance of equal frequencies falls if the "
        "two numbers of visits are equal and rise together.",
        checks=(Check("symbolic", merging_gets_rarer), Check("exhaustive", all_small_samples)),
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
