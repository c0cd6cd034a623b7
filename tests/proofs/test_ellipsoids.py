"""An ellipsoid's image holds all that the network can compute, and only true landings pass."""

import copy
import pickle
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import torch

import hardwire as hw
from benchmarks._models import stored, untrained
from hardwire.networks import evaluate
from hardwire.proofs import verdicts
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Rejected
from hardwire.proofs.checker.ellipsoids import (
    Ellipsoid,
    EllipsoidDynamics,
    Ellipsoids,
    intersection,
)
from hardwire.proofs.checker.invariant import Invariant
from hardwire.storage.bundle import bare
from tests.corpus import ROOT
from tests.proofs.test_counterexamples import AMPLE, KNOWN
from tests.soft_networks import random_net

ZEROS = hw.DFA({"q": {"0": "q"}}, start="q", accepting=["q"])


def on_the_sphere(random, count, units):
    points = random.normal(size=(count, units))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def some_net(kind):
    if kind not in ("rnn", "gru", "lstm"):
        return bare(random_net(kind, "tanh", dtype="float32", hidden=3, labels=3))
    case = untrained(kind, 3, "parity", seed=0, layers=2)
    with torch.no_grad():
        for weights in case.model.parameters():
            weights *= 3
    return bare(case.network())


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16"])
@pytest.mark.parametrize("kind", ["rnn", "gru", "lstm", "slsocc", "lrsi"])
def test_a_real_step_is_within_the_radius_of_the_form_for_its_own_noise(kind, dtype):
    random, net, count = np.random.default_rng(0), some_net(kind).astype(dtype), 400
    units, dynamics = net.units, EllipsoidDynamics(net, FORMATS[dtype])
    width = 10 ** random.uniform(-7, 0, (count, 1))
    points = random.uniform(-1, 1, (count, units)).astype(dtype)
    noise = on_the_sphere(random, count, units)
    generators = random.normal(size=(count, units, units)) * width[..., None]
    centre = points - np.einsum("bg,bgu->bu", noise, generators)
    # Some units are free, and some boxes are far tighter than the ellipsoid.
    generators *= random.random((count, 1, units)) < 0.8
    below, above = width * 10 ** random.uniform(-2, 1, (2, count, units))
    region = intersection(centre, generators, Box(points - below, points + above))
    letters = random.integers(2, size=count)
    image, after = dynamics.step(region, letters), evaluate.step(net, points, letters)
    assert ((image.low <= after) & (after <= image.high)).all()
    form = image.centre + np.einsum("bg,bgu->bu", noise, image.generators)
    assert (abs(after - form) <= image.radius).all()
    scores = evaluate.scores(net, points).astype(np.float64)
    ranked, leads = np.sort(scores, axis=1), dynamics.leads(region, scores.argmax(axis=1))
    assert (leads <= ranked[:, -1] - ranked[:, -2]).all()
    assert (leads > 0).mean() > 0.5


def lands(target, turned, offset, errors, shares):
    ellipsoids = Ellipsoids(
        centre=np.zeros((1, len(offset))), generators=target[None], shares=shares[None, None]
    )
    image, first = Ellipsoid(None, None, offset[None], errors[None], turned[None]), np.array([0])
    try:
        ellipsoids.require_inside(image, first, first, first)
    except Rejected:
        return False
    return True


def is_positive_definite(matrix):
    """By elimination, in fractions."""
    while len(matrix) and matrix[0, 0] > 0:
        matrix = matrix[1:, 1:] - np.outer(matrix[1:, 0], matrix[0, 1:]) / matrix[0, 0]
    return not len(matrix)


@pytest.mark.parametrize("seed", range(12))
def test_the_tightest_landing_that_passes_is_true_in_exact_arithmetic(seed):
    random, units = np.random.default_rng(seed), 1 + seed % 4
    scales = 10 ** random.uniform(-20, 20, units)
    target, turned = random.normal(size=(2, units, units)) * scales
    parts = turned, random.normal(size=units) * scales, random.random(units) * scales
    shares, passes, fails = random.random(2 + units), 1e6, 1e-6
    for _ in range(70):
        middle = np.sqrt(passes * fails)
        if lands(middle * target, *parts, shares):
            passes = middle
        else:
            fails = middle
    exact = np.vectorize(Fraction, otypes=[object])
    (a, offset, errors), weights = map(exact, parts), exact(shares) / exact(shares).sum()
    needed = a.T @ a / weights[0] + np.outer(offset, offset) / weights[1]
    needed += np.diag(errors**2 / weights[2:])
    g = exact(passes * target)
    assert is_positive_definite(g.T @ g - needed)
    assert not is_positive_definite(g.T @ g * Fraction(999, 1000) - needed)
    corners = random.choice([-1, 1], (500, units)) * parts[2]
    points = parts[1] + on_the_sphere(random, 500, units) @ turned + corners
    noise = np.linalg.solve((passes * target / scales).T, (points / scales).T)
    assert (np.linalg.norm(noise, axis=0) <= 1).all()


