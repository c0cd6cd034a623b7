import pickle
import tracemalloc
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
from scipy.integrate import solve_ivp

import hardwire as hw

RING = {
    "w": [["0.5", "-2", "0"], ["2", "0", "-1"], ["0", "1.5", "-0.7"]],
    "theta": ["0.1", "-0.3", "0.2"],
    "k": ["1", "0.7", "1.3"],
}
GRID = [["0.2", "0.5", "0"], ["0.3", "0", "0.7"], ["0", "0.4", "0.1"]]
MIXED = [["0", "0.5", "0"], ["0.3", "0", "0"], ["0", "0.4", "0"]]
TIMES = ["0.1", "0.5", "0.85", "1"]


def right_digits(got, wanted):
    with mpmath.workdps(250):
        pairs = zip(np.ravel(got), np.ravel(wanted), strict=True)
        return -mpmath.log10(max(abs(a / b - 1) for a, b in pairs) + mpmath.mpf(10) ** -240)


def within_bound(got, wanted):
    with mpmath.workdps(250):
        pairs = zip(np.ravel(got), np.ravel(wanted), strict=True)
        return max(abs(a - b) for a, b in pairs) <= got.error_bound


def chain_solution(t, delay):
    """y0 = exp(-t), and y1, with k = 1/2, is a quadrature of its drive tanh(3 y0(t - delay))."""
    settled = mpmath.tanh(3)
    start = settled + (1 - settled) * mpmath.exp(-2 * delay)
    s = t - delay
    forced = mpmath.quad(lambda r: 2 * mpmath.exp(2 * r) * mpmath.tanh(3 * mpmath.exp(-r)), [0, s])
    return [mpmath.exp(-t), mpmath.exp(-2 * s) * (start + forced)]


@pytest.mark.parametrize("method", ["taylor", "chebyshev"])
@pytest.mark.parametrize("digits", [30, 50, 100])
def test_digits_are_right_against_the_integral_solution_of_a_delayed_chain(digits, method):
    net = hw.CTRN(w=[[0, 0], [2, 0]], theta=0, k=[1, "1/2"], tau="0.3")
    got = net.integrate(["0.9"], digits=digits, method=method)
    with mpmath.workdps(digits + 15):
        wanted = chain_solution(mpmath.mpf("0.9"), mpmath.mpf("0.3"))
    assert got.digits == digits <= right_digits(got, wanted)
    assert within_bound(got, wanted)
    assert got.error_bound < 10**-digits


@pytest.mark.parametrize("method", ["taylor", "chebyshev"])
@pytest.mark.parametrize("digits", [30, 50, 100])
def test_digits_are_right_against_the_closed_form_for_a_switched_input(digits, method):
    net = hw.CTRN(w=[[2]], theta="0.1", k="0.7", tau=3, v=[1], inputs=[("1/3", -4), (1, "-1.5")])
    with mpmath.workdps(digits + 15):
        y, third = mpmath.mpf(1), mpmath.mpf(1) / 3
        for length, x in ((third, 0), (2 * third, -4), (1, -1.5)):
            goal = mpmath.tanh(1.5 * (2 + x - mpmath.mpf("0.1")))
            y = goal + (y - goal) * mpmath.exp(-length / mpmath.mpf("0.7"))
    got = net.integrate([2], digits=digits, method=method)
    assert right_digits(got, [y]) >= digits
    assert within_bound(got, [y])


