"""``verify`` on networks that were not compiled."""

import math
from itertools import count, islice

import numpy as np
import pytest

import hardwire as hw
from benchmarks.trained import passes_long_words, train
from hardwire.networks.first_order import FirstOrderNet
from hardwire.proofs import verdicts
from hardwire.proofs.checker.agreement import Goal
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected
from hardwire.proofs.checker.dynamics import Dynamics
from hardwire.proofs.checker.invariant import Invariant
from hardwire.proofs.search import boxes
from hardwire.proofs.search.runs import Runner
from hardwire.proofs.search.switches import require_plain_units
from hardwire.proofs.verdicts import NOT_SHORTEST
from hardwire.storage.bundle import bare
from hardwire.support import budget
from tests.proofs.direct import investigate
from tests.small_machines import rebuilt, with_one_verdict_flipped, words
from tests.soft_networks import EVERYTHING, one_unit, random_net, softened

TOMITA4 = hw.catalog.get("tomita4")
AMPLE = 120  # Seconds. No verdict here should depend on the speed of the computer.


@pytest.fixture
def ticks(monkeypatch):
    """A clock that advances by a millisecond whenever it is read."""
    clock = count()
    monkeypatch.setattr(budget.time, "monotonic", lambda: next(clock) / 1000)
    return clock


def soft(machine, memory="slfocc", **options):
    tight = {} if memory == "lrsi" else {"bounds": "tight"}
    return softened(hw.compile(machine, memory, **tight, **options))


def assert_really_fails(net, machine, verdict):
    assert verdict.status == "refuted"
    assert net.run(verdict.counterexample) != machine.run(verdict.counterexample)


@pytest.mark.parametrize(
    ("memory", "options"),
    [
        ("slfocc", {"activation": "tanh"}),
        ("slfocc", {"dtype": "float16"}),
        ("slfocc", {"output_layers": 2}),
        ("slsocc", {}),
        ("lrsi", {}),
    ],
    ids=str,
)
def test_boxes_prove_what_patterns_cannot_and_refute_other_machines(memory, options):
    net = soft(TOMITA4, memory, **options)
    assert hw.verify(net, TOMITA4, seconds=0).status == "unknown"
    verdict = hw.verify(net, TOMITA4, seconds=AMPLE)
    assert (verdict.status, verdict.arithmetic) == ("certified", net.dtype)
    assert "boxes" in verdict.details[0]
    assert verdict.margin > 0
    for other in with_one_verdict_flipped(TOMITA4):
        refuted = hw.verify(net, other, seconds=AMPLE)
        assert_really_fails(net, other, refuted)
        first = next(w for w in words("01", 4) if other.run(w) != TOMITA4.run(w))
        assert (len(refuted.counterexample), refuted.details) == (len(first), ())


def test_a_relu_network_with_no_ceiling_is_proved():
    net = one_unit("relu", start=40, loop=0.9, push=[0.2, 3], above=1)
    assert hw.verify(net, EVERYTHING, seconds=AMPLE)


def test_a_transducer_with_many_states_and_letters_is_proved():
    random = np.random.default_rng(0)
    moves = {
        f"s{state}": {a: (f"s{random.integers(9)}", "xyz"[random.integers(3)]) for a in "abcdef"}
        for state in range(9)
    }
    del moves["s3"]["a"]
    machine = hw.Mealy(moves, start="s0")
    assert "boxes" in hw.verify(soft(machine), machine, seconds=AMPLE).details[0]


@pytest.mark.parametrize(("language", "units", "noise"), [(1, 4, 0), (4, 4, 0), (6, 8, 0.2)])
def test_a_trained_network_gets_a_verdict_that_holds(language, units, noise):
    machine = hw.catalog.get(f"tomita{language}")
    net = train(machine, units, noise, seed=language)
    verdict = hw.verify(net, machine, seconds=AMPLE)
    if verdict:
        assert passes_long_words(net, machine)
    else:
        assert_really_fails(net, machine, verdict)


