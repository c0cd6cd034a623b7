from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import hardwire as hw
from hardwire.proofs.checker import cases
from hardwire.proofs.checker.arithmetic import FORMATS, Rejected
from hardwire.proofs.checker.patterns import Obligations
from hardwire.proofs.checker.predictor import check, generator_of, memory_of
from hardwire.proofs.search import predictor
from hardwire.proofs.search.patterns import find
from hardwire.storage.bundle import bare
from tests.proofs import naive
from tests.proofs.direct import prove

REBER = hw.catalog.get("reber")


@pytest.fixture(scope="module")
def net():
    return hw.compile(REBER, "predictor")


def largest_error(network, machine, words):
    return max(
        abs(said - float(machine.predict(word[:end]).get(label, 0)))
        for word in words
        for end, row in enumerate(network.probabilities(word))
        for label, said in zip(network.output_labels, row, strict=True)
    )


def random_machine(seed):
    shape, random = hw.catalog.random_dfa(6, 3, seed=seed, density=0.7), np.random.default_rng(seed)
    chances = {
        state: dict(zip([*moves, None], random.dirichlet([1] * (len(moves) + 1)), strict=True))
        for state, moves in shape.transitions.items()
    }
    return hw.StochasticDFA(shape.transitions, start=shape.start, probabilities=chances)


def rebuilt(network, weights):
    names = {"alphabet": network.alphabet, "output_labels": network.output_labels}
    return hw.from_weights(weights, "predictor", **names)


def test_the_wired_reber_predictor_is_certified_within_1e_4(net):
    assert net.certificate.status == "certified"
    words = hw.sample(REBER, 30).words + hw.sample(REBER, 1, min_length=300, max_length=300).words
    assert largest_error(net, REBER, words) <= net.certificate.probability_error <= 1e-4


def test_a_predictor_accepts_the_machines_words(net):
    words = [word for n in range(5) for word in product("ptsvx", repeat=n)]
    assert net.accepts_many(words).tolist() == [REBER.run(word).accept for word in words]
    assert net.trace("txs").outputs == ("p 0.5, t 0.5", "s 0.5, x 0.5", "s 0.5, x 0.5", "(end) 1")


@pytest.mark.parametrize(
    ("dtype", "epsilon"), [("float64", 1e-9), ("float32", None), ("float16", 0.05)]
)
def test_runs_stay_within_the_certified_bound(dtype, epsilon):
    for machine in map(random_machine, range(4)):
        network = hw.compile(machine, "predictor", dtype=dtype, epsilon=epsilon)
        error = largest_error(network, machine, hw.sample(machine, 10).words)
        assert error <= network.certificate.probability_error <= (epsilon or 1e-4)


@pytest.mark.parametrize("chunk", [2, cases._CHUNK])
@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_the_bounds_are_confirmed_output_by_output(dtype, chunk, monkeypatch):
    monkeypatch.setattr(cases, "_CHUNK", chunk)
    machine, fmt, random = random_machine(chunk), FORMATS[dtype], np.random.default_rng(0)
    wired = hw.compile(machine, "predictor", dtype=dtype, epsilon=0.05)
    for _ in range(4):
        weights = wired.weights()
        for part in (weights["W_out"], weights["b_out"]):
            part += random.normal(size=part.shape) * (random.random(part.shape) < 0.1)
        net = bare(rebuilt(wired, weights))
        certificate, generator = find(memory_of(net)), generator_of(net, machine)
        pairs = predictor._pairs(certificate.successor, generator)
        error, margin = check(net, certificate, pairs, generator, fmt)
        levels = Obligations(memory_of(net), certificate, fmt).check().levels
        boxes = naive.boxes(certificate.patterns, levels) + naive.boxes(net.h0, None)
        for pattern, state in pairs:
            true = machine.probabilities[machine.states[state]]
            scores = naive.layer_sums(net.out, boxes[pattern], 0, fmt)
            for label, (low, high) in zip(net.output_labels, scores, strict=True):
                least, most = naive.activated("sigmoid", low, high, fmt)
                assert max(most - true.get(label, 0), true.get(label, 0) - least) <= error
                assert margin <= (low - net.cutoff if label in true else net.cutoff - high)


def test_a_saved_predictor_keeps_its_machine_and_its_claim(net, tmp_path):
    net.save(tmp_path / "reber.safetensors")
    loaded = hw.load(tmp_path / "reber.safetensors")
    assert (loaded.machine, loaded.tolerance) == (REBER, 1e-4)
    assert loaded.predict("pt") == net.predict("pt") and hw.verify(loaded)


def test_a_stochastic_machine_also_compiles_as_an_acceptor():
    assert hw.compile(REBER).accepts_many(["txs", "tx"]).tolist() == [True, False]


def test_slightly_different_probabilities_are_refuted_at_the_first_prefix_that_shows_it(net):
    chances = REBER.probabilities | {"4": {"p": 0.5002, "v": 0.4998}}
    other = hw.StochasticDFA(REBER.transitions, start="0", probabilities=chances, alphabet="xvtsp")
    verdict = hw.verify(net, other)
    assert (verdict.status, verdict.counterexample) == ("refuted", ("p", "v"))


def test_no_damaged_output_weight_is_certified(net):
    assert hw.verify(rebuilt(net, net.weights()), REBER, seconds=0)
    for place in np.ndindex(net.weights()["W_out"].shape):
        weights = net.weights()
        weights["W_out"][place] = 0 if weights["W_out"][place] else 14
        assert not hw.verify(rebuilt(net, weights), REBER, seconds=0)


def test_a_cutoff_on_the_wrong_side_of_a_possible_symbol_is_not_certified(net):
    assert "cutoff" in prove(replace(bare(net), cutoff=1.0), REBER, "float32").reason


def test_the_checker_refuses_pairs_with_one_left_out(net):
    weights = bare(net)
    certificate, machine = find(memory_of(weights)), generator_of(weights, REBER)
    pairs = predictor._pairs(certificate.successor, machine)
    assert check(weights, certificate, pairs, machine, FORMATS["float32"])[0] < 1e-4
    for row in range(len(pairs)):
        with pytest.raises(Rejected, match="not closed"):
            check(weights, certificate, np.delete(pairs, row, 0), machine, FORMATS["float32"])


def test_a_bound_that_the_format_cannot_meet_is_not_certified():
    with pytest.raises(hw.NotCertified, match="larger epsilon"):
        hw.compile(REBER, "predictor", dtype="float16")
    with pytest.raises(hw.HardwireError, match="needs probabilities"):
        hw.compile(hw.catalog.get("parity"), "predictor")
