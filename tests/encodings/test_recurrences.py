"""The diagonal, signed diagonal, linear and delta recurrences."""

from collections import Counter

import numpy as np
import pytest
import torch

import hardwire as hw
from hardwire.automata.witnesses import Cycle
from hardwire.proofs import verdicts
from hardwire.proofs.checker.arithmetic import Rejected
from tests import corpus
from tests.recurrences import (
    D4,
    FORMATS,
    Q8,
    S3,
    TARGETS,
    counter,
    covers_scans,
    has_period,
    judge_damaged,
    permutation_reset_machine,
    plain_scores,
    random_machine,
    runs_wrongly,
    trial_words,
)
from tests.small_machines import rebuilt, words

pytestmark = pytest.mark.filterwarnings("ignore::hardwire.HardwireWarning")

PARITY, FLIP_FLOP = hw.catalog.get("parity"), hw.catalog.get("flip-flop")
EXAMPLES = {
    "diagonal": hw.catalog.get("tomita4"),
    "signed-diagonal": hw.catalog.get("tomita3"),
    "linear": hw.catalog.get("tomita7"),
    "delta": S3,
}


@pytest.mark.parametrize("dtype", FORMATS)
@pytest.mark.parametrize("memory", TARGETS)
def test_each_evaluation_that_a_certificate_covers_is_right_in_plain_torch(memory, dtype):
    dfa = EXAMPLES[memory]
    net, tokens = hw.compile(dfa, memory, dtype=dtype), trial_words(2, 0)
    assert (net.certificate.arithmetic, net.certificate.margin) == (dtype, 1)
    assert covers_scans(net.certificate) == (memory != "delta")
    assert "log space" in str(net.certificate)
    assert not runs_wrongly(net, dfa, tokens)
    assert not runs_wrongly(net, dfa, tokens, scan=True)


@pytest.mark.parametrize("memory", TARGETS)
def test_with_any_weights_the_module_is_the_plain_equation_and_every_array_learns(memory):
    net, random = hw.compile(EXAMPLES[memory], memory), np.random.default_rng(0)
    # Small positive weights keep every ReLU on, and every factor away from its bounds.
    noisy = {name: random.uniform(0.05, 0.25, w.shape) for name, w in net.weights().items()}
    net, tokens = rebuilt(net, noisy), trial_words(2, 0, length=6)
    module = hw.export.to_torch(net)
    scores = module(torch.from_numpy(tokens))
    assert scores.detach().numpy() == pytest.approx(plain_scores(net, tokens), rel=1e-3, abs=1e-3)
    scores.square().sum().backward()
    assert all(parameter.grad.any() for parameter in module.parameters())