def test_the_verdict_says_whether_it_is_about_reals_or_floats(ticks):
    """The right score leads by 2^-21, which is less than a float32 tanh may be off by."""
    above = math.tanh(0.5) - 2**-21
    net = one_unit("tanh", start=1, loop=0, push=[0.5, 0.5], above=above, dtype="float32")
    real = hw.verify(net, EVERYTHING, dtype="exact", seconds=AMPLE)
    assert (real.status, real.arithmetic) == ("certified", "exact")
    assert "real arithmetic" in real.assumptions[0]
    rounded = hw.verify(net, EVERYTHING, seconds=0.3)
    assert (rounded.status, rounded.arithmetic) == ("unknown", "float32")


def test_a_failure_is_called_exact_only_if_rounding_is_not_its_cause():
    plain = one_unit("tanh", start=1, loop=0.5, push=[0, 0], above=0.1)
    assert hw.verify(plain, EVERYTHING, dtype="exact", seconds=AMPLE).arithmetic == "exact"
    underflows = one_unit("tanh", start=1, loop=1e-100, push=[0, 0], above=0)
    verdict = hw.verify(underflows, EVERYTHING, dtype="exact", seconds=AMPLE)
    assert (verdict.status, verdict.arithmetic) == ("refuted", "float64")


def test_slow_drift_is_found_long_after_the_short_words():
    net = one_unit("tanh", start=1, loop=1, push=[0, 0.3], above=0.06)
    verdict = hw.verify(net, EVERYTHING, seconds=AMPLE)
    assert_really_fails(net, EVERYTHING, verdict)
    assert len(verdict.counterexample) > 400
    assert verdict.details == ("a shorter counterexample may exist",)


def test_a_false_alarm_in_a_batch_is_no_counterexample_and_forfeits_the_shortest(monkeypatch):
    net = one_unit("tanh", start=1, loop=0.5, push=[1, -1], above=0)
    scores = FirstOrderNet.scores

    def batched(self, ops, states):
        """The first batch, of 0 and 1, says that both fail. Only 1 does."""
        return scores(self, ops, -abs(states) if len(states) == 2 else states)

    monkeypatch.setattr(FirstOrderNet, "scores", batched)
    verdict = investigate(bare(net), EVERYTHING, "float64", AMPLE)
    assert_really_fails(net, EVERYTHING, verdict)
    assert (len(verdict.counterexample), verdict.details) == (1, (NOT_SHORTEST,))


def test_a_network_that_fails_only_after_a_million_symbols_is_not_certified(ticks):
    h, length = 1.0, 0
    while h > 0.0012:
        h, length = math.tanh(h), length + 1
    assert 1_000_000 < length < 1_100_000
    net = one_unit("tanh", start=1, loop=1, push=[0, 0], above=0.0012)
    for dtype in ("exact", "float64"):
        assert hw.verify(net, EVERYTHING, dtype=dtype, seconds=1.5).status == "unknown"
    assert (
        "not inside"
        in verdicts.judge(bare(net), EVERYTHING, "exact", one_box(0.00121), print).reason
    )


def one_box(low):
    low, high = np.array([[[low]], [[1.0]]])
    return Invariant(low=low, high=high, successor=np.zeros((1, 2), int), label=np.ones(1, int))


def test_a_search_that_lies_certifies_nothing(monkeypatch, ticks):
    def lie(runner, dynamics):
        yield
        return one_box(-1.0)

    monkeypatch.setattr(boxes, "find", lie)
    monkeypatch.setattr("hardwire.proofs.search.investigate.short_words", lambda runner: iter(()))
    net = one_unit("tanh", start=1, loop=1, push=[0, 0], above=0.0012)
    verdict = hw.verify(net, EVERYTHING, seconds=1)
    assert verdict.status == "unknown"
    assert "did not confirm" in verdict.reason