@pytest.mark.parametrize(("digits", "end"), [(30, "0.05"), (50, "0.02"), (100, "0.004")])
def test_digits_are_right_against_odefun_without_delays(digits, end):
    got = hw.CTRN(w=[[0, -1], [1, 0]], theta=0, k=1, gain=1).integrate([end], digits=digits)
    with mpmath.workdps(digits + 10):

        def slope(_, y):
            return [mpmath.tanh(-y[1]) - y[0], mpmath.tanh(y[0]) - y[1]]

        wanted = mpmath.odefun(slope, 0, [1, 1], degree=digits // 2)(mpmath.mpf(end))
    assert right_digits(got, wanted) >= digits
    assert within_bound(got, wanted)


@pytest.mark.parametrize(("digits", "tau"), [(30, GRID), (50, GRID), (100, GRID), (30, MIXED)])
def test_the_two_methods_agree(digits, tau):
    net = hw.CTRN(**RING, tau=tau)
    one, other = (net.integrate(TIMES, digits=digits, method=m) for m in ("taylor", "chebyshev"))
    assert right_digits(one, other) >= digits


def test_a_steep_sigmoid_is_not_stepped_over():
    # y0 decays through the threshold 1/2 at ln 2, where y1's drive flips from 1 to -1. The flip
    # is odd about that time, so it differs from a step by about 1 / gain².
    net = hw.CTRN(w=[[0, 0], [1, 0]], theta=[0, "1/2"], k=1, gain=10**5)
    wanted = -1 + 2 * np.exp(np.log(2) - 2)
    assert net.integrate([2])[0, 1] == pytest.approx(wanted, abs=1e-9)
    net = hw.CTRN(w=[[0, 0], [1, 0]], theta=[0, "1/2"], k=1, gain=3000)
    for method in ("taylor", "chebyshev"):
        got = net.integrate([2], digits=10, method=method)[0, 1]
        assert float(got) == pytest.approx(net.integrate([2])[0, 1], abs=1e-10)


@pytest.mark.parametrize("method", ["taylor", "chebyshev"])
def test_a_brief_dip_out_of_saturation_is_not_stepped_over(method):
    # With u = exp(-t), y2's drive is +1 only while u - u² > theta, and that is for 0.013.
    w, theta = [[0, 0, 0], [0, 0, 0], [1, -1, 0]], [0, 0, "0.24999"]
    net = hw.CTRN(w=w, theta=theta, k=[1, "1/2", 1], gain=10**9)
    high, low = 0.5 + np.sqrt(1e-5), 0.5 - np.sqrt(1e-5)
    wanted = -1 + 2 * np.exp(-2) * (1 + 1 / low - 1 / high)
    assert float(net.integrate([2], digits=10, method=method)[0, 2]) == pytest.approx(wanted, 1e-9)
    assert net.integrate([2])[0, 2] == pytest.approx(wanted, 1e-9)


def test_a_slow_neuron_sees_the_brief_pulse_of_a_quick_one():
    # Only y2 is quick. It follows a pulse like the one above, and y3 adds it up later.
    net = hw.CTRN(
        w=[[0, 0, 0, 0], [0, 0, 0, 0], [1, -1, 0, 0], [0, 0, "1e-9", 0]],
        theta=[0, 0, "0.24999", 0], k=[1, "1/2", "0.002", 1], gain=10**9,
        tau=np.outer([0, 0, 0.125, 2], np.ones(4)), history=[1, 1, -1, 0],
    )  # fmt: skip
    precise = net.integrate([3.5], digits=6, method="chebyshev").astype(float)
    assert abs(precise - net.integrate([3.5], tolerance=1e-8)).max() < 1e-5


def second_difference(delays, *, sharp=10**4, weight=10**5, level="0.6"):
    """y1 to y3 turn sharply at a time that is no jump point, and cancel in y4 but for a pulse."""
    w, tau = np.zeros((5, 5), dtype=object), np.zeros((5, 5), dtype=object)
    w[1:4, 0], tau[1:4, 0] = sharp, "0.5"
    w[4, 1:4], tau[4, 1:4] = [-weight, 2 * weight, -weight], delays
    theta = [0, *[sharp * Fraction(level)] * 3, 50]
    return hw.CTRN(w=w, theta=theta, k=1, tau=tau, gain=1, history=[1, 1, 1, 1, -1])


@pytest.mark.parametrize("method", [pytest.param("taylor", marks=pytest.mark.sweep), "chebyshev"])
def test_a_pulse_between_the_nodes_is_not_stepped_over(method):
    net = second_difference(["0.5", "0.501", "0.502"])
    got = net.integrate([2], digits=20, method=method)
    assert mpmath.nstr(got[0, 4], 20) == "-0.99814963973359514997"
    assert got.error_bound < 1e-20


def test_the_pulse_is_the_one_that_runge_kutta_finds_with_tiny_steps():
    net = second_difference(["0.5", "0.501", "0.502"])
    assert net.integrate([2], method="rk4", step=2e-6)[0, 4] == pytest.approx(-0.99814964, abs=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_float64_does_not_step_over_a_pulse_of_any_width(seed):
    random = np.random.default_rng(seed)
    delay, width = Fraction(int(random.integers(30, 70)), 100), Fraction(1, 10 ** (2 + seed))
    delays, level = [delay, delay + width, delay + 2 * width], f"0.{random.integers(55, 75)}"
    net = second_difference(delays, sharp=10 / width, weight=100 / width, level=level)
    truth = net.integrate([2], digits=12).astype(float)
    assert truth[0, 4] > -1 + width / 4
    assert abs(net.integrate([2]) - truth).max() < 1e-10
    assert abs(net.integrate([2], tolerance=1e-8) - truth).max() < 1e-6


def test_float64_sees_a_pulse_between_jump_points_that_are_too_many_to_track():
    # The input's switch reaches y1 as a second difference. The other neurons only add delays.
    w, tau = np.full((20, 20), 1e-3), np.random.default_rng(0).uniform(0.1, 1, (20, 20))
    w[:4], w[3, :3], tau[3, :3] = 0, [1e5, -2e5, 1e5], [0.5, 0.501, 0.502]
    given = {"theta": [0, 0, 0, 50], "history": [0, 0, 0, -1], "v": [9, 9, 9, 0]}
    rest = {"k": 1, "gain": 1, "inputs": [(0.3, 1)]}
    few = hw.CTRN(w=w[:4, :4], tau=tau[:4, :4], **given, **rest).integrate([1], digits=12)
    padded = {name: values + [0] * 16 for name, values in given.items()}
    many = hw.CTRN(w=w, tau=tau, **padded, **rest).integrate([1])
    assert few[0, 3] > -0.999
    assert many[0, 3] == pytest.approx(float(few[0, 3]), abs=1e-10)


@pytest.mark.parametrize(("digits", "end"), [(30, 60), (10, 150)])
def test_a_small_value_gets_significant_digits(digits, end):
    got = hw.CTRN(w=[[0]], theta=0, k=1).integrate([end], digits=digits)
    with mpmath.workdps(40):
        assert right_digits(got, [mpmath.exp(-end)]) >= digits == got.digits


def test_a_value_too_small_to_resolve_is_0_with_a_warning():
    with pytest.warns(hw.HardwireWarning, match="smaller than 1e-100"):
        got = hw.CTRN(w=[[0]], theta=0, k=1).integrate([1, 300], digits=10)
    assert got[1, 0] == 0
    assert got.error_bound < 1e-10
    assert right_digits(got[0], [mpmath.exp(-1)]) >= 10


@pytest.mark.filterwarnings("error")
def test_a_neuron_that_nothing_has_reached_is_exactly_0():
    net = hw.CTRN(
        w=[[0, 0, 0], [1, 0, 0], [0, 0, 9]], theta=0, k=1, tau=1, history=0,
        v=[1, 0, 0], inputs=[(1, 1)],
    )  # fmt: skip
    got = net.integrate([1, 2, 3], digits=15)
    assert got.digits == 15
    assert (np.asarray(got) != 0).tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0]]