def test_a_random_machine_gets_a_network_or_a_witness():
    met = Counter()
    for seed in range(60):
        machine = random_machine(seed)
        tests = words(machine.alphabet, 4)
        for memory in ("diagonal", "signed-diagonal"):
            try:
                net = hw.compile(machine, memory, dtype=FORMATS[seed // 3 % 3])
            except hw.Impossible as refusal:
                assert has_period(machine, refusal.witness)
                assert memory == "diagonal" or refusal.witness.period % 2
                met[memory, "witness"] += 1
            else:
                assert net.run_many(tests) == list(map(machine.run, tests))
                met[memory, "network"] += 1
    assert len(met) == 4 and met["signed-diagonal", "network"] > met["diagonal", "network"]


@pytest.mark.parametrize(
    ("machine", "units"), [(PARITY, 1), (counter(4), 2), (counter(16), 4), (D4, 3), (Q8, 3)]
)
def test_a_2_group_takes_a_toggle_for_each_halving_and_no_fewer_signs_will_do(machine, units):
    assert hw.compile(machine, "signed-diagonal").units == units
    with pytest.raises(hw.Impossible, match=r"with a ≥ 0.*Use memory 'linear'"):
        hw.compile(machine, "diagonal")


@pytest.mark.parametrize("machine", [counter(3), counter(12), S3, hw.catalog.get("s5")])
def test_an_odd_factor_rules_out_signs_too(machine):
    with pytest.raises(hw.Impossible, match="power of 2") as refusal:
        hw.compile(machine, "signed-diagonal")
    assert refusal.value.witness.period == 3 and has_period(machine, refusal.value.witness)


@pytest.mark.parametrize(
    ("memory", "machine", "period", "complaint"),
    [
        ("signed-diagonal", counter(4), 4, "power of 2"),
        ("signed-diagonal", counter(4), 3, "least period 4"),
        ("diagonal", FLIP_FLOP, 2, "not periodic"),
        ("delta", counter(3), 3, "no theorem"),
    ],
)
def test_a_false_witness_is_refused(memory, machine, period, complaint):
    witness = Cycle(prefix=(), loop=("1",), suffix=(), period=period)
    with pytest.raises(Rejected, match=complaint):
        verdicts.impossible(memory, machine, witness)


@pytest.mark.parametrize("memory", TARGETS)
def test_a_constant_output_has_a_network(memory):
    assert hw.compile(hw.from_regex("[ab]*"), memory).accepts_many(["", "ab"]).all()


def test_symbols_that_permute_or_reset_are_reflections():
    for seed in range(10):
        dfa = permutation_reset_machine(seed)
        net = hw.compile(dfa, "delta", dtype=FORMATS[seed % 3])
        assert not runs_wrongly(net, dfa, trial_words(len(dfa.alphabet), seed, length=20))


@pytest.mark.parametrize("name", ["a5", "s5-product"])
def test_five_points_hold_a5_and_s5_with_four_keys_of_length_one(name):
    machine = hw.catalog.get(name)
    net = hw.compile(machine, "delta", dtype="bfloat16")
    keys = net.weights()["K"].astype(float).reshape(4, 10, -1)
    assert set(np.square(keys).sum(axis=1).flat) == {0, 1}
    word = np.random.default_rng(0).choice(machine.alphabet, 300).tolist()
    assert net.run(word) == machine.run(word)


def test_any_other_symbol_leaves_delta_unknown_and_the_remedy_works():
    machine = hw.catalog.get("tomita4")
    with pytest.raises(hw.NotCertified, match=r"'0' neither permutes.*'linear'"):
        hw.compile(machine, "delta")
    assert hw.analyze(machine, "delta", seconds=1).memories["delta"].verdict == "unknown"
    assert hw.compile(machine, "linear").certificate


@pytest.mark.parametrize(
    ("memory", "machine", "variable"),
    [
        ("diagonal", hw.catalog.get("dyck2-depth4"), "HARDWIRE_MAX_CONFIGURATIONS"),
        ("signed-diagonal", counter(64), "HARDWIRE_MAX_CONFIGURATIONS"),
        ("delta", counter(5), "HARDWIRE_MAX_WEIGHTS"),
    ],
)
def test_both_remedies_for_an_outgrown_limit_work(memory, machine, variable, monkeypatch):
    monkeypatch.setenv(variable, "50")
    with pytest.raises(hw.NotCertified, match=variable) as refusal:
        hw.compile(machine, memory)
    assert "'linear'" in str(refusal.value) and hw.compile(machine, "linear").certificate
    monkeypatch.setenv(variable, "5000")
    assert hw.compile(machine, memory).certificate


@pytest.mark.parametrize("memory", TARGETS)
def test_no_damaged_network_that_runs_wrongly_is_certified(memory):
    judged = [judge_damaged(memory, seed, seconds=0.05) for seed in range(15)]
    assert not any(verdict and is_wrong for verdict, is_wrong in judged)
    assert any(is_wrong for _, is_wrong in judged)


def test_a_right_network_whose_steps_would_round_when_composed_covers_no_scan():
    # The bit is kept as h ← h/4 + 3/4 on a 1, which is right step by step, but no latch.
    dfa = hw.from_regex("[01]*1")
    weights = {"W_in0": np.eye(2), "c0": [0, 0], "A0": [[1, 0.75]], "B0": [[0, 0.75]], "h0": [0]}
    weights |= {"W_out": [[0], [1]], "b_out": [0.5, 0]}
    verdict = hw.verify(hw.from_weights(weights, "diagonal", alphabet="01"), dfa)
    assert verdict and not covers_scans(verdict) and "not by a parallel scan" in str(verdict)


@pytest.mark.parametrize(("row", "value"), [(0, 0.5), (1, 1)])
def test_a_column_that_is_no_selection_covers_no_scan(row, value):
    """The third unit is never on, so its column matters only when matrices are multiplied."""
    matrices = np.zeros((3, 3, 2))
    matrices[:2, :2] = hw.compile(PARITY, "linear").weights()["A"]
    matrices[0, 2], matrices[row, 2] = 1, value
    weights = hw.compile(PARITY, "linear").weights()
    weights |= {"A": matrices, "h0": [1, 0, 0], "W_out": np.pad(weights["W_out"], ((0, 0), (0, 1)))}
    verdict = hw.verify(hw.from_weights(weights, "linear", alphabet="01"), PARITY)
    assert verdict and not covers_scans(verdict)


@pytest.mark.parametrize(
    ("memory", "name", "change", "complaint"),
    [
        ("diagonal", "W_below1", lambda w: np.hstack([w, w]), "W_below1 has shape"),
        ("diagonal", "B0", lambda w: np.vstack([w, w]), "B0 has shape"),
        ("diagonal", "A2", lambda w: w[:0], "layer 2 is empty"),
        ("delta", "K", lambda w: w[1:], "K "),
        ("linear", "A", lambda w: w[1:], "A has shape"),
    ],
)
def test_an_array_of_the_wrong_shape_is_refused_by_name(memory, name, change, complaint):
    net = hw.compile(EXAMPLES[memory], memory)
    with pytest.raises(hw.HardwireError, match=complaint):
        rebuilt(net, net.weights() | {name: change(net.weights()[name])})


@pytest.mark.sweep
@pytest.mark.parametrize(
    "entry", [e for e in corpus.MANIFEST if e["format"] == "att"], ids=corpus.name
)
def test_diagonal_holds_just_the_files_that_are_published_as_star_free(entry):
    dfa = hw.read(corpus.ROOT / entry["file"])
    try:
        assert hw.compile(dfa, "diagonal").certificate and entry["star_free"]
    except hw.Impossible as refusal:
        assert has_period(dfa, refusal.witness) and not entry["star_free"]
