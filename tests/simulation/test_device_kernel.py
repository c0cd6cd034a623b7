from dataclasses import fields

import numpy as np
import pytest

import hardwire as hw
from hardwire.networks.tape import TapeNet
from hardwire.simulation.devices import DiscreteExecution, run
from hardwire.simulation.kernels.devices import _layout

pytestmark = pytest.mark.xdist_group("devices")

CASES = [
    (hw.catalog.get("bb4"), "ctm", True),
    (hw.catalog.get("marked-palindromes"), "cpa", True),
    (hw.catalog.get("marked-palindromes"), "ctm", True),
    (hw.catalog.random_turing(12, 4, tapes=2), "ctm", False),
    (hw.catalog.random_dpda(50, 2, 3), "cpa", False),
]


def scrambled(net, seed):
    """Unequal weights in the same places, since equal ones would hide a wrong index."""
    draw = np.random.default_rng(seed)
    weights = {name: (a != 0) * draw.normal(size=a.shape) for name, a in net.weights().items()}
    weights["bias"] = draw.normal(size=net.units)
    weights["bias"][len(net.wiring.states) : len(net.wiring.names)] = -20  # It never halts.
    return net.with_weights(weights)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("machine", "memory", "dense"), CASES)
def test_the_kernel_gives_the_reference_loops_units_and_devices(machine, memory, dense, dtype):
    wired = hw.compile(machine, memory, dtype=dtype, bounds="tight", certify=False)._net
    for net in (scrambled(wired, seed) for seed in range(4)):
        assert _layout(net).dense == dense
        slow, fast = (DiscreteExecution(net, machine.alphabet * 3) for _ in range(2))
        for _ in range(100):
            slow.tick()
        while fast.ticks < 100:
            fast.burst(100 - fast.ticks)
        assert np.allclose(fast.recent, slow.recent, atol=100 * np.finfo(dtype).eps, rtol=0)
        assert (fast.heads, fast.memories()) == (slow.heads, slow.memories())


def test_the_kernel_adds_a_fill_to_sparse_weights():
    net = hw.compile(CASES[-1][0], bounds="thesis", gain=16, certify=False)._net
    slow, fast = DiscreteExecution(net, "0101"), DiscreteExecution(net, "0101")
    slow.tick()
    fast.burst(1)
    assert (_layout(net).dense, net.w.fill) == (False, -16)
    assert np.allclose(fast.recent, slow.recent, atol=1e-6)


@pytest.mark.parametrize("steps", [100_000, 100_001])
def test_a_long_run_of_the_five_state_beaver_is_the_reference_run(steps):
    machine = hw.catalog.get("bb5")
    assert hw.compile(machine).run("", max_steps=steps) == machine.run("", max_steps=steps)


def test_a_subclass_runs_by_its_own_tick_and_not_by_the_kernel():
    class Idle(TapeNet):
        def tick(self, h, shown):
            return h

    net = hw.compile(hw.catalog.get("bb4"))._net
    idle = Idle(**{field.name: getattr(net, field.name) for field in fields(net)})
    assert (run(net, "", 200).halts, run(idle, "", 200).halts) == (True, False)


def test_a_long_run_that_gets_stuck_names_its_last_state():
    moves = [("even", "a", "a", "R", "odd"), ("odd", "a", "b", "R", "even")]
    machine, word = hw.TuringMachine(moves, start="even", accepting=()), "a" * 30_001
    assert hw.compile(machine).run(word) == machine.run(word)