def test_the_library_that_factorises_is_not_believed(monkeypatch):
    unit, nothing, shares = np.eye(2), np.zeros(2), np.array([1, 1e-3, 1e-3, 1e-3])
    assert lands(unit, 0.9 * unit, nothing, nothing, shares)
    monkeypatch.setattr(np.linalg, "cholesky", np.zeros_like)
    assert not lands(unit, np.full((2, 2), 0.6), nothing, nothing, shares)


def turning(gain):
    """Each letter turns the state by an eighth of a circle, which makes a box grow by √2."""
    weights = {"W_in": [[0], [0]], "W_rec": gain * np.sqrt(0.5) * np.array([[1, -1], [1, 1]])}
    weights |= {"bias": [0, 0], "h0": [0.0625, 0], "W_out": [[0, 0], [1, 1]], "b_out": [0, 0.15]}
    return hw.from_weights(weights, activation="tanh", alphabet="0", dtype="float32")


def disc(**forged):
    parts = {
        "centre": np.zeros((2, 2)),
        "generators": np.array([np.zeros((2, 2)), 0.1 * np.eye(2)]),
        "shares": np.array([[[1e-3, 1, 1e-3, 1e-3]], [[1, 1e-3, 0.01, 0.01]]]),
    }
    start = turning(1).weights()["h0"]
    return Invariant(
        low=np.array([start, [-1, -1]], dtype=float),
        high=np.array([start, [1, 1]], dtype=float),
        successor=np.array([[1], [1]]),
        label=np.array([1, 1]),
        affine=True,
        ellipsoids=Ellipsoids(**parts | {k: np.array(v, dtype=float) for k, v in forged.items()}),
    )


def judged(net, proof, dtype="float32"):
    weights = bare(net if dtype == "exact" else net.astype(dtype))
    return verdicts.judge(weights, ZEROS, dtype, proof, lambda _: None)


def test_a_disc_proves_a_turn_that_shrinks_and_no_other():
    verdict = judged(turning(0.9), disc())
    assert verdict.margin == pytest.approx(0.15 - 0.1 * np.sqrt(2), abs=1e-6)
    assert "not inside its ellipsoid" in judged(turning(1.05), disc()).reason


def test_rounding_counts():
    assert judged(turning(0.9), disc(), "exact")
    assert "not inside" in judged(turning(0.9), disc(), "bfloat16").reason


@pytest.mark.parametrize(
    "forged",
    [
        {"centre": [[0, 0], [0.05, 0.05]]},
        {"centre": [[0, 0], [0, np.nan]]},
        {"centre": [[0, 0]]},
        {"generators": [np.zeros((2, 2)), 0.04 * np.eye(2)]},  # It misses the start's image.
        {"generators": [np.zeros((2, 2)), 0.11 * np.eye(2)]},  # It holds a wrong label.
        {"generators": [np.zeros((2, 2)), np.diag([0.1, 0])]},
        {"generators": [np.zeros((2, 2)), np.diag([0.1, 1e-170])]},
        {"generators": [np.zeros((2, 2)), np.full((2, 2), 0.05)]},
        {"generators": [np.zeros((2, 2)), np.diag([0.1, np.inf])]},
        {"generators": [1e-3 * np.eye(2), 0.1 * np.eye(2)]},  # The start is not in it.
        {"shares": np.ones((2, 1, 4))},
        {"shares": np.zeros((2, 1, 4))},
        {"shares": -disc().ellipsoids.shares},
    ],
)
def test_forged_ellipsoids_prove_nothing(forged):
    assert judged(turning(0.9), disc(**forged)).status == "unknown"


def test_ellipsoids_are_not_mixed_with_other_nodes():
    chain = {"successor": np.array([[1], [2], [1]]), "label": np.ones(3, dtype=int)}
    for forged in ({"affine": False}, chain):
        assert "a box for every node" in judged(turning(0.9), replace(disc(), **forged)).reason


def test_a_copy_cannot_be_changed():
    for twin in (copy.deepcopy(disc()), pickle.loads(pickle.dumps(disc()))):
        assert not twin.ellipsoids.generators.flags.writeable


def test_the_file_keeps_the_ellipsoids_that_the_search_found(tmp_path):
    net = turning(0.97)
    assert "ellipsoids" in hw.verify(net, ZEROS, seconds=AMPLE).details[0]
    net.save(tmp_path / "net.safetensors")
    certificate = hw.load(tmp_path / "net.safetensors").certificate
    assert certificate and "ellipsoids" in certificate.details[0]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name == "rnn32x1-parity" else [pytest.mark.sweep])
        for name, entry in KNOWN.items()
        if entry["known"] == "certified"
    ],
)
def test_the_provable_models_of_the_corpus_are_certified_in_float32(name):
    case = stored(ROOT / "trained" / f"{name}.npz")
    verdict = hw.verify(case.network(), case.machine(), seconds=AMPLE)
    assert (verdict.status, verdict.arithmetic) == ("certified", "float32")
    assert not case.mistakes(case.words(np.random.default_rng(0), 8, 2_000)).any()