def test_an_asymmetry_that_both_runs_could_round_away_decides_the_winner():
    history = [Fraction(1, 2), Fraction(1, 2) + Fraction(1, 10**33)]
    net = hw.CTRN(w=[[0, -10], [-10, 0]], theta=-5, k=1, gain=1, history=history)
    got = net.integrate([14], digits=5)
    assert got[0, 1] > 0.9 > 0 > got[0, 0]


def test_a_copy_in_float64_claims_no_digits():
    got = hw.CTRN(w=[[0]], theta=0, k=1).integrate([1], digits=30)
    assert (got.copy().digits, got.astype(float).digits) == (30, None)
    assert (got.copy().error_bound, got.astype(float).error_bound) == (got.error_bound, None)
    assert pickle.loads(pickle.dumps(got)).error_bound == got.error_bound


def test_a_faint_push_off_an_unstable_equilibrium_is_followed():
    net = hw.CTRN(w=[[10]], theta=0, k=1, gain=1, history="1e-40")
    with mpmath.workdps(40):
        wanted = mpmath.mpf("1e-40") * mpmath.exp(9 * 8)  # Still linear to 1e-17.
        assert right_digits(net.integrate([8], digits=12), [wanted]) >= 12


@pytest.mark.parametrize("times", [[0], [0, "0.1"]])
def test_the_bound_covers_the_rounding_of_the_history_at_time_0(times):
    got = hw.CTRN(w=[[0]], theta=0, k=1, history="1000/3").integrate(times, digits=20)
    with mpmath.workdps(60):
        wanted = [mpmath.exp(-mpmath.mpf(time)) * 1000 / 3 for time in times]
    assert got.digits == 20
    assert within_bound(got, wanted)


