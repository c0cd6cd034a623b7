import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.memories import MEMORIES
from hardwire.networks.matrix import Matrix
from hardwire.pictures.grids import BINS, Axis, pooled
from hardwire.pictures.style import ORANGE
from tests.pictures.looking import pixels, texts

get = hw.catalog.get
FULL_BLUE = (0x0F, 0x62, 0xA8)


def names(count):
    return [str(number) for number in range(count)]


def test_a_pooled_cell_is_the_largest_weight_in_it():
    random = np.random.default_rng(0)
    dense = random.normal(size=(3 * BINS, 2 * BINS)) * (random.random((3 * BINS, 2 * BINS)) < 0.2)
    cells = dense.reshape(BINS, 3, BINS, 2).transpose(0, 2, 1, 3).reshape(BINS, BINS, 6)
    expected = np.take_along_axis(cells, np.abs(cells).argmax(axis=2)[..., None], 2)[..., 0]
    for table in (dense, Matrix.from_dense(dense, "float64")):
        assert np.array_equal(pooled(table, Axis(names(600)), Axis(names(400))), expected)


def test_chosen_units_get_their_exact_weights_with_the_fill():
    stored = Matrix.from_entries((5, 5), [0, 3, 3], [1, 0, 4], [4, 2, 7], "float32")
    matrix, chosen = replace(stored, fill=-2.0, filled=3), np.array([4, 0, 3, 1])
    axis = Axis(names(5), chosen)
    assert np.array_equal(pooled(matrix, axis, axis), matrix.dense()[np.ix_(chosen, chosen)])


@pytest.mark.parametrize("memory", MEMORIES)
def test_every_array_of_every_memory_is_drawn_with_its_units_named(memory):
    machine = get("reber") if memory == "predictor" else hw.from_regex("[01]*1")
    net = hw.compile(machine, memory)
    shown = texts(hw.draw(net, view="weights"))
    assert set(net.unit_names) <= set(shown)
    assert set(net.weights()) <= set(" ".join(shown).split())


def test_the_figures_in_a_tensor_s_slice_are_its_weights():
    net = hw.compile(get("anbn"))
    shown = texts(hw.draw(net, view="weights"))
    after = shown[shown.index("W on b, A") + 5 : shown.index("bias")]
    expected = net.weights()["W"][:, :, 2, 1]
    figures = [float(text.replace("−", "-")) for text in after]
    assert figures == pytest.approx(expected[expected != 0].tolist(), rel=0.05)


def test_a_huge_matrix_is_never_made_dense(monkeypatch):
    net = hw.compile(get("mod20000"), "slsocc")
    monkeypatch.setenv("HARDWIRE_MAX_DENSE", "1000000")
    tracemalloc.start()
    picture = hw.draw(net, view="weights")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6 < net.units**2
    assert len(picture.svg()) < 500_000


@pytest.mark.parametrize("states", [10, 150])
def test_time_goes_down_in_small_grids_and_large(states):
    image = pixels(hw.draw(hw.compile(get(f"mod{states}")), "1" * (states - 1), view="run"))
    y, x = np.nonzero(np.abs(image - FULL_BLUE).sum(axis=2) < 12)
    assert np.corrcoef(x, y)[0, 1] > 0.9


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_a_run_of_a_large_network_names_the_units_that_take_part(activation):
    net = hw.compile(get("mod500"), activation=activation)
    shown = {text for text in texts(hw.draw(net, "110", view="run")) if "|" in text}
    assert shown - {"0|0"} == {"1|1", "2|1", "2|0"}


def test_a_run_shows_the_stack_at_each_tick_from_its_bottom():
    shown = texts(hw.draw(get("dyck2"), "([])", view="run"))
    assert "".join(shown[shown.index("stack") + 1 : -2]) == "(" + "([" + "("


@pytest.mark.parametrize("memory", ["ctm", "rational"])
def test_a_space_time_diagram_has_the_reference_run_s_states_and_last_tape(memory):
    machine = get("bb3")
    shown = texts(hw.draw(hw.compile(machine, memory), view="tape"))
    states = [machine.run("", max_steps=step).state for step in range(22)]
    assert [text for text in shown if text in machine.states] == states
    assert tuple(shown[-7:-2]) == machine.run("").tape


def test_a_long_turing_run_is_sampled_past_the_limit_on_traces(monkeypatch):
    monkeypatch.setenv("HARDWIRE_MAX_TRACE", "1000")
    picture = hw.draw(get("bb5"), view="tape", max_steps=900)
    assert picture.captions[0] == "From a blank tape: still running after 900 moves"
    assert ORANGE in picture.svg()
    with pytest.raises(hw.HardwireError, match="HARDWIRE_MAX_TRACE"):
        hw.draw(get("bb5"), view="run")
