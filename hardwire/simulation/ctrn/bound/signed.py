"""The rule that keeps the signs of the connections without a delay: Lohner's method.

Taken by its size, negative feedback looks like positive, and the bound on a stable network can
grow without end. Here e' = J(t) e + push, where J_ij = (s_i w_ij - δ_ij) / k_i has the connections
without a delay, and the push is all the rest. Below, |A| is taken entry by entry.

Lemma. In a step of length h, let |h J(t) - M| ≤ R throughout, and let the vector P bound
∫ |push| dt and the jumps. Put G = exp(|M| + R). Then |e| ≤ G (|e₀| + P) on the step, and at its end
e = Φ e₀ + g, with |Φ - exp(M)| ≤ G - exp(|M|) and |g| ≤ G P.

Proof. The map from e at one time to e at a later one is the Peano–Baker series. Its term n is at
most 1/n! times a mean of products of n matrices h J, and over the whole step it is exactly that.
Each product is at most (|M| + R)ⁿ in size, and differs from Mⁿ by at most (|M| + R)ⁿ - |M|ⁿ. Sum
over n, and apply the map to e₀ and to each moment's push. ∎

A box round a turned box is larger, at every step. So the box is kept in a frame that turns with
it. Any invertible frame is sound, and so floats may choose it.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_mat

from hardwire.simulation.ctrn.bound.defects import ZERO, Ball, ball
from hardwire.simulation.ctrn.bound.growth import Drive
from hardwire.simulation.ctrn.problem import Problem

BallMatrix = Any  # An arb_mat.

_LONGEST = 1  # Of a step, as the greatest row sum of |h J|. It steers the effort alone.


class Box(NamedTuple):
    """The set of all ``frame`` · z with |z| ≤ ``radii``."""

    frame: BallMatrix
    radii: BallMatrix


class SignedRule:
    """The state is a ``Box``. A step costs the cube of the number of neurons."""

    def __init__(self, problem: Problem) -> None:
        self.size = n = len(problem.k)
        self.start = Box(self._matrix(lambda i, j: 1 if i == j else 0), arb_mat(n, 1))
        self.weights = arb_mat(n, n)
        for i, edges in enumerate(problem.edges):
            for source, weight, delay in edges:
                if delay == 0:
                    self.weights[i, source] += ball(weight)

    def step(self, state: Box, drives: list[Drive]) -> tuple[Box, list[Ball]] | None:
        shares, slopes, pushes = zip(*map(_totals, drives), strict=True)
        jacobian = self._matrix(
            lambda i, j: shares[i] * (slopes[i] * self.weights[i, j] - (1 if i == j else 0))
        )
        if not all(sum(row) < _LONGEST for row in _size(jacobian).tolist()):
            return None
        middle, push = jacobian.mid(), arb_mat(self.size, 1, pushes)
        growth = (_size(middle) + _size(jacobian - middle)).exp()
        peaks = _size(growth * (_size(state.frame) * state.radii + push))
        excess = _size(growth - _size(middle).exp())
        moved = (middle.exp() + self._matrix(lambda i, j: arb(0, excess[i, j]))) * state.frame
        frame = _frame(moved, state.radii)
        back = frame.inv()
        radii = _size(back * moved) * state.radii + _size(back) * (growth * push)
        return Box(frame, _size(radii)), peaks.entries()

    def _matrix(self, entry: Callable[[int, int], Ball]) -> BallMatrix:
        return arb_mat([[entry(i, j) for j in range(self.size)] for i in range(self.size)])


def _totals(drive: Drive) -> tuple[Ball, Ball, Ball]:
    """For one neuron and a whole step: h / k, a ball round every slope s, and its entry of P."""
    share, slopes, push = ZERO, [], ZERO
    for stretch in drive.stretches:
        steepest = stretch.steepest(drive.spread)
        share += stretch.share
        slopes += [stretch.flattest(drive.spread), steepest]
        push += stretch.share * steepest * drive.delayed + stretch.part.kick
    return share, reduce(arb.union, slopes), push


def _frame(moved: BallMatrix, radii: BallMatrix) -> BallMatrix:
    """Orthogonal axes, of which the first lies along the longest edge of the moved box."""
    columns = np.array(moved.mid().tolist(), dtype=float)
    norms = np.linalg.norm(columns, axis=0).tolist()
    lengths = [(radius * norm).mid() for radius, norm in zip(radii.entries(), norms, strict=True)]
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    return arb_mat(np.linalg.qr(columns[:, order]).Q.tolist())


def _size(matrix: BallMatrix) -> BallMatrix:
    """Exact numbers, each at least the size of an entry."""
    sizes = [entry.abs_upper() for entry in matrix.entries()]
    return arb_mat(matrix.nrows(), matrix.ncols(), sizes)
