"""Chen and Wermter's generator: a small CTRN, fitted by simulated annealing to spell one word.

There is a neuron for each symbol and one for the stop that follows the word. From y = +1, the
network should show symbol m, as +1 on its neuron and -1 on the others, from time m to m + 0.2.
The cost is the squared distance from that code, integrated over those windows.
"""

import inspect
from collections.abc import Sequence
from math import exp, log

import numpy as np
from joblib import Parallel, delayed

from hardwire.networks.ctrn import GAIN, ContinuousNet
from hardwire.simulation.ctrn.runge_kutta import WORK_ROWS, advance
from hardwire.support import limits
from hardwire.support.arrays import Floats, Ints
from hardwire.support.compiled import kernel
from hardwire.support.progress import progress

EVALUATIONS = 10_000
_PER_SYMBOL = 10  # Runge–Kutta steps. The window of 0.2 is then the two steps of Simpson's rule.
_WEIGHT, _DELAY, _LEAST_K, _MOST_K = 10.0, 5.0, 0.2, 5.0  # The paper's search box.
# Ingber's default schedule: the temperature falls by this ratio in this many trials.
_COOLING, _TRIALS = 1e5, 100


def fit(
    words: Sequence[Ints], neurons: int, *, repeats: int, evaluations: int, seed: int
) -> tuple[Floats, Floats]:
    """Fit each word ``repeats`` times. A word's fits depend only on it and the seed.

    Returns the parameters scaled to [-1, 1], (words, repeats, parameters), and for each fit
    whether it generates its word.
    """
    size = 2 * neurons * (neurons + 1)
    limits.WEIGHTS.check(len(words) * repeats * size, "fitting a network to each word")
    vectors, right = np.empty((len(words), repeats, size)), np.empty((len(words), repeats))
    seeds = (
        np.random.SeedSequence([seed, len(word), *word.tolist()]).generate_state(repeats)
        for word in words
    )
    jobs = (
        delayed(_anneal)(np.append(word, neurons - 1).astype(np.int64), neurons, evaluations, start)
        for word, starts in zip(words, seeds, strict=True)
        for start in starts.tolist()
    )
    with progress("annealing", total=right.size, unit="net") as done:
        results = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
        for place, result in zip(np.ndindex(right.shape), results, strict=True):
            vectors[place], right[place] = result
            done(1)
    return vectors, right


def network(vector: Floats, unit_names: Sequence[str]) -> ContinuousNet:
    """The network that a scaled parameter vector stands for."""
    n = len(unit_names)
    w, tau, theta, k = inspect.unwrap(_unscale)(vector, n)  # Too small a job to compile.
    return ContinuousNet.from_parameters(
        w=w.reshape(n, n),
        tau=tau.reshape(n, n),
        theta=theta,
        k=k,
        unit_names=tuple(unit_names),
    )


@kernel
def _unscale(vector: Floats, n: int) -> tuple[Floats, Floats, Floats, Floats]:
    """The weights, delays, thresholds and time constants."""
    box = np.empty(len(vector))
    for index in range(len(vector)):
        share = (vector[index] + 1) / 2
        if n * n <= index < 2 * n * n:
            box[index] = _DELAY * share
        elif index >= len(vector) - n:
            box[index] = _LEAST_K + (_MOST_K - _LEAST_K) * share
        else:
            box[index] = _WEIGHT * vector[index]
    return box[: n * n], box[n * n : 2 * n * n], box[2 * n * n : -n], box[-n:]


@kernel
def _anneal(code: Ints, n: int, evaluations: int, seed: int) -> tuple[Floats, bool]:
    """Ingber's adaptive simulated annealing, from a uniform start and without re-annealing.

    In D dimensions the temperature after i trials is T = exp(-c i^(1/D)). Each parameter moves
    by ±T ((1 + 1/T)^u - 1) times its range, for uniform u. Acceptance cools in the same way, by
    the trials accepted, from the first cost.
    """
    np.random.seed(seed)  # Compiled code has a generator for each thread, apart from numpy's.
    size = 2 * n * (n + 1)
    cooling = log(_COOLING) * _TRIALS ** (-1 / size)
    first, sources = np.empty(n + 1, np.int64), np.empty(n * n, np.int64)
    for neuron in range(n + 1):  # Every neuron is connected to every neuron.
        first[neuron] = neuron * n
    for index in range(n * n):
        sources[index] = index % n
    # The ring of 64 steps holds the longest delay, and the stretch that is being scored.
    ring, work, offsets = np.empty((64, n)), np.empty((WORK_ROWS, n)), np.empty((1, n))
    rows = np.empty(_PER_SYMBOL + 2, np.int64)
    rows[:] = 0
    current, best = np.empty(size), np.empty(size)
    cost, least, scale, accepted, generates = np.inf, np.inf, 0.0, 0, False
    for trial in range(evaluations):
        temperature = exp(-cooling * trial ** (1 / size))
        spread, vector = log(1 + 1 / temperature), np.empty(size)
        for index in range(size):
            # The first trial is uniform. A later one is redrawn until it lies in the box.
            value = 2 * np.random.random() - 1 if trial == 0 else np.inf
            while abs(value) > 1:
                u = 2 * np.random.random() - 1
                move = 2 * temperature * (exp(spread * abs(u)) - 1)
                value = current[index] + (move if u > 0 else -move)
            vector[index] = value
        # Drawing Metropolis's threshold first lets a hopeless trial stop early.
        patience = scale * exp(-cooling * accepted ** (1 / size))
        threshold = cost - patience * log(1 - np.random.random())

        w, lags, theta, rates = _unscale(vector, n)
        for i in range(n):
            ring[0, i], offsets[0, i], rates[i] = 1.0, -theta[i], 1 / (_PER_SYMBOL * rates[i])
        for index in range(n * n):
            lags[index] *= _PER_SYMBOL
        total, step, spells = 0.0, 0, True
        for m in range(len(code)):
            window = (m + 1) * _PER_SYMBOL
            stretch = rows[: window + 2 - step]
            advance(first, sources, w, lags, rates, GAIN, offsets, stretch, step, ring, work)
            step = window + 2
            for i in range(n):
                spells &= ring[window & 63, i] <= ring[window & 63, code[m]]
                for node in range(3):
                    miss = ring[(window + node) & 63, i] - (1.0 if i == code[m] else -1.0)
                    total += (4 if node == 1 else 1) * miss * miss / (3 * _PER_SYMBOL)
            if total > threshold:
                break
        if total <= threshold:
            current, cost, accepted = vector, total, accepted + 1
            if trial == 0:
                scale = total
            if total < least:
                best, least, generates = vector, total, spells
    return best, generates
