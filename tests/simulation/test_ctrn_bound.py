"""The error bound is given wrong solutions, and must never call them better than they are."""

from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb, arb_poly, ctx
from scipy.linalg import expm

import hardwire as hw
from hardwire.simulation.ctrn import chebyshev, precise
from hardwire.simulation.ctrn.bound.absolute import AbsoluteRule
from hardwire.simulation.ctrn.bound.defects import Audit, Part, ball
from hardwire.simulation.ctrn.bound.digits import enclose, rounded
from hardwire.simulation.ctrn.bound.growth import Drive, Stretch, errors
from hardwire.simulation.ctrn.bound.signed import SignedRule
from hardwire.simulation.ctrn.problem import pose
from hardwire.simulation.ctrn.signals import held
from hardwire.storage.bundle import bare

RULES = [AbsoluteRule, SignedRule]
TIMES = [Fraction(time) for time in ("0", "1/7", "0.3", "1", "1.7")]
SLIP = Fraction(1, 10**7)


def seeds(quick, total):
    return [s if s in quick else pytest.param(s, marks=pytest.mark.sweep) for s in range(total)]


def posed(net, times=TIMES):
    return pose(held(bare(net), bare(net).inputs), [Fraction(time) for time in times])


def audited(problem, solved=None, edit=lambda begin, polynomial: polynomial):
    """An audit of ``problem`` that takes any step, fed with an edited solution of ``solved``."""
    audit = Audit(problem, 60, allowed=arb(10**6))

    def offer(begin, end, polynomials):
        return audit.offer(begin, end, {i: edit(begin, p) for i, p in polynomials.items()})

    precise.SOLVERS[precise._quicker_method(problem)](solved or problem, 44, offer)
    return audit


def error_over_bound(audit, rule, truth):
    """The greatest ratio of a true error to its bound, or 0 if the rule finds no bound."""
    balls = enclose(audit, rule(audit.problem))
    if balls is None:
        return 0
    with ctx.workprec(200):
        pairs = zip(np.ravel(np.array(balls, dtype=object)), np.ravel(truth), strict=True)
        slack = arb(10) ** -18  # The truth's own error.
        return max(float(abs(arb(y) - x.mid()) / (x.rad() + slack)) for x, y in pairs)


def random_network(seed):
    """Up to 4 neurons with an input. By turns the delays are none, long, mixed and very short."""
    random = np.random.default_rng(seed)
    n, strength = random.integers(1, 5), random.choice([1, 3, 8])

    def hundredths(low, high, shape):
        numerators = random.integers(round(100 * low), round(100 * high), shape)
        return numerators.astype(object) * Fraction(1, 100)

    delays = (["0"], ["0.1", "0.4", "0.7", "1.1"], ["0", "0.2", "0.6", "9"], ["0", "0.02", "0.5"])
    return hw.CTRN(
        w=hundredths(-strength, strength, (n, n)),
        tau=random.choice(delays[seed % 4], (n, n)).tolist(),
        theta=hundredths(-1, 1, n),
        k=hundredths(0.2, 2, n),
        history=hundredths(-1.5, 1.5, n),
        v=hundredths(-2, 2, n),
        inputs=[("0.3", 1), ("0.8", -1)],
    )


def disturbed_audits(problem, seed):
    """Audits of solutions that are each wrong in another way."""
    random = np.random.default_rng(seed)

    def moved(values):
        return [value + SLIP * int(random.choice([-1, 1])) for value in values]

    edges = [[e._replace(weight=e.weight + SLIP) for e in row] for row in problem.edges]
    yield audited(problem, replace(problem, history=moved(problem.history)))
    yield audited(problem, replace(problem, offsets=[moved(row) for row in problem.offsets]))
    yield audited(problem, replace(problem, k=[k * (1 + SLIP) for k in problem.k]))
    yield audited(problem, replace(problem, edges=edges))
    yield audited(problem, edit=lambda begin, p: p + random.choice([0, 0, 1e-7, -1e-7]))
    yield audited(problem, edit=lambda begin, p: p.truncate(int(random.integers(7, 10))))


@pytest.mark.parametrize("seed", seeds(quick=(1, 2, 7, 12), total=100))
def test_a_disturbed_solution_of_a_random_network_is_within_its_bound(seed):
    net = random_network(seed)
    problem, truth = posed(net), net.integrate(TIMES, digits=20)
    audits = list(disturbed_audits(problem, seed))
    assert 0 < max(error_over_bound(audit, rule, truth) for audit in audits for rule in RULES) <= 1


