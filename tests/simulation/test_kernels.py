from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.simulation import reference
from hardwire.simulation.kernels import finite, layouts
from hardwire.simulation.kernels.batch import run_in_lanes
from hardwire.simulation.kernels.quiet import run_quietly
from hardwire.simulation.kernels.word import run_singly
from hardwire.support.arrays import boundaries

# Compiling the kernels once serves all of these.
pytestmark = pytest.mark.xdist_group("kernels")


def unsaturated(memory, units, symbols, density, activation="sigmoid", dtype="float32"):
    """Wired weights are all alike, so they would hide a wrong index. These do not."""
    random = np.random.default_rng(units)

    def draw(*shape, density=1.0):
        fan_in = max(density * units, 1) if len(shape) > 1 and shape[1] == units else 1
        return random.normal(size=shape) * (random.random(shape) < density) * 0.5 / fan_in**0.5

    weights = {"h0": draw(units), "bias": draw(units), "W_out": draw(2, units), "b_out": draw(2)}
    if memory == "slsocc":
        weights["W"] = draw(units, units, symbols, density=density)
    elif memory == "slfocc":
        weights |= {"W_in": draw(units, symbols), "W_rec": draw(units, units, density=density)}
    else:
        lower = np.tril(draw(units, units, density=density), -1)
        weights |= {"W_in": draw(units, symbols), "W_lower": lower, "w_self": draw(units) / 2}
    alphabet = [f"s{k}" for k in range(symbols)]
    return hw.from_weights(
        weights, memory, activation=activation, alphabet=alphabet, dtype=dtype
    )._net


def assert_kernels_match_reference(net):
    random = np.random.default_rng(0)
    first = boundaries(np.array([150, *random.integers(1, 70, size=36)]))
    begin, end = first[:-1].copy(), first[1:].copy()
    letters = random.integers(len(net.alphabet), size=first[-1], dtype=np.int32)
    words, plan = np.argsort(begin - end), layouts.arrange(net)

    def outcome(loop, *leading, record=True):
        states = np.tile(net.h0, (len(begin), 1))
        history = np.zeros((len(letters) * record, net.units), dtype=states.dtype)
        loop(*leading, states, letters, begin, end, history)
        return states, history

    states, history = outcome(reference.advance, net)
    close = {"atol": 100 * np.finfo(states.dtype).eps, "rtol": 100 * np.finfo(states.dtype).eps}
    run_alone = run_quietly if plan.word.kind == layouts.QUIET else run_singly
    for loop, layout in ((run_alone, plan.word), (run_in_lanes, plan.batch)):
        np.testing.assert_allclose(outcome(loop, layout, words)[1], history, **close)
        np.testing.assert_allclose(outcome(loop, layout, words, record=False)[0], states, **close)
    return plan


@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi"])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
@pytest.mark.parametrize(
    ("units", "symbols", "density"),
    [(1, 1, 1), (7, 2, 1), (16, 3, 0.5), (35, 5, 1), (131, 19, 0.01)],
)
def test_kernels_give_the_reference_states(memory, activation, units, symbols, density):
    assert_kernels_match_reference(unsaturated(memory, units, symbols, density, activation))


@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi"])
def test_kernels_keep_float64(memory):
    assert_kernels_match_reference(unsaturated(memory, 90, 3, 0.01, "tanh", "float64"))


@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
def test_a_quiet_network_is_run_without_its_idle_units(activation):
    net = unsaturated("slfocc", 333, 7, 0.02, activation)
    own_letter = np.arange(net.units)[:, None] % 7 == np.arange(7)
    w_in = np.where(own_letter, net.w_in, np.float32(-21))
    assert assert_kernels_match_reference(replace(net, w_in=w_in)).word.kind == layouts.QUIET


def test_sources_are_shared_only_while_their_weights_are_equal():
    net = hw.compile(hw.catalog.random_dfa(40, 4))._net
    scale = np.random.default_rng(0).uniform(0.001, 0.01, net.units).astype(np.float32)
    values = net.w_rec.values * scale[net.w_rec.rows]
    net = replace(net, w_in=net.w_in * scale[:, None], bias=net.bias * scale)
    tied = assert_kernels_match_reference(
        replace(net, w_rec=replace(net.w_rec, values=values.copy()))
    )
    values[17] += 1
    split = assert_kernels_match_reference(replace(net, w_rec=replace(net.w_rec, values=values)))
    assert (tied.batch.width, split.batch.width) == (40, 41)


@pytest.mark.parametrize("states", [5, 70])
def test_a_fill_reaches_every_row_but_only_from_its_columns(states):
    net = hw.compile(hw.catalog.random_dfa(states, 3), "slsocc", output_layers=0)._net
    values = np.random.default_rng(0).integers(1, 64, len(net.w.values)).astype(np.float32) / 64
    assert_kernels_match_reference(replace(net, w=replace(net.w, values=values, fill=-1 / 16)))


def test_a_large_ragged_batch_is_shared_out_and_comes_back_in_order(monkeypatch):
    monkeypatch.setattr(finite, "_WORTH_A_THREAD", 1)
    dfa, random = hw.catalog.random_dfa(30, 3), np.random.default_rng(0)
    lengths = [0, 20_000, *random.integers(200, size=101), 0]
    words = ["".join(random.choice(dfa.alphabet, length)) for length in lengths]
    net = hw.compile(dfa)
    assert net.accepts_many(words).tolist() == [dfa.run(word).accept for word in words]
    assert net._net in finite._layouts