def test_negative_feedback_without_a_delay_is_proved_over_a_long_time():
    # Taken by their sizes, these weights would cost over 200 digits.
    got = hw.CTRN(w=[[-50, 40], [-40, -60]], theta="0.3", k=1).integrate([4], digits=10)
    assert got.error_bound < 1e-10


def test_digits_that_the_bound_loses_are_made_up_by_a_higher_precision():
    got = hw.CTRN(w=[[-2]], theta="0.3", k=1, tau="0.2").integrate([40], digits=10)
    assert got.digits == 10
    assert got.error_bound < 1e-11


@pytest.mark.filterwarnings("error")
def test_without_a_bound_the_digits_are_those_that_two_runs_share(monkeypatch):
    monkeypatch.setattr("hardwire.simulation.ctrn.precise._DEPTH", 20)
    # The network is stable, but the bound cannot use the sign of a delayed weight.
    got = hw.CTRN(w=[[-2]], theta="0.3", k=1, tau="0.2").integrate([80], digits=10)
    rest = mpmath.findroot(lambda y: mpmath.tanh(-3 * y - 0.45) - y, 0)
    assert (got.digits, got.error_bound) == (10, None)
    assert right_digits(got, [rest]) >= 10


def test_digits_that_two_runs_do_not_share_are_not_claimed(monkeypatch):
    monkeypatch.setattr("hardwire.simulation.ctrn.precise._DEPTH", 20)
    # The path is symmetric, and the least asymmetry grows tenfold in every third of a time unit.
    net = hw.CTRN(w=[[0, -10], [-10, 0]], theta=-5, k=1, gain=1, history="0.5")
    with pytest.warns(hw.HardwireWarning, match="of the 10 digits were confirmed"):
        got = net.integrate([12], digits=10)
    assert got.error_bound is None
    assert 0 < got.digits < 10
    assert got.digits <= right_digits(got[0, 0], got[0, 1])


def test_global_precisions_are_left_as_they_were():
    before = mpmath.mp.prec, flint.ctx.prec
    got = hw.CTRN(**RING, tau=GRID).integrate([0, "0.3"], digits=40)
    assert (mpmath.mp.prec, flint.ctx.prec) == before
    assert {type(value) for value in got.flat} == {mpmath.mpf}
    assert got[0].tolist() == [1, 1, 1]


def test_delays_whose_jump_points_explode_are_refused_until_rounded():
    tau = np.random.default_rng(0).uniform(0.1, 1, (3, 3))
    net = hw.CTRN(w=np.full((3, 3), 0.1), theta=0, k=1, tau=tau)
    with pytest.raises(hw.HardwireError, match=r"jump points.*round_delays"):
        net.integrate([20], digits=30)
    assert net.round_delays(0.25).integrate([20], digits=10).digits == 10
    assert net.integrate([20]).shape == (1, 3)


@pytest.mark.parametrize("tau", [0, GRID, MIXED, np.sqrt(np.arange(1, 10).reshape(3, 3)) / 5, 1e-3])
def test_float64_agrees_with_high_precision(tau):
    net = hw.CTRN(**RING, tau=tau, v=[[1], [0], [-1]], inputs={"0.25": 1, "0.6": -2})
    truth = net.integrate(TIMES, digits=16).astype(float)
    assert abs(net.integrate(TIMES) - truth).max() < 1e-12
    assert abs(net.integrate(TIMES, tolerance=1e-6) - truth).max() < 1e-6


