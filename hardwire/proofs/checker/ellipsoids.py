"""Ellipsoids, which a contraction maps into themselves even where it turns the state.

An ellipsoid is the points centre + ξ @ G with ‖ξ‖₂ ≤ 1. That is a region whose ξ lies in the ball,
so the operations and the lemma of ``regions`` give its image. A unit whose column of G is zero is
*free*: the ellipsoid says nothing of it, and only its box binds it. Below, those are left out.

Lemma 1. Let y = δ + ξ @ A + ε, with ‖ξ‖₂ ≤ 1 and |εₖ| ≤ eₖ. Let the shares λ be positive and total
at most 1, and let S = AᵀA / λ_A + δᵀδ / λ_δ + diag(eₖ² / λₖ). If GᵀG - S is positive semidefinite,
then y = ξ' @ G for some ξ' in the ball.

Proof. For every direction v, v·y ≤ ‖Av‖ + |v·δ| + Σ eₖ|vₖ|. By Cauchy-Schwarz with the weights λ,
that is at most √(vᵀSv) ≤ ‖Gv‖, which is as far as the ellipsoid reaches along v. A closed convex
set holds every point that no direction separates from it. ∎

Lemma 2. A symmetric M is positive semidefinite if, for some R, each diagonal entry of M - RᵀR is at
least the total size of the other entries in its row.

Proof. By Gershgorin's theorem M - RᵀR has no negative eigenvalue, and neither has RᵀR. ∎

R is the Cholesky factor of M less a little on the diagonal. Only the remainder is relied on, so the
library that factorises is not trusted.
"""

from dataclasses import dataclass

import numpy as np

from hardwire.networks.base import FiniteNet
from hardwire.networks.frozen import Frozen
from hardwire.proofs.checker.arithmetic import Box, Format, Rejected, own_error
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.regions import Region, RegionOps
from hardwire.support.arrays import Bools, Floats, Ints, frozen

MOST_UNITS = 256  # The cost of a move is cubic.

_TINY = 2.0**-200  # The least share, and the least width. Underflow is negligible beside these.
_LOOSE = 4  # An operand forgets a form that is this many times as wide as its box.
_OUTSIDE = "an image is not inside its ellipsoid"


class Ellipsoid(Region):
    """A region whose ξ lies in the unit ball."""

    __slots__ = ()

    def _lengths(self) -> Floats:
        # The constant is more than the squares that underflow can add to the root.
        return np.asarray(np.sqrt(_squares(self.generators)) + 2.0**-500)


class EllipsoidOps(RegionOps):
    """A value that a gate holds keeps its box, while its form would widen at every step."""

    kind = Ellipsoid

    def multiply(self, left: Region, right: Region) -> Region:
        return super().multiply(left, _tightest(right))

    def blend(self, share: Region, old: Region, new: Region) -> Region:
        return super().blend(share, _tightest(old), new)


class EllipsoidDynamics(Dynamics):
    """The step and the scores on ellipsoids."""

    def __init__(self, net: FiniteNet, fmt: Format) -> None:
        super().__init__(net, fmt)
        if not self.generators or net.units > MOST_UNITS:
            raise Rejected(f"ellipsoids are for networks of 1 to {MOST_UNITS} units")

    def region(self, box: Box) -> Region:
        return Ellipsoid.of(box, self.net.units)

    def step(self, region: Region, letters: Ints) -> Region:
        return self._image(region, letters)

    def _ops(self, region: Region) -> RegionOps:
        return EllipsoidOps(self.intervals, region.generators.shape[1])


@dataclass(frozen=True, kw_only=True, eq=False)
class Ellipsoids(Frozen):
    """An ellipsoid for each node of an invariant. The fields are part of the saved file.

    Attributes:
        centre: (nodes, units).
        generators: (nodes, units, units).
        shares: For each move, numbers in proportion to λ_A, λ_δ and each λₖ: (nodes, letters,
            2 + units).
    """

    centre: Floats
    generators: Floats
    shares: Floats

    def __post_init__(self) -> None:
        for array in (self.centre, self.generators, self.shares):
            frozen(array)

    def require_fit(self, nodes: int, letters: int, units: int) -> None:
        arrays = self.centre, self.generators, self.shares
        shapes = (nodes, units), (nodes, units, units), (nodes, letters, 2 + units)
        for array, shape in zip(arrays, shapes, strict=True):
            if array.shape != shape or array.dtype != np.float64 or not np.isfinite(array).all():
                raise Rejected("the ellipsoids do not fit the network")
        if not ((self.shares >= _TINY) & (self.shares <= 1)).all():
            raise Rejected("a share is too small, or above 1")
        if self.generators[0].any():
            raise Rejected("the start's node must be a whole box")

    def cut(self, nodes: Ints, box: Box) -> Region:
        return intersection(self.centre[nodes], self.generators[nodes], box)

    def require_inside(self, image: Region, sources: Ints, letters: Ints, targets: Ints) -> None:
        shares = self.shares[sources, letters]
        _require_inside(image, shares, self.centre[targets], self.generators[targets])