def test_a_wrong_point_that_the_prover_meets_is_a_counterexample():
    net, found = one_unit("tanh", start=1, loop=1, push=[0, 0.3], above=0.14), []
    runner = Runner(bare(net), Goal.of(bare(net), EVERYTHING), found.append)
    for _ in islice(boxes.find(runner, Dynamics(bare(net), FORMATS["float64"])), 2000):
        if found:
            break
    assert len(found[0]) > 70
    assert not net.accepts("".join(map(str, found[0])))


@pytest.mark.parametrize("memory", ["slfocc", "slsocc", "lrsi"])
def test_a_large_unsettled_network_is_unknown_when_its_time_is_up(memory, ticks):
    net = random_net(memory, "tanh", 40)
    chaotic = {name: 3 * array for name, array in net.weights().items() if name[0] in "Ww"}
    net = rebuilt(net, net.weights() | chaotic | {"W_out": np.zeros((2, 40)), "b_out": [0, 1]})
    with pytest.raises(Rejected, match="not plainly"):
        require_plain_units(bare(net), 0)
    verdict = hw.verify(net, EVERYTHING, seconds=0.02)
    assert verdict.status == "unknown"
    assert "--seconds" in verdict.reason
    assert next(ticks) < 30


def test_a_dense_network_with_a_proof_by_patterns_is_not_taken_for_blurred():
    for memory in ("slfocc", "slsocc"):
        net = hw.compile(hw.catalog.get("tomita5"), memory, bounds="tight")
        assert "patterns" in str(
            hw.verify(hw.disguise(net, decoys=12).network, net.machine, seconds=0)
        )


@pytest.mark.parametrize("memory", ["wit", "ciir"])
def test_a_window_is_refuted_and_its_direct_proof_keeps_the_time(memory, ticks):
    machine = hw.from_regex("(0|1)*1(0|1){5}")
    net, other = hw.compile(machine, memory), hw.from_regex("(0|1)*1(0|1){5}|0{9}")
    assert_really_fails(net, other, hw.verify(net, other, seconds=AMPLE))
    assert "window used up" in hw.verify(net, machine, seconds=0.001).reason
    assert hw.verify(net, machine)


def test_what_a_transducer_says_after_it_is_stuck_is_no_counterexample(ticks):
    machine = hw.Moore({"s": {"0": "s"}}, outputs={"s": "x"}, start="s", alphabet="01")
    forgets = one_unit("tanh", start=-1, loop=0, push=[-9, 9], above=0).weights()
    net = hw.from_weights(forgets, activation="tanh", alphabet="01", output_labels=["x", None])
    assert all(net.run(word) == machine.run(word) for word in words("01", 4))
    assert hw.verify(net, machine, seconds=0)
    assert investigate(bare(net), machine, "float64", AMPLE)


def test_a_network_that_overflows_is_not_certified(ticks):
    net = one_unit("relu", start=1, loop=2, push=[0.3, 1], above=0, dtype="float32")
    verdict = hw.verify(net, EVERYTHING, seconds=1)
    assert not verdict
    assert verdict.counterexample is None or not net.accepts(verdict.counterexample)


@pytest.mark.parametrize(("units", "alphabet"), [(0, "01"), (2, "")])
def test_a_tie_with_no_unit_or_no_symbol_is_unknown(units, alphabet, ticks):
    shapes = {"h0": units, "bias": units, "W_in": (units, len(alphabet)), "W_rec": (units, units)}
    shapes |= {"W_out": (2, units), "b_out": 2}
    net = hw.from_weights({name: np.zeros(s) for name, s in shapes.items()}, alphabet=alphabet)
    nothing = hw.DFA({"q": dict.fromkeys(alphabet, "q")}, start="q", accepting=[])
    assert hw.verify(net, nothing, seconds=0.05).status == "unknown"


@pytest.mark.parametrize("seconds", [-1, math.nan, math.inf, "8", True])
def test_seconds_must_be_a_number(seconds):
    with pytest.raises(hw.HardwireError, match="seconds is"):
        hw.verify(hw.compile(TOMITA4), seconds=seconds)