@pytest.mark.parametrize("seed", seeds(quick=(1, 2, 5, 11, 12), total=200))
def test_a_random_network_is_within_its_error_bound_of_the_other_method(seed):
    net = random_network(seed)
    one, other = ("taylor", "chebyshev") if seed % 8 < 4 else ("chebyshev", "taylor")
    got = net.integrate(TIMES, digits=10, method=one)
    truth = net.integrate(TIMES, digits=22, method=other)
    with mpmath.workdps(40):
        assert abs(got - truth).max() <= got.error_bound < 1e-10


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "net",
    [
        {"w": [[0]], "tau": 0},
        {"w": [[3]], "tau": 0},
        {"w": [[3]], "tau": "0.01"},
        {"w": [[3]], "tau": "0.4"},
        {"w": [[3]], "tau": 5},
        {"w": [[0, 3], [3, 0]], "tau": 0},
        {"w": [[0, 3], [3, 0]], "tau": [[0, 0], ["0.3", 0]]},
    ],
)
@pytest.mark.parametrize("cause", ["history", "offsets"])
def test_the_bound_is_nearly_attained_where_every_error_adds_up(net, cause, rule):
    # The exact solution stays at the unstable equilibrium 0, to within 1e-30.
    n = len(net["w"])
    problem = posed(hw.CTRN(**net, theta=0, k="0.5", gain=1, history="1e-40"))
    pushes = {"history": [SLIP] * n, "offsets": [[SLIP] * n]}
    audit = audited(problem, replace(problem, **{cause: pushes[cause]}))
    balls = enclose(audit, rule(problem))
    assert all(x.overlaps(arb(0, 1e-30)) for row in balls for x in row)
    assert min(float(abs(x.mid()) / x.rad()) for x in balls[2]) > 0.03


@pytest.mark.parametrize("rule", RULES)
def test_an_error_that_lifts_a_neuron_out_of_saturation_is_covered(rule):
    # Neuron 1 reads 10^4 y0 - 30. p keeps y0 at 0, but it starts at 0.01.
    net = hw.CTRN(w=[[0, 0], [10**4, 0]], theta=[0, 30], k=[1, 10], gain=1, history=["0.01", -1])
    problem = posed(net, ["0.5"])
    audit = audited(problem, replace(problem, history=[Fraction(0), Fraction(-1)]))
    balls = enclose(audit, rule(problem))
    assert balls is None or balls[0][1].contains(arb(net.integrate(["0.5"])[0, 1]))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("wrong", ["switch", "delay"])
def test_a_solution_that_is_a_hair_late_gets_a_bound_that_covers_it(wrong, rule):
    net = hw.CTRN(w=[[-1]], theta=0, k=1, tau="0.4", v=[1], inputs=[("0.5", 1)])
    problem = posed(net)
    hair = problem.end // 10**6
    start, switch, beyond = problem.switches
    [[edge]] = problem.edges
    late = {
        "switch": replace(problem, switches=[start, switch + hair, beyond]),
        "delay": replace(problem, edges=[[edge._replace(delay=edge.delay + hair)]]),
    }
    ratio = error_over_bound(audited(problem, late[wrong]), rule, net.integrate(TIMES, digits=20))
    assert 0.01 < ratio <= 1


def test_a_neuron_is_exactly_0_only_until_something_reaches_it():
    net = hw.CTRN(w=[[0, 0], [1, 0]], theta=0, k=1, tau=1, history=0, v=[1, 0], inputs=[(1, 1)])
    got = net.integrate([1, "1.000001", 2, "2.000001"], digits=10)
    assert (np.asarray(got) != 0).tolist() == [[0, 0], [1, 0], [1, 0], [1, 1]]


def test_a_long_chain_that_wakes_all_at_once_is_proved():
    drive = {"v": np.eye(10)[0], "inputs": [("0.5", 1)]}
    net = hw.CTRN(w=np.eye(10, k=-1) * 5, theta=0, k=1, history=0, **drive)
    assert net.integrate(["0.25", 1], digits=10).error_bound < 1e-10


