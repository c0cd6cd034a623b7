import math
import warnings

import numpy as np
import pytest

import hardwire as hw
from hardwire.encodings import stack
from hardwire.networks.floats import DTYPES
from tests.pushdowns import BRACKETS, LAMBDA_LOOP, words

DYCK = hw.catalog.get("dyck2")


def nested(depth):
    return "([" * (depth // 2) + "])" * (depth // 2)


def test_on_the_thesis_class_the_tensor_is_that_of_theorem_4_5():
    net = hw.compile(BRACKETS)
    assert (net.epsilon, net.gain, net.weights()["W"].shape) == (1 / 16, 3.625, (7, 4, 3, 2))
    units = [net.unit_names.index(name) for name in ("live", "dead", "stack: action")]
    tensor = net.weights()["W"][units][:, :2, 1:] / net.gain  # [unit, state, "(" or ")", top]
    live = [[[1, 1], [-1, 1]], [[-1, -1], [-1, -1]]]
    action = [[[1, 1], [0, -1]], [[0, 0], [0, 0]]]
    assert tensor.tolist() == [live, (-np.array(live)).tolist(), action]
    assert not net.weights()["bias"].any()


def test_the_documented_equation_gives_the_trace():
    net = hw.compile(BRACKETS, dtype="float64")
    weights, trace = net.weights(), net.trace("()")
    h = weights["h0"]
    for tick, (letter, top) in enumerate([(1, 0), (2, 1), (0, 0)], 1):
        h = 1 / (1 + np.exp(-weights["W"][:, :, letter, top] @ h[:4] - weights["bias"]))
        assert trace.values[tick] == pytest.approx(h)
    assert trace.outputs == (None, "advance, push (", "advance, pop", "ACCEPT")
    assert [cells.symbols for (cells,) in trace.memories] == [(), ("(",), (), ()]
    assert np.array_equal(net.weights(sparse=True)["W"][2][1].toarray(), weights["W"][:, :, 2, 1])


@pytest.mark.parametrize("states", [3, 4, 16, 1024])
def test_the_usual_epsilon_leaves_room_for_a_gain(states):
    epsilon = stack.usual_epsilon(states)
    assert epsilon < stack.epsilon_limit(states)
    assert stack.least_gain(epsilon, states) < stack.gain_limit(epsilon, states)


def test_the_gain_for_a_number_of_pushes_inverts_the_bound():
    assert stack.safe_pushes(stack.gain_for_pushes(10**6, 4)) == pytest.approx(10**6)


def test_state_units_stay_within_epsilon():
    net = hw.compile(hw.catalog.get("marked-palindromes"), epsilon=0.01)
    states = net.trace("abbacabba").values[:, :6]
    assert np.abs(states - states.round()).max() <= 0.01


@pytest.mark.parametrize("options", [{"epsilon": 0.3}, {"gain": 2}, {"epsilon": 0.06, "gain": 20}])
def test_a_broken_bound_is_refused_with_the_inequality(options):
    with pytest.raises(hw.HardwireError, match=r"break.*ε"):
        hw.compile(BRACKETS, **options)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("memory", ["cpa", "ctm"])
@pytest.mark.parametrize("bounds", [None, "tight"])
def test_every_float_format_certifies(memory, dtype, bounds):
    machine = hw.catalog.get("marked-palindromes")
    net = hw.compile(machine, memory, dtype=dtype, bounds=bounds)
    assert (net.certificate.status, net.certificate.arithmetic) == ("certified", dtype)
    assert [net.run(word) for word in ("abcba", "abca")] == [
        machine.run("abcba"),
        machine.run("abca"),
    ]


def test_a_lambda_move_that_pushes_for_ever_halts_with_the_machines_verdict():
    net = hw.compile(LAMBDA_LOOP)
    assert (net.accepts(""), net.accepts("a")) == (True, False)


@pytest.mark.parametrize("memory", ["cpa", "ctm", "rational"])
def test_a_memory_takes_a_dfa_but_refuses_a_transducer(memory):
    dfa = hw.catalog.random_dfa(5, seed=1, density=0.8)
    net = hw.compile(dfa, memory)
    assert all(net.run(word) == dfa.run(word) for word in words("01", 4))
    with pytest.raises(hw.HardwireError, match="slfocc"):
        hw.compile(hw.catalog.random_mealy(3), memory)


def test_brackets_nested_100000_deep():
    net, word = hw.compile(DYCK), nested(100_000)
    assert net.accepts(word)
    assert not net.accepts(word[:-3] + "]" + word[-2:])


@pytest.mark.parametrize(
    ("length", "dtype"), [(0, "float32"), (5000, "float32"), (10**9, "float64")]
)
def test_a_continuous_stack_is_bounded_by_at_least_the_length_asked_for(length, dtype):
    verdict = hw.compile(DYCK, max_length=length, dtype=dtype).certificate
    assert (verdict.status, bool(verdict)) == ("bounded", False)
    assert verdict.max_length >= length


def test_a_continuous_stack_needs_a_length():
    with pytest.raises(hw.HardwireError, match="max_length"):
        hw.compile(DYCK, stack="continuous")


def test_the_checker_confirms_the_bound_on_pushes():
    net = hw.compile(DYCK, gain=12, max_length=1, dtype="float64")
    assert net.certificate.max_length >= math.floor(stack.safe_pushes(12))


def test_a_continuous_stack_fails_beyond_its_certified_length_and_never_within_it():
    net = hw.compile(DYCK, gain=5.5, max_length=1)
    covered = net.certificate.max_length
    assert 4 <= covered <= 6
    with warnings.catch_warnings(action="error"):
        assert all(net.run(word) == DYCK.run(word) for word in words(DYCK.alphabet, covered))
    with pytest.warns(hw.HardwireWarning, match=f"only up to {covered}"):
        assert not net.accepts(nested(1000))


def test_the_self_correcting_stack_is_right_where_the_plain_one_fails():
    plain = hw.compile(DYCK, gain=8, max_length=1)
    correcting = hw.compile(DYCK, gain=8, stack="self-correcting")
    assert correcting.certificate.status == "certified"
    assert correcting.accepts(nested(3000))
    with pytest.warns(hw.HardwireWarning):
        assert not plain.accepts(nested(3000))
