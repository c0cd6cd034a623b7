"""The picture of why a network fails."""

import numpy as np
import pytest

import hardwire as hw

pytest.importorskip("matplotlib")

ANYTHING = hw.from_regex("a*")


def leaking():
    """Its lead of accept over reject is 0.9ⁿ - 0.25 after n symbols. The second unit is still."""
    weights = {
        "W_in": np.zeros((2, 1)),
        "W_rec": np.diag([0.9, 1.0]),
        "bias": np.zeros(2),
        "h0": np.ones(2),
        "W_out": np.array([[0.0, 0.0], [1.0, 0.0]]),
        "b_out": np.array([0.25, 0.0]),
    }
    return hw.from_weights(weights, activation="relu", alphabet="a")


def test_the_margin_and_the_drifting_unit_follow_the_closed_form():
    net = leaking()
    picture = hw.draw(net, hw.verify(net, ANYTHING), against=ANYTHING, view="margin")
    margin, drift = picture._figure.axes
    powers = 0.9 ** np.arange(15)
    assert margin.lines[1].get_ydata() == pytest.approx(powers - 0.25, abs=1e-6)
    assert drift.lines[0].get_ydata() == pytest.approx(powers[1:], abs=1e-6)
    assert "Orange: the right output does not lead, first at 14." in picture.captions


@pytest.mark.parametrize("word", ["", "1", "1111"])
def test_a_right_network_neither_fails_nor_drifts(word):
    net = hw.compile(hw.catalog.get("tomita4"), "gru")
    captions = " ".join(hw.draw(net, word, view="margin").captions)
    assert "always leads" in captions and "units move" not in captions


def test_a_stuck_transducer_is_drawn_as_far_as_it_runs():
    machine = hw.Mealy({"a": {"0": ("a", "x")}}, start="a", alphabet="01")
    picture = hw.draw(hw.compile(machine), "001000", view="margin")
    assert len(picture._figure.axes[0].lines[1].get_ydata()) == 4


def test_a_margin_needs_a_machine():
    with pytest.raises(hw.HardwireError, match="machine to hold it against"):
        hw.draw(leaking(), "aaa", view="margin")