def test_a_step_over_a_pulse_is_turned_down_or_else_gets_a_large_bound():
    # With u = exp(-t), y2's drive is +1 only while u - u² > theta, and that is for 0.013.
    w = [[0, 0, 0], [0, 0, 0], [1, -1, 0]]
    net = hw.CTRN(w=w, theta=[0, 0, "0.24999"], k=[1, "1/2", 1], gain=10**7, tau="0.25")
    problem = posed(net, [2])
    blind = replace(problem, offsets=[[0, 0, -(10**7)]])  # Its drive is -1 throughout.
    audit, verdicts = Audit(problem, 40, allowed=arb(2) ** -30), []

    def offer(*step):
        if all(verdicts):
            verdicts.append(audit.offer(*step))
        return True

    chebyshev.solve(blind, 70, offer)
    assert verdicts[0]
    assert not verdicts[-1]
    balls = enclose(audited(problem, blind), AbsoluteRule(problem))
    assert balls is None or balls[0][2].contains(arb(net.integrate([2])[0, 2]))


@pytest.mark.parametrize("seed", range(20))
def test_the_defect_of_any_polynomials_is_at_least_its_quadrature(seed):
    random = np.random.default_rng(seed)
    audit = Audit(posed(hw.CTRN(w=[[0]], theta=0, k=1)), 20, allowed=arb(1))
    a = np.polynomial.Polynomial(random.normal(size=3) * [random.choice([0.1, 3, 20]), 1, 0.3])
    x = np.linspace(-1, 1, 4001)
    # u solves the equation of tanh a from a slightly wrong start, or is a rough fit of tanh a.
    shape = np.tanh(a(x) + random.choice([0, 0.01]))
    u = np.polynomial.Polynomial.fit(x, shape, random.choice([3, 25]), window=[-1, 1])
    with ctx.workprec(audit.precision):
        balls = arb_poly(a.coef.tolist())
        bound = audit._mean_defect(arb_poly(u.coef.tolist()), balls, balls(arb(0, 1)))
    assert bound.upper() >= 0.99 * abs(u(x) - np.tanh(a(x))).mean() - 1e-13


@pytest.mark.parametrize(
    ("u", "a"),
    [
        ([0, 0.01], [0]),  # A negligible term of u,
        ([0], [0, 0.01]),  # or of a,
        ([0, 0.2], [0, 0.2]),  # or of ρ,
        ([1], [3]),  # or tanh's negligible distance from 1, is the whole defect.
    ],
)
def test_what_the_audit_finds_negligible_still_counts(u, a):
    audit = Audit(posed(hw.CTRN(w=[[0]], theta=0, k=1)), -8, allowed=arb(1))
    bound = audit._mean_defect(arb_poly(u), arb_poly(a), arb_poly(a)(arb(0, 1)))
    x, polynomial = np.linspace(-1, 1, 401), np.polynomial.Polynomial
    assert bound.upper() >= 0.99 * abs(polynomial(u)(x) - np.tanh(polynomial(a)(x))).mean()


def test_each_part_holds_the_range_of_its_argument():
    # y0 = exp(-t), so neuron 1's argument falls from 4 to below 0.
    problem = posed(hw.CTRN(w=[[0, 0], [6, 0]], theta=[0, 2], k=1, gain=1), [2])
    begin = 0
    for part in audited(problem).parts[1]:
        sizes = abs(6 * np.exp(-2 * np.linspace(begin, part.end / problem.end)) - 2)
        assert part.least - 1e-9 <= sizes.min() <= sizes.max() <= part.most + 1e-9
        begin = part.end / problem.end


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(6))
def test_a_rule_holds_whatever_the_slopes_and_kicks_do_within_their_bounds(seed, rule):
    """Follows 64 errors, each with its own extreme slopes, and kicks of its own signs."""
    random = np.random.default_rng(seed)
    n, share, least, most, spread = 1 + seed % 2, 0.125, 0.5, random.choice([0.6, 2]), 0.1
    w = random.uniform(-2, 2, (n, n))
    carrier = rule(posed(hw.CTRN(w=w, theta=0, k=1, gain=1)))
    slopes = 1 / np.cosh([least - spread, most + spread]) ** 2
    state, e = carrier.start, np.zeros((64, n))
    chosen = random.choice(slopes, e.shape)
    maps = np.array([expm(share * (s[:, None] * w - np.eye(n))) for s in chosen])
    for step in range(8):
        kicks = random.uniform(0, 1e-3, n) if step in (0, 4) else np.zeros(n)
        kicked = e + random.choice([-1, 1], e.shape) * kicks
        e = np.einsum("bij,bj->bi", maps, kicked)
        reached = np.maximum(abs(kicked), abs(e)).max(axis=0)
        # The absolute rule takes all of its push from the spread.
        spreads = 1.01 * abs(w) @ reached if rule is AbsoluteRule else np.full(n, spread)
        drives = [
            Drive([Stretch(arb(share), Part(0, arb(kick), arb(low), arb(most)))], arb(size), arb(0))
            for kick, size, low in zip(kicks, spreads, least - spread + spreads, strict=True)
        ]
        state, peaks = carrier.step(state, drives)
        assert (reached <= np.array(peaks, dtype=float) * (1 + 1e-12)).all()
        if rule is SignedRule:
            frame, radii = (np.array(matrix.tolist(), dtype=float) for matrix in state)
            assert (abs(np.linalg.solve(frame, e.T)) <= radii * (1 + 1e-12)).all()


