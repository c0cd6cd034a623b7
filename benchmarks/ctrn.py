"""The integrators against mpmath.odefun and jitcdde. Run: python -m benchmarks.ctrn

Times are CPU time. Compilation is left out on both sides. Our time is that of the whole public
call, and with digits it includes their proof.
"""

import warnings
from functools import partial
from itertools import product
from statistics import median
from time import process_time

import mpmath
import numpy as np

import hardwire as hw
from hardwire.training.annealing import EVALUATIONS, network
from hardwire.training.generators import Generators

WORDS = ["".join(word) for word in product("01", repeat=5)][3::4]
TIMES = np.array([1, 2, 3, 4, 5, 6, 6.2])  # Five symbols and the stop, to the last window's end.
SHORT = 0.25  # odefun needs minutes for each unit of time on these networks.
ERROR = 1e-8
TOLERANCES = [10 ** (-power / 2) for power in range(6, 29)]


def timed(job, repeats=1):
    """The result, and the least time of ``repeats`` runs."""
    spent = []
    for _ in range(repeats):
        start = process_time()
        result = job()
        spent.append(process_time() - start)
    return result, min(spent)


def fitted():
    """For each word, the parameters of a 3-neuron network annealed to generate it."""
    generators = Generators(alphabet=("0", "1"), repeats=1, evaluations=EVALUATIONS, seed=0)
    nets = (network(vector, ["0", "1", "stop"]) for vector in generators.fit(WORDS)[0][:, 0])
    return [{key: net.weights()[key] for key in ("w", "tau", "theta", "k")} for net in nets]


def against_odefun(parameters):
    net = hw.CTRN(**parameters | {"tau": 0})
    ours, fast = timed(partial(net.integrate, [SHORT], digits=50), 3)
    with mpmath.workdps(50):
        w, theta, k = (mpmath.matrix(parameters[key].tolist()) for key in ("w", "theta", "k"))

        def slope(_, y):
            sums = (mpmath.fsum(w[i, j] * y[j] for j in range(3)) - theta[i] for i in range(3))
            return [(mpmath.tanh(1.5 * total) - y[i]) / k[i] for i, total in enumerate(sums)]

        theirs, slow = timed(lambda: mpmath.odefun(slope, 0, [1, 1, 1])(SHORT))
        gap = max(abs(a - b) for a, b in zip(ours[0], theirs, strict=True))
    print(f"  {fast:.3f} s against {slow:.1f} s: {slow / fast:.0f} times; {float(gap):.0e} apart")


def jitcdde_runner(parameters):
    """A function from a tolerance to jitcdde's values and the time of its integration alone."""
    import symengine
    from jitcdde import jitcdde, t, y

    w, tau, theta, k = (parameters[key].tolist() for key in ("w", "tau", "theta", "k"))
    sums = [sum(w[i][j] * y(j, t - tau[i][j]) for j in range(3)) - theta[i] for i in range(3)]
    slopes = [(symengine.tanh(1.5 * total) - y(i)) / k[i] for i, total in enumerate(sums)]
    solver = jitcdde(slopes, max_delay=float(np.max(tau)), verbose=False)
    solver.compile_C(simplify=False)

    def run(tolerance):
        solver.purge_past()
        solver.constant_past([1.0] * 3)
        solver.set_integration_parameters(atol=tolerance, rtol=0, first_step=1e-4, min_step=1e-13)
        solver.adjust_diff(1e-8)  # Its way across the kink at time 0, made too narrow to matter.
        return timed(lambda: np.array([solver.integrate(time) for time in TIMES]))

    return run


def cheapest(run, truth, repeats):
    """The values and the least time at the loosest tolerance that comes within ERROR."""
    tolerance = next(each for each in TOLERANCES if abs(run(each)[0] - truth).max() <= ERROR)
    return min((run(tolerance) for _ in range(repeats)), key=lambda pair: pair[1])


def against_jitcdde(parameters):
    net = hw.CTRN(**parameters)
    truth = np.asarray(net.integrate(TIMES, digits=20), dtype=float)
    ours, fast = cheapest(lambda x: timed(partial(net.integrate, TIMES, tolerance=x)), truth, 20)
    theirs, slow = cheapest(jitcdde_runner(parameters), truth, 20)
    gap = abs(ours - theirs).max()
    print(f"  {fast * 1e6:.0f} µs against {slow * 1e3:.1f} ms: {slow / fast:.0f} times; ", end="")
    print(f"{gap:.0e} apart")
    return slow / fast


def wired():
    for number in range(1, 8):
        net = hw.compile(hw.catalog.get(f"tomita{number}"), memory="ctrn")
        proof = net.certificate
        _, spent = timed(partial(net.run, "10" * 500), 2)
        print(f"  tomita{number}: {net.units} neurons, margin {proof.margin:.4f}, ", end="")
        print(f"delays ±{proof.delay_tolerance}, weights ±{proof.noise:.3f}; ", end="")
        print(f"{spent * 1000:.0f} µs a symbol")


def main():
    print("Wired machines")
    wired()
    warnings.filterwarnings("ignore", module="jitcdde")
    warnings.filterwarnings("ignore", "The target time is smaller")  # It interpolates there.
    fits = fitted()
    print(f"float64 at an error of {ERROR:g}, against jitcdde")
    ratios = [against_jitcdde(parameters) for parameters in fits]
    print(f"  median {median(ratios):.0f} times, least {min(ratios):.0f}")
    print(f"50 digits without delays, to time {SHORT}, against mpmath.odefun")
    against_odefun(fits[1])


if __name__ == "__main__":
    main()
