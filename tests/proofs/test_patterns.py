"""The certificate of first- and second-order networks says no when it should."""

from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.networks import evaluate
from hardwire.networks.matrix import Matrix
from hardwire.proofs.checker.agreement import check_pairs
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected
from hardwire.proofs.checker.patterns import Obligations
from hardwire.proofs.search.patterns import find
from hardwire.storage.bundle import wrap
from tests.small_machines import rebuilt, with_one_verdict_flipped, words

MEMORIES = ["slfocc", "slsocc"]
NEVER = hw.DFA.from_table([[0]], [False])


def test_the_thesis_counter_at_the_least_gain_is_not_certified_in_bfloat16():
    counter = hw.catalog.get("reset44")
    net = hw.compile(counter, bounds="thesis", dtype="bfloat16", certify=False)
    assert not hw.verify(net, seconds=0)
    with pytest.raises(hw.NotCertified, match="tight bounds"):
        hw.compile(counter, gain=net.gain, dtype="bfloat16")


def with_one_move_changed(dfa):
    for (state, letter), target in np.ndenumerate(dfa.table):
        table = dfa.table.copy()
        table[state, letter] = (target + 1) % len(table)
        yield hw.DFA.from_table(table, np.isin(dfa.states, dfa.accepting))


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("bounds", ["thesis", "tight"])
def test_a_machine_with_one_behaviour_changed_is_refuted(memory, bounds):
    dfa = hw.catalog.random_dfa(9, seed=3)
    net = hw.compile(dfa, memory, bounds=bounds)
    for other in [*with_one_move_changed(dfa), *with_one_verdict_flipped(dfa)]:
        verdict, shortest = hw.verify(net, other), dfa.counterexample(other)
        assert verdict.status == ("certified" if shortest is None else "refuted")
        if shortest is not None:
            assert len(verdict.counterexample) == len(shortest)
            assert net.run(verdict.counterexample) != other.run(verdict.counterexample)


def test_a_difference_deep_in_the_machine_is_found():
    verdict = hw.verify(hw.compile(hw.catalog.get("mod3000")), hw.catalog.get("mod3001"))
    assert verdict.counterexample == ("1",) * 3000


def test_a_machine_is_matched_by_symbol_and_not_by_column():
    dfa = hw.catalog.get("tomita4")
    net, accepting = hw.compile(dfa), np.isin(dfa.states, dfa.accepting)
    assert hw.verify(net, hw.DFA.from_table(dfa.table[:, ::-1], accepting, alphabet="10"))
    assert (
        hw.verify(net, hw.DFA.from_table(dfa.table, accepting, alphabet="10")).status == "refuted"
    )
    with pytest.raises(hw.HardwireError, match="alphabets differ"):
        hw.verify(net, hw.DFA.from_table(dfa.table, accepting, alphabet="ab"))


def holds(net, certificate):
    try:
        Obligations(net, certificate, FORMATS[net.dtype]).check(rounds=20)
    except Rejected:
        return False
    return True


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize(("activation", "name"), [("sigmoid", "tomita3"), ("tanh", "tomita6")])
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_no_disturbed_network_is_both_proved_and_wrong(memory, activation, name, dtype):
    """Each is run. The checker gets all that fail, and enough others to show that it can agree."""
    random, proved, wrong = np.random.default_rng(0), 0, 0
    letters = np.vstack(
        [random.integers(2, size=(10, 14)), np.zeros((1, 14), int), np.ones((1, 14), int)]
    )
    wired = hw.compile(
        hw.catalog.get(name), memory, activation=activation, smallest_weights=True, dtype=dtype
    )
    certificate, arrays = find(wired._net), wired.weights()
    claim = certificate.automaton.table(wired._net)
    expected = np.transpose([claim.output[claim.walk(word)] for word in letters]).ravel()
    for size in np.geomspace(0.003, 1, 170):
        moved = {
            key: w + size * random.normal(size=w.shape) * (random.random(w.shape) < 0.3)
            for key, w in arrays.items()
        }
        net = rebuilt(wired, {key: w.astype(wired.dtype) for key, w in moved.items()})._net
        states = [np.tile(net.h0, (len(letters), 1))]
        for column in letters.T:
            states.append(evaluate.step(net, states[-1], column))
        if (evaluate.scores(net, np.vstack(states)).argmax(axis=1) != expected).any():
            assert not holds(net, certificate)
            wrong += 1
        elif proved < 3:
            proved += holds(net, certificate)
    assert proved == 3 and wrong >= 15


@pytest.mark.parametrize("memory", MEMORIES)
def test_the_noise_that_is_promised_is_borne(memory):
    dfa, random = hw.catalog.get("tomita5"), np.random.default_rng(0)
    net, tried = hw.compile(dfa, memory, bounds="tight"), [*words("01", 6), "0110" * 50]
    assert net.certificate.noise > 0.01
    for _ in range(20):
        weights = {
            key: w
            + (key != "h0")
            * np.float32(net.certificate.noise)
            * random.choice([-1, 1], w.shape).astype(w.dtype)
            for key, w in net.weights().items()
        }
        assert rebuilt(net, weights).run_many(tried) == [dfa.run(word) for word in tried]


