import numpy as np
import pytest

import hardwire as hw
from hardwire.simulation.periods import measure_period


def cascade(w_in, w_lower, w_self, bias, activation="sigmoid"):
    weights = {"W_in": w_in, "W_lower": w_lower, "w_self": w_self, "bias": bias}
    weights |= {"h0": np.zeros(len(bias)), "W_out": np.zeros((2, len(bias))), "b_out": [1, 0]}
    return hw.from_weights(weights, "lrsi", activation=activation, alphabet="01")._net


@pytest.mark.parametrize(("weight", "period"), [(-1, 1), (-3.9, 1), (-4.1, 2), (-8, 2), (8, 1)])
def test_a_logistic_unit_oscillates_only_below_minus_four(weight, period):
    assert measure_period(cascade([[0, 0]], [[0]], [weight], [-weight / 2]), "0") == period


def test_a_run_that_has_not_settled_has_no_period():
    assert measure_period(cascade([[0, 0]], [[0]], [-4], [2]), "0", turns=200) is None


@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
def test_a_cascade_s_period_divides_the_loop_s_even_multiple(activation):
    random, periods = np.random.default_rng(0), set()
    for trial in range(60):
        w_in, w_lower, w_self, bias = (random.normal(0, 5, s) for s in ((5, 2), (5, 5), 5, 5))
        net = cascade(w_in, np.tril(w_lower, -1), w_self, bias, activation)
        loop = random.choice(["0", "1"], 1 + trial % 5).tolist()
        periods.add(period := measure_period(net, loop))
        assert np.lcm(len(loop), 2) % period == 0
    assert periods >= {1, 2, 3, 4, 6, 10}


def test_a_first_order_network_breaks_that_rule():
    net = hw.compile(hw.catalog.get("mod3"))._net
    assert (measure_period(net, "1"), measure_period(net, "01")) == (3, 6)
