"""A region's image holds everything that the network can compute from it."""

import mpmath
import numpy as np
import pytest

from hardwire.export.bundle import bare
from hardwire.proofs.checker.arithmetic import FORMATS, Box
from hardwire.proofs.checker.invariant import Dynamics
from hardwire.proofs.checker.regions import Region, activated, linked
from tests.small_machines import rebuilt
from tests.soft_networks import random_net

ACTIVATIONS = ("sigmoid", "tanh", "relu")


def assert_holds(region, points, random):
    """``points`` are in the box, and on the right side of the form's tangent planes."""
    points = points.astype(np.float64)
    assert ((region.low <= points) & (points <= region.high)).all()
    planes = np.hstack([np.eye(points.shape[1]), random.normal(size=(points.shape[1], 40))])
    reach = abs(region.generators @ planes).sum(axis=1) + region.radius @ abs(planes)
    assert (abs((points - region.centre) @ planes) <= reach + 1e-14).all()


@pytest.mark.parametrize("dtype", ["float64", "float32", "bfloat16"])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi"])
def test_real_runs_stay_in_their_regions_and_lead_by_no_less(memory, activation, dtype):
    random, count = np.random.default_rng(1), 200
    net = bare(
        random_net(memory, activation, dtype=dtype, hidden=3 * (memory != "slfocc"), labels=3)
    )
    dynamics = Dynamics(net, FORMATS[dtype])
    width = 10 ** random.uniform(-8, 0, (count, 1))
    low = random.uniform(-1, 1, (count, net.units)).astype(net.h0.dtype)
    high = (low + width).astype(net.h0.dtype)
    points = np.where(random.random(low.shape) < 0.5, low, high)
    region = dynamics.region(Box(low.astype(np.float64), high.astype(np.float64)))
    for letters in random.integers(2, size=(5, count)):
        region, points = dynamics.step(region, letters), net.step(points, letters)
        assert_holds(region, points, random)
        scores = net.scores(points).astype(np.float64)
        ranked, leads = np.sort(scores, axis=1), dynamics.leads(region, scores.argmax(axis=1))
        assert (leads <= ranked[:, -1] - ranked[:, -2]).all()
        assert dtype == "bfloat16" or (leads > 0).mean() > 0.5


def test_a_network_too_wide_for_forms_is_enclosed_by_boxes():
    net, random = bare(random_net("slfocc", "tanh", 260)), np.random.default_rng(0)
    dynamics, start, letter = Dynamics(net, FORMATS["float32"]), net.h0[None], np.array([1])
    image = dynamics.step(dynamics.region(Box(*np.array([start, start], dtype=float))), letter)
    assert image.generators.size == 0
    assert_holds(image, net.step(start, letter), random)
    assert (image.high - image.low).max() < 1e-3


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_an_activation_is_within_its_remainder_of_the_line(activation):
    true = {"sigmoid": mpmath.sigmoid, "tanh": mpmath.tanh, "relu": lambda z: max(z, 0)}[activation]
    ends = [-900, -30, -2, -1e-7, 0, 1e-9, 0.7, 3, 25, 700]
    low, high = np.array([(a, b) for a in ends for b in ends if a <= b], dtype=float).T[..., None]
    sums = linked(Region.of(Box(low, high)), 1)
    image = activated(sums, activation, FORMATS["exact"])
    for row in range(len(low)):
        centre, reach = sums.centre[row, 0], sums.generators[row, 0, 0]
        inner = np.clip(np.linspace(-4, 4, 17), low[row], high[row])
        for z in [*np.linspace(low[row, 0], high[row, 0], 9), *inner]:
            place = (mpmath.mpf(z) - centre) / reach if reach else 0
            line = image.centre[row, 0] + place * image.generators[row, 0, 0]
            assert abs(true(mpmath.mpf(z)) - line) <= image.radius[row, 0]


def test_turning_a_region_does_not_make_it_grow():
    net = random_net("slfocc", "tanh", 2)
    turn = {"W_rec": 0.65 * np.array([[1, -1], [1, 1]]), "W_in": np.zeros((2, 2)), "bias": [0, 0]}
    dynamics = Dynamics(bare(rebuilt(net, net.weights() | turn)), FORMATS["exact"])
    region = dynamics.region(Box(np.full((1, 2), -0.01), np.full((1, 2), 0.01)))
    for _ in range(16):  # A box would grow by 1.3 each time.
        region = dynamics.step(region, np.array([0]))
    assert region.high.max() < 0.01
