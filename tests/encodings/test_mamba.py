"""Mamba holds just the star-free machines, and the checker says no to a damaged one."""

import subprocess
import sys
import time
from collections import Counter
from itertools import product

import numpy as np
import pytest

import hardwire as hw
from hardwire.automata.finite import lower
from hardwire.proofs import verdicts
from hardwire.proofs.checker.arithmetic import Rejected
from tests import corpus
from tests.mambas import damaged, lively_word, wanted_tokens
from tests.small_machines import minimal_dfas, partial_transducers, rebuilt, words

DTYPES = ["float32", "float16", "bfloat16"]
SMALL = ["flip-flop", "tomita1", "tomita2", "tomita4", "tomita7"]
SWEPT = [pytest.param(name, marks=pytest.mark.sweep) for name in (*SMALL[:-1], "dyck2-depth4")]


def is_star_free(machine):
    """By the definition: some power of each map of the minimal machine is its own next power."""
    letters = [tuple(column) for column in lower(machine.minimize()).delta.T.tolist()]
    maps = list(dict.fromkeys(letters))
    for known in maps:
        maps += {tuple(letter[q] for q in known) for letter in letters} - set(maps)
    for step in map(np.array, maps):
        power = np.arange(len(step))
        for _ in step:
            power = step[power]
        if (step[power] != power).any():
            return False
    return True


def assert_network_or_witness(machine):
    if is_star_free(machine):
        net, some = hw.compile(machine, "mamba"), words(machine.alphabet, 4)
        assert net.certificate and net.run_many(some) == [machine.run(word) for word in some]
        return
    with pytest.raises(hw.Impossible, match="no Mamba can hold") as refusal:
        hw.compile(machine, "mamba")
    assert refusal.value.witness.period > 1


@pytest.mark.parametrize("machine", [*minimal_dfas(3)[::80], *partial_transducers(8)])
def test_a_machine_has_a_network_just_if_it_is_star_free(machine):
    assert_network_or_witness(machine)


@pytest.mark.sweep
def test_so_has_every_small_machine():
    for machine in [*minimal_dfas(1), *minimal_dfas(3), *partial_transducers(300, most_states=6)]:
        assert_network_or_witness(machine)


@pytest.mark.parametrize("dtype", [*DTYPES, "float64"])
@pytest.mark.parametrize("name", ["tomita7", *SWEPT])
def test_it_is_certified_in_each_format_and_for_any_scan(name, dtype):
    verdict = hw.compile(hw.catalog.get(name), "mamba", dtype=dtype).certificate
    assert verdict.status == "certified" and verdict.domain is None
    assert any("or by any parallel scan" in line for line in verdict.details)


def test_a_machine_with_no_output_at_all_is_held():
    machine = hw.Mealy({"q": {}}, start="q", alphabet="a")
    assert hw.compile(machine, "mamba").run("a") == machine.run("a")


def test_a_witness_must_be_a_cycle_of_the_machine():
    with pytest.raises(hw.Impossible) as refusal:
        hw.compile(hw.catalog.get("tomita3"), "mamba")
    with pytest.raises(Rejected):
        verdicts.impossible("mamba", hw.catalog.get("tomita4"), refusal.value.witness)


def test_a_leak_that_no_short_word_shows_is_not_certified():
    net = hw.compile(hw.catalog.get("flip-flop"), "mamba")
    weights = net.weights()
    weights["dt_bias_l0"][:] = -15
    leaky = rebuilt(net, weights)
    assert leaky.accepts("1" + "i" * 200) and not hw.verify(leaky, net.machine, seconds=0)


def test_a_state_that_decays_is_not_said_to_cover_scans():
    """The constant channel's state feeds nothing, so the network is still right."""
    net = hw.compile(hw.catalog.get("flip-flop"), "mamba")
    weights = net.weights()
    weights["dt_bias_l0"][0] = 2
    verdict = hw.verify(rebuilt(net, weights), net.machine, seconds=0)
    assert verdict and any("not by a parallel scan" in line for line in verdict.details)


