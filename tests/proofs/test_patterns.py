"""The certificate of first- and second-order networks says no when it should."""

from dataclasses import replace

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected
from hardwire.proofs.checker.patterns import Obligations, check_pairs
from hardwire.proofs.search.patterns import find
from tests.small_machines import rebuilt, with_one_verdict_flipped, words

MEMORIES = ["slfocc", "slsocc"]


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


def holds(net):
    """Whether the weights are proved to follow the automaton that they seem to, and which."""
    try:
        certificate = find(net._net)
        Obligations(net._net, certificate, FORMATS[net.dtype]).check(rounds=20)
    except Rejected:
        return None
    return certificate.automaton(net._net)


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("activation", ["sigmoid", "tanh"])
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_no_disturbed_network_is_both_proved_and_wrong(memory, activation, dtype):
    random, proved, wrong = np.random.default_rng(0), 0, 0
    letters = np.vstack(
        [random.integers(2, size=(10, 24)), np.zeros((1, 24), int), np.ones((1, 24), int)]
    )
    for name in ("tomita3", "tomita6"):
        dfa = hw.catalog.get(name)
        wired = hw.compile(dfa, memory, activation=activation, smallest_weights=True, dtype=dtype)
        for _ in range(90):
            size = 10 ** random.uniform(-2, 0.5)
            weights = {
                key: (
                    w + size * random.normal(size=w.shape) * (random.random(w.shape) < 0.3)
                ).astype(w.dtype)
                for key, w in wired.weights().items()
            }
            net = rebuilt(wired, weights)
            states, said = np.tile(net._net.h0, (len(letters), 1)), []
            for column in letters.T:
                said.append(net._net.scores(states).argmax(axis=1))
                states = net._net.step(states, column)
            claim = holds(net) or lower(dfa)
            right = np.array_equal(
                np.transpose(said), [claim.output[claim.walk(w[:-1])] for w in letters]
            )
            assert right or claim is lower(dfa)
            proved, wrong = proved + (claim is not lower(dfa)), wrong + (not right)
    assert min(proved, wrong) >= 15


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