@pytest.mark.parametrize("delay", ["0.1", "0.25", "0.3", "0.6"])
def test_a_step_reads_every_earlier_step_that_its_delay_reaches(delay):
    problem = posed(hw.CTRN(w=[[1]], theta=0, k=1, gain=1, tau=delay), [5])
    peaks, spreads = np.random.default_rng(0).uniform(0.5, 0.52, 20), {}

    class Scripted:
        start = 0

        def step(self, index, drives):
            spreads[index] = float(drives[0].delayed)
            return index + 1, [arb(peaks[index])]

    errors(problem, [[Part(problem.end, arb(0), arb(0), arb(0))]], Scripted())
    assert len(spreads) == 20  # Each step lasts 1/4.
    for index, spread in spreads.items():
        times = np.linspace(index + 1e-6, index + 1 - 1e-6) - 4 * float(delay)
        assert spread >= peaks[times[times > 0].astype(int)].max(initial=0) - 1e-12


@pytest.mark.parametrize("junk", ["nan", "inf", "[0 +/- inf]", "1e1000"])
def test_a_polynomial_that_is_no_number_is_turned_down(junk):
    problem = posed(hw.CTRN(w=[[1]], theta=0, k=1))
    audit = Audit(problem, 40, allowed=arb(10**6))
    assert not audit.offer(0, problem.end // 2**60, {0: arb_poly([1, arb(junk)])})
    assert audit.parts == [[]]


def test_a_solution_with_a_gap_or_without_its_sources_gets_no_bound():
    problem = posed(hw.CTRN(w=[[0, 1], [0, 0]], theta=0, k=1, tau="0.1"))
    one, half = arb_poly([1]), problem.end // 2

    def fresh():
        return Audit(problem, 40, allowed=arb(10**6))

    with pytest.raises(ValueError, match="does not follow"):
        fresh().offer(1, half, {0: one, 1: one})
    with pytest.raises(ValueError, match="source is not known"):
        fresh().offer(0, half, {0: one})
    audit = fresh()
    assert audit.offer(0, half, {0: one, 1: one})
    with pytest.raises(ValueError, match="not complete"):
        enclose(audit, AbsoluteRule(problem))


def test_the_audit_forgets_pieces_that_no_delay_reaches():
    audit = audited(posed(hw.CTRN(w=[[-3]], theta=0, k="0.5", tau="0.5"), [20]))
    assert len(audit._pieces[0]) < len(audit.parts[0]) / 20


@pytest.mark.parametrize(
    ("middle", "radius", "digits"),
    [
        ("1", "0", 30),
        ("1", "4.9e-11", 10),
        ("1", "5.1e-11", 9),
        ("-1e-50", "4.9e-61", 10),
        ("1e-50", "1e-50", 0),
        ("0", "1e-99", 0),
    ],
)
def test_only_digits_that_hold_in_the_whole_ball_are_claimed(middle, radius, digits):
    with ctx.workprec(300):
        exact = arb(arb(middle).mid(), arb(radius))
        result = rounded([[arb(1), exact]], 30, depth=100)
        assert (result.digits, result.vanished) == (digits, False)
        assert arb(arb(result.rows[0][1]), arb(result.error_bound)).contains(exact)


def test_a_value_that_is_given_as_0_counts_in_the_bound():
    result = rounded([[arb(1), arb("[1e-120 +/- 1e-125]")]], 30, depth=100)
    assert (result.rows, result.digits, result.vanished) == ([[1, 0]], 30, True)
    assert 1e-120 < result.error_bound < 1.1e-120


def test_numbers_pass_between_the_libraries_whole_at_any_precision():
    with mpmath.workprec(500):
        third = mpmath.mpf(1) / 3
    with ctx.workprec(10):
        copy, rough = arb(third), ball(Fraction(1, 3))
    assert copy.is_exact()
    assert copy.man_exp() == third.man_exp
    assert rough.contains(copy)