def test_a_tie_between_labels_is_not_certified():
    net = hw.compile(hw.DFA.from_table([[0]], [False]), bounds="tight")
    tied = rebuilt(net, net.weights() | {"b_out": np.zeros(2, dtype=np.float32)})
    assert not tied.accepts("0")
    assert hw.verify(tied, net.machine, seconds=0).status == "unknown"


def test_the_start_vector_is_not_rounded_to_a_pattern():
    net = hw.compile(hw.catalog.get("parity"), bounds="tight")
    weak = rebuilt(net, net.weights() | {"h0": net.weights()["h0"] * np.float32(0.49)})
    assert hw.verify(weak, net.machine).counterexample == ()


def two_into_one(start, weight, bias, activation="sigmoid"):
    """Two units feed a third, which accepts. After one step, a fourth holds it down."""
    weights = {
        "h0": [*start, 0, 0],
        "W_in": np.zeros((4, 1)),
        "W_rec": np.outer([0, 0, 1, 0], [weight, weight, 0, -(2.0**100)]),
        "bias": [-1000, -1000, bias, 100],
        "W_out": np.outer([0, 1], [0, 0, 1000, 0]),
        "b_out": [500, 0],
    }
    return hw.from_weights(weights, activation=activation, alphabet="0", dtype="float32")


def test_units_whose_own_sum_overflows_are_not_certified():
    """The kernels add up units with equal weights, and only then weight them."""
    assert hw.verify(two_into_one([2.0**20] * 2, 2.0**-13, -1000), NEVER, seconds=0)
    verdict = hw.verify(two_into_one([2.0**127] * 2, 2.0**-120, -1000), NEVER, seconds=0)
    assert "overflow" in verdict.reason


def test_units_whose_own_sum_may_be_flushed_to_zero_are_not_certified():
    """The products are 3 and -2, but the units add up to a subnormal number."""
    start = np.array([1.5, -1]) * FORMATS["float32"].tiny
    once = hw.DFA.from_table([[1], [-1]], [False, True])
    assert hw.verify(two_into_one(start * 2.0**100, 2.0**27, 0, "relu"), once, seconds=0)
    assert not hw.verify(two_into_one(start, 2.0**127, 0, "relu"), once, seconds=0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", ["float64", "exact"])
@pytest.mark.parametrize("key", ["h0", "W_rec", "W_out"])
def test_an_overflow_in_the_checker_itself_is_quietly_rejected(key, dtype):
    net = hw.compile(hw.catalog.get("parity"), dtype="float64")
    huge = np.resize([1.7e308, 1.7e308, -1.7e308], net.weights()[key].shape)
    verdict = hw.verify(
        rebuilt(net, net.weights() | {key: huge}), net.machine, dtype=dtype, seconds=0
    )
    assert verdict.status == "unknown"


@pytest.mark.parametrize("fill", [-(2**63), -(2**64), -(2.0**63)])
def test_a_fill_that_swallows_the_bias_is_not_certified(fill):
    """A saved file may spell the fill as an integer, whose size does not fit in 64 bits."""
    weights = {"h0": [0.125], "W": [[[0]]], "bias": [-50], "W_out": [[0], [1]], "b_out": [0.25, 0]}
    net = hw.from_weights(weights, "slsocc", alphabet="0", dtype="float32")._net
    assert hw.verify(wrap(net), NEVER, seconds=0)
    cancelling = replace(Matrix.from_dense([[-float(fill)]], "float32"), fill=fill, filled=1)
    assert not hw.verify(wrap(replace(net, w=cancelling)), NEVER, seconds=0)


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize(("units", "alphabet"), [(0, "0"), (1, ""), (0, "")])
@pytest.mark.parametrize("labels", ["x", "xy"])
def test_a_network_with_next_to_nothing_in_it_gets_the_right_verdict(
    memory, units, alphabet, labels
):
    shapes = {"W": (units, units, len(alphabet))}
    if memory == "slfocc":
        shapes = {"W_in": (units, len(alphabet)), "W_rec": (units, units)}
    shapes |= {"h0": units, "bias": units, "W_out": (len(labels), units)}
    weights = {key: np.zeros(shape) for key, shape in shapes.items()}
    weights["b_out"] = -np.arange(len(labels))
    net = hw.from_weights(weights, memory, alphabet=list(alphabet), output_labels=labels)
    for output, status in [("x", "certified"), ("y", "refuted")]:
        machine = hw.Moore({"q": dict.fromkeys(alphabet, "q")}, start="q", outputs={"q": output})
        assert hw.verify(net, machine, seconds=0).status == status


def test_a_forged_certificate_is_rejected():
    net = hw.compile(hw.catalog.get("tomita5"))._net
    honest = find(net)
    forgeries = [
        replace(honest, label=1 - honest.label),
        replace(honest, successor=honest.successor[:, ::-1]),
        replace(honest, successor=honest.successor - 1),
        replace(honest, successor=honest.successor[:-1]),
    ]
    for forgery in forgeries:
        with pytest.raises(Rejected):
            Obligations(net, forgery, FORMATS["float32"]).check()


def test_pairs_that_are_not_closed_or_disagree_are_rejected():
    table = lower(hw.catalog.get("tomita6"))
    same = np.array([[0, 0], [1, 1], [2, 2]])
    check_pairs(table, table, same)
    for pairs in (same[:2], same[:0], np.argwhere(np.ones((3, 3))), np.vstack([same, [-1, 0]])):
        with pytest.raises(Rejected):
            check_pairs(table, table, pairs)