def test_it_cannot_start_anywhere_but_at_zero():
    net = hw.compile(hw.catalog.get("flip-flop"), "mamba")
    with pytest.raises(hw.HardwireError, match="h0 must be 0"):
        rebuilt(net, net.weights() | {"h0": np.ones(net.units, dtype=np.float32)})


@pytest.mark.parametrize(
    ("variable", "value"),
    [("SEARCH_SECONDS", 0), ("SEARCH_BYTES", 5000), ("CONFIGURATIONS", 3), ("WEIGHTS", 100)],
)
def test_beyond_a_limit_the_answer_is_unknown_and_its_remedy_works(variable, value, monkeypatch):
    machine, variable = hw.catalog.get("tomita4"), f"HARDWIRE_MAX_{variable}"
    monkeypatch.setenv(variable, str(value))
    with pytest.raises(hw.NotCertified, match=variable):
        hw.compile(machine, "mamba")
    monkeypatch.setenv(variable, "1e6")
    assert hw.compile(machine, "mamba").certificate


def test_it_compiles_runs_and_exports_without_torch(tmp_path):
    script = (
        "import sys; sys.modules.update(torch=None, transformers=None); import hardwire as hw; "
        "net = hw.compile(hw.catalog.get('flip-flop'), 'mamba'); "
        "assert net.accepts('1i') and hw.export.to_transformers(net, 'model'); "
        "assert hw.verify(hw.load('model'), net.machine)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.sweep
def test_most_star_free_files_of_the_corpus_are_certified():
    entries, certified = [e for e in corpus.MANIFEST if e.get("star_free")], 0
    if not entries:
        pytest.skip("there is no corpus")
    for entry in entries:
        machine, began = hw.read(corpus.ROOT / entry["file"]), time.process_time()
        try:
            net = hw.compile(machine, "mamba")
        except hw.NotCertified as error:
            print(entry["file"], error)
            continue
        print(entry["file"], f"{time.process_time() - began:.1f} s")
        some = [lively_word(machine, length, length) for length in range(40)]
        assert net.run_many(some) == [machine.run(word) for word in some]
        certified += 1
    assert certified >= 8


def errs_in_transformers(net, machine, folder, length):
    """On every word of 6 symbols, each symbol repeated after every two, or a lively word."""
    import torch

    AutoModelForCausalLM = pytest.importorskip("transformers").AutoModelForCausalLM

    hw.export.to_transformers(net, folder)
    model = AutoModelForCausalLM.from_pretrained(folder).requires_grad_(False)
    tokens = np.array([*net.alphabet, *(f"<out:{label}>" for label in net.output_labels)])
    long = [[*word, *word[-1:] * (length - 3)] for word in product(net.alphabet, repeat=3)]
    long += [lively_word(machine, length, seed) for seed in range(4)]
    for batch in (list(product(net.alphabet, repeat=6)), long):
        given = torch.tensor([[net.alphabet.index(symbol) for symbol in word] for word in batch])
        said = tokens[model(given, use_cache=False).logits.argmax(-1).numpy()]
        if said.tolist() != [wanted_tokens(machine, word) for word in batch]:
            return True
    return False


def test_no_damaged_network_that_errs_is_certified():
    net, seen = hw.compile(hw.catalog.get("flip-flop"), "mamba"), set()
    some = words(net.alphabet, 5)
    for other in (damaged(net, seed) for seed in range(14)):
        errs = other.run_many(some) != [net.machine.run(word) for word in some]
        seen.add((errs, bool(hw.verify(other, net.machine, seconds=0))))
    assert {(True, False), (False, True)} <= seen and (True, True) not in seen


@pytest.mark.sweep
def test_no_damaged_network_that_errs_in_transformers_is_certified(tmp_path):
    nets = [hw.compile(hw.catalog.get(n), "mamba", dtype=d) for n, d in product(SMALL, DTYPES)]
    seen = Counter()
    for seed in range(450):
        machine, net = nets[seed % len(nets)].machine, damaged(nets[seed % len(nets)], seed)
        errs = errs_in_transformers(net, machine, tmp_path / "model", 2000)
        seen[errs, hw.verify(net, machine, seconds=0).status] += 1
    print(seen)
    assert not seen[True, "certified"]
    assert seen[False, "certified"] and seen[True, "refuted"] + seen[True, "unknown"]
