"""The checker's short cuts are never less cautious than a naive check of every row."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.networks.base import Layer
from hardwire.networks.floats import rounded
from hardwire.networks.matrix import Matrix
from hardwire.proofs.checker import boxes, cases
from hardwire.proofs.checker.arithmetic import FORMATS, Box, Rejected
from hardwire.proofs.checker.cases import DUE_ON, Feed, Levels, Rows
from hardwire.proofs.checker.patterns import Obligations, _Contest
from hardwire.proofs.search.patterns import find
from tests.proofs import naive

TRIALS = 60
LEVELS = [
    Levels((1.0, 1.0), (0.0, 0.0)),
    Levels((1.0, 1.0), (-1.0, -1.0)),
    Levels((0.875, 1.0625), (-0.03, 0.1)),
    Levels((0.5, 7.0), (0.0, 0.0)),
    Levels((0.9, 1.01), (-1.01, -0.7)),
]


@pytest.fixture(params=[2, 9, cases._CHUNK])
def random(request, monkeypatch):
    """Small chunks put borders between the patterns, and leave rows idle."""
    monkeypatch.setattr(cases, "_CHUNK", request.param)
    return np.random.default_rng(request.param)


def pick(random, choices):
    return choices[random.integers(len(choices))]


def random_sets(on):
    return Matrix.from_dense(on, "float32")


def random_case(random, choices):
    """A sparse layer, what feeds it, and an arithmetic. Sizes straddle the rule for exact sums."""
    fmt = pick(random, list(FORMATS.values()))
    dtype = fmt.name.replace("exact", "float64")
    height, width, count = random.integers(1, 5), int(random.integers(6)), random.integers(1, 5)
    most, scale = pick(random, [3, 120, 1500]), pick(random, [1, 1, 0.25, 0.137, 2.0**-20])

    def weights(*shape):
        whole = random.integers(-most, most, shape) * (random.random(shape) < 0.6)
        return rounded(whole * scale, dtype)

    matrix, on = Matrix.from_dense(weights(height, width), dtype), random.random((count, width))
    on = on < random.choice([0, 0.4, 0.4, 1], width)  # Some units are on in every pattern.
    if width and random.random() < 0.3:
        filled, fill = int(random.integers(1, width + 1)), pick(random, [-8.0, -1.0, 3.0])
        matrix = Matrix.from_dense(random.integers(-9, 17, (height, width)), dtype)
        matrix = replace(matrix, fill=fill, filled=filled)
        if random.random() < 0.8:
            on[:, :filled] = random.permuted(np.tile(on[0, :filled], (count, 1)), axis=1)
    point = rounded(random.integers(-1, 2, width) * pick(random, [1, 0.3, 3]), dtype)
    source = point if random.random() < 0.25 else random_sets(on)
    layer = Rows(matrix, weights(height), weights(height, choices))
    return layer, source, pick(random, LEVELS), pick(random, [0.0, 0.0, 0.01]), fmt


def test_each_claimed_move_is_covered_by_a_case(random):
    checked = 0
    for _ in range(TRIALS):
        choices = int(random.integers(1, 4))
        layer, source, levels, noise, fmt = random_case(random, choices)
        sources, height = naive.boxes(source, levels), len(layer.bias)
        # Mostly a row is claimed for its heaviest letters, as an honest certificate would.
        bar = layer.ranked[np.arange(height), random.integers(-1, 1, (len(sources), 1, height))]
        bar = np.where(random.random(bar.shape) < 0.4, layer.ranked[:, choices // 2], bar)
        due = bar < layer.letters.astype(float).T
        due ^= random.random(due.shape) < 0.02
        successor, found = np.arange(len(sources) * choices).reshape(-1, choices), {}
        try:
            feed = Feed(layer, source)
            for pattern, row, table in feed.cases(random_sets(due.reshape(-1, height)), successor):
                keys = zip(pattern, row, table[DUE_ON] == 1, strict=True)
                found |= zip(keys, np.transpose(feed.sums(table, levels, noise, fmt)), strict=True)
        except Rejected:
            continue
        for (pattern, letter, row), on in np.ndenumerate(due):
            least, most = found.get((pattern, row, on), found.get((-1, row, on))).tolist()
            constants = [layer.bias[row], layer.letters[row, letter]]
            low, high = naive.row_sum(layer.matrix, row, constants, sources[pattern], noise, fmt)
            assert least <= low <= high <= most
        checked += 1
    assert checked > TRIALS / 2


def test_no_margin_is_overstated(random):
    checked = 0
    for _ in range(TRIALS):
        rows, source, levels, noise, fmt = random_case(random, 1)
        layer = Layer(weights=rows.matrix, bias=rows.bias)
        scores = [naive.layer_sums(layer, box, noise, fmt) for box in naive.boxes(source, levels)]
        label = np.array([row.index(max(row)) for row in scores])
        label[0] = label[0] if random.random() < 0.7 else random.integers(len(rows.bias))
        with suppress(Rejected):
            contest = _Contest(Feed(Rows.without_letters(rows.matrix, rows.bias), source), label)
            assert contest.margin(levels, noise, fmt) <= min(map(naive.lead, scores, label))
            checked += 1
    assert checked > TRIALS / 2


def test_the_sums_over_a_box_hold_the_naive_ones():
    random = np.random.default_rng(0)
    for _ in range(TRIALS):
        rows, source, levels, _, fmt = random_case(random, 1)
        layer, sources = Layer(weights=rows.matrix, bias=rows.bias), naive.boxes(source, levels)
        ends = np.array(sources, dtype=float).reshape(len(sources), rows.matrix.width, 2)
        least, most = boxes.sums(rows.matrix, [rows.bias], Box(ends[..., 0], ends[..., 1]), fmt)
        slow = np.array([naive.layer_sums(layer, box, 0, fmt) for box in sources], dtype=object)
        assert (naive.exact(least) <= slow[..., 0]).all()
        assert (slow[..., 1] <= naive.exact(most)).all()


def test_what_is_proved_of_a_whole_network_is_confirmed_row_by_row(random):
    confirmed = 0
    for trial in range(TRIALS // 4):
        fmt = pick(random, list(FORMATS.values()))
        style = pick(random, ["thesis", "sigmoid", "tanh", "relu"])
        options = {"bounds": style} if style == "thesis" else {"activation": style}
        net = hw.compile(
            hw.catalog.random_dfa(3, seed=trial),
            pick(random, ["slfocc", "slsocc"]),
            output_layers=pick(random, [1, 2]),
            dtype=fmt.name.replace("exact", "float64"),
            certify=False,
            **options,
        )._net
        net = replace(net, bias=rounded(net.bias * random.choice([1, 0.97, 1.1]), net.dtype))
        with suppress(Rejected):
            certificate = find(net)
            if random.random() < 0.2:
                certificate.successor[tuple(random.integers(2, size=2))] = 0
            noise = pick(random, [0.0, 0.0, 0.001])
            invariant = Obligations(net, certificate, fmt).check(noise)
            naive.confirm(net, certificate, invariant, noise, fmt)
            confirmed += 1
    assert confirmed > TRIALS / 16
