"""A region's image holds everything that the network can compute from it."""

import mpmath
import numpy as np
import pytest

from hardwire.networks import evaluate
from hardwire.proofs.checker.arithmetic import FORMATS, Box
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.ellipsoids import EllipsoidDynamics, intersection
from hardwire.proofs.checker.intervals import IntervalOps
from hardwire.proofs.checker.regions import Region, RegionOps, linked
from hardwire.storage.bundle import bare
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
        region, points = dynamics.step(region, letters), evaluate.step(net, points, letters)
        assert_holds(region, points, random)
        scores = evaluate.scores(net, points).astype(np.float64)
        ranked, leads = np.sort(scores, axis=1), dynamics.leads(region, scores.argmax(axis=1))
        assert (leads <= ranked[:, -1] - ranked[:, -2]).all()
        assert dtype == "bfloat16" or (leads > 0).mean() > 0.5


def worst_layer(weights, values, biases, activation, fmt, random):
    """A layer in which each unit's roundings and activation err one way, as far as they may."""
    flush = random.random(values.shape) < 0.5
    values = np.where(flush & (abs(values) < fmt.tiny), 0, values)
    sign = random.choice([-1, 1], (len(values), weights.shape[-2]))

    def rounded(x):
        return x + sign * abs(x) * fmt.unit / (1 + fmt.unit)

    terms = [*map(rounded, np.moveaxis(weights * values[:, None], 2, 0)), *biases]
    total = 0 * sign
    for term in (terms[index] for index in random.permutation(len(terms))):
        total = np.where((total == 0) | (term == 0), total + term, rounded(total + term))
    if activation in (None, "relu"):
        return np.maximum(total, 0) if activation else total
    if activation == "tanh":
        return np.where(abs(total) < 20, np.tanh(total) + sign * fmt.alpha, np.sign(total))
    return np.where(total > -128, (1 + np.tanh(total / 2)) / 2 + sign * fmt.alpha, 0)


def worst_step(w, values, letters, *model):
    if "W" in w:
        return worst_layer(w["W"].transpose(2, 0, 1)[letters], values, [w["bias"]], *model)
    if "W_rec" in w:
        return worst_layer(w["W_rec"], values, [w["W_in"].T[letters], w["bias"]], *model)
    values = values.copy()
    for unit, row in enumerate(w["W_lower"] + np.diag(w["w_self"])):
        biases = [w["W_in"][unit, letters, None], w["bias"][unit]]
        values[:, unit] = worst_layer(row[None], values, biases, *model)[:, 0]
    return values


def assert_encloses_the_worst(net, fmt, random, wide=np.float64, count=100):
    w = {name: array.astype(wide) for name, array in net.weights().items()}
    dynamics, model = Dynamics(net, fmt), (net.activation, fmt, random)
    low = random.uniform(-1, 1, (count, net.units)) * 10 ** random.uniform(-5, 0, (count, 1))
    high = low + 10 ** random.uniform(-12, 0, (count, 1))
    region = dynamics.region(Box(low, high))
    points = np.where(random.random(low.shape) < 0.5, low, high).astype(wide)
    for letters in random.integers(2, size=(4, count)):
        region, points = dynamics.step(region, letters), worst_step(w, points, letters, *model)
        assert_holds(region, points, random)
        read = points
        if "W_hidden" in w:
            read = worst_layer(w["W_hidden"], points, [w["b_hidden"]], *model)
        scores = worst_layer(w["W_out"], read, [w["b_out"]], None, fmt, random)
        ranked = np.sort(scores, axis=1)
        leads = dynamics.leads(region, scores.argmax(axis=1))
        assert (leads <= ranked[:, -1] - ranked[:, -2]).all()


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi"])
def test_the_worst_rounding_that_the_model_allows_stays_enclosed(memory, activation, dtype):
    net = random_net(memory, activation, 3, dtype=dtype, hidden=2 * (memory != "slsocc"), labels=3)
    assert_encloses_the_worst(bare(net), FORMATS[dtype], np.random.default_rng(2))


@pytest.mark.parametrize("kind", [Dynamics, EllipsoidDynamics])
def test_one_reader_of_a_subnormal_unit_may_flush_it_while_another_does_not(kind):
    """Were both to read the same number, their two products would cancel."""
    net, unit = random_net("slfocc", "relu", 2, dtype="float16"), 0.75 * 2.0**-14
    twice = [[2**14, 0], [2**14, 0]]
    weights = {"W_rec": twice, "W_in": np.zeros((2, 2)), "bias": [0, 0]}
    net = bare(rebuilt(net, net.weights() | weights | {"W_out": twice, "b_out": [0, 0.5]}))
    dynamics, box = kind(net, FORMATS["float16"]), Box(np.zeros((1, 2)), np.array([[unit, 0]]))
    region = dynamics.region(box)
    if kind is EllipsoidDynamics:
        region = intersection(box.high / 2, np.diag(box.high[0] / 2)[None], box)
    assert dynamics.leads(region, np.array([1])) <= 0.5 - 0.75
    image = dynamics.step(region, np.array([0]))
    apart = abs(image.generators[0] @ [1, -1]).sum() + image.radius.sum()
    assert apart >= 0.75


def test_a_hidden_layer_may_have_no_units():
    net = random_net("slfocc", "tanh", 2)
    empty = {"W_hidden": np.zeros((0, 2)), "b_hidden": [], "W_out": np.zeros((2, 0))}
    net = bare(rebuilt(net, net.weights() | empty | {"b_out": [0, 1]}))
    dynamics = Dynamics(net, FORMATS["exact"])
    region = dynamics.region(Box(np.zeros((1, 2)), np.ones((1, 2))))
    assert dynamics.leads(region, np.array([1])) == pytest.approx([1])


def test_a_network_too_wide_for_forms_is_enclosed_by_boxes():
    net, random = bare(random_net("slfocc", "tanh", 260)), np.random.default_rng(0)
    dynamics, start, letter = Dynamics(net, FORMATS["float32"]), net.h0[None], np.array([1])
    image = dynamics.step(dynamics.region(Box(*np.array([start, start], dtype=float))), letter)
    assert image.generators.size == 0
    assert_holds(image, evaluate.step(net, start, letter), random)
    assert (image.high - image.low).max() < 1e-3


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_an_activation_is_within_its_remainder_of_the_line(activation):
    true = {"sigmoid": mpmath.sigmoid, "tanh": mpmath.tanh, "relu": lambda z: max(z, 0)}[activation]
    ends = [-900, -30, -2, -1e-7, 0, 1e-9, 0.7, 3, 25, 700]
    low, high = np.array([(a, b) for a in ends for b in ends if a <= b], dtype=float).T[..., None]
    sums = linked(Region.of(Box(low, high)), 1)
    image = RegionOps(IntervalOps(None, FORMATS["exact"]), 1).activate(activation, sums)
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