def test_float64_agrees_with_scipy_over_a_long_time():
    w, theta, k = (np.array(RING[key], dtype=float) for key in RING)
    times = np.linspace(0, 40, 81)
    wanted = solve_ivp(
        lambda _, y: (np.tanh(1.5 * (w @ y - theta)) - y) / k,
        (0, 40), np.ones(3), "DOP853", times, rtol=1e-12, atol=1e-12,
    )  # fmt: skip
    assert abs(hw.CTRN(**RING).integrate(times) - wanted.y.T).max() < 1e-9


def test_a_delay_of_many_steps_is_remembered():
    net = hw.CTRN(w=[[-3]], theta=0, k="0.05", tau=8)
    assert abs(net.integrate([24.1]) - net.integrate([24.1], digits=13).astype(float)) < 1e-11


def test_memory_does_not_grow_with_time():
    net = hw.CTRN(w=[[-3]], theta=0, k=0.5, tau=1)
    for method in ("adaptive", "rk4"):  # Loading a kernel takes memory too.
        net.integrate([1], method=method)
    tracemalloc.start()
    net.integrate([5000], tolerance=1e-6)
    net.integrate([5000], method="rk4")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000  # The 50,000 steps of either would take twice this or more.


@pytest.mark.parametrize(("tau", "order"), [(0, 4), (GRID, 2)])
def test_runge_kutta_has_its_order(tau, order):
    net = hw.CTRN(**RING, tau=tau, v=[1, 0, 0], inputs=[(0.5, 1)])
    coarse, fine = (
        abs(net.integrate([1, 2, 30], method="rk4", step=step) - net.integrate([1, 2, 30])).max()
        for step in (0.025, 0.0125)
    )
    assert np.log2(coarse / fine) == pytest.approx(order, abs=0.3)


@pytest.mark.parametrize("options", [{}, {"digits": 12}, {"method": "rk4"}])
def test_times_may_come_in_any_order_or_not_at_all(options):
    net = hw.CTRN(**RING, tau=GRID)
    shuffled, ordered = (
        net.integrate([1, 0, 1, 0.5], **options),
        net.integrate([0, 0.5, 1], **options),
    )
    assert shuffled.tolist() == ordered[[2, 0, 2, 1]].tolist()
    assert net.integrate([], **options).shape == (0, 3)


def test_a_trajectory_knows_its_axes_and_its_parts_are_plain_arrays():
    got = pickle.loads(pickle.dumps(hw.CTRN(**RING, unit_names=list("abc")).integrate([0, 1])))
    assert (got.times.tolist(), got.unit_names, got.digits) == ([0, 1], ("a", "b", "c"), None)
    assert got.error_bound is None
    assert type(got[:, 0]) is type(got + 1) is np.ndarray
    assert type(got.max()) is np.float64


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ([-1], {}, r"times\[0\] is -1"),
        ([float("nan")], {}, r"times\[0\] is NaN"),
        (1, {}, "flat list"),
        ([1e30], {}, "HARDWIRE_MAX_INTEGRATION_STEPS"),
        ([1e7], {"digits": 5}, "HARDWIRE_MAX_INTEGRATION_STEPS"),
        ([1], {"digits": 0}, "digits is 0"),
        ([1], {"digits": 2.5}, "digits is 2.5"),
        ([1], {"digits": 10**6}, "HARDWIRE_MAX_DIGITS"),
        ([1], {"method": "taylor"}, "Give digits"),
        ([1], {"method": "euler"}, "method cannot be"),
        ([1], {"digits": 5, "tolerance": 1e-3}, "cannot be combined"),
        ([1], {"tolerance": 1e-20}, "ask for digits"),
        ([1], {"step": 0.1}, "rk4"),
        ([1], {"method": "rk4", "step": 3}, "unstable"),
        ([1], {"word": "01"}, "cannot read words"),
        ([1], {"inputs": [(0, 1)]}, "v has 0 columns"),
    ],
)
def test_a_bad_request_is_refused_by_name(times, options, message):
    with pytest.raises(hw.HardwireError, match=message):
        hw.CTRN(**RING).integrate(times, **options)