def intersection(centre: Floats, generators: Floats, box: Box) -> Region:
    """The points of each box that are in its ellipsoid."""
    region = Ellipsoid(*box, centre, np.zeros_like(centre), generators)
    return _only_box(region, ~_is_bound(generators)).cut()


def bounding_terms(
    image: Region, shares: Floats, centre: Floats, is_bound: Bools
) -> tuple[Floats, Floats]:
    """N and d such that NᵀN + diag(d²) is the S of lemma 1, on the units that are bound."""
    total = shares.sum(axis=1, keepdims=True) * (1 + 2.0**-40)
    factors = np.sqrt(total / shares)
    turned = image.generators * factors[:, :1, None]
    moved = (image.centre - centre) * factors[:, 1:2]
    rows = np.concatenate([turned, moved[:, None]], axis=1)
    return np.where(is_bound[:, None], rows, 0), np.where(
        is_bound, image.radius * factors[:, 2:], 0
    )


def _require_inside(image: Region, shares: Floats, centre: Floats, generators: Floats) -> None:
    """Lemma 2 for the matrix of lemma 1, with each unit scaled by a power of two to a width near 1.

    An entry of the remainder is a sum of 3n + 2 products, each of two factors that were rounded at
    most four times. By Cauchy-Schwarz, their sizes total at most the largest of ``sizes``.
    """
    units, is_bound = centre.shape[1], _is_bound(generators)
    widths = np.where(is_bound, np.sqrt(_squares(generators)), 1.0)
    if not ((widths >= _TINY) & (widths <= 1 / _TINY)).all():
        raise Rejected("an ellipsoid is too thin or too wide")
    scale = np.ldexp(1.0, -np.frexp(widths)[1])
    rows, errors = bounding_terms(image, shares, centre, is_bound)
    outer, inner, errors = generators * scale[:, None], rows * scale[:, None], errors * scale
    # A free unit has a row and a column of zeros. A 1 on its diagonal bears on no other unit.
    gap = gram(outer) - gram(inner) + diagonal(~is_bound - errors**2)
    most_size = 4.0
    allowance = units * own_error(np.asarray(3.0 * units + 2), np.asarray(most_size))
    try:
        factor = np.linalg.cholesky(gap - 2 * allowance * np.eye(units)).swapaxes(1, 2)
    except np.linalg.LinAlgError:
        raise Rejected(_OUTSIDE) from None
    remainder = gap - gram(factor)
    sizes = _squares(outer) + _squares(inner) + _squares(factor) + errors**2 + ~is_bound
    others = abs(remainder * (1 - np.eye(units))).sum(axis=2)
    is_dominant = np.einsum("buu->bu", remainder) > others + allowance
    if not (is_dominant & (sizes <= most_size)).all():
        raise Rejected(_OUTSIDE)


def gram(rows: Floats) -> Floats:
    """RᵀR for each of a batch."""
    return np.asarray(rows.swapaxes(1, 2) @ rows)


def diagonal(entries: Floats) -> Floats:
    return np.asarray(entries[:, None] * np.eye(entries.shape[1]))


def _is_bound(generators: Floats) -> Bools:
    return np.asarray(generators.any(axis=1))


def _squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("bgu,bgu->bu", rows, rows))


def _tightest(x: Region) -> Region:
    return _only_box(x, _squares(x.generators) > (_LOOSE * (x.high - x.low) / 2) ** 2)


def _only_box(x: Region, chosen: Bools) -> Region:
    """Each ``chosen`` unit takes its box as its form. That holds its value for every ξ."""
    if not chosen.any():
        return x
    box = Region.of(x.box)
    return x._replace(
        centre=np.where(chosen, box.centre, x.centre),
        radius=np.where(chosen, box.radius, x.radius),
        generators=np.where(chosen[:, None], 0.0, x.generators),
    )
