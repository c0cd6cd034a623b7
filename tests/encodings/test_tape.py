import numpy as np
import pytest

import hardwire as hw
from hardwire.networks.floats import DTYPES

BEAVERS = [("bb2", 6, 4), ("bb3", 21, 5), ("bb4", 107, 13)]


@pytest.mark.parametrize("memory", ["ctm", "rational"])
@pytest.mark.parametrize(("name", "steps", "ones"), BEAVERS)
def test_the_beavers_halt_after_their_published_moves(memory, name, steps, ones):
    run = hw.compile(hw.catalog.get(name), memory).run("")
    assert (run.halts, run.steps, run.tape.count("1"), run.state) == (True, steps, ones, "Z")


def test_a_binary_tape_has_exactly_the_five_action_units_of_the_thesis():
    net = hw.compile(hw.catalog.get("bb4"))
    actions = [name.removeprefix("tape: ") for name in net.unit_names if name.startswith("tape")]
    assert actions == ["left", "right", "no change", "write 0", "write 1"]
    assert (net.units, net.epsilon, net.gain) == (3 * 4 + 7, 1 / 32, 8.875)


def test_the_documented_equation_gives_the_trace_and_stays_within_epsilon():
    net = hw.compile(hw.catalog.get("bb3"), dtype="float64")
    weights, trace = net.weights(), net.trace("")
    reads = np.eye(2)[[int(shown) for shown in trace.inputs[1:]]]
    sums = trace.values[:-1] @ weights["W_rec"].T + reads @ weights["W_read"].T + weights["bias"]
    assert trace.values[1:] == pytest.approx(1 / (1 + np.exp(-sums)))
    assert np.abs(trace.values - trace.values.round()).max() <= net.epsilon
    assert (len(trace.values), trace.outputs[1:3]) == (1 + 2 * 21, (None, "write 1, right"))


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_float_format_certifies(dtype):
    net = hw.compile(hw.catalog.get("binary-addition"), dtype=dtype)
    assert net.certificate
    assert "".join(net.run("101+11").tape) == "1000"


@pytest.mark.parametrize("options", [{"epsilon": 0.3}, {"gain": 2}])
def test_a_broken_bound_is_refused_with_the_inequality(options):
    with pytest.raises(hw.HardwireError, match=r"breaks.*ε"):
        hw.compile(hw.catalog.get("bb2"), **options)


def test_a_machine_of_100_states_and_20_symbols_certifies():
    machine = hw.catalog.random_turing(100, 20)
    net = hw.compile(machine)
    assert net.certificate
    assert net.run("123", max_steps=50) == machine.run("123", max_steps=50)


def test_a_stack_network_cannot_hold_a_turing_machine():
    with pytest.raises(hw.HardwireError, match="ctm"):
        hw.compile(hw.catalog.get("bb2"), "cpa")
