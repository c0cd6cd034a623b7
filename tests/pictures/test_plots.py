from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.training.curve import Epoch
from tests.pictures.looking import pixels, texts

LINE_BLUE = (0x00, 0x72, 0xB2)


def slope(picture):
    """Of the blue line, with y upwards. The key on the right is cut off."""
    y, x = np.nonzero(np.abs(pixels(picture)[:, :-120] - LINE_BLUE).sum(axis=2) < 30)
    return np.corrcoef(x, -y)[0, 1]


def test_a_decay_goes_down_whatever_the_order_and_the_precision_of_its_times():
    path = hw.CTRN(w=[[0]], theta=0, k=1).integrate([2, 0, 1, 3], digits=20)
    picture = hw.draw(path)
    assert slope(picture) < -0.8
    assert picture._figure.axes[0].lines[0].get_ydata() == pytest.approx(np.exp(-np.arange(4)))


def test_thinning_a_long_trajectory_keeps_a_spike():
    path = hw.CTRN(w=[[0]], theta=0, k=1).integrate([0])
    spike = np.zeros((100_000, 1)).view(type(path))
    vars(spike).update(vars(path), times=np.arange(100_000.0))
    spike[54_321] = 1
    line = hw.draw(spike)._figure.axes[0].lines[0]
    assert len(line.get_xdata()) <= 2000
    assert line.get_xdata()[line.get_ydata().argmax()] == 54_321


@pytest.mark.parametrize("neurons", [8, 30])
def test_many_neurons_are_each_named(neurons):
    ctrn = hw.CTRN(w=np.eye(neurons), theta=0, k=1)
    assert set(ctrn.unit_names) <= set(texts(hw.draw(ctrn.integrate([0, 1], method="rk4"))))


def test_a_learning_curve_shows_error_accuracy_growth_and_phases():
    curve = [Epoch(e, 10.0**-e * (e < 9), e / 9, 2 + e // 4, 1 + e // 5) for e in range(10)]
    training = hw.train(hw.catalog.get("parity"), count=8, epochs=0)
    picture = hw.draw(replace(training, curve=curve, best_epoch=9, ending="learned"))
    assert {"error", "words right", "units", "100%", "1"} <= set(texts(picture))
    assert "epoch 9" in picture.captions[1] and "phase" in picture.captions[1]
    assert slope(picture) < -0.9
